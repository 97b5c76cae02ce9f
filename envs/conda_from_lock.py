"""Print the conda environment that holds the lock file's pins. `make lock` runs this."""

import re
from pathlib import Path

HEAD = """\
# Written by `make lock`. The pins are listed because Snakemake copies this file away from the lock.
name: deferlab
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:"""

lock = Path(__file__).with_name("requirements.txt").read_text()
print(HEAD)
for pin in re.findall(r"^(\w.*?) \\$", lock, flags=re.MULTILINE):
    print(f"      - {pin}")
