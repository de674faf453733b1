"""The help, the man page, the completions and the docs keep in step with the program."""

import graphlib
import re
import shlex

import pytest

from support.stories import play
from support.world import BUILD, SOURCE

MANUAL = (SOURCE / "docs/goalctl.1.scd").read_text()
PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
COMPLETIONS = SOURCE / "src/completions"


def commands(world):
    return re.findall(r"^  ([a-z-]+) ", world.out("--help"), re.M)


def options(world, command):
    return re.findall(r"^ {2}(?:-\w,| {3}) (--[a-z-]+)", world.out(command, "--help"), re.M)


def test_the_man_page_names_every_command_and_option_and_no_other(bare):
    known = {option for command in commands(bare) for option in options(bare, command)}
    assert len(commands(bare)) > 20 and known == set(re.findall(r"\*(--[a-z-]+)\*", MANUAL))
    for command in commands(bare):
        assert re.search(rf"^(\*.*, )?\*{command}\*", MANUAL, re.M), command


def test_help_offers_only_what_is_of_use(world):
    for plumbing in "stop", "pack", "complete", "acp-oneshot":
        assert plumbing not in commands(world) and f"*{plumbing}*" in MANUAL
        assert world.out(plumbing, "--help").startswith(f"usage: goalctl {plumbing} ")
    for command, text in ("run", "OBJECTIVE"), ("review", "OBJECTIVE"), ("amend", "TEXT"):
        assert f"With - as {text}, it" in world.out(command, "--help")
    world.run("start", "Fix it")
    for command, refused in ("amend", {"--base", "--dir", "--only", "--plan"}), (
        "queue",
        {"--base"},
    ):
        assert set(options(world, "start")) - set(options(world, command)) == refused
        for option in refused:
            world.run(command, option, "main", "More", code=2)


def complete_in_bash(world, line):
    script = '. "$0"; COMP_LINE=$1 COMP_POINT=${#1}; _goalctl goalctl; echo "${COMPREPLY[@]}"'
    return world.call(["bash", "-c", script, COMPLETIONS / "goalctl.bash", line]).stdout.split()


def complete_in_fish(world, line):
    done = world.call(
        ["fish", "-Nc", "source $argv[1]; complete -C $argv[2]", COMPLETIONS / "goalctl.fish", line]
    )
    return [candidate.split("\t")[0] for candidate in done.stdout.splitlines()]


def complete_in_zsh(world, line):
    """Outside a terminal there is no _describe, so one that prints takes its place."""
    script = 'words=("${(@s: :)1}") CURRENT=$#words; _describe() { print -rl -- "${(@P)2}" }; f() { . $1 }; f $2'
    lines = world.call(
        ["zsh", "-fc", script, "zsh", line, COMPLETIONS / "goalctl.zsh"]
    ).stdout.splitlines()
    return [re.split(r"(?<!\\):", candidate)[0].replace("\\:", ":") for candidate in lines]


@pytest.mark.parametrize(
    "complete",
    [
        complete_in_bash,
        pytest.param(complete_in_fish, marks=pytest.mark.needs("fish")),
        pytest.param(complete_in_zsh, marks=pytest.mark.needs("zsh")),
    ],
)
def test_the_completions_offer_every_command_and_option(world, agent, complete):
    (world.bin / "goalctl").symlink_to(world.program)
    agent.goal()
    assert sorted(complete(world, "goalctl ")) == sorted(commands(world))
    for command in commands(world):
        assert sorted(complete(world, f"goalctl {command} --")) == sorted(options(world, command))
    for line, expected in (
        ("pause ", "g1"),
        ("show ", "g1:0"),
        ("install --host cl", "claude"),
        ("notes f", "fetch"),
        ("rejudge --judge ch", "checks"),
        ("run --agent ac", "acp:"),
        ("run --goal ", "g1"),
        ("amend ", "g1"),
        ("amend g1 --also-judge cod", "codex"),
        ("review --scratch ov", "overlay"),
        ("review --base ma", "main"),
        ("verify ma", "main"),
    ):
        assert complete(world, f"goalctl {line}") == [expected]
    assert complete(world, "goalctl status --color=ne") in (["never"], ["--color=never"])


def test_misuse_exits_2_and_says_where_help_is(world):
    assert world.out("--version").startswith("goalctl 0.") and world.out("help") == world.out(
        code=2
    )
    assert world.out("help", "gc") == world.out("gc", "-h")
    for line, cause in (
        ("bogus", "is no command"),
        ("gc --bogus", "gc --help"),
        ("gc extra", "did not expect"),
        ("gc --older-than", "needs a value"),
        ("log --color=red", "always"),
    ):
        assert cause in world.fails(*line.split(), code=2)
    assert (
        "cannot write the output"
        in world.call(["sh", "-c", '"$0" --help >/dev/full', world.program], code=1).stderr
    )


