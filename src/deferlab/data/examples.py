"""The made-up files that the manual's examples use. They hold no real patient."""

import io

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, softmax

from deferlab.checks import Floats

# The content of each file, by its name.
Files = dict[str, bytes]

_SMALL = 600
_SMOKING = ["no", "former", "yes"]
_SEXES = ["female", "male"]


def example_files() -> Files:
    """Make every example file. The same call always gives the same patients."""
    rng = np.random.default_rng(0)
    files: Files = {}
    # They share the draws, so a new one goes last, or the manual's numbers would move.
    for make in (_clinic, _ensemble, _adni, _hospitals, _two_years, _grades, _liver):
        files |= make(rng)
    return files


def _csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, lineterminator="\n").encode()


def _npy(array: Floats) -> bytes:
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def _clinic(rng: Generator) -> Files:
    """Make one clinic's patients, with their features and with a model's risks."""
    age = rng.normal(62, 10, _SMALL).round()
    marker = rng.normal(size=_SMALL).round(2)
    smoker = rng.choice(_SMOKING, _SMALL)
    risk = expit(-2.6 + 0.06 * (age - 62) + 1.2 * marker + 0.6 * (smoker == "yes"))
    outcome = np.where(rng.random(_SMALL) < risk, "progressor", "stable")
    ids = [f"{number:04}" for number in range(_SMALL)]
    patients = pd.DataFrame({"patient": ids, "outcome": outcome})
    return {
        "cohort.csv": _csv(patients.assign(age=age, marker=marker, smoker=smoker)),
        "predictions.csv": _csv(patients.assign(risk=risk.round(4))),
    }


def _ensemble(rng: Generator) -> Files:
    """Make 20 members' probabilities of four classes, and the true classes."""
    label = rng.choice(4, _SMALL, p=[0.6, 0.2, 0.12, 0.08])
    logits = 2 * np.eye(4)[label] + rng.normal(size=(_SMALL, 4))
    members = softmax(logits + rng.normal(0, 0.5, (20, _SMALL, 4)), axis=2)
    return {
        "members.npy": _npy(members),
        "labels.csv": _csv(pd.DataFrame({"label": label})),
    }


def _adni(rng: Generator) -> Files:
    """Make four tables that have the shape of ADNI's exports."""
    subjects = [f"S{number:03}" for number in range(_SMALL)]
    converts = rng.random(_SMALL) < 0.5
    means = {
        "entry_age": 72,
        "MMSCORE": 22,
        "CDRSB": 2,
        "FAQTOTAL": 4,
        "MOCA": 20,
        "NPISCORE": 3,
    }
    tables = {
        "export.csv": {
            "subject_id": subjects,
            "visit": "bl",
            **{name: rng.poisson(mean, _SMALL) for name, mean in means.items()},
            "GENOTYPE": rng.choice(["3/3", "3/4", "4/4"], _SMALL),
        },
        "DXSUM.csv": {
            "PTID": subjects * 2,
            "VISCODE": ["bl"] * _SMALL + ["m36"] * _SMALL,
            "DIAGNOSIS": [2] * _SMALL + list(2 + converts),
        },
        "PTDEMOG.csv": {
            "PTID": subjects,
            "PTGENDER": rng.integers(1, 3, _SMALL),
            "PTEDUCAT": rng.integers(8, 21, _SMALL),
        },
        "ADAS.csv": {
            "PTID": subjects,
            "VISCODE": "bl",
            "TOTAL13": rng.poisson(14 + 5 * converts),
        },
    }
    return {name: _csv(pd.DataFrame(columns)) for name, columns in tables.items()}


def _hospitals(rng: Generator) -> Files:
    """Make four sites' past patients, next month's, and some models' risks for all."""
    n_past = 2000
    n = n_past + 100
    age = rng.normal(62, 10, n).round()
    marker = rng.normal(size=n).round(2)
    sex = rng.choice(_SEXES, n)
    smoker = rng.choice(_SMOKING, n)
    log_odds = -2.7 + 0.07 * (age - 62) + 1.4 * marker + 0.6 * (smoker == "yes")
    died = np.where(rng.random(n) < expit(log_odds), "yes", "no")
    site = rng.choice(["north", "east", "south", "west"], n)
    patients = pd.DataFrame(
        {
            "patient": [f"H{number:04}" for number in range(n)],
            "age": age.astype(int),
            "sex": sex,
            "marker": marker,
            "smoker": smoker,
        }
    )
    risks = pd.DataFrame({"died": died, "sex": sex})
    risks["new"] = expit(log_odds)
    risks["old"] = expit(-2.0 + 0.07 * (age - 62))
    for seed in range(5):
        risks[f"seed{seed}"] = expit(log_odds + rng.normal(0, 0.4, n))
    return {
        "hospitals.csv": _csv(patients.assign(site=site, died=died)[:n_past]),
        "next_month.csv": _csv(patients[n_past:]),
        "models.csv": _csv(risks.round(4)),
    }


