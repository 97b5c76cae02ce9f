"""The docs' account of the first paper, against the shipped archives."""

from deferlab.locations import WORKFLOW


def test_the_docs_show_the_claims(paper, assert_shown):
    assert_shown("reproduction", paper.claims_table, slice(1))
    # The page goes on to name each of these.
    failed = paper.claims.query("agrees == False")["claim"]
    kinds = {
        "exactly zero": 1,
        "least class disparity": 1,
        "Asymmetry": 1,
        "TP than of the FP": 1,
    }
    kinds |= {"global AUGRC hides": 1, "H_tau's lowest sensitivity": 1}
    unclear = paper.claims.query("verdict == 'unclear'")["claim"]
    assert [
        unclear.str.contains(w).sum() for w in ("class risk than", "the order by")
    ] == [4, 2]
    assert {words: failed.str.contains(words).sum() for words in kinds} == kinds
    assert len(failed) == sum(kinds.values())


def test_as_published_changes_no_verdict_and_comes_closer(as_published, paper):
    theirs, ours = (run.claims.set_index("claim") for run in (as_published, paper))
    assert theirs["agrees"].dropna().tolist() == [True] * 6
    slope = "Slope of Entropy, mean over d, prevalence 0.10"
    text = " ".join((WORKFLOW / "docs/reproduction.md").read_text().split())
    assert f"from {ours.loc[slope, 'ours']} to {theirs.loc[slope, 'ours']}" in text


def test_the_docs_show_the_cohorts_sizes(paper):
    text = (WORKFLOW / "docs/method.md").read_text()
    for cohort in map(paper.pooled.get, paper.design.cohorts):
        assert f"| {len(cohort) + cohort.untested} | {cohort.tau:.3f} |" in text


def test_table_2s_stars(paper):
    starred = paper.claims[paper.claims["kind"] == "starred trial"]
    assert (len(starred), starred["agrees"].sum()) == (21, 17)
    assert "21 of 21" in set(paper.claims["ours"])
