"""What leaves goalctl: a child's environment, the signing key, and secrets in text."""

import html
import random
import re
import shlex
import string
from pathlib import Path

import pytest

from support.signing import make_key, signs
from support.world import ACHIEVED, MEANS, REJECTED, Shell

EVERY_MEANS = [name for name, is_there in MEANS.items() if is_there]
sandboxed = pytest.mark.needs("bwrap")


def names_in(text):
    return {line.split("=")[0] for line in text.splitlines()}


@pytest.mark.parametrize("means", EVERY_MEANS)
def test_a_review_in_a_hook_keeps_gits_variables_from_the_tests(world, means):
    suite = (
        'env | grep ^GIT_\ncd "$(mktemp -d)" && git init -q --bare bare && git init -q own\n'
        "cd own && git commit -q --allow-empty -m 'Made by a test'\n"
    )
    world.init({"test.sh": suite, "a.py": "x = 1\n"})
    linked, remote, judged = world.root / "linked", world.root / "remote", world.root / "judged"
    world.git("init", "-q", "--bare", remote)
    world.git("worktree", "add", "-q", "-b", "topic", linked)
    world.write(linked / "a.py", "x = 2\n")
    head = world.commit(cwd=linked)
    judge = world.judge(Shell(f"env >{judged}; printf %s {shlex.quote(ACHIEVED)}"))
    review = [str(world.program), "review", "--base", "main", "--check", "sh test.sh"]
    review += ["--scratch", means, "--judge", judge.spec]
    world.write(".git/hooks/pre-push", f"#!/bin/sh\nexec {shlex.join(review)}\n", 0o755)
    world.git("-c", "x.y=z", "push", "-q", remote, "topic", cwd=linked)

    assert world.git("rev-parse", "topic") == head
    assert world.git("config", "core.bare") == "false"
    assert "achieved" in world.git("notes", "--ref=goal", "show", head)
    runs = world.iterations(cwd=linked)[-1]["runs"]
    assert len(runs) > 1
    seen = names_in(judged.read_text())
    for n in range(len(runs)):
        seen |= names_in(world.out("show", "g1:1", "--output", n + 1, cwd=linked))
    assert "GIT_CONFIG_NOSYSTEM" in seen
    assert not seen & set(world.git("rev-parse", "--local-env-vars").split())


def test_no_child_of_a_run_inherits_a_repository_or_a_setting(world):
    world.init()
    hidden, seen = world.write(world.root / "hidden/more.txt").parent, world.root / "seen"
    seen.mkdir()
    judge = world.judge(Shell(f"env >{seen}/judge; printf %s {shlex.quote(ACHIEVED)}"))
    local = world.git("rev-parse", "--local-env-vars").split()
    env = {name: "/nowhere" for name in local if not name.startswith("GIT_CONFIG_")}
    env |= {"GIT_CONFIG_PARAMETERS": "'x.y=z'"}
    env |= {
        "GOALCTL_CHECKS": f"env >{seen}/check || true; ! grep -qvx x more.txt",
        "GOALCTL_JUDGE": judge.spec,
        "GOALCTL_JUDGE_MODEL": "large",
        "GOALCTL_NOTIFY": f"env >{seen}/notify",
        **({"GOALCTL_HIDDEN": str(hidden)} if EVERY_MEANS else {}),
    }
    world.run("run", "--agent", f"cmd:env >{seen}/agent; echo two >a.txt", "Say two", env=env)
    inherited = {path.name: names_in(path.read_text()) & set(env) for path in seen.iterdir()}
    assert inherited == {
        "agent": set(),
        "check": set(),
        "judge": {"GOALCTL_JUDGE_MODEL"},
        "notify": set(),
    }


def plant(world, rng):
    """Gives the secrets, a check that prints them all, and the environment that holds some."""
    secrets, env, words, files = [], {}, [], []

    def secret(odd=""):
        letters = "".join(rng.choices(string.ascii_letters, k=rng.randint(9, 24)))
        secrets.append(f"{letters[:4]}{rng.choice(odd or '7')}{letters[4:]}{rng.randint(0, 9)}")
        return secrets[-1]

    for name in rng.sample(["API_TOKEN", "DB_PASS", "MYSQL_PWD", "STRIPE_KEY", "PGPASSWORD"], 2):
        env[name] = secret("&<'\" ")
    for n in range(3):
        folders = rng.choices(["api", "my app", "d\u00e9v", ".config"], k=rng.randint(0, 5))
        files.append(Path(*folders, rng.choice([f".env.{n}", f"prod{n}.env"])))
        line = rng.choice(["SECRET_KEY={}", "export DB_PASS='{}'", 'auth_token = "{}" # ours'])
        world.write(files[-1], "MODE=test\r\n" + line.format(secret("&<#+ ")) + "\r\n")
    for form in "--password={}", "--api-key {}", "SMTP_PASS={}":
        words.append(form.format(shlex.quote(secret("&<+ "))))
    # Each value is printed with nothing beside it that says what it is.
    world.write(world.root / "values", "".join(f"saw {value}.\n" for value in secrets))
    padding = "x" * rng.randint(0, 200)  # so that what shortens a command cuts through a secret
    check = f"cat ../values; : {padding} {' '.join(words)}; test -e mended"
    return secrets, check, env


