"""CPU time per mutant beside StrykerJS (on papaparse) and PIT (on Commons CLI), and whether
killrate and StrykerJS name the same catching tests for the mutants that both make."""

import argparse
import contextlib
import ctypes
import json
import os
import re
import resource
import shutil
import subprocess
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import CACHE, CATCHES, KILLRATE, export, timed, viable

PR_SET_CHILD_SUBREAPER = 36

PAPAPARSE_TOOLS = {
    "@stryker-mutator/core": "9.0.1",
    "@stryker-mutator/mocha-runner": "9.0.1",
    "chai": "4.5.0",
    "mocha": "11.7.5",
}
# The sample: the functions that quote a value, and the tests of writing CSV.
PAPAPARSE_LINES, PAPAPARSE_TESTS = "451-486", "Unparse Tests"
PARSER = "src/main/java/org/apache/commons/cli/DefaultParser.java"
CLI_POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>commons-cli</groupId><artifactId>commons-cli</artifactId><version>1.5.0</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
    <project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>
  </properties>
  <dependencies><dependency>
    <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
    <scope>test</scope>
  </dependency></dependencies>
  <build><plugins><plugin>
    <artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version>
    <configuration><includes><include>%s</include></includes></configuration>
  </plugin></plugins></build>
</project>
"""


def call(folder: Path, *command: str) -> str:
    return timed(command, folder).out


def children_cpu() -> float:
    """Seconds used by all processes that have ended, the orphans of other tools among them."""
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_of(work: Callable[[], object]) -> float:
    before = children_cpu()
    work()
    return children_cpu() - before


def cpu_so_far(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def run_killrate(project: Path, source: str, *options: str) -> tuple[float, float, Any]:
    """The CPU time before the first mutant is on disk, the time after, and the matrix."""
    clean = (project / source).read_bytes()
    command = [KILLRATE, "run", "--fresh", "--repeats", "2", "--audit", "0", "--source", source]
    before, fixed = children_cpu(), 0.0
    with tempfile.TemporaryDirectory() as temp:
        env = {**os.environ, "TMPDIR": temp}
        with subprocess.Popen(
            [*command, *options], cwd=project, env=env, stdout=subprocess.DEVNULL
        ) as process:
            while not fixed and process.poll() is None:
                time.sleep(0.1)
                with contextlib.suppress(OSError):
                    copies = Path(temp).glob(f"*/w*/copy/*/{source}")
                    if any(copy.read_bytes() not in (clean, b"") for copy in copies):
                        fixed = cpu_so_far(process.pid)
    if process.returncode:
        raise SystemExit("killrate failed")
    total = children_cpu() - before
    return fixed, total - fixed, export(project)


def show(tool: str, fixed: float, rest: float, mutants: int, timeouts: int) -> None:
    print(
        f"{tool:10} {mutants:4} mutants ({timeouts} time out)  {fixed:6.1f} s on clean code  "
        f"{rest / mutants:6.2f} s a mutant"
    )


def show_ours(fixed: float, rest: float, matrix: Any) -> None:
    mutants = viable(matrix)
    timeouts = sum("timeout" in mutant["cells"].values() for mutant in mutants)
    print(f"{len(matrix['tests'])} tests")
    show("killrate", fixed, rest, len(mutants), timeouts)


def get_papaparse() -> Path:
    project = CACHE / "papaparse-5.5.3"
    if (project / "node_modules").is_dir():
        return project
    with tarfile.open(CACHE / call(CACHE, "npm", "pack", "papaparse@5.5.3").split()[-1]) as tar:
        tar.extractall(CACHE, filter="data")
    shutil.rmtree(project, ignore_errors=True)
    (CACHE / "package").rename(project)
    manifest = json.loads((project / "package.json").read_text())
    manifest["devDependencies"] = PAPAPARSE_TOOLS
    (project / "package.json").write_text(json.dumps(manifest))
    # Node has File but no FileReader, and the browser-only tests look for the first.
    (project / "tests/no-file.js").write_text("delete globalThis.File;\n")
    (project / ".mocharc.json").write_text('{"require": ["tests/no-file.js"]}')
    call(project, "npm", "install", "--ignore-scripts")
    return project


def run_stryker(project: Path, full: bool) -> tuple[float, float, Any]:
    with tempfile.TemporaryDirectory() as temp:
        report, config = Path(temp, "report.json"), Path(temp, "stryker.json")
        settings = {
            "testRunner": "mocha",
            "mochaOptions": {
                "spec": ["tests/node-tests.js", "tests/test-cases.js"],
                "grep": "." if full else PAPAPARSE_TESTS,
            },
            "mutate": ["papaparse.js" if full else f"papaparse.js:{PAPAPARSE_LINES}"],
            "disableBail": True,
            "concurrency": 1,
            "reporters": ["json"],
            "jsonReporter": {"fileName": str(report)},
        }
        config.write_text(json.dumps(settings))
        command = ["node_modules/.bin/stryker", "run", str(config)]
        fixed = cpu_of(lambda: call(project, *command, "--dryRunOnly"))
        total = cpu_of(lambda: call(project, *command))
        return fixed, total - fixed, json.loads(report.read_text())


def essence(text: str) -> str:
    """Code without what StrykerJS changes when it prints an expression."""
    return re.sub(r"[\s()]", "", text).replace("'", '"')


def stryker_text(source: str, mutant: Any) -> str:
    lines = source.splitlines(keepends=True)
    start, end = (
        sum(map(len, lines[: place["line"] - 1])) + place["column"] - 1
        for place in (mutant["location"]["start"], mutant["location"]["end"])
    )
    return essence(source[:start] + mutant["replacement"] + source[end:])


def our_text(source: bytes, mutant: Any) -> str:
    (edit,) = mutant["edits"]
    return essence(source[: edit["start"]].decode() + edit["text"] + source[edit["end"] :].decode())


def compare_catchers(matrix: Any, report: Any, twins: dict[str, Any]) -> None:
    names = {
        test["id"]: " ".join(test["name"].split())
        for file in report["testFiles"].values()
        for test in file["tests"]
    }
    same = 0
    for mutant in matrix["mutants"]:
        twin = twins[mutant["id"]]
        ours = {
            re.sub(r" \[\d+\]$", "", " ".join(test.split(" > ")[1:]))
            for test, outcome in mutant["cells"].items()
            if outcome in CATCHES
        }
        theirs = {names[test] for test in twin.get("killedBy", [])}
        same += ours == theirs
        if ours != theirs:
            print(
                f"  {mutant['id']} (line {mutant['edits'][0]['line']}; StrykerJS: {twin['status']})"
            )
            for tool, only in (("killrate", ours - theirs), ("StrykerJS", theirs - ours)):
                print(f"    only {tool}: {len(only)} {sorted(only)[:3]}")
    print(f"the same catching tests on {same} of {len(matrix['mutants'])} shared mutants")


def javascript(full: bool) -> None:
    project = get_papaparse()
    source = (project / "papaparse.js").read_bytes()
    fixed, rest, report = run_stryker(project, full)
    theirs = report["files"]["papaparse.js"]["mutants"]
    show("StrykerJS", fixed, rest, len(theirs), sum(m["status"] == "Timeout" for m in theirs))
    # StrykerJS names no test for a hang, and killrate waits out each test's: minutes for one.
    compared = [mutant for mutant in theirs if full or mutant["status"] != "Timeout"]
    by_text = {stryker_text(source.decode(), mutant): mutant for mutant in compared}
    listed = json.loads(call(project, KILLRATE, "mutants", "--format", "json"))["mutants"]
    in_source = (mutant for mutant in listed if mutant["edits"][0]["file"] == "papaparse.js")
    texts = {mutant["id"]: our_text(source, mutant) for mutant in in_source}
    twins = {name: by_text[text] for name, text in texts.items() if text in by_text}
    options = [f"--only={name}" for name in twins] + ([] if full else ["--", "-g", PAPAPARSE_TESTS])
    fixed, rest, matrix = run_killrate(project, "papaparse.js", *options)
    show_ours(fixed, rest, matrix)
    compare_catchers(matrix, report, twins)


def get_commons_cli() -> Path:
    project = CACHE / "commons-cli-1.5.0"
    if (project / "src/test").exists():
        return project
    for classifier, part in (("sources", "main"), ("test-sources", "test")):
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
        artifact = f"-Dartifact=commons-cli:commons-cli:1.5.0:jar:{classifier}"
        call(CACHE, "mvn", "-B", goal, artifact, f"-DoutputDirectory={CACHE}")
        with zipfile.ZipFile(CACHE / f"commons-cli-1.5.0-{classifier}.jar") as jar:
            for name in jar.namelist():
                kind = "java" if name.endswith(".java") else "resources"
                if name.startswith("org/"):
                    jar.extract(name, project / "src" / part / kind)
    return project


def java(full: bool) -> None:
    project = get_commons_cli()
    tests = "*Test" if full else "DefaultParserTest"
    (project / "pom.xml").write_text(CLI_POM % tests)
    pit = [
        *("mvn", "-B", "test-compile", "org.pitest:pitest-maven:1.22.1:mutationCoverage"),
        *("-DtargetClasses=org.apache.commons.cli.DefaultParser", f"-DtargetTests=*.{tests}"),
        *("-DfullMutationMatrix=true", "-DoutputFormats=XML"),
    ]
    dry_run = [*pit, "-Dpit.dryRun=true"]
    call(project, *dry_run)  # fetches PIT
    fixed = cpu_of(lambda: call(project, *dry_run))
    total = cpu_of(lambda: call(project, *pit))
    report = (project / "target/pit-reports/mutations.xml").read_text()
    show("PIT", fixed, total - fixed, report.count("<mutation "), report.count("TIMED_OUT"))
    show_ours(*run_killrate(project, PARSER, *(() if full else ("--sample", "20"))))


def main() -> None:
    parts = {"javascript": javascript, "java": java}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="measure one language")
    parser.add_argument(
        "--full", action="store_true", help="every test, and every mutant of the file"
    )
    arguments = parser.parse_args()
    CACHE.mkdir(parents=True, exist_ok=True)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for name, part in parts.items():
        if arguments.only in (None, name):
            print(f"== {name}")
            part(arguments.full)


if __name__ == "__main__":
    main()
