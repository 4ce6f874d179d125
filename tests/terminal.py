"""`sda`, run in this process as a terminal would run it."""

import sys
import warnings
from unittest.mock import patch

import pytest

from sda_core.cli.main import main


def run_sda(*words):
    """Its exit status. What it prints goes to `sys.stdout` and `sys.stderr`."""
    with (
        patch.object(sys, "argv", ["sda", *map(str, words)]),
        patch.object(warnings, "formatwarning"),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return ended.value.code
