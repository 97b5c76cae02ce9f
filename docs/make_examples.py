"""Write the made-up files that the worked pages use, into the folder `example`."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

FOLDER = Path("example")
N = 600
rng = np.random.default_rng(0)


def clinic() -> None:
    age = rng.normal(62, 10, N).round()
    marker = rng.normal(size=N).round(2)
    smoker = rng.choice(["no", "former", "yes"], N)
    risk = expit(-2.6 + 0.06 * (age - 62) + 1.2 * marker + 0.6 * (smoker == "yes"))
    outcome = np.where(rng.random(N) < risk, "progressor", "stable")
    patients = pd.DataFrame(
        {"patient": [f"{k:04}" for k in range(N)], "outcome": outcome}
    )
    patients.assign(age=age, marker=marker, smoker=smoker).to_csv(
        FOLDER / "cohort.csv", index=False
    )
    patients.assign(risk=risk.round(4)).to_csv(FOLDER / "predictions.csv", index=False)


def posterior() -> None:
    label = rng.choice(4, N, p=[0.6, 0.2, 0.12, 0.08])
    logits = 2 * np.eye(4)[label] + rng.normal(size=(N, 4))
    np.save(
        FOLDER / "members.npy", softmax(logits + rng.normal(0, 0.5, (20, N, 4)), axis=2)
    )
    pd.DataFrame({"label": label}).to_csv(FOLDER / "labels.csv", index=False)


def adni() -> None:
    subjects = [f"S{k:03}" for k in range(N)]
    converts = rng.random(N) < 0.5
    scores = ["entry_age", "MMSCORE", "CDRSB", "FAQTOTAL", "MOCA", "NPISCORE"]
    export = {
        name: rng.poisson(mean, N)
        for name, mean in zip(scores, (72, 22, 2, 4, 20, 3), strict=True)
    }
    tables = {
        "export": {
            "subject_id": subjects,
            "visit": "bl",
            **export,
            "GENOTYPE": rng.choice(["3/3", "3/4", "4/4"], N),
        },
        "DXSUM": {
            "PTID": subjects * 2,
            "VISCODE": ["bl"] * N + ["m36"] * N,
            "DIAGNOSIS": [2] * N + list(2 + converts),
        },
        "PTDEMOG": {
            "PTID": subjects,
            "PTGENDER": rng.integers(1, 3, N),
            "PTEDUCAT": rng.integers(8, 21, N),
        },
        "ADAS": {
            "PTID": subjects,
            "VISCODE": "bl",
            "TOTAL13": rng.poisson(14 + 5 * converts),
        },
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(FOLDER / f"{name}.csv", index=False)


def hospitals() -> None:
    n = 2100
    age = rng.normal(62, 10, n).round()
    marker = rng.normal(size=n).round(2)
    sex = rng.choice(["female", "male"], n)
    smoker = rng.choice(["no", "former", "yes"], n)
    log_odds = -2.7 + 0.07 * (age - 62) + 1.4 * marker + 0.6 * (smoker == "yes")
    died = np.where(rng.random(n) < expit(log_odds), "yes", "no")
    features = {"age": age.astype(int), "sex": sex, "marker": marker, "smoker": smoker}
    patients = pd.DataFrame({"patient": [f"H{k:04}" for k in range(n)], **features})
    site = rng.choice(["north", "east", "south", "west"], n)
    patients.assign(site=site, died=died)[:2000].to_csv(
        FOLDER / "hospitals.csv", index=False
    )
    patients[2000:].to_csv(FOLDER / "next_month.csv", index=False)

    seeds = {f"seed{k}": expit(log_odds + rng.normal(0, 0.4, n)) for k in range(5)}
    models = {"new": expit(log_odds), "old": expit(-2.0 + 0.07 * (age - 62)), **seeds}
    table = pd.DataFrame({"died": died, "sex": sex, **models})
    table.round(4).to_csv(FOLDER / "models.csv", index=False)


def wards(n: int, first: int, slip: float = 0) -> pd.DataFrame:
    """The marker reads lower in women.

    After a `slip`, it reads lower in those who die.
    """
    sex = rng.choice(["female", "male"], n)
    died = rng.random(n) < 0.15
    marker = rng.normal(size=n) + (1.3 - slip) * died - 0.5 * (sex == "female")
    columns = {
        "sex": sex,
        "marker": marker.round(2),
        "died": np.where(died, "yes", "no"),
    }
    return pd.DataFrame({"patient": [f"W{first + k:05}" for k in range(n)], **columns})


def two_years() -> None:
    wards(6000, 0).to_csv(FOLDER / "wards.csv", index=False)
    months = []
    for k, month in enumerate(pd.period_range("2027-01", "2028-12", freq="M")):
        new = wards(300, 6000 + 300 * k, slip=1.1 * (month >= pd.Period("2028-04")))
        new["seen"] = month.start_time + pd.to_timedelta(
            rng.integers(28, size=300), "D"
        )
        new.drop(columns="died").to_csv(FOLDER / f"wards_{month}.csv", index=False)
        months.append(new)
    # The last fortnight's outcomes have not come yet.
    known = pd.concat(months).query("seen < '2028-12-15'")
    known[["patient", "died"]].to_csv(FOLDER / "outcomes.csv", index=False)


def answers() -> None:
    grade = rng.choice(4, 2000, p=[0.55, 0.25, 0.08, 0.12])
    logits = (
        -0.5
        * (np.arange(4) - (0.8 * grade + rng.normal(size=2000))[:, None] / 0.8) ** 2
    )
    p = softmax(0.64 * logits + np.log([0.55, 0.25, 0.08, 0.12]), axis=1)
    table = pd.DataFrame(p).add_prefix("p_").round(5).assign(grade=grade)
    table = table.assign(right=p.argmax(axis=1) == grade, sure=p.max(axis=1).round(5))
    table.to_csv(FOLDER / "grades.csv", index=False)


def liver(n: int, first: int, longest: int) -> pd.DataFrame:
    """Follow-up ends in death, in a transplant, or with the patient alive."""
    bilirubin = rng.lognormal(0.5, 0.8, n).round(1)
    age = rng.normal(55, 10, n).round()
    days = [
        rng.exponential(5000 / bilirubin**1.5 / np.exp(0.04 * (age - 55))),
        rng.exponential(6000, n),
        rng.uniform(0, longest, n),
    ]
    status = np.array(["died", "transplant", "alive"])[np.argmin(days, axis=0)]
    columns = {
        "bilirubin": bilirubin,
        "age": age,
        "days": np.ceil(np.min(days, axis=0)),
    }
    patients = [f"L{first + k:04}" for k in range(n)]
    return pd.DataFrame({"patient": patients, **columns, "status": status})


def censored() -> None:
    liver(3000, 0, longest=1200).to_csv(FOLDER / "liver.csv", index=False)
    seen = pd.Timestamp("2027-01-01") + pd.to_timedelta(
        rng.integers(730, size=1500), "D"
    )
    later = liver(1500, 3000, longest=4000).assign(seen=seen)
    later.to_csv(FOLDER / "liver_later.csv", index=False)


FOLDER.mkdir(exist_ok=True)
clinic()
posterior()
adni()
hospitals()
two_years()
answers()
censored()
