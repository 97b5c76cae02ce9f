"""Stata's files, with their labels where those stand for every value."""

import io

import pandas as pd

ValueLabels = dict[int, str]


def read_stata(raw: bytes) -> pd.DataFrame:
    """Read a Stata file. A column takes its labels only if every value has one."""
    with pd.read_stata(
        io.BytesIO(raw), convert_categoricals=False, iterator=True
    ) as reader:
        frame = reader.read()
        labellings = reader.value_labels()
    covering = {}
    for name, column in frame.select_dtypes("number").items():
        values = set(column.dropna().unique())
        if values and (
            fitting := [each for each in labellings.values() if values <= each.keys()]
        ):
            covering[name] = fitting
    return frame.assign(**_labelled(raw, frame, covering)) if covering else frame


def _labelled(
    raw: bytes, frame: pd.DataFrame, covering: dict[str, list[ValueLabels]]
) -> dict[str, pd.Series]:
    """Let pandas label some columns, since it does not say which set of labels each one
    uses.
    """
    try:
        read = pd.read_stata(io.BytesIO(raw), columns=list(covering)).select_dtypes(
            "category"
        )
    except ValueError:
        # pandas refuses a column in which two values have one label.
        if len(covering) > 1:
            alone = (
                _labelled(raw, frame, {name: sets}) for name, sets in covering.items()
            )
            return {name: column for each in alone for name, column in each.items()}
        ((name, sets),) = covering.items()
        repeating = [
            labels for labels in sets if len(set(labels.values())) < len(labels)
        ]
        is_certain = repeating and all(labels == repeating[0] for labels in repeating)
        return {name: frame[name].map(repeating[0])} if is_certain else {}
    return {
        name: column.astype("str")
        for name, column in read.items()
        if column.cat.categories.inferred_type == "string"
    }
