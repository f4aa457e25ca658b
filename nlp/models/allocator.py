"""Trades a little speed for memory, for the programs that share a small machine."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # glibc's names for its settings
_LARGE = 400_000  # bytes; above what a short message or a socket's read needs for a moment


def return_freed_memory() -> None:
    """glibc otherwise keeps large freed blocks, and a heap for each thread, mostly as gaps."""
    if platform.libc_ver()[0] == "glibc":
        set_option = ctypes.CDLL(None).mallopt
        set_option(_M_MMAP_THRESHOLD, _LARGE)
        set_option(_M_TRIM_THRESHOLD, 4 * _LARGE)
        set_option(_M_ARENA_MAX, 1)
