"""Verified programs on disk, each under a digest of what shaped it."""

import hashlib
import json
from logging import getLogger
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from timeanchor.errors import InputError
from timeanchor.files.download import cache_dir
from timeanchor.files.text import write_text
from timeanchor.runtime.default_model import model_for
from timeanchor.runtime.internals import settings_of
from timeanchor.runtime.settings import DELIVERY
from timeanchor.solvers.ns_mater.synthesis import CODER

logger = getLogger(__name__)


class CachedProgram(BaseModel):
    format: Literal[1] = 1
    coder: str
    code: str
    accuracies: list[float]


def path_for(inputs: dict[str, Any]) -> Path:
    """Where the current coder's program for these inputs is kept."""
    coder = model_for(CODER)
    settings = settings_of(coder).model_dump(exclude=DELIVERY, exclude_none=True)
    parts = [str(coder), coder.api.base_url, coder.model_args, settings, inputs]
    text = json.dumps(parts, sort_keys=True, default=repr)
    return cache_dir() / "programs" / f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.json"


def load(path: Path) -> CachedProgram | None:
    try:
        return CachedProgram.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValidationError):
        logger.warning(f"{path} cannot be read, so its program is made afresh.")
        return None


def save(path: Path, program: CachedProgram) -> None:
    try:
        write_text(path, program.model_dump_json(indent=2))
    except InputError as error:
        # The program is in the log too, so the run need not fail for this.
        logger.warning(f"The program was not cached. {error} TIMEANCHOR_CACHE_DIR sets the folder.")
