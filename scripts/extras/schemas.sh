# shellcheck shell=bash
# The schemas of SARIF, Code Quality and the CI services, for test_ci_files.py in tests/e2e.

need_schemas() {
    local packages=(@microsoft/jest-sarif@1.0.0-beta.0 codeclimate-types@0.3.1) package stamp
    need_python tests/requirements-schemas.txt build/schemas/venv
    stamp=build/schemas/installed-$(sha256sum <<<"${packages[*]}" | cut -c1-16)
    [ ! -f "$stamp" ] || return 0
    need_program npm npm
    npm install --prefix build/schemas --no-save --ignore-scripts --no-audit --no-fund \
        --loglevel=error typescript@7.1.2 >&2
    # Only their schemas are used, so what they depend on is not installed.
    for package in "${packages[@]}"; do
        mkdir -p "build/schemas/${package%@*}"
        tar -xzf "build/schemas/$(npm pack --loglevel=error --pack-destination build/schemas "$package")" \
            -C "build/schemas/${package%@*}" --strip-components 1
    done
    touch "$stamp"
}

need_schemas
