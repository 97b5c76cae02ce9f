"""The default model's held-out AUROC, beside two plain baselines.

Usage: default_model.py

Each real cohort of SurvSet with one row for each patient, 400 rows and 100 of each
outcome is cut into five folds. Its outcome is whether the event was seen. All three
models train on four folds, and predict the fifth.
"""

import warnings
from collections.abc import Iterator

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import deferlab
from deferlab.data import survset
from deferlab.data.suspect_features import suspect_features

MOST_ROWS = 3000


def cohorts() -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    for name in survset.catalogue().query("n_num + n_fac < 100 and n >= 400").index:
        table, factors = survset.load(name)
        cells = table.cells.sample(min(MOST_ROWS, len(table.cells)), random_state=0)
        counts = cells["event"].value_counts()
        if "pid" in cells or len(counts) != 2 or counts.min() < 100:
            continue
        features = cells.drop(columns=["time", "event"])
        features = features.astype(
            {n: "category" if n in factors else float for n in features}
        )
        features = features.loc[:, features.notna().mean() > 0.6]
        yield (
            name,
            features.drop(columns=list(suspect_features(features, cells["event"]))),
            cells["event"],
        )


def baselines() -> dict[str, object]:
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    encoding = make_column_transformer(
        (numbers, make_column_selector(dtype_include=float)),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    return {
        "logistic": make_pipeline(encoding, LogisticRegression(max_iter=1000)),
        "boosting": HistGradientBoostingClassifier(random_state=0),
    }


def aurocs(features: pd.DataFrame, y: pd.Series) -> pd.Series:
    by_fold = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(
        features, y
    ):
        old = features.iloc[train]
        new = features.iloc[test]
        model = deferlab.fit(
            old.assign(event=y.iloc[train]), "event", keep=list(features)
        )
        found = {
            "deferlab": model.predict(new, accept=[each.name for each in model.schema])[
                "probability"
            ]
        }
        for name, baseline in baselines().items():
            found[name] = baseline.fit(old, y.iloc[train]).predict_proba(new)[:, 1]
        by_fold.append(
            {name: roc_auc_score(y.iloc[test], p) for name, p in found.items()}
        )
    return pd.DataFrame(by_fold).mean()


def main() -> None:
    warnings.simplefilter("ignore")
    found = {}
    for name, features, y in cohorts():
        try:
            found[name] = aurocs(features, y)
        except deferlab.InputError as error:
            print(f"{name} is left out: {error}")
    table = pd.DataFrame(found).T
    table["better baseline"] = table[["logistic", "boosting"]].max(axis=1)
    table["lead"] = table["deferlab"] - table["better baseline"]
    print(table.round(3).to_string())
    print(f"\nThe mean over {len(table)} cohorts:\n{table.mean().round(4).to_string()}")


if __name__ == "__main__":
    main()
