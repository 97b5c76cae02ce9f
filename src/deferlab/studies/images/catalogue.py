"""The figures and tables of the second paper, and the experiments that each one needs.

The workflow reads this before any job, so it imports nothing that is slow to load.
"""

from typing import NamedTuple

GRADED = ("retina", "grades")
NOISY = ("end_to_end", "frozen")
# The image sets that each experiment needs. `features` stands for the frozen backbone.
NEEDS = {
    "retina": ("retina",),
    "grades": ("grades",),
    "shift": ("fashion", "kmnist"),
    "end_to_end": ("fashion",),
    "frozen": ("fashion", "features"),
}


class Entry(NamedTuple):
    """One figure or table."""

    # What a user asks for. A number in it is that of the figure in Toure and Stephens.
    target: str
    # The name of its files.
    name: str
    explanation: str
    is_table: bool = False
    # A table of single cases' scores that it needs, which stored results may lack.
    needs_table: str | None = None

    @property
    def files(self) -> list[str]:
        """Its files, within the folder `neural`."""
        if self.is_table:
            return [f"tables/{self.name}.{suffix}" for suffix in ("md", "tex")]
        return [f"figures/{self.name}.{suffix}" for suffix in ("png", "pdf")]


class Chapter(NamedTuple):
    """What one job draws. Starting a job costs more than drawing a figure does."""

    # Its key in `results.TABLES`.
    kind: str
    # It is drawn if any of these experiments was run.
    experiments: tuple[str, ...]
    entries: tuple[Entry, ...]


def _of_a_graded_set(experiment: str) -> Chapter:
    entries = (
        Entry("perclass_curves", "curves", "Risk against coverage, for each policy"),
        Entry("perclass_policies", "policies", "Each policy's risk", is_table=True),
        Entry("perclass_signatures", "signatures", "The error signatures"),
        Entry(
            "perclass_fig3", "skewness", "The distribution of rho", needs_table="cases"
        ),
        Entry(
            "perclass_fig4", "agreement", "The sum of C against MI", needs_table="cases"
        ),
        Entry(
            "perclass_fig6",
            "profiles",
            "Each true class's profile",
            needs_table="cases",
        ),
    )
    named = (entry._replace(name=f"{experiment}_{entry.name}") for entry in entries)
    return Chapter("graded", (experiment,), tuple(named))


CHAPTERS = {
    "deferral": Chapter(
        "graded",
        GRADED,
        (
            Entry("perclass_winners", "winners", "Which policy wins", is_table=True),
            Entry("perclass_areas", "areas", "Every policy's AUSC"),
            Entry("perclass_fig8", "confusion", "The matrix of epistemic confusion"),
            Entry("perclass_rho", "rho", "Each class's median rho"),
        ),
    ),
    **{experiment: _of_a_graded_set(experiment) for experiment in GRADED},
    "shift": Chapter(
        "shift",
        ("shift",),
        (
            Entry(
                "perclass_shift",
                "shift",
                "How well each score detects unfamiliar images",
            ),
            Entry(
                "perclass_fig12",
                "shift_scores",
                "The scores under a shift",
                needs_table="shift_cases",
            ),
            Entry(
                "perclass_fig13",
                "shift_terms",
                "Each C_k under a shift",
                needs_table="shift_cases",
            ),
        ),
    ),
    "noise": Chapter(
        "noise",
        NOISY,
        (
            Entry("perclass_noise", "noise", "R_rel against the share of label noise"),
            Entry(
                "perclass_noise_overall",
                "noise_overall",
                "The mean R_rel",
                is_table=True,
            ),
            Entry(
                "perclass_noise_signed", "noise", "R_rel with its sign", is_table=True
            ),
        ),
    ),
}
# The page's own job makes these, from every experiment.
VERDICTS = (
    Entry(
        "perclass_verdicts",
        "verdicts",
        "How many published numbers agree",
        is_table=True,
    ),
    Entry(
        "perclass_claims", "claims", "Each published number beside ours", is_table=True
    ),
)
