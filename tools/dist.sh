#!/bin/sh
# dist.sh PROGRAM FOLDER LOADED: makes FOLDER.tar.gz from an installation in FOLDER. It puts in the
# program, the library that it loads at run time, and every shared library that those two need,
# other than the C library's, which must be the host's.
set -eu
program=$1
folder=$2
loaded=$3

list_libraries() {
    echo "$loaded"
    ldd "$program" "$loaded" | sed -n 's/.* => \(\/.*\) (0x.*/\1/p' | sort -u |
        grep -Ev '/(lib(c|m|dl|rt|pthread|resolv)\.so|ld-)[^/]*$'
}

# The Debian packages that they came from, if any.
list_packages() {
    list_libraries | sed 's|.*/|*/|' | xargs dpkg-query -S 2>/dev/null | sed 's/[:,].*//' | sort -u
}

install -m 755 "$program" "$folder/bin/kforge"
list_libraries | xargs install -D -m 644 -t "$folder/lib/kforge"
for package in $(list_packages); do
    licence=/usr/share/doc/$package/copyright
    [ ! -f "$licence" ] || install -D -m 644 "$licence" "$folder/share/doc/kforge/licences/$package"
done

tar -C "$(dirname "$folder")" -czf "$folder.tar.gz" "$(basename "$folder")"
echo "Made $folder and $folder.tar.gz"
