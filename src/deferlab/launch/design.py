"""The data sets that a config calls for, by the names under which they are stored."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from deferlab.config import resolve
from deferlab.config.cohort import Cohort
from deferlab.config.schema import Config
from deferlab.data.synthetic import NAME_PATTERN, conditions
from deferlab.ensemble.recipe import reseeded
from deferlab.rows import short_digest

_PER_CLASS_FOLDERS = ("figures", "tables", "shift", "noise")


class Retraining(NamedTuple):
    """A cohort that is trained again, with other splits and other seeds for its
    models.
    """

    cohort: str
    replicate: int


class Design:
    """A run's synthetic conditions and cohorts, and which studies each belongs to."""

    def __init__(self, config: Config, user_config: Mapping[str, Any]) -> None:
        self.config = config
        # Whoever lists cohorts of their own gets the grid only by asking for it.
        asked_for_grid = "grid" in user_config or config.generator is not None
        self.with_grid = asked_for_grid or not user_config.get("cohorts")

        grid = config.grid
        drawn = conditions(
            grid.n, grid.prior, separations=grid.d, replicates=config.replicates
        )
        self.conditions = {condition.name: condition for condition in drawn}
        self.sizes = sorted(grid.n)
        # The experiments' cohort comes first, unless the user lists the same one.
        subject = config.per_class.cohort
        is_listed = subject.name in [cohort.name for cohort in config.cohorts]
        listed = config.cohorts if is_listed else [subject, *config.cohorts]
        self.entries = dict(zip(self._stems(listed), listed, strict=True))
        self.subject = next(
            stem for stem, c in self.entries.items() if c.name == subject.name
        )
        own = {
            stem: cohort
            for stem, cohort in self.entries.items()
            if cohort in config.cohorts
        }
        self.cohorts = [
            stem for stem, cohort in own.items() if not cohort.is_studied_by_class
        ]
        self.multiclass_cohorts = [
            stem for stem, cohort in own.items() if cohort.is_studied_by_class
        ]
        self.users_cohorts = list(own) if user_config.get("cohorts") else []
        # Those of the first paper's study, which has two classes.
        self.datasets = [*(self.conditions if self.with_grid else []), *self.cohorts]
        # The cohorts' further runs. An archive holds none.
        n_runs = config.replicates if config.predictions == "train" else 1
        further = [
            Retraining(cohort, k) for cohort in self.cohorts for k in range(1, n_runs)
        ]
        self.retrained = {f"{run.cohort}.r{run.replicate}": run for run in further}

    def runs_of(self, cohort: str) -> list[str]:
        """Name a cohort's own data set, and then those of its further runs."""
        return [
            cohort,
            *(name for name, run in self.retrained.items() if run.cohort == cohort),
        ]

    def entry(self, dataset: str) -> Cohort:
        """Give the entry of a cohort, or of the cohort that a further run trains
        again.
        """
        run = self.retrained.get(dataset)
        return self.entries[run.cohort if run else dataset]

    def training(self, dataset: str | None = None) -> dict[str, Any]:
        """Give the keys that decide a data set's members.

        A further run has a seed of its own.
        """
        training = self.config.training()
        if dataset in self.retrained:
            training["seed"] = reseeded(
                self.retrained[dataset].replicate, self.config.seed
            )
        return training

    @property
    def originals(self) -> list[str]:
        """The data sets without the further replicates."""
        further = {
            name for name, condition in self.conditions.items() if condition.replicate
        }
        return [name for name in self.datasets if name not in further]

    @property
    def has_replicates(self) -> bool:
        """Whether each condition of the grid is drawn more than once."""
        return self.with_grid and self.config.replicates > 1

    @property
    def has_perfect_model(self) -> bool:
        """Whether the true probabilities are known, as for the paper's own
        generator.
        """
        return self.with_grid and self.config.generator is None

    @property
    def references(self) -> list[str]:
        """The user's own code, as `module:name`."""
        config = self.config
        scores = [method.score for method in config.methods if ":" in method.score]
        return [*scores, *config.learners.values(), *filter(None, [config.generator])]

    def definition(self, dataset: str) -> dict[str, Any]:
        """Give what makes a data set, as an archive records it."""
        if dataset not in self.conditions:
            return self.entry(dataset).definition
        n, prior, d, replicate = self.conditions[dataset]
        config = self.config
        optional = {
            "replicate": replicate,
            "generator": config.generator,
            "seed": config.seed,
        }
        return {"n": n, "prior": prior, "d": d} | {
            k: v for k, v in optional.items() if v
        }

    def title(self, dataset: str) -> str:
        """Give a cohort's name, or a condition's values."""
        if dataset in self.entries:
            return self.entries[dataset].name
        n, prior, d, _ = self.conditions[dataset]
        return f"N={n}, d={d:g}, prevalence {prior:g}"

    @property
    def shown_titles(self) -> dict[str, str]:
        """The cohorts that are shown under another name.

        SurvSet's name for the Copenhagen Stroke Study would be read as the measure.
        """
        is_study = any(
            each.name == each.survset == "cost" for each in self.entries.values()
        )
        return {"cost": "COST"} if is_study else {}

    def shown_title(self, dataset: str) -> str:
        """Give a data set's title as a reader sees it."""
        title = self.title(dataset)
        return self.shown_titles.get(title, title)

    def of_size(self, n: int) -> list[str]:
        """Name the conditions of this size that the paper's figures show."""
        return [
            name for name, c in self.conditions.items() if c.n == n and not c.replicate
        ]

    @cached_property
    def rows(self) -> list[list[str]]:
        """The conditions of each size, prior and replicate, which differ only in d."""
        rows = defaultdict(list)
        for name, condition in self.conditions.items():
            rows[condition.n, condition.prior, condition.replicate].append(name)
        return list(rows.values())

    def asymmetry_panels(self, n: int) -> list[str]:
        """Give the conditions nearest the paper's: d of 1, and priors of 0.15, 0.30 and
        0.50.
        """
        grid = [self.conditions[name] for name in self.of_size(n)]
        nearest = {
            min(
                grid,
                key=lambda condition: (
                    abs(condition.d - 1),
                    abs(condition.prior - prior),
                ),
            )
            for prior in (0.15, 0.3, 0.5)
        }
        return [condition.name for condition in sorted(nearest)]

    @property
    def asymmetry_conditions(self) -> list[str]:
        """The conditions whose asymmetry is drawn, at every size."""
        sizes = self.sizes if self.with_grid else []
        return [name for n in sizes for name in self.asymmetry_panels(n)]

    @cached_property
    def open_cohorts(self) -> list[str]:
        """The paper's stand-ins. A file of that name, or another horizon, is not
        one.
        """
        wording = {"description", "by", "from_earlier_archive", "keep", "limits"}
        usual = [cohort.model_dump(exclude=wording) for cohort in resolve({}).cohorts]
        return [
            c
            for c in self.cohorts
            if self.entries[c].model_dump(exclude=wording) in usual
        ]

    def _stems(self, cohorts: Sequence[Cohort]) -> list[str]:
        """Name the cohorts' files, adding a hash where a name is taken."""
        taken = Counter(
            [*(c.stem.lower() for c in cohorts), *(f"n{n}" for n in self.sizes)]
        )
        stems = []
        for cohort in cohorts:
            is_ours = cohort.is_studied_by_class and cohort.stem in _PER_CLASS_FOLDERS
            if (
                is_ours
                or taken[cohort.stem.lower()] > 1
                or re.fullmatch(NAME_PATTERN, cohort.stem)
            ):
                stems.append(f"{cohort.stem}_{short_digest(cohort.name.encode())[:6]}")
            else:
                stems.append(cohort.stem)
        return stems
