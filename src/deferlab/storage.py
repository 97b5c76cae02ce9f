"""Writing files so that each is either whole or absent, and reading our own Parquet back."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.errors import InputError

FORMAT_VERSION = 1

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    target = Path(path)
    scratch = target.with_name(f".{target.stem}.{os.getpid()}.partial{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, f"cannot write {target}: {os.strerror(error.errno)}") from error
    finally:
        if scratch.exists():
            scratch.unlink()


def write_bytes(content: bytes, path: PathLike) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def write_text(text: str, path: PathLike) -> None:
    write_bytes(text.encode(), path)


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    write_text(table.to_csv(index=False), path)


def write_json(content: Any, path: PathLike) -> None:
    write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", path)


def write_parquet(table: pd.DataFrame, path: PathLike) -> None:
    """Store `table` with its index, its `attrs` and the format version."""
    stamped = table.copy(deep=False)
    stamped.attrs = {**table.attrs, "format_version": FORMAT_VERSION}
    write_bytes(stamped.to_parquet(compression="zstd", write_page_checksum=True), path)


def read_parquet(path: PathLike) -> pd.DataFrame:
    table = pd.read_parquet(path, use_threads=False, page_checksum_verification=True)
    check_format_version(table.attrs.get("format_version", FORMAT_VERSION), path)
    return table


def read_stacked(paths: Iterable[PathLike]) -> pd.DataFrame:
    """Our own CSV or Parquet tables, one under another. A data set named `NA` keeps its name."""
    exact = {"keep_default_na": False, "na_values": [""], "float_precision": "round_trip"}
    tables = [
        read_parquet(path)
        if Path(path).suffix == ".parquet"
        else pd.read_csv(path, dtype={"dataset": "str"}, **exact)
        for path in paths
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def check_format_version(version: int, path: PathLike) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this deferlab reads up to "
            f"{FORMAT_VERSION}: upgrade deferlab"
        )
