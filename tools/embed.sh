#!/bin/sh
# Prints the C source that defines embedded_files (kforge/base/embedded.h) for the files given.
set -eu

echo '#include "base/embedded.h"'
index=0
for path in "$@"; do
    echo "static const unsigned char file_${index}[] = {"
    od -An -v -tu1 "$path" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    index=$((index + 1))
done

echo 'const struct embedded_file embedded_files[] = {'
index=0
for path in "$@"; do
    echo "{\"$path\", (const char *)file_$index},"
    index=$((index + 1))
done
echo '{0, 0}};'
echo "const size_t embedded_count = $#;"
