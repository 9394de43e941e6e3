"""The files of the official UnSeenTimeQA release, downloaded or found in a folder."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from timeanchor.errors import InputError
from timeanchor.files.download import Download, DownloadError, cache_dir, fetch, has_digest
from timeanchor.scheduling.logistics.rules import QUESTION_TYPES

COMMIT = "da876732920ac1a09b25fcffbc67cf487900e8b7"
BASE_URL = f"https://raw.githubusercontent.com/nurakib/UnSeenTimeQA/{COMMIT}"
DIGESTS = Path(__file__).parent / "data" / "sha256.txt"
SPLITS = ("1", "2", "3")
STEMS = {
    "easy": "serial_easy",
    "medium": "serial_medium",
    "hard_serial": "serial_hard",
    "hard_parallel": "parallel_hard",
}


def file_names(levels: Sequence[str], types: Sequence[str], splits: Sequence[str]) -> list[str]:
    """Paths beneath the release's data folder."""
    return [
        f"{level}/final_{STEMS[level]}_q_type_{QUESTION_TYPES.index(kind) + 1}_split_{split}.json"
        for level, kind, split in product(levels, types, splits)
    ]


def download_files(names: Sequence[str]) -> list[Path]:
    folder = cache_dir() / "unseentimeqa" / COMMIT[:12] / "data"
    digests = _digests()
    try:
        fetch([Download(f"{BASE_URL}/data/{name}", folder / name, digests[name]) for name in names])
    except DownloadError as error:
        raise InputError(
            f"{error} Without a connection, use source=generated, or source=PATH with a copy of "
            "github.com/nurakib/UnSeenTimeQA."
        ) from error
    return [folder / name for name in names]


def data_folder(folder: Path) -> Path:
    """A copy of the release may be the whole repository, or its data alone."""
    return folder / "data" if (folder / "data").is_dir() else folder


def find_files(
    folder: Path, levels: Sequence[str], types: Sequence[str], splits: Sequence[str] | None
) -> tuple[list[Path], list[str]]:
    """The files in a copy of the release, and notes. Only a split that is named must be there."""
    data = data_folder(folder)
    wanted = file_names(levels, types, splits or SPLITS)
    absent = [name for name in wanted if not (data / name).is_file()]
    for level, kind in product(levels, types):
        names = file_names([level], [kind], splits or SPLITS)
        lacking = [name for name in names if name in absent]
        if lacking and (splits or lacking == names):
            raise InputError(
                f"{data / lacking[0]} is missing. Give a folder laid out like the official "
                "repository, or narrow level=, question_type= and split= to what it holds."
            )
    present = [name for name in wanted if name not in absent]
    digests = _digests()
    notes = []
    if absent:
        numbers = sorted({Path(name).stem[-1] for name in absent})
        notes.append(
            f"{folder} lacks {len(absent)} of the {len(wanted)} official files for these filters "
            f"(split {', '.join(numbers)}), so this is not the whole set."
        )
    if changed := [name for name in present if not has_digest(data / name, digests[name])]:
        notes.append(
            f"{len(changed)} of the files in {folder} differ from the official release, "
            f"such as {changed[0]}."
        )
    return [data / name for name in present], notes


def _digests() -> dict[str, str]:
    lines = map(str.split, DIGESTS.read_text(encoding="utf-8").splitlines())
    return {name.removeprefix("data/"): digest for digest, name in lines}
