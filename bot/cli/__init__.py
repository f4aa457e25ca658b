"""The myna command."""
