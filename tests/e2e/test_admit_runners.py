"""One change to one slow suite, which admit must judge alike under every runner."""

import json
import re
from dataclasses import dataclass, replace

import pytest
from gating import append, edit
from harness import REPOSITORY, need, need_libraries, node_modules
from subjects import SUBJECTS

pytestmark = pytest.mark.heavy


@dataclass
class Suite:
    """In `test` and `check`, the words in capitals are replaced."""

    source: str
    files: dict  # all but the tests; TESTS stands where those of that file go
    own: str  # the file of tests that the change edits
    test: str
    check: str
    pause: str  # sleeps for four seconds unless the file $KILLRATE_TEST_LOG is there, and makes it
    call: str = "CALL;"
    programs: tuple = ()
    libraries: tuple = ()

    def tests(self, **bodies):
        texts = (self.test.replace("NAME", n).replace("BODY", b) for n, b in bodies.items())
        return "\n".join(texts)

    def checks(self, call, value):
        return self.check.replace("CALL", call).replace("VALUE", str(value))

    def calls(self, call):
        return self.call.replace("CALL", call)


def product(signature):
    """Three functions. The signature has NAME, and takes n."""
    values = {"total": "n * 4", "spare": "n - 100", "fee": "n + 5"}
    return "".join(
        f"{signature.replace('NAME', name)} {{\n    return {value};\n}}\n"
        for name, value in values.items()
    )


GO = Suite(
    "shop.go",
    {
        "go.mod": "module x\n\ngo 1.20\n",
        "shop.go": "package shop\n" + product("func NAME(n int) int") + "var Fee = fee\n",
        "shop_test.go": 'package shop\nimport "testing"\nTESTS\n',
        "slow/slow_test.go": 'package slow\nimport ("os"; "testing"; "time"; shop "x")\n'
        "var fee = shop.Fee\nTESTS\n",
    },
    "shop_test.go",
    "func Test_NAME(t *testing.T) {\n\tBODY\n}",
    "if CALL != VALUE { t.Fail() }",
    'log := os.Getenv("KILLRATE_TEST_LOG")\n'
    "if _, err := os.Stat(log); err != nil { time.Sleep(4 * time.Second); os.Create(log) }\n",
    programs=("go",),
)
CARGO = Suite(
    "src/shop.rs",
    {
        "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "mod shop;\npub use shop::*;\n",
        "src/shop.rs": product("pub fn NAME(n: i32) -> i32")
        + "#[cfg(test)]\nmod tests {\nuse super::*;\nTESTS\n}\n",
        "tests/all/main.rs": "mod slow;\n",
        "tests/all/slow.rs": "use x::*;\nTESTS\n",
    },
    "src/shop.rs",
    "#[test]\nfn test_NAME() {\n    BODY\n}",
    "assert_eq!(CALL, VALUE);",
    'let log = std::env::var("KILLRATE_TEST_LOG").unwrap();\n'
    "if std::fs::File::create_new(log).is_ok() "
    "{ std::thread::sleep(std::time::Duration::from_secs(4)); }\n",
    programs=("cargo",),
)


def cpp(package, library, header, test, check):
    head = f"#include <{header}>\n#include <fcntl.h>\n#include <unistd.h>\n"
    head += "int total(int), spare(int), fee(int);\nTESTS\n"
    files = {
        "CMakeLists.txt": f"""
            cmake_minimum_required(VERSION 3.16)
            project(x CXX)
            find_package({package} REQUIRED)
            add_library(shop src/shop.cpp)
            add_executable(check tests/shop.cpp tests/slow.cpp)
            target_link_libraries(check shop {library})
            enable_testing()
            add_test(NAME check COMMAND check)
        """,
        "src/shop.cpp": product("int NAME(int n)"),
        "tests/shop.cpp": head,
        "tests/slow.cpp": head,
    }
    pause = 'if (open(getenv("KILLRATE_TEST_LOG"), O_CREAT | O_EXCL, 0600) >= 0) sleep(4);\n'
    test += "\n{\n    BODY\n}"
    needs = {"programs": ("cmake", "c++"), "libraries": (package,)}
    return Suite("src/shop.cpp", files, "tests/shop.cpp", test, check, pause, **needs)


def javascript(script, head=""):
    head += 'const assert = require("node:assert"), fs = require("node:fs");\n'
    head += 'const { total, spare, fee } = require("../shop.js");\nTESTS\n'
    files = {
        "package.json": json.dumps({"scripts": {"test": script}}),
        "shop.js": product("function NAME(n)") + "module.exports = { total, spare, fee };\n",
        "test/shop.test.js": head,
        "test/slow.test.js": head,
    }
    pause = "const log = process.env.KILLRATE_TEST_LOG;\nif (!fs.existsSync(log)) "
    pause += "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4000);\n"
    pause += 'fs.writeFileSync(log, "");\n'
    test = 'it("test_NAME", () => {\n  BODY\n});'
    check = "assert.equal(CALL, VALUE);"
    return Suite("shop.js", files, "test/shop.test.js", test, check, pause, programs=("node",))


