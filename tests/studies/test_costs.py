import pytest

from deferlab import Predictions
from deferlab.data.synthetic import Condition
from deferlab.studies.perfect_model.analysis import costs


def test_costs_by_hand():
    # Global h_tau reviews 0.09, 0.11 and 0.12, which leaves one miss and two false
    # alarms.
    p = [0.01, 0.01, 0.02, 0.02, 0.03, 0.09, 0.11, 0.12, 0.7, 0.8]
    y = [0, 0, 0, 0, 1, 1, 0, 0, 0, 0]
    table = costs({Condition(10, 0.1, 2): Predictions.binary(p, 0.1, y)}).set_index(
        "method"
    )
    found = table.loc["h_tau", ["missed", "false_alarm", "cost", "perfect_ratio"]]
    assert list(found) == pytest.approx([1 / 2, 2 / 8, (1 / 0.1 + 2 / 0.9) / 10, 1])
    assert table.loc["h_tau_ccr", "perfect_ratio"] == pytest.approx(2.18, abs=0.005)
