"""From the log and the corpus files to a new release: harvest, train, compare, publish."""
