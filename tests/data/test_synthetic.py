import numpy as np
import pytest

from deferlab.config import resolve
from deferlab.data.cohorts import build_cohort
from deferlab.data.synthetic import Condition, conditions, generate
from deferlab.studies.robustness.experiments import support_cohort


@pytest.mark.parametrize(
    ("condition", "first_values", "total", "first_positives"),
    [
        (
            Condition(300, 0.05, 0.5),
            [1.79746579, 1.01613761, -1.95265045],
            1.6370369395,
            [22, 67, 76, 96, 97],
        ),
        (
            Condition(1000, 0.1, 1.0),
            [0.74985599, 0.16329784, 0.00436782],
            112.7712951022,
            [13, 34, 40, 50, 60],
        ),
    ],
)
def test_the_generator_gives_the_authors_data(
    condition, first_values, total, first_positives
):
    dataset = generate(condition)
    np.testing.assert_allclose(dataset.features.iloc[0, :3], first_values, atol=1e-8)
    assert dataset.features.to_numpy().sum() == pytest.approx(total, abs=1e-9)
    assert np.flatnonzero(dataset.label)[:5].tolist() == first_positives


def test_the_grid_has_56_named_conditions():
    grid = resolve({}).grid
    assert (
        len({condition.name for condition in conditions(grid.n, grid.prior, grid.d)})
        == 56
    )


def test_the_open_cohorts_have_their_known_sizes():
    config = resolve({})
    built = map(build_cohort, [*config.cohorts, config.per_class.cohort])
    counts = [np.bincount(dataset.label).tolist() for dataset in built]
    assert counts == [[1615, 254], [333, 224], [254, 264], [1065, 418, 130, 254]]


def test_support_keeps_phase_one_and_nothing_recorded_later():
    dataset, population = support_cohort()
    assert set(population) == {"familiar", "sepsis", "coma"}
    assert not dataset.features.index.isin([833, 1589, 2414, 8429]).any()
    assert not {"dzgroup", "sps", "surv2m", "dnr", "adls", "time"} & set(
        dataset.features
    )
