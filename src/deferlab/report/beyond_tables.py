"""Tables S2 to S7, which put numbers to the figures of the same names."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from deferlab.report.beyond_wording import BUDGETS, CONTROLS, POLICIES, prior_as_text
from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import METHODS, number
from deferlab.selective.methods import PROPOSED

Table = tuple[pd.DataFrame, Typeset]

_PANELS = {"sensitivity_h_total": "Sensitivity of H_total", "gain_h_tau_ccr": "Gain of H_tau + CCR"}
# The paper finds an asymmetry up to this prior.
_IMBALANCED = 0.3


def perfect_model_table(table: pd.DataFrame) -> Table:
    is_perfect = table["boundary"].notna()
    both = table[~is_perfect].merge(table[is_perfect], on=["prior", "d"], suffixes=("", "_perfect"))
    both = both.drop(columns=["n_perfect", "boundary"]).rename(
        columns={"boundary_perfect": "boundary"}
    )

    def part(measure: str) -> Part:
        def cell(row: pd.Series) -> str:
            return f"{_two(row[measure])} ({_two(row[f'{measure}_perfect'])})"

        return _prior_by_d(_PANELS[measure], both, cell)

    note = "Each cell has the ensemble's value, and the perfect model's in brackets."
    return both, Typeset("The ensemble and the perfect model", list(map(part, _PANELS)), note)


def replicates_table(table: pd.DataFrame) -> Table:
    first = table[table["replicate"] == 0]
    cells = first.rename(columns={"value": "authors_seed"}).drop(
        columns=["replicate", "asymmetry_p"]
    )

    def cell(row: pd.Series) -> str:
        printed = "" if pd.isna(row["printed"]) else f" ({row['printed']:z.1f})"
        sd = "" if pd.isna(row["sd"]) else f" ± {_two(row['sd'])}"
        return f"{_two(row['mean'])}{sd}{printed}"

    parts = [
        _prior_by_d(f"{name}, N = {n}", cells[(cells["n"] == n) & (cells["measure"] == key)], cell)
        for n in sorted(cells["n"].unique(), reverse=True)
        for key, name in _PANELS.items()
    ]
    note = (
        f"Each cell has the mean and SD over {table['replicate'].nunique()} data sets, and the "
        "printed value in brackets. A data set in which entropy keeps no positive has no value, "
        f"which leaves out {table['value'].isna().sum() // len(_PANELS)}."
    )
    balanced = table[(table["prior"] == 0.5) & (table["measure"] == "sensitivity_h_total")]
    alarms = [
        [f"N = {n}", f"{(p < 0.05).sum()} of {p.count()} data sets"]
        for n, p in balanced.groupby("n")["asymmetry_p"]
    ]
    parts += [Part(["The asymmetry test at prior 0.50", "p below 0.05"], alarms)] if alarms else []
    return cells, Typeset("The spread over data sets", parts, note)


def controls_table(table: pd.DataFrame) -> Table:
    synthetic, tau = table["is_synthetic"], table["tau"]
    group = table["title"].mask(synthetic & (tau <= _IMBALANCED), f"Grid, prior ≤ {_IMBALANCED}")
    group = group.mask(synthetic & (tau > _IMBALANCED), "Grid, higher priors")
    ratios = table.groupby([group.rename("data"), "measure"], sort=False)["ratio"]
    medians = ratios.median().unstack(sort=False)[list(CONTROLS)]
    medians.insert(0, "defined", ratios.count().xs("variance", level="measure"))
    rows = [[name, str(count), *map(_two, values)] for name, count, *values in medians.itertuples()]
    note = (
        "Each value is the predicted positives' mean over the predicted negatives', and 1 means no "
        "asymmetry. The grid's are medians over the data sets in which both have ten patients."
    )
    part = Part(["Data", "Data sets", *CONTROLS.values()], rows)
    return medians.reset_index(), Typeset("The asymmetry and its controls", [part], note)


def costs_table(table: pd.DataFrame) -> Table:
    rows: list[list[Cell]] = []
    for prior, cells in table.groupby("prior"):
        rows.append([f"Prior {prior_as_text(prior)}"])
        for d, methods in cells.groupby("d"):
            pairs = methods[["cost", "perfect_cost"]].to_numpy()
            rows.append([f"{d:g}", *(f"{ours:.3f} ({perfect:.3f})" for ours, perfect in pairs)])
    part = Part(["d", *(METHODS[method] for method in table["method"].unique())], rows)
    note = (
        "Each cell has the ensemble's cost, and the perfect model's in brackets. The optimum is "
        "the bracketed value under H_tau."
    )
    return table, Typeset("The cost of each method", [part], note)


def conformal_table(table: pd.DataFrame) -> Table:
    parts = []
    for budget, heading in BUDGETS.items():
        rows: list[list[Cell]] = []
        for title, found in table[table["budget"] == budget].groupby("title", sort=False):
            rows.append([f"{title}: {found['reviewed_share'].iloc[0]:.0%} reviewed"])
            by_method = found.set_index("method").to_dict("index")
            rows += [_policy_row(name, by_method[name]) for name in POLICIES if name in by_method]
        parts.append(Part([heading, "Missed", "False alarms", "Cost", "Cost, less CCR's"], rows))
    note = "Values are means over the halvings. Brackets hold the middle 95% of the differences."
    return table, Typeset("Conformal prediction and cut-offs against CCR", parts, note)


def _policy_row(method: str, row: dict[str, Any]) -> list[Cell]:
    shares = (number(row[key], 3) for key in ("missed_share", "false_alarm_share", "cost"))
    difference = "{difference:+z.3f} [{difference_low:+z.3f}, {difference_high:+z.3f}]".format(
        **row
    )
    return [POLICIES[method], *shares, "" if method == PROPOSED else difference]


def survey_table(table: pd.DataFrame) -> Table:
    rows = [[row.question, row.answer] for row in table.itertuples()]
    note = "Rare is a prior of at most 0.225, and near parity one of at least 0.45."
    return table, Typeset(
        "The paper's findings on real cohorts",
        [Part(["Hypothesis or measure", "Found"], rows)],
        note,
    )


def _prior_by_d(name: str, table: pd.DataFrame, cell: Callable[[pd.Series], str]) -> Part:
    text = table.assign(text=table.apply(cell, axis=1)).pivot(index="prior", columns="d")["text"]
    rows = [[f"Prior {prior_as_text(prior)}", *cells] for prior, *cells in text.itertuples()]
    return Part([name, *(f"d = {d:g}" for d in text.columns)], rows)


def _two(value: float) -> str:
    return number(value, 2) or "undefined"
