"""The one page that a run on a user's cohort ends in."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd

import deferlab

CONFIG = """
models: [logistic]
cohorts:
  - name: <Wards>
    file: wards.csv
    outcome: died
    by: [sex]
    limits: {missed: 0.2, false_alarm: 0.25}
    external: {column: site, values: [west]}
"""


def test_a_site_that_breaks_a_limit_leads_the_page_and_the_terminal(folder):
    rng = np.random.default_rng(0)
    died = np.arange(600) % 3 == 0
    site = np.repeat(["east", "west"], [450, 150])
    # The western assay reads lower, though mostly within the range that the model
    # knows.
    marker = rng.normal(size=600) + 2 * died - 2.5 * (site == "west")
    table = {
        "marker": marker,
        "sex": rng.choice(["f", "f.", "m"], 600),
        "site": site,
        "died": died,
    }
    pd.DataFrame(table).to_csv(folder.path / "wards.csv", index=False)
    (folder.path / "wards.yaml").write_text(CONFIG)
    printed = folder.run(
        "--configfile wards.yaml --cores 2", "fan_out=dataset threads=1"
    )

    lead = "The limit on the missed is broken. The limit on false alarms is kept."
    assert lead in " ".join(printed.split())
    page = (folder.results / "report.html").read_text()
    assert lead in page.split("<section")[1]
    assert "<Wards>" not in page
    assert "to deploy is" not in printed + page
    # 0.33 of the 150 positives and of the 300 negatives, rounded.
    held_back = "<td>Patients</td><td>301</td><td>149</td><td>150</td>"
    for words in (held_back, "it makes no list", "Calibration slope"):
        assert words in page
    assert "With 95% confidence" not in page
    warnings = re.findall(r"^Warning: (.*)", printed, re.MULTILINE)
    assert warnings
    assert all(
        warning.removeprefix("<Wards>: ") in html.unescape(page) for warning in warnings
    )
    assert not re.search(
        "entropy|CCR", re.sub(r'"data:[^"]*"', "", page), re.IGNORECASE
    )
    assert 'href="papers.html"' in page
    assert "marker is unlike the cohort's" in html.unescape(page)
    papers = (folder.results / "papers.html").read_text()
    for name in (
        "Figure 1.",
        "Figure 2.",
        "Figure 5.",
        "Figure D7.",
        "Table B2.",
        "Table D3.",
        "CCR",
    ):
        assert name in papers
        assert name not in re.sub(r'"data:[^"]*"', "", page)


def test_fit_keeps_the_model_that_it_replaces_and_names_the_file_that_may_leave(folder):
    rng = np.random.default_rng(0)
    died = np.arange(600) % 3 == 0
    table = {"marker": rng.normal(size=600) + 2 * died, "sex": "f", "died": died}
    pd.DataFrame(table).assign(site=["east", "west"] * 300).to_csv(
        folder.path / "wards.csv"
    )
    (folder.path / "wards.yaml").write_text(CONFIG)
    (folder.results / "models").mkdir(parents=True)
    earlier = (Path(__file__).parents[1] / "compat/0.2.0/clinic.model").read_bytes()
    (folder.results / "models/Wards.model").write_bytes(earlier)
    printed = folder.run("data fit --configfile wards.yaml")

    assert earlier in [
        path.read_bytes() for path in folder.results.glob("models/Wards.*.model")
    ]
    assert "on the external patients, the limit on the missed is" in printed
    deployed = Path(re.search(r"the model to deploy is (\S+)", printed)[1])
    assert f"{deployed.name} holds no patient's row, ID or digest" in printed
    assert (
        f"models/{deployed.name}" in (folder.results / "models/Wards.html").read_text()
    )
    assert (
        folder.path / deployed.with_suffix(".patients")
    ).stat().st_mode & 0o777 == 0o600


def test_the_workflow_gives_the_model_that_python_gives(folder):
    rng = np.random.default_rng(0)
    died = np.arange(600) % 3 == 0
    table = pd.DataFrame(
        {"marker": (rng.normal(size=600) + 2 * died).round(3), "died": died}
    )
    table.to_csv(folder.path / "wards.csv", index=False)
    entry = "{name: Wards, file: wards.csv, outcome: died, limits: {missed: 0.2}}"
    (folder.path / "wards.yaml").write_text(f"cohorts: [{entry}]")
    folder.run(
        "results/quick/models/Wards.model --configfile wards.yaml", "preset=quick"
    )

    stored = deferlab.load_model(folder.path / "results/quick/models/Wards.model")
    model = deferlab.fit(table[::-1], "died", missed=0.2)
    assert (stored.id, stored.cutoffs.id) == (model.id, model.cutoffs.id)


def test_external_rows_with_too_short_a_follow_up_still_leave_a_report(folder):
    rng = np.random.default_rng(0)
    marker = rng.normal(size=600)
    site = np.repeat(["east", "west"], [450, 150])
    died_at = rng.exponential(np.exp(4 - marker))
    left_at = np.where(site == "west", 10, 90)
    table = {"marker": marker, "site": site, "days": np.minimum(died_at, left_at)}
    pd.DataFrame(table).assign(died=died_at < left_at).to_csv(folder.path / "wards.csv")
    timed = CONFIG.replace("outcome: died", "event: died").replace(
        "by: [sex]", "time: days"
    )
    (folder.path / "wards.yaml").write_text(timed + "    horizon: 30\n")
    folder.run("--configfile wards.yaml --cores 2", "fan_out=dataset threads=1")
    assert (
        "The external patients cannot test"
        in (folder.results / "report.html").read_text()
    )
