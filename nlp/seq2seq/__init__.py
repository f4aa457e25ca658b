"""The LSTM seq2seq that writes and scores replies."""
