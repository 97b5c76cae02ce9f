"""Sphinx's settings. `make docs` builds the repository's Markdown pages into a site.

The source is the repository's root, so a link works alike in the site and in a clone.
"""

import re
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

from deferlab import __version__

project = "deferlab"
release = __version__
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "config/README.md"]
exclude_patterns = [".*", "data", "results", "site"]

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
# They would turn the two hyphens of a flag into a dash.
smartquotes = False
default_role = "literal"
autodoc_default_options = {"undoc-members": True}
autodoc_type_aliases = {
    name: name for name in ("ArrayLike", "Flags", "Floats", "Integers", "PathLike")
}
autodoc_member_order = "bysource"
maximum_signature_line_length = 88
napoleon_use_rtype = False

html_theme = "furo"
html_title = f"deferlab {release}"
html_show_copyright = False
html_copy_source = False
html_static_path = ["manual.css"]
html_css_files = ["manual.css"]
# A browser draws MathML itself, so formulas need no script and no network.
html_math_renderer = "mathml"


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    """Make the site's menu from the README's table of pages, with a part for a row."""
    if page != root_doc:
        return
    table = source[0].partition("\n## Manual\n")[2]
    for part, links in re.findall(r"^\| \*\*(.+?)\*\* \|(.*)", table, re.MULTILINE):
        pages = re.findall(r"\[(.+?)\]\((.+?)\.md\)", links)
        entries = "".join(f"{title} <{path}>\n" for title, path in pages)
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {part}\n{entries}```\n"


def require_docstring(
    app: Sphinx, kind: str, name: str, value: Any, options: Any, lines: list[str]
) -> None:
    """Warn of a name that has no docstring, which fails the strict build."""
    if not lines:
        logging.getLogger(__name__).warning("%s has no docstring", name)


def name_aliases(
    app: Sphinx,
    kind: str,
    name: str,
    value: Any,
    options: Any,
    signature: str | None,
    result: str | None,
) -> tuple[str | None, str | None]:
    """Show an alias by its name inside a union too, where Sphinx shows its wrapper."""
    wrapped = re.compile(r"TypeAliasForwardRef\('(\w+)'\)")
    return (
        signature and wrapped.sub(r"\1", signature),
        result and wrapped.sub(r"\1", result),
    )


def write_formula(html: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    """Write a formula as MathML."""
    if isinstance(node, nodes.math_block):
        formula = convert(node.astext(), display="block")
        html.body.append(f'<div class="math-wrapper">{formula}</div>')
    else:
        html.body.append(convert(node.astext()))
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    """Register the functions above."""
    app.connect("source-read", add_contents)
    app.connect("autodoc-process-docstring", require_docstring)
    app.connect("autodoc-process-signature", name_aliases)
    app.add_html_math_renderer("mathml", (write_formula, None), (write_formula, None))
