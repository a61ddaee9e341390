"""Which tests the Python adapter takes to check no value, going by their source."""

import importlib
import runpy
import sys

import pytest
from harness import REPOSITORY


@pytest.fixture
def is_taken_for_weak(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(REPOSITORY / "adapters/python")
    describe = importlib.import_module("killrate_adapter.checks").describe

    def judge(*lines):
        path = tmp_path / "test_it.py"
        path.write_text("\n    ".join(["def test(x, y):", *lines]))
        return describe(runpy.run_path(str(path))["test"], reads_source=True)["weak"]

    return judge


@pytest.mark.parametrize(
    ("check", "is_weak"),
    [
        ("True", True),
        ("x is not None", True),
        ("isinstance(x, int) and x is not None", True),
        ("x or not x", True),
        ("x > 1 or True", True),
        ("x == x", True),
        ("len(x) >= 0", True),
        ("x in (True, False)", True),
        ("len(x) >= 1", False),
        ("x >= 0", False),
        ("x in (0, 1)", False),
        ("x == 1", False),
        ("x != x", False),
        ("x == x < y", False),
        ("x is not None and x > 1", False),
        ("x or not y", False),
        ("x or 0", False),
        ("x == y", False),
        ("Point() == Point()", False),
    ],
)
def test_a_check_is_weak_if_no_value_can_fail_it(is_taken_for_weak, check, is_weak):
    assert is_taken_for_weak(f"assert {check}") is is_weak


@pytest.mark.parametrize(
    ("handler", "is_weak"),
    [
        ("except: pass", True),
        ("except AssertionError: pass", True),
        ("except KeyError: pass", False),
        ("except Exception: raise", False),
        ("except Exception: pytest.fail()", False),
        ("finally: pass", False),
    ],
)
def test_a_check_is_weak_if_the_test_hides_its_failure(is_taken_for_weak, handler, is_weak):
    assert is_taken_for_weak("try: assert x == 1", handler) is is_weak
