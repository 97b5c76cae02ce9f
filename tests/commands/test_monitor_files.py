"""`monitor` on lists that have been through a spreadsheet, a clinician or another
export.
"""

import json
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from deferlab import InputError, find_cutoffs, monitor
from deferlab.files.dates import read_dates
from deferlab.files.reading import from_frame

WATCH = "--cutoffs c.json --outcome died --out out"


def patients(n, seed, signal=2):
    rng = np.random.default_rng(seed)
    died = (rng.random(n) < 0.4).astype(int)
    risk = expit(rng.normal(size=n) + signal * died - 2)
    return pd.DataFrame(
        {"patient": 10_000 * seed + np.arange(n), "risk": risk, "died": died}
    )


@pytest.fixture
def listed(run):
    """Make a list of some patients, by default ones on whom the rule fails."""
    patients(600, 9).to_csv("past.csv", index=False)
    run("cutoffs past.csv --outcome died --probability risk --missed 0.1 --out c.json")

    def listed(table=None, column="risk"):
        (patients(200, 1, signal=0) if table is None else table).to_csv(
            "new.csv", index=False
        )
        run(f"triage new.csv --probability {column} --cutoffs c.json --out made.csv")
        return pd.read_csv("made.csv", dtype={"patient": str})

    return listed


def watch(run, flags="", **lists):
    for name, table in lists.items():
        table.to_csv(f"{name}.csv", index=False)
    return run(f"monitor {' '.join(f'{name}.csv' for name in lists)} {WATCH} {flags}")


def missed():
    record = json.loads(Path("out/monitor.json").read_text())["missed"]
    return record["counted"], record["watched"]


def missed_in(table):
    positives = table[table["died"] == 1]
    return (positives["decision"] == "clear").sum(), len(positives)


@pytest.mark.parametrize(
    ("written", "day", "seconds"),
    [
        ("01MAR2027:08:15:00", "2027-03-01", 29_700),
        ("01mar2027:8:15:00.5", "2027-03-01", 29_700.5),
        ("20210601000000", "2021-06-01", 0),
        ("202106011330", "2021-06-01", 48_600),
        ("20210601133000.250000+0100", "2021-06-01", 45_000.25),
        ("20210601T133000Z", "2021-06-01", 48_600),
        ("202711", "2027-11-01", 0),
        ("2027-03-01T23:30:00-02:00", "2027-03-01", 91_800),
        ("3/13/2027 12:05 AM", "2027-03-13", 300),
        ("13.03.2027, 1:05 p.m.", "2027-03-13", 47_100),
        ("March 1, 2027 08:15", "2027-03-01", 29_700),
    ],
)
def test_a_stamp_gives_its_day_and_its_time(written, day, seconds):
    dates = read_dates([from_frame("list", pd.DataFrame({"seen": [written]}))], "seen")
    assert (dates.day[0], dates.seconds[0]) == (pd.Timestamp(day), seconds)


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        *(
            (far, "too far off")
            for far in ("9999-12-31", "0027-01-01", "1970-01-01", "2099-12-31")
        ),
        ("2027111", "not a date"),
        ("46400", "not a date"),
    ],
)
def test_a_placeholder_or_a_stray_number_is_named(odd, cause):
    table = from_frame(
        "list", pd.DataFrame({"seen": ["2027-01-01", odd, "2027-01-02"]})
    )
    with pytest.raises(InputError, match=f"row 2, column 'seen': '{odd}' is {cause}"):
        read_dates([table], "seen")


@pytest.mark.parametrize("converted", [datetime(2027, 1, 3), "2027-01-03 00:00:00"])
def test_dates_that_a_spreadsheet_half_converted_are_refused(converted):
    table = from_frame("list", pd.DataFrame({"seen": [converted, "13/03/2027"]}))
    with pytest.raises(InputError, match="may have swapped its day and month"):
        read_dates([table], "seen")


def test_the_time_chooses_a_patients_first_row_and_a_tie_is_not_called_first(
    run, listed
):
    morning = listed().assign(seen="2027-02-01 9:30 AM")
    later = listed(patients(200, 1).assign(risk=0.9)).assign(seen="2027-02-01 1:30 PM")
    status, printed = watch(
        run, "--id patient --date seen", a=pd.concat([later, morning])
    )
    assert (status, missed()) == (3, missed_in(morning))
    assert "about first visits" in printed

    undated = pd.concat([later, morning]).assign(seen="2027-02-01")
    printed = watch(run, "--id patient --date seen", a=undated)[1]
    assert "For 200 of them nothing says which row is the earliest" in printed
    assert "first visits" not in printed


