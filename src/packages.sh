#!/bin/sh
# usage: packages.sh GROUP...
# Installs what is missing of those groups of packages.txt, with apt, dnf, pacman, apk or Homebrew.
# Where it cannot, it names what is missing, and fails.
set -eu

has() {
	command -v "$1" >/dev/null
}

system=$(uname)
managers='apt-get dnf pacman apk brew'
[ "$system" != Darwin ] || managers=brew
for manager in $managers none; do
	! has "$manager" || break
done

is_present() {
	case $1 in
	-) false ;;
	# Homebrew's pkg-config also knows the older libraries of macOS.
	*.pc) [ "$manager" != brew ] && pkg-config --exists "${1%.pc}" ;;
	linux/*.h) [ "$system" != Linux ] || echo "#include <$1>" | cc -E - ;;
	*.h) echo "#include <$1>" | cc -E - ;;
	*) has "$1" ;;
	esac
}

# Without the tool that looks for it, nothing can be said to be missing.
can_look_for() {
	case $1 in
	-) [ "$manager" != none ] ;;
	*.pc) has pkg-config ;;
	*.h) has cc ;;
	esac
}

is_installed() {
	case $manager in
	apt-get) dpkg-query -W -f '${db:Status-Status}\n' "$1" | grep -qx installed ;;
	dnf) rpm -q --whatprovides "$1" ;;
	pacman) pacman -T "$1" ;;
	apk) apk info -e "$1" ;;
	brew) brew list --versions "$1" ;;
	none) false ;;
	esac
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	elif has sudo; then
		sudo "$@"
	else
		has doas && doas "$@"
	fi
}

packages='' needed='' optional='' is_hopeless=false
while read -r group apt brew sign dnf pacman apk; do
	case " $* " in *" ${group:-#} "*) ;; *) continue ;; esac
	case $manager:$system in
	brew:* | *:Darwin) package=$brew ;;
	dnf:*) package=${dnf:--} ;;
	pacman:*) package=${pacman:--} ;;
	apk:*) package=${apk:--} ;;
	*) package=$apt ;;
	esac
	name=${sign%\?}
	if [ "$name$package" = -- ] || is_present "$name" >/dev/null 2>&1 ||
		{ [ "$package" != - ] && is_installed "$package" </dev/null >/dev/null 2>&1; }; then
		continue
	fi
	[ "$package" = - ] || packages="$packages $package"
	can_look_for "$name" || continue
	if [ "$name" != "$sign" ] || { [ "$package" = - ] && [ "$group" != build ]; }; then
		optional="$optional $name"
	else
		[ "$name" != - ] || name=$package
		needed="$needed ${name%.pc}"
		[ "$package" != - ] || is_hopeless=true
	fi
done <"$(dirname "$0")/packages.txt"

case $manager in
apt-get) install='apt-get install -y -qq --no-install-recommends' ;;
dnf) install='dnf install -y -q' ;;
pacman) install='pacman -S --needed --noconfirm' ;;
apk) install='apk add -q' ;;
brew) install='brew install' ;;
none) packages='' ;;
esac

# shellcheck disable=SC2086 # lists of words
install_packages() {
	echo "Installing:$packages" >&2
	case $manager in
	brew) $install $packages >&2 ;;
	apt-get)
		as_root apt-get update -qq >&2 &&
			as_root env DEBIAN_FRONTEND=noninteractive $install $packages >/dev/null
		;;
	*) as_root $install $packages >&2 ;;
	esac
}

if [ -n "$packages" ] && ! $is_hopeless && install_packages; then
	exit 0
fi
if [ -z "$needed" ]; then
	[ -z "$optional" ] || echo "Going on without:$optional" >&2
	exit 0
fi
{
	echo "Missing:$needed"
	if [ "$system" = Darwin ] && $is_hopeless; then
		echo 'For a compiler, run: xcode-select --install'
	fi
	if [ -n "$packages" ]; then
		[ "$manager" = brew ] && who=Run || who='As root, run'
		echo "$who: $install$packages"
	elif [ "$manager:$system" = none:Darwin ]; then
		echo 'Install Homebrew (https://brew.sh), and run this again.'
	else
		echo 'Install them, the libraries with their headers, and run this again.'
	fi
} >&2
exit 1
