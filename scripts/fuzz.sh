#!/usr/bin/env bash
# Fuzzes the readers, one at a time: scripts/fuzz.sh [SECONDS [READER...]]. Needs clang.
# Each corpus, and any input that fails, stays in build/fuzz/work/READER.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
seconds=${1:-180}
readers=("${@:2}")
[ ${#readers[@]} -gt 0 ] || mapfile -t readers < <(ls fuzz/seeds)

cmake -S . -B build/fuzz -G Ninja -DCMAKE_C_COMPILER=clang -DKILLRATE_FUZZ=ON >/dev/null
cmake --build build/fuzz --target "${readers[@]/#/fuzz_}"
for reader in "${readers[@]}"; do
    mkdir -p "$root/build/fuzz/work/$reader/corpus"
    cd "$root/build/fuzz/work/$reader"
    cp "$root/fuzz/seeds/$reader" corpus/
    echo "== $reader"
    nice "../../fuzz_$reader" corpus -max_total_time="$seconds" -max_len=4096 -timeout=30 \
        -verbosity=0 -print_funcs=0 -print_final_stats=1
done
