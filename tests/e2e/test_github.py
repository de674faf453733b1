"""`review --github`, and the action that runs it, under a stand-in for GitHub's runner."""

import json
import re
import shutil
from collections import namedtuple
from urllib.parse import unquote

import pytest

from support.signing import make_key, signs
from support.world import SOURCE

ACTION = ".github/actions/review"
HOSTILE = "::error::forged\n  ::stop-commands::x\n100%0A ##[error]forged\n\r::add-mask::x\n"
Command = namedtuple("Command", "name properties text")


def commands(log):
    """What the runner would obey in a log."""
    found = []
    for line in re.split("[\r\n]", log):
        if match := re.match(r"\s*::([\w-]+)(?: (.*?))?::(.*)", line):
            pairs = [pair.split("=", 1) for pair in match[2].split(",")] if match[2] else []
            found.append(Command(match[1], {k: unquote(v) for k, v in pairs}, unquote(match[3])))
        elif match := re.search(r"##\[([\w-]+).*?\](.*)", line):
            found.append(Command(match[1], {}, match[2]))
    return found


def places(found, level):
    return [(c.properties.get("file"), c.properties.get("line")) for c in found if c.name == level]


def review(world, *args, code=1):
    summary = world.root / "summary"
    done = world.run("review", *args, env={"GITHUB_STEP_SUMMARY": str(summary)}, code=code)
    assert not commands(done.stderr)
    return done


def test_other_peoples_text_stays_text(bare):
    name = "a,b: 100%0A\n::error::forged ##[error]x.py"
    bare.init({"say": HOSTILE, name: "x = 1\n"}).git("checkout", "-qb", "topic")
    bare.write(name, "def f():\n    raise NotImplementedError\n")
    bare.write("say", HOSTILE + HOSTILE)
    bare.commit(f"Change\n\n{HOSTILE}")
    judge = bare.judge(f"VERDICT: not_achieved\nEVIDENCE: Seen.\nFEEDBACK: Mend\n{HOSTILE}").spec
    check = 'cat say; cat say >>"$GITHUB_STEP_SUMMARY"'

    error, warning = commands(review(bare, "--github", "--judge", judge, "--check", check).stdout)
    assert error.name == "error" and "Mend\n" in error.text and "100%0A" in error.text
    assert places([warning], "warning") == [(name, "2")]
    assert (bare.root / "summary").read_text().startswith("## ❌ Not achieved")

    assert not commands(review(bare, "--markdown", "--judge", judge, "--check", check).stdout)
    printed = review(bare, "--json", "--judge", judge, "--check", check).stdout
    assert not commands(printed) and "##[error]" in json.loads(printed)["goal"]["objective"]
    failed = review(bare, "--github", "--judge", judge, "--check", "cat say; cat say >&2; false")
    assert [command.name for command in commands(failed.stdout)] == ["error", "warning"]
    assert "--github needs stdout" in bare.fails("review", "--github", "--json", code=2)


def test_the_weightiest_ten_of_each_level_are_placed(bare):
    test = (
        "import unittest\nclass T(unittest.TestCase):\n    def test_{}(self):\n        assert {}\n"
    )
    bare.init({"test_a.py": test.format("a", "1 + 1 == 2")}).git("checkout", "-qb", "topic")
    for n in range(12):
        bare.write(f"m{n:02}.py", f"def f{n}():\n    raise NotImplementedError\n")
    bare.write("test_b.py", test.format("b", "False"))
    bare.commit()
    check = ("--judge", "checks", "--check", "python3 -B -m unittest")
    found = commands(review(bare, "--github", *check).stdout)
    assert places(found, "error") == [("test_b.py", None)] and "T.test_b" in found[0].text
    assert places(found, "warning") == [(f"m{n:02}.py", "2") for n in range(10)]

    bare.write("test_a.py", "import unittest\n")
    plan = bare.write(bare.root / "plan.md", "".join(f"- [ ] Write f{n}\n" for n in range(12)))
    grades = "".join(
        f"REQUIREMENT: incomplete | R{n + 1} | A stub\nSEE: gone.py:1, m{n:02}.py:2\n"
        for n in range(12)
    )
    judge = bare.judge(f"{grades}VERDICT: not_achieved\nEVIDENCE: Stubs.\nFEEDBACK: Write them.\n")
    found = commands(
        review(bare, "--github", "--no-checks", "--plan", plan, "--judge", judge.spec).stdout
    )
    cited = [(f"m{n:02}.py", "2") for n in range(8)]
    assert places(found, "error") == [(None, None), ("test_a.py", None), *cited]


