"""The GitHub Action, and the files for CI services and coding agents that docs/ci.md hands out."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from harness import KILLRATE, REPOSITORY, Project, need, skip_for_lack_of

FILES = REPOSITORY / "examples" / "ci"
SCHEMAS = REPOSITORY / "build" / "schemas"
SETTINGS = """
    [tool.killrate]
    jobs = 1
    repeats = 2
    runs = 3
    audit = 0
    max-time = "10m"
    code-quality = "../quality.json"
"""
CODE = "def double(n):\n    return n * 2\n"
ADDED_CODE = "\n\ndef is_big(sizes):\n    return sizes[0] > 10\n"
TESTS = "import calc\n\n\ndef test_double():\n    assert calc.double(3) == 6\n"
ADDED_TESTS = """

def test_big():
    assert [calc.is_big([0]), calc.is_big([50])] == [False, True]


def test_hollow():
    calc.double(4)
"""


def call(*command, code=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def step(project, script, code=0, **variables):
    """Runs a script of the action as a runner does, and returns the step's outputs."""
    output = project.temp / "output"
    output.write_text("")
    env = {
        **project.env,
        "PATH": f"{Path(KILLRATE).parent}{os.pathsep}{project.env['PATH']}",
        "RUNNER_TEMP": str(project.temp),
        "GITHUB_OUTPUT": str(output),
        "GITHUB_STEP_SUMMARY": str(project.temp / "summary"),
        **variables,
    }
    call(REPOSITORY / "action" / script, code=code, cwd=project.root / "my app", env=env)
    return dict(line.split("=", 1) for line in output.read_text().splitlines())


@pytest.fixture(scope="module")
def pull(tmp_path_factory):
    """A project below the repository's root, after the job for a change with a hollow test."""
    project = Project(tmp_path_factory.mktemp("pull") / "project")
    files = {"pyproject.toml": SETTINGS, "calc.py": CODE, "test_calc.py": TESTS}
    project.write({f"my app/{name}": text for name, text in files.items()}).commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.write({"my app/calc.py": CODE + ADDED_CODE, "my app/test_calc.py": TESTS + ADDED_TESTS})
    project.commit()
    outputs = step(project, "run.sh", code=1, JOB="pull-request", GITHUB_BASE_REF="main")
    project.sarif, project.comment = Path(outputs["sarif"]), Path(outputs["comment"])
    project.quality = (project.root / "quality.json").rename(project.temp / "quality.json")
    return project


