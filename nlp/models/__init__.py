"""Model folders: how a network is saved, checked and served."""
