"""Tables of the neural experiments."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import interval, number
from deferlab.studies.images.wording import EXPERIMENTS, NAMES, posterior_name

_METRICS = {
    "auroc": "AUROC",
    "ratio": "Ratio of means",
    "ausc": "AUSC",
    "fnr_80": "FNR at 80%",
    "boundary_ratio": "Confusion across the boundary, over that within",
    "r_rel": "Absolute R_rel",
}
_POLICY_COLUMNS = {
    ("argmax", "ausc"): "AUSC",
    ("argmax", "fnr_80"): "FNR at 80%",
    ("argmax", "missed_80"): "Missed at 80%",
    ("argmax", "critical_coverage_80"): "Critical kept at 80%",
    ("argmax", "critical_coverage_mean"): "Critical kept, mean",
    ("argmax", "false_alarms_80"): "False alarms at 80%",
    ("prior", "ausc"): "AUSC, scaled by prevalence",
}


def winners(table: pd.DataFrame) -> Typeset:
    """Typeset the recommended policy against the best baseline, for each posterior."""
    header = ["Posterior", "Accuracy", "Critical rho", "No deferral", "Recommended"]
    lines: list[list[Cell]] = []
    for experiment, rows in table.groupby("experiment", sort=False):
        lines.append([f"{EXPERIMENTS[experiment]}, {rows['seeds'].iloc[0]} seeds"])
        for row in rows.to_dict("records"):
            fit = (number(row[key], 2) for key in ("accuracy", "critical_rho"))
            best = (
                f"{NAMES[row[k]]}, {row[f'{k}_area']:.3f}"
                for k in ("recommended", "baseline")
            )
            areas = number(row["no_deferral"], 3), *best, interval(row, decimals=3)
            lines.append([posterior_name(row["posterior"]), *fit, *areas])
    return Typeset(
        "", [Part([*header, "Best baseline", "Baseline minus recommended"], lines)]
    )


def policies(table: pd.DataFrame) -> Typeset:
    """Typeset each policy's risk under each posterior."""
    # Results that were stored without the networks' predictions may lack the false
    # alarms.
    columns = {
        key: name
        for key, name in _POLICY_COLUMNS.items()
        if key[1] in set(table["metric"])
    }
    lines: list[list[Cell]] = []
    for posterior, run in table.groupby("posterior", sort=False):
        lines.append([posterior_name(posterior)])
        for policy, rows in run.groupby("policy", sort=False):
            lines.append(
                [NAMES[policy], *_intervals(rows, ["rule", "metric"], columns)]
            )
    return Typeset("", [Part(["Policy", *columns.values()], lines)])


def overall_noise(table: pd.DataFrame, published: pd.DataFrame) -> Typeset:
    """Typeset the mean R_rel of MI and of the sum of C, beside the paper's."""
    lines: list[list[Cell]] = []
    for experiment, runs in table.groupby("experiment", sort=False):
        paper = (
            published[published["topic"] == experiment].groupby("score")["value"].mean()
        )
        lines.append([f"{EXPERIMENTS[experiment]}, {runs['seeds'].iloc[0]} seeds"])
        # The paper has figures only for its own shares of noise.
        if len(paper):
            mi = paper["mi"]
            c_sum = paper["c_sum"]
            lines.append(
                ["Paper", *(number(value, 3) for value in (mi, c_sum, mi - c_sum))]
            )
        for posterior, rows in runs.groupby("posterior", sort=False):
            ours = _intervals(rows, ["score"], ["mi", "c_sum", "gap"])
            lines.append([posterior_name(posterior), *ours])
    return Typeset(
        "", [Part(["Posterior", "MI", "Sum of C", "MI minus sum of C"], lines)]
    )


