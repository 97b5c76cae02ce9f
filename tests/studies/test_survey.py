import numpy as np
import pandas as pd

from deferlab import Method, Predictions
from deferlab.studies.survey.cohorts import horizons
from deferlab.studies.survey.contests import wins_and_losses


def test_the_rule_for_horizons_by_hand():
    # Of 400, 24 die on day 1, which is too few. 76 more on day 2 take the incidence
    # past both 10% and 20%. Then 100 are censored, so 20 of the 200 left on day 4 take
    # it to 32.5%. Another 40 are censored, which is over 30% in all, before it passes
    # 50% on day 6.
    counts = [24, 76, 100, 20, 40, 70, 70]
    time = pd.Series(np.repeat([1, 2, 3, 4, 5, 6, 7], counts))
    assert horizons(time, time.isin([1, 2, 4, 6])) == {0.1: 2, 0.3: 4}


def test_wins_and_losses_by_hand():
    # Entropy defers the two positives at 0.5, who are right. The oracle defers the
    # errors first.
    y = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 0])
    p = np.array([0.5, 0.5, 0.01, 0.9, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1])
    cell = Predictions.binary(p, 0.3, y)
    subjects = [
        Method("oracle", (cell.predicted != y).astype(float)),
        Method("twin", "h_total"),
        Method("spread", "variance"),
    ]
    table = wins_and_losses({"a": [cell, cell], "b": [cell]}, subjects)
    against_entropy = table.query("against == 'h_total'").set_index("method")
    tallies = against_entropy[["wins", "ties", "losses"]]
    assert tallies.loc["oracle"].to_numpy().tolist() == [[2, 0, 0]] * 3
    assert tallies.loc["twin"].to_numpy().tolist() == [[0, 2, 0]] * 3
    assert table.query("method == 'spread'")["reason"].tolist() == [
        "these predictions have no variance"
    ]
