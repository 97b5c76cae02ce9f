"""Hashes of the library's own source, so that a result can depend on the code that made it."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


@cache
def source_digest(*patterns: str) -> str:
    """A hash of the package's files that match the glob patterns."""
    digest = hashlib.sha256()
    for pattern in patterns:
        files = sorted(path for path in PACKAGE.glob(pattern) if path.is_file())
        if not files:
            raise FileNotFoundError(f"no file in {PACKAGE} matches {pattern}")
        for path in files:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
