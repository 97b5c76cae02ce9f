from pathlib import Path

from deferlab.logs import logged
from deferlab.report.page import Section, write_page

TITLES = {
    "report.html": "Endrizzi et al.: selective prediction under class imbalance",
    "neural/report.html": "Toure and Stephens: epistemic uncertainty by class",
}

with logged(snakemake.log[0]):
    sections = []
    for (address, title), finding in zip(
        TITLES.items(), snakemake.input.findings, strict=True
    ):
        paragraphs = Path(finding).read_text(encoding="utf-8").strip().split("\n\n")
        sections.append(
            Section(title, paragraphs, links={"Every figure and table": address})
        )
    write_page(
        "Two papers, reproduced", sections, snakemake.output[0], snakemake.params.banner
    )
