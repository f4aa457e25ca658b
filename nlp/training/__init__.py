"""What the training of all networks shares. Needs the train extra."""

import os

# Torch keeps a compiled kernel for each shape of batch, which can come to gigabytes.
KERNELS_KEPT = "ONEDNN_PRIMITIVE_CACHE_CAPACITY"
for _cache in (KERNELS_KEPT, "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "32")