@pytest.mark.parametrize("seed", range(6))
def test_no_planted_secret_is_in_any_output(world, seed):
    world.init({".gitignore": "*.env\n"})
    secrets, check, env = plant(world, random.Random(seed))
    world.env |= env
    values = (world.root / "values").read_text()
    quote = " ".join(secrets)
    judge = world.judge(
        REJECTED.replace("Write the docs.", quote), ACHIEVED.replace("It works", quote)
    )
    heard, told = world.root / "heard", world.root / "told"
    agent = (
        f"cat >>{heard}; cat ../values; cat ../values >>a.txt; [ ! -e tried ] || : >mended; "
        ": >tried; git add -A; git commit -qF ../values"
    )
    options = "--check", check, "--judge", judge.spec, "--scratch", "none"
    notify = f"env | grep ^GOAL_ >{told}"
    ran = world.run("run", "--agent", f"cmd:{agent}", *options, "--notify", notify, values)
    reviewed = world.run("review", "--base", "HEAD~2", "--markdown", *options)
    outputs = {
        "run": ran.stdout + ran.stderr,
        "review": reviewed.stdout + reviewed.stderr,
        "note": world.git("notes", "--ref=goal", "show"),
        "agent": heard.read_text(),
        "notify": told.read_text(),
        **{f"judge {n}": prompt for n, prompt in enumerate(judge.prompts)},
    }
    for view in (
        "history g1 --html -",
        "history g2 --html -",
        "history g1 --markdown",
        "history g1 --json",
        "status g1",
        "status g1 --json",
        "show g1:1",
        "show g1:1 --output 1",
        "show g1:3",
        "verify --markdown",
    ):
        outputs[view] = world.out(*view.split())
    for name, text in outputs.items():
        assert "masked" in text, name
        for secret in secrets:
            for piece in secret[:4] + secret[4], secret[5:11], secret[-7:]:
                assert piece not in html.unescape(text), name
    assert all(secret in world.out("diff", "g1:3") for secret in secrets)


def test_a_tool_call_knows_the_secret_files_and_a_claim_finds_new_ones(world):
    agent = world.init({".gitignore": ".env\n", "a/b/.env": "DB_PASS=opensesame1\n"}).session()
    judge = world.judge(REJECTED)
    agent.goal(judge=judge)
    world.write("c/d/.env", "DB_PASS=opensesame2\n")
    agent.tool("./serve", "saw opensesame1")
    agent.tool("./serve -v", "saw opensesame2")
    assert world.sql("SELECT output FROM command")[0] == ("saw [masked]",)
    agent.claim()
    assert judge.prompts[0].count("saw [masked]") == 2


def test_the_agent_can_read_a_secret_that_the_user_gave_it(world):
    agent = world.init().session()
    reply = agent.goal("Log in with DB_PASS=opensesame1", judge=world.judge(ACHIEVED))
    assert "opensesame1" not in reply.context + reply.message
    path = re.search(r"For what is masked here, read (.*)\]", reply.context)[1]
    assert "DB_PASS=opensesame1" in Path(path).read_text()


def test_a_password_that_is_the_projects_name_spoils_no_path(world):
    agent = world.init({"db/.env": "POSTGRES_PASSWORD='my project'\n"}).session()
    judge = world.judge(ACHIEVED)
    agent.goal(judge=judge)
    agent.claim()
    assert str(world.repo) in judge.prompts[0]


def test_a_test_whose_name_holds_a_secret_can_be_allowed_to_fail(world):
    suite = "def test_adds():\n    pass\n\ndef test_changeme():\n    assert False\n"
    files = {"api/.env": "DB_PASS=changeme\n", "test_a.py": suite, ".gitignore": "__pycache__\n"}
    agent = world.init(files).session()
    options = "--allow-failing", "test_a.py::test_changeme", "--scratch", "none"
    agent.goal("Add", "--check", "python3 -m pytest", *options, judge=world.judge(ACHIEVED))
    world.write("a.txt")
    reply = agent.claim()
    assert world.state()[0] == "complete", reply


