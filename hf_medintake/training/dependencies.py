"""What stands for code and resources in a `digest`, so that a change to either is recomputed."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.metadata import packages_distributions, version
from importlib.util import resolve_name
from pathlib import Path

from ..data.digests import digest

_PACKAGE = Path(__file__).parents[1]


def content_identity(*paths: str | Path) -> str:
    """Changes with the bytes of these files, or of any file below these folders."""

    def checksum(file: Path) -> str:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    files = (file for path in map(Path, paths) for file in (path, *sorted(path.rglob("*"))))
    return digest([checksum(file) for file in files if not file.is_dir()])


@cache
def code_identity(*modules: str) -> str:
    """Changes with what these modules of ours can compute, but not with comments or layout.

    That is their code, that of every module of ours which they import at any remove, the tables
    that lie beside those, and the versions of the libraries that they import.
    """
    libraries: set[str] = set()
    code, waiting = {}, list(modules)
    while waiting:
        module = waiting.pop()
        if (file := _file_of(module)) is None:
            libraries.update(_distributions().get(module.partition(".")[0], ()))
        elif file not in code:
            code[file], imports = _read(file)
            waiting += imports
    tables = [_tables_in(folder) for folder in sorted({file.parent for file in code})]
    return digest(sorted(code.values()), tables, [(n, version(n)) for n in sorted(libraries)])


_distributions = cache(packages_distributions)


def _file_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    path = _PACKAGE.joinpath(*parts)
    files = (path / "__init__.py", path.with_suffix(".py")) if package == _PACKAGE.name else ()
    return next((file for file in files if file.is_file()), None)


@cache
def _read(file: Path) -> tuple[str, list[str]]:
    tree = ast.parse(file.read_bytes())
    package = ".".join(file.parent.relative_to(_PACKAGE.parent).parts)
    return digest(ast.dump(tree)), list(_imports(tree, package))


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield inner if _file_of(inner := f"{source}.{alias.name}") else source


@cache
def _tables_in(folder: Path) -> str:
    files = sorted(folder.iterdir())
    return content_identity(*(file for file in files if file.is_file() and file.suffix != ".py"))
