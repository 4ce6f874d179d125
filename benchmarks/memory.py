"""This process's memory, as Linux reports it."""

import ctypes
import re
from pathlib import Path


def megabytes(field: str) -> float:
    """VmRSS is what it holds now, and VmHWM its peak."""
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def forget_peak() -> None:
    """Freed memory is handed back first, so that reusing it counts."""
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
