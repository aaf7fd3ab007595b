#!/bin/sh
# install.sh PROGRAM PACKAGE PREFIX  installs the program, its CMake package from the folder PACKAGE,
#                                    the manual and the completions.
# install.sh --remove PREFIX         removes them again.
set -eu

GENERATED='man man/man1/kforge.1
man-conf man/man5/kforge.conf.5
bash bash-completion/completions/kforge
zsh zsh/site-functions/_kforge'

if [ "$1" = --remove ]; then
    rm -f "$2/bin/kforge"
    rm -rf "$2/share/doc/kforge" "$2/share/cmake/kforge"
    echo "$GENERATED" | while read -r _ path; do rm -f "$2/share/$path"; done
    exit
fi

program=$1
share=$3/share
install -D -m 755 "$program" "$3/bin/kforge"
install -D -m 644 -t "$share/cmake/kforge" "$2"/*.cmake
install -D -m 644 -t "$share/doc/kforge" README.md
install -D -m 644 -t "$share/doc/kforge/docs" docs/*.*
echo "$GENERATED" | while read -r kind path; do
    text=$("$program" --generate "$kind")
    printf '%s\n' "$text" | install -D -m 644 /dev/stdin "$share/$path"
done