VITEST = javascript("vitest run --globals")
JUNIT = "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.Test;\n"
PYTEST_FILE = "import os, time\nfrom shop import *\nclass TestIt:\nTESTS\n"
SUITES = {
    "pytest": Suite(
        "shop.py",
        {
            "pytest.ini": "[pytest]\npythonpath = .\n",
            "shop.py": product("def NAME(n):").replace(" {", "").replace("}", ""),
            "tests/test_shop.py": PYTEST_FILE,
            "tests/test_slow.py": PYTEST_FILE,
        },
        "tests/test_shop.py",
        "    def test_NAME(self):\n        BODY",
        "assert CALL == VALUE",
        'log = os.environ["KILLRATE_TEST_LOG"]; time.sleep(4 * (not os.path.exists(log))); '
        'open(log, "w").close(); ',
    ),
    "go": GO,
    "cargo": CARGO,
    "gtest": cpp(
        "GTest",
        "GTest::gtest_main",
        "gtest/gtest.h",
        "TEST(Shop, test_NAME)",
        "EXPECT_EQ(CALL, VALUE);",
    ),
    "catch2": cpp(
        "Catch2",
        "Catch2::Catch2WithMain",
        "catch2/catch.hpp",
        'TEST_CASE("test_NAME")',
        "CHECK(CALL == VALUE);",
    ),
    "node": javascript("node --test", 'const { it } = require("node:test");\n'),
    "mocha": javascript("mocha --timeout 9000"),
    "jest": javascript("jest"),
    "vitest": replace(
        VITEST,
        files={
            name: text.replace(
                "const { total, spare, fee } = require",
                "const { total, spare, fee } = await import",
            )
            for name, text in VITEST.files.items()
        },
    ),
    "maven": Suite(
        "src/main/java/Shop.java",
        {
            "pom.xml": (REPOSITORY / "tests/projects/cart_java/pom.xml").read_text(),
            "src/main/java/Shop.java": f"class Shop {{\n{product('static int NAME(int n)')}}}\n",
            "src/test/java/ShopTest.java": JUNIT + "class ShopTest extends Shop {\nTESTS\n}\n",
            "src/test/java/SlowTest.java": JUNIT + "class SlowTest extends Shop {\nTESTS\n}\n",
        },
        "src/test/java/ShopTest.java",
        "@Test\nvoid test_NAME() throws Exception {\n    BODY\n}",
        "assertEquals(VALUE, CALL);",
        'if (new java.io.File(System.getenv("KILLRATE_TEST_LOG")).createNewFile()) '
        "Thread.sleep(4000);\n",
    ),
}


def install(project, name, request):
    """Commits the suite. Returns it, and the file that shows that its slow test has run."""
    suite, log = SUITES[name], project.root.parent / "log"
    need(*suite.programs)
    need_libraries(*suite.libraries)
    if name == "maven":
        request.getfixturevalue("maven")
    if name in ("mocha", "jest", "vitest"):
        (project.root / "node_modules").symlink_to(node_modules())
    own = suite.tests(total=suite.checks("total(3)", 12), spare=suite.checks("spare(500)", 400))
    slow = suite.tests(slow=suite.pause + suite.checks("fee(1)", 6))
    project.env["KILLRATE_TEST_LOG"] = str(log)
    for path, text in suite.files.items():
        project.write({path: text.replace("TESTS", own if path == suite.own else slow)})
    project.commit()
    return suite, log


def change(project, suite):
    """Weakens a test, adds two before the others, and edits a line that nothing checks then."""
    first = suite.tests(total=suite.checks("total(3)", 12))
    added = suite.tests(fee=suite.checks("fee(2)", 7), idle=suite.calls("total(1)"))
    edit(project, suite.source, "n - 100", "n - 99")
    edit(project, suite.own, suite.checks("spare(500)", 400), suite.calls("spare(500)"))
    edit(project, suite.own, first, f"{added}\n{first}")


def verdicts(tests):
    return {re.search(r"test_([a-z]+)\W*$", t["id"].lower())[1]: t["verdict"] for t in tests}


def check_answer(project, suite):
    result = project.json("admit", "--since", "HEAD", "--runs", "3", "--max-time", "5m", code=1)
    assert verdicts(result["tests"]) == {"fee": "KEEP", "idle": "TAUTOLOGY"}
    assert verdicts(result["edited"]) == {"spare": "TAUTOLOGY"}
    assert [line["file"] for line in result["uncaught"]] == [suite.source]
    return result


@pytest.mark.parametrize("name", SUITES)
def test_without_a_store(project, name, request):
    suite, _ = install(project, name, request)
    change(project, suite)
    check_answer(project, suite)


@pytest.mark.parametrize("name", SUITES)
def test_with_a_store_the_other_file_does_not_run(project, name, request):
    suite, log = install(project, name, request)
    project.killrate("run", "--quick", "--audit", "0", "--repeats", "1", "--jobs", "1")
    stored = project.export()
    assert stored.run["suite_ms"] > 3000
    log.unlink()
    change(project, suite)
    result = check_answer(project, suite)
    assert not log.exists() and project.export().cells() == stored.cells()
    # The test that did not run catches all that the new one does.
    assert [test["only_catches"] for test in result["tests"]] == [[], []]


