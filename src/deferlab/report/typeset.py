"""One table, set as Markdown, LaTeX or HTML. A user's text stays text in each."""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from deferlab.report.look import current_look
from deferlab.report.wording import Markup, as_text
from deferlab.storage import PathLike, write_text

Cell = str | Markup

_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
# The digits across a page of `article` in \footnotesize, and the lines that fit beside
# a key.
_LINE = 81
_ROWS = 42
_BINDING_SPACE = re.compile(r"(?<=\d,) (?=-?[\d.]+[])])|(?<=^<) ")


class Part(NamedTuple):
    """One block of columns. A row of a single cell is a heading across them."""

    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    # Whether it is also in the LaTeX. A detail that would cost a manuscript a page is
    # not.
    is_printed: bool = True
    # In LaTeX, long cells wrap. Otherwise the whole block shrinks to the page's width.
    wraps: bool = True
    # It stands below this block. The LaTeX leaves it out.
    note: str = ""

    def text(self) -> str:
        """Set it in columns, for the terminal."""
        lines = [list(map(as_text, row)) for row in (self.header, *self.rows)]
        columns = zip(*(line for line in lines if len(line) > 1), strict=True)
        widths = [max(map(len, column)) for column in columns]
        return "\n".join(
            "   ".join(map(str.ljust, line, widths)).rstrip() for line in lines
        )


class Typeset(NamedTuple):
    """A table for a reader: its title, its blocks of columns, and its notes."""

    title: str
    parts: Sequence[Part]
    note: str = ""
    # What the marks in its cells mean, which stands above it.
    key: str = ""

    def write(self, paths: Iterable[PathLike]) -> None:
        """Write it in the format that each path's suffix names."""
        for path in map(Path, paths):
            if path.suffix == ".tex":
                write_text(self.latex(f"tab:{path.stem}"), path)
            else:
                write_text(
                    {".md": self.markdown, ".html": self.html}[path.suffix](), path
                )

    def markdown(self) -> str:
        """Set it as Markdown."""
        blocks = [f"**{_markdown(self.title)}**", _markdown(self.key)]
        for part in self.parts:
            header = part.header
            lines = [list(map(_markdown, header)), ["---"] * len(header)]
            for row in part.rows:
                heading = [f"**{_markdown(row[0])}**"] + [""] * (len(header) - 1)
                lines.append(heading if len(row) == 1 else list(map(_markdown, row)))
            blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
            blocks.append(_markdown(part.note))
        return "\n\n".join(filter(None, [*blocks, _markdown(self.note)])) + "\n"

    def latex(self, label: str = "tab:table") -> str:
        """Set it as LaTeX floats that each fit a page of `article`, with their own
        labels.
        """
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}, and for some alphabets fontenc."
        ]
        lines.append(f"% Made by {current_look().made_by}")
        floats = [
            body for part in self.parts if part.is_printed for body in _tabulars(part)
        ]
        for index, body in enumerate(floats):
            title = _latex(self.title) + (" (continued)" if index else "")
            lines.append(
                r"\begin{table}[htbp]" + (r"\addtocounter{table}{-1}" if index else "")
            )
            own_label = f"{label}-{index + 1}" if index else label
            lines.append(rf"\caption{{{title}}}\label{{{own_label}}}")
            lines.append(r"\smallskip\footnotesize\setlength{\tabcolsep}{3pt}")
            if self.key:
                lines.append(rf"{{\raggedright {_latex(self.key)}\par}}\smallskip")
            lines += [r"{\centering" + _SHRINK_TO_FIT + "{%", *body, r"}\par}"]
            if self.note and index == len(floats) - 1:
                lines.append(rf"\smallskip{{\raggedright {_latex(self.note)}\par}}")
            lines.append(r"\end{table}")
        return "\n".join(lines) + "\n"

    def html(self) -> str:
        """Set it as a fragment of HTML."""
        lines = [f'<p class="note">{_html(self.key)}</p>'] if self.key else []
        for part in self.parts:
            header = part.header
            lines += [
                '<div class="scroll"><table>',
                f"<thead>{_html_row(header, 'th')}</thead>",
            ]
            for row in part.rows:
                heading = f'<tr><th colspan="{len(header)}">{_html(row[0])}</th></tr>'
                lines.append(heading if len(row) == 1 else _html_row(row, "td"))
            lines.append("</table></div>")
            lines += [f'<p class="note">{_html(part.note)}</p>'] if part.note else []
        note = [f'<p class="note">{_html(self.note)}</p>'] if self.note else []
        return "\n".join(['<meta charset="utf-8">', *lines, *note]) + "\n"


