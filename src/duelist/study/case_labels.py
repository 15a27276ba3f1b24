"""Text by which a case is known, so that one listed twice, or met in earlier results, counts once."""

import json
import pickle
from contextlib import suppress
from hashlib import sha256
from pathlib import PurePath
from typing import Any

import numpy as np


def label_of(case: Any) -> str:
    if isinstance(case, str | PurePath):
        return str(case).strip()
    try:
        return json.dumps(case, ensure_ascii=False, sort_keys=True, default=_plain)
    except (TypeError, ValueError):  # Its keys are not all text.
        return str(_plain(case))


def _plain(value: Any) -> Any:
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, np.generic) and isinstance(value.item(), str | int | float):
        return value.item()
    try:
        return sha256(pickle.dumps(value)).hexdigest()
    except Exception:  # An object can refuse to be pickled in any way that it likes.
        return f"{type(value).__name__} {id(value)}"


def loosely(label: str) -> str:
    """A label without what a log or a spreadsheet may have changed in it."""
    if label.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            label = label_of(json.loads(label))
    return " ".join(label.casefold().split()).removesuffix(".")
