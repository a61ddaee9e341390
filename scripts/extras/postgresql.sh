# shellcheck shell=bash
# A PostgreSQL server, which tests/e2e/postgresql.py starts on loopback.
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || need_packages postgresql