@pytest.mark.parametrize(
    "saved",
    [
        [f"{202_700_000_000 + 9001 * k:.5E}" for k in range(200)],
        [f"{202_700_000_000 + 9001 * k:.5E}".replace(".", ",") for k in range(200)],
        [f"{float(202_700_000_000_000_000 + k)}" for k in range(200)],
        [f"{202_700_000_000_000_000 + k // 100 * 1000}" for k in range(200)],
        [f"{int(float(202_700_000_000_000_123 + 7 * k))}" for k in range(200)],
        [f"{float(f'{1 + k // 20}.{1 + k % 20}')}" for k in range(200)],
    ],
)
def test_ids_that_lost_digits_are_refused_by_every_command(run, listed, saved):
    table = listed().assign(patient=saved)
    assert "has lost digits" in watch(run, "--id patient", a=table)[0]
    columns = "a.csv --outcome died --group patient"
    for command in (
        f"cutoffs {columns} --probability risk --missed 0.1 --out d.json",
        f"evaluate {columns} --probability risk --out e",
        f"fit {columns} --missed 0.1 --out m.model",
    ):
        assert "has lost digits" in run(command)[0]


def test_ids_that_lost_their_leading_zeros_in_one_file_are_refused(run, listed):
    table = listed().assign(patient=[f"{7 * k + 5:04}" for k in range(200)])
    stripped = table.astype({"patient": int})
    assert "b.csv, row 2" in watch(run, "--id patient", a=table, b=stripped)[0]
    stripped[["patient", "died"]].to_csv("outcomes.csv", index=False)
    status = watch(
        run, "--id patient --outcomes outcomes.csv", a=table.drop(columns="died")
    )[0]
    assert (
        "outcomes.csv, row 2, column 'patient': the ID '5' has lost the leading zeros"
        in status
    )


@pytest.mark.parametrize("first", [0, 1])
def test_ids_that_restart_in_each_list_cannot_tell_until_they_are_confirmed(
    run, listed, first
):
    table = listed(patients(200, 1)).assign(patient=first + np.arange(200) % 100)
    months = {"a": table[:100], "b": table[100:]}
    status, printed = watch(run, "--id patient", **months)
    assert status == 4
    assert "just counts from 1" in printed
    assert watch(run, "--group patient", **months)[0] == 0
    assert missed() == missed_in(table[:100])


def test_rows_that_trained_the_model_or_set_the_cutoffs_are_left_out(run, listed):
    new = listed()
    trained = listed(patients(300, 2, signal=5)).assign(deferlab_note="training row")
    status, printed = watch(run, a=pd.concat([trained, listed(patients(600, 9)), new]))
    assert (status, missed()) == (3, missed_in(new))
    assert "300 rows trained the model, and were left out" in printed
    assert "600 rows set the cut-offs, and were left out" in printed
    assert "every row of these lists trained the model" in watch(run, a=trained)[0]


@pytest.mark.parametrize("column", ["risk", "score_v2"])
def test_decisions_that_the_probabilities_do_not_give_are_refused(run, listed, column):
    table = listed(patients(200, 1, signal=0).rename(columns={"risk": column}), column)
    overridden = table.assign(
        decision=table["decision"].mask(table["died"] == 1, "review")
    )
    assert (
        f"{missed_in(table)[0]} of the 200 rows differ" in watch(run, a=overridden)[0]
    )
    sorted_alone = table.assign(decision=np.sort(table["decision"]))
    assert "the rule does not give" in watch(run, a=sorted_alone)[0]

    reason = np.where(table["died"] == 1, "age is beyond the cohort's", "")
    assert watch(run, a=overridden.assign(deferlab_unfamiliar=reason))[0] == 0
    for form in ("{:.2f}", "{:.0%}", "{:.2g}"):
        assert (
            watch(run, a=table.assign(**{column: table[column].map(form.format)}))[0]
            == 3
        )


def test_several_like_sheets_need_a_name(run, listed):
    with pd.ExcelWriter("year.xlsx") as workbook:
        for month in ("Jan", "Feb"):
            listed().to_excel(workbook, sheet_name=month, index=False)
    assert "name the sheet" in run("monitor year.xlsx --cutoffs c.json --out out")[0]


@pytest.mark.parametrize(
    ("audit", "cause"),
    [
        (
            {"audit": [0.2, 0.5, 0.5, 0.5], "drawn": [True] * 4},
            "one share for all the rows",
        ),
        (
            {"audit": [0.2, 0.2, 1, 1], "drawn": [True] * 4, "batch": range(4)},
            "one share for all",
        ),
        ({"drawn": [True, False, True, True]}, "drawn needs `audit`"),
        ({"audit": 1, "drawn": [True, False, True, True]}, "drawn needs `audit`"),
        (
            {"audit": 0.2, "drawn": ["follow up", "not drawn"] * 2},
            "must be True or False",
        ),
        ({"audit": 0.2, "drawn": [1, np.nan, 1, 1]}, "must be True or False"),
    ],
)
def test_an_audit_that_voids_the_promise_is_refused_in_python(audit, cause):
    cutoffs = find_cutoffs([0, 1] * 50, [0.2, 0.7] * 50, missed=0.1)
    with pytest.raises(InputError, match=cause):
        monitor(cutoffs, ["clear", "clear", "review", "review"], [0, 1, 0, 1], **audit)
