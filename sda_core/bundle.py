"""Where the dashboard and the examples are: inside the package, or beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

APP = _ROOT / "app"
DATA = _ROOT / "data"
# The environment variable by which `sda app --teach` tells the dashboard to serve only lessons.
TEACHING = "SDA_TEACH"
# And the one that holds the key that visitors need, if they need one.
KEY = "SDA_KEY"
