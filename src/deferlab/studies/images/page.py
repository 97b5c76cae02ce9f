"""The page of the neural experiments."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from deferlab.report import page
from deferlab.report.exhibit import Exhibit
from deferlab.report.figures import per_class
from deferlab.report.page import Section
from deferlab.report.wording import MISS_RISK
from deferlab.storage import PathLike
from deferlab.studies.images import figures, layouts, summaries
from deferlab.studies.images.claims import NOT_RUN
from deferlab.studies.images.summaries import over_seeds
from deferlab.studies.images.wording import EXPERIMENTS, GRADES, neural_origin, posterior_name

Tables = Mapping[str, pd.DataFrame]

_TOPICS = {
    "low_rank": "selective prediction",
    "ensemble": "the deep ensemble",
    "shift": "out-of-distribution detection",
    "end_to_end": "label noise, end to end",
    "frozen": "label noise, on a frozen backbone",
}
_STAND_INS = (
    "Fashion-MNIST and KMNIST are the paper's own data. RetinaMNIST, at 28 pixels and with its top "
    "two grades merged, stands in for the paper's retinopathy images. Fashion grades, four "
    "look-alike garments in unequal numbers, stands in for their rare classes. In both, the last "
    "two classes are critical, and a small network on pixels stands in for EfficientNet-B4.",
    "Fashion-MNIST on a frozen ResNet-18 stands in for CIFAR-10 on a frozen ResNet-50. The "
    "experiment on MIMIC-III is not rerun. On a stand-in, a figure that differs from the paper's "
    "does not refute it, and the order of the scores says more than their level.",
    "Each low-rank network is trained twice: with the KL term in its loss, as the paper describes "
    "it, and without. At the paper's sizes, its figures for the shift match ours without the term, "
    "very likely because the authors' notebook sets its weight in a way that Keras keeps at 0.",
    "Each value is a mean over seeds, with a 95% t interval. The seeds share one test set, so an "
    "interval shows the variation from training, and not that from the choice of images.",
)
_VERDICTS = (
    "A figure agrees if our mean alone is within a tolerance of the paper's, but differs only if "
    "our whole interval is beyond it. So brackets count those that agree by their whole interval. "
    "An order agrees if the interval of the two scores' difference is above 0, and differs if it "
    "is below. The rest are unclear. The last sections list them all."
)
_NO_MISS_RISK = "Miss risk needs the networks' predictions, which these stored results lack."
_CREDITS = (
    "Fashion-MNIST is by Zalando Research (MIT licence). KMNIST is by CODH, adapted from the "
    "Kuzushiji Dataset of NIJL and others (CC BY-SA 4.0). RetinaMNIST is from MedMNIST v2 (Yang et "
    "al., 2023; CC BY 4.0), after the DeepDRiD challenge, whose ophthalmologists graded it. The "
    "ResNet-18 is timm's resnet18.a1_in1k (Apache-2.0)."
)


def write_page(
    tables: Tables,
    published: pd.DataFrame,
    claims: pd.DataFrame,
    path: PathLike,
    departures: Mapping[str, str],
    archived: bool,
) -> None:
    """Write the page, and each figure and table in `figures` and `tables` beside it."""
    claims = claims[claims["verdict"] != NOT_RUN]
    topics = {topic: title for topic, title in _TOPICS.items() if topic in set(claims["topic"])}
    footer = neural_origin(archived, departures)
    differences = "; ".join(f"{key} is {difference}" for key, difference in departures.items())
    changed = f"This run departs from the preset paper: {differences}."
    absent = [title for topic, title in _TOPICS.items() if topic not in topics]
    warnings = [changed] if departures else []
    warnings += [f"The paper's figures for {name}, were not tested in this run." for name in absent]
    sections = [Section("What was run", _STAND_INS, warnings=warnings)]
    exhibits = (
        Exhibit("verdicts", "The verdicts", _VERDICTS, layouts.verdict_counts(claims, topics)),
        *_selection(tables),
        *([_shift(tables, published)] if "shift" in tables else []),
        *(_noise(tables, published) if "noise" in tables else ()),
        *_beside_the_paper(claims, topics),
    )
    sections += [exhibit.write(Path(path).parent, footer) for exhibit in exhibits]
    sections.append(Section("The data", [_CREDITS]))
    page.write_page("Uncertainty by class, on neural posteriors", sections, path, footer)


def _selection(tables: Tables) -> Iterator[Exhibit]:
    caption = (
        "AUSC is the area under the critical FNR, and lower is better. The recommended policy is "
        "the one that rho chooses in most seeds. The baseline is the best that makes no use of "
        "C_k, picked after the fact. It wins where the last column is below 0."
    )
    winners = summaries.winners(tables["networks"], tables["policies"])
    yield Exhibit("winners", "Which policy wins", caption, layouts.winners(winners))

    policies = over_seeds(tables["policies"], ["rule", "policy", "metric"])
    caption = "Each case is given its most probable class, as in the paper."
    yield Exhibit("areas", "Every policy's AUSC", caption, figures.areas(summaries.areas(policies)))
    for experiment in GRADES:
        yield from _one_data_set(experiment, tables, policies)

    caption = (
        "The mean of sqrt(C_i C_j) max(0, -r_ij), times 1000: how much probability the members "
        "move between two classes. The lines part the safe classes from the critical ones, and "
        "each panel has its own scale of colour."
    )
    drawn = figures.confusion(over_seeds(tables["confusion"], ["first", "second"]))
    yield Exhibit("confusion", "Epistemic confusion", caption, drawn)
    caption = "Beyond the limit, C_k is unreliable, and the paper recommends CBEC over C_crit_max."
    drawn = figures.rho(over_seeds(tables["classes"], ["class"], "median_rho"))
    yield Exhibit("rho", "The skewness rho", caption, drawn)


def _one_data_set(experiment: str, tables: Tables, policies: pd.DataFrame) -> Iterator[Exhibit]:
    posteriors = policies["posterior"].unique().tolist()
    featured = "kl_on" if "kl_on" in posteriors else posteriors[0]
    curves, signatures = (
        table[(table["experiment"] == experiment) & (table["posterior"] == featured)]
        for table in (tables["policy_curves"], tables["signatures"])
    )
    title = EXPERIMENTS[experiment]
    yield Exhibit(
        f"{experiment}_curves",
        f"{title}: risk against coverage",
        f"{posterior_name(featured)}. Critical FNR is the share of the kept critical cases that "
        "are predicted safe, averaged over the seeds that keep any. A policy can lower it by "
        "deferring every critical case, so the share kept is beneath.",
        per_class.policy_curves(curves),
    )
    yield Exhibit(
        f"{experiment}_policies",
        f"{title}: the policies",
        "AUSC counts 0 where no critical case is kept. In the last column, a case is given the "
        "class that is most probable relative to its share of the test labels. "
        + (MISS_RISK if "miss_risk" in set(policies["policy"]) else _NO_MISS_RISK),
        layouts.policies(policies[policies["experiment"] == experiment]),
    )
    yield Exhibit(
        f"{experiment}_signatures",
        f"{title}: error signatures",
        f"{posterior_name(featured)}. Which class the members disagree about, for each kind of "
        "right or wrong answer. The cases of all seeds are counted together.",
        per_class.signatures(summaries.pooled_signatures(signatures), GRADES[experiment]),
    )


def _shift(tables: Tables, published: pd.DataFrame) -> Exhibit:
    accuracy = tables["shift"].query("metric == 'accuracy'").groupby("posterior")["value"].mean()
    accuracies = "; ".join(f"{posterior_name(name)}, {x:.3f}" for name, x in accuracy.items())
    caption = (
        "The network knows garments, and meets Japanese characters. On the left is how well each "
        "score tells the two apart, and on the right is which classes' terms grow the most. "
        f"Accuracy on the garments: {accuracies}."
    )
    drawn = figures.shift(over_seeds(tables["shift"], ["score", "metric"]), published)
    return Exhibit("shift", "Out-of-distribution detection", caption, drawn)


def _noise(tables: Tables, published: pd.DataFrame) -> Iterator[Exhibit]:
    r_rel, absolute = (
        over_seeds(by_seed(tables["noise"]), ["noise", "score"])
        for by_seed in (summaries.r_rel, summaries.absolute_r_rel)
    )
    caption = (
        "R_rel is the relative change in an epistemic score over that in the members' mean "
        "entropy. Near 0, the score ignores label noise. The scale is logarithmic, and a band "
        "that leaves the bottom of its panel reaches 0."
    )
    yield Exhibit("noise", "Label noise", caption, figures.noise(absolute, published))
    caption = (
        "The absolute R_rel, averaged over the shares of noise. The sum of C follows the noise "
        "less than MI does where the last column is above 0."
    )
    comparable = published[published["noise"].isin(r_rel["noise"])]
    overall = layouts.overall_noise(summaries.over_noise(tables["noise"]), comparable)
    yield Exhibit("noise_overall", "Which score follows the noise less", caption, overall)
    caption = "Below 0, the score falls as the noise rises."
    yield Exhibit("noise", "R_rel with its sign", caption, layouts.signed_noise(r_rel))


def _beside_the_paper(claims: pd.DataFrame, topics: Mapping[str, str]) -> Iterator[Exhibit]:
    caption = "A heading gives the tolerance. An order agrees if its interval is above 0."
    for topic, title in topics.items():
        table = layouts.claims(claims[claims["topic"] == topic])
        yield Exhibit(f"paper_{topic}", f"Beside the paper: {title}", caption, table)
