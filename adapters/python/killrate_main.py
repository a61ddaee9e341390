"""Starts the adapter in the project's own interpreter: `python killrate_main.py SPEC_FILE`."""

import sys

# A process that multiprocessing spawns loads this file again, under another name.
if __name__ == "__main__":
    sys.dont_write_bytecode = False  # only for our modules, which lie in the scratch folder
    from killrate_adapter.start import main

    sys.dont_write_bytecode = True
    main(sys.argv[1])
