"""The admin's corpus: reading files of dialogs, and keeping them."""
