"""What src/runners/runner.h promises, for every runner. tests/driver/send_jobs.c sends the jobs."""

import json
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from harness import KILLRATE, need, node_modules
from subjects import COMMAND, SUBJECTS

LIGHT = {"pytest", "unittest", "django", "properties", "ctest", "command"}
MUTANTS = {
    "harmless": ("act(0)", "act(0) "),
    "wrong": ("act(0)", "act(1)"),
    "crashes": ("act(0)", "act(2)"),
    "hangs": ("act(0)", "act(3)"),
    "unloadable": ("load(0)", "load(1)"),
    "unbuilt": ("act(0)", "act(0 0)"),
}
GREEN = {"checks": "pass", "bystander": "pass"}
PATIENT_MS = 120_000


def job(mutant=None, tests=GREEN, **changes):
    return {
        "worker": 0,
        "kind": "tests",
        "isolation": "alone",
        "mutant": list(MUTANTS).index(mutant) if mutant else None,
        "tests": list(tests),
        "limit_ms": PATIENT_MS,
        "startup_ms": PATIENT_MS,
        **changes,
    }


class Driver:
    def __init__(self, process):
        self.process = process
        self.ids = {}

    def exchange(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, f"no answer to {message}"
        return json.loads(line)

    def discover(self, **changes):
        (answer,) = self.exchange([job(tests=[], kind="discover", **changes)])
        results = answer["results"]
        self.ids = {role: test for role in GREEN for test in results if role in test.lower()}
        return results

    def run_at_once(self, *jobs):
        """For each job, "unbuilt" or the outcomes of those of its tests that got one."""
        sent = [{**one, "tests": [self.ids[role] for role in one["tests"]]} for one in jobs]
        return [
            "unbuilt" if answer["unbuilt"] else self.by_role(answer["results"], one["tests"])
            for one, answer in zip(jobs, self.exchange(sent), strict=True)
        ]

    def by_role(self, results, roles):
        return {role: results[self.ids[role]] for role in roles if self.ids[role] in results}

    def run(self, *arguments, **changes):
        return self.run_at_once(job(*arguments, **changes))[0]


def edit_for(project, subject, name):
    old, new = MUTANTS[name]
    file = subject.loader if name == "unloadable" and subject.loader else subject.source
    start = (project.root / file).read_text().index(old)
    edit = {"file": file, "start": start, "end": start + len(old), "text": new}
    return {**edit, "generated": subject.switches}


@contextmanager
def driving(project, subject):
    """Yields a driver, and what the runner's `prepare` found."""
    need(*subject.programs)
    project.write(subject.files)
    with subprocess.Popen(
        [Path(KILLRATE).with_name("send_jobs")],
        cwd=project.root,
        env=project.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        driver = Driver(process)
        mutants = [edit_for(project, subject, name) for name in MUTANTS]
        try:
            yield driver, driver.exchange({"options": subject.options, "mutants": mutants})
        except BaseException:
            process.kill()
            raise
    assert process.returncode == 0


def check_outcomes(driver, subject, isolation):
    def checks(mutant, **changes):
        return driver.run(mutant, ["checks"], isolation=isolation, **changes)

    assert checks("harmless") == {"checks": "pass"}
    assert checks("crashes") == {"checks": "crash"}
    # The command runner cannot tell its start from its test.
    startup_ms = 300 if subject is COMMAND else PATIENT_MS
    assert checks("hangs", limit_ms=300, startup_ms=startup_ms) == {"checks": "timeout"}
    assert checks("unloadable") == {"checks": subject.unloaded}
    assert driver.run("wrong", isolation=isolation) == {**GREEN, "checks": "fail"}


def check_clean_jobs(driver):
    """After a mutant on the same worker, and beside one on the other."""
    wrong = {"checks": "fail"}
    for worker, clean in (0, {"kind": "suite"}), (1, {"kind": "suite"}), (0, {}):
        beside = job("wrong", wrong, isolation="fresh", worker=1 - worker)
        assert driver.run_at_once(job(worker=worker, **clean), beside) == [GREEN, wrong]
    assert driver.run(tests=["checks"], isolation="fresh", worker=1) == {"checks": "pass"}


@pytest.mark.parametrize(
    "runner",
    [
        pytest.param(name, marks=[] if name in LIGHT else [pytest.mark.heavy])
        for name in SUBJECTS
        if name != "gradle"  # its jobs take the same code as Maven's
    ],
)
def test_a_runner_reports_each_outcome_and_keeps_clean_jobs_clean(project, request, runner):
    subject = SUBJECTS[runner]
    if runner in ("jest", "vitest", "mocha"):
        (project.root / "node_modules").symlink_to(node_modules())
    if runner == "maven":
        request.getfixturevalue(runner)
    with driving(project, subject) as (driver, prepared):
        assert prepared == {
            "runner": runner,
            "switched": [0, 1, 2, 3, 4] if subject.switches else [],
            "rejected": [5] if subject.switches else [],
        }
        assert list(driver.discover(worker=1).values()) == ["pass", "pass"]
        check_outcomes(driver, subject, "alone")
        if subject.switches:
            assert driver.run() == GREEN
            check_outcomes(driver, subject, "fresh")
        check_clean_jobs(driver)
        assert driver.run("unbuilt", ["checks"], isolation="fresh") == "unbuilt"
        assert driver.run(isolation="shared") == GREEN


@pytest.mark.parametrize("results", ["exit", "junit:report.xml"])
def test_a_command_may_take_longer_than_the_limit_for_starting(project, results):
    project.env["PAUSE"] = "0.4"
    options = {**COMMAND.options, "test-command": "sh run.sh", "results": results}
    with driving(project, replace(COMMAND, options=options)) as (driver, _):
        assert set(driver.discover(startup_ms=10, limit_ms=10).values()) == {"pass"}


def test_a_command_is_not_run_again_for_the_tests_that_a_crash_hides(project):
    runs = project.temp / "runs"
    project.env["RUNS"] = str(runs)
    with driving(project, COMMAND) as (driver, _):
        driver.discover()
        runs.unlink()
        assert driver.run("crashes", ["checks"], isolation="shared") == {}
        assert driver.run("crashes", ["checks"]) == {"checks": "crash"}
        assert driver.run("crashes", ["bystander"], isolation="shared") == {}
        assert driver.run("crashes", ["bystander"]) == {"bystander": "pass"}
        assert runs.read_text().split() == ["all", "checks", "bystander"]
        assert driver.run("wrong", ["checks"], isolation="shared") == {"checks": "fail"}
        assert driver.run("wrong", ["bystander"], isolation="shared") == {"bystander": "pass"}