def _ward_patients(
    rng: Generator, n: int, *, first_id: int, drift: float = 0
) -> pd.DataFrame:
    """Make patients whose marker is lower in women, and higher in those who die.

    `drift` is how much of that second difference has been lost.
    """
    sex = rng.choice(_SEXES, n)
    died = rng.random(n) < 0.15
    marker = rng.normal(size=n) + (1.3 - drift) * died - 0.5 * (sex == "female")
    return pd.DataFrame(
        {
            "patient": [f"W{first_id + number:05}" for number in range(n)],
            "sex": sex,
            "marker": marker.round(2),
            "died": np.where(died, "yes", "no"),
        }
    )


def _two_years(rng: Generator) -> Files:
    """Make a cohort, and two years of later patients, in whom the marker drifts."""
    n_past = 6000
    n_monthly = 300
    files = {"wards.csv": _csv(_ward_patients(rng, n_past, first_id=0))}
    months = []
    for number, month in enumerate(pd.period_range("2027-01", "2028-12", freq="M")):
        patients = _ward_patients(
            rng,
            n_monthly,
            first_id=n_past + n_monthly * number,
            drift=1.1 if month >= pd.Period("2028-04") else 0,
        )
        days = pd.to_timedelta(rng.integers(28, size=n_monthly), "D")
        patients["seen"] = month.start_time + days
        files[f"wards_{month}.csv"] = _csv(patients.drop(columns="died"))
        months.append(patients)
    # The last fortnight's outcomes have not come yet.
    known = pd.concat(months).query("seen < '2028-12-15'")
    return files | {"outcomes.csv": _csv(known[["patient", "died"]])}


def _grades(rng: Generator) -> Files:
    """Make a model's probabilities of four grades of disease."""
    n = 2000
    shares = [0.55, 0.25, 0.08, 0.12]
    grade = rng.choice(4, n, p=shares)
    noisy_grade = (0.8 * grade + rng.normal(size=n)) / 0.8
    closeness = -0.5 * (np.arange(4) - noisy_grade[:, None]) ** 2
    p = softmax(0.64 * closeness + np.log(shares), axis=1)
    table = pd.DataFrame(p).add_prefix("p_").round(5)
    table["grade"] = grade
    table["right"] = p.argmax(axis=1) == grade
    table["sure"] = p.max(axis=1).round(5)
    return {"grades.csv": _csv(table)}


def _liver_patients(
    rng: Generator, n: int, *, first_id: int, longest_days: int
) -> pd.DataFrame:
    """Make patients whose follow-up ends in death, in a transplant, or alive."""
    bilirubin = rng.lognormal(0.5, 0.8, n).round(1)
    age = rng.normal(55, 10, n).round()
    mean_survival = 5000 / bilirubin**1.5 / np.exp(0.04 * (age - 55))
    days_until = pd.DataFrame(
        {
            "died": rng.exponential(mean_survival),
            "transplant": rng.exponential(6000, n),
            "alive": rng.uniform(0, longest_days, n),
        }
    )
    return pd.DataFrame(
        {
            "patient": [f"L{first_id + number:04}" for number in range(n)],
            "bilirubin": bilirubin,
            "age": age,
            "days": np.ceil(days_until.min(axis=1)),
            "status": days_until.idxmin(axis=1),
        }
    )


def _liver(rng: Generator) -> Files:
    """Make a cohort with censoring, and two years of later patients."""
    past = _liver_patients(rng, 3000, first_id=0, longest_days=1200)
    days = pd.to_timedelta(rng.integers(730, size=1500), "D")
    later = _liver_patients(rng, 1500, first_id=3000, longest_days=4000)
    later["seen"] = pd.Timestamp("2027-01-01") + days
    return {"liver.csv": _csv(past), "liver_later.csv": _csv(later)}
