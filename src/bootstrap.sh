#!/bin/sh
# usage: bootstrap.sh [ARGS...]
# Installs what is missing, builds goalctl, installs it under $PREFIX or ~/.local, and runs it with ARGS.
set -eu
src=$(cd "$(dirname "$0")" && pwd)
prefix=${PREFIX:-$HOME/.local}
case $prefix in /*) ;; *) prefix=$PWD/$prefix ;; esac

"$src/packages.sh" build
echo "Building goalctl, and installing it in $prefix/bin ..." >&2
"$src/build.sh" release --prefix "$prefix" --buildtype release
meson install -C "$src/../.build/release" --quiet --no-rebuild

case :$PATH: in
*:"$prefix/bin":*) ;;
*) echo "$prefix/bin is not on your PATH. The hooks do not need it, but add it to run goalctl yourself." >&2 ;;
esac
[ $# -gt 0 ] || set -- --help
exec "$prefix/bin/goalctl" "$@"
