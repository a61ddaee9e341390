"""Code in folders such as tools/ is mutated if it is in use, so that its tests are judged by it."""

import pytest
from harness import need

GO = "package {}\n{}\nfunc One() int {{ return 3 - 2 }}\n".format
SCRIPT = "{}\nexport function one() {{ return 3 - 2; }}\n".format
PYTHON = "{}\ndef one():\n    return 3 - 2\n".format
PROJECTS = {
    "go": {
        "go.mod": "module x\n\ngo 1.20\n",
        "app.go": GO("app", 'import _ "x/tools/used"'),
        "tools/used/a.go": GO("used", 'import _ "x/hack/deep"'),
        "hack/deep/a.go": GO("deep", ""),
        "docs/a.go": GO("docs", ""),
        "docs/a_test.go": "package docs\n",
        "docs/idle.pb.go": GO("docs", ""),
        "tools/idle/a.go": GO("idle", ""),
    },
    "script": {
        "package.json": '{"scripts": {"test": "node --test"}}',
        "app.js": SCRIPT("import './tools/used'; import './dist/idle.js';"),
        "tools/used/index.js": SCRIPT('import "../deep.js";'),
        "tools/deep.ts": SCRIPT(""),
        "scripts/a.js": SCRIPT(""),
        "scripts/a.test.js": "import { one } from './a.js';\n",
        "scripts/idle.js": SCRIPT(""),
        "dist/idle.js": SCRIPT(""),
    },
    "python": {
        "pytest.ini": "",
        "app.py": PYTHON("import tasks"),
        "tasks.py": PYTHON("from tools.deep import one"),
        "tools/deep.py": PYTHON(""),
        "tools/idle.py": PYTHON(""),
    },
}


@pytest.mark.parametrize("language", PROJECTS)
def test_what_the_product_or_a_test_imports_is_mutated(project, language):
    files = PROJECTS[language]
    mutants = project.write(files).json("mutants")["mutants"]
    assert {mutant["edits"][0]["file"] for mutant in mutants} == {
        path for path, text in files.items() if "3 - 2" in text and "idle" not in path
    }


def test_a_test_of_an_unmutated_tool_or_main_is_no_tautology(project):
    need("cmake", "cc")
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(calc C)
                add_executable(calc calc.c)
                add_executable(check tests/check.c tools/count.c)
                enable_testing()
                add_executable(usage usage.c)
                add_test(NAME calculates COMMAND calc now)
                add_test(NAME explains COMMAND usage)
                add_test(NAME counts COMMAND check)
            """,
            "calc.c": "int main(void) { return 2 + 3 != 5; }\n",
            "usage.c": "int main(void) { return 1 - 1; }\n",
            "tools/count.c": "int count(void) { return 1 + 1; }\n",
            "tests/check.c": "int count(void);\nint main(void) { return count() != 2; }\n",
        }
    )
    verdicts = project.measure("--repeats", 1).verdicts()
    unreached = dict.fromkeys(["counts", "explains"], "UNMEASURED/unreached")
    assert verdicts == {"calculates": "KEEP", **unreached}
