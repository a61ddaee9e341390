"""Each verdict, on a real pytest suite, whatever its settings and fixtures."""

import socket

import pytest

CART = """
    LIMIT = 3

    def total(prices, discount=0):
        if discount < 0:
            raise ValueError("negative")
        return sum(prices) - discount

    def first(names):
        return names[0]
"""
STRONG = "import cart\ndef test_total():\n    assert cart.total([2, 3], 1) == 4\n"


def short(verdicts):
    return {name.split("::")[-1]: verdict for name, verdict in verdicts.items()}


def test_every_verdict_and_reason(project):
    project.write(
        {
            "cart.py": CART,
            "test_cart.py": """
                import os, time, pytest, cart
                seen = []
                def test_strong():
                    seen.append(1)
                    assert cart.total([2, 3]) == 5 and cart.total([2], 1) == 1
                def test_constant(): assert cart.LIMIT == 3
                def test_true(): assert True
                def test_not_none(): assert cart.total([2, 3]) is not None
                def test_type(): assert isinstance(cart.total([2, 3]), int)
                def test_no_assertion(): cart.total([2, 3])
                def test_only_catcher(): cart.first(["a"])
                def test_slow():
                    time.sleep(0.3)
                    assert cart.total([]) == 0
                def test_broken(): assert cart.total([1]) == 2
                def test_hash(): assert int(os.environ["PYTHONHASHSEED"]) != 3
                def test_set_order(): assert list({"ash", "elm"}) == ["ash", "elm"]
                def test_needs_the_first(): assert seen
                @pytest.mark.skip
                def test_skipped(): pass
                @pytest.mark.xfail
                def test_expected_to_fail(): assert cart.total([1]) == 7
            """,
            "helper.py": "def nothing():\n    pass\n",
            "test_helper.py": "import helper\ndef test_unmutated(): helper.nothing()\n",
        }
    )
    matrix = project.measure("--budget-ms", "250")
    verdicts = short(matrix.verdicts())
    assert verdicts.pop("test_set_order").startswith("QUARANTINE")
    assert verdicts == {
        "test_strong": "KEEP",
        "test_constant": "KEEP",
        "test_true": "TAUTOLOGY/no-code",
        "test_not_none": "TAUTOLOGY",
        "test_type": "TAUTOLOGY",
        "test_no_assertion": "TAUTOLOGY",
        "test_only_catcher": "KEEP/only-catcher",
        "test_slow": "DEFER",
        "test_broken": "QUARANTINE/broken",
        "test_hash": "QUARANTINE/flaky",
        "test_needs_the_first": "UNMEASURED/order-dependent",
        "test_skipped": "UNMEASURED/skipped",
        "test_expected_to_fail": "UNMEASURED/skipped",
        "test_unmutated": "UNMEASURED/unreached",
    }
    assert matrix.tests["test_cart.py::test_hash"]["stability"] == 0.8
    assert matrix.tests["test_cart.py::test_broken"]["kills"] == 0
    why = project.killrate("why", "test_broken").stdout
    assert "QUARANTINE (broken)" in why
    assert "assert 1 == 2" in why