def test_long_work_shows_progress_on_a_terminal_only(world, agent):
    agent.goal(judge="checks")
    agent.claim()
    slow = [
        world.program,
        "--no-pager",
        "rejudge",
        "1",
        "--judge",
        "cmd:sleep 3; echo VERDICT: blocked",
    ]
    assert (
        "Asking the judge ("
        in world.call(
            ["script", "-qec", shlex.join(map(str, slow)), "/dev/null"], env={"TERM": "xterm"}
        ).stdout
    )
    assert world.call(slow).stderr == ""


@pytest.mark.parametrize(
    "name", ["history.md", pytest.param("verify.md", marks=pytest.mark.needs("ssh-keygen"))]
)
def test_the_commands_in_the_page_run(bare, name):
    bare.repo = bare.repo / re.search(r"-C (.*) history", bare.out("demo", "--keep"))[1]
    (bare.bin / "goalctl").symlink_to(bare.program)
    bare.sh("git clone -q --bare . ../remote; git remote add origin ../remote")
    page = (SOURCE / "docs" / name).read_text().partition("```yaml")[0]
    lines = [
        a or b
        for a, b in re.findall(r"^    (\S.*)$|`(goalctl [^`]*|git config [^`]*)`", page, re.M)
    ]
    assert len(lines) > 10
    for line in lines:
        if line not in ("goalctl history -i", "goalctl demo --keep"):
            bare.sh(line)


def test_the_documented_job_gates_a_pull_request(bare):
    world = play(bare)
    (world.bin / "goalctl").symlink_to(world.program)
    world.sh(
        "git branch trunk HEAD~; git clone -q --bare . ../remote; goalctl notes push ../remote"
    )
    page = (SOURCE / "docs/verify.md").read_text()
    step = page.rpartition("- run: |")[2].partition("```")[0]
    summary = world.repo.with_name("summary")
    env = {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_BASE_REF": "trunk"}
    for folder, code, words in (("judged", 0, "achieved"), ("later", 1, "covers 1 commit")):
        world.git("clone", "-q", world.repo.with_name("remote").as_uri(), f"../{folder}")
        job = f"cd ../{folder}; git checkout -q --detach {step}"
        world.call(["sh", "-ec", job], env=env, code=code)
        assert words in summary.read_text()
        world.sh(f"echo {folder} >>calc.sh; git commit -qam More; git push -q ../remote HEAD")


def test_every_link_in_the_docs_leads_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([^)]+)\)", page.read_text())
    ]
    assert len(links) > 20
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path
        assert target.exists() or path == "LICENSE", (page, link)
        headings = re.findall("^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [
            re.sub("['`]", "", heading).lower().replace(" ", "-") for heading in headings
        ], (page, link)


@pytest.mark.skipif(not (BUILD / "src/libcore.a.p").exists(), reason="it reads the build's objects")
def test_modules_use_only_what_the_architecture_allows(bare):
    rows = re.findall(
        r"^\| `(\w+)` \|.*\|(.*)\|$", (SOURCE / "docs/architecture.md").read_text(), re.M
    )
    allowed = {
        module: {module, "model", "base", *re.findall(r"\w+", others)} for module, others in rows
    }
    allowed["base"] = {"base"}
    owners, uses = {}, set()
    for module in allowed:
        for line in bare.call(
            ["nm", "-gP", *(BUILD / "src/libcore.a.p").glob(f"{module}_*.o")]
        ).stdout.splitlines():
            name, kind, *_ = *line.split(), ""
            if kind == "U":
                uses.add((module, name))
            elif kind in set("TDRB") and not name.startswith("_"):
                owners[name] = module
    libraries = {
        "git_": {"git", "snapshot"},
        "sqlite3_": {"ledger"},
        "puts": {"cli"},
        "printf": {"cli"},
        "stdout": {"cli"},
        "exit": {"cli"},
    }
    assert len(owners) > 300
    for module, name in uses:
        assert owners.get(name, module) in allowed[module], (module, name)
        assert all(
            module in users for prefix, users in libraries.items() if name.startswith(prefix)
        ), (module, name)


@pytest.mark.skipif(not (BUILD / "src/libcore.a.p").exists(), reason="it reads the build's objects")
def test_no_files_use_each_other_in_a_circle(bare):
    owners, uses = {}, []
    objects = (BUILD / "src/libcore.a.p").glob("*.o")
    for line in bare.call(["nm", "-gPA", *objects]).stdout.splitlines():
        file, name, kind = re.match(r".*/(.*)\.o: (\S+) (\S)", line).groups()
        if kind == "U":
            uses.append((file, name))
        elif kind == "T":
            owners[name] = file
    graph = graphlib.TopologicalSorter()
    for file, name in uses:
        # The command table names every command, and help and completion read the table.
        if name in owners and file != "cli_commands.c":
            graph.add(file, owners[name])
    assert len(list(graph.static_order())) > 100


def test_completion_offers_every_branch_and_tag(world):
    world.init()
    world.sh("git branch topic-a && git branch topic-b && git tag topic-c")
    offered = world.out("complete", "--", "verify", "topic").split()
    assert sorted(offered) == ["topic-a", "topic-b", "topic-c"]
