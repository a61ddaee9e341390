"""Copies whole databases of Django's connections, and drops the copies on a server afterwards."""

from __future__ import annotations

import importlib
import json
import os
import shutil
import sys
from contextlib import closing, suppress
from typing import Any

# Each line names a database on a server, and says how to reach it. jobs.c knows the file too.
LIST_FILE = "databases.jsonl"


def _execute(driver: Any, parameters: dict[str, Any], *statements: str) -> None:
    """Past Django, whose connections a test framework may have blocked."""
    with closing(driver.connect(**parameters)) as connection:
        connection.autocommit = True
        for statement in statements:
            connection.cursor().execute(statement)


def _drop_statement(name: str) -> str:
    return f'DROP DATABASE IF EXISTS "{name}" WITH (FORCE)'


class Files:
    """For SQLite, where a database's name is its path."""

    def __init__(self, connection: Any, folder: str) -> None:
        self._folder = folder

    def name(self, stem: str) -> str:
        return os.path.join(self._folder, f"{stem}.sqlite3")

    def clear(self, name: str) -> None:
        for ending in ("", "-journal", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.remove(name + ending)

    def copy(self, source: str, target: str) -> None:
        self.clear(target)
        shutil.copyfile(source, target)


class PostgreSQL:
    def __init__(self, connection: Any, folder: str) -> None:
        maintenance = type(connection)({**connection.settings_dict, "NAME": None}, "__no_db__")
        self._driver, self._parameters = connection.Database, maintenance.get_connection_params()
        self._list = os.path.join(folder, LIST_FILE)

    def name(self, stem: str) -> str:
        return stem

    def clear(self, name: str) -> None:
        """Call it before a database of that name is made."""
        plain = {key: value for key, value in self._parameters.items() if type(value) in (str, int)}
        with open(self._list, "a", encoding="utf-8") as file:
            file.write(json.dumps([self._driver.__name__, plain, name]) + "\n")
        _execute(self._driver, self._parameters, _drop_statement(name))

    def copy(self, source: str, target: str) -> None:
        self.clear(target)
        _execute(self._driver, self._parameters, f'CREATE DATABASE "{target}" TEMPLATE "{source}"')


BY_VENDOR: dict[str, type[Files | PostgreSQL]] = {"sqlite": Files, "postgresql": PostgreSQL}


def drop_listed(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        entries = [json.loads(line) for line in set(file)]
    for module, parameters, name in entries:
        driver = importlib.import_module(module)
        try:
            _execute(driver, {"connect_timeout": 10, **parameters}, _drop_statement(name))
        except driver.Error as error:
            cause = str(error).strip().partition("\n")[0]
            print(f"warning: drop the database '{name}' yourself: {cause}", file=sys.stderr)
