"""Cuts a list into pages, numbered from 1."""

from __future__ import annotations


def page(items: list[int], number: int, size: int = 20) -> list[int]:
    if number < 1:
        raise ValueError("pages are numbered from 1")
    start = (number - 1) * size
    return items[start : start + size]
