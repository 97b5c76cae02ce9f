"""The guard's rules on hand values: whom a model does not know, and which files are
odd.
"""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from deferlab.data.feature_schema import UNSEEN, Feature
from deferlab.files.reading import from_frame
from deferlab.model.guard import CohortFacts, find_unfamiliar
from deferlab.model.odd_columns import find_odd_columns, fisher_p

NAN = np.nan


def number(name="lactate", blanks=0, low=0.3, high=7.9):
    quantiles = [0.5, 0.7, 1.2, 1.6, 2.3, 3.8, 5.0]
    return Feature(
        name,
        [],
        low=low,
        high=high,
        deviation=0.991,
        quantiles=quantiles,
        blanks=blanks,
    )


def reasons(rows, schema, n_rows=1000, most_blanks=9):
    cohort = CohortFacts(n_rows=n_rows, most_blanks=most_blanks)
    return find_unfamiliar(np.array(rows, float), schema, cohort).tolist()


def findings(column, feature=None, patient=None, **facts):
    cohort = CohortFacts(**{"n_rows": 200, "most_blanks": 1} | facts)
    frame = pd.DataFrame(
        {"lactate": column} | ({} if patient is None else {"who": patient})
    )
    values = np.array(column, float)[:, None]
    odd = find_odd_columns(
        from_frame("new", frame), values, [feature or number()], cohort
    )
    return [each.finding for each in odd]


@pytest.mark.parametrize(
    ("k", "m", "b", "n", "expected"),
    [
        (5, 20, 1, 200, 2.136e-5),
        (7, 20, 1, 200, 1.306e-7),
        (100, 1000, 1, 50, 0.03701),
        (16, 20, 750, 3000, 4.335e-7),
    ],
)
def test_fishers_test(k, m, b, n, expected):
    found = fisher_p(k, m, cohort_odd=b, cohort_cells=n)
    assert found == pytest.approx(expected, rel=5e-4)
    assert found == pytest.approx(
        stats.fisher_exact([[k, m - k], [b, n - b]], "greater").pvalue
    )


def test_which_numbers_are_far():
    found = reasons([[0.14], [0.15], [8.8], [8.9]], [number()])
    assert found == ["lactate is out of range", "", "", "lactate is out of range"]
    # Without a positive least value, only the deviation counts.
    assert reasons([[-0.9], [-1.0]], [number(low=0)]) == ["", "lactate is out of range"]


def test_a_wide_cohort_allows_some_far_numbers():
    schema = [number(name) for name in "abcd"]
    rows = [[99, 1, 1, 1], [99, 99, 1, 1]]
    # 5 * 4 // 20 is 1, and 5 * 4 // 21 is 0.
    assert reasons(rows, schema, n_rows=20) == [
        "",
        "a is out of range; b is out of range",
    ]
    assert all(reasons(rows, schema, n_rows=21))


def test_a_blank_is_unfamiliar_only_where_the_cohort_had_few():
    schema = [number("rare", blanks=20), number("usual", blanks=21)]
    assert reasons([[NAN, 1], [1, NAN]], schema) == ["rare is blank", ""]


def test_more_blanks_than_anyone_had_are_unfamiliar():
    schema = [number(name, blanks=300) for name in "abc"]
    found = reasons([[NAN, 1, 1], [NAN, NAN, 1]], schema, most_blanks=1)
    assert found == ["", "more is blank than for anyone in the cohort"]


def test_an_unseen_category_is_unfamiliar_and_a_constant_column_is_not_judged():
    ward = Feature("ward", [], levels=["a", "b"], blanks=0)
    site = Feature("site", [], levels=["here"], blanks=0)
    rows = [[UNSEEN, 0, 1], [0, UNSEEN, 99], [0, NAN, NAN]]
    found = reasons(rows, [ward, site, number(low=1, high=1)], most_blanks=0)
    assert found == ["ward is unseen", "", ""]
    assert not findings([99] * 50, number(low=1, high=1))


def test_a_file_is_odd_if_enough_lies_outside_the_range():
    # Of 20 against 1 of 200, 5 give 2e-5 and 7 give 1e-7.
    assert not findings([9] * 5 + [1.5] * 15)
    assert findings([9] * 7 + [1.5] * 13) == [
        "35% of its values lie outside the cohort's range"
    ]
    assert not findings([9] * 99 + [1.5] * 901, n_rows=3000)
    assert findings([9] * 100 + [1.5] * 900, n_rows=3000)
    assert not findings([9] * 100 + [1.5] * 900, n_rows=50)
    assert not findings([9] * 4, n_rows=3000)


def test_a_file_is_odd_if_most_of_it_lies_beyond_one_quartile():
    low = ["80% of its values lie below the cohort's lower quartile"]
    assert findings([1] * 16 + [1.5] * 4, n_rows=3000) == low
    assert "above the cohort's upper" in findings([3] * 16 + [1.5] * 4, n_rows=3000)[0]
    assert not findings([1] * 10 + [3] * 10, n_rows=3000)
    assert not findings([1] * 740 + [1.5] * 260, n_rows=3000)


def test_a_file_is_odd_if_too_much_of_it_lies_in_one_far_tail():
    # 0.4 and 6 lie within the range, and beyond the percentiles 0.5 and 5.
    assert not findings([0.4] * 149 + [1.5] * 851, n_rows=3000)
    assert not findings([0.4] * 100 + [6] * 100 + [1.5] * 800, n_rows=3000)
    (finding,) = findings([0.4] * 150 + [1.5] * 850, n_rows=3000)
    assert finding == "15% of its values lie below the cohort's 1st percentile"
    assert (
        "above the cohort's 99th" in findings([6] * 150 + [1.5] * 850, n_rows=3000)[0]
    )


def test_a_skewed_column_in_another_unit_in_half_of_the_rows_is_odd():
    rng = np.random.default_rng(0)
    cohort = pd.Series(rng.lognormal(3, 0.7, 3000).round())
    feature = Feature.of("lactate", cohort, missing=[], is_percent=False)
    new = rng.lognormal(3, 0.7, 1000).round()
    assert not findings(new, feature, n_rows=3000)
    new[::2] /= 6
    assert findings(new, feature, n_rows=3000)


def test_a_file_is_odd_if_a_quarter_more_of_it_is_blank():
    feature = number(blanks=100)
    assert not findings([NAN] * 349 + [1.5] * 651, feature, n_rows=1000)
    (finding,) = findings([NAN] * 350 + [1.5] * 650, feature, n_rows=1000)
    assert finding == "35% of it is blank, against 10% in the cohort"


def test_single_precision_moves_no_value_out_of_range():
    assert np.float32(7.9) > np.float64(7.9)
    assert not findings([np.float32(7.9)] * 120 + [1.5] * 880, n_rows=3000)
    assert findings([7.91] * 120 + [1.5] * 880, n_rows=3000)


def test_one_patients_many_rows_do_not_make_a_file_odd():
    column = [9] * 30 + [1.5] * 30
    grouped = {"is_grouped": True, "group_column": "who"}
    assert not findings(column, patient=[0] * 30 + list(range(1, 31)), **grouped)
    assert findings(column, patient=range(60), **grouped)
    assert not findings([9] * 199, **grouped)
    assert findings([9] * 200, **grouped)
