"""The figures and tables of each chapter that `catalogue` lists, with their
captions.
"""

from collections.abc import Iterator, Mapping

import pandas as pd

from deferlab.perclass.study import profiles
from deferlab.report import per_class_exhibits
from deferlab.report.exhibit import Exhibit
from deferlab.report.figures import per_class
from deferlab.report.wording import AUSC, MISS_RISK, SCORE_NAMES
from deferlab.studies.images import figures, layouts, summaries
from deferlab.studies.images.measures import featured_posterior
from deferlab.studies.images.summaries import over_seeds
from deferlab.studies.images.wording import (
    EXPERIMENTS,
    GARMENTS,
    GRADES,
    posterior_name,
)

Tables = Mapping[str, pd.DataFrame]

_NO_MISS_RISK = (
    "Miss risk needs the networks' predictions, which these stored results lack."
)


def exhibits_of(
    chapter: str, tables: Tables, published: pd.DataFrame
) -> Iterator[Exhibit]:
    """Make a chapter's figures and tables."""
    match chapter:
        case "deferral":
            return _deferral(tables)
        case "shift":
            return _shift(tables, published)
        case "noise":
            return _noise(tables, published)
        case experiment:
            own = {
                name: table[table["experiment"] == experiment]
                for name, table in tables.items()
            }
            return _one_graded_set(experiment, own)


def _deferral(tables: Tables) -> Iterator[Exhibit]:
    caption = (
        f"{AUSC} {SCORE_NAMES} The recommended "
        "policy is the one that rho chooses in most seeds. The baseline is the best "
        "that makes no use of C_k, picked after the fact. It wins where the last "
        "column is below 0."
    )
    winners = summaries.winners(tables["networks"], tables["policies"])
    yield Exhibit(
        "winners",
        "Which policy wins",
        caption=caption,
        content=layouts.winners(winners),
    )

    policies = over_seeds(tables["policies"], ["rule", "policy", "metric"])
    caption = "Each case is given its most probable class, as in the paper."
    yield Exhibit(
        "areas",
        "Every policy's AUSC",
        caption=caption,
        content=figures.areas(summaries.areas(policies)),
    )

    caption = f"{per_class_exhibits.CONFUSION} Each panel has its own scale of colour."
    drawn = figures.confusion(over_seeds(tables["confusion"], ["first", "second"]))
    yield Exhibit("confusion", "Epistemic confusion", caption=caption, content=drawn)
    caption = (
        "Beyond the limit, C_k is unreliable, and the paper recommends CBEC over "
        "C_crit_max."
    )
    drawn = figures.rho(over_seeds(tables["classes"], ["class"], "median_rho"))
    yield Exhibit("rho", "The skewness rho", caption=caption, content=drawn)


def _one_graded_set(experiment: str, tables: Tables) -> Iterator[Exhibit]:
    for exhibit in _of_the_policies(tables, GRADES[experiment]):
        yield _of_the_set(exhibit, experiment)
    if "cases" not in tables:
        return
    cases = tables["cases"]
    terms = cases.filter(regex=r"^c_\d+$").to_numpy()
    for exhibit in (
        per_class_exhibits.skewness(cases, GRADES[experiment]),
        per_class_exhibits.agreement(cases),
        per_class_exhibits.profiles(
            profiles(terms, cases["label"].to_numpy()), GRADES[experiment]
        ),
    ):
        yield _of_the_set(_of_one_network(exhibit, cases), experiment)


def _of_the_set(exhibit: Exhibit, experiment: str) -> Exhibit:
    return exhibit._replace(
        name=f"{experiment}_{exhibit.name}",
        title=f"{exhibit.title}: {EXPERIMENTS[experiment]}",
    )


def _of_one_network(exhibit: Exhibit, cases: pd.DataFrame) -> Exhibit:
    network = (
        f"{posterior_name(cases['posterior'].iloc[0])}, first seed, {len(cases):,} "
        "images."
    )
    return exhibit._replace(caption=f"{network} {exhibit.caption}")


