"""Where the workflow's files are.

The launcher asks, and must not wait for any library.
"""

from pathlib import Path

_BUNDLED = Path(__file__).with_name("bundled")
# The folder of the Snakefile: a wheel carries it inside the package.
WORKFLOW = _BUNDLED if _BUNDLED.is_dir() else Path(__file__).parents[2]