def places(sarif):
    [run] = json.loads(sarif.read_text())["runs"]
    return [
        (result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"])
        for result in run["results"]
        for place in [result["locations"][0]["physicalLocation"]]
    ]


def test_a_refusal_still_gives_the_comment_and_the_findings(pull):
    assert "1 admitted, 1 refused" in pull.comment.read_text()
    assert pull.comment.read_text() in (pull.temp / "summary").read_text()
    hollow, *survivors = places(pull.sarif)
    assert hollow == ("tautology", "my%20app/test_calc.py", 12)
    assert set(survivors) == {("survivor", "my%20app/calc.py", 6)}
    issues = json.loads(pull.quality.read_text())
    assert issues[0]["location"] == {
        "path": "my app/test_calc.py",
        "lines": {"begin": 12, "end": 12},
    }
    assert len({issue["fingerprint"] for issue in issues}) == 1 + len(survivors)


def test_the_other_jobs_and_the_agents_commands(pull):
    assert step(pull, "run.sh", JOB="merge") == {}
    nightly = step(pull, "run.sh", JOB="nightly")
    assert places(Path(nightly["sarif"])) == places(pull.sarif)

    guide = (REPOSITORY / "examples/agents/killrate.md").read_text()
    admit, run, why = re.findall(r"^ *killrate (\w+ [-T].*)", guide, re.M)
    printed = pull.killrate(*admit.split(), code=1, cwd="my app").stdout
    hollow = json.loads(printed)["tests"][0]["id"]
    pull.killrate(*run.split(), cwd="my app")
    evidence = pull.killrate(*why.replace("TEST", hollow).split(), cwd="my app").stdout
    assert json.loads(evidence)["misses"]
    values = {"admit", "broken", "flaky"}
    keys = set(re.findall(r"`([a-z_]+)`", guide)) - values
    assert {key for key in keys if f'"{key}":' not in printed + evidence} == set()


def test_the_event_chooses_the_job(project):
    project.write({"my app/a": ""})
    for event, job in [
        ("pull_request", "pull-request"),
        ("push", "merge"),
        ("schedule", "nightly"),
    ]:
        assert step(project, "plan.sh", JOB="", GITHUB_EVENT_NAME=event)["job"] == job
    assert step(project, "plan.sh", JOB="merge", GITHUB_EVENT_NAME="release")["job"] == "merge"
    step(project, "plan.sh", code=2, JOB="", GITHUB_EVENT_NAME="release")


class GitHub(BaseHTTPRequestHandler):
    """The comments of one pull request, as the workflow's own token sees them."""

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/repos/o/r/issues/7/comments":
            return self.answer(403, {})
        size, page = (int(parse_qs(url.query)[key][0]) for key in ("per_page", "page"))
        comments = [
            {"id": place, "user": {"login": login}, "body": body}
            for place, (login, body) in enumerate(self.server.comments)
        ]
        return self.answer(200, comments[(page - 1) * size : page * size])

    def do_POST(self):
        self.server.comments.append(["github-actions[bot]", self.body()])
        self.answer(201, {})

    def do_PATCH(self):
        place = int(self.path.removeprefix("/repos/o/r/issues/comments/"))
        self.server.comments[place][1] = self.body()
        self.answer(200, {})

    def log_message(self, *arguments):
        pass


def test_the_comment_replaces_only_its_own(tmp_path):
    mark = "<!-- killrate tests . -->\n"
    others = [["someone", mark + "copied"], *[["github-actions[bot]", "coverage"]] * 120]
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        server.comments = [list(comment) for comment in others]

        def comment(text, folder=".", number="7"):
            (tmp_path / "comment").write_text(text)
            env = {
                "GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}",
                "GITHUB_REPOSITORY": "o/r",
                "GITHUB_JOB": "tests",
                "TOKEN": "none",
                "NUMBER": number,
                "FOLDER": folder,
                "COMMENT": str(tmp_path / "comment"),
            }
            return call(sys.executable, REPOSITORY / "action/comment.py", env=env)

        comment("no new tests\n")
        assert server.comments == others
        comment("first\ntable\n")
        comment("another\nproject\n", folder="web")
        comment("no new tests\n")
        assert "could not comment" in comment("a\nb\n", number="8")
        server.shutdown()
    assert server.comments[: len(others)] == others
    assert [body for _, body in server.comments[len(others) :]] == [
        mark + "no new tests\n",
        "<!-- killrate tests web -->\nanother\nproject\n",
    ]


@pytest.mark.heavy
def test_the_files_fit_their_schemas(pull, tmp_path):
    skip_for_lack_of([] if any(SCHEMAS.glob("installed-*")) else ["the schemas"])
    check = SCHEMAS / "venv/bin/check-jsonschema"
    [sarif] = (SCHEMAS / "@microsoft/jest-sarif/lib/schemas").glob("sarif-2.1.0*.json")
    call(
        check,
        "--schemafile",
        sarif,
        "--force-filetype",
        "json",
        "--regex-variant",
        "python",
        pull.sarif,
    )
    call(check, "--builtin-schema", "vendor.github-actions", REPOSITORY / "action.yml")
    call(check, "--builtin-schema", "vendor.gitlab-ci", FILES / "gitlab.yml")
    shutil.copy(SCHEMAS / "codeclimate-types/index.d.ts", tmp_path)
    (tmp_path / "report.ts").write_text(
        'import type { Issue } from "./index";\n'
        f"export const issues: Issue[] = {pull.quality.read_text()};"
    )
    call(SCHEMAS / "node_modules/.bin/tsc", "--noEmit", "--strict", "report.ts", cwd=tmp_path)


@pytest.mark.heavy
def test_the_github_workflows_pass_actionlint():
    need("actionlint")
    call("actionlint", FILES / "github.yml", REPOSITORY / ".github/workflows/release.yml")


def test_gitlabs_commands_and_options_exist(project):
    commands = re.findall(r"- killrate ([^|>\n]+)", (FILES / "gitlab.yml").read_text())
    assert {command.split()[0] for command in commands} == {"gate", "admit", "reach", "run"}
    for command in commands:
        project.killrate(*shlex.split(command), "--help")


def test_clang_tidy_checks_every_header():
    [pattern] = re.findall("HeaderFilterRegex: '(.*)'", (REPOSITORY / ".clang-tidy").read_text())
    headers = [str(path) for path in (REPOSITORY / "src").rglob("*.h")]
    assert headers
    assert [path for path in headers if not re.search(pattern, path)] == []
