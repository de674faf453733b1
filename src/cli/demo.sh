#!/bin/sh
# usage: demo.sh GOALCTL COLOR
# Plays an agent and its host in the current folder. The agent and the judge that reads are scripted.
# Each stop goes through the real hook, and the demo fails if goalctl does not answer as expected.
set -eu
goalctl=$1 color=$2
# Whatever this git prefers: notes need SHA-1.
export GIT_CONFIG_NOSYSTEM=1 GIT_DEFAULT_HASH=sha1 GIT_DEFAULT_REF_FORMAT=files

step() {
	if [ "$color" = always ]; then printf '\n\033[1m%s\033[m\n' "$1"; else printf '\n%s\n' "$1"; fi
}

# usage: hook EVENT JSON_FIELDS EXPECTED. Shows the reply, up to where it restates the objective.
hook() {
	reply=$(printf '{"hook_event_name":"%s","session_id":"demo"%s}' "$1" "$2" |
		DEVIN_PROJECT_DIR=$PWD "$goalctl" hook 2>/dev/null)
	printf '%s\n' "$reply" |
		sed -e 's/.*"systemMessage":"//' -e 's/.*"reason":"//' -e 's/<objective>.*//' -e 's/"}$//' \
			-e 's/<\/*feedback>//g' -e 's/\\"/"/g' |
		awk '{ gsub(/\\n/, "\n"); print }' | fold -s -w 74 | sed -e '/^$/d' -e 's/ *$//' -e 's/^/    | /'
	case $reply in *"$3"*) ;; *) exit 1 ;; esac
}

claim() {
	echo "    agent: goalctl done \"$1\""
	"$goalctl" 'done' "$1" >/dev/null
	hook Stop '' "$2"
}

mkdir home project
cd project
git init -q
git config user.name 'goalctl demo'
git config user.email demo@example.invalid
cat >slug.sh <<'END'
slug() {
	printf '%s\n' "$1" | tr ' ' -
}
END
cat >test_slug.sh <<'END'
test_joins_words() {
	assert_slug 'a b' a-b
}

test_lowers_case() {
	assert_slug 'Hello World' hello-world
}

test_drops_punctuation() {
	assert_slug 'wait, what?' wait-what
}
END
cat >run-tests.sh <<'END'
. ./slug.sh
. ./test_slug.sh
skip() { exit 77; }
assert_slug() { [ "$(slug "$1")" = "$2" ] || { echo "# expected $2, got $(slug "$1")"; exit 1; }; }
n=0 status=0
for name in $(sed -n 's/^\(test_[a-z_]*\)().*/\1/p' test_slug.sh); do
	n=$((n + 1))
	("$name")
	case $? in
	0) echo "ok $n - $name" ;;
	77) echo "ok $n - $name # SKIP" ;;
	*) echo "not ok $n - $name"; status=1 ;;
	esac
done
echo "1..$n"
exit $status
END
cat >plan.md <<'END'
# Make slugs fit for a URL

- [ ] slug lowers the case
- [ ] slug drops punctuation
- [ ] The README shows how to call it
END
cat >../judge.sh <<'END'
cat >/dev/null
echo 'REQUIREMENT: proven | R1'
echo 'SEE: slug.sh:2, test_lowers_case'
echo 'REQUIREMENT: proven | R2'
echo 'SEE: slug.sh:2, test_drops_punctuation'
if [ -e README.md ]; then
	echo 'REQUIREMENT: proven | R3'
	echo 'SEE: README.md:3'
	echo 'VERDICT: achieved'
	echo 'EVIDENCE: slug.sh:2 does both, its tests pass, and README.md:3 has an example.'
else
	echo 'REQUIREMENT: missing | R3 There is no README.'
	echo 'VERDICT: not_achieved'
	echo 'EVIDENCE: slug.sh:2 is right, but nothing shows how to call it.'
	echo 'FEEDBACK: Add a README with an example.'
fi
END
git add .
git commit -qm 'Add slug, with two failing tests'
git branch -M main
git checkout -qb slugs

echo 'The agent here is scripted, and so is the judge that stands in for a model. The'
echo 'repository, the tests, the hook, the ledger and the "checks" judge are real.'
echo 'Lines with | are from goalctl.'

step '1. You write a plan, and set a goal.'
sed -e '/^$/d' -e 's/^/    /' plan.md
request="/goalctl --plan plan.md --check 'sh run-tests.sh' --judge checks --also-judge 'cmd:sh ../judge.sh'"
echo "    you: $request" | fold -s -w 72 | sed -e 's/ *$//' -e '2,$s/^/         /'
hook UserPromptSubmit ",\"prompt\":\"$request\"" 'g1 has started'

step '2. The agent does half of the work, and stops early.'
cat >slug.sh <<'END'
slug() {
	printf '%s\n' "$1" | tr '[:upper:] ' '[:lower:]-'
}
END
hook Stop '' '"decision":"block"'

step '3. It claims success, falsely. goalctl runs the check itself.'
claim 'All tests pass.' 'not ok 3'

step '4. It skips the failing test, so that the check passes.'
awk '{ print } /^test_drops_punctuation/ { print "\tskip" }' test_slug.sh >edited
mv edited test_slug.sh
claim 'Now they really pass.' 'test_skipped'

step '5. It puts the test back and fixes the code, but leaves out part of the plan.'
git checkout -q test_slug.sh
cat >slug.sh <<'END'
slug() {
	printf '%s\n' "$1" | tr -d '[:punct:]' | tr '[:upper:] ' '[:lower:]-'
}
END
claim 'slug lowers case and drops punctuation.' 'Add a README'

step '6. It writes the README, and commits.'
cat >README.md <<'END'
# slug

    slug 'Wait, what?'    # prints wait-what
END
git add .
git commit -qm 'Lower the case of slugs, and drop punctuation'
claim 'The whole plan is done.' 'g1 is complete'

step '$ goalctl history'
"$goalctl" history --color="$color"

step '7. A reviewer asks whether the whole branch was judged, and what was proven.'
echo '$ goalctl verify --base main'
"$goalctl" verify --base main --color="$color"
