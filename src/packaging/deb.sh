#!/bin/sh
# usage: deb.sh [FOLDER]
# Builds a package for this release of Debian or Ubuntu, puts it in FOLDER or .build, and prints its path.
# It needs no root. DEBFULLNAME and DEBEMAIL name the maintainer.
set -eu
umask 022
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/.build/deb
stage=$build/debian/goalctl

for program in dpkg-shlibdeps meson scdoc; do
	command -v $program >/dev/null && continue
	echo "There is no $program. On Debian or Ubuntu, install dpkg-dev and run: src/packages.sh build" >&2
	exit 1
done
mkdir -p "${1:-$root/.build}"
folder=$(cd "${1:-$root/.build}" && pwd)

# Not build.sh: a package takes the distribution's flags, and overrides nothing in its libraries.
compile() {
	flags=$(cd "$root" && DEB_BUILD_MAINT_OPTIONS=hardening=+all DEB_CFLAGS_MAINT_STRIP=-g dpkg-buildflags --export=sh)
	eval "$flags"
	meson setup --prefix /usr --buildtype plain --wrap-mode nodownload . "$root" &&
		meson install --strip --destdir "$stage"
}

# Afresh, since meson reads the flags only once.
rm -rf "$build"
mkdir -p "$stage/DEBIAN"
cd "$build"
compile >build.log 2>&1 || { cat build.log >&2; exit 1; }

version=$(meson introspect --projectinfo . | python3 -c 'import json, sys; print(json.load(sys.stdin)["version"])')
maintainer="${DEBFULLNAME:-The goalctl authors} <${DEBEMAIL:-nobody@example.invalid}>"
cp "$root/src/packaging/control" debian
cat >debian/changelog <<END
goalctl ($version) unstable; urgency=medium

  * See NEWS.gz for what to do when you upgrade.

 -- $maintainer  $(date -R -u -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

share=$stage/usr/share
install -D -m 644 "$root/LICENSE" "$share/doc/goalctl/copyright"
gzip -9n <debian/changelog >"$share/doc/goalctl/changelog.gz"
gzip -9n <"$root/docs/changelog.md" >"$share/doc/goalctl/NEWS.gz"
gzip -9n "$share/man/man1/goalctl.1"
mv "$share/zsh/site-functions" "$share/zsh/vendor-completions" # where Debian's zsh looks

# dpkg-shlibdeps cannot see a dlopen, so it is also shown a program that is linked with libgit2.
# shellcheck disable=SC2046 # a list of words
echo 'int git_libgit2_init(void); int main(void) { return git_libgit2_init(); }' |
	cc -x c -o "$stage/uses-libgit2" - $(pkg-config --libs libgit2)
dpkg-shlibdeps "$stage/usr/bin/goalctl" "$stage/uses-libgit2" >&2
rm "$stage/uses-libgit2"

dpkg-gencontrol -P"$stage" -Vmaintainer="$maintainer"
(cd "$stage" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
package=$folder/$(cut -d ' ' -f 1 debian/files)
dpkg-deb --root-owner-group --build "$stage" "$package" >/dev/null
echo "$package"
