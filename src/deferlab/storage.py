"""Writing files so that each is either whole or absent, and reading our own Parquet back."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from deferlab.errors import InputError

# Of our Parquet files. Every other format has its own version, beside its writer.
FORMAT_VERSION = 1

PathLike = str | os.PathLike[str]

_WARNING = "Warning: "
# Where `pandas.read_parquet` looks for a table's `attrs`.
_ATTRS = b"PANDAS_ATTRS"


class Stored(NamedTuple):
    table: pd.DataFrame
    metadata: dict[str, Any]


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


@contextmanager
def written_together(folder: PathLike, outdated: Iterable[str] = ()) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into `folder` if the block succeeds.

    `outdated` names an earlier run's files, which must not stand beside the new ones.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial", dir=folder) as scratch:
        yield Path(scratch)
        for name in outdated:
            Path(folder, name).unlink(missing_ok=True)
        for path in [path for path in Path(scratch).rglob("*") if path.is_file()]:
            target = Path(folder, path.relative_to(scratch))
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)


def write_bytes(content: bytes, path: PathLike) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def write_link(source: PathLike, path: PathLike) -> None:
    """Give a file a second name, or copy it on a file system that has no hard links."""
    with atomic_path(path) as scratch:
        try:
            scratch.hardlink_to(source)
        except OSError:
            scratch.write_bytes(Path(source).read_bytes())


def write_text(text: str, path: PathLike) -> None:
    write_bytes(text.encode(), path)


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    write_text(table.to_csv(index=False), path)


def as_json(content: Any) -> str:
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def write_json(content: Any, path: PathLike) -> None:
    write_text(as_json(content), path)


def write_parquet(
    table: pd.DataFrame, path: PathLike, metadata: Mapping[str, Any] | None = None
) -> None:
    """Store `table` with its index, the metadata and the format version."""
    columns = pa.Table.from_pandas(table)
    stamp = json.dumps({**(metadata or {}), "format_version": FORMAT_VERSION})
    stamped = columns.replace_schema_metadata(columns.schema.metadata | {_ATTRS: stamp})
    content = pa.BufferOutputStream()
    pq.write_table(stamped, content, compression="zstd", write_page_checksum=True)
    write_bytes(content.getvalue(), path)


def read_parquet(path: PathLike) -> Stored:
    columns, metadata = read_arrow(path)
    table = columns.to_pandas(use_threads=False)
    table.attrs = {}
    return Stored(table, metadata)


def read_arrow(path: PathLike) -> tuple[pa.Table, dict[str, Any]]:
    """The columns and the metadata. For a small file, making a DataFrame costs five times more."""
    with Path(path).open("rb") as file:
        columns = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
    metadata = stamp_of(columns)
    check_format_version(metadata.get("format_version", FORMAT_VERSION), path, FORMAT_VERSION)
    return columns, metadata


def stamp_of(columns: pa.Table) -> dict[str, Any]:
    return json.loads((columns.schema.metadata or {}).get(_ATTRS, "{}"))


def read_stacked(paths: Iterable[PathLike]) -> pd.DataFrame:
    """Our own CSV or Parquet tables, one under another. A data set named `NA` keeps its name."""
    exact = {"keep_default_na": False, "na_values": [""], "float_precision": "round_trip"}
    tables = [
        read_parquet(path).table
        if Path(path).suffix == ".parquet"
        else pd.read_csv(path, dtype={"dataset": "str", "method": "str"}, **exact)
        for path in paths
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def join_notes(notes: Iterable[str], warnings: Iterable[str]) -> list[str]:
    """A stored file has one list of notes, in which a prefix marks the warnings."""
    return [*notes, *(_WARNING + warning for warning in warnings)]


def split_notes(stored: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The notes and the warnings that `join_notes` put in one list."""
    notes = tuple(note for note in stored if not note.startswith(_WARNING))
    return notes, tuple(note.removeprefix(_WARNING) for note in stored if note not in notes)


def check_format_version(version: int, path: PathLike, newest: int) -> None:
    if version > newest:
        raise InputError(
            f"{path} has format version {version}, and this deferlab reads up to "
            f"{newest}: upgrade deferlab"
        )
