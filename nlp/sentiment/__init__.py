"""Mood labels for texts, and training on labels of your own."""