def base_class(project, suite):
    project.write(
        {"src/test/java/Rules.java": JUNIT + "abstract class Rules extends Shop {\nTESTS\n}"}
    )
    edit(project, "src/test/java/SlowTest.java", "extends Shop", "extends Rules")
    return "src/test/java/Rules.java"


def shared_function(project, suite):
    head = suite.files["test/shop.test.js"]
    project.write(
        {
            "test/lib/rules.js": head.replace("../", "../../").replace(
                "TESTS", "exports.add = () => {\nTESTS\n};"
            )
        }
    )
    edit(project, "test/slow.test.js", 'it("', 'require("./lib/rules.js").add();\nit("')
    return "test/lib/rules.js"


def mixin(project, suite):
    project.write({"tests/rules.py": "from shop import *\nclass Rules:\nTESTS\n"})
    edit(
        project,
        "tests/test_slow.py",
        "class TestIt:",
        "from rules import Rules\nclass TestIt(Rules):",
    )
    return "tests/rules.py"


@pytest.mark.parametrize("stored", [False, True], ids=["no-store", "store"])
@pytest.mark.parametrize(
    ("name", "share"), [("pytest", mixin), ("mocha", shared_function), ("maven", base_class)]
)
def test_a_file_that_is_not_changed_takes_over_tests(project, request, name, share, stored):
    suite, _ = install(project, name, request)
    path, old = share(project, suite), suite.tests(old=suite.checks("fee(3)", 8))
    edit(project, path, "TESTS", old)
    project.commit()
    if stored:
        project.killrate("run", "--quick", "--audit", "0", "--repeats", "1", "--jobs", "1")
    edit(project, path, old, suite.tests(old=suite.calls("fee(3)"), new=suite.calls("total(1)")))
    result = project.json("admit", "--since", "HEAD", "--runs", "2", "--max-time", "5m", code=1)
    assert verdicts(result["tests"]) == {"new": "TAUTOLOGY"}
    assert verdicts(result["edited"]) == {"old": "TAUTOLOGY"}


@pytest.mark.parametrize("name", ["go", "gtest"])
def test_a_test_that_came_after_the_stored_run_is_not_new(project, request, name):
    suite, _ = install(project, name, request)
    project.killrate("run", "--quick", "--audit", "0", "--repeats", "1", "--jobs", "1")
    (other,) = (path for path in suite.files if "slow" in path)
    append(project, other, suite.tests(merged=suite.calls("fee(1)")) + "\n")
    project.commit()
    change(project, suite)
    result = project.json("admit", "--since", "HEAD", "--runs", "2", "--max-time", "5m", code=1)
    assert verdicts(result["tests"]) == {"fee": "KEEP", "idle": "TAUTOLOGY"}


def test_of_the_base_only_the_rust_targets_that_may_gain_a_test_are_built(project, request):
    suite, _ = install(project, "cargo", request)
    log, rustc = project.temp / "compiled", project.temp / "rustc.sh"
    rustc.write_text(f'#!/bin/sh\necho "$PWD $*" >> {log}\nexec rustc "$@"\n')
    rustc.chmod(0o755)
    project.env["RUSTC"] = str(rustc)
    project.killrate("run", "--quick", "--audit", "0", "--repeats", "1", "--jobs", "1")
    merged = suite.tests(merged=suite.calls("fee(1)"))
    edit(project, suite.own, "use super::*;", f"use super::*;\n{merged}")
    project.commit()
    change(project, suite)
    check_answer(project, suite)
    at_base = re.findall(r"/pristine --crate-name (\w+)", log.read_text())
    assert at_base == ["x"]


def test_a_doctest_that_only_moves_is_neither_new_nor_edited(project):
    need("cargo")

    def example(body):
        return f"/// ```\n/// {body}\n/// ```\n"

    total = "pub fn total(n: i32) -> i32 {\n    n * 4\n}\n"
    old, spare = example("assert_eq!(x::total(3), 12);"), example("assert_eq!(x::spare(), 1);")
    library = f"{old}{total}{spare}pub fn spare() -> i32 {{\n    1\n}}\n"
    project.write({"Cargo.toml": CARGO.files["Cargo.toml"], "src/lib.rs": library}).commit()
    edit(project, "src/lib.rs", old, f"{example('x::total(1);')}///\n{old}")
    edit(project, "src/lib.rs", "    1\n", "    2 - 1\n")
    result = project.json("admit", "--since", "HEAD", "--runs", "2", "--max-time", "5m", code=1)
    assert [test["id"] for test in result["tests"]] == ["src/lib.rs - total (line 1)"]
    assert result["edited"] == []


def test_a_c_program_counts_as_edited_with_its_file(project):
    need("cmake", "cc")
    project.write(SUBJECTS["ctest"].files)
    edit(project, "CMakeLists.txt", "add_test(NAME bystander COMMAND check nothing)", "")
    project.commit()
    edit(project, "check.c", "value() != 1", "value() != value()")
    result = project.json("admit", "--since", "HEAD", "--max-time", "5m")
    assert [test["id"] for test in result["edited"]] == ["checks"]
