#!/bin/sh
# usage: build.sh NAME [MESON_OPTION...]
# Configures and builds in .build/NAME, printing nothing unless that fails.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/.build/$1
shift

# Homebrew keeps these out of the usual paths, since macOS has older ones.
if command -v brew >/dev/null; then
	for keg in sqlite ncurses expat zlib; do
		PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$(brew --prefix)/opt/$keg/lib/pkgconfig
	done
	export PKG_CONFIG_PATH
fi

mkdir -p "$build"
[ ! -f "$build/build.ninja" ] || set -- --reconfigure "$@"
if ! { meson setup -Dc_args="-DSKIP_CERTIFICATES ${CPPFLAGS:-} ${CFLAGS:-}" "$@" "$build" "$root" && ninja -C "$build"; } >"$build/build.log" 2>&1; then
	cat "$build/build.log" >&2
	exit 1
fi
