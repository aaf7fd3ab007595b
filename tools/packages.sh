#!/bin/sh
# packages.sh GROUP...  installs the Debian packages that this machine lacks for `build`, `test`,
#                       `heavy`, `fuzz` or `lint`; where it may not, it prints the command and fails.
# packages.sh python    prints the Python that has pytest, which need not be the first on PATH.
set -eu

find_python() {
    for python in python3 /usr/bin/python3; do
        if "$python" -c 'import pytest, xdist' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

find_libfuzzer() {
    ls "$(clang -print-resource-dir)"/lib/*/libclang_rt.fuzzer[-.]*
}

# need PACKAGES TEST...: the packages are wanted unless the test finds what they would bring.
need() {
    packages=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $packages"
}

list_missing() {
    case $1 in
    build)
        need build-essential command -v cc
        need pkg-config command -v pkg-config
        need libcjson-dev pkg-config libcjson
        need libcurl4-openssl-dev pkg-config libcurl
        need liblmdb-dev pkg-config lmdb
        need libsodium-dev pkg-config libsodium
        need libxxhash-dev pkg-config libxxhash
        need bubblewrap command -v bwrap
        ;;
    test)
        need g++ command -v c++
        need libcmocka-dev pkg-config cmocka
        need 'python3-pytest python3-pytest-xdist' find_python
        ;;
    heavy)
        need cmake command -v cmake
        need curl command -v curl
        need groff-base command -v groff
        need meson command -v meson
        need munge test -x /usr/sbin/munged
        need nginx test -x /usr/sbin/nginx
        need ninja-build command -v ninja
        need openssh-server test -x /usr/sbin/sshd
        need openssl command -v openssl
        need strace command -v strace
        need 'slurmctld slurmd slurm-client' test -x /usr/sbin/slurmd -a -x /usr/sbin/slurmctld
        need zsh command -v zsh
        ;;
    fuzz)
        need clang command -v clang
        need libclang-rt-14-dev find_libfuzzer
        ;;
    lint)
        need clang-format command -v clang-format
        need clang-tidy command -v clang-tidy
        need shellcheck command -v shellcheck
        ;;
    *)
        echo "packages.sh: '$1' is no group; use build, test, heavy, fuzz or lint" >&2
        exit 2
        ;;
    esac
}

if [ "$*" = python ]; then
    find_python || echo python3
    exit
fi

missing=
for group in "$@"; do
    list_missing "$group"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo='sudo -n'
if command -v apt-get >/dev/null && $sudo true 2>/dev/null; then
    echo "Installing missing packages:$missing"
    $sudo apt-get -qq update || echo "Could not refresh the package lists; trying with the old ones."
    # shellcheck disable=SC2086 # a list of words
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing \
        >/dev/null && exit 0
fi

echo "Some packages are missing. On Debian or Ubuntu, run:" >&2
echo "    sudo apt-get install$missing" >&2
# kforge confines trials with Landlock where there is no bubblewrap.
[ "$missing" = ' bubblewrap' ]
