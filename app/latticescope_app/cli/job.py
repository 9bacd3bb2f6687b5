"""What a command tells `batch`, so that it works on a file and on a folder alike."""

from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What the flags come to, for images or for clouds."""

    settings: Mapping[str, Any]  # with the files that the flags name, all that a result depends on
    formats: Sequence[str]  # the suffixes that a result may have
    usual_format: str
    kept_formats: Sequence[str] = ()  # an input of one of these gives a result of its own
    partners: Mapping[str, Sequence[str]] = field(default_factory=dict)  # flags that may name a folder, and its types


@dataclass(frozen=True)
class Job:
    name: str
    terms: Callable[[Namespace, bool], Terms]  # given whether it is for clouds. Raises `UsageError` if it cannot be
    apply: Callable[[Namespace], Sequence[str]]  # to one file. Returns the lines to print
    # For a batch: given an input, an output and the settings, it may write what `apply` would, and says if it did.
    shortcut: Callable[[str, Path, Mapping[str, Any]], bool] | None = None
    # For a batch: given what `apply` returned for each file, and how many files had no turn, a line about them all.
    summary: Callable[[Sequence[Sequence[str]], int], str] | None = None
