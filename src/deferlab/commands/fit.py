"""The command `fit`: from a file of past patients to a model, and a page for the
board.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from deferlab.commands.console import check_outputs, print_warnings
from deferlab.config import cohort_entry
from deferlab.data.cohort_data import CohortData
from deferlab.data.cohorts import read_source
from deferlab.errors import InputError
from deferlab.files.patients_file import (
    check_patients_path,
    patients_path,
    what_may_leave,
)
from deferlab.model.division import foresee_missing_cutoffs
from deferlab.model.examination import Examination
from deferlab.model.kept_copies import save_and_keep_earlier
from deferlab.model.summary import describe_plan
from deferlab.model.training import fit_model, plan_fit
from deferlab.report.page import is_our_page
from deferlab.rule_from_cohort import default_recipes
from deferlab.selective.umbrella import describe_missing_cutoffs
from deferlab.storage import write_bytes
from deferlab.triage.promise import promise, rule_and_reviews

BROKEN_LIMIT = 3
# The keys of a cohort's entry that messages name, and that are flags here.
_KEY = re.compile(
    r"`(id|group|drop|keep|categorical|missing|positive|negative|competing|share|encoding)`"
)


def fit(
    file: Path,
    keys: Mapping[str, Any],
    *,
    missing: Sequence[str],
    external: Sequence[str],
    search: bool,
    dry_run: bool,
    out: Path | None,
) -> int:
    """Fit a model on `file`, whose other `keys` are a cohort's, and give the exit
    status.
    """
    if out is None and not dry_run:
        raise InputError(
            "name the model's file with --out, as in --out hospitals.model"
        )
    chosen = _external_rows(external)
    if out:
        _check_out(
            out, inputs=[file, Path(chosen) if isinstance(chosen, str) else None]
        )
    recipes = default_recipes(search=search)
    with _keys_as_flags():
        table, entry = read_source(
            cohort_entry(
                {"name": file.stem, "file": str(file), "external": chosen, **keys}
            )
        )
        codes = _missing_codes(
            missing, columns=table.cells.columns.drop_duplicates(keep=False)
        )
        cohort = CohortData.of(table, entry.model_copy(update={"missing": codes}))
        division = plan_fit(cohort, recipes)

    print(*describe_plan(cohort, division, recipes), sep="\n", flush=True)
    foreseen = [*cohort.warnings, *foresee_missing_cutoffs(division, entry.limits)]
    print_warnings(map(_as_flags, foreseen))
    if dry_run or not out:
        if out:
            print(f"It would write {out}, {patients_path(out)} and {_page_path(out)}.")
        print("This was a dry run, so nothing was trained or written.")
        return 0

    model = fit_model(cohort, recipes, on_progress=_show_progress)
    _show_progress("Making the page")
    return _write(Examination(model, cohort, division), out)


def _write(examination: Examination, out: Path) -> int:
    # A refusal or a dry run need not wait for matplotlib.
    from deferlab.report.assessment.board_page import board_page

    model = examination.model
    # Made first, so that an interruption cannot leave a new model beside an old page.
    page = board_page(examination, file_name=out.name)
    earlier = save_and_keep_earlier(model, out)
    if earlier and _page_path(out).exists():
        write_bytes(_page_path(out).read_bytes(), _page_path(earlier))
    page.write(_page_path(out))

    print_warnings(map(_as_flags, examination.warnings_of_fit))
    lines = [f"The model that was there is kept as {earlier}."] if earlier else []
    lines += [f"The model is {out}, and its page is {_page_path(out)}."]
    is_broken = bool(model.cutoffs and model.cutoffs.is_broken)
    if not is_broken:
        lines.append(what_may_leave(out))
    lines.append("")
    if cutoffs := model.cutoffs:
        lines += [rule_and_reviews(cutoffs), *promise(cutoffs, model.origin).lines]
        lines += describe_missing_cutoffs(cutoffs)
    verdict = page.sections[0]
    print(*lines, verdict.lead, *verdict.paragraphs, sep="\n")
    return BROKEN_LIMIT if is_broken else 0


def _check_out(out: Path, inputs: Sequence[Path | None]) -> None:
    if not out.name or out.suffix.lower() in (".html", ".patients"):
        raise InputError(
            f"--out names the model's file, so end it in .model, not as in {out}"
        )
    page = _page_path(out)
    check_outputs([out, page, patients_path(out)], *inputs)
    check_patients_path(out)
    if page.exists() and not is_our_page(page):
        raise InputError(
            f"{page} is not deferlab's, and would be overwritten: change --out"
        )


def _page_path(model: Path) -> Path:
    return model.with_suffix(".html")


def _external_rows(given: Sequence[str]) -> str | dict[str, Any] | None:
    """Read --external, which is a file, or a column and a value as in `site=west`."""
    if not given:
        return None
    if len(given) == 1 and (
        "=" not in given[0] or Path(given[0]).expanduser().exists()
    ):
        return str(Path(given[0]).expanduser())
    columns, _, values = zip(*(text.partition("=") for text in given), strict=True)
    if len(set(columns)) > 1 or not all([*columns, *values]):
        raise InputError(
            "--external takes one file, or values of one column, as in --external "
            "site=west --external site=north"
        )
    return {"column": columns[0], "values": list(values)}


def _missing_codes(given: Sequence[str], columns: Sequence[str]) -> Any:
    """Read --missing, each of which is a code for all columns, or for one as in
    `chol=0`.
    """
    for_all = [text for text in given if "=" not in text]
    by_column = defaultdict(list)
    for text in given:
        column, is_for_one, code = text.rpartition("=")
        if is_for_one:
            by_column[column].append(code)
    if not by_column:
        return for_all
    for column in columns if for_all else []:
        by_column[column] += for_all
    return dict(by_column)


@contextmanager
def _keys_as_flags() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(_as_flags(str(error))) from error


def _as_flags(message: str) -> str:
    return _KEY.sub(r"--\1", message)


def _show_progress(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
