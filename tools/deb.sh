#!/bin/sh
# deb.sh FOLDER VERSION: makes a Debian package in FOLDER, from what is installed in FOLDER/root/usr.
set -eu
cd "$1"
version=$2
architecture=$(dpkg --print-architecture)

strip root/usr/bin/kforge
gzip -9n root/usr/share/man/man?/*
# Debian's zsh looks here.
mv root/usr/share/zsh/site-functions root/usr/share/zsh/vendor-completions

# dpkg-shlibdeps wants to stand in a source package. It cannot see libcurl, which is loaded late.
mkdir -p debian root/DEBIAN
echo 'Source: kforge' >debian/control
libraries=$(dpkg-shlibdeps -O root/usr/bin/kforge)
rm -r debian

cat >root/DEBIAN/control <<END
Package: kforge
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-kforge} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk root/usr | cut -f1)
Depends: ${libraries#*=}, libcurl4, gcc | c-compiler, libc6-dev, binutils
Recommends: bubblewrap, g++
Section: devel
Priority: optional
Description: build tool that searches for faster compute kernels
 kforge finds annotated CUDA and C functions, searches for faster versions,
 tests them, caches the winners and writes sources for a build to link.
END
chmod -R u=rwX,go=rX root
dpkg-deb --root-owner-group --build root "kforge_${version}_$architecture.deb"
