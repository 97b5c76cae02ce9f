"""Follow a page of the manual as a reader would, for the tests and for the pictures.

The language of a fenced block says what is done with it. A block that starts with a
comment naming a file is saved under that name. `bash` and `python` are run. `text` must
be part of what the last of those printed. Any other block, such as `sh`, is passed
over.
"""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
RUNNERS = {"bash": ["bash", "-ec"], "python": [sys.executable, "-c"]}


def follow(page: Path, folder: Path, variables: Mapping[str, str] = {}) -> str:
    """Follow `page` in `folder`, and give all that was printed."""
    printed = [""]
    for language, block in BLOCK.findall(page.read_text()):
        if named := re.match(r"# (\S+\.(?:yaml|py))\n", block):
            (folder / named[1]).write_text(block)
        elif language in RUNNERS:
            printed.append(run([*RUNNERS[language], block], folder, variables))
        elif language == "text" and block not in printed[-1]:
            raise RuntimeError(f"{page} shows\n{block}but this came:\n{printed[-1]}")
    return "".join(printed)


def run(command: list[str], folder: Path, variables: Mapping[str, str] = {}) -> str:
    """Run a command with this installation activated, and give what it printed."""
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": search_path} | dict(variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"{command[-1]} failed:\n{done.stdout[-6000:]}")
    return done.stdout
