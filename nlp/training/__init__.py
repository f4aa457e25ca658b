"""What the training of both networks shares. Needs the train extra."""
