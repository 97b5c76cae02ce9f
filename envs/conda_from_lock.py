"""Print the conda environment that holds the given lock files' pins.

`make lock` runs this.
"""

import re
import sys
from pathlib import Path

HEAD = """\
# Written by `make lock`. The pins are listed because Snakemake copies this file away
# from the lock.
name: deferlab
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:"""

lock = "".join(Path(path).read_text() for path in sys.argv[1:])
print(HEAD)
for pin in re.findall(r"^(\w.*?) \\$", lock, flags=re.MULTILINE):
    print(f"      - {pin}")
