#!/bin/sh
# Installs the last commit from a clone and from a `meson dist` tarball, deletes each source, and runs the demo.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

install_from() {
	PREFIX="$scratch/prefix of $1" "$1/src/bootstrap.sh" --version 2>log || { cat log; exit 1; }
}

try_without() {
	rm -rf "$1"
	"prefix of $1/bin/goalctl" demo | grep -q '^g1  complete'
	for file in man/man1/goalctl.1 bash-completion/completions/goalctl zsh/site-functions/_goalctl fish/vendor_completions.d/goalctl.fish; do
		test -s "prefix of $1/share/$file"
	done
	echo "An install from the $1 runs the demo."
}

git clone -q "file://$root" clone 2>log
install_from clone
meson dist -C clone/.build/release --no-tests >log 2>&1 || { cat log; exit 1; }
mkdir tarball
tar xf clone/.build/release/meson-dist/goalctl-*.tar.xz -C tarball --strip-components 1
try_without clone
install_from tarball
try_without tarball