def signed_noise(table: pd.DataFrame) -> Typeset:
    """Typeset R_rel with its sign, at each share of noise."""
    lines: list[list[Cell]] = []
    for (experiment, posterior), run in table.groupby(
        ["experiment", "posterior"], sort=False
    ):
        lines.append([f"{EXPERIMENTS[experiment]}. {posterior_name(posterior)}"])
        for share, rows in run.groupby("noise"):
            lines.append(
                [f"{share:.0%}", *_intervals(rows, ["score"], ["mi", "c_sum"])]
            )
    return Typeset("", [Part(["Labels redrawn", "MI", "Sum of C"], lines)])


def _intervals(
    rows: pd.DataFrame, keys: list[str], wanted: Iterable[Any]
) -> list[Cell]:
    """A cell for each wanted value of the keys, from the row that has it."""
    found = rows.set_index(keys).to_dict("index")
    return [
        interval(found[value], decimals=0 if value == ("argmax", "missed_80") else 3)
        for value in wanted
    ]


def claims(table: pd.DataFrame, topics: Mapping[str, str]) -> Typeset:
    """Typeset the published figures, with a part for each topic and data set."""
    parts = [
        _claims(rows, title)
        for topic, title in topics.items()
        for _, rows in table[table["topic"] == topic].groupby("experiment", sort=False)
    ]
    return Typeset("", parts)


def _claims(table: pd.DataFrame, title: str) -> Part:
    records = table.to_dict("records")
    table = table.assign(
        run=list(map(_run_name, records)), figure=list(map(_figure_name, records))
    )
    runs = table["run"].unique().tolist()
    lines: list[list[Cell]] = []
    for (metric, tolerance), block in table.groupby(
        ["metric", "tolerance"], sort=False
    ):
        is_order = block["minus"].notna().any()
        lines.append([f"{_METRICS[metric]}: {'the order' if is_order else tolerance}"])
        decimals = 2 if metric in ("ratio", "boundary_ratio") else 3
        for (figure, paper), rows in block.groupby(["figure", "paper"], sort=False):
            by_run = rows.set_index("run").to_dict("index")
            ours = [
                f"{interval(row, decimals=decimals)} "
                f"{row['verdict']}{_missed(row['missed'])}"
                for row in map(by_run.__getitem__, runs)
            ]
            theirs = number(paper, decimals) + _missed(rows["paper_missed"].iloc[0])
            lines.append([figure, theirs, *ours])
    return Part([title, "Paper", *runs], lines)


def _missed(count: float) -> str:
    return "" if pd.isna(count) else f" ({count:.0f} missed)"


def verdict_counts(table: pd.DataFrame, topics: Mapping[str, str]) -> Typeset:
    """Count the paper's numbers, and its orders of two scores, that each run
    bears out.
    """
    table = table.assign(run=list(map(_run_name, table.to_dict("records"))))
    lines: list[list[Cell]] = []
    for topic, title in topics.items():
        lines.append([title])
        for run, rows in table[table["topic"] == topic].groupby("run", sort=False):
            kinds = (rows[rows["minus"].isna()], rows[rows["minus"].notna()])
            lines.append([run, *map(_counted, kinds)])
    return Typeset(
        "", [Part(["Run", "The paper's numbers", "Its orders of two scores"], lines)]
    )


def _counted(rows: pd.DataFrame) -> str:
    whole = f"agree ({rows['wholly'].sum()} wholly)"
    words = {"agrees": whole, "unclear": "unclear", "differs": "differ"}
    return ", ".join(
        f"{(rows['verdict'] == v).sum()} {word}" for v, word in words.items()
    )


def _run_name(row: dict[str, Any]) -> str:
    experiment = EXPERIMENTS[row["experiment"]]
    posterior = posterior_name(row["posterior"])
    return f"{experiment}. {posterior}, {row['seeds']:.0f} seeds"


def _figure_name(row: dict[str, Any]) -> str:
    name = " minus ".join(
        NAMES[row[key]] for key in ("score", "minus") if pd.notna(row[key])
    )
    return f"{name}, {row['noise']:.0%} redrawn" if row["noise"] else name
