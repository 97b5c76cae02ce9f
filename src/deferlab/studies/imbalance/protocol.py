"""The protocol as the config has it: Tables 1 and B2, and the table behind Fig. 2."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from deferlab.ensemble.learners import label_of
from deferlab.report.typeset import Cell, NumbersAndText, Part, Typeset
from deferlab.report.wording import METHODS
from deferlab.selective.methods import COMPARED, Method, as_methods

_SIGNALS = {
    "h_total": "Entropy of p",
    "margin": "Nearness of p to τ",
    "h_tau": "Entropy of p rescaled around τ",
    "random": "None: a random order",
    "variance": "The ensemble's variance",
    "c_sum": "The sum of C",
}


def methods_table(
    _: pd.DataFrame, added: Sequence[Mapping[str, Any]] = ()
) -> NumbersAndText:
    """Typeset Table 1. `added` holds the config's `methods`."""
    rows = []
    lines = []
    for method in as_methods([*COMPARED, *(Method(**entry) for entry in added)]):
        score = _SIGNALS.get(str(method.score), str(method.score))
        queues = "One per predicted class" if method.class_conditioned else "One"
        rows.append((method.name, score, queues))
        lines.append(
            [METHODS.get(method.name, method.label or method.name), score, queues]
        )
    note = "Margin + CCR defers the same patients as H_tau + CCR, and is left out."
    typeset = Typeset("The methods", [Part(["Method", "Score", "Queues"], lines)], note)
    return pd.DataFrame(rows, columns=["method", "score", "queues"]), typeset


def spaces_table(
    _: pd.DataFrame, spaces: Mapping[str, Mapping[str, Any]]
) -> NumbersAndText:
    """Typeset Table B2, of each learner's search space."""
    rows = [
        (m, name, _values(each)) for m in spaces for name, each in spaces[m].items()
    ]
    table = pd.DataFrame(rows, columns=["model", "setting", "values"])
    lines: list[list[Cell]] = []
    for model, space in spaces.items():
        lines.append([label_of(model)])
        lines += [[name, _values(values)] for name, values in space.items()]
    note = (
        "U is uniform between its bounds. Other settings are their library's defaults."
    )
    return table, Typeset(
        "The search spaces", [Part(["Setting", "Values"], lines)], note
    )


def pipeline_table(settings: Mapping[str, Any]) -> pd.DataFrame:
    """Describe each stage of training, from the config's keys of training."""
    search = settings["search"]
    spaces = settings["spaces"].values()
    searching = any(
        isinstance(each, list | dict) for space in spaces for each in space.values()
    )
    tuning = (
        f"{search['candidates']} random candidates a model; {search['repeats']} x "
        f"{search['folds']}-fold cross-validation; best average precision"
    )
    folds = settings["calibration_folds"]
    stages = {
        "Split": "80% to train; 20% to test; stratified by class; no resampling",
        "Models": "; ".join(map(label_of, settings["models"])),
        "Search": tuning
        if searching
        else "none in this run: each model has fixed settings",
        "Calibrate": f"Platt's sigmoid; {folds} folds, averaged; predict the test part",
        "Pool": (
            "a patient's test predictions; mean: the probability; "
            "variance: the disagreement"
        ),
    }
    table = pd.DataFrame(stages.items(), columns=["stage", "detail"])
    return table.assign(per_split=table["stage"] != "Pool", splits=settings["splits"])


def _values(values: Any) -> str:
    match values:
        case {"range": bounds}:
            steps = range(*bounds)
            span = f"{steps[0]} to {steps[-1]}"
            return span if steps.step == 1 else f"{span} in steps of {steps.step}"
        case {"uniform": [low, high]}:
            return f"U({low:g}, {high:g})"
        case {"loguniform": [low, high]}:
            return f"log U({low:g}, {high:g})"
        case list():
            return "{" + ", ".join(map(str, values)) + "}"
    return str(values)
