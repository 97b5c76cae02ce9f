"""What results say of themselves comes from the resolved config."""

import numpy as np
import pandas as pd
import pytest
import yaml

from deferlab import InputError
from deferlab.config import resolve
from deferlab.data.synthetic import Condition, generate
from deferlab.ensemble.archive import Archive
from deferlab.ensemble.members import train_member
from deferlab.ensemble.recipe import Recipe
from deferlab.launch import footers
from deferlab.launch.design import Design
from deferlab.locations import WORKFLOW
from deferlab.studies.imbalance.figures import grid


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"models": ["logistic"]}, "logistic only"),
        ({"seed": 7}, "seed 7"),
        ({"splits": 3}, "splits 3"),
        ({"engine": "stock"}, "engine stock"),
        ({"calibration_folds": 4}, "calibration_folds 4"),
        ({"model_seed": 1}, "model_seed 1"),
        ({"search": {"folds": 2}}, "other search"),
        ({"spaces": {"svc": {"C": 1}}}, "other spaces"),
        ({"round_probabilities": 2}, "round_probabilities 2"),
        ({"rates": [0, 0.1]}, "other rates"),
        ({"headline_rate": 0.2}, "headline_rate 0.2"),
        ({"resamples": 9}, "resamples 9"),
        ({"bootstrap_seed": 1}, "bootstrap_seed 1"),
        ({"asymmetry_bins": "fixed_width"}, "asymmetry_bins fixed_width"),
    ],
)
def test_the_footer_names_each_change(change, said):
    config = resolve({"preset": "paper"} | change)
    assert footers.footer(config) == f"Changed from the preset paper: {said}."
    assert footers.settings_digest(config) != footers.settings_digest(
        resolve({"preset": "paper"})
    )


def test_the_file_to_copy_changes_nothing_and_a_copy_of_the_defaults_is_named():
    short, full = (
        yaml.safe_load((WORKFLOW / f"config/{n}.yaml").read_text())
        for n in ("config", "defaults")
    )
    assert resolve(short) == resolve({})
    assert not footers.undone_preset(resolve(short), short)
    (warning,) = footers.undone_preset(resolve(full), full)
    assert "fan_out, threads, calibration_folds" in warning
    assert footers.footer(resolve(full)).startswith("Preset quick, but with a search.")


def test_a_seed_draws_everything_again_and_repeats():
    def run(seed):
        recipe = Recipe.of(
            resolve({"preset": "smoke", "seed": seed}).training(), "logistic"
        )
        dataset = generate(Condition(100, 0.3, 1), seed=seed)
        member = train_member(generate(Condition(100, 0.3, 1)), recipe, 0)
        return [
            dataset.digest(),
            member["row"].tolist(),
            member["settings"][0],
            recipe.model_seed,
        ]

    assert run(7) == run(7)
    assert all(ours != theirs for ours, theirs in zip(run(7), run(0), strict=True))
    with pytest.raises(InputError, match="config key seed differs from the archive's"):
        Archive(WORKFLOW / "resources/archive/paper").check(
            resolve({"preset": "paper", "seed": 7}).training(), {}
        )


def test_a_stand_in_with_another_horizon_stands_for_nothing():
    trace, gbsg, _ = (
        cohort.model_dump(exclude_defaults=True) for cohort in resolve({}).cohorts
    )
    user = {"cohorts": [trace | {"horizon": 1}, gbsg]}
    assert Design(resolve(user), user).open_cohorts == ["GBSG2"]


def test_a_figure_states_the_rates_that_were_used():
    columns = [
        f"{m}_{s}"
        for m in ("slope", "sensitivity", "specificity")
        for s in ("mean", "std")
    ]
    table = pd.DataFrame(np.ones((1, 6)), columns=columns).assign(
        prior=0.1, method="h_total"
    )
    said = [
        axes.get_ylabel() for axes in grid.scaling(table, rate=0.125, slope_to=0.1).axes
    ]
    assert said == ["Slope over 0 to 10% deferred", *["With 12.5% deferred"] * 2]
