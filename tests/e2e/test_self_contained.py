"""Which tests the Python adapter takes to look at nothing of the project's."""

import ast
import runpy

import pytest
from harness import REPOSITORY

Module = runpy.run_path(REPOSITORY / "adapters/python/killrate_adapter/self_contained.py")["Module"]
HEAD = """
import json, logging, pytest
from unittest.mock import Mock, patch
from cart import LIMIT
from . import sibling
from cart import *
CASES = [LIMIT]
FILLED = []
def setup_module(): FILLED.append(LIMIT)
def own(prices): return sum(prices)
def through_helper(): return LIMIT
"""


def is_self_contained(test):
    tree = ast.parse(HEAD + test)
    return Module(tree).is_self_contained(tree.body[-1])


@pytest.mark.parametrize(
    "test",
    [
        "def test(): assert own([1]) == json.loads('1')",
        "def test(): assert Mock(a=1).a == 1",
        "def test(self): self.assertEqual([n for n in range(1)], [0])",
        "def test():\n    import re\n    with pytest.raises(re.error): re.compile('(')",
        "@pytest.mark.parametrize('a, b', [(1, 1)], ids=['one'])\ndef test(a, b): assert a == b",
    ],
)
def test_only_its_own_file_and_plain_libraries(test):
    assert is_self_contained(test)


@pytest.mark.parametrize(
    "test",
    [
        "def test(): assert LIMIT == 3",
        "def test(): assert sibling.LIMIT == 3",
        "def test(): assert FROM_THE_STAR == 3",
        "def test(): assert FILLED == [3]",
        "def test(): assert through_helper() == 3",
        "def test(limit): assert limit == 3",
        "def test(self): assert self.limit == 3",
        "def test(self): self.assertValidCart()",
        "def test():\n    import cart as c\n    assert c.LIMIT == 3",
        "def test(): assert pytest.importorskip('cart').LIMIT == 3",
        "def test(): assert patch('cart.total', autospec=True).start()",
        "def test(): assert logging.getLogger('cart').level == 10",
        "def test(): assert open('cart.py').read()",
        "@pytest.mark.parametrize('a', CASES)\ndef test(a): assert a < 4",
        "@pytest.mark.parametrize('a', [1], indirect=True)\ndef test(a): assert a < 4",
    ],
)
def test_any_way_to_the_project_counts(test):
    assert not is_self_contained(test)
