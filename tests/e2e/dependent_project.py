"""A project that grows at random. Each test checks that an expression is 0, and the expressions
come to depend on the project in more and more ways. Each way has a change that breaks it."""

import os

from gating import append, edit

HOLE = "(0)"  # stands for 0 in code, and may be replaced by anything that is 0
HEAD = "import functools, importlib, inspect, os, pathlib, subprocess, sys\n"
START = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "pytest.ini": "[pytest]\npythonpath = .\ntestpaths = tests\n",
    "README.md": "Prose.\n",
    "requirements/test.txt": "dependency==0\n",
    "tests/conftest.py": "import pytest\n",
    "tests/test_smoke.py": "def test_smoke():\n    pass\n",
}


class Dependent:
    def __init__(self, project):
        self.project = project.write(START)
        self.count = 0
        self.breakers = []  # each is the name of a way, and a function that makes the change
        self.holes = []  # each is a file, and a line of it that has a HOLE
        self.site = project.root.parent / "site"
        self.site.mkdir()
        project.env["PYTHONPATH"] = str(self.site)
        project.env["PYTHONDONTWRITEBYTECODE"] = "1"
        project.commit()

    def install(self):
        """Does what a package manager would with the pin."""
        version = (self.project.root / "requirements/test.txt").read_text().split("==")[1]
        (self.site / "dependency.py").write_text(f"VERSION = {version}")

    def name(self):
        self.count += 1
        return f"n{self.count}"

    def module(self, text):
        """Makes one, and gives an expression for it."""
        name = self.name()
        self.project.write({f"app/{name}.py": HEAD + text})
        return f"app/{name}.py", f"__import__('app.{name}').{name}"

    def breaks(self, path, old, new):
        return lambda: edit(self.project, path, old, new)

    def code(self, text, use, old=HOLE, new="(1)"):
        path, module = self.module(text)
        if HOLE in text:
            self.holes.append((path, next(line for line in text.splitlines() if HOLE in line)))
        return use.replace("@", module), self.breaks(path, old, new)

    def data(self, ending):
        path = f"data/{self.name()}{ending}"
        self.project.write({path: "0"})
        return f"int(open('{path}').read())", self.breaks(path, "0", "1")

    def listed(self, change):
        folder = f"data/{self.name()}"
        self.project.write({f"{folder}/one.md": "", f"{folder}/two.py": ""})
        return f"(len(os.listdir('{folder}')) - 2)", lambda: change(self.project.root / folder)

    def link(self):
        folder = self.project.root / "data" / self.name()
        self.project.write({f"{folder}/zero.md": "0", f"{folder}/one.md": "1"})
        os.symlink("zero.md", folder / "link.md")

        def retarget():
            (folder / "link.md").unlink()
            os.symlink("one.md", folder / "link.md")

        return f"int(open('data/{folder.name}/link.md').read())", retarget

    def submodule(self):
        name = self.name()
        source = self.project.root.parent / name
        source.mkdir()
        for count in range(2):
            (source / f"{count}.txt").touch()
            for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "more"]):
                self.project.git("-C", source, *command)
        self.project.git("-c", "protocol.file.allow=always", "submodule", "add", source, name)
        move = ("-C", name, "checkout", "-q", "HEAD~")
        return f"(not os.path.exists('{name}/1.txt'))", lambda: self.project.git(*move)

    def set_by_a_test_file(self, path):
        _, module = self.module("VALUE = 0\n")
        return f"{module}.VALUE", lambda: append(self.project, path, f"{module}.VALUE = 1\n")

    def script(self):
        path, _ = self.module("def main():\n    return 0\n\nsys.exit(main())\n")
        use = f"subprocess.call([sys.executable, '-S', '{path}'])"
        return use, self.breaks(path, "return 0", "return 1")

    def ways(self):
        code, spare = self.code, "def f():\n    return 0\n\ndef spare(a):\n    return a\n"
        return {
            "function": lambda: code("def f():\n    return (0)\n", "@.f()"),
            "cached": lambda: code("@functools.cache\ndef f():\n    return (0)\n", "@.f()"),
            "constant": lambda: code("VALUE = (0)\n", "@.VALUE"),
            "at import": lambda: code("def f():\n    return (0)\n\nVALUE = f()\n", "@.VALUE"),
            "default": lambda: code("def f(a=(0)):\n    return a\n", "@.f()"),
            "signature": lambda: code(spare, "(@.spare.__code__.co_argcount - 1)", "(a)", "(a, b)"),
            "docstring": lambda: code('def f():\n    "0"\n', "int(@.f.__doc__)", '"0"', '"1"'),
            "generator": lambda: code("def f():\n    yield 1\n", "(@.f() == 1)", "yield", "return"),
            "does not compile": lambda: code(spare, "@.f()", "return a", "nonlocal a"),
            "source as data": lambda: code(
                spare, "open(@.__file__).read().count('#')", "n a", "n a #"
            ),
            "data": lambda: self.data(".json"),
            "prose as data": lambda: self.data(".md"),
            "new file": lambda: self.listed(lambda folder: (folder / "new.md").touch()),
            "deleted file": lambda: self.listed(lambda folder: (folder / "two.py").unlink()),
            "link": self.link,
            "submodule": self.submodule,
            "pin": lambda: (
                "__import__('dependency').VERSION",
                self.breaks("requirements/test.txt", "==0", "==1"),
            ),
            "new test file": lambda: self.set_by_a_test_file("tests/test_a_new_file.py"),
            "other test file": lambda: self.set_by_a_test_file("tests/test_smoke.py"),
            "subprocess": self.script,
        }

    def add_test(self, way):
        """Returns its id."""
        use, breaker = self.ways()[way]()
        self.breakers.append((way, breaker))
        name = self.name()
        path = f"tests/test_{name}.py"
        self.project.write({path: f"{HEAD}\ndef test_it():\n    assert {use} == 0\n"})
        return f"{path}::test_it"

    def refactor(self, random):
        """Makes some code depend on something new, and keeps the tests green."""
        path, line = self.holes.pop(random.randrange(len(self.holes)))
        way = random.choice(list(self.ways()))
        use, breaker = self.ways()[way]()
        new = line.replace(HOLE, f"(0) + {use}", 1)
        edit(self.project, path, line, new)
        self.holes.append((path, new))
        self.breakers.append((f"{way}, behind {path}", breaker))
