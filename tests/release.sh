#!/bin/sh
# Installs the last commit from a clone, from a `meson dist` tarball and as a .deb, and deletes the source.
# Each install then plays the demo in a fresh Debian root with no compiler, or here if none can be made.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
# Every mount is private to one command, so that none is left for rm to enter.
trap 'wait; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch"
PATH=$PATH:/usr/sbin:/sbin

fail() {
	echo "$*" >&2
	exit 1
}

quietly() {
	log=$(mktemp "$scratch/log.XXXXXX")
	"$@" >"$log" 2>&1 || fail "$(cat "$log" && echo "This failed: $*")"
}

# Sets $suite and $mirror to this system's own, or $obstacle to why there can be no fresh root.
find_debian() {
	obstacle=
	if ! command -v debootstrap >/dev/null; then
		obstacle='There is no debootstrap'
	elif [ "$(id -u)" != 0 ] || ! unshare --mount --pid --fork --mount-proc true 2>/dev/null; then
		obstacle='This user cannot mount as root'
	else
		suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
		# shellcheck disable=SC2016 # apt's own syntax
		mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' "Codename: $suite" | head -n 1)
		[ -n "$mirror" ] || obstacle='apt has no package lists from a Debian mirror'
	fi
}

in_fresh_root() {
	unshare --mount --pid --fork --mount-proc="$scratch/debian/proc" chroot "$scratch/debian" "$@"
}

as_new_user() {
	in_fresh_root setpriv --reuid 65534 --regid 65534 --clear-groups env -i PATH=/usr/bin:/bin HOME=/tmp "$@"
}

# usage: has_files PREFIX MAN_PAGE ZSH_FOLDER
has_files() {
	for file in "man/man1/$2" bash-completion/completions/goalctl "zsh/$3/_goalctl" fish/vendor_completions.d/goalctl.fish; do
		test -s "$1/share/$file" || fail "$1 lacks $file."
	done
}

# usage: plays NAME COMMAND...
plays() {
	name=$1
	shift
	quietly "$@" demo
	grep -q '^g1  complete' "$log" || fail "$(cat "$log")"
	echo "An install from the $name plays the demo."
}

# Only the package is optimised. Where there is ccache, the other two share their objects.
install_from() {
	quietly env CFLAGS=-O0 CCACHE_BASEDIR="$scratch/$1" PREFIX="$scratch/prefix of $1" "$1/src/bootstrap.sh" --version
	has_files "prefix of $1" goalctl.1 site-functions
}

"$root/src/packages.sh" build release
find_debian
if [ -z "$obstacle" ]; then
	(umask 022 && quietly unshare --mount --pid --fork debootstrap --variant=minbase "$suite" debian "$mirror") &
	debootstrap=$!
fi

quietly git clone "file://$root" clone
install_from clone
quietly meson dist -C clone/.build/release --no-tests --formats gztar
mkdir tarball
tar xf clone/.build/release/meson-dist/goalctl-*.tar.gz -C tarball --strip-components 1
rm -rf clone
install_from tarball
if command -v dpkg-shlibdeps >/dev/null; then
	quietly env CCACHE_BASEDIR="$scratch/tarball" tarball/src/packaging/deb.sh packages
	dpkg-deb --extract packages/*.deb unpacked
	has_files unpacked/usr goalctl.1.gz vendor-completions
	test -s unpacked/usr/share/doc/goalctl/copyright || fail 'The .deb has no copyright file.'
	! grep -q mbedtls_x509 unpacked/usr/bin/goalctl || fail 'The .deb overrides functions of mbedTLS.'
else
	echo 'There is no dpkg-dev, so no .deb was built.'
	obstacle=${obstacle:-There is no .deb}
fi
rm -rf tarball

if [ -n "$obstacle" ]; then
	echo "$obstacle, so no .deb was installed, and nothing was tried in a fresh root."
	[ ! -d unpacked ] || plays 'unpacked .deb' unpacked/usr/bin/goalctl
	for source in clone tarball; do
		plays $source "prefix of $source/bin/goalctl"
	done
	exit
fi

wait "$debootstrap"
cp packages/*.deb debian/tmp/goalctl.deb
quietly in_fresh_root apt-get update -o Acquire::Languages=none
# Without what it recommends, so that what it depends on is shown to be enough.
quietly in_fresh_root env DEBIAN_FRONTEND=noninteractive \
	apt-get install -y --no-install-recommends -o DPkg::Options::=--force-unsafe-io /tmp/goalctl.deb
! as_new_user sh -c 'command -v cc || command -v gcc' || fail 'The fresh root has a compiler.'
echo "In a fresh root of Debian $suite, with no compiler and no source:"
plays .deb as_new_user goalctl

# Its libraries stay, for the other two.
quietly in_fresh_root dpkg --purge goalctl
for source in clone tarball; do
	mv "prefix of $source" "debian/opt/$source"
	chmod -R a+rX "debian/opt/$source"
	plays $source as_new_user "/opt/$source/bin/goalctl"
done
