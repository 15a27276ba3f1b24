"""Studies of options that were read from files."""

import hashlib
from collections.abc import Sequence
from typing import Any

from duelist.arrays import Name
from duelist.errors import DuelistError
from duelist.formats.options import Option
from duelist.paths import reading
from duelist.study.storage import Storage, is_study
from duelist.study.study import Study


class OptionsByName(dict[Name, Option]):
    """Options by name."""

    def __missing__(self, name: Name) -> Option:
        raise DuelistError(f"option {name!r} was added to the study meanwhile: list it, and start again")


def study_of(
    options: Sequence[Option],
    storage: Storage,
    update_options: bool = False,
    question: str | None = None,
    **settings: Any,
) -> Study:
    """Create or resume a study. With `update_options`, an existing one adds and retires options to match.

    An option whose content has changed is refused, since its old results would be taken for its own.
    """
    names = [option.name for option in options]
    study = Study(None if update_options and is_study(storage) else names, storage=storage, **settings)
    listed, digests = set(names), [_digest(option) for option in options]
    with study.batch():
        if question:
            study.remember("question", question, replace=True)
        for name, digest in zip(names, digests, strict=True):
            if digest and study.remember(f"content of {name}", digest) != digest:
                raise DuelistError(
                    f"option {name!r} has changed since {study.location} began: restore it, "
                    "rename it and pass --update-options, or start a new study elsewhere"
                )
        if update_options:
            for name in names:
                study.add(name)
            for gone in [name for name in study.options if name not in listed]:
                study.retire(gone)
        elif unlisted := set(study.options) - listed:
            raise DuelistError(
                f"{study.location} also has option {min(unlisted, key=repr)!r}: list it, "
                "or retire it with --update-options"
            )
    return study


def question_of(study: Study) -> str:
    """What people are asked, which a resume must not change unbidden."""
    return study.remember("question", "Which is better?")


def _digest(option: Option) -> str | None:
    if option.text is not None:
        return (
            None
            if option.text == option.name
            else hashlib.sha256(option.text.encode(errors="replace")).hexdigest()
        )
    assert option.path
    with reading(option.path), option.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
