"""Choosing a reply, and the checks that every reply passes."""
