"""A job's log file."""

import gc
import io
import logging
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from logging.handlers import BufferingHandler
from os import PathLike

from deferlab.errors import InputError, one_line

logger = logging.getLogger("deferlab")


def tell(line: str) -> None:
    """Print a job's line on the terminal, in place of any progress bar that stands
    there.
    """
    erase = "\r\033[K" if sys.stderr.isatty() else ""
    print(erase + line, file=sys.stderr)


@contextmanager
def logged(path: str | PathLike[str]) -> Iterator[None]:
    """Send the block's messages, warnings and traceback to `path`; a failure exits
    non-zero.
    """
    form = "%(asctime)s %(levelname)s %(message)s"
    logging.basicConfig(filename=path, filemode="w", format=form, force=True)
    logging.captureWarnings(True)
    # On a full disk the log cannot be written either, and its own errors would bury the
    # cause.
    logging.raiseExceptions = False
    logger.setLevel(logging.INFO)
    # A short job otherwise spends a fifth of its time searching its imports for
    # garbage.
    gc.set_threshold(50_000)
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        logger.exception("The job failed")
        cause = error if isinstance(error, InputError | OSError) else one_line(error)
        tell(f"Error: {cause} (traceback in {path})")
        sys.exit(1)
    finally:
        gc.freeze()


@contextmanager
def collected() -> Iterator[list[tuple[int, str]]]:
    """Gather the block's messages, warnings and printing, for a worker to hand to its
    parent.
    """
    messages: list[tuple[int, str]] = []
    handler = BufferingHandler(capacity=sys.maxsize)
    before = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    with (
        warnings.catch_warnings(record=True) as caught,
        redirect_stdout(io.StringIO()) as printed,
    ):
        warnings.simplefilter("always", UserWarning)
        try:
            yield messages
        finally:
            logger.removeHandler(handler)
            logger.setLevel(before[0])
            logger.propagate = before[1]
            messages += [
                (record.levelno, record.getMessage()) for record in handler.buffer
            ]
            counts = Counter(str(warning.message) for warning in caught)
            messages += [
                (logging.WARNING, f"{text} ({n}x)") for text, n in counts.items()
            ]
            # Some learners print thousands of lines.
            messages += [
                (logging.INFO, line) for line in printed.getvalue().splitlines()[-10:]
            ]
