import re

import numpy as np
import pandas as pd
import pytest
import yaml
from jsonschema import Draft202012Validator

from deferlab import InputError
from deferlab.config import resolve
from deferlab.config.schema import json_schema
from deferlab.data.dataset import Dataset
from deferlab.ensemble.recipe import Recipe
from deferlab.ensemble.spaces import candidates
from deferlab.launch import preflight
from deferlab.launch.workload import long_training
from deferlab.locations import WORKFLOW

PRESETS = ["paper", "as_published", "quick", "smoke"]
ENTRY = {"name": "mine", "file": "a.csv", "outcome": "y"}
MLP = {"mlp": "sklearn.neural_network:MLPClassifier"}


@pytest.mark.parametrize(
    ("user", "cause"),
    [
        ({"split": 3}, "unknown config key split (did you mean 'splits'?)"),
        ({"search": {"fold": 3}}, "unknown config key search.fold"),
        ({"spaces": {"svc": {"gama": 1}}}, "unknown config key spaces.svc.gama"),
        ({"spaces": {"svc": {"C": {"logunifrom": [1, 2]}}}}, "spaces.svc.C.logunifrom"),
        (
            {"spaces": {"svc": {"C": -1}}},
            "spaces.svc: InvalidParameterError: The 'C' parameter",
        ),
        ({"spaces": {"svc": {"C": {"uniform": [2, 1]}}}}, "spaces.svc.C"),
        (
            {"cohorts": [{"name": "a", "outcom": "y"}]},
            "unknown config key cohorts[0].outcom",
        ),
        ({"cohorts": [ENTRY, ENTRY]}, "two cohorts are named 'mine'"),
        (
            {"cohorts": [ENTRY | {"survset": "TRACE"}]},
            "[0]: give exactly one of the keys file",
        ),
        (
            {"cohorts": [ENTRY | {"outcome": True}]},
            "cohorts[0].outcome: YAML reads this word as",
        ),
        (
            {"cohorts": [{"file": "a.csv", "outcome": "y"}]},
            "cohorts[0].name is missing",
        ),
        (
            {"cohorts": [ENTRY | {"missing": {"x": [[1]]}}]},
            "missing.x[0]: [1] is not a label",
        ),
        ({"cohorts": ENTRY}, "cohorts: it must be a valid list"),
        ({"per_class": {"seed": 3}}, "per_class.seed (did you mean 'seeds'?)"),
        ({"resamples": 10.5}, "resamples: it must be a valid integer"),
        ({"resamples": True}, "resamples: it must be a valid integer"),
        ({"resamples": "1e9"}, "resamples: it must be less than or equal to 1000000"),
        ({"splits": "1e9"}, "splits: it must be less than or equal to 10000"),
        ({"results": "a{b}"}, "results: 'a{b}' is not a path without braces"),
        ({"models": ["svc", "svc"]}, "models: 'svc' is listed twice"),
        (
            {"models": ["logistc"]},
            "unknown learner 'logistc' (did you mean 'logistic'?)",
        ),
        ({"spaces": {"mlp": {}}}, "spaces: unknown learner 'mlp'"),
        (
            {"learners": {"svc": "sklearn.svm:NuSVC"}},
            "'svc' is the name of one of the paper's",
        ),
        (
            {"learners": {"a": "sklearn.svm.NuSVC"}},
            "learners.a: 'sklearn.svm.NuSVC' is not of the",
        ),
        (
            {"learners": {"a": "sklearn.svm:Nu"}},
            "learners.a: cannot import 'sklearn.svm:Nu'",
        ),
        ({"learners": {"a": "builtins:dict"}}, "is not a scikit-learn classifier"),
        (
            {"learners": MLP, "spaces": {"mlp": {"alfa": 1}}},
            "spaces.mlp.alfa (did you mean",
        ),
        ({"learners": MLP, "spaces": {"mlp": {"alpha": -1}}}, "The 'alpha' parameter"),
        ({"generator": "absent:draw"}, "generator: cannot import 'absent:draw'"),
        (
            {"generator": "builtins:slice"},
            "generator: 'builtins:slice' raised TypeError",
        ),
        (
            {"methods": [{"name": "v", "score": "varience"}]},
            "(did you mean 'variance'?)",
        ),
        (
            {"methods": [{"name": "v", "score": "absent:f"}]},
            "methods[0]: cannot import 'absent:f'",
        ),
        (
            {"methods": [{"name": "v", "score": "math:pi"}]},
            "'math:pi', is not a function",
        ),
        (
            {"methods": [{"name": "h_tau", "score": "variance"}]},
            "already a method named 'h_tau'",
        ),
        (
            {"methods": [{"name": "v", "score": "variance", "ccr": 1}]},
            "key methods[0].ccr",
        ),
        ({"grid": {"prior": [0.1, 1]}}, "grid.prior[1]"),
        ({"grid": {"prior": [0]}}, "grid.prior[0]"),
        ({"grid": {"prior": [float("nan")]}}, "grid.prior[0]"),
        (
            {"grid": {"prior": [0.01]}},
            "grid.prior: n300_p0.01_d0.5 has 3 rows of class 'positive'",
        ),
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
    assert preflight.check(config, config.models)[1] == []


def test_numbers_written_as_text_are_numbers():
    config = resolve(
        {"spaces": {"svc": {"C": "1e-3"}}, "grid": {"n": ["300"], "prior": ["0.1"]}}
    )
    assert config.spaces["svc"]["C"] == 0.001
    assert config.grid.model_dump() == {"n": [300], "prior": [0.1], "d": [0.5, 1, 2, 3]}
    config = resolve(
        yaml.safe_load("{resamples: 1e3, splits: 2.0e+1, round_probabilities: 'null'}")
    )
    assert (
        repr((config.resamples, config.splits, config.round_probabilities))
        == "(1000, 20, None)"
    )


def test_names_and_labels_stay_text():
    entry = ENTRY | {
        "name": 7,
        "positive": "01",
        "negative": [2.0, "1e3", "False"],
        "id": "null",
    }
    (cohort,) = resolve({"cohorts": [entry]}).cohorts
    assert (cohort.name, cohort.id) == ("7", "null")
    assert (cohort.positive, cohort.negative) == (["01"], ["2", "1e3", False])


def test_a_users_setting_replaces_only_itself_and_a_list_of_cohorts_all_of_ours():
    config = resolve(
        {
            "preset": "paper",
            "spaces": {"svc": {"C": {"uniform": [1, 2]}}},
            "cohorts": [ENTRY],
        }
    )
    assert config.spaces["svc"]["C"] == {"uniform": [1, 2]}
    assert config.spaces["svc"]["kernel"] == ["linear", "poly", "rbf", "sigmoid"]
    assert [cohort.name for cohort in config.cohorts] == ["mine"]


def test_the_config_in_a_provenance_file_can_be_run_again():
    config = resolve({"preset": "smoke", "cohorts": [ENTRY | {"missing": {"x": 0}}]})
    assert resolve(config.model_dump(exclude_unset=True)) == config


def test_the_schema_file_is_current_and_takes_our_configs():
    schema = yaml.safe_load(
        (WORKFLOW / "workflow/schemas/config.schema.yaml").read_text()
    )
    assert schema == json_schema(), "run `make schema`"
    validator = Draft202012Validator(schema)
    for path in (
        *WORKFLOW.glob("config/**/*.yaml"),
        *WORKFLOW.glob("tests/compat/*/*.yaml"),
    ):
        validator.validate(yaml.safe_load(path.read_text()))
    assert not validator.is_valid({"grid": {"prior": [1.5]}})
    assert not validator.is_valid({"split": 3})


def test_the_paper_has_20_candidates_a_model_and_quick_has_one():
    for preset, count in (("paper", 20), ("quick", 1)):
        config = resolve({"preset": preset})
        assert {
            len(candidates(Recipe.of(config.training(), m))) for m in config.models
        } == {count}


def test_days_of_training_are_announced():
    features = pd.DataFrame(np.zeros((20_000, 30)))
    large = Dataset("large", features, np.arange(20_000) % 2, 0.5)
    assert not long_training(large, resolve({"preset": "quick"}))
    (line,) = long_training(large, resolve({"preset": "paper"}))
    assert re.match(
        r"Training takes roughly \d\d CPU-hours, and \d\d% of that is SVC's", line
    )
