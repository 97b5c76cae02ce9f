"""Guarding results that were copied without Snakemake's records of how they were made.

Snakemake keeps those in `.snakemake/`. Without them it takes any file for current, whatever the
config says. So a run leaves its settings in both places, and the two differ after such a copy.
"""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from deferlab.digests import code_digest, file_digest
from deferlab.errors import InputError, first_difference
from deferlab.launch.design import Design
from deferlab.storage import write_json

FORMAT_VERSION = 1
# These change no result.
_HOW_TO_RUN = {"results", "fan_out", "threads", "container", "verify"}


class Results:
    def __init__(self, design: Design) -> None:
        folder = design.config.results_folder
        self.settings = _settings(design)
        self.record = Path(folder, "settings.json")
        self.twin = Path(".snakemake/deferlab", quote(folder, safe="")[-200:])

    @property
    def is_copy(self) -> bool:
        return self.record.exists() and _read(self.record) != _read(self.twin)

    def check(self) -> None:
        if self.is_copy and (key := first_difference(self.settings, _read(self.record))):
            raise InputError(
                f"{self.record.parent} was made with another {key}, and is here without the folder "
                ".snakemake that says which files that affects. Restore it, or set `results` to a "
                "new folder, or delete all in this one but `checkpoints`, which spares the training"
            )

    def note_run(self) -> None:
        """A copy stays a copy, since Snakemake gets records only of the files that it remakes."""
        if not self.is_copy:
            write_json(self.settings, self.twin)
            write_json(self.settings, self.record)


def _settings(design: Design) -> dict[str, Any]:
    config = design.config
    cohorts = {
        stem: design.definition(stem)
        | {"content": file_digest(*cohort.files, *cohort.external_files)}
        for stem, cohort in design.entries.items()
    }
    settings = config.model_dump(exclude=_HOW_TO_RUN, exclude_unset=True) | {
        "format_version": FORMAT_VERSION,
        "cohorts": cohorts,
        "code of your modules": code_digest(*design.references),
    }
    return json.loads(json.dumps(settings))


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else None
