"""The page for a hospital's board.

It answers four questions, and then gives the details.
"""

from datetime import date
from pathlib import Path

from deferlab.assessment.flow import Estimate
from deferlab.assessment.most_missed import FEWEST_POSITIVES, Subgroup
from deferlab.errors import listing
from deferlab.model.examination import Examination
from deferlab.model.summary import outcome_in_words
from deferlab.report.assessment import board_details, board_figures
from deferlab.report.assessment.limits_page import subgroup_sections, verdict_section
from deferlab.report.page import Page, Section, Tone
from deferlab.report.style import rendered
from deferlab.report.typeset import Part, Typeset
from deferlab.selective.intervals import share_interval

_SUBGROUPS_SHOWN = 3
_FEATURES_SHOWN = 8


def board_page(examination: Examination, file_name: str | None) -> Page:
    """Make the page of a model, whose file has this name if it has been saved."""
    model = examination.model
    today = date.today()
    banner = (
        f"{outcome_in_words(model.outcome)} This page was made on {today.day} "
        f"{today:%B %Y}."
    )
    trial = examination.trial
    sections = [
        _did_the_limits_hold(examination),
        _what_happens(examination),
        _who_is_missed(examination),
        _what_it_goes_by(examination),
        board_details.the_rule(model),
        *(subgroup_sections(trial) if trial else []),
        board_details.the_patients(examination),
        board_details.the_accuracy(examination),
        board_details.the_warnings(examination),
        board_details.the_file(model, file_name),
    ]
    shown = [section for section in sections if section]
    return Page(f"The rule for {model.name}", shown, banner=banner, has_contents=False)


def _did_the_limits_hold(examination: Examination) -> Section:
    title = "Did the limits hold, and on whom?"
    if not examination.model.cutoffs:
        why = (
            "No limit was asked for, so the model holds no cut-offs and promises "
            "nothing."
        )
        return Section(
            title, [why], lead="There are no limits to test.", tone=Tone.OPEN
        )
    if not examination.trial:
        why = (
            "Every patient either trained the model or set its cut-offs, so none can "
            "test the rule. That takes external patients, such as another site's or a "
            "later year's."
        )
        if examination.cohort.why_untested:
            why = (
                "The external patients cannot test the rule: "
                f"{examination.cohort.why_untested}."
            )
        return Section(
            title, [why], lead="The limits are not yet tested.", tone=Tone.OPEN
        )
    section = verdict_section(examination.trial, title)
    whom = f"They were tested on {_the_external_patients(examination)}."
    return section._replace(paragraphs=[" ".join([whom, *section.paragraphs])])


def _the_external_patients(examination: Examination) -> str:
    assert examination.cohort.external is not None
    chosen = examination.cohort.entry.external
    if chosen and chosen.column:
        return (
            f"the external patients, whose {chosen.column} is {listing(chosen.values)}"
        )
    return (
        "the external patients of "
        f"{Path(examination.cohort.external.cases.table.source).name}"
    )


def _what_happens(examination: Examination) -> Section | None:
    if not (flow := examination.flow):
        return None
    if examination.is_tested:
        basis = f"These are counted on the {flow.n_patients:,} external patients."
    else:
        basis = (
            f"These are estimated from the {flow.n_patients:,} held-back patients, "
            "and adjusted because those patients also set the cut-offs."
        )
    text = [
        _with_the_outcome(flow.among_cleared, "cleared"),
        _with_the_outcome(flow.among_flagged, "flagged"),
        "Both shares move with the prevalence, which here is "
        f"{flow.shares[1].sum():.1%}.",
        basis,
    ]
    if examination.model.cohort.is_grouped:
        text.append(
            "A patient with several rows counts by the one that was decided worst."
        )
    section = Section("What happens to 1,000 patients?", [" ".join(text)])
    return section.with_image(rendered(board_figures.thousand_patients(flow)))


def _with_the_outcome(estimate: Estimate | None, decided: str) -> str:
    if estimate is None:
        return f"No one is {decided}."
    return (
        f"Of the {decided}, {estimate.share:.1%} have the outcome (95% interval "
        f"{estimate.low:.1%} to {estimate.high:.1%})."
    )


def _who_is_missed(examination: Examination) -> Section | None:
    if not examination.model.cutoffs:
        return None
    title = "Who is missed most?"
    whom = "held-back and external" if examination.is_tested else "held-back"
    worst = [each for each in examination.subgroups if each.n_missed][:_SUBGROUPS_SHOWN]
    if not worst:
        text = (
            f"Among the {whom} patients, no subgroup with at least {FEWEST_POSITIVES} "
            "positives had one cleared. Smaller subgroups cannot be judged."
        )
        return Section(title, [text], is_half_wide=True)
    note = (
        f"These are the worst of {len(examination.subgroups):,} subgroups of the "
        f"{whom} patients. They were picked after looking, so chance plays a part. A "
        "limit does not cover a subgroup unless the model was fitted with --by for its "
        "column. For a numeric column such as age, first add a column of age groups."
    )
    header = ["Subgroup", "Positives cleared", "95% interval"]
    table = Typeset("", [Part(header, [_subgroup_row(each) for each in worst])], note)
    return Section(title, table=table.html(), is_half_wide=True)


def _subgroup_row(subgroup: Subgroup) -> list[str]:
    low, high = share_interval(subgroup.share, subgroup.n_positives)
    return [
        f"{subgroup.column}: {subgroup.level}",
        f"{subgroup.n_missed:,} of {subgroup.n_positives:,} ({subgroup.share:.0%})",
        f"{low:.0%} to {high:.0%}",
    ]


def _what_it_goes_by(examination: Examination) -> Section | None:
    if (lost := examination.importance) is None:
        return None
    shown = lost[:_FEATURES_SHOWN]
    note = (
        "Each bar is the AUROC that is lost when a feature is shuffled among the "
        f"{'held-back' if examination.held else 'external'} patients. The model goes "
        f"most by {shown.index[0]}. That describes the model, and shows no cause."
    )
    section = Section(
        "What does the model go by?",
        table=Typeset("", [], note).html(),
        is_half_wide=True,
    )
    return section.with_image(rendered(board_figures.importance(shown)))
