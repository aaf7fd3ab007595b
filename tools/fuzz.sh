#!/bin/sh
# fuzz.sh FOLDER SECONDS TARGET [OPTION...]: runs the libFuzzer target in FOLDER for that long.
# Its corpus grows in FOLDER/TARGET.corpus, and a failing input is saved as FOLDER/TARGET-crash-*.
# With FUZZ_INPUT set to such a file, it runs that alone.
set -eu

program=$1/$3 seconds=$2 target=$3
shift 3

FUZZ_FOLDER=$(mktemp -d)
export FUZZ_FOLDER
trap 'rm -rf "$FUZZ_FOLDER"' EXIT

if [ -n "${FUZZ_INPUT:-}" ]; then
    "$program" "$@" "$FUZZ_INPUT"
    exit
fi

samples() {
    case $target in
    lexer | annotation) find tests/fuzz/seeds/annotation examples/*/src examples/*/layers/*.py -type f ;;
    rewrite) find examples/*/src -type f ;;
    settings) find tests/fuzz/seeds/settings examples/*/kforge.conf -type f ;;
    entry) find tests/formats/remote-1 tests/formats/bundle-1 -type f ;;
    answer) find tests/fuzz/seeds/answer rules/prompts/ideas.md -type f ;;
    esac
}

mkdir -p "$program.corpus"
echo "Fuzzing $target for $seconds s; the log is $program.log"
if "$program" -max_total_time="$seconds" -max_len=4096 -timeout=60 -print_final_stats=1 \
    -dict="tests/fuzz/$target.dict" -seed_inputs="$(samples | paste -s -d ,)" \
    -artifact_prefix="$program-" "$@" "$program.corpus" 2>"$program.log"; then
    grep -a '^#[0-9]*.DONE' "$program.log"
else
    tail -n 80 "$program.log"
    exit 1
fi
