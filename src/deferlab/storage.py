"""Writing files so that each is either whole or absent, and reading our own Parquet
back.
"""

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

# Where `pandas.read_parquet` looks for a table's `attrs`.
_ATTRS = b"PANDAS_ATTRS"


class Stored(NamedTuple):
    """A table from one of our Parquet files, and what was stored beside it."""

    table: pd.DataFrame
    metadata: dict[str, Any]


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block
    succeeds.
    """
    target = Path(path)
    scratch = target.with_name(f".{target.stem}.{os.getpid()}.partial{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(
            error.errno, f"cannot write {target}: {os.strerror(error.errno)}"
        ) from error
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
    """Write a file, which is then either whole or as it was."""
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
    """Write text as UTF-8."""
    write_bytes(text.encode(), path)


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Write a table of our own, without its index."""
    write_text(table.to_csv(index=False), path)


def as_json(content: Any) -> str:
    """Give the text that `write_json` would write."""
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def write_json(content: Any, path: PathLike) -> None:
    """Write plain values as indented JSON."""
    write_text(as_json(content), path)


def write_parquet(
    table: pd.DataFrame, path: PathLike, metadata: Mapping[str, Any] | None = None
) -> None:
    """Store `table` with its index, the metadata and the format version."""
    columns = pa.Table.from_pandas(table)
    stored = json.dumps({**(metadata or {}), "format_version": FORMAT_VERSION})
    described = columns.replace_schema_metadata(
        columns.schema.metadata | {_ATTRS: stored}
    )
    content = pa.BufferOutputStream()
    pq.write_table(described, content, compression="zstd", write_page_checksum=True)
    write_bytes(content.getvalue(), path)


def read_parquet(path: PathLike) -> Stored:
    """Read what `write_parquet` wrote. A newer format is refused."""
    columns, metadata = read_arrow(path)
    table = columns.to_pandas(use_threads=False)
    table.attrs = {}
    return Stored(table, metadata)


def read_arrow(path: PathLike) -> tuple[pa.Table, dict[str, Any]]:
    """Read the columns and the metadata, without the cost of making a DataFrame."""
    with Path(path).open("rb") as file:
        columns = pq.ParquetFile(file, page_checksum_verification=True).read(
            use_threads=False
        )
    metadata = metadata_of(columns)
    check_format_version(
        metadata.get("format_version", FORMAT_VERSION), path, FORMAT_VERSION
    )
    return columns, metadata


def metadata_of(columns: pa.Table) -> dict[str, Any]:
    """Give what `write_parquet` stored beside some columns."""
    return json.loads((columns.schema.metadata or {}).get(_ATTRS, "{}"))


def read_stacked(paths: Iterable[PathLike]) -> pd.DataFrame:
    """Read our own CSV or Parquet tables, one under another.

    A data set named `NA` keeps its name.
    """
    exact = {
        "keep_default_na": False,
        "na_values": [""],
        "float_precision": "round_trip",
    }
    tables = [
        read_parquet(path).table
        if Path(path).suffix == ".parquet"
        else pd.read_csv(path, dtype={"dataset": "str", "method": "str"}, **exact)
        for path in paths
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def stored_notes(
    metadata: Mapping[str, Any],
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Read the notes and the warnings from a file's metadata."""
    notes = metadata["notes"]
    if "warnings" in metadata:
        return tuple(notes), tuple(metadata["warnings"])
    # Before release 0.3.0 there was one list, in which a prefix marked the warnings.
    prefix = "Warning: "
    plain = tuple(note for note in notes if not note.startswith(prefix))
    return plain, tuple(
        note.removeprefix(prefix) for note in notes if note not in plain
    )


def check_format_version(version: int, path: PathLike, newest: int) -> None:
    """Refuse a file that a later release wrote."""
    if version > newest:
        raise InputError(
            f"{path} has format version {version}, and this deferlab reads up to "
            f"{newest}: upgrade deferlab"
        )
