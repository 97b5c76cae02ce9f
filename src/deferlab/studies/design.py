"""The data sets that a config calls for, by the names under which they are stored."""

from collections.abc import Mapping
from typing import Any

from deferlab.config.schema import Config
from deferlab.data.grid import conditions


class Design:
    def __init__(self, config: Config, user_config: Mapping[str, Any]) -> None:
        self.config = config
        # Whoever lists cohorts of their own gets the grid only by asking for it.
        asked_for_grid = "grid" in user_config or config.generator is not None
        self.with_grid = asked_for_grid or not user_config.get("cohorts")

        grid = config.grid
        self.conditions = {c.name: c for c in conditions(grid.n, grid.prior, grid.d)}
        self.sizes = sorted(grid.n)
        self.entries = {
            cohort.stem: cohort for cohort in (config.per_class.cohort, *config.cohorts)
        }
        self.cohorts = [cohort.stem for cohort in config.cohorts if not cohort.critical]
        self.multiclass_cohorts = [cohort.stem for cohort in config.cohorts if cohort.critical]
        # Those of the first paper's study, which has two classes.
        self.datasets = [*(self.conditions if self.with_grid else []), *self.cohorts]

    def definition(self, dataset: str) -> dict[str, Any]:
        """What makes the data set, as an archive records it."""
        if dataset in self.entries:
            return self.entries[dataset].model_dump(exclude_defaults=True)
        generator = {"generator": self.config.generator} if self.config.generator else {}
        return self.conditions[dataset]._asdict() | generator

    def title(self, dataset: str) -> str:
        if dataset in self.entries:
            return self.entries[dataset].name
        n, prior, d = self.conditions[dataset]
        return f"N={n}, d={d:g}, π={prior:g}"

    def of_size(self, n: int) -> list[str]:
        return [name for name, condition in self.conditions.items() if condition.n == n]

    def asymmetry_panels(self, n: int) -> list[str]:
        """The conditions nearest the paper's: d of 1, and priors of 0.15, 0.30 and 0.50."""
        grid = [self.conditions[name] for name in self.of_size(n)]
        nearest = {
            min(grid, key=lambda condition: (abs(condition.d - 1), abs(condition.prior - prior)))
            for prior in (0.15, 0.3, 0.5)
        }
        return [condition.name for condition in sorted(nearest)]

    @property
    def asymmetry_conditions(self) -> list[str]:
        sizes = self.sizes if self.with_grid else []
        return [name for n in sizes for name in self.asymmetry_panels(n)]

    @property
    def open_cohorts(self) -> list[str]:
        """A user's file under the name of one of SurvSet's cohorts is not that cohort."""
        return [name for name in self.cohorts if self.entries[name].survset == name]
