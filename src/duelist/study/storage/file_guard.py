"""Notice that a study's file is no longer the one that a connection opened, which SQLite does not."""

import os
from pathlib import Path
from typing import Any

from duelist.study.storage import checkpoints


class FileGuard:
    def __init__(self, path: Path) -> None:
        self._path, self._name, self._log = path, str(path), f"{path}-wal"
        self._inode, self._log_inode = path.stat().st_ino, Path(self._log).stat().st_ino
        self._modified = 0
        self._checkpoint = 0
        """The number of a checkpoint that is known to have reached the file."""

    def note_checkpoint(self) -> None:
        self._checkpoint = abs(checkpoints.number_in_file(self._path))

    def has_moved(self) -> bool:
        """Whether the file or its log was renamed, deleted, or had another renamed to its name."""
        try:
            return (self._path.stat().st_ino, Path(self._log).stat().st_ino) != (self._inode, self._log_inode)
        except OSError:
            return True

    def looks_untouched(self) -> bool:
        """A quick test for every answer. A `stat` of the log would make Linux slower to flush it."""
        try:
            found = os.stat(self._name)  # noqa: PTH116
        except OSError:
            return False
        same = found.st_ino == self._inode and found.st_mtime_ns == self._modified
        return same and os.access(self._log, os.F_OK)

    def was_overwritten(self, cursor: Any) -> bool:
        """A file that is copied over this one keeps the inode, but has another checkpoint's number.

        The caller holds the write lock, so no checkpoint is under way.
        """
        modified, number = self._path.stat().st_mtime_ns, abs(checkpoints.number_in_file(self._path))
        if not self._checkpoint <= number <= abs(checkpoints.number(cursor)):
            return True
        self._modified = modified
        return False