def test_neither_a_full_summary_nor_a_failed_judge_is_blamed_on_the_change(bare):
    bare.init().git("checkout", "-qb", "topic")
    bare.write("b.txt")
    bare.commit()
    summary = bare.write(bare.root / "summary", "x" * (2**20 - 100))
    done = review(bare, "--github", "--judge", "checks", "--check", "true", code=0)
    assert "1 MiB" in done.stderr and summary.stat().st_size == 2**20 - 100
    assert not commands(done.stdout)
    (notice,) = commands(review(bare, "--github", "--judge", "cmd:false").stdout)
    assert notice.name == "notice"


class Runner:
    """Runs action.yml's steps. The action's copy of goalctl has scripts that compile nothing."""

    def __init__(self, world):
        self.world, self.cache, self.jobs = world, {}, 0
        to_json = "puts YAML.load_file(ARGV[0]).to_json"
        done = world.call(
            ["ruby", "-ryaml", "-rjson", "-e", to_json, SOURCE / ACTION / "action.yml"]
        )
        self.action = json.loads(done.stdout)
        self.source = self.copy_goalctl(world.root / "goalctl")

    def copy_goalctl(self, folder, version="released"):
        shutil.copytree(SOURCE / ACTION, folder / ACTION, dirs_exist_ok=True)
        for path in "meson.build", "include/a", "prompts/a", "skills/a":
            self.world.write(folder / path)
        self.world.write(folder / "src/packages.sh", "#!/bin/sh\n", 0o755)
        link = f'mkdir -p "$PREFIX/bin"; ln -s "{self.world.program}" "$PREFIX/bin/goalctl"'
        script = f"#!/bin/sh\necho built {version}; {link}\n"
        self.world.write(folder / "src/bootstrap.sh", script, 0o755)
        return folder

    def check_out(self, ref):
        """As actions/checkout does by default."""
        self.jobs += 1
        self.workspace = self.world.root / f"job{self.jobs}"
        self.workspace.mkdir()
        self.world.sh(
            f"git init -q; git remote add origin '{(self.world.root / 'remote').as_uri()}';"
            f"git fetch -q --depth 1 origin {ref}; git checkout -q --detach FETCH_HEAD",
            cwd=self.workspace,
        )

    def value(self, expression):
        for path in expression.split("||"):
            value = self.context
            for key in path.strip().split("."):
                value = value.get(key, {})
            if value:
                return value
        return ""

    def expand(self, values):
        return {
            name: re.sub(r"\$\{\{(.*?)\}\}", lambda match: self.value(match[1]), text)
            for name, text in values.items()
        }

    def use_cache(self, step):
        given = self.expand(step["with"])
        if step["uses"].startswith("actions/cache/save@"):
            kept = self.world.root / given["key"]
            self.cache[given["key"]] = shutil.copytree(given["path"], kept, symlinks=True)
        elif given["key"] in self.cache:
            shutil.copytree(self.cache[given["key"]], given["path"], symlinks=True)
            return {"cache-hit": "true"}
        return {}

    def run(self, name, ref, event, is_local=False, **inputs):
        """Gives the exit status, and leaves the log and the summary."""
        self.check_out(ref)
        self.temp = self.world.root / f"temp {self.jobs}"
        defaults = {key: about["default"] for key, about in self.action["inputs"].items()}
        self.context = {
            "github": {"event": {"repository": {"default_branch": "main"}, **event}},
            "inputs": {**defaults, **{k.replace("_", "-"): v for k, v in inputs.items()}},
            "runner": {"temp": str(self.temp)},
            "steps": {},
        }
        env = {
            "GITHUB_ACTION_PATH": str((self.workspace if is_local else self.source) / ACTION),
            "GITHUB_EVENT_NAME": name,
            "GITHUB_REF": ref,
            "RUNNER_TEMP": str(self.temp),
        }
        self.log = ""
        for step in self.action["runs"]["steps"]:
            if "if" in step:
                left, right = step["if"].split(" != ")
                if self.value(left) == right.strip("'"):
                    continue
            if "uses" in step:
                outputs = self.use_cache(step)
            else:
                assert "${{" not in step["run"]
                for file in "OUTPUT", "PATH", "STEP_SUMMARY":
                    env[f"GITHUB_{file}"] = str(self.world.write(self.temp / file, ""))
                done = self.world.call(
                    ["bash", "-eo", "pipefail", "-c", step["run"]],
                    cwd=self.workspace,
                    env={**env, **self.expand(step["env"])},
                    code=None,
                )
                self.log += done.stdout + done.stderr
                self.summary = (self.temp / "STEP_SUMMARY").read_text()
                if done.returncode:
                    return done.returncode
                outputs = dict(re.findall("(.*?)=(.*)", (self.temp / "OUTPUT").read_text()))
            self.context["steps"][step.get("id")] = {"outputs": outputs}
        return 0


