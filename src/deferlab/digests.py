"""Hashes of source code, so that a result can depend on the code that made it.

A hash covers a module and all that it imports from deferlab or from the user's own
files. It is taken over the syntax tree, so comments, docstrings and layout do not
count.
"""

import ast
import hashlib
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = Path(__file__).parent


def code_digest(
    *references: str, script: Path | None = None, ignoring: Collection[str] = ()
) -> str:
    """Hash the code behind some modules, `module:name` references, and a script.

    The modules in `ignoring` do not count, and neither does what only they import.
    """
    found: dict[str, str] = {}
    pending = [reference.partition(":")[0] for reference in references]
    if script:
        found["the script"], imports = _parse(script.read_bytes(), package="")
        pending += filter(_is_ours, _modules(imports))
    while pending:
        if (module := pending.pop()) in found or module in ignoring:
            continue
        if (path := _source(module)) is None:
            found[module] = _version(module)
            continue
        # Importing a user's module also runs each package above it.
        if "." in module and not _is_ours(module):
            pending.append(module.rpartition(".")[0])
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        found[module], imports = _parse(path.read_bytes(), package)
        # Of the libraries that we import, `provenance.NUMERICAL` lists those that
        # matter.
        pending += (
            filter(_is_ours, _modules(imports))
            if _is_ours(module)
            else _modules(imports)
        )
    return _hash(repr(sorted(found.items())).encode())


def file_digest(*paths: str | Path) -> str:
    """Hash the files' bytes."""
    digests = []
    for path in paths:
        with Path(path).expanduser().open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return _hash(b"".join(digests))


@cache
def _parse(source: bytes, package: str) -> tuple[str, list[tuple[str, str]]]:
    """Hash the statements, and list each import as its module and the name taken."""
    tree = ast.parse(source)
    imports = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            imports += [(alias.name, "") for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            imports += [(module, alias.name) for alias in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [each for each in node.body if not _is_docstring(each)]
    return _hash(ast.dump(tree).encode()), imports


def _is_docstring(statement: ast.stmt) -> bool:
    """Say whether a statement is a bare constant, as a field's docstring is too."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a node and its statements, but for those that only a type checker reads."""
    yield node
    if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
        children: Iterable[ast.AST] = node.orelse
    else:
        children = ast.iter_child_nodes(node)
    for child in children:
        if not isinstance(child, ast.expr):
            yield from _statements(child)


def _modules(imports: Iterable[tuple[str, str]]) -> list[str]:
    """Name the imported modules. `from a import b` imports `a.b`, if that is one."""
    return [
        f"{module}.{name}" if name and _source(f"{module}.{name}") else module
        for module, name in imports
    ]


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "deferlab"


def _source(module: str) -> Path | None:
    """Give a module's file, if it is ours or the user's and no installed library's."""
    folder = _folder_of(module.partition(".")[0], Path.cwd())
    if folder is None:
        return None
    return (_our_file if _is_ours(module) else _file)(folder, module)


def _file(folder: Path, module: str) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    return next(
        (p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()),
        None,
    )


# A run looks for each of these dozens of times. A user's files may come and go.
_our_file = cache(_file)


@cache
def _folder_of(package: str, working_folder: Path) -> Path | None:
    if package == "deferlab":
        return PACKAGE.parent
    spec = PathFinder.find_spec(package, [str(working_folder), *sys.path])
    if spec is None or package in sys.stdlib_module_names:
        return None
    folder = Path(
        next(iter(spec.submodule_search_locations or [str(spec.origin)]))
    ).parent
    return None if folder.name in ("site-packages", "dist-packages") else folder


def _version(module: str) -> str:
    return " ".join(
        map(metadata.version, _distributions().get(module.partition(".")[0], []))
    )


_distributions = cache(metadata.packages_distributions)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
