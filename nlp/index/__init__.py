"""Stored prompts, searchable by meaning and by words."""
