#!/bin/sh
# usage: packages.sh GROUP...
# Installs the missing packages of those groups of packages.txt, with apt or Homebrew.
set -eu

if command -v dpkg-query >/dev/null; then
	manager=apt
elif command -v brew >/dev/null; then
	manager=brew
else
	echo "There is neither apt nor Homebrew here; see src/packages.txt for what to install." >&2
	exit 0
fi

is_installed() {
	case $manager in
	apt) dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed ;;
	brew) brew list --versions "$1" >/dev/null 2>&1 ;;
	esac
}

missing=
while read -r group apt brew program; do
	case " $* " in *" ${group:-#} "*) ;; *) continue ;; esac
	if [ $manager = apt ]; then package=$apt; else package=$brew; fi
	if [ "$package" != - ] && { [ "$program" = - ] || ! command -v "$program" >/dev/null; } &&
		! is_installed "$package" </dev/null; then
		missing="$missing $package"
	fi
done <"$(dirname "$0")/packages.txt"
[ -n "$missing" ] || exit 0

echo "Installing:$missing" >&2
# shellcheck disable=SC2086 # a list of words
set -- $missing
if [ $manager = brew ]; then
	exec brew install "$@" >&2
fi
as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}
as_root apt-get update -qq >&2
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
