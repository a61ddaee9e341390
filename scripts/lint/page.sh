# shellcheck shell=bash
# Checks the types of the report's script, and the format and lint of all JavaScript and CSS.
# To format them: build/lint/node_modules/.bin/biome check --write

lint_javascript() {
    local packages=(typescript@7.1.2 @biomejs/biome@2.6.11 uplot@1.6.32) stamp
    stamp=build/lint/installed-$(sha256sum <<<"${packages[*]}" | cut -c1-16)
    if [ ! -f "$stamp" ]; then
        mkdir -p build/lint
        npm install --prefix build/lint --no-save --ignore-scripts --no-audit --no-fund \
            --loglevel=error "${packages[@]}" >&2
        touch "$stamp"
    fi
    build/lint/node_modules/.bin/tsc --project page
    build/lint/node_modules/.bin/biome check --error-on-warnings
}

lint_javascript
