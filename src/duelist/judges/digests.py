"""Digests, which let a study notice a change without keeping what may be large or secret."""

import hashlib
from pathlib import Path

from duelist.paths import reading


def digest(content: str | bytes) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()


def file_digest(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
