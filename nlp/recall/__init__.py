"""Finding stored prompts that are like a message, by meaning and by words."""
