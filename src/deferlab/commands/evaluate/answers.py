"""`evaluate` for any classifier: from each class's probability, or from its answers."""

from deferlab.assessment.answers import Answers
from deferlab.commands import options
from deferlab.commands.console import check_outputs, conclude
from deferlab.commands.evaluate.request import Evaluation
from deferlab.files.writing import write_table
from deferlab.selective.methods import HEADLINE_RATE, MOST_QUEUES
from deferlab.storage import written_together

_FILES = ("report.html", "areas.csv", "curves.csv")


def evaluate_answers(asked: Evaluation) -> None:
    """Write the page and the tables of risk and coverage, and print the overall
    areas.
    """
    columns = asked.columns
    check_outputs([asked.out / name for name in _FILES], asked.source.file)
    rate = options.share(asked.rate, "--rate") or HEADLINE_RATE
    table = asked.source.read(
        columns.outcome.name, *columns.confidences, *columns.scores, *columns.by
    )
    answers = Answers.read(
        table, columns, rate=rate, resamples=asked.resamples, seed=asked.seed
    )
    cases = answers.cases
    notes = [
        f"Of {len(cases):,} answers, {(cases.predicted != cases.y).mean():.1%} are "
        f"wrong. Intervals are from {asked.resamples} resamples, seed {asked.seed}.",
        *table.notes,
    ]
    if cases.n_classes > MOST_QUEUES:
        notes.append(
            f"CCR is left out, since there are more than {MOST_QUEUES} classes."
        )

    # Plotting takes seconds to import, which bad input should not wait for.
    from deferlab.report.assessment.answers_page import AnswersPage

    page = AnswersPage(
        cases, answers.methods, areas=answers.areas, curves=answers.curves, rate=rate
    )
    lead = " ".join(answers.backward_scores)
    with written_together(asked.out, _FILES) as folder:
        write_table(answers.areas, folder / "areas.csv")
        write_table(answers.curves, folder / "curves.csv")
        page.write(lead, notes, answers.warnings, folder)
    lines = [*filter(None, [lead]), *notes, "", page.overall.parts[0].text(), ""]
    conclude(lines, answers.warnings, f"The report is {asked.out / 'report.html'}")
