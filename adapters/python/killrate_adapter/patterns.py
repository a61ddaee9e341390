"""Carries compiled regular expressions from the first clean pass to the fork points."""

from __future__ import annotations

import re
import tokenize
import warnings
from contextlib import suppress

_MOST_PATTERNS = 256  # half of what `re` keeps


def compiled_patterns() -> list[tuple[str, bool, int]]:
    """The regular expressions that were compiled last: the text, whether it is bytes, the flags."""
    return [
        (text.decode("latin-1") if kind is bytes else text, kind is bytes, int(flags))
        for kind, text, flags in list(getattr(re, "_cache", ()))[-_MOST_PATTERNS:]
        if kind in (str, bytes)
    ]


def compile_patterns(patterns: list[tuple[str, bool, int]]) -> None:
    """Fills the cache of `re`, so that no fork has to. One that warns is left to warn again."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for text, is_bytes, flags in patterns:
            with suppress(Exception):
                re.compile(text.encode("latin-1") if is_bytes else text, flags)
    # `inspect` needs this one, whose text depends on the hash seed.
    list(tokenize.generate_tokens(iter(["a\n"]).__next__))
