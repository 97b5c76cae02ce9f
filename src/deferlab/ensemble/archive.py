"""A run's member predictions, stored so that its figures can be rebuilt without
training.

A folder holds one Parquet file per data set, and `manifest.json`. No features or
outcomes are kept.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from deferlab.config import merge, resolve
from deferlab.config.cohort import Cohort
from deferlab.config.schema import Config
from deferlab.data.dataset import Dataset
from deferlab.ensemble.pooling import Members
from deferlab.errors import InputError, first_difference, listing
from deferlab.storage import (
    PathLike,
    check_format_version,
    read_parquet,
    write_json,
    write_parquet,
)

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


def pack(
    dataset: Dataset,
    definition: Mapping[str, Any],
    members: Members,
    settings: Mapping[str, Any],
    path: PathLike,
) -> None:
    """Write one data set's file. `definition` is its condition, or its cohort entry."""
    types = {
        "model": "category",
        "split": "int16",
        "row": "int32",
        "probability": "float32",
    }
    table = members.rows[[*types, "settings"]].astype(types | {"settings": "category"})
    seconds = pd.DataFrame(members.metadata).groupby("model")["cpu_seconds"].sum()
    metadata = {
        "settings": dict(settings),
        "definition": dict(definition),
        "outcomes_sha256": _outcomes_digest(dataset),
        "commits": sorted({str(each["commit"]) for each in members.metadata}),
        "versions": members.metadata[0]["versions"],
        "cpu_seconds": seconds.round(1).to_dict(),
    }
    write_parquet(table, path, metadata)


def write_manifest(files: Iterable[PathLike], path: PathLike) -> None:
    """Describe an archive's files, and refuse them unless they were trained alike."""
    records: dict[str, dict[str, Any]] = {
        file.stem: read_parquet(file).metadata | {"sha256": _checksum(file)}
        for file in map(Path, files)
    }
    first = next(iter(records.values()))
    for name, record in records.items():
        if any(record[key] != first[key] for key in ("settings", "versions")):
            raise InputError(
                f"{name} was trained with other settings or versions than the rest"
            )
    own = ("definition", "sha256", "outcomes_sha256", "cpu_seconds")
    manifest = {
        "format_version": FORMAT_VERSION,
        "commits": sorted(
            {commit for record in records.values() for commit in record["commits"]}
        ),
        "versions": first["versions"],
        "cpu_seconds": round(
            sum(sum(r["cpu_seconds"].values()) for r in records.values())
        ),
        "settings": first["settings"],
        "datasets": {
            name: {key: records[name][key] for key in own} for name in sorted(records)
        },
    }
    write_json(manifest, path)


