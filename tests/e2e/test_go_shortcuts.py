"""The short stack and the early end of a Go program that cannot start change no cell."""

import pytest
from harness import need

pytestmark = pytest.mark.heavy


def install(project, code, tests):
    need("go")
    files = {"go.mod": "module example.test/p\ngo 1.19", "p.go": code, "p_test.go": tests}
    project.write(files)


def by_edit(matrix):
    return {
        (mutant["edits"][0]["line"], mutant["edits"][0]["text"]): {
            test.split("::")[1]: outcome for test, outcome in mutant["cells"].items()
        }
        for mutant in matrix.mutants.values()
    }


def test_deep_recursion_is_no_crash_and_endless_recursion_is_no_hang(project):
    code = """package p

        func Depth(n int) int {
            var frame [1024]byte
            if n == 0 {
                return int(frame[n])
            }
            frame[n%len(frame)] = 1
            return Depth(n - 1) + int(frame[n%len(frame)])
        }
        func Scaled(n int) int { return Depth(n / 400) }
    """
    tests = """package p
        import "testing"
        func TestDeep(t *testing.T) {
            for i := 0; i < 500; i++ {
                t.Run("lengthens a crash's report", func(t *testing.T) { t.Parallel() })
            }
            Depth(100000)
        }
        func TestShallow(t *testing.T) { Depth(3) }
        func TestScaled(t *testing.T) { Scaled(400) }
    """
    install(project, code, tests)
    run = project.killrate("run", "--operators", "binary", "--repeats", 2, "--audit", 0)
    assert "failed in only some clean runs" not in run.stderr
    cells = by_edit(project.export())
    assert cells[9, "+"] == dict.fromkeys(["TestDeep", "TestShallow", "TestScaled"], "crash")
    assert cells[9, "-"] == {}
    assert cells[11, "*"] == {}


def test_a_program_that_fails_as_it_starts_is_not_started_for_each_test(project, tmp_path):
    code = """package p

        import "os"

        var sizes = make([]int, size())

        func size() int {
            log, _ := os.OpenFile(os.Getenv("LOG"), os.O_APPEND|os.O_WRONLY, 0)
            defer log.Close()
            size := 1 + 2
            log.WriteString(map[bool]string{true: "!"}[size < 0])
            return size
        }
    """
    names = [f"Test{number}" for number in range(20)]
    tests = "".join(f"func {name}(t *testing.T) {{}}\n" for name in names)
    install(project, code, f'package p\nimport "testing"\n{tests}')
    (tmp_path / "log").touch()
    project.env["LOG"] = str(tmp_path / "log")
    cells = by_edit(project.measure("--operators", "binary", "--repeats", 2, "--jobs", 1))
    assert cells[10, "-"] == dict.fromkeys(names, "load-error")
    assert 0 < len((tmp_path / "log").read_text()) < len(names) / 2


def test_a_test_does_not_cost_the_time_that_its_parallel_parts_wait_for_others(project):
    need("go")
    part = 't.Run("part", func(t *testing.T) { t.Parallel(); %s })'
    bodies = {
        "Part": part % "check(t)",
        "Group": 't.Run("group", func(t *testing.T) { %s })' % (part % "check(t)"),
        "Nested": part % (part % "check(t)"),
        "Slow": "pause(); check(t)",
        "SlowPart": part % "pause(); check(t)",
        "SlowAfterPart": part % "check(t)" + "; pause()",
    }
    tests = 'package p\nimport ("testing"; "time")\n'
    tests += "func pause() { time.Sleep(600 * time.Millisecond) }\n"
    tests += "func check(t *testing.T) { if !Yes() { t.Error() } }\n"
    for name, body in bodies.items():
        tests += f"func Test{name}(t *testing.T) {{ t.Parallel(); {body} }}\n"
    code = "package p\nfunc Yes() bool { return true }\n"
    project.write({"go.mod": "module p\ngo 1.20\n", "p.go": code, "p_test.go": tests})
    options = "--repeats", 2, "--audit", 0, "--budget-ms", 500, "--operators", "truth"
    assert project.measure(*options, "--", "-parallel=1").verdicts() == {
        f"p::Test{name}": "DEFER" if "Slow" in name else "KEEP" for name in bodies
    }
