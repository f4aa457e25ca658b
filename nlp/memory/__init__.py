"""What the bot remembers about a person, from their plain statements."""
