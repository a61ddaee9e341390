"""Go tests share a process on a mutant, and yet each gets the result that it has alone."""

import collections

import pytest
from harness import need

pytestmark = pytest.mark.heavy

CODE = """package p

    import (
        "os"
        "sync"
    )

    var seen = map[int]bool{}
    var limit struct{ most *int }
    var table = func() func() int {
        var once sync.Once
        value := 0
        return func() int { once.Do(func() { value = 6 * 7 }); return value }
    }()

    func Double(n int) int { return n * 2 }
    func Last(all []int) int { return all[len(all)-1] }
    func Check(err error) {
        if err != nil {
            panic(err)
        }
    }
    func Visit(n int) bool {
        before := seen[n]
        seen[n] = true
        delete(seen, n)
        return before
    }
    func SetLimit(most *int) { limit.most = most }
    func Most(fallback int) int {
        if limit.most == nil {
            return fallback + 1
        }
        return *limit.most
    }
    func Lock(path string) bool {
        _, err := os.Stat(path)
        os.WriteFile(path, nil, 0o600)
        os.Remove(path)
        return err != nil
    }
    func Flag() bool {
        before := os.Getenv("FLAG")
        os.Setenv("FLAG", "on")
        os.Unsetenv("FLAG")
        return before == ""
    }
"""
CHECKS = {
    "Double": "Double(3) == 6",
    "DoubleZero": "Double(0) == 0",
    "Last": "Last([]int{1, 2}) == 2",
    "Check": "func() bool { Check(nil); return true }()",
    "Visit": "!Visit(1)",
    "Lock": 'Lock("lock")',
    "Flag": "Flag()",
    "Table": "table() == 42",
    "Most": "Most(1) == 2 || limit.most != nil",
}
HEAD = """package p

    import (
        "fmt"
        "os"
        "testing"
    )

    func check(t *testing.T, holds bool) {
        if !holds {
            t.Error("wrong")
        }
    }
    func note(t *testing.T) {
        if log, err := os.OpenFile(os.Getenv("LOG"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
            fmt.Fprintln(log, os.Getpid(), os.Getenv("KILLRATE_SWITCH") != "", Double(3))
            log.Close()
        }
    }
    func TestSetsLimit(t *testing.T) { n := 5; SetLimit(&n); check(t, Most(1) == 5) }
    func TestParallel(t *testing.T) { t.Parallel(); check(t, Double(2) == 4) }
    func TestUnnamed(*testing.T) { Last([]int{1}) }
    func TestPart(t *testing.T) { t.Run("part", func(t *testing.T) { Last([]int{1}) }) }
    func TestExpectsPanic(t *testing.T) {
        defer func() { check(t, recover() != nil) }()
        func(t *testing.T) { Last(nil) }(t)
    }
    func FuzzDouble(f *testing.F) {
        f.Add(4)
        f.Fuzz(func(t *testing.T, n int) { check(t, Double(n) == n+n) })
    }
"""


def install(project, code, tests):
    need("go")
    files = {"go.mod": "module example.test/p\ngo 1.19", "p.go": code, "p_test.go": tests}
    project.write(files)


def test_cells_are_those_of_tests_that_run_alone(project, tmp_path):
    """With an overlay of the user's own, no test shares a process."""
    tests = "".join(
        f"    func Test{name}{turn}(t *testing.T) {{ check(t, {holds}) }}\n"
        for name, holds in CHECKS.items()
        for turn in "AB"
    )
    noting = "".join(f"    func TestNote{turn}(t *testing.T) {{ note(t) }}\n" for turn in "AB")
    install(project, CODE, HEAD + tests + noting)
    log = tmp_path / "log"
    log.touch()
    project.env["LOG"] = str(log)
    options = "--repeats", 2, "--audit", 0, "--jobs", 1
    shared = project.measure(*options).cells()
    on_mutants = [line for line in log.read_text().splitlines() if not line.endswith(" 6")]
    assert max(collections.Counter(on_mutants).values()) == 2
    assert {"fail", "error"} <= {outcome for row in shared.values() for outcome in row.values()}

    (tmp_path / "overlay.json").write_text("{}")
    log.write_text("")
    alone = project.measure("--fresh", *options, "--", f"-overlay={tmp_path}/overlay.json").cells()
    on_mutants = [line for line in log.read_text().splitlines() if not line.endswith(" 6")]
    assert max(collections.Counter(on_mutants).values()) == 1
    assert shared == alone


def test_mutant_that_is_red_only_after_another_test_is_no_survivor(project):
    code = """package p

        var depth int

        func Enter() int {
            before := depth
            depth = 1
            reset()
            return before
        }
        func reset() { depth = 0 }
    """
    test = "func Test%s(t *testing.T) { if Enter() != 0 { t.Error() } }\n"
    install(project, code, 'package p\nimport "testing"\n' + test % "A" + test % "B")
    run = project.killrate("run", "--repeats", 2, "--audit", 0, "--operators", "remove-call")
    assert "only after other tests" in run.stderr
    assert list(project.export().statuses().values()) == ["unknown"]


def test_a_test_gets_no_kill_from_the_clean_up_that_a_red_one_missed(project):
    code = "package p\nfunc Total(a, b, c int) int { return a*2 + b*3 + c*5 + 7 }\n"
    tests = """package p

        import ("log"; "testing")

        func TestTotal(t *testing.T) {
            log.SetPrefix("total")
            if Total(1, 2, 3) != 30 { t.FailNow() }
            log.SetPrefix("")
        }
        func TestPrefix(t *testing.T) {
            Total(1, 1, 1)
            if log.Prefix() != "" { t.FailNow() }
        }
    """
    install(project, code, tests)
    catches = project.measure("--repeats", 2).catches()
    assert len(catches) > 5
    assert all(tests == ["example.test/p::TestTotal"] for tests in catches.values())
