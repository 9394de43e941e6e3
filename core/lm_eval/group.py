"""Reading a group file: a suite of tasks, in lm-evaluation-harness's format. No code is run."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from timeanchor.errors import InputError, whole_number
from timeanchor.files.text import read_text
from timeanchor.files.yaml_file import LARGEST_YAML, is_yaml
from timeanchor.lm_eval.functions import TRUST, functions_in, self_trust
from timeanchor.lm_eval.task_file import is_group, read_settings

MOST_FILES = 20_000
MOST_ENTRIES = 10_000
DEEPEST = 20
LABELS = ("group", "group_alias", "task", "task_alias", "tag", "metadata")
AGGREGATION = ("aggregate_metric_list", "aggregate_metric", "weight_by_size")
YAML_PARAMETERS = ("num_fewshot", "seed")


@dataclass(frozen=True)
class Member:
    task: str
    """The path of a task's YAML, or else a name that no file has, which may be one of our tasks."""
    args: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Group:
    name: str
    members: list[Member]
    notes: list[str] = field(default_factory=list)
    """What the user must be told."""


def read_group(path: Path) -> Group | None:
    """The group's tasks, with nested groups and tags flattened. None if the file is no group."""
    settings = read_settings(path)
    if not is_group(settings):
        return None
    reader = _Reader(path.resolve())
    members: list[Member] = []
    for member in reader.group(path.resolve(), settings, {}, (path.resolve(),)):
        if member not in members:
            members.append(member)
    return Group(str(settings["group"]), members, list(reader.notes))


class _Folder:
    """The tasks, groups and tags of the YAML files in a folder and beneath it."""

    def __init__(self, folder: Path) -> None:
        self.named: dict[str, list[Path]] = defaultdict(list)
        self.tagged: dict[str, list[str]] = defaultdict(list)
        self.unread: dict[Path, InputError] = {}
        for path in _yaml_files(folder):
            try:
                settings = read_settings(path)
            except InputError as error:
                self.unread[path] = error
                continue
            if is_group(settings):
                self.named[str(settings["group"])].append(path)
            # A comparison file has a `task` too, which it only refers to.
            elif "task" in settings and settings.keys() & {"dataset_path", "doc_to_text", "class"}:
                self.named[str(settings["task"])].append(path)
                for tag in _listed(settings.get("tag")):
                    self.tagged[str(tag)].append(str(settings["task"]))

    def files(self, name: str) -> list[Path]:
        """The file of this name, or those with this tag."""
        if name not in self.named:
            self._check_unread(name)
        names = [name] if name in self.named else sorted(set(self.tagged.get(name, ())))
        for own in names:
            if self.named[own][1:]:
                first, second, *_ = self.named[own]
                raise InputError(
                    f"{first} and {second} are both named {own!r}. Rename one, or give its path."
                )
        return [self.named[own][0] for own in names]

    def _check_unread(self, name: str) -> None:
        """A broken file must not drop out of its tag, or give way to our task of its name."""
        for path, error in self.unread.items():
            text = ""
            with suppress(InputError):
                text = read_text(path, LARGEST_YAML)
            if name in text:
                raise InputError(f"{name!r} may be in a file that cannot be read. {error.message}")


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: dict[str, None] = {}
        self.folders: dict[Path, _Folder] = {}
        self.entries = 0

    def group(
        self, path: Path, settings: dict[str, Any], outer: dict[str, Any], within: tuple[Path, ...]
    ) -> Iterator[Member]:
        """As in lm_eval, an outer group's parameters override an inner one's."""
        name, entries = settings["group"], _listed(settings.get("task"))
        if not isinstance(name, str | int) or not entries:
            raise InputError(f"{path}: a group needs a name, and its members as a list under task.")
        if len(within) > DEEPEST:
            raise InputError(f"{path}: groups nest past the limit of {DEEPEST}. Flatten them.")
        args = self._args(path, settings) | outer
        for entry in entries:
            self.entries += 1
            if self.entries > MOST_ENTRIES:
                raise InputError(f"{self.path} is past the limit of {MOST_ENTRIES:,} members.")
            own = entry if isinstance(entry, dict) else {"task": entry}
            if "group" in own and "task" in own:
                yield from self.group(path, own, args, within)
                continue
            member = own.get("group", own.get("task"))
            if not isinstance(member, str) or not member.strip():
                raise InputError(
                    f"{path}: {entry!r:.80} names no task. Write `- NAME` or `- task: NAME`."
                )
            yield from self._named(path, member.strip(), args | self._args(path, own), within)

    def _named(
        self, path: Path, name: str, args: dict[str, Any], within: tuple[Path, ...]
    ) -> Iterator[Member]:
        files = self._files(path, name)
        if not files:
            yield Member(name, args)
        for file in files:
            if file in within:
                raise InputError(f"{path}: the group {name} holds itself. Remove that member.")
            settings = read_settings(file)
            if is_group(settings):
                yield from self.group(file, settings, args, (*within, file))
            elif unknown := sorted(args.keys() - YAML_PARAMETERS):
                raise InputError(
                    f"{path}: a group cannot set {unknown[0]} for {name}, only "
                    f"{' and '.join(YAML_PARAMETERS)}. Set it in a file that includes {file.name}."
                )
            else:
                yield Member(str(file), args)

    def _files(self, path: Path, name: str) -> list[Path]:
        if name.partition("@")[0].lower().endswith(".py"):
            raise InputError(
                f"{path}: {name} is code, which a group cannot run. Name it on the command line."
            )
        if is_yaml(name):
            return [(path.parent / os.path.expanduser(name)).resolve()]  # noqa: PTH111
        for folder in (path.parent, self.path.parent):
            if folder not in self.folders:
                self.folders[folder] = _Folder(folder)
            known = self.folders[folder]
            if files := known.files(name):
                for unread in known.unread if name not in known.named else ():
                    self.notes[f"{unread} cannot be read, so it is in no tag."] = None
                return files
        return []

    def _args(self, path: Path, settings: dict[str, Any]) -> dict[str, Any]:
        if unused := [key for key in AGGREGATION if key in settings]:
            note = f"{unused[0]} is not used, so no average here is lm_eval's score for the group."
            self.notes[note] = None
        args = {
            str(key): value
            for key, value in settings.items()
            if key not in (*LABELS, *AGGREGATION) and value is not None
        }
        if TRUST in args:
            raise self_trust(path)
        if {"dataset_path", "doc_to_text"} & args.keys() or any(functions_in(args)):
            raise InputError(
                f"{path}: a group cannot define a task, or name a function. "
                "Move those settings to the task's own file."
            )
        if "num_fewshot" in args:
            whole_number(f"{path}: num_fewshot", args["num_fewshot"], 0)
        return args


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _yaml_files(root: Path) -> list[Path]:
    found: list[Path] = []
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if not name.startswith(".") and name != "site-packages"]
        found += [Path(folder, name) for name in names if is_yaml(name)]
        if len(found) > MOST_FILES:
            raise InputError(
                f"{root} is past the limit of {MOST_FILES:,} YAML files. "
                "Move the group and its tasks to a folder of their own."
            )
    return sorted({path.resolve() for path in found if path.is_file()})
