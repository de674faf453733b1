#!/usr/bin/env bash
# usage: steps.sh prepare | install | store_key | review
# The steps of action.yml, which gives each its inputs in the environment.
set -euo pipefail
work=$RUNNER_TEMP/goalctl
goalctl=$work/prefix/bin/goalctl
key=$work/key

die() {
	echo "::error title=goalctl::$*"
	exit 1
}

# git's complaints name the pull request's files, and the runner must not obey those.
quietly() {
	"$@" 2>&1 | sed 's/^/> /; s/##\[/## [/g'
}

has_commit() {
	git cat-file -e "$1^{commit}" 2>/dev/null
}

# A default checkout has one commit, and for a pull request that is a trial merge. The review needs
# the history, and the head itself, whose lines GitHub annotates.
fetch_change() {
	local wanted=("$HEAD_COMMIT" "${BASE_COMMIT:-+refs/heads/$BASE_BRANCH:$base}")
	git rev-parse --git-dir >/dev/null 2>&1 || die 'There is no clone here. Run actions/checkout first.'
	if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
		wanted+=(--unshallow)
	elif has_commit "$base" && has_commit "$HEAD_COMMIT"; then
		return
	fi
	quietly git fetch -q --no-tags --no-recurse-submodules origin "${wanted[@]}" ||
		die 'The history could not be fetched. Give actions/checkout "fetch-depth: 0".'
}

check_out_head() {
	quietly git checkout -q --detach "$HEAD_COMMIT" ||
		die "An earlier step's changes are in the way of the pull request's head. Give that commit to actions/checkout as its ref."
	[ ! -f .gitmodules ] || quietly git submodule -q update --recursive
}

# Of all that goes into the build: the source, and the system whose libraries it uses.
digest() {
	{
		uname -sm
		cat /etc/os-release 2>/dev/null || sw_vers
		cd "$1"
		find meson* include src prompts skills -type f -exec shasum -a 256 {} + | LC_ALL=C sort
	} | shasum -a 256 | cut -c 1-64
}

prepare() {
	local base='' source
	mkdir -p "$work"
	cp "$0" "$work/steps.sh" # checking out the head may replace or remove this one
	source=$(cd "$GITHUB_ACTION_PATH/../../.." && pwd -P)
	case $GITHUB_EVENT_NAME in
	pull_request | merge_group)
		base=${BASE_COMMIT:-refs/remotes/origin/$BASE_BRANCH}
		;;
	*)
		# Only the default branch's cache serves every pull request. Anywhere else, a job that passed
		# with no review could be taken for an approval.
		[ "$INSTALL_ONLY" = true ] || [ "$GITHUB_EVENT_NAME $GITHUB_REF" = "push refs/heads/$DEFAULT_BRANCH" ] ||
			die 'This action runs on pull_request, on merge_group, and on a push to the default branch.'
		;;
	esac

	# Where the action is a part of the checkout, the base is built, and not the change.
	local workspace
	workspace=$(pwd -P)
	if [ -n "$base" ] && [[ $source/ = "$workspace"/* ]]; then
		fetch_change
		rm -rf "$work/source"
		mkdir "$work/source"
		git archive "$base:${source:${#workspace}+1}" | tar -x -C "$work/source" ||
			die "The base has no copy of goalctl to build. Name the action by its repository."
		source=$work/source
	fi
	local sum
	sum=$(digest "$source")
	printf '%s\n' "source=$source" "key=goalctl-$sum" >>"$GITHUB_OUTPUT"

	if [ -n "$base" ] && [ "$INSTALL_ONLY" != true ]; then
		fetch_change
		check_out_head
		echo "base=$base" >>"$GITHUB_OUTPUT"
	fi
}

install() {
	if [ -x "$goalctl" ]; then
		"$SOURCE_FOLDER/src/packages.sh" build # the cache holds no libraries
	else
		PATH=$PATH:${goalctl%/*} PREFIX=$work/prefix "$SOURCE_FOLDER/src/bootstrap.sh" --version
	fi
	echo "${goalctl%/*}" >>"$GITHUB_PATH"
}

# A fork's pull request gets no secrets, and so goes unsigned.
store_key() {
	[ -z "$SIGNING_KEY" ] || (umask 077 && printf '%s\n' "$SIGNING_KEY" | tr -d '\r' >"$key")
}

review() {
	local arguments=(review --github --base "$BASE") line status=0
	[ -z "$JUDGE" ] || arguments+=(--judge "$JUDGE")
	while read -r line; do
		[ -z "$line" ] || arguments+=("$line")
	done <<<"${OPTIONS//$'\r'/}"
	[ -f "$key" ] || exec "$goalctl" "${arguments[@]}"

	trap 'rm -f "$key"' EXIT
	"$goalctl" notes fetch
	"$goalctl" "${arguments[@]}" --sign "$key" || status=$?
	rm "$key"
	"$goalctl" notes push
	exit "$status"
}

"$1"