@pytest.fixture
def branch(world):
    world.init()
    world.git("checkout", "-qb", "topic")
    world.write("a.txt", "two\n")
    world.commit()
    return world


@signs
@sandboxed
@pytest.mark.parametrize("suffix", ["", ".pub"])
def test_no_check_or_judge_can_read_the_signing_key(branch, suffix):
    key, signers = make_key(branch, "ci")
    look = f"cat {shlex.quote(str(key))}; echo looked"
    judge = branch.judge(Shell(f'({look}) >"$here/seen"; printf %s {shlex.quote(ACHIEVED)}'))
    seen = branch.root / "seen"
    options = "--judge", judge.spec, "--check", f"({look}) >>{seen}", "--scratch", "none"
    branch.run("review", "--sign", f"{key}{suffix}", *options)
    branch.run("verify", "--base", "main", "--signers", signers)
    assert seen.read_text() == (judge.folder / "seen").read_text() == "looked\n"
    branch.run("review", "--sign", key, "--no-sandbox", *options)
    assert "PRIVATE KEY" in seen.read_text()


@signs
@sandboxed
def test_no_experiment_can_read_the_signing_key(branch, means):
    key, _ = make_key(branch, "ci")
    check = f"cat {shlex.quote(str(key))}; echo looked; test -e tests/new.sh"
    branch.write("tests/new.sh")
    branch.commit()
    options = "--judge", branch.judge(ACHIEVED).spec, "--check", check, "--scratch", means
    branch.run("review", "--sign", key, *options)
    runs = list(enumerate(branch.iterations()[-1]["runs"], 1))
    outputs = [branch.out("show", "--output", str(n)) for n, run in runs if run["scratch"]]
    assert outputs and all("looked" in text and "KEY" not in text for text in outputs)


@signs
@sandboxed
def test_nothing_more_runs_once_the_key_has_moved(branch):
    key, _ = make_key(branch, "ci")
    folder = branch.root / "keys"
    folder.mkdir()
    key = key.rename(folder / "key")
    checks = "--check", "mv ../keys ../moved", "--check", "touch ../ran"
    assert "was moved" in branch.fails("review", "--sign", key, "--judge", "checks", *checks)
    assert not (branch.root / "ran").exists()


@signs
def test_signing_with_no_confinement_needs_the_users_word(branch):
    key, _ = make_key(branch, "ci")
    branch.program_in_bin("bwrap", "echo 'bwrap: No permissions' >&2; exit 1")
    words = "review", "--sign", key, "--judge", "checks", "--check", "touch ../ran"
    said = branch.fails(*words)
    assert "--no-sandbox" in said and "No permissions" in said
    assert not (branch.root / "ran").exists()
    assert "signed" in branch.run(*words, "--no-sandbox").stderr


@pytest.fixture
def sudo(world):
    """A stand-in that, like sudo, cannot work in a process that may gain no privileges."""
    if re.search(r"NoNewPrivs:\s1", Path("/proc/self/status").read_text()):
        pytest.skip("this process may gain no privileges either")
    world.program_in_bin(
        "sudo",
        'grep -q "NoNewPrivs:.0" /proc/self/status && exec "$@"\n'
        "echo 'sudo: The \"no new privileges\" flag is set' >&2; exit 1",
    )


@sandboxed
def test_a_check_that_needs_sudo_is_not_held_against_the_agent(branch, sudo):
    agent = branch.session()
    agent.goal("Fix it", "--check", "sudo true", "--scratch", "none", judge="checks")
    reply = agent.claim()
    assert not reply.blocked and "goalctl amend g1 --no-sandbox" in reply.message
    assert "sudo" in branch.needs_user()
    agent.prompt("/goal resume --no-sandbox")
    branch.write("a.txt", "three\n")
    agent.claim()
    assert branch.state()[0] == "complete"


@sandboxed
def test_a_review_tells_a_refused_sudo_from_a_failure_that_mentions_it(branch, sudo):
    words = "review", "--judge", "checks", "--scratch", "none", "--check"
    assert "--no-sandbox" in branch.fails(*words, "sudo true")
    assert not branch.git("notes", "--ref=goal", "list")
    assert "--no-sandbox" not in branch.fails(*words, "echo 'sudo: try it'; false")
    assert "not_achieved" in branch.git("notes", "--ref=goal", "show")
