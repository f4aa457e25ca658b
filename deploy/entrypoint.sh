#!/bin/sh
# A key made inside the container would go with it at the next upgrade, and the data with the key.
if ! mountpoint -q /data || { [ -z "$MYNA_STORAGE__KEY" ] && ! mountpoint -q /key; }; then
    echo "Myna needs two volumes. Add: -v myna-data:/data -v myna-key:/key" >&2
    exit 1
fi
exec myna "$@"
