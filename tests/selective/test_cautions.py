"""Statistics that would mislead are withheld, or come with a warning."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deferlab import Predictions, compare_methods
from deferlab.report.tables import areas_table
from deferlab.report.wording import marked
from deferlab.selective.bootstrap import FEWEST_GROUPS
from deferlab.selective.cautions import cautions
from deferlab.selective.model_quality import calibration_bins

CASES = Path(__file__).parents[1] / "cases"
RNG = np.random.default_rng(0)
P = RNG.beta(1, 4, 600)
Y = (RNG.random(600) < P).astype(int)


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        (np.zeros(600), "too few groups: 1,"),
        (np.arange(600) % 4, "too few groups: 4,"),
        (np.arange(600) % (FEWEST_GROUPS - 1), "too few groups"),
        # 600^2 / (300^2 + 300) is just under 4.
        (np.maximum(np.arange(600), 299), "301, which by their sizes count as 3,"),
    ],
)
def test_too_few_groups_get_estimates_only(groups, cause):
    with pytest.warns(UserWarning, match=cause):
        table = compare_methods(Y, P, 0.2, resamples=20, groups=groups)
    assert (
        table[["ci_low", "ci_high", "difference_low", "p", "p_holm"]]
        .isna()
        .all(axis=None)
    )
    assert not table["survives"].any()
    assert table["estimate"].equals(compare_methods(Y, P, 0.2, resamples=1)["estimate"])
    typeset = areas_table(table.assign(title="a", tau=0.2), point="bootstrap_mean")[1]
    assert typeset.parts[0].rows[1][1] == f"{table['estimate'][0]:.4f}"
    assert "has no intervals" in typeset.note
    assert "skipped" not in typeset.note


@pytest.mark.filterwarnings("error")
def test_enough_groups_get_p_values():
    table = compare_methods(
        Y, P, 0.2, resamples=20, groups=np.arange(600) % FEWEST_GROUPS
    )
    assert table.query("method != 'h_tau_ccr'")["p"].notna().all()


def test_repeated_rows_of_a_patient_count_once():
    once = Predictions.binary(P[:100], 0.2, Y[:100])
    patient = np.arange(100).repeat(5)
    five_times = Predictions.binary(P[patient], 0.2, Y[patient], groups=patient)
    pd.testing.assert_frame_equal(calibration_bins(five_times), calibration_bins(once))
    (caution,) = cautions(five_times)
    assert f"too small for firm conclusions: {Y[:100].sum()} patients" in caution


@pytest.mark.parametrize(
    ("file", "outcome", "column", "cause"),
    [
        (
            "confidence.csv",
            "readmitted",
            "prediction_score",
            "No probability is below 0.5",
        ),
        ("inverted.csv", "bleed", ".pred_0", "The ranking is backwards"),
    ],
)
def test_the_wrong_column_is_named_and_not_sent_for_recalibration(
    file, outcome, column, cause
):
    table = pd.read_csv(CASES / file)
    found = cautions(
        Predictions.binary(table[column], table[outcome].mean(), table[outcome])
    )
    assert found[0].startswith(cause)
    assert "recalibrate" not in " ".join(found)


@pytest.mark.parametrize(
    ("resamples", "marks"), [(2000, "***†"), (1000, "**†"), (100, "*"), (30, "ns")]
)
def test_marks_claim_no_more_than_the_resamples_can_show(resamples, marks):
    row = {
        "estimate": 1,
        "ci_low": 0,
        "ci_high": 2,
        "difference": 1,
        "p": 0,
        "survives": True,
    }
    assert marked(row | {"resamples": resamples}).endswith(f"↑{marks}")
