"""One small program in each language, with the tests `checks` and `bystander`.

`value()` returns `act(0)`, which is 1. `act(1)` is 2, `act(2)` ends the process, and `act(3)` never
returns. Loading runs `load(0)`, and `load(1)` fails. Only `checks` calls `value()`.
"""

import json
from dataclasses import dataclass, field, replace

from harness import REPOSITORY


@dataclass
class Subject:
    source: str  # the file with `act(0)`
    files: dict
    programs: tuple = ()
    loader: str = ""  # the file with `load(0)`, if it is another
    options: dict = field(default_factory=dict)
    switches: bool = False
    unloaded: str = "load-error"  # what a failure while loading is reported as


PYTHON = """
    import os
    def act(mode):
        if mode == 2:
            os.abort()
        while mode == 3:
            pass
        return mode + 1
    def value():
        return act(0)
"""
PYTHON_LOAD = """
    def load(mode):
        return 1 / (1 - mode)
    LOADED = load(0)
"""
PYTEST = Subject(
    "calc.py",
    {
        "calc.py": PYTHON + PYTHON_LOAD,
        "test_calc.py": """
            import calc
            def test_checks():
                assert calc.value() == 1
            def test_bystander():
                assert calc.LOADED
        """,
    },
)
CASES = """
    import unittest
    import calc
    class Calc(unittest.TestCase):
        def test_checks(self):
            self.assertEqual(calc.value(), 1)
        def test_bystander(self):
            self.assertTrue(calc.LOADED)
"""
UNITTEST = Subject(
    "calc.py", {**PYTEST.files, "test_calc.py": CASES}, options={"runner": "unittest"}
)
DJANGO = Subject(
    "calc.py",
    {
        **UNITTEST.files,
        "manage.py": """
            from django.conf import settings
            from django.core.management import execute_from_command_line
            settings.configure()
            execute_from_command_line()
        """,
    },
)
PROPERTIES = Subject(
    "bench/trees/clean/calc.py",
    {
        "bench/trees/clean/calc.py": PYTHON,
        "bench/properties.py": PYTHON_LOAD
        + """
    import runpy
    def p_checks(tree):
        assert runpy.run_path(str(tree / "calc.py"))["value"]() == 1
    def p_bystander(tree):
        assert LOADED
    """,
    },
    loader="bench/properties.py",
)
CTEST = Subject(
    "calc.c",
    {
        # The programs are left among the sources, and find their library by its absolute path.
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.16)
            project(calc C)
            set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/bin)
            add_library(calc SHARED calc.c)
            add_executable(check check.c)
            target_link_libraries(check calc)
            enable_testing()
            add_test(NAME checks COMMAND check)
            add_test(NAME bystander COMMAND check nothing)
        """,
        "calc.c": """
            #include <signal.h>
            static int act(volatile int mode)
            {
                if (mode == 2)
                    raise(SIGSEGV);
                while (mode == 3)
                    continue;
                return mode + 1;
            }
            int value(void)
            {
                return act(0);
            }
            static int load(int mode)
            {
                return mode && raise(SIGSEGV);
            }
            __attribute__((constructor)) static void start(void)
            {
                load(0);
            }
        """,
        "check.c": """
            int value(void);
            int main(int argc, char **argv) { return argc == 1 && value() != 1; }
        """,
    },
    ("cmake", "cc"),
    switches=True,
    unloaded="crash",  # a program that is one test does not say when its test begins
)
GO = Subject(
    "calc.go",
    {
        "go.mod": "module example.test/calc\n\ngo 1.19\n",
        "calc.go": """
            package calc
            import "syscall"
            func act(mode int) int {
                if mode == 2 {
                    syscall.Kill(syscall.Getpid(), syscall.SIGKILL)
                }
                for mode >= 2 {
                }
                return mode + 1
            }
            func Value() int {
                return act(0)
            }
            func load(mode int) int {
                return 1 / (1 - mode)
            }
            func init() {
                load(0)
            }
        """,
        "calc_test.go": """
            package calc
            import "testing"
            func TestChecks(t *testing.T) { if Value() != 1 { t.Fail() } }
            func TestBystander(t *testing.T) {}
        """,
    },
    ("go",),
    switches=True,
)
CARGO = Subject(
    "src/lib.rs",
    {
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
        "[lib]\ndoctest = false\n",
        "src/lib.rs": """
            fn act(mode: i32) -> i32 {
                if mode == 2 {
                    std::process::abort();
                }
                while mode == 3 {}
                mode + 1
            }
            pub fn value() -> i32 {
                act(0)
            }
            fn load(mode: i32) {
                act(2 * mode);
            }
            extern "C" fn start() {
                load(0);
            }
            #[used]
            #[link_section = ".init_array"]
            static START: extern "C" fn() = start;
            #[test]
            fn checks() { assert_eq!(value(), 1); }
            #[test]
            fn bystander() {}
        """,
    },
    ("cargo",),
    switches=True,
)


def javascript(script, preamble):
    files = {
        "package.json": json.dumps({"scripts": {"test": script}}),
        "calc.js": """
            function act(mode) {
              if (mode === 2) process.kill(process.pid, "SIGKILL");
              while (mode >= 2);
              return mode + 1;
            }
            function load(mode) {
              if (mode) throw new Error("cannot load");
            }
            load(0);
            exports.value = () => act(0);
        """,
        "test/calc.test.js": f"""
            {preamble}
            it("checks", () => assert.equal(calc.value(), 1));
            it("bystander", () => assert.equal(typeof calc.value, "function"));
        """,
    }
    return Subject("calc.js", files, ("node",))


REQUIRE = 'const assert = require("node:assert"), calc = require("../calc.js");'
EXPECT = """const calc = require("../calc.js");
            const assert = { equal: (a, b) => expect(a).toBe(b) };"""
IMPORT = 'import assert from "node:assert"; import calc from "../calc.js";'
MAVEN = Subject(
    "src/main/java/Calc.java",
    {
        "pom.xml": (REPOSITORY / "tests/projects/cart_java/pom.xml").read_text(),
        "src/main/java/Calc.java": """
            class Calc {
                static int act(int mode) {
                    if (mode == 2) Runtime.getRuntime().halt(9);
                    while (mode == 3) {}
                    return mode + 1;
                }
                static int value() { return act(0); }
                static int load(int mode) { return 1 / (1 - mode); }
                static int loaded = load(0);
            }
        """,
        "src/test/java/CalcTest.java": """
            import static org.junit.jupiter.api.Assertions.assertEquals;
            import org.junit.jupiter.api.Test;
            class CalcTest {
                static int loaded = Calc.loaded;
                @Test void checks() { assertEquals(1, Calc.value()); }
                @Test void bystander() { assertEquals(1, loaded); }
            }
        """,
    },
    ("mvn", "javac"),
    switches=True,
    unloaded="error",  # a class is initialised once its first test has begun
)
GRADLE = replace(
    MAVEN,
    files={
        **{name: text for name, text in MAVEN.files.items() if name != "pom.xml"},
        "build.gradle": """
            plugins { id 'java' }
            repositories { mavenCentral() }
            dependencies {
                testImplementation 'org.junit.jupiter:junit-jupiter:5.14.4'
                testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
            }
            test { useJUnitPlatform() }
        """,
    },
    programs=("gradle", "javac"),
)
COMMAND = Subject(
    "calc.sh",
    {
        # The build turns "act(0)" into "act 0".
        "build.sh": r"sed 's/(\([0-9]\))/ \1/' calc.sh > built.sh && sh -n built.sh",
        "calc.sh": """
            act() {
                [ $1 != 2 ] || kill -SEGV $$
                while [ $1 = 3 ]; do :; done
                result=$(($1 + 1))
            }
            value() { act(0); }
            load() { return $1; }
            load(0)
        """,
        "run.sh": """
            echo "${1:-all}" >> "${RUNS:-/dev/null}"
            sleep "${PAUSE:-0}"
            checks() { value; [ $result = 1 ]; }
            bystander() { true; }
            if . ./built.sh; then
                for name in ${1:-checks bystander}; do
                    $name && red= || red='<failure/>' code=1
                    cases="$cases<testcase name='$name'>$red</testcase>"
                done
            else
                cases="<testcase name='loading'><error/></testcase>" code=1
            fi
            echo "<testsuite>$cases</testsuite>" > report.xml
            exit ${code:-0}
        """,
    },
    options={
        "build-command": "sh build.sh",
        "test-command": "sh run.sh {test}",
        "results": "junit:report.xml",
    },
)
SUBJECTS = {
    "pytest": PYTEST,
    "unittest": UNITTEST,
    "django": DJANGO,
    "properties": PROPERTIES,
    "ctest": CTEST,
    "command": COMMAND,
    "go": GO,
    "cargo": CARGO,
    "node": javascript("node --test", f'{REQUIRE} const {{ it }} = require("node:test");'),
    "jest": javascript("jest", EXPECT),
    "vitest": javascript("vitest run", f'{IMPORT} import {{ it }} from "vitest";'),
    "mocha": javascript("mocha", REQUIRE),
    "maven": MAVEN,
    "gradle": GRADLE,
}
