"""A job's log file."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

from deferlab.errors import InputError

logger = logging.getLogger("deferlab")


@contextmanager
def logged(path: str | PathLike[str]) -> Iterator[None]:
    """Send the block's messages, warnings and traceback to `path`; a failure exits non-zero."""
    logging.basicConfig(
        filename=path, filemode="w", format="%(asctime)s %(levelname)s %(message)s", force=True
    )
    logging.captureWarnings(True)
    # On a full disk the log cannot be written either, and its own errors would bury the cause.
    logging.raiseExceptions = False
    logger.setLevel(logging.INFO)
    try:
        yield
    except Exception as error:
        logger.exception("The job failed")
        cause = error if isinstance(error, InputError | OSError) else repr(error)
        sys.exit(f"Error: {cause} (traceback in {path})")