@pytest.fixture
def runner(bare):
    runner = Runner(bare)
    runner.copy_goalctl(bare.repo, "base")
    bare.init({".devin/goal.json": '{"checks": ["test ! -e broken"]}'})
    bare.sh("git clone -q --bare . ../remote; git remote add origin ../remote")
    return runner


def open_pull_request(world, path, is_fork=False):
    """Main moves on meanwhile. Gives the event's name, ref and payload. A fork has no branch here."""
    base = world.git("rev-parse", "main")
    world.git("checkout", "-qB", "topic", "main")
    world.write(path)
    head = world.commit(f"Add {path}")
    world.sh(
        "git checkout -q main; echo more >>upstream; git add .; git commit -qm Upstream;"
        "git checkout -q --detach; git merge -q -m Trial topic;"
        "git push -qf origin main topic:refs/pull/1/head HEAD:refs/pull/1/merge"
        + ("" if is_fork else " topic")
    )
    request = {"base": {"ref": "main", "sha": base}, "head": {"ref": "topic", "sha": head}}
    return "pull_request", "refs/pull/1/merge", {"pull_request": request}


@pytest.mark.needs("ruby")
def test_the_action_reviews_a_fork_and_a_merge_queue_from_the_cache(bare, runner):
    assert runner.run("push", "refs/heads/main", {}) == 0
    assert runner.log == "built released\n"

    fork = open_pull_request(bare, "broken", is_fork=True)
    assert runner.run(*fork, signing_key="") == 1
    (error,) = [command for command in commands(runner.log) if command.name == "error"]
    assert "test ! -e broken" in error.text and "built" not in runner.log
    assert "Add broken" in runner.summary and "upstream" not in runner.summary.lower()
    assert runner.run(*fork, install_only="true") == 0 and not runner.log

    pull = open_pull_request(bare, "b.txt")
    queue = "refs/heads/gh-readonly-queue/main/pr-1"
    bare.git("push", "-q", "origin", f"HEAD:{queue}")
    group = {"base_sha": bare.git("rev-parse", "main"), "head_sha": bare.git("rev-parse", "HEAD")}
    options = "--check=test -f b.txt && test -f upstream\r\n\nKeep $(touch ran) as text\n"
    assert runner.run("merge_group", queue, {"merge_group": group}, options=options) == 0
    assert "Keep $(touch ran) as text" in runner.summary and "built" not in runner.log

    # Neither may pass for a review.
    assert runner.run("push", "refs/heads/topic", {}) == 1
    assert runner.run("pull_request_target", "refs/heads/main", pull[2]) == 1
    assert "runs on pull_request," in runner.log


@signs
@pytest.mark.needs("ruby")
def test_the_action_signs_a_pull_request_with_the_bases_goalctl(bare, runner):
    key, signers = make_key(bare, "ci")
    pull = open_pull_request(bare, "src/bootstrap.sh")
    assert runner.run(*pull, is_local=True, signing_key=key.read_text().strip()) == 0, runner.log
    assert "built base" in runner.log and not (runner.temp / "goalctl/key").exists()
    bare.run("notes", "fetch")
    bare.run("verify", "main..topic", "--signers", signers)

    # The cache's key is the base's too.
    assert runner.run(*open_pull_request(bare, "src/new.c"), is_local=True) == 0
    assert "built" not in runner.log


@pytest.mark.needs("ruby")
def test_the_action_works_for_a_branch_that_is_older_than_itself(bare, runner):
    bare.sh("git rm -rq .github; git commit -qm Before; git branch old; git revert -n HEAD")
    bare.commit("Add the action")
    bare.sh(
        "git checkout -q old; touch b.txt; git add b.txt; git commit -qm 'Add b.txt';"
        "git checkout -q --detach main; git merge -q -m Trial old;"
        "git push -qf origin main old HEAD:refs/pull/1/merge"
    )
    request = {"base": {"ref": "main"}, "head": {"sha": bare.git("rev-parse", "old")}}
    event = "pull_request", "refs/pull/1/merge", {"pull_request": request}
    assert runner.run(*event, is_local=True) == 0, runner.log
    assert "Add b.txt" in runner.summary


@pytest.mark.needs("actionlint")
@pytest.mark.needs("shellcheck")
def test_the_workflow_and_the_documented_jobs_pass_the_linters(bare):
    shutil.copytree(SOURCE / ".github", bare.init().repo / ".github")
    for page in "review", "verify":
        job = re.search(r"```yaml\n(.*?)```", (SOURCE / f"docs/{page}.md").read_text(), re.S)[1]
        local = re.sub(r"OWNER/goalctl(.*)@main", r".\1", job)  # so that its inputs are checked
        bare.write(f".github/workflows/{page}.yml", local)
    bare.call(["actionlint"])
    bare.call(["shellcheck", f"{ACTION}/steps.sh"])