def test_a_value_that_only_passes_through_can_be_killed(project):
    project.write(
        {
            "box.py": """
                import json
                class Box:
                    def __init__(self, size):
                        self.size = size
                        self.owner = None
                def parse(text):
                    return json.loads(text)
                def same(thing):
                    return thing
                def limits():
                    return (None, None)
                def request(count, text):
                    body = {"count": count}
                    body["text"] = text
                    return body
                def both(html, text):
                    return html, text
                def send(api, title, parent):
                    api(title=title, parent=parent)
                def label(code):
                    return f"status {code}"
            """,
            "test_box.py": """
                from unittest.mock import MagicMock
                from box import Box, both, label, limits, parse, request, same, send
                BOX, MOCK = Box(1), MagicMock()
                def test_size(): assert Box(3).size == 3
                def test_parse(): assert parse('{"a": 1}') == {"a": 1}
                def test_parse_type(): assert isinstance(parse('{"a": 1}'), dict)
                def test_object(): assert same(BOX) is BOX
                def test_object_type(): assert isinstance(same(BOX), Box)
                def test_mock(): assert same(MOCK) == MOCK
                def test_none(): assert same(None) is None
                def test_part(): assert "world" in same("hello world")
                def test_entry(): assert request(5, "a")["count"] == 5
                def test_item(): assert request(5, "a")["text"] == "a"
                def test_element(): assert "hello" in both("<p>hello</p>", "hello")[1]
                def test_key(): assert same({"a": {"b": 1}})["a"]["b"] == 1
                def test_dict_type(): assert isinstance(same({"a": 1}), dict)
                def test_format(): assert "429" in label(429)
                def test_unset(): assert Box(1).owner is None
                def test_keyword():
                    api = MagicMock()
                    send(api, "a", 7)
                    assert api.call_args.kwargs["parent"] == 7
                def test_text_type(): assert isinstance(same("hello"), str)
                def test_pair():
                    low, high = limits()
                    assert low is None
            """,
        }
    )
    assert short(project.measure("--repeats", "2").verdicts()) == {
        "test_size": "KEEP",
        "test_parse": "KEEP",
        "test_parse_type": "TAUTOLOGY",
        "test_object": "KEEP",
        "test_object_type": "TAUTOLOGY",
        "test_mock": "KEEP",
        "test_none": "KEEP",
        "test_part": "KEEP",
        "test_entry": "KEEP",
        "test_item": "KEEP",
        "test_element": "KEEP",
        "test_key": "KEEP",
        "test_dict_type": "TAUTOLOGY",
        "test_format": "KEEP",
        "test_unset": "KEEP",
        "test_keyword": "KEEP",
        "test_text_type": "TAUTOLOGY",
        "test_pair": "KEEP",
    }


def test_checks_for_none_escaping_and_forwarding_can_kill(project):
    project.write(
        {
            "lib.py": """
                from html import escape
                def find(items, key):
                    for item in items:
                        return item
                    return None
                def shown(text):
                    yield escape(text),
                def forward(target, **options):
                    target(**options)
            """,
            "test_lib.py": """
                import lib
                def test_absent(): assert lib.find([], "a") is None
                def test_present(): assert lib.find([object()], "a") is not None
                def test_escaped(): assert "<" not in next(lib.shown("<b>"))[0]
                def test_forwarded():
                    seen = []
                    lib.forward(lambda size=0: seen.append(size), size=2)
                    assert seen != [0]
            """,
        }
    )
    matrix = project.measure("--repeats", "2")
    assert [test["kills"] > 0 for test in matrix.tests.values()] == [True] * 4


def test_hypothesis_gives_the_same_matrix_twice(project):
    project.write(
        {
            "cart.py": CART,
            "test_cart.py": """
                import time, cart
                from hypothesis import given, settings, strategies as st
                @settings(deadline=1, max_examples=4)
                @given(st.integers(0, 3), st.integers(0, 3))
                def test_total(price, discount):
                    time.sleep(0.003)
                    assert cart.total([price], discount) == price - discount
            """,
        }
    )
    options = ["--repeats", "2", "--operators", "off-by-one,arithmetic", "--fresh"]
    first = project.measure(*options)
    assert first.verdicts() == {"test_cart.py::test_total": "KEEP"}
    assert project.measure(*options).cells() == first.cells()
    assert project.measure(*options, "--engine", "reference").cells() == first.cells()
    assert not (project.root / ".hypothesis").exists()


def test_plugins_in_the_settings_change_nothing(project):
    project.write(
        {
            "cart.py": CART,
            "test_cart.py": STRONG
            + "import os\nran = []\n"
            + "def test_first(): ran.append(1); assert cart.total([1]) == 1\n"
            + "def test_second(): assert ran\n"
            + "tries = []\ndef test_on_retry(): tries.append(1); assert len(tries) > 1\n",
        }
    )
    options = ["--repeats", "3", "--operators", "arithmetic,return-none"]
    plain = project.measure(*options)
    del project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    addopts = "-x --lf --cov=cart --cov-fail-under=100 -n 2 --reruns 3 --randomly-seed=4"
    project.write({"pytest.ini": f"[pytest]\naddopts = {addopts}\n"})
    configured = project.measure(*options)
    assert configured.cells() == plain.cells()
    assert configured.verdicts() == plain.verdicts()
    assert short(plain.verdicts())["test_on_retry"] == "QUARANTINE/broken"


