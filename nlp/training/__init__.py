"""What the training of both networks shares. Needs the train extra."""

import os

# Torch keeps a compiled kernel for each shape of batch, which comes to gigabytes and gains nothing.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "32")
