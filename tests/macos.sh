#!/bin/sh
# Compiles every source file for macOS with zig, and fails on any warning. Nothing is linked or run.
set -eu
cd "$(dirname "$0")/.."

PATH=$PATH:$PWD/.build/zig/bin
if ! command -v zig >/dev/null &&
	! micromamba create -q -y -p "$PWD/.build/zig" -c conda-forge zig=0.15.2 >/dev/null; then
	echo 'There is no zig, and micromamba could not install it, so nothing was compiled for macOS.'
	exit 0
fi
src/packages.sh build

# The libraries' headers lie among this system's own, which must stay out of sight.
build=.build/macos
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

find src -type d -exec mkdir -p $build/{} \;
export ZIG_GLOBAL_CACHE_DIR="$PWD/$build/cache" ZIG_LOCAL_CACHE_DIR="$PWD/$build/cache"
# shellcheck disable=SC2086 # lists of words
find src -name '*.c' | xargs -I {} -P "$(getconf _NPROCESSORS_ONLN)" \
	zig cc -target aarch64-macos -std=c11 -Wall -Wextra -Wpedantic -Werror $flags \
	-DGOALCTL_VERSION='"0"' -Iinclude -isystem $build/include $glib -O0 -g0 -c {} -o $build/{}.o
echo 'Every source file compiles for macOS.'