def _of_the_policies(tables: Tables, classes: tuple[str, ...]) -> Iterator[Exhibit]:
    policies = over_seeds(tables["policies"], ["rule", "policy", "metric"])
    featured = featured_posterior(policies["posterior"].unique())
    is_featured = f"posterior == {featured!r}"
    caption = (
        f"{posterior_name(featured)}. Critical FNR is the share of the kept critical "
        "cases that are predicted safe, averaged over the seeds that keep any. A "
        "policy can lower it just by keeping more of those that the model finds, so "
        "the count of the missed and the share kept are beneath."
    )
    has_predictions = "miss_risk" in set(policies["policy"])
    if not has_predictions:
        caption += " That count is estimated from the means of the two shares."
    curves = per_class.policy_curves(tables["policy_curves"].query(is_featured))
    yield Exhibit("curves", "Risk against coverage", caption=caption, content=curves)

    caption = (
        "AUSC counts 0 where no critical case is kept. In the last column, a case is "
        "given the class that is most probable relative to its share of the test "
        "labels. "
    )
    caption += MISS_RISK if has_predictions else _NO_MISS_RISK
    yield Exhibit(
        "policies", "The policies", caption=caption, content=layouts.policies(policies)
    )

    caption = (
        f"{posterior_name(featured)}. Which class the members disagree about, for each "
        "kind of right or wrong answer. The cases of all seeds are counted together."
    )
    signatures = summaries.pooled_signatures(tables["signatures"].query(is_featured))
    yield Exhibit(
        "signatures",
        "Error signatures",
        caption=caption,
        content=per_class.signatures(signatures, classes),
    )


def _shift(tables: Tables, published: pd.DataFrame) -> Iterator[Exhibit]:
    accuracy = (
        tables["shift"]
        .query("metric == 'accuracy'")
        .groupby("posterior")["value"]
        .mean()
    )
    accuracies = "; ".join(
        f"{posterior_name(name)}, {x:.3f}" for name, x in accuracy.items()
    )
    caption = (
        "The network knows garments, and meets Japanese characters. On the left is how "
        "well each score tells the two apart, and on the right is which classes' terms "
        f"grow the most. Accuracy on the garments: {accuracies}."
    )
    drawn = figures.shift(over_seeds(tables["shift"], ["score", "metric"]), published)
    yield Exhibit(
        "shift", "Out-of-distribution detection", caption=caption, content=drawn
    )
    if "shift_cases" not in tables:
        return
    cases = tables["shift_cases"]
    familiar = cases[~cases["is_shifted"]]
    shifted = cases[cases["is_shifted"]]
    yield _of_one_network(per_class_exhibits.shift_scores(familiar, shifted), cases)
    yield _of_one_network(
        per_class_exhibits.shift_terms(familiar, shifted, GARMENTS), cases
    )


def _noise(tables: Tables, published: pd.DataFrame) -> Iterator[Exhibit]:
    r_rel, absolute = (
        over_seeds(by_seed(tables["noise"]), ["noise", "score"])
        for by_seed in (summaries.r_rel, summaries.absolute_r_rel)
    )
    caption = (
        "R_rel is the relative change in an epistemic score over that in the members' "
        "mean entropy. Near 0, the score ignores label noise. The scale is "
        "logarithmic, and a band that leaves the bottom of its panel reaches 0."
    )
    yield Exhibit(
        "noise",
        "Label noise",
        caption=caption,
        content=figures.noise(absolute, published),
    )
    caption = (
        "The absolute R_rel, averaged over the shares of noise. The sum of C follows "
        "the noise less than MI does where the last column is above 0."
    )
    comparable = published[published["noise"].isin(r_rel["noise"])]
    overall = layouts.overall_noise(summaries.over_noise(tables["noise"]), comparable)
    yield Exhibit(
        "noise_overall",
        "Which score follows the noise less",
        caption=caption,
        content=overall,
    )
    caption = "Below 0, the score falls as the noise rises."
    yield Exhibit(
        "noise",
        "R_rel with its sign",
        caption=caption,
        content=layouts.signed_noise(r_rel),
    )
