import re

import pytest

from deferlab import preflight
from deferlab.config import WORKFLOW, resolve
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.spaces import candidates
from deferlab.errors import InputError

PRESETS = ["paper", "as_published", "quick", "smoke"]


@pytest.mark.parametrize(
    ("user", "cause"),
    [
        ({"split": 3}, "unknown config key split (did you mean 'splits'?)"),
        ({"search": {"fold": 3}}, "unknown config key search.fold"),
        ({"spaces": {"svc": {"gama": 1}}}, "unknown config key spaces.svc.gama"),
        ({"spaces": {"svc": {"C": {"logunifrom": [1, 2]}}}}, "spaces.svc.C.logunifrom"),
        ({"spaces": {"svc": {"C": -1}}}, "spaces.svc: The 'C' parameter"),
        ({"spaces": {"svc": {"C": {"uniform": [2, 1]}}}}, "spaces.svc.C"),
        ({"cohorts": [{"name": "a", "outcom": "y"}]}, "unknown config key cohorts[0].outcom"),
        ({"cohorts": [{"name": "a b"}, {"name": "A_b"}]}, "would be stored as 'a_b'"),
        ({"grid": {"prior": [0.1, 1]}}, "grid.prior[1]"),
        ({"grid": {"prior": [0]}}, "grid.prior[0]"),
        ({"grid": {"prior": [float("nan")]}}, "grid.prior[0]"),
        ({"grid": {"prior": [0.01]}}, "grid.prior: n300_p0.01_d0.5 has 3 rows of class 'positive'"),
        ({"preset": "papr"}, "preset: 'papr'"),
        ({"engine": "quick"}, "engine"),
        ({"rates": [0.1, 0.2]}, "rates: they must include 0"),
        ({"format_version": 2}, "upgrade deferlab"),
    ],
)
def test_a_bad_config_is_refused_naming_the_key(user, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        preflight.check(resolve(user), user.get("spaces", {}))


@pytest.mark.parametrize("preset", PRESETS)
def test_the_presets_pass_the_libraries_own_checks(preset):
    config = resolve({"preset": preset, "cohorts": []})
    assert preflight.check(config, config["models"]) == []


def test_numbers_written_as_text_are_numbers():
    config = resolve({"spaces": {"svc": {"C": "1e-3"}}, "grid": {"n": ["300"], "prior": ["0.1"]}})
    assert config["spaces"]["svc"]["C"] == 0.001
    assert config["grid"] == {"n": [300], "prior": [0.1], "d": [0.5, 1, 2, 3]}


def test_a_users_setting_replaces_only_itself_and_a_list_of_cohorts_all_of_ours():
    mine = {"name": "007", "survset": "cost"}
    config = resolve(
        {"preset": "paper", "spaces": {"svc": {"C": {"uniform": [1, 2]}}}, "cohorts": [mine]}
    )
    assert config["spaces"]["svc"]["C"] == {"uniform": [1, 2]}
    assert config["spaces"]["svc"]["kernel"] == ["linear", "poly", "rbf", "sigmoid"]
    assert config["cohorts"] == [mine]


def test_the_paper_has_20_candidates_a_model_and_quick_has_one():
    for preset, count in (("paper", 20), ("quick", 1)):
        config = resolve({"preset": preset})
        assert {len(candidates(Recipe.from_config(config, m))) for m in config["models"]} == {count}


def test_the_config_readme_explains_every_key():
    text = (WORKFLOW / "config/README.md").read_text()
    assert [key for key in resolve({}) if f"`{key}" not in text] == []
