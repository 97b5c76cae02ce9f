import numpy as np
import pandas as pd

from deferlab.studies.survey.cohorts import horizons


def test_the_rule_for_horizons_by_hand():
    # Of 400, 24 die on day 1, which is too few. 76 more on day 2 take the incidence past both 10%
    # and 20%. Then 100 are censored, so 20 of the 200 left on day 4 take it to 32.5%. Another 40
    # are censored, which is over 30% in all, before it passes 50% on day 6.
    counts = [24, 76, 100, 20, 40, 70, 70]
    time = pd.Series(np.repeat([1, 2, 3, 4, 5, 6, 7], counts))
    assert horizons(time, time.isin([1, 2, 4, 6])) == {0.1: 2, 0.3: 4}
