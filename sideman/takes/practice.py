"""Reviewing the library's takes."""

from collections.abc import Iterator

from sideman.takes.library import Library, Problem
from sideman.takes.take import Take


def review_pending(library: Library) -> Iterator[Take | Problem]:
    takes, problems = library.listing()
    yield from problems
    yield from (take for take in takes if not take.reviewed)
