"""Each way of calling that Python makes faster once it is common. In some releases, such as 3.11.2
and 3.13.0, one of them then gets past the frame evaluator."""

from __future__ import annotations

from typing import Any, Iterator

FUNCTIONS = 10  # that `call_all` enters, itself among them


class _Plain:
    def __init__(self) -> None:
        pass

    def __getitem__(self, key: int) -> None:
        pass

    def method(self, value: int = 0) -> None:
        pass

    @property
    def value(self) -> None:
        pass


class _Asked:
    def __getattribute__(self, name: str) -> None:
        pass


def _inner() -> Iterator[None]:
    yield


def _outer() -> Iterator[None]:
    yield from _inner()


def _exact(value: Any) -> None:
    pass


def _loose(*values: Any, **named: Any) -> None:
    pass


def call_all() -> None:
    plain = _Plain()
    plain.method()
    for _ in _outer():
        _exact((plain[0], plain.value, _Asked().value))
    _loose(*(1,), name=2)
