"""What a cohort's config entry says, without opening its files."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

Entry = Mapping[str, Any]

ADNI_TABLES = ("export", "dxsum", "ptdemog", "adas")


def file_stem(entry: Entry) -> str:
    """The cohort's name, made safe for paths and shells.

    >>> file_stem({"name": "TRACE"}), file_stem({"name": "<b>_50% $x$"})
    ('TRACE', 'b_50_x')
    """
    stem = "_".join(re.findall(r"[A-Za-z0-9][A-Za-z0-9-]*", entry["name"]))[:100]
    return stem or "cohort_" + hashlib.sha256(entry["name"].encode()).hexdigest()[:8]


def files(entry: Entry) -> list[str]:
    if "adni" in entry:
        return [entry["adni"][table] for table in ADNI_TABLES]
    return [entry["file"]] if "file" in entry else []


def is_per_class(entry: Entry) -> bool:
    """Naming critical classes asks for the per-class study in place of the binary one."""
    return "critical" in entry


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
