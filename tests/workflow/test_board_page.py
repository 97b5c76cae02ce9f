"""The one page that a run on a user's cohort ends in."""

import html
import re

import numpy as np
import pandas as pd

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


def test_a_site_that_breaks_a_limit_leads_the_page_and_the_terminal(folder, blank):
    folder.environment |= blank
    rng, died = np.random.default_rng(0), np.arange(600) % 3 == 0
    site = np.repeat(["east", "west"], [450, 150])
    # The western assay reads far lower.
    marker = rng.normal(size=600) + 2 * died - 6 * (site == "west")
    table = {"marker": marker, "sex": rng.choice(["f", "m"], 600), "site": site, "died": died}
    pd.DataFrame(table).to_csv(folder.path / "wards.csv", index=False)
    (folder.path / "wards.yaml").write_text(CONFIG)
    printed = folder.run("--configfile wards.yaml --cores 2", "fan_out=dataset threads=1")

    lead = "The limit on the missed is broken. The limit on false alarms is kept."
    assert lead in " ".join(printed.split())
    page = (folder.results / "report.html").read_text()
    assert lead in page.split("<section")[1]
    assert "<Wards>" not in page
    (kept,) = folder.results.glob("models/Wards.*.model")
    # 0.33 of the 150 positives and of the 300 negatives, rounded.
    held_back = "<td>Held back, to set the cut-offs</td><td>149</td><td>50</td><td>99</td>"
    for words in (kept.name, held_back, "With 95% confidence", "Calibration slope"):
        assert words in page
    warnings = re.findall(r"^Warning: (.*)", printed, re.MULTILINE)
    assert warnings
    assert all(warning in html.unescape(page) for warning in warnings)
    papers = (folder.results / "papers.html").read_text()
    for name in ("Figure 1.", "Figure 2.", "Figure 5.", "Figure D7.", "Table B2.", "Table D3."):
        assert name in papers
        assert name not in page
