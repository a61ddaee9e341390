"""A build folder holds nothing of one mutant when the next is built."""

import pytest
from harness import need
from test_compiled import only, pick

COPIED_HEADER = {
    "lib/calc.h": """
        #define FACTOR 2
        static inline int scale(int n) { return FACTOR * n; }
        static inline long distance(char *from, char *to) { return to - from; }
        int add(int n);
    """,
    "calc.c": '#include "calc.h"\nint add(int n) { return n + 1; }\n',
    "tests/run.c": """
        #include "calc.h"
        int main(int argc, char **argv) { return argc > 1 ? add(1) != 2 : scale(3) != 6; }
    """,
}
BUILDS = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.16)
        project(calc C)
        file(COPY lib/calc.h DESTINATION include)
        add_executable(run tests/run.c calc.c)
        target_include_directories(run PRIVATE ${CMAKE_BINARY_DIR}/include)
        enable_testing()
        add_test(NAME adds COMMAND run add)
        add_test(NAME scales COMMAND run)
    """,
    "meson.build": """
        project('calc', 'c')
        run_command('sh', '-c', 'cp $MESON_SOURCE_ROOT/lib/calc.h $MESON_BUILD_ROOT', check: true)
        run = executable('run', 'tests/run.c', 'calc.c')
        test('adds', run, args: 'add')
        test('scales', run)
    """,
}


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize(("tool", "build"), [("cmake", "CMakeLists.txt"), ("meson", "meson.build")])
def test_a_header_that_the_configuration_copies_has_each_mutant_in_turn(
    project, tool, build, engine
):
    need(tool, "ninja", "cc")
    project.write({**COPIED_HEADER, build: BUILDS[build]})
    add, scale, broken = pick(
        project, ("add", "binary", "-"), ("scale", "binary", ""), ("distance", "binary", "")
    )
    planted = project.mutations("lib/calc.h", factor=("FACTOR 2", "FACTOR 3"))
    chosen = only([add, scale, broken, "factor"])
    options = ("--engine", engine, "--repeats", 1, "--jobs", 1, "--generate", *planted, *chosen)
    run = project.killrate("run", "--audit", 0, *options)
    assert "each mutant gets a build of its own" not in run.stderr
    matrix = project.export()
    assert matrix.catches() == {add: ["adds"], scale: ["scales"], "factor": ["scales"], broken: []}
    assert matrix.statuses()[broken] == "unviable"


def test_a_build_that_spoils_its_folder_makes_no_other_mutant_unviable(project):
    need("cmake", "cc")
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(calc C)
                add_custom_target(spoil sh ${CMAKE_SOURCE_DIR}/spoil.sh ${CMAKE_SOURCE_DIR}/calc.c)
                add_executable(run calc.c)
                add_dependencies(run spoil)
                enable_testing()
                add_test(NAME adds COMMAND run)
            """,
            "spoil.sh": 'test ! -f spoilt && { ! grep -q WRONG "$1" || touch spoilt; }\n',
            "calc.c": "int main(void) { return 2 + 3 != 5; }\n",
        }
    )
    changes = {name: ("3", f"{n} /* WRONG */") for n, name in enumerate(["a", "b", "c"])}
    matrix = project.measure("--repeats", 1, "--jobs", 1, *project.mutations("calc.c", **changes))
    assert matrix.catches() == {name: ["adds"] for name in changes}


def test_a_test_that_builds_the_project_is_skipped_and_stays_in_the_gate(project):
    need("cmake", "cc")
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(calc C)
                add_executable(run tests/run.c calc.c)
                add_executable(wrong EXCLUDE_FROM_ALL tests/wrong.c)
                enable_testing()
                add_test(builds ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target run)
                add_test(refuses ${CMAKE_COMMAND} --build . --target wrong)
                add_test(adds run)
                set_tests_properties(refuses PROPERTIES WILL_FAIL ON)
                set_tests_properties(adds PROPERTIES DEPENDS builds)
            """,
            "calc.c": "int add(int n) { return n + 1; }\n",
            "tests/run.c": "int add(int n);\nint main(void) { return add(1) != 2; }\n",
            "tests/wrong.c": "#error on purpose\n",
        }
    )
    skipped = dict.fromkeys(["builds", "refuses"], "UNMEASURED/skipped")
    assert project.measure("--repeats", 2).verdicts() == {"adds": "KEEP", **skipped}
    project.write({"tests/wrong.c": "int main(void) { return 0; }\n"})
    project.killrate("gate", code=1)