class Archive:
    """An archive's folder. Opening one whose manifest is absent or damaged is
    refused.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        path = self.folder / MANIFEST
        if not path.exists():
            raise InputError(
                f"there is no archive in {folder}; the shipped one needs preset=paper"
            )
        try:
            self.manifest = json.loads(path.read_bytes())
            check_format_version(self.manifest["format_version"], path, FORMAT_VERSION)
            self.settings = self.manifest["settings"]
            self.commits = self.manifest["commits"]
            self.checksums = {
                name: r["sha256"] for name, r in self.manifest["datasets"].items()
            }
            self.definitions = {
                n: r["definition"] for n, r in self.manifest["datasets"].items()
            }
        except (
            json.JSONDecodeError,
            UnicodeError,
            KeyError,
            TypeError,
            AttributeError,
        ) as error:
            cause = f"{path} cannot be read ({error!r})"
            raise InputError(f"the archive is damaged: {cause}") from error

    @property
    def training(self) -> dict[str, Any]:
        """The archive's training settings, with the default for any key that is newer
        than it.
        """
        defaults = resolve({"preset": "paper"}).training()
        return merge({**defaults, "spaces": {}}, self.settings)

    def check(
        self, training: Mapping[str, Any], definitions: Mapping[str, Any]
    ) -> None:
        """Refuse unless these data sets are here, whole, and were trained with these
        settings.

        Some of the archive's models, and the first of its splits, are as good as all.
        """
        self._check_training(training)
        if absent := [name for name in definitions if name not in self.definitions]:
            key = (
                "cohorts" if "name" in definitions[absent[0]] else "grid or replicates"
            )
            raise InputError(
                f"config key {key}: the archive does not hold {listing(absent, 3)}, so "
                "leave that out or use predictions=train"
            )
        for name, definition in definitions.items():
            stored = _identity(self.definitions[name])
            if differing := first_difference(_identity(definition), stored):
                raise InputError(
                    f"the archive does not hold {name!r} as the config has it: its key "
                    f"{differing} differs, so restore that key or use predictions=train"
                )
            self._whole_file(name)

    def _check_training(self, training: Mapping[str, Any]) -> None:
        stored = self.training
        models = training["models"]
        if absent := [model for model in models if model not in stored["models"]]:
            raise InputError(
                f"config key models: the archive has no members of {listing(absent)}, "
                f"only of {listing(stored['models'])}, so leave that out or use "
                "predictions=train"
            )
        if training["splits"] > stored["splits"]:
            raise InputError(
                f"config key splits: the archive has only {stored['splits']}, so ask "
                "for no more or use predictions=train"
            )
        narrowed = stored | {"models": models, "splits": training["splits"]}
        for key in ("spaces", "learners"):
            narrowed[key] = {
                model: each for model, each in stored[key].items() if model in models
            }
        if differing := first_difference(training, narrowed):
            raise InputError(
                f"config key {differing} differs from the archive's, so restore it or "
                "use predictions=train"
            )

    def complete(self, config: Config) -> Config:
        """Give the config with each cohort's rows read as they were when the archive
        was made.
        """
        stored = {
            each["name"]: Cohort.from_archive(each)
            for each in self.definitions.values()
            if "name" in each
        }
        cohorts = []
        for entry in config.cohorts:
            archived = stored.get(entry.name, entry)
            taken = {
                "censored": entry.censored or archived.censored,
                "from_earlier_archive": archived.from_earlier_archive,
            }
            cohorts.append(entry.model_copy(update=taken))
        return config.model_copy(update={"cohorts": cohorts})

    def members(self, name: str, dataset: Dataset) -> pd.DataFrame:
        """Give a data set's member predictions, and refuse them if its rows have
        changed.
        """
        table, metadata = read_parquet(self._whole_file(name))
        if metadata["settings"] != self.settings:
            raise InputError(
                f"the archive is damaged: {MANIFEST} misstates how {name} was trained"
            )
        if metadata["outcomes_sha256"] != _outcomes_digest(dataset):
            raise InputError(
                f"{name} has other rows here than when the archive was made"
            )
        return table

    def _whole_file(self, name: str) -> Path:
        path = self.folder / f"{name}.parquet"
        if not path.exists() or _checksum(path) != self.checksums[name]:
            raise InputError(
                f"the archive is damaged: {path} is absent or fails its checksum"
            )
        return path


def _identity(definition: Mapping[str, Any]) -> Mapping[str, Any]:
    """What decides a data set's rows: the cohort's keys that members depend on, with
    defaults.
    """
    if "name" not in definition:
        return definition
    entry = Cohort.from_archive(definition)
    ignored = {"description", "by", "keep", "limits", "tau", "from_earlier_archive"}
    if not entry.time:
        ignored.add("censored")
    # A config's 99.90 may be stored as 99.9. The outcomes' digest still guards the
    # rows.
    text = entry.model_dump_json(exclude=ignored)
    return json.loads(re.sub(r'(\.\d+?)0+"', r'\1"', text))


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _outcomes_digest(dataset: Dataset) -> str:
    """Features are left out: their last bits may differ between processors."""
    return hashlib.sha256(dataset.label.astype("<i8").tobytes()).hexdigest()
