#!/bin/sh
# Compiles every source file for macOS and for musl with zig, and fails on any warning.
# Nothing is linked or run.
set -eu
cd "$(dirname "$0")/.."

PATH=$PATH:$PWD/.build/zig/bin
if ! command -v zig >/dev/null &&
	! micromamba create -q -y -p "$PWD/.build/zig" -c conda-forge zig=0.15.2 >/dev/null; then
	echo 'There is no zig, and micromamba could not install it, so nothing was compiled for macOS or musl.'
	exit 0
fi
src/packages.sh build

# The libraries' headers lie among this system's own, which must stay out of sight.
build=.build/cross
rm -rf $build/include
mkdir -p $build/include
borrow() {
	folder=$(pkg-config --variable=includedir "$1")
	shift
	for header; do
		ln -s "$folder/$header" $build/include/
	done
}
borrow expat expat.h expat_external.h
borrow libcjson cjson/cJSON.h
borrow libgit2 git2 git2.h
borrow md4c md4c.h
borrow ncursesw curses.h ncurses_dll.h unctrl.h
borrow sqlite3 sqlite3.h
borrow zlib zconf.h zlib.h
glib=$(pkg-config --cflags-only-I glib-2.0 | sed 's/-I/-isystem /g')
flags=$(sed -n "s/^ *'\(-[DWf][A-Za-z0-9_=-]*\)',\$/\1/p" meson.build)
# clang blames us for the casts inside GLib's macros. The usual build finds those that are ours.
flags="$flags -Wno-cast-qual"

export ZIG_GLOBAL_CACHE_DIR="$PWD/$build/cache" ZIG_LOCAL_CACHE_DIR="$PWD/$build/cache"
printf '#include <glib.h>\n#define GOALCTL_VERSION "0"\n' >$build/common.h

# usage: compile ZIGS_TARGET CLANGS_TARGET
# For speed, zig only tells where the system's headers are, and its clang reads GLib's just once.
# shellcheck disable=SC2086 # lists of words
compile() {
	system=$(zig cc -target "$1" -E -v -x c /dev/null 2>&1 >/dev/null |
		sed -n '/^#include <...>/,/^End of search/s/^ \(.*\)/-isystem \1/p')
	clang="zig clang -target $2 -std=c11 -Wall -Wextra -Wpedantic -Werror $flags
		-nostdinc -Iinclude -isystem $build/include $system $glib"
	$clang -x c-header $build/common.h -o $build/common.pch
	find src -name '*.c' -print0 |
		xargs -0 -n 32 -P "$(getconf _NPROCESSORS_ONLN)" $clang -include-pch $build/common.pch -fsyntax-only
	echo "Every source file compiles for $1."
}
compile x86_64-linux-musl x86_64-linux-musl
compile aarch64-macos arm64-apple-macos13
