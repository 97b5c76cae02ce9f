"""How a run divides its report between a hospital's board and the reader of the
study.
"""

from collections.abc import Mapping, Sequence

from deferlab.predictions import Predictions
from deferlab.report.page import Page, Section
from deferlab.selective.cautions import cautions

STUDY_PAGE = "papers.html"
# Of the papers' exhibits, those that are about a user's own cohorts.
_OF_THE_COHORTS = ("fig6", "table2", "tableA1", "tableS1", "tableS9", "tableS10")


def joined_board_pages(pages: Sequence[Page]) -> Page:
    """Put the pages of a run's rules on one, which ends in a link to the study."""
    if len(pages) == 1:
        return pages[0]._replace(sections=[*pages[0].sections, link_to_study()])
    sections = []
    for page in pages:
        first, *rest = page.sections
        first = first._replace(paragraphs=[page.banner, *first.paragraphs])
        sections += [section._replace(part=page.title) for section in (first, *rest)]
    return Page(
        "The rules for your cohorts", [*sections, link_to_study()], has_contents=False
    )


def verdicts(pages: Mapping[str, Page]) -> list[Section]:
    """Give the first section of each rule's page, with a link to the rest.

    The keys are paths.
    """
    return [
        page.sections[0]._replace(
            title=f"{page.title}: did its limits hold?", links={path: path}
        )
        for path, page in pages.items()
    ]


def warnings_of_the_run(
    cohorts: Sequence[Predictions], warnings: Sequence[str]
) -> Section:
    """List the run's warnings, and those about the pooled predictions of the user's
    cohorts.
    """
    found = list(warnings)
    for pooled in cohorts:
        texts = [
            *pooled.warnings,
            *(f"In cross-validation: {text}" for text in cautions(pooled)),
        ]
        found += [f"{pooled.name}: {text}" for text in texts]
    listed = list(dict.fromkeys(found))
    return Section(
        "Warnings", [] if listed else ["This run gave none."], warnings=listed
    )


def divide_exhibits(
    exhibits: Mapping[str, Section],
) -> tuple[dict[str, Section], dict[str, Section]]:
    """Divide the papers' exhibits into those about the user's cohorts, and the
    others.
    """
    kept = {name: each for name, each in exhibits.items() if name in _OF_THE_COHORTS}
    moved = {name: each for name, each in exhibits.items() if name not in kept}
    return kept, moved


def link_to_study() -> Section:
    """Make the section that links to the second page."""
    text = "The papers' figures and tables, made from these patients, are here:"
    return Section("The study", [text], links={STUDY_PAGE: STUDY_PAGE})
