"""Trades a little speed for memory, where training shares a small machine with the bot."""

import ctypes
import platform

_M_MMAP_THRESHOLD = -3


def return_freed_tensors() -> None:
    """glibc otherwise keeps them, and batches of many shapes leave a fifth of its heap as gaps."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 256 * 1024)
