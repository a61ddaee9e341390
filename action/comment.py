"""Keeps the file COMMENT as one comment on pull request NUMBER, and touches no other comment."""

import itertools
import json
import os
import sys
from pathlib import Path
from typing import Any, Optional
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import Request, urlopen

PAGE_SIZE = 100


def ask(method: str, path: str, body: Optional[str] = None) -> Any:
    request = Request(
        os.environ["GITHUB_API_URL"] + path,
        method=method,
        data=None if body is None else json.dumps({"body": body}).encode(),
        headers={
            "Authorization": f"Bearer {os.environ['TOKEN']}",
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
        },
    )
    with urlopen(request, timeout=60) as response:
        return json.load(response)


def own_login() -> str:
    try:
        return str(ask("GET", "/user")["login"])
    except HTTPError as error:
        if error.code != 403:  # which a workflow's own token gets
            raise
        return "github-actions[bot]"


def find_own(comments: str, mark: str) -> Optional[int]:
    """Anyone can copy the mark, and other steps comment under the same name, so both must fit."""
    login = own_login()
    for page in itertools.count(1):
        found = ask("GET", f"{comments}?per_page={PAGE_SIZE}&page={page}")
        for comment in found:
            if comment["body"].startswith(mark) and (comment["user"] or {}).get("login") == login:
                return int(comment["id"])
        if len(found) < PAGE_SIZE:
            break
    return None


def main() -> None:
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    comments = f"{issues}/{os.environ['NUMBER']}/comments"
    mark = f"<!-- killrate {os.environ['GITHUB_JOB']} {quote(os.environ['FOLDER'])} -->"
    text = Path(os.environ["COMMENT"]).read_text(encoding="utf-8")
    own = find_own(comments, mark)
    if own is not None:
        ask("PATCH", f"{issues}/comments/{own}", f"{mark}\n{text}")
    elif len(text.splitlines()) > 1:  # more than the headline "no new tests"
        ask("POST", comments, f"{mark}\n{text}")


if __name__ == "__main__":
    try:
        main()
    except URLError as problem:
        # The job summary has the same text, so this must not hold up a merge.
        sys.stdout.write(
            f"::warning::killrate could not comment ({problem}); give the job "
            "'pull-requests: write', or set the input 'comment' to false\n"
        )
