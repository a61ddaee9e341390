"""Measures Java projects: the whole matrix beside PIT's, or what `run --quick` costs and judges."""

from __future__ import annotations

import argparse
import contextlib
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from harness import (
    KILLRATE,
    adopt_orphans,
    children_cpu_s,
    empty_store,
    export,
    judged_share,
    print_table,
    timed,
    viable,
)

POM = "{http://maven.apache.org/POM/4.0.0}"
PIT = "org.pitest:pitest-maven:1.22.1:mutationCoverage"
PIT_FOR_JUNIT_5 = f"""
<plugin xmlns="{POM[1:-1]}">
  <groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>1.22.1</version>
  <dependencies><dependency>
    <groupId>org.pitest</groupId><artifactId>pitest-junit5-plugin</artifactId>
    <version>1.2.3</version>
  </dependency></dependencies>
</plugin>"""


def cpu_s(folder: Path, *command: str | Path, codes: Sequence[int] = (0,)) -> float:
    before = children_cpu_s()
    usage = timed(command, folder, codes=codes)
    for line in usage.err.splitlines():
        if line.startswith("warning: "):
            print(line, flush=True)
    return children_cpu_s() - before


@contextlib.contextmanager
def copy_of(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as temp:
        yield Path(shutil.copytree(folder, Path(temp, folder.name), symlinks=True))


def add_pit_for_junit_5(pom: Path) -> None:
    ElementTree.register_namespace("", POM[1:-1])
    tree = ElementTree.parse(pom)
    node = tree.getroot()
    for name in "build", "plugins":
        child = node.find(POM + name)
        node = ElementTree.SubElement(node, POM + name) if child is None else child
    node.append(ElementTree.fromstring(PIT_FOR_JUNIT_5))
    tree.write(pom)


def beside_pit(folder: Path, options: argparse.Namespace) -> bool:
    """Both tools start from the sources, and all that they do is counted."""
    is_junit_5 = "junit-jupiter" in (folder / "pom.xml").read_text()
    store = empty_store(folder.name)
    run = ("run", "--store", str(store), f"--jobs={options.jobs}", "--", *options.passed)
    our_s = cpu_s(folder, KILLRATE, *run)
    matrix = export(folder, "--store", store)
    ours = viable(matrix)
    our_hangs = sum("timeout" in mutant["cells"].values() for mutant in ours)
    print(f"{len(matrix['tests'])} tests; killrate took {our_s:.0f} s; {matrix['run']}", flush=True)
    with copy_of(folder) as copy:
        if is_junit_5:
            add_pit_for_junit_5(copy / "pom.xml")
        settings = ("-DfullMutationMatrix=true", "-DoutputFormats=XML", f"-Dthreads={options.jobs}")
        pit_s = cpu_s(copy, "mvn", "-B", "test-compile", PIT, *settings, *options.passed)
        theirs = ElementTree.parse(copy / "target/pit-reports/mutations.xml").getroot()
    pit_hangs = sum(mutant.get("status") == "TIMED_OUT" for mutant in theirs)
    rows = [("PIT", len(theirs), pit_hangs, pit_s), ("killrate", len(ours), our_hangs, our_s)]
    print_table(
        ["tool", "mutants", "that hang", "CPU", "for each mutant"],
        [(tool, n, hangs, f"{s:.0f} s", f"{s / n:.3f} s") for tool, n, hangs, s in rows],
    )
    ratio, target = (our_s / len(ours)) / (pit_s / len(theirs)), 0.5 if is_junit_5 else 1
    print(f"\nkillrate takes {ratio:.2f} of PIT's CPU for each mutant; the target is {target}.")
    return ratio <= target and not matrix["run"]["audit_disagreed"]


def suite_time_s(folder: Path, passed: Sequence[str]) -> float:
    """The CPU of the project's own test command, with all compiled. Some tests may fail."""
    with copy_of(folder) as copy:
        if (copy / "pom.xml").exists():
            maven = ("mvn", "-B", "-Dmaven.test.failure.ignore", *passed)
            cpu_s(copy, *maven, "test-compile")
            return cpu_s(copy, *maven, "test")
        gradle = ("./gradlew" if (copy / "gradlew").exists() else "gradle", "--no-daemon", *passed)
        cpu_s(copy, *gradle, "testClasses")
        return cpu_s(copy, *gradle, "test", codes=(0, 1))


def quick(folder: Path, options: argparse.Namespace) -> bool:
    store = empty_store(folder.name)
    suite_s = suite_time_s(folder, options.passed)
    run = (KILLRATE, "run", "--quick", "--store", str(store), f"--jobs={options.jobs}")
    times = cpu_s(folder, *run, "--", *options.passed) / suite_s
    matrix = export(folder, "--store", store)
    judged = judged_share(matrix)
    print(f"{len(matrix['tests'])} tests, {len(viable(matrix))} mutants, {suite_s:.0f} s a suite.")
    rows: list[tuple[str, object, object, bool]] = [
        ("tests with a verdict", f"{judged:.1%}", "90%", judged >= 0.9),
        ("CPU in suite-times", f"{times:.1f}", 10, times <= 10),
    ]
    print_table(["figure", "measured", "target", "met"], rows)
    if options.audit:
        cpu_s(folder, *run, f"--audit={options.audit}", "--", *options.passed)
        matrix = export(folder, "--store", store)
    audited, wrong = matrix["run"]["audited"], matrix["run"]["audit_disagreed"]
    print(f"\n{wrong} of {audited} audited cells are wrong.")
    return all(met for *_, met in rows) and not wrong and audited >= options.audit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("pit", "quick"))
    parser.add_argument("folders", nargs="+", type=Path, help="for pit, of one Maven module each")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--audit", type=int, default=0, help="cells to audit after a quick run")
    parser.add_argument("--passed", type=shlex.split, default=[], help="for Maven or Gradle")
    options = parser.parse_args()
    adopt_orphans()
    missed = []
    for folder in map(Path.resolve, options.folders):
        print(f"\n## {folder.name}\n", flush=True)
        if not (beside_pit if options.measure == "pit" else quick)(folder, options):
            missed.append(folder.name)
    if missed:
        raise SystemExit(f"missed the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
