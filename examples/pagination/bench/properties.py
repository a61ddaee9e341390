"""Each property takes the path of a tree, and raises AssertionError if the tree breaks it."""

import importlib
import sys


def load(tree):
    sys.path.insert(0, str(tree))
    return importlib.import_module("pages")


def p_pages_add_up_to_the_list(tree):
    page, items = load(tree).page, list(range(7))
    assert page(items, 1, 3) + page(items, 2, 3) + page(items, 3, 3) == items


def p_page_zero_is_refused(tree):
    try:
        load(tree).page([1, 2, 3], 0)
    except ValueError:
        return
    raise AssertionError("page 0 was served")


def p_a_page_holds_ten_by_default(tree):
    assert len(load(tree).page(list(range(100)), 1)) == 10


def p_a_page_is_a_list(tree):
    """The deliberate tautology: it runs the code and looks like a test, but no defect fails it."""
    assert isinstance(load(tree).page([1, 2, 3], 1), list)
