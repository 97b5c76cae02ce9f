"""What a run would do, read from Snakemake's dry runs."""

import re
import shutil

import pytest

from deferlab.config import resolve
from deferlab.digests import PACKAGE
from deferlab.locations import WORKFLOW

BATCHED = "fan_out=dataset threads=1"


@pytest.fixture
def plan_after_editing(copy):
    def plan(pattern, addition="EDITED = True"):
        shutil.copytree(PACKAGE, copy.path / "src/deferlab")
        (copy.path / "config").symlink_to(WORKFLOW / "config")
        for path in copy.path.glob(pattern):
            path.write_text(f"{path.read_text()}{addition}\n")
        copy.environment["PYTHONPATH"] = str(copy.path / "src")
        return copy.plan(f"--snakefile {WORKFLOW / 'Snakefile'}", BATCHED)

    return plan


def test_the_whole_grid_is_8400_training_jobs(folder):
    assert folder.plan("synthetic", "preset=paper")["train_member"] == 8400
    # Planning them is slow, and these keys alone decide their number.
    keys = {"grid", "replicates", "models", "splits", "fan_out"}
    paper, published = (resolve({"preset": name}) for name in ("paper", "as_published"))
    assert published.model_dump(include=keys) == paper.model_dump(include=keys)


def test_fig3_builds_only_what_it_needs(folder):
    once = dict.fromkeys(
        ["roster", "compile_kernels", "generate", "sweep_grid", "fig3"], 1
    )
    expected = once | {"train_row": 7, "total": 12}
    assert folder.plan("fig3", "preset=quick") == expected


def test_a_second_run_does_nothing(copy):
    assert "Nothing to be done" in copy.run("all per_class", BATCHED)


def test_editing_a_plot_redraws_figures_only(plan_after_editing):
    rules = plan_after_editing(
        "src/deferlab/studies/imbalance/figures/concepts.py"
    ).keys()
    assert "fig1" in rules
    assert {r for r in rules if not r.startswith("fig")} == {
        "provenance",
        "report",
        "all",
        "total",
    }


def test_a_comment_edited_anywhere_reruns_nothing(plan_after_editing):
    assert plan_after_editing("src/**/*.py", "# A comment.") == {}


def test_editing_a_kernel_retrains(plan_after_editing):
    assert (
        plan_after_editing("src/deferlab/ensemble/kernels/boosting.py")["train_dataset"]
        == 2
    )


def test_other_rates_and_resamples_retrain_nothing(copy):
    rules = copy.plan(config=f"{BATCHED} rates=[0,0.3,0.6] resamples=20").keys()
    assert {"sweep_grid", "measure_cohort", "table2"} <= rules
    assert "train_dataset" not in rules


def test_a_new_prior_trains_only_its_own_condition(copy):
    assert (
        copy.plan(config=f"{BATCHED} grid={{'prior':[0.15,0.3]}}")["train_dataset"] == 1
    )


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("splits=3", "5 members to train, 10 from checkpoints"),
        ("models=[logistic]", "0 members to train, 2 from checkpoints"),
        ("spaces={'svc':{'C':2}}", "2 members to train, 8 from checkpoints"),
    ],
)
def test_a_new_split_or_space_trains_only_its_own_members(copy, change, expected):
    copy.run("results/smoke/pooled/GBSG2.parquet", f"{BATCHED} {change}")
    assert expected in (copy.results / "logs/train/GBSG2.log").read_text()


def test_a_users_cohort_runs_alone_and_reruns_for_a_new_model_or_an_edited_file(folder):
    rows = [f"{k % 7},{k % 3 == 0}" for k in range(60)]
    (folder.path / "mine.csv").write_text("\n".join(["x,y", *rows]))
    mine = "cohorts=[{'name':'mine','file':'mine.csv','outcome':'y'}] fan_out=model"
    plan = folder.plan(config=mine)
    assert (plan["pool"], "generate" in plan, "fig6" in plan) == (1, False, True)

    folder.run("pooled", f"{mine} models=[logistic]")
    assert folder.plan("pooled", f"{mine} models=[logistic,svc]")["train_model"] == 1
    (folder.path / "mine.csv").write_text("\n".join(["x,y", *rows[1:]]))
    assert folder.plan("pooled", f"{mine} models=[logistic]")["train_model"] == 1


def test_jobs_run_in_the_image_under_apptainer(folder):
    stand_in = folder.path / "apptainer"
    stand_in.write_text('#!/bin/sh\necho "$@" >> calls\necho apptainer version 1.4.5\n')
    stand_in.chmod(0o755)
    (folder.path / "singularity").symlink_to(stand_in)
    (folder.path / "image.sif").touch()
    command = folder.smoke(
        "table1 --sdm apptainer --latency-wait 0", "container=image.sif"
    )
    folder.call(
        "sh", "-c", 'PATH="$PWD:$PATH" exec "$@"', "sh", *command, succeeds=False
    )
    assert "image.sif" in (folder.path / "calls").read_text()


def test_a_bad_config_is_refused_before_any_job_starts(folder):
    output = folder.run(config="grid={'prior':[1.5]}", succeeds=False)
    assert "Error: config key grid.prior[0]" in output
    assert "Traceback" not in output
    assert not folder.results.exists()


def test_a_dry_run_says_why_each_job_would_run(copy):
    output = copy.run("table2 -n", f"{BATCHED} resamples=20")
    assert "reason: Params have changed since last execution" in output


def test_every_target_is_explained(folder):
    lines = folder.run("--list-target-rules").splitlines()
    targets = [line for line in lines if re.fullmatch(r"\w+( \(.*)?", line)]
    assert len(targets) > 60
    assert [
        line for line in targets if not re.fullmatch(r"\w+ \([A-Z][^{]{10,}\)", line)
    ] == []


def test_the_help_is_one_screen_of_our_own(folder):
    lines = folder.call("deferlab", "run", "--help").splitlines()
    assert len(lines) <= 80
    assert any("only=TRACE,svc,3" in line for line in lines)


def test_every_local_rule_takes_a_place_on_the_login_node():
    for path in WORKFLOW.glob("workflow/**/*.smk"):
        text = path.read_text()
        assert text.count("login=1") >= text.count("localrule: True"), path
