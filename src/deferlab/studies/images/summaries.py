"""The networks' measures as means over seeds, with 95% t intervals."""

from collections.abc import Sequence

import pandas as pd

from deferlab.perclass.label_noise import noise_response_by_seed
from deferlab.perclass.policies import NO_DEFERRAL
from deferlab.studies.images.measures import CRITICAL_GRADES
from deferlab.studies.robustness.analysis import mean_over_seeds

RUN = ["experiment", "posterior"]
# The policies that make no use of C_k, and no deferral.
BASELINES = (
    *(NO_DEFERRAL, "entropy", "neg_msp", "mi", "ova_mi", "split_mi"),
    *("eu_var", "sale_eu_crit", "var_crit"),
)


def over_seeds(
    table: pd.DataFrame, keys: Sequence[str], value: str = "value"
) -> pd.DataFrame:
    """Average over the seeds, for each experiment, posterior and value of the keys."""
    return mean_over_seeds(table[[*RUN, *keys]].assign(value=table[value]))


def gap(table: pd.DataFrame, column: str, first: str, second: str) -> pd.DataFrame:
    """Give the value of one score or policy minus another's, paired within each
    seed.
    """
    wide = table.pivot(index=[*RUN, "seed"], columns=column, values="value")
    return over_seeds((wide[first] - wide[second]).rename("value").reset_index(), [])


def areas(policies: pd.DataFrame) -> pd.DataFrame:
    """Give each network's AUSCs under the paper's decision rule."""
    return policies.query("rule == 'argmax' and metric == 'ausc'")


def r_rel(noise: pd.DataFrame) -> pd.DataFrame:
    """Give each seed's R_rel, with its sign."""
    runs = {
        run: noise_response_by_seed(rows)
        for run, rows in noise.groupby(RUN, sort=False)
    }
    table = pd.concat(runs, names=RUN).reset_index(RUN).reset_index(drop=True)
    return table.query("metric == 'r_rel'")


def absolute_r_rel(noise: pd.DataFrame) -> pd.DataFrame:
    """Give each seed's R_rel, without its sign."""
    signed = r_rel(noise)
    return signed.assign(value=signed["value"].abs())


def over_noise(noise: pd.DataFrame) -> pd.DataFrame:
    """Give each score's absolute R_rel over all shares of noise, and the `gap` between
    the two.
    """
    shares = absolute_r_rel(noise).groupby([*RUN, "seed", "score"], sort=False)
    means = shares["value"].mean().reset_index()
    between = gap(means, "score", first="mi", second="c_sum").assign(score="gap")
    return pd.concat([over_seeds(means, ["score"]), between], ignore_index=True)


def boundary_ratio(confusion: pd.DataFrame) -> pd.DataFrame:
    """Give each seed's mean confusion across the safety boundary, over that on either
    side of it.
    """
    crosses = confusion["first"].isin(CRITICAL_GRADES) != confusion["second"].isin(
        CRITICAL_GRADES
    )
    across, within = (
        confusion[pairs].groupby([*RUN, "seed"], sort=False)["value"].mean()
        for pairs in (crosses, ~crosses)
    )
    return (across / within).reset_index()


def pooled_signatures(signatures: pd.DataFrame) -> pd.DataFrame:
    """Give one posterior's signatures over the cases of all its seeds."""
    cell = ["rule", "true", "predicted"]
    terms = signatures.filter(regex=r"^c_\d+$")
    totals = signatures[[*cell, "cases"]].join(terms.mul(signatures["cases"], axis=0))
    sums = totals.groupby(cell).sum()
    return (
        sums[["cases"]]
        .join(sums[terms.columns].div(sums["cases"], axis=0))
        .reset_index()
    )


def winners(networks: pd.DataFrame, policies: pd.DataFrame) -> pd.DataFrame:
    """Set the policy that most seeds recommend against the best baseline."""
    rows = []
    by_run = areas(policies).groupby(RUN)
    for run, seeds in networks.groupby(RUN, sort=False):
        ours = by_run.get_group(run)
        area = ours.groupby("policy")["value"].mean()
        recommended = seeds["recommended"].mode()[0]
        baseline = area[list(BASELINES)].idxmin()
        row = {
            **seeds[["accuracy", "critical_rho"]].mean(),
            "no_deferral": area[NO_DEFERRAL],
            "recommended": recommended,
            "recommended_area": area[recommended],
            "baseline": baseline,
            "baseline_area": area[baseline],
        }
        rows.append(
            gap(ours, "policy", first=baseline, second=recommended).assign(**row)
        )
    return pd.concat(rows, ignore_index=True)
