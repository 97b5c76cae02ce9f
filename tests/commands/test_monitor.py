"""`monitor`, and the cut-offs by subgroup and by budget, through the command line."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from deferlab.locations import WORKFLOW

LATE_OUTCOMES = runpy.run_path(WORKFLOW / "benchmarks/late_outcomes.py")

SET = "cutoffs past.csv --outcome died --probability risk --out c.json"
LIMITS = "--missed 0.1 --false-alarm 0.25"
WATCH = "monitor 0.csv 1.csv 2.csv --cutoffs c.json --out out"


def patients(n, seed, slip=0):
    rng = np.random.default_rng(seed)
    died = rng.random(n) < 0.3
    sex = rng.choice(["f", "m"], n)
    risk = expit(rng.normal(size=n) + (2 - slip * (sex == "f")) * died - 2).round(5)
    seen = pd.Timestamp("2027-01-01") + pd.to_timedelta(
        31 * seed + rng.integers(28, size=n), "D"
    )
    columns = {
        "sex": sex,
        "risk": risk,
        "seen": seen,
        "died": np.where(died, "dead", "alive"),
    }
    return pd.DataFrame({"mrn": [f"P{seed}{k:04}" for k in range(n)], **columns})


@pytest.fixture
def lists(run):
    def lists(slip=0, setting=LIMITS, listing="", change=lambda table: table):
        patients(900, 9).to_csv("past.csv", index=False)
        assert run(f"{SET} --positive dead {setting}")[0] == 0
        for k in range(3):
            change(patients(300, k, slip)).to_csv("new.csv", index=False)
            run(
                f"triage new.csv --probability risk --cutoffs c.json --out {k}.csv "
                f"{listing}"
            )
        return f"{WATCH} --outcome died --positive dead"

    return lists


def record():
    return json.loads(Path("out/monitor.json").read_text())


def edit(name, change):
    change(pd.read_csv(name, dtype=str)).to_csv(name, index=False)


def test_the_headline_names_every_subgroup_whose_limit_is_broken(run, lists):
    def risks_read_low(table):
        return table.assign(risk=table["risk"] / 10)

    watch = lists(setting=f"{LIMITS} --by sex", change=risks_read_low)
    headline = run(watch)[1].splitlines()[0]
    assert "missed is broken where sex is f." in headline
    assert "missed is broken where sex is m." in headline


def test_a_slip_in_one_subgroup_raises_the_alarm_and_breaks_its_limit(run, lists):
    status, printed = run(f"{lists(2, f'{LIMITS} --by SEX')} --date seen")
    day = record()["missed"]["alarm_batch"]
    lead = (
        "The limit on the missed is broken where sex is f. The alarm was raised on "
        f"{day}."
    )
    assert (status, printed.splitlines()[0]) == (3, lead)
    seen = pd.concat(pd.read_csv(f"{k}.csv") for k in range(3))["seen"]
    assert record()["missed"]["alarm_row"] == (seen <= day).sum()
    page = Path("out/report.html").read_text()
    assert lead in page.split("<section")[1]
    assert "No alarm is not proof of safety" in page
    assert "P00001" not in page

    evaluate = (
        "evaluate 0.csv --outcome died --positive dead --probability risk --cutoffs "
        "c.json"
    )
    printed = run(f"{evaluate} --resamples 5 --out e")[1]
    assert printed.startswith("The limit on the missed is broken")
    assert "Where sex is f, positive patients cleared" in printed
    assert "in every level of sex" in printed
    edit("new.csv", lambda table: table.assign(sex="x"))
    triage = "triage new.csv --probability risk --cutoffs c.json --out x.csv"
    assert "300 patients go to review, because their sex" in run(triage)[1]
    assert (
        "x.csv: 300 of a blank or unseen sex are not watched"
        in run(WATCH.replace("2.", "x."))[1]
    )
    edit(
        "x.csv", lambda table: table.assign(decision="clear").rename(columns=str.upper)
    )
    assert (
        "column 'SEX': no cut-offs decide a patient"
        in run(WATCH.replace("2.", "x."))[0]
    )
    edit("new.csv", lambda table: table.drop(columns="sex"))
    assert "has no column 'sex'" in run(triage)[0]


def test_no_spelling_or_order_of_the_same_year_changes_the_answer(run, lists):
    command = (
        lists(change=lambda table: table.assign(decision="theirs"))
        + " --date seen --id mrn"
    )
    # A second row on the same day, with another decision.
    edit(
        "0.csv",
        lambda t: pd.concat([t, t[:40].assign(risk="1", deferlab_decision="flag")]),
    )
    edit("2.csv", lambda t: t.assign(mrn=["p00100", *t["mrn"][1:]]))
    status, printed = run(command)
    assert (status, printed.splitlines()[0]) == (0, "There is no alarm so far.")
    assert (
        "41 patients appear more than once, and 41 of their rows were left out"
        in printed
    )
    expected = record()
    edit("0.csv", lambda t: t[::-1])
    edit(
        "1.csv",
        lambda t: t.assign(
            seen=pd.to_datetime(t["seen"]).dt.strftime("%d.%m.%Y 14:30")
        ),
    )
    assert (
        "The dates were read day first"
        in run(command.replace("0.csv 1.csv", "1.csv 0.csv"))[1]
    )
    assert record() == expected


def test_outcomes_in_a_second_file(run, lists):
    command = lists()
    run(command)
    expected = record()
    known = pd.concat(pd.read_csv(f"{k}.csv") for k in range(3))[["mrn", "died"]]
    pd.concat([known, known[:5], patients(2, 7)])[::-1].to_csv("late.csv", index=False)
    late = f"{command} --outcomes late.csv --id mrn"
    assert "2 outcomes in late.csv are of no listed patient" in run(late)[1]
    assert record() == expected
    known[:800].to_csv("late.csv", index=False)
    assert "says little, since up to 11% of the outcomes are blank" in run(late)[1]
    pd.concat([known, known.assign(died="dead")]).to_csv("late.csv", index=False)
    assert "an earlier row has the other outcome" in run(late)[0]
    known.assign(mrn="Q" + known["mrn"]).to_csv("late.csv", index=False)
    assert "no mrn in late.csv is in a list" in run(late)[0]


def test_lost_outcomes_cannot_tell_and_none_give_a_change(run, lists):
    command = lists(
        2,
        change=lambda table: table.assign(died=table["died"].mask(table.index % 3 > 0)),
    )
    status, printed = run(f"{command} --date seen")
    assert status == 4
    assert printed.startswith(
        "The monitor cannot tell whether the limits hold. Of the latest"
    )
    assert "false alarms" not in printed.splitlines()[0]
    assert (record()["verdict"], "Follow them up" in record()["cause"]) == (
        "cannot tell",
        True,
    )
    lists(change=lambda table: table.assign(risk=table["risk"] / 4))
    status, printed = run(WATCH)
    assert (status, record()["missed"]["alarm_row"]) == (3, None)
    assert printed.startswith("The patients have changed")
    assert "limit on" not in printed


def test_patients_who_come_back_and_are_missed_cannot_hide(run, lists):
    command = lists(3) + " --id mrn"
    first = pd.read_csv("0.csv")
    for name in ("1.csv", "2.csv"):
        edit(name, lambda table: table.assign(mrn=first["mrn"]))
    edit("0.csv", lambda table: table.assign(died="alive"))
    status, printed = run(command)
    assert status == 4
    assert "The limit on the missed may be broken" in printed


def test_a_register_of_deaths_gives_what_whole_outcomes_give(run, lists):
    command = f"{lists()} --date seen --id mrn --wait 20"
    run(command)
    expected = record()
    listed = pd.concat(pd.read_csv(f"{k}.csv", parse_dates=["seen"]) for k in range(3))
    is_due = listed["seen"] <= listed["seen"].max() - pd.Timedelta(days=20)
    assert expected["missed"]["watched"] == (is_due & (listed["died"] == "dead")).sum()

    listed.query("died == 'dead'")[["mrn", "died"]].to_csv("deaths.csv", index=False)
    assert run(f"{command} --outcomes deaths.csv")[0] == 4
    status, printed = run(f"{command} --outcomes deaths.csv --others-negative")
    assert (status, record()) == (0, expected)
    assert "absent from the outcomes was taken to be negative" in printed
    assert f"Another {(~is_due).sum():,} rows are not yet due" in printed


def test_with_no_row_due_it_cannot_tell_and_leaves_no_old_figure(run, lists):
    command = f"{lists()} --date seen"
    run(command)
    assert run(f"{command} --wait 365")[0] == 4
    assert record()["missed"] == {"evidence": None, "alarm_row": None}
    assert "cannot tell" in Path("out/report.html").read_text()
    assert not list(Path("out").rglob("*.png"))


def test_a_level_with_few_listed_patients_is_not_shown(run, lists):
    def few_women(table):
        return table.assign(sex=["f"] * 2 + ["m"] * 298)

    printed = run(lists(setting=f"{LIMITS} --by sex", change=few_women))[1]
    assert "sex f" not in printed
    assert {watch["level"] for watch in record()["levels"]} == {"m"}


def test_an_audit_is_drawn_once_and_the_undrawn_do_not_count(run, lists):
    command = lists(listing="--audit 20%")
    listed = pd.concat(pd.read_csv(f"{k}.csv") for k in range(3))
    is_followed = listed["deferlab_audit"] == "follow up (q=0.2)"
    assert is_followed[listed["decision"] != "clear"].all()
    assert is_followed[listed["decision"] == "clear"].mean() == pytest.approx(
        0.2, abs=0.06
    )
    edit("new.csv", lambda table: table[::-1])
    run(
        "triage new.csv --probability risk --cutoffs c.json --out again.csv --audit 0.2"
    )
    assert (
        pd.read_csv("again.csv")[::-1].to_numpy().tolist()
        == pd.read_csv("2.csv").to_numpy().tolist()
    )

    assert "chance of ever raising an alarm" in run(command)[1]
    expected = record()
    edit(
        "0.csv",
        lambda t: t.assign(
            died=t["died"].mask(t["deferlab_audit"].str[0] == "n", "dead")
        ),
    )
    run(command)
    assert record() == expected
    assert "drawn at another share" in run(f"{command} --audit 0.5")[0]
    edit("0.csv", lambda table: table.drop(columns="deferlab_audit"))
    printed = run(f"{command} --audit 0.2")[1]
    assert "may be false more often" in printed
    assert "chance of ever raising" not in printed


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"deferlab_rule": "cutoffs=0123456789ab"}, "New cut-offs start a new history"),
        (
            {"seen": "03/04/2027"},
            "row 2, column 'seen': '03/04/2027' could be read day first or",
        ),
        ({"seen": "2027-02-30"}, "'2027-02-30' is not a date"),
        ({"seen": "46112"}, "'46112' is not a date"),
        ({"seen": "13/04/27"}, "year of four digits"),
        ({"seen": ""}, "the value is missing"),
        ({"died": "pending"}, "'pending' is not a known label"),
        ({"decision": "home"}, "not clear, flag or review"),
    ],
)
def test_a_list_that_cannot_be_trusted_is_refused(run, lists, change, cause):
    command = lists()
    edit("1.csv", lambda table: table.assign(**change))
    status, _ = run(f"{command} --date seen")
    assert "1.csv" in status
    assert cause in status
    assert not Path("out").exists()


def test_a_budget_reports_the_limits_that_it_keeps(run, lists):
    assert run(lists(setting="--review 30% --flag 0.2"))[0] == 0
    printed = run(f"{SET} --positive dead --review 0.3 --flag 0.2")[1]
    stored = json.loads(Path("c.json").read_text())
    shown = float(re.search(r"at most ([\d.]+)% of the positives", printed)[1])
    assert 0 <= shown - 100 * stored["missed"] < 0.01
    assert "30 in 100 for review" in printed
    assert "kept only on average" in printed
    assert "flag no one" in run(f"{SET} --positive dead --review 0.3")[1]
    assert (
        "With 95%"
        in run("triage new.csv --probability risk --cutoffs c.json --out x.csv")[1]
    )
    for flags in (
        "--flag 0.2",
        "--review 0.3 --missed 0.1",
        "--review 0.3 --group mrn",
    ):
        assert "a budget" in run(f"{SET} --positive dead {flags}")[0]


def test_plan(run):
    status, printed = run("plan --missed 10% --false-alarm 0.25 --prevalence 0.1")
    assert status == 0
    assert "100         900         3,233    44.7%" in printed
    assert "outputs are normal with equal spread" in printed


@pytest.mark.slow
@pytest.mark.parametrize("case", ["late", "a register of deaths"])
def test_late_outcomes_seldom_give_a_sound_rule_an_alarm(case):
    statuses = pd.Series(
        [LATE_OUTCOMES["exit_status"](case, seed) for seed in range(200)]
    )
    assert (statuses == 3).mean() <= 0.05
    assert (statuses == 0).mean() >= 0.95


@pytest.mark.parametrize(
    "case", ["the cleared are never followed up", "a register that lacks the cleared"]
)
def test_a_rule_whose_cleared_have_no_outcomes_is_never_called_quiet(case):
    assert {LATE_OUTCOMES["exit_status"](case, seed) for seed in range(5)} == {4}
