"""Guarding results that were copied without Snakemake's records of how they were made.

Snakemake keeps those in `.snakemake/`. Without them it takes any file for current,
whatever the config says. So a run leaves its settings in both places, and the two
differ after such a copy.
"""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.digests import code_digest, file_digest
from deferlab.errors import InputError, first_difference
from deferlab.launch.design import Design
from deferlab.launch.footers import HOW_TO_RUN
from deferlab.rows import row_hashes, short_digest
from deferlab.storage import write_json

FORMAT_VERSION = 1
_TWINS = Path(".snakemake/deferlab")


def earlier_folders(folder: str) -> list[str]:
    """List the other folders of results that runs in this working folder have
    written.
    """
    listed = sorted(unquote(twin.name) for twin in _TWINS.glob("*"))
    return [
        each for each in listed if each != folder and Path(each, "checkpoints").is_dir()
    ]


class Results:
    """A folder of results, and the settings that made it."""

    def __init__(self, design: Design, folder: str) -> None:
        self.settings = _settings(design)
        self.record = Path(folder, "settings.json")
        self.twin = _TWINS / quote(folder, safe="")[-200:]

    @property
    def is_copy(self) -> bool:
        """Whether the folder came here without Snakemake's records of it."""
        return self.record.exists() and _read(self.record) != _read(self.twin)

    @property
    def changes(self) -> list[str]:
        """The keys that differ from the last run's here.

        Newer keys had their defaults.
        """
        if (last := _read(self.record)) is None:
            return []
        last = resolve({}).model_dump(mode="json") | last
        for stem, cohort in self.settings["cohorts"].items():
            if isinstance(last["cohorts"], dict) and (
                earlier := last["cohorts"].get(stem)
            ):
                # Before this key, the censored were dropped.
                earlier.setdefault(
                    "censored", "drop" if "time" in earlier else cohort["censored"]
                )
                if "image_files" in cohort:
                    earlier.setdefault("image_files", cohort["image_files"])
        found = (
            first_difference(value, last[key], key)
            for key, value in self.settings.items()
        )
        return list(filter(None, found))

    def warnings(self) -> list[str]:
        """Warn if this run will replace results that had other settings."""
        if not self.changes:
            return []
        return [
            f"This run differs from the last in {self.record.parent} in "
            f"{', '.join(self.changes)}, and replaces what it makes again. To keep "
            "both, set `results` to a new folder."
        ]

    def check(self) -> None:
        """Refuse a copied folder whose settings differ from this run's."""
        if self.is_copy and self.changes:
            raise InputError(
                f"{self.record.parent} was made with another {self.changes[0]}, and is "
                "here without the folder .snakemake that says which files that "
                "affects. Restore it, or set `results` to a new folder, or delete all "
                "in this one but `checkpoints`, which spares the training"
            )

    def note_run(self) -> None:
        """Record this run's settings, unless the folder is a copy.

        A copy stays a copy, since Snakemake gets records only of the files that it
        remakes.
        """
        if self.changes:
            # It would describe only some of the files. The report makes it again.
            self.record.with_name("provenance.json").unlink(missing_ok=True)
        if not self.is_copy:
            write_json(self.settings, self.twin)
            write_json(self.settings, self.record)


def is_at_hand(cohort: Cohort) -> bool:
    """Say whether a cohort's files exist, which another workflow may have yet to
    make.
    """
    return all(
        Path(file).expanduser().exists()
        for file in [*cohort.files, *cohort.external_files]
    )


def content_of(cohort: Cohort, *, with_external: bool = True) -> str | None:
    """Hash a cohort's files, if they exist."""
    files = [*cohort.files, *(cohort.external_files if with_external else [])]
    return file_digest(*files) if is_at_hand(cohort) else None


def images_digest(cohort: Cohort) -> str:
    """Hash the names and the content of a cohort's images."""
    from deferlab.data.cohorts import build_cohort

    return short_digest(row_hashes(build_cohort(cohort).features))


def _settings(design: Design) -> dict[str, Any]:
    config = design.config
    cohorts = {stem: design.definition(stem) for stem in design.entries}
    for stem, cohort in design.entries.items():
        cohorts[stem].pop("from_earlier_archive", None)
        cohorts[stem]["content"] = content_of(cohort)
        if cohort.images and is_at_hand(cohort):
            cohorts[stem]["image_files"] = images_digest(cohort)
    settings = config.model_dump(exclude=HOW_TO_RUN, exclude_unset=True) | {
        "format_version": FORMAT_VERSION,
        "cohorts": cohorts,
        "code of your modules": code_digest(*design.references),
    }
    return json.loads(json.dumps(settings))


def _read(path: Path) -> Any:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else None
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{path}, which records the settings of the last run, is damaged: restore "
            "it, or delete it if the config and the cohorts have not changed since"
        ) from error
