"""Which tests the Python adapter takes to check no value, going by their source."""

import importlib
import runpy
import sys

import pytest
from harness import REPOSITORY


@pytest.mark.parametrize(
    ("check", "is_weak"),
    [
        ("True", True),
        ("x is not None", True),
        ("isinstance(x, int) and x is not None", True),
        ("x or not x", True),
        ("x > 1 or True", True),
        ("x == x", True),
        ("x == 1", False),
        ("x is not None and x > 1", False),
        ("x or not y", False),
        ("x or 0", False),
        ("x == y", False),
        ("Point() == Point()", False),
    ],
)
def test_a_check_is_weak_if_no_value_can_fail_it(check, is_weak, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(REPOSITORY / "adapters/python")
    path = tmp_path / "test_it.py"
    path.write_text(f"def test(x, y):\n    assert {check}\n")
    describe = importlib.import_module("killrate_adapter.checks").describe
    assert describe(runpy.run_path(str(path))["test"], reads_source=True)["weak"] is is_weak
