"""Where predictions came from, which decides what cut-offs may promise about them."""

from dataclasses import dataclass

from deferlab.follow_up.sample import Censoring


@dataclass(frozen=True)
class Origin:
    """A fitted model, a run's pooled predictions, or else only a column of a user's
    file.
    """

    column: str | None = None
    cohort: str | None = None
    # The model's ID.
    model: str | None = None
    # The ID of the cohort's rows and the training settings, which both a run's model
    # and its pooled predictions have.
    run: str | None = None
    is_pooled: bool = False
    # With a horizon, the share of the cohort that was censored before it, and left out.
    censored: float | None = None
    # What else was left out to make a fair sample. Without it, the censored were simply
    # dropped.
    censoring: Censoring | None = None

    @property
    def bias(self) -> str | None:
        """Why censoring leaves limits that were set on these predictions as mere
        targets.
        """
        if self.censoring:
            return self.censoring.bias
        if not self.censored:
            return None
        return (
            f"the {self.censored:.1%} of the cohort who were censored before the "
            "horizon were dropped, while every early event was kept"
        )

    def __str__(self) -> str:
        of_cohort = f" of {self.cohort}" if self.cohort else ""
        of_run = f" (run {self.run})" if self.run else ""
        if self.model:
            return f"the model {self.model}{of_cohort}{of_run}"
        if self.is_pooled:
            return f"the pooled predictions{of_cohort}{of_run}"
        return f"the column {self.column!r}"

    def is_known_to_differ(self, other: "Origin") -> bool:
        """Say whether the two are of different models, runs or cohorts."""
        if self.model and other.model:
            return self.model != other.model
        if self.run and other.run:
            return self.run != other.run
        return bool(self.cohort and other.cohort) and self.cohort != other.cohort
