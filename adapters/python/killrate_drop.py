"""Drops the databases that a run made on a server: `python killrate_drop.py LIST_FILE`."""

import sys

from killrate_adapter.database_copies import drop_listed

if __name__ == "__main__":
    drop_listed(sys.argv[1])
