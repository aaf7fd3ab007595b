#!/bin/sh
# lint.sh CFLAGS...: checks the layout of all code and analyses it. CFLAGS are the program's.
set -eu

# cache/ is exactly as kforge wrote it.
files() {
    git ls-files --cached --others --exclude-standard -- "$@" ':!cache'
}

files '*.c' '*.h' '*.cpp' '*.cu' '*.cuh' | xargs clang-format --dry-run --Werror
files '*.sh' '*.bash' .ci/run | xargs shellcheck
ruff check .
ruff format --check .
mypy

# clang-tidy needs files that compile alone. Those below need what kforge generates (knobs,
# sizes, kforge_kernels.h), are wrong on purpose, or convert as freely as beginners do.
# CUDA needs a newer clang than Debian's.
# The analyser's usual budget for a function, 225000 nodes, takes four times as long on parsers.
files '*.c' ':!rules' ':!examples/*/main.c' ':!examples/science' ':!examples/tuning' \
    ':!tests/judge' |
    xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- -fno-caret-diagnostics "$@" \
        -Xclang -analyzer-config -Xclang max-nodes=50000