# A table's numbers, and its text.
NumbersAndText = tuple[pd.DataFrame, Typeset]


def _tabulars(part: Part) -> Iterator[list[str]]:
    """The part's rows, a page at a time.

    Cells wrap if their row is too long for the page.
    """
    header, *rows = (
        [_unbroken(cell) for cell in row] for row in (part.header, *part.rows)
    )
    texts = [
        list(map(as_text, row)) for row in (header, *rows) if len(row) == len(header)
    ]
    widths = _column_widths(texts) if part.wraps else np.array([])

    def line(row: Sequence[Cell]) -> str:
        cells = list(map(_latex, row))
        if len(row) == 1:
            heading = rf"\textbf{{{cells[0]}}}"
            heading = _box(heading, widths.sum()) if len(widths) else heading
            return rf"\addlinespace\multicolumn{{{len(header)}}}{{l}}{{{heading}}} \\"
        return " & ".join(map(_box, cells, widths) if len(widths) else cells) + r" \\"

    cells = (pair for row in texts for pair in zip(row, widths, strict=False))
    heights = (
        len(textwrap.wrap(t, round(1.15 * w), break_long_words=False)) for t, w in cells
    )
    step = max(1, _ROWS // max([1, *heights]))
    for start in range(0, max(1, len(rows)), step):
        top = [
            rf"\begin{{tabular}}{{{'l' * len(header)}}}",
            r"\toprule",
            line(header),
            r"\midrule",
        ]
        yield [
            *top,
            *map(line, rows[start : start + step]),
            r"\bottomrule",
            r"\end{tabular}%",
        ]


def _column_widths(rows: list[list[str]]) -> np.ndarray:
    """Each column's longest word and its share of the spare room.

    Empty if no cell need wrap.
    """
    columns = list(zip(*rows, strict=True))
    longest = np.array([max(map(_width, column)) for column in columns])
    least = np.array(
        [max(map(_width, " ".join(column).split(" "))) for column in columns]
    )
    room = _LINE - 1.5 * len(columns)
    if longest.sum() <= room:
        return np.array([])
    return least + max(0, room - least.sum()) * (longest - least) / max(
        1, (longest - least).sum()
    )


def _width(text: str) -> float:
    """In digits, beside which a point or a bracket is narrow."""
    return len(text) - 0.4 * len(re.findall(r"[][.,]", text))


def _box(latex: str, width: float) -> str:
    share = width / _LINE
    return rf"\parbox[t]{{{share:.3f}\linewidth}}{{\raggedright\strut {latex}\strut}}"


def _unbroken(cell: Cell) -> Cell:
    """No line breaks in an interval, or after the sign of a bound."""
    return (
        cell
        if isinstance(cell, Markup)
        else _BINDING_SPACE.sub("\N{NO-BREAK SPACE}", cell)
    )


def _markdown(cell: Cell) -> str:
    # An underscore inside a word, and a bracket with no link after it, are already
    # plain text.
    special = r"[\\`*<>|$&~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])"
    return re.sub(special, r"\\\g<0>", as_text(cell).replace("\n", " "))


def _latex(cell: Cell) -> str:
    if isinstance(cell, Markup):
        return cell.latex
    line = cell.replace("\n", " ")
    text = unicode_to_latex(
        line, unknown_char_policy="unihex", unknown_char_warning=False
    )
    # After a row's end, a bare bracket or star would be read as an option of \\.
    return re.sub(r"^[\[*]", r"{\g<0>}", text).replace("|", r"{\textbar}")


def _html(cell: Cell) -> str:
    return cell.html if isinstance(cell, Markup) else html.escape(cell)


def _html_row(row: Sequence[Cell], tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{_html(cell)}</{tag}>" for cell in row) + "</tr>"
