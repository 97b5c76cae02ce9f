"""The registry of the study's figures and tables. The workflow makes a rule of each."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from deferlab.studies.design import Design


class Exhibit(NamedTuple):
    # As in the paper, such as `fig3`. It is also the name of the rule.
    name: str
    # The function that makes it, within `deferlab.report`. Its caption has the function's name.
    function: str
    about: str
    # The function gets these files of the `metrics` folder as one table, and then the options.
    sources: Sequence[str] = ()
    options: Mapping[str, Any] = {}
    # The sample size, for the captions of the grid's figures.
    n: int | None = None
    # The data sets whose names it shows.
    datasets: Sequence[str] = ()
    # In place of the run's footer, where the run's predictions are not the source.
    footer: str | None = None

    @property
    def maker(self) -> str:
        return f"deferlab.report.{self.function}"

    @property
    def caption(self) -> str:
        return self.function.partition(":")[2].removesuffix("_table") + ".rst"

    @property
    def is_beyond(self) -> bool:
        """Whether it belongs to one of the studies of the target `beyond`."""
        return re.fullmatch(r"(fig|table)S[2-7]", self.name) is not None

    @property
    def is_figure(self) -> bool:
        return self.name.startswith("fig")

    @property
    def label(self) -> str:
        return (
            self.name.replace("fig", "Figure ").replace("table", "Table ").replace("_n", ", N = ")
        )

    @property
    def files(self) -> list[str]:
        """Within the results folder. The first is the one that the reports show."""
        if self.is_figure:
            return [f"figures/{self.name}.{suffix}" for suffix in ("png", "pdf")]
        return [f"tables/{self.name}.{suffix}" for suffix in ("html", "csv", "tex", "md")]


def exhibits(design: Design) -> list[Exhibit]:
    """All that the config can make, in the paper's order: the main text, then the appendices."""
    # The main text has the largest sample size, and the appendix the smallest and any between.
    found = [
        *_of_the_method(design),
        *(_of_the_cohorts(design) if design.cohorts else []),
        *_of_the_grid(design, design.sizes[-1], "fig3", "fig4", "figC3", "figC6"),
        *_of_the_grid(design, design.sizes[0], "figC1", "figC2", "figC4", "figC5"),
    ]
    for n in design.sizes[1:-1]:
        found += _of_the_grid(design, n, *(f"figC{number}_n{n}" for number in (1, 2, 4, 5)))
    found += _beyond_the_paper(design)
    return sorted(found, key=lambda e: (re.sub(r"^(fig|table)\d*", "", e.name), e.name))


def left_out(design: Design) -> list[str]:
    """Why a report has nothing on the perfect model, if it has not."""
    if not design.config.generator:
        return []
    return [
        "The perfect model is left out. It needs the true probabilities, which are known for the "
        f"paper's Gaussians and not for the data of {design.config.generator}."
    ]


def _of_the_method(design: Design) -> list[Exhibit]:
    config = design.config
    methods = {"added": [method.model_dump() for method in config.methods]}
    spaces = {"spaces": {model: config.spaces.get(model, {}) for model in config.models}}
    conditions = design.asymmetry_panels(design.sizes[-1]) if design.with_grid else []
    both = conditions + design.cohorts
    return [
        Exhibit("fig1", "figures.concepts:failure_modes", "method", ["formulas.csv"]),
        Exhibit("fig2", "figures.concepts:pipeline", "method", ["pipeline.csv"]),
        Exhibit("table1", "protocol:methods_table", "method", options=methods),
        Exhibit("tableB2", "protocol:spaces_table", "method", options=spaces),
        _by_dataset(
            "figS1", "figures.cohorts:asymmetry_by_measure", "both papers", both, "asymmetry.csv"
        ),
    ]


def _of_the_cohorts(design: Design) -> list[Exhibit]:
    def exhibit(name: str, function: str, source: str, **options: Any) -> Exhibit:
        return _by_dataset(name, function, "cohorts", design.cohorts, source)._replace(
            options=options
        )

    added, point = _added_labels(design), design.config.point_estimate
    found = [
        exhibit("fig5", "figures.cohorts:asymmetry", "asymmetry.csv"),
        exhibit("fig6", "figures.curves:trajectories", "curves.csv", added=added),
        exhibit("figD7", "figures.curves:queue_filtering", "curves.csv", added=added),
        exhibit("table2", "tables:areas_table", "areas.csv", support="sweep", point=point),
        exhibit("tableD3", "tables:areas_table", "areas.csv", support="common", point=point),
        exhibit("tableA1", "tables:characteristics_table", "characteristics.parquet"),
    ]
    if added:
        found.append(
            exhibit("tableS1", "tables:added_table", "added_areas.csv", added=added, point=point)
        )
    return found


def _of_the_grid(
    design: Design, n: int, phase: str, scaling: str, panels: str, asymmetry: str
) -> list[Exhibit]:
    def exhibit(name: str, function: str, source: str) -> Exhibit:
        options = {"added": _added_labels(design)}
        return Exhibit(name, f"figures.grid:{function}", "grid", [f"n{n}/{source}"], options, n)

    profiles = _by_dataset(
        asymmetry, "figures.cohorts:asymmetry", "grid", design.asymmetry_panels(n), "asymmetry.csv"
    )
    return [
        exhibit(phase, "phase_diagram", "phase_diagram.csv"),
        exhibit(scaling, "scaling", "scaling.csv"),
        exhibit(panels, "sensitivity_panels", "curves.csv"),
        profiles._replace(n=n),
    ]


def _beyond_the_paper(design: Design) -> list[Exhibit]:
    """A figure and a table for each study. Those about the grid are in the main report too."""
    n = design.sizes[-1]

    def study(number: int, name: str, *sources: str, **fields: Any) -> list[Exhibit]:
        figure = Exhibit(f"figS{number}", f"figures.beyond:{name}", "beyond", sources, **fields)
        return [
            figure,
            figure._replace(name=f"tableS{number}", function=f"beyond_tables:{name}_table"),
        ]

    found = []
    if design.has_perfect_model:
        sources = f"n{n}/phase_diagram.csv", "population_phase_diagram.csv"
        figure, table = study(2, "perfect_model", *sources, n=n)
        found += [figure._replace(function="figures.grid:perfect_model", about="grid"), table]
        found += study(5, "costs", "costs.csv", n=n)
    if design.has_replicates:
        figure, table = study(3, "replicates", "replicates.csv")
        found += [figure._replace(about="grid"), table]
    else:
        footer = "From the shipped replicates of the paper's grid, under the preset quick."
        found += study(3, "replicates", "replicates.csv", footer=footer)
    if design.originals:
        found += study(4, "controls", "controls.csv") + study(6, "conformal", "conformal.csv")
    footer = "Logistic regression on cohorts from the SurvSet package, whatever the preset."
    figure, table = study(7, "survey", "survey_cells.csv", "survey_boundary.csv", footer=footer)
    return [*found, figure, table._replace(sources=["survey_findings.csv"])]


def _added_labels(design: Design) -> dict[str, str]:
    return {method.name: method.label or method.name for method in design.config.methods}


def _by_dataset(name: str, function: str, about: str, datasets: list[str], file: str) -> Exhibit:
    sources = [f"{dataset}/{file}" for dataset in datasets]
    return Exhibit(name, function, about, sources, datasets=datasets)
