"""The networks that read a text: a BiLSTM for every message, and two small transformers."""
