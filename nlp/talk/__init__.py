"""The last stage: small talk, recalled or written by the seq2seq."""
