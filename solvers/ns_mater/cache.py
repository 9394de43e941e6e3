"""Verified programs on disk, under a key made of everything that shaped them."""

import hashlib
import json
from logging import getLogger
from pathlib import Path
from typing import Literal

from inspect_ai.model import Model
from pydantic import BaseModel, ValidationError

from timeanchor.errors import InputError
from timeanchor.files.download import cache_dir
from timeanchor.files.text import write_text
from timeanchor.runtime.internals import settings_of
from timeanchor.runtime.settings import DELIVERY

logger = getLogger(__name__)


class CachedProgram(BaseModel):
    format: Literal[1] = 1
    coder: str
    code: str
    accuracies: list[float]


def cache_key(coder: Model, **shaping: object) -> str:
    settings = settings_of(coder).model_dump(exclude=DELIVERY, exclude_none=True)
    parts = [str(coder), coder.api.base_url, coder.model_args, settings, shaping]
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]


def load(key: str) -> CachedProgram | None:
    try:
        return CachedProgram.model_validate_json(_path(key).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValidationError):
        logger.warning(f"{_path(key)} cannot be read, so its program is made afresh.")
        return None


def save(key: str, program: CachedProgram) -> None:
    try:
        write_text(_path(key), program.model_dump_json(indent=2))
    except InputError as error:
        # The program is in the log too, so the run need not fail for this.
        logger.warning(f"The program was not cached. {error} TIMEANCHOR_CACHE_DIR sets the folder.")


def _path(key: str) -> Path:
    return cache_dir() / "programs" / f"{key}.json"
