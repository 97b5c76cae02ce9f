"""One table, set as Markdown, LaTeX or HTML. A user's text stays text in each."""

import html
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from deferlab.report.wording import Markup
from deferlab.storage import PathLike, write_text

Cell = str | Markup

_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


class Part(NamedTuple):
    """One block of columns. A row of a single cell is a heading across them."""

    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]


class Typeset(NamedTuple):
    title: str
    parts: Sequence[Part]
    note: str = ""
    # What the marks in its cells mean, which stands above it.
    key: str = ""

    def write(self, paths: Iterable[PathLike]) -> None:
        formats = {".md": self.markdown, ".tex": self.latex, ".html": self.html}
        for path in paths:
            write_text(formats[Path(path).suffix](), path)

    def markdown(self) -> str:
        blocks = [f"**{_markdown(self.title)}**", _markdown(self.key)]
        for header, rows in self.parts:
            lines = [list(map(_markdown, header)), ["---"] * len(header)]
            for row in rows:
                heading = [f"**{_markdown(row[0])}**"] + [""] * (len(header) - 1)
                lines.append(heading if len(row) == 1 else list(map(_markdown, row)))
            blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
        return "\n\n".join(filter(None, [*blocks, _markdown(self.note)])) + "\n"

    def latex(self) -> str:
        lines = [r"% Needs \usepackage{booktabs,graphicx}, and for some alphabets fontenc."]
        for index, (header, rows) in enumerate(self.parts):
            caption = r"\caption{%s}" if index == 0 else r"\emph{%s (continued)}\par"
            lines += [r"\begin{table}[htbp]", r"\centering", caption % _latex(self.title)]
            if self.key:
                lines.append(rf"\parbox{{\linewidth}}{{\scriptsize {_latex(self.key)}}}\par")
            lines += [r"\smallskip\scriptsize\setlength{\tabcolsep}{3pt}", _SHRINK_TO_FIT + "{%"]
            lines += [rf"\begin{{tabular}}{{{'l' * len(header)}}}", r"\toprule"]
            lines += [" & ".join(map(_latex, header)) + r" \\", r"\midrule"]
            for row in rows:
                bold = rf"\textbf{{{_latex(row[0])}}}"
                heading = rf"\addlinespace\multicolumn{{{len(header)}}}{{l}}{{{bold}}}"
                lines.append((heading if len(row) == 1 else " & ".join(map(_latex, row))) + r" \\")
            lines += [r"\bottomrule", r"\end{tabular}}"]
            if self.note and index == len(self.parts) - 1:
                lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{{_latex(self.note)}}}")
            lines.append(r"\end{table}")
        return "\n".join(lines) + "\n"

    def html(self) -> str:
        lines = [f'<p class="note">{_html(self.key)}</p>'] if self.key else []
        for header, rows in self.parts:
            lines += ['<div class="scroll"><table>', f"<thead>{_html_row(header, 'th')}</thead>"]
            for row in rows:
                heading = f'<tr><th colspan="{len(header)}">{_html(row[0])}</th></tr>'
                lines.append(heading if len(row) == 1 else _html_row(row, "td"))
            lines.append("</table></div>")
        note = [f'<p class="note">{_html(self.note)}</p>'] if self.note else []
        return "\n".join(['<meta charset="utf-8">', *lines, *note]) + "\n"


# A table's numbers, and its text.
Table = tuple[pd.DataFrame, Typeset]


def _markdown(cell: Cell) -> str:
    text = cell.text if isinstance(cell, Markup) else cell
    # An underscore inside a word, and a bracket with no link after it, are already plain text.
    special = r"[\\`*<>|$&~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])"
    return re.sub(special, r"\\\g<0>", text.replace("\n", " "))


def _latex(cell: Cell) -> str:
    if isinstance(cell, Markup):
        return cell.latex
    text = unicode_to_latex(
        cell.replace("\n", " "), unknown_char_policy="unihex", unknown_char_warning=False
    )
    # After a row's end, a bare bracket or star would be read as an option of \\.
    return re.sub(r"^[\[*]", r"{\g<0>}", text).replace("|", r"{\textbar}")


def _html(cell: Cell) -> str:
    return cell.html if isinstance(cell, Markup) else html.escape(cell)


def _html_row(row: Sequence[Cell], tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{_html(cell)}</{tag}>" for cell in row) + "</tr>"
