"""From what people type to words and token ids."""