def test_a_fixed_port_and_database_file_drop_the_run_to_one_job(project, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    project.write(
        {
            "cart.py": CART,
            "conftest.py": f"""
                import os, socket, sqlite3, time, pytest
                @pytest.fixture(scope="session")
                def service():
                    with socket.socket() as listener:
                        listener.bind(("127.0.0.1", {port}))
                        listener.listen()
                        db = sqlite3.connect({str(tmp_path / "fixed.db")!r})
                        db.execute("create table rows (n)")
                        time.sleep(0.4)
                        yield db
                        db.execute("drop table rows")
            """,
            "test_cart.py": """
                import cart
                def test_total(service): assert cart.total([2, 3], 1) == 4
                def test_nothing(service): cart.total([2], 1)
            """,
        }
    )
    result = project.killrate(
        "run",
        "-j2",
        "--audit",
        "0",
        "--repeats",
        "4",
        "--operators",
        "arithmetic",
        "--budget-ms",
        "300",
    )
    matrix = project.export()
    assert short(matrix.verdicts()) == {
        "test_total": "KEEP",
        "test_nothing": "UNMEASURED/thin-evidence",
    }
    assert ("drops to one job" in result.stderr) == (matrix.run["jobs"] == 1)
    assert matrix.tests["test_cart.py::test_total"]["setup_ms"] >= 400


@pytest.mark.parametrize("install", ["pth", "finder", "pythonpath"])
def test_the_mutant_is_what_loads_however_the_project_is_installed(project, tmp_path, install):
    project.write(
        {
            "src/shop/__init__.py": "",
            "src/shop/__main__.py": "from shop.cart import total\nprint(total([2, 3], 1))\n",
            "src/shop/cart.py": CART,
            "tests/test_shop.py": """
                import os, subprocess, sys
                from shop import cart
                def child(**options):
                    return subprocess.check_output([sys.executable, "-m", "shop"], **options)
                def test_direct(): assert cart.total([2, 3], 1) == 4
                def test_child(): assert child() == b"4\\n"
                def test_cleared(monkeypatch):
                    monkeypatch.setattr(os, "environ", {})
                    assert cart.total([2, 3], 1) == 4
            """,
        }
    )
    site, source = tmp_path / "site", project.root / "src"
    site.mkdir()
    hooks = {
        "pth": f"import sys; sys.path.append({str(source)!r})",
        "finder": "import sys, importlib.machinery as m\n"
        "class Finder:\n"
        "    def find_spec(name, path=None, target=None):\n"
        f"        return m.PathFinder.find_spec(name, [{str(source)!r}] * (name == 'shop'))\n"
        "sys.meta_path.append(Finder)",
        "pythonpath": "",
    }
    (site / "sitecustomize.py").write_text(hooks[install])
    project.env["PYTHONPATH"] = f"{site}:{source}" if install == "pythonpath" else str(site)
    (caught,) = project.measure("--repeats", "2", "--operators", "binary").catches().values()
    assert [name.split("::")[1] for name in caught] == ["test_child", "test_cleared", "test_direct"]


def test_tests_that_load_the_users_own_copy_are_refused(project):
    project.write(
        {
            "cart.py": CART,
            "test_cart.py": f"import sys\nsys.path.insert(0, {str(project.root)!r})\n{STRONG}",
        }
    )
    assert "not killrate's copy" in project.killrate("run", code=2).stderr


def test_settings_above_the_temporary_folder_do_not_leak_in(project):
    project.write({"cart.py": CART, "test_cart.py": STRONG})
    (project.temp / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    assert project.measure("--repeats", "2", "--operators", "binary").verdicts() == {
        "test_cart.py::test_total": "KEEP"
    }


def test_a_check_on_a_returned_iterator_kills_and_one_on_its_type_does_not(project):
    project.write(
        {
            "lib.py": "from itertools import chain\ndef join(a):\n    return chain(*a)\n",
            "test_a.py": """
                import itertools, lib
                def test_items(): assert list(lib.join([[1], [2]])) == [1, 2]
                def test_type(): assert isinstance(lib.join([[1]]), itertools.chain)
            """,
        }
    )
    matrix = project.measure("--repeats", "2", "--operators", "return-value")
    assert list(matrix.verdicts().values()) == ["KEEP", "TAUTOLOGY"]


def test_a_check_that_a_class_has_its_mixin_kills(project):
    project.write(
        {
            "lib.py": "class SaveMixin:\n    save = print\nclass Client(SaveMixin, dict): ...\n",
            "test_a.py": "import lib\ndef test_api(): assert hasattr(lib.Client(), 'save')\n",
        }
    )
    assert project.measure("--repeats", "2").verdicts() == {"test_a.py::test_api": "KEEP"}
