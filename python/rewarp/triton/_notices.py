"""What the program is told about its kernels."""

from __future__ import annotations

import warnings
from collections.abc import Callable


class FallbackWarning(UserWarning):
    """A kernel could not be rewritten, and was compiled as stock Triton would."""


class RemarkWarning(UserWarning):
    """The rules had something to say about a kernel, such as why they left an op alone."""


class StaleTuningWarning(UserWarning):
    """An entry of the tuned file was skipped, as it is for another GPU, Triton or rule text."""


Notice = tuple[type[Warning], str, str]
"""A category, what the notice is about, and its text."""

_given: set[tuple[type[Warning], str]] = set()


def warn_once(notice: Notice) -> None:
    category, subject, text = notice
    if (category, subject) not in _given:
        _given.add((category, subject))
        warnings.warn(text, category, stacklevel=1)


def forget() -> None:
    _given.clear()


# A compile worker has no one to warn, and puts its own function here.
give: Callable[[Notice], None] = warn_once
