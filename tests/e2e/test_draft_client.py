"""`draft` against a mock chat server on loopback."""

import json
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from drafting import GOOD, NEW, QUICK, confinement, reasons

KEY = "sk-test/4242-not-a-real-key"
# It breaks the contract, so a reply that holds it is judged without a measurement.
UNRUN = "```python\ndef test_unrun():\n    pass\n```"


def answer(status, body, headers=None, missing=0):
    def send(handler):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        handler.send_response(status)
        for name, value in {"Content-Length": len(data) + missing, **(headers or {})}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(data)

    return send


def says(content, finish="stop"):
    return answer(200, {"choices": [{"message": {"content": content}, "finish_reason": finish}]})


def stall(handler):
    handler.server.stalled.set()
    handler.rfile.read(1)  # until the client hangs up


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((time.monotonic(), self.path, self.headers, body))
        server.script[min(len(server.requests), len(server.script)) - 1](self)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """Plays its script, and then repeats the last step."""

    def __init__(self, project):
        super().__init__(("127.0.0.1", 0), Handler)
        self.project = project
        self.requests = []
        self.stalled = threading.Event()
        url = f"http://127.0.0.1:{self.server_port}/v1"
        project.write({".killrate/config.yaml": f"draft:\n  url: {url}\n  model: tiny\n"}).commit()
        project.write({"paging.py": NEW})
        project.env["KILLRATE_API_KEY"] = KEY
        self.command = "draft", "--since", "HEAD", "--format", "json", *QUICK, *confinement()

    def draft(self, *script, options=(), code=0):
        """Also checks that the key is in no output and no file."""
        self.script = script
        result = self.project.killrate(*self.command, *options, code=code)
        files = [p.read_bytes() for p in self.project.root.parent.rglob("*") if p.is_file()]
        for text in result.stdout.encode(), result.stderr.encode(), *files:
            assert b"4242-not" not in text
        return result


@pytest.fixture
def server(project):
    with Server(project) as running:
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        yield running
        running.shutdown()


def test_code_amid_prose_is_calibrated_and_written(server):
    reply = f"Sure! With {KEY}:\n\n```python\n{GOOD}    # {KEY}\n```\nRun it:\n```sh\npytest\n```"
    result = server.draft(says(reply), options=("-o", "test_new.py", "--max-tokens", "99"))
    assert reasons(json.loads(result.stdout)) == {"test_rounds_up": "kept"}
    assert "def test_rounds_up" in (server.project.root / "test_new.py").read_text()
    [(_, path, headers, body)] = server.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (body["model"], body["max_tokens"]) == ("tiny", 99)
    assert "+def pages(count, size):" in body["messages"][0]["content"]
    assert "math.floor" in body["messages"][0]["content"]


ESCAPED = json.dumps({"detail": f"no {KEY}"}).replace("/", "\\/")


@pytest.mark.parametrize(
    ("step", "requests", "words"),
    [
        (answer(401, {"error": {"message": f"bad key {KEY}"}}), 1, "HTTP 401: bad key [key]"),
        (answer(403, ESCAPED), 1, "check the key in KILLRATE_API_KEY"),
        (answer(429, "", {"Retry-After": 3600}), 1, "asks for a wait of 3600 s"),
        (answer(429, ""), 3, "HTTP 429"),
        (answer(500, "x" * 290 + KEY), 3, "HTTP 500"),
        (answer(307, "", {"Location": "/elsewhere"}), 1, "HTTP 307"),
        (answer(200, '{"choices": [{"mess', missing=50), 3, "cut off"),
        (answer(200, '{"choices": [{"mess'), 3, "cut off"),
        (says("```python\ndef test_a():\n    assert pages(5, 2) == 3", "length"), 1, "cut off"),
        (says(""), 3, "the reply is empty"),
        (says(None), 3, "the reply is empty"),
        (answer(200, ""), 3, "the reply is empty"),
        (says("I cannot help with that."), 1, "holds no function"),
        (answer(200, "<html>\x1b[2JSign in</html>"), 1, "not a chat completion: <html>\\x1b"),
    ],
)
def test_a_fault_gets_bounded_tries_and_a_clear_error(server, step, requests, words):
    result = server.draft(step, code=2)
    assert words in result.stderr
    assert "hint: " in result.stderr
    assert len(server.requests) == requests


def test_passing_faults_are_outlasted_and_retry_after_is_kept(server):
    result = server.draft(answer(429, "", {"Retry-After": 2}), answer(500, ""), says(UNRUN))
    assert reasons(json.loads(result.stdout)) == {"test_unrun": "contract/assertion-error"}
    assert server.requests[1][0] - server.requests[0][0] >= 2


def test_a_model_that_refuses_max_tokens_gets_the_newer_field(server):
    refusal = answer(400, {"error": {"message": "no max_tokens; try max_completion_tokens"}})
    server.draft(refusal, says(UNRUN), options=("--max-tokens", "99"))
    limits = [{key: body[key] for key in body if "max" in key} for *_, body in server.requests]
    assert limits == [{"max_tokens": 99}, {"max_completion_tokens": 99}]


def test_without_libcurl_the_error_names_it(server, tmp_path):
    (tmp_path / "libcurl.so.4").write_text("no library")
    server.project.env["LD_LIBRARY_PATH"] = str(tmp_path)
    assert "--url needs libcurl" in server.draft(stall, code=2).stderr


def test_the_whole_functions_of_a_cut_off_reply_are_judged(server):
    cut = UNRUN.removesuffix("```") + "def test_half():\n    assert pages(50, 2) == 2"
    result = server.draft(says(cut, "length"))
    assert reasons(json.loads(result.stdout))["test_half"] == "cut-off"
    assert "--max-tokens" in result.stderr


def test_a_stall_ends_at_the_limit(server):
    result = server.draft(stall, options=("--request-timeout", "1"), code=2)
    assert "timed out" in result.stderr


def test_a_stall_ends_on_ctrl_c(server):
    server.script = [stall]
    with server.project.start(*server.command) as process:
        assert server.stalled.wait(120)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


def test_printing_the_prompt_sends_nothing(server):
    assert "def pages" in server.draft(stall, options=("--print-prompt",)).stdout
    assert not server.requests
