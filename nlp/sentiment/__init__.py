"""The BiLSTM with attention: mood, and a sentence vector for matching."""
