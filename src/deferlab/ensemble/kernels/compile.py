"""How the kernels are compiled, and where their machine code is kept.

Compiled code allocates nothing: Python hands it its work space. That lets numba drop
reference counting, which would otherwise cost more than the arithmetic on a small tree
node.
"""

import getpass
import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding
from numpy.typing import NDArray

from deferlab.digests import file_digest

Function = TypeVar("Function", bound=Callable[..., Any])
RowNumbers = NDArray[np.uint32]
Singles = NDArray[np.float32]

_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def step(function: Function) -> Function:
    """Compile a part of a kernel, to be inlined in its caller."""
    return cast(Function, numba.njit(function, forceinline=True, **_OPTIONS))


def kernel(function: Function) -> Function:
    """Compile an entry point on its first call, and keep the code for later
    processes.
    """
    folder = cache_folder()
    default = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or default)
    try:
        compiled = numba.njit(function, cache=folder is not None, **_OPTIONS)
    finally:
        numba.config.CACHE_DIR = default

    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except Exception:
            if compiled.signatures or folder is None:
                raise
        # The code was never loaded, so its cache may be damaged, which can fail in any
        # way.
        for path in folder.rglob(
            f"{Path(function.__code__.co_filename).stem}.*.nb[ci]"
        ):
            path.unlink(missing_ok=True)
        return compiled(*arguments)

    return cast(Function, call)


@cache
def cache_folder() -> Path | None:
    """Give the first writable place outside the installation, which may be read-only.

    The name holds a hash of every kernel file, since numba watches only a function's
    own file, and of the processor, so that unlike nodes with one home folder never
    write the same file.
    """
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    key = file_digest(*sorted(Path(__file__).parent.glob("*.py"))) + processor
    name = "kernels-" + hashlib.sha256(key.encode()).hexdigest()[:16]
    places: list[Callable[[], Path]] = [
        lambda: Path(os.environ["NUMBA_CACHE_DIR"]),
        lambda: (
            Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
            / "deferlab"
        ),
        lambda: Path(tempfile.gettempdir()) / f"deferlab-{getpass.getuser()}",
    ]
    for place in places:
        try:
            root = place()
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The cache is code that we will run, so it must be this user's own.
            if root.stat().st_uid == os.getuid():
                (root / name).mkdir(exist_ok=True)
                tempfile.TemporaryFile(dir=root / name).close()
                return root / name
        except (KeyError, OSError, RuntimeError):
            continue
    return None
