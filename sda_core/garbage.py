"""Garbage collection in our own processes. A program that imports the library keeps its own."""

import atexit
import gc
from functools import cache


@cache
def collect_less() -> None:
    """Torch makes so many lasting objects that searching them slows both start and exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
