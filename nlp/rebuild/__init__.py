"""Rebuilds the shipped models from the open corpora: python -m nlp.rebuild."""
