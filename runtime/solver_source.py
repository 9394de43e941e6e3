"""The user's files that make a solver what it is, so that an edited one is told from the old."""

import ast
import hashlib
import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path

from timeanchor.runtime.internals import registered
from timeanchor.seeding import digest

# A solver may write files as well as read them, so only these are taken for its prompts.
PROMPT_SUFFIXES = {".txt", ".md", ".prompt", ".j2", ".jinja", ".jinja2"}
VERSIONED = ("timeanchor", "inspect_ai")


def solver_digest(solver: str, values: Iterable[object], home: Path = Path()) -> str:
    """A short name for the contents of `solver_files`, or "" if there are none."""
    files, source = solver_files(solver, values, home), source_of(solver, home)
    # The same files have one digest wherever they lie, and whichever line ends git gave them.
    contents = (file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    hashes = [hashlib.sha256(content).hexdigest() for content in contents]
    return digest(hashes, [file.name for file in files if file != source]) if files else ""


def solver_files(solver: str, values: Iterable[object], home: Path = Path()) -> list[Path]:
    """Its source, the user's modules and prompts that this names, and what its arguments name.

    Args:
        solver: As `--solver` takes it.
        values: Those of its arguments.
        home: The folder in which the command was given.
    """
    found: list[Path] = []
    folders = [home]
    if source := source_of(solver, home):
        # Inspect builds a solver in its file's folder, and runs it in the command's.
        folders.append(source.parent)
        _follow(source, source.parent, home, found)
    elif factory := registered("solver", solver):
        module = inspect.getmodule(inspect.unwrap(factory))
        package = module.__name__.partition(".")[0] if module else ""
        if module and module.__file__ and package not in VERSIONED:
            file = Path(module.__file__).absolute()
            root = file.parents[module.__name__.count(".") + (file.stem == "__init__")]
            _follow(file, root, home, found, package)
    named = (file for value in values for own in folders for file in files_named(value, own))
    return list(dict.fromkeys([*found, *sorted(named, key=lambda file: file.name)]))


def source_of(solver: str, home: Path = Path()) -> Path | None:
    """The file of a solver that is given as FILE or FILE@NAME."""
    path = home / solver.partition("@")[0]
    return path.resolve() if path.suffix in (".py", ".ipynb") and path.is_file() else None


def files_named(value: object, folder: Path = Path()) -> list[Path]:
    """The file that `value` names, or the files of that folder. Any other value names none."""
    try:
        path = folder / Path(value).expanduser() if isinstance(value, str) and value else None
        if path is None or not path.exists():
            return []
        files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
        return [file.parent.resolve() / file.name for file in files if file.is_file()]
    except (OSError, ValueError, RuntimeError):
        # The value is text, such as a prompt, that no path can be.
        return []


def _follow(file: Path, root: Path, home: Path, found: list[Path], package: str = "") -> None:
    """Add `file` and all that it leads to. In a package, only its own modules are followed."""
    if file in found:
        return
    found.append(file)
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):
        # Loading it will say what is wrong.
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for module in _imported(node, file, root, package):
                _follow(module, root, home, found, package)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            # A string such as "." or "/" is a separator far more often than a folder.
            name = node.value if node.value.strip("./\\~") else ""
            for folder in [file.parent] if package else [file.parent, home]:
                prompts = (own for own in files_named(name, folder) if _is_prompt(own))
                found += [own for own in prompts if own not in found]


def _is_prompt(file: Path) -> bool:
    return file.suffix.lower() in PROMPT_SUFFIXES


def _imported(
    node: ast.Import | ast.ImportFrom, file: Path, root: Path, package: str
) -> Iterator[Path]:
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        names = [node.module or "", *(f"{node.module or ''}.{name}" for name in names)]
        if node.level:
            root, package = file.joinpath(*[".."] * node.level).resolve(), ""
    for name in names:
        if not package or name.partition(".")[0] == package:
            path = root.joinpath(*name.split("."))
            modules = (path.parent / f"{path.name}.py", path / "__init__.py")
            yield from (module for module in modules if module.is_file())
