"""Gives each worker test databases of its own, under Django's runner and under pytest-django.

The first run of the suite migrates them, and keeps each as a template. Later processes copy that,
unless their mutant could change what migrating does. After a test has committed a change, the next
fork gets a new copy.
"""

from __future__ import annotations

import os
import re
import zlib
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Callable

from django.apps import apps
from django.conf import settings
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.base.creation import BaseDatabaseCreation
from django.db.backends.utils import CursorWrapper

from . import paths
from .database_copies import BY_VENDOR
from .database_use import OWN_MARK
from .server import Server

_NO_WRITE = re.compile(r"[\s(]*(SELECT|SAVEPOINT|RELEASE|ROLLBACK|BEGIN|PRAGMA|SET|SHOW)\b", re.I)


class Database:
    """The test database of one alias, as one server of one worker has it."""

    def __init__(self, connection: Any, server: Server) -> None:
        self._connection = connection
        folder, usual = server.shared_folder, connection.creation._get_test_db_name()
        self._copies = BY_VENDOR[connection.vendor](connection, folder)
        self.in_memory = connection.vendor == "sqlite" and connection.creation.is_in_memory_db(
            usual
        )
        short = re.sub(r"[^A-Za-z0-9]+", "_", os.path.basename(usual))[:30]
        stem = f"{short}{OWN_MARK}{zlib.crc32(f'{folder} {connection.alias}'.encode()):08x}"
        own = f"{stem}_{os.environ['KILLRATE_WORKER']}{server.mode[0]}"
        self.name = usual if self.in_memory else self._copies.name(own)
        self._template, self._loaded = self._copies.name(stem), self._copies.name(f"{own}_0")
        self._origin = self._template
        self.trace_file = Path(folder, f"{stem}.trace")
        # While this file exists, it names the database of which ours is an unchanged copy.
        self._unchanged = Path(folder, f"{own}.{server.first_pid}")

    def _copy_of(self) -> str:
        return self._unchanged.read_text("utf-8") if self._unchanged.exists() else ""

    def note_change(self) -> None:
        self._unchanged.unlink(missing_ok=True)

    def clear(self) -> None:
        self.note_change()
        if not self.in_memory:
            self._copies.clear(self.name)

    def close(self) -> None:
        if not self.in_memory:
            self._connection.close()
            getattr(self._connection, "close_pool", tuple)()

    def save_template(self) -> None:
        if self.in_memory:
            with closing(self._connection.Database.connect(self._template)) as template:
                self._connection.connection.backup(template)
        else:
            self._copies.copy(self.name, self._template)

    def take_template(self) -> None:
        connection = self._connection
        connection.close()
        self.close()
        settings.DATABASES[connection.alias]["NAME"] = connection.settings_dict["NAME"] = self.name
        self._origin = self._template
        self.renew()
        if self.in_memory:
            connection.ensure_connection()
            with closing(connection.Database.connect(self._template)) as template:
                template.backup(connection.connection)

    def keep_as_loaded(self) -> None:
        """From now on, `renew` goes back to the present state."""
        if not self.in_memory and not self._copy_of():
            self._copies.copy(self.name, self._loaded)
            self._origin = self._loaded
            self._unchanged.write_text(self._origin, "utf-8")

    def renew(self) -> None:
        if not self.in_memory and self._copy_of() != self._origin:
            self.note_change()
            self._copies.copy(self._origin, self.name)
            self._unchanged.write_text(self._origin, "utf-8")


def _migration_loader() -> Any:
    from django.db.migrations.loader import MigrationLoader

    return MigrationLoader(None, ignore_no_migrations=True)


