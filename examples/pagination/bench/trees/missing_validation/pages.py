"""Cuts a list into pages, numbered from 1."""

from __future__ import annotations


def page(items: list[int], number: int, size: int = 10) -> list[int]:
    start = (number - 1) * size
    return items[start : start + size]
