"""The promises of monitoring, subgroups, budgets and critical classes.

Usage: monitoring.py [RUNS]

Scores are normal, with an AUROC of 0.80 and a prevalence of 0.10, unless a case says
otherwise. `monitoring.py speed` times a million rows.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr, ndtri

from deferlab import find_cutoffs, monitor
from deferlab.files.outcomes import OutcomeColumn
from deferlab.files.reading import InputFile
from deferlab.selective.cutoffs import Cutoffs
from deferlab.selective.cutoffs_parts import Request
from deferlab.triage.list_history import Lists
from deferlab.triage.monitoring import watch_lists
from deferlab.triage.planning import within_budget

APART = 2**0.5 * ndtri(0.8)
MONTHS = 60
A_MONTH = 200
LIMITS = Cutoffs(0.1, 0.5, Request(missed=0.1, false_alarm=0.25, confidence=0.95))
# The missed share before and after two years, the audit's share, and the blanks.
YEARS = {
    "at both limits": (0.1, 0.1, 1, None),
    "at both limits, audited at 0.2": (0.1, 0.1, 0.2, None),
    "at both limits, 30% blank but for the missed": (0.1, 0.1, 1, "kind"),
    "0.20 from the start": (0.2, 0.2, 1, None),
    "0.07, and 0.20 after two years": (0.07, 0.2, 1, None),
    "0.20, audited at 0.2": (0.2, 0.2, 0.2, None),
    "0.20, a fifth lost for good": (0.2, 0.2, 1, "lost"),
}


def months_to_alarm(case: str, seed: int, months: int = MONTHS) -> dict[str, float]:
    """Counted from the change, and infinite if there is none.

    Each month is sorted by risk.
    """
    before, after, audit, blanks = YEARS[case]
    rng = np.random.default_rng(seed)
    month = np.arange(months).repeat(A_MONTH) + 1
    y = (rng.random(len(month)) < 0.1).astype(float)
    score = rng.normal(size=len(y)) + APART * y
    low = APART + ndtri(np.where(month > 24, after, before))
    fate = np.select([score < low, score > ndtri(0.75)], ["clear", "flag"], "review")
    is_missed = (y == 1) & (fate == "clear")
    lot = rng.random(len(y))
    y[(lot < 0.3) & ~is_missed if blanks == "kind" else (lot < 0.2) & bool(blanks)] = (
        np.nan
    )
    order = np.lexsort((score, month))
    drawn = rng.random(len(y)) < audit
    found = monitor(
        LIMITS, fate[order], y[order], month, audit=audit, drawn=drawn
    ).summary
    alarms = (
        found.set_index("measure")
        .filter(like="alarm_batch")
        .astype(float)
        .fillna(np.inf)
    )
    missed = alarms.loc["missed"] - (24 if before != after else 0)
    return {
        "any": alarms.iloc[:, 0].min(),
        "missed": missed.iloc[0],
        "second": missed.iloc[1],
    }


def with_visits(seed: int) -> dict[str, float]:
    """At both limits for two years, through a list in which each patient has up to five
    visits.
    """
    rng = np.random.default_rng(seed)
    n = 24 * A_MONTH
    y = 1 * (rng.random(n) < 0.1)
    score = rng.normal(size=n) + APART * y
    first = rng.integers(730, size=n)
    fate = np.select(
        [score < APART + ndtri(0.1), score > ndtri(0.75)], ["clear", "flag"], "review"
    )
    # Those who are wrongly cleared come back the most.
    patient = np.arange(n).repeat(
        np.where((fate == "clear") & (y == 1), 5, rng.integers(1, 3, n))
    )
    day = (
        np.datetime64("2027-01-01")
        + first[patient]
        + rng.integers(9, size=len(patient))
    )
    table = pd.DataFrame(
        {"who": patient, "seen": day, "decision": fate[patient], "y": y[patient]}
    )
    with tempfile.TemporaryDirectory() as folder:
        table.to_parquet(path := Path(folder, "list.parquet"))
        lists = Lists(
            sources=[InputFile(path, None, None)],
            cutoffs=LIMITS,
            outcome=OutcomeColumn("y", [], []),
            date="seen",
            group="who",
        )
        found = watch_lists(LIMITS, lists.read(), wait=None, others_negative=False)
    return {"alarm": found.verdict != "quiet"}


def true_shares(
    cutoffs: Cutoffs, centre: float, positive: float = APART
) -> tuple[float, float]:
    low = -np.inf if cutoffs.low is None else logit(cutoffs.low)
    high = np.inf if cutoffs.high is None else logit(cutoffs.high)
    return ndtr(low - centre - positive), ndtr(centre - high)


def by_level(seed: int) -> dict[str, float]:
    """Two levels of 1,000 patients, whose scores lie 0.5 apart."""
    rng = np.random.default_rng(seed)
    level = np.arange(2).repeat(1000)
    y = rng.random(2000) < 0.1
    found = find_cutoffs(
        y, expit(rng.normal(size=2000) + APART * y + level / 2), 0.1, 0.25, by=level
    )
    shares = [true_shares(pair, int(name) / 2) for name, pair in found.pairs.items()]
    return {
        "held": (np.array(shares) <= [0.1, 0.25]).all(),
        "reviewed": found.basis.reviewed,
    }


def by_budget(seed: int, step: float = 0) -> dict[str, float]:
    """Of 1,000 patients. With a `step`, the scores are rounded to it, and tie."""
    rng = np.random.default_rng(seed)
    y = (rng.random(1000) < 0.1).astype(int)
    score = rng.normal(size=1000) + APART * y
    found = within_budget(
        y,
        expit((score / step).round() * step if step else score),
        review=0.3,
        flag=0.2,
        confidence=0.95,
    )
    # A rounded score is below a cut-off if the true one is half a step below it.
    missed = true_shares(found, step / 2)[0]
    alarms = true_shares(found, -step / 2)[1]
    held = missed <= found.asked.missed and alarms <= found.asked.false_alarm
    return {"held": held, "reviewed": found.basis.reviewed}


def by_class(seed: int, apart: float = 0.8) -> dict[str, float]:
    """Four ordered classes, of which the last two are critical."""
    rng = np.random.default_rng(seed)
    grade = np.arange(4).repeat([1000, 400, 130, 250])
    p = expit(rng.normal(size=len(grade)) + apart * grade - 2)
    found = find_cutoffs(grade >= 2, p, 0.1, 0.25, each_positive=grade)
    missed = max(true_shares(found, -2, apart * k)[0] for k in (2, 3))
    alarms = np.average(
        [true_shares(found, apart * k - 2)[1] for k in (0, 1)], weights=[10, 4]
    )
    return {"held": missed <= 0.1 and alarms <= 0.25, "reviewed": found.basis.reviewed}


def unchanged(seed: int, shift: float = 0) -> dict[str, float]:
    """With no outcomes: cut-offs from 1,000 patients, and then two years of 7 a day."""
    rng = np.random.default_rng(seed)
    y = rng.random(6000) < 0.1
    score = rng.normal(size=6000) + APART * y
    cutoffs = find_cutoffs(y[:1000], expit(score[:1000]), 0.1, 0.25)
    found = monitor(
        cutoffs, cutoffs.decide(expit(score[1000:] + shift)), batch=np.arange(5000) // 7
    )
    return {
        "alarm": found.verdict != "quiet",
        "row": found.summary["alarm_row"].astype(float).min(),
    }


def speed() -> None:
    rng = np.random.default_rng(0)
    n = 1_000_000
    days = pd.Timestamp("2027-01-01") + pd.to_timedelta(rng.integers(1800, size=n), "D")
    table = pd.DataFrame(
        {"id": np.arange(n), "seen": days, "died": 1 * (rng.random(n) < 0.1)}
    )
    table["decision"] = rng.choice(["clear", "flag", "review"], n, p=[0.08, 0.2, 0.72])
    with tempfile.TemporaryDirectory() as folder:
        table.assign(deferlab_rule=f"cutoffs={LIMITS.id}").to_csv(
            f"{folder}/list.csv", index=False
        )
        LIMITS.save(Path(folder, "c.json"))
        for command in (
            "monitor list.csv --cutoffs c.json --outcome died --date seen --id id "
            "--out out",
            "plan --missed 0.1 --false-alarm 0.25 --prevalence 0.1",
        ):
            program = [Path(sys.executable).with_name("deferlab"), *command.split()]
            _, status, used = os.wait4(
                subprocess.Popen(program, cwd=folder, stdout=subprocess.DEVNULL).pid, 0
            )
            cpu = used.ru_utime + used.ru_stime
            peak = used.ru_maxrss / 1024
            print(
                f"{command.split()[0]}: status {status}, {cpu:.1f} CPU s, {peak:.0f} MB"
            )


def main(runs: int = 1000) -> None:
    def simulated(run, *arguments) -> pd.DataFrame:
        return pd.DataFrame(run(seed, *arguments) for seed in range(runs))

    for case in YEARS:
        found = pd.DataFrame(months_to_alarm(case, seed) for seed in range(runs))
        alarms = np.isfinite(found).mean().round(3)
        medians = found.median()
        print(f"{case}: alarms {alarms.to_dict()}, median months {medians.to_dict()}")
    for name, found in {
        "repeated visits": simulated(with_visits),
        "two levels": simulated(by_level),
        "a budget": simulated(by_budget),
        "a budget, with ties": simulated(by_budget, 0.25),
        "each critical class": simulated(by_class),
        "each critical class, a weak model": simulated(by_class, 0.1),
        "no outcomes": simulated(unchanged),
    }.items():
        print(f"{name}: {found.mean().round(3).to_dict()}")
    print(
        "no outcomes, a shift of 0.5: median row "
        f"{simulated(unchanged, 0.5)['row'].median()}"
    )


if __name__ == "__main__":
    speed() if sys.argv[1:] == ["speed"] else main(*map(int, sys.argv[1:]))