class Databases:
    """Make it once Django is set up, and before the tests are loaded."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._made: dict[str, Database] = {}
        self._uncommitted: set[Any] = set()
        self._creating = False
        # The project's files that migrating may depend on; None if any.
        self._inputs: set[str] | None = None
        if server.spec["learns"]:
            with suppress(Exception):  # the tests may run without migrations for that reason
                _migration_loader()
                self._inputs = self._own_modules()
        self._wrap_creation()
        self._watch_commits()

    def _own_modules(self) -> set[str]:
        root = self._server.spec["root"]
        parts = (paths.own_part(root, path) for path in paths.module_files().values())
        return {part for part in parts if part}

    def _wrap_creation(self) -> None:
        create, destroy = BaseDatabaseCreation.create_test_db, BaseDatabaseCreation.destroy_test_db

        def create_ours(creation: Any, *arguments: Any, **options: Any) -> Any:
            if creation.connection.vendor not in BY_VENDOR:
                self._server.link.event("server", shared=creation._get_test_db_name())
                return create(creation, *arguments, **{**options, "autoclobber": True})
            options.update(verbosity=0, keepdb=False)
            self._creating = True
            try:
                return self._create(creation, lambda: create(creation, **options), options)
            finally:
                self._creating = False

        def keep_ours(
            creation: Any, old_name: str | None = None, *more: Any, **options: Any
        ) -> Any:
            if creation.connection.alias in self._made:
                return destroy(creation, old_name, verbosity=0, keepdb=True)
            return destroy(creation, old_name, *more, **options)

        BaseDatabaseCreation.create_test_db = create_ours
        BaseDatabaseCreation.destroy_test_db = keep_ours

    def _create(self, creation: Any, migrate: Callable[[], object], options: dict[str, Any]) -> str:
        connection = creation.connection
        database = self._made.get(connection.alias) or Database(connection, self._server)
        self._made[connection.alias] = database
        connection.settings_dict["TEST"]["NAME"] = database.name
        if self._may_take_template(connection.alias, database):
            database.take_template()
            if self._server.tracer:
                self._server.link.put(database.trace_file.read_text("utf-8"))
            if options.get("serialize"):
                connection._test_serialized_contents = creation.serialize_db_to_string()
        elif self._server.spec["learns"]:
            self._migrate_for_template(connection.alias, database, migrate)
        else:
            self._migrate(database, migrate)
        database.close()
        return database.name

    def _may_take_template(self, alias: str, database: Database) -> bool:
        server = self._server
        inputs = server.spec["learnt"].get("templates", {}).get(alias)
        if inputs is None or server.mode == "fresh":
            return False
        if server.tracer:
            return server.forks and database.trace_file.exists()
        assert server.load
        swap = server.request.get("swap")
        edited = {*server.load["edited"], *([swap["file"]] if swap else [])}
        return not server.load["hand_written"] and edited.isdisjoint(inputs)

    def _migrate(self, database: Database, migrate: Callable[[], object]) -> None:
        """Its exact trace is kept, and stands for it wherever the template does."""
        server = self._server
        tracer = server.tracer if server.forks and not server.request else None
        database.clear()
        if not tracer:
            migrate()
            return
        server.link.put(tracer.report(None))
        tracer.begin(None)
        migrate()
        trace = tracer.report(None)
        server.link.put(trace)
        tracer.begin(None)
        draft = database.trace_file.with_suffix(f".{os.getpid()}")
        draft.write_text(trace, "utf-8")
        draft.replace(database.trace_file)

    def _migrate_for_template(
        self, alias: str, database: Database, migrate: Callable[[], object]
    ) -> None:
        before = self._own_modules()
        self._migrate(database, migrate)
        # Without migrations, the tables follow whichever models the loaded tests define.
        unmigrated = _migration_loader().unmigrated_apps
        if self._inputs is None or any(apps.get_app_config(app).models for app in unmigrated):
            return
        database.close()
        database.save_template()
        inputs = self._inputs | (self._own_modules() - before)
        self._server.learnt.setdefault("templates", {})[alias] = sorted(inputs)

    def _watch_commits(self) -> None:
        execute = CursorWrapper._execute_with_wrappers
        commit, rollback = BaseDatabaseWrapper.commit, BaseDatabaseWrapper.rollback

        def execute_watched(cursor: Any, sql: Any, *more: Any, **options: Any) -> Any:
            if not (self._creating or (isinstance(sql, str) and _NO_WRITE.match(sql))):
                if cursor.db.autocommit:
                    self._note_change()
                else:
                    self._uncommitted.add(cursor.db)
            return execute(cursor, sql, *more, **options)

        def commit_watched(connection: Any) -> None:
            if connection in self._uncommitted:
                self._uncommitted.discard(connection)
                self._note_change()
            commit(connection)

        def rollback_watched(connection: Any) -> None:
            self._uncommitted.discard(connection)
            rollback(connection)

        CursorWrapper._execute_with_wrappers = execute_watched
        BaseDatabaseWrapper.commit, BaseDatabaseWrapper.rollback = commit_watched, rollback_watched

    def _note_change(self) -> None:
        """An alias may mirror another, so this holds for all."""
        for database in self._made.values():
            database.note_change()
        self._server.spoiled |= bool(self._server.request) and not self._server.in_order

    def close(self) -> None:
        for database in self._made.values():
            database.close()
        if self._made:
            connections.close_all()

    def settle(self) -> None:
        self.close()
        for database in self._made.values():
            database.keep_as_loaded()

    def renew(self) -> None:
        for database in self._made.values():
            database.renew()
