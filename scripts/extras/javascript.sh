# shellcheck shell=bash
# Vitest, Jest and Mocha, for test_javascript.py and test_conformance.py in tests/e2e.

need_program npm npm
if ! cmp -s tests/projects/node_tools/package-lock.json build/node/package-lock.json ||
    [ ! -f build/node/node_modules/.package-lock.json ]; then
    mkdir -p build/node
    cp tests/projects/node_tools/package*.json build/node
    npm ci --prefix build/node --ignore-scripts --no-audit --no-fund --silent >&2
fi
