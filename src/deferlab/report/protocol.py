"""The protocol as the config has it: Tables 1 and B2, and the table behind Fig. 2."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from deferlab.report.typeset import Cell, Part, Typeset
from deferlab.report.wording import METHODS, MODELS

_SIGNALS = {
    "h_total": "Entropy of p",
    "margin": "Nearness of p to τ",
    "h_tau": "Entropy of p rescaled around τ",
    "random": "None: a random order",
}


def methods_table() -> tuple[pd.DataFrame, Typeset]:
    rows = [
        (
            name,
            _SIGNALS[name.removesuffix("_ccr")],
            "One per predicted class" if "ccr" in name else "One",
        )
        for name in METHODS
    ]
    part = Part(["Method", "Score", "Queues"], [[METHODS[name], *rest] for name, *rest in rows])
    note = "Margin + CCR defers the same patients as H_tau + CCR, and is left out."
    return pd.DataFrame(rows, columns=["method", "score", "queues"]), Typeset(
        "The methods", [part], note
    )


def spaces_table(spaces: Mapping[str, Mapping[str, Any]]) -> tuple[pd.DataFrame, Typeset]:
    rows = [
        (m, name, _values(values)) for m, space in spaces.items() for name, values in space.items()
    ]
    table = pd.DataFrame(rows, columns=["model", "setting", "values"])
    lines: list[list[Cell]] = []
    for model, settings in table.groupby("model", sort=False):
        lines += [[MODELS[model]], *settings[["setting", "values"]].to_numpy().tolist()]
    note = "U is uniform between its bounds. Other settings are their library's defaults."
    return table, Typeset("The search spaces", [Part(["Setting", "Values"], lines)], note)


def pipeline_table(settings: Mapping[str, Any]) -> pd.DataFrame:
    """`settings` holds the config's training keys."""
    search, spaces = settings["search"], settings["spaces"].values()
    searching = any(
        isinstance(values, list | dict) for space in spaces for values in space.values()
    )
    tuning = (
        f"{search['candidates']} random candidates a model; {search['repeats']} x "
        f"{search['folds']}-fold cross-validation; best average precision"
    )
    folds = settings["calibration_folds"]
    stages = {
        "Split": "80% to train; 20% to test; stratified by class; no resampling",
        "Models": "; ".join(MODELS[model] for model in settings["models"]),
        "Search": tuning if searching else "none in this run: each model has fixed settings",
        "Calibrate": f"Platt's sigmoid; {folds} folds, averaged; predict the test part",
        "Pool": "a patient's test predictions; mean: the probability; variance: the disagreement",
    }
    table = pd.DataFrame(stages.items(), columns=["stage", "detail"])
    return table.assign(per_split=table["stage"] != "Pool", splits=settings["splits"])


def _values(values: Any) -> str:
    match values:
        case {"range": bounds}:
            steps = range(*bounds)
            return f"{steps[0]} to {steps[-1]}" + f" in steps of {steps.step}" * (steps.step > 1)
        case {"uniform": [low, high]}:
            return f"U({low:g}, {high:g})"
        case {"loguniform": [low, high]}:
            return f"log U({low:g}, {high:g})"
        case list():
            return "{" + ", ".join(map(str, values)) + "}"
    return str(values)
