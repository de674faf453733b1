"""What the judge is shown of a claim, and what it is spared."""

import json
import re

import pytest

from support.world import ACHIEVED, REJECTED, squeezed

RUNNER = """n=0; bad=0
for test in tests/*.sh; do
    n=$((n + 1)); name=$(basename "$test" .sh)
    if sh "$test"; then echo "ok $n - $name"; else echo "not ok $n - $name"; bad=1; fi
done
echo "1..$n"; exit $bad
"""
BROKEN, MENDED = "size() { echo $1; }\n", "size() { echo ${1#-}; }\n"


def asserting(argument, expected):
    return f'. ./size.sh; [ "$(size {argument})" = {expected} ]\n'


@pytest.fixture
def sizes(bare):
    return bare.init({"size.sh": BROKEN, "run": RUNNER, "tests/positive.sh": asserting(2, 2)})


@pytest.fixture
def judge(bare):
    return bare.judge(REJECTED)


def section(prompt, heading):
    """Up to the next heading."""
    return re.search(rf"^#+ {re.escape(heading)}.*\n((?s:.*?))^#+ ", prompt, re.M)[1]


def headings(prompt):
    return re.findall(r"^#+ (.*)", prompt, re.M)


@pytest.mark.scratch
def test_the_tests_that_prove_the_change_are_the_first_facts(sizes, judge):
    agent = sizes.session()
    agent.goal("A size is never negative", "--check", "sh run", judge=judge)
    sizes.write("size.sh", MENDED)
    sizes.write("tests/negative.sh", asserting(2, 2))
    agent.claim()
    sizes.write("tests/negative.sh", asserting(-1, 1))
    agent.claim()
    vacuous, proven = (section(prompt, "What the tests show") for prompt in judge.prompts)
    assert "none of them notices the change" in vacuous and "fail without" not in vacuous
    assert proven.startswith(
        "\nThese tests fail without the change and pass with it:\n- negative\n"
    )
    titles = headings(judge.prompts[1])
    assert titles[titles.index("3. Facts that goalctl recorded") + 1].startswith("What the tests")


@pytest.mark.scratch
def test_tests_that_only_fail_to_load_on_the_old_code_are_not_called_proof(bare, judge):
    case = "import unittest\nfrom calc import {0}\nclass T(unittest.TestCase):\n"
    case += "    def test_{0}(self): self.assertEqual({0}(), 1)\n"
    files = {"calc.py": "def one(): return 1\n", "test_one.py": case.format("one")}
    agent = bare.init(files).session()
    agent.goal("Add unit()", "--check", "python3 -B -m unittest", judge=judge)
    bare.write("calc.py", files["calc.py"] + "def unit(): return 1\n")
    bare.write("test_unit.py", case.format("unit"))
    agent.claim()
    proof = section(judge.prompts[0], "What the tests show")
    assert "do not compile or load on the old code" in proof and "fail without" not in proof


def test_a_small_claim_gets_no_empty_section_unused_explanation_or_repeat(world, agent, judge):
    agent.goal(judge=judge)
    world.write("a.txt", "two\n")
    world.write(".devin/goal/report.md", "The lexer is new.\n")
    agent.verb("done", "The lexer is new.")
    agent.stop("The lexer is new.")
    [prompt] = judge.prompts
    assert headings(prompt) == [
        "1. Rules",
        "2. What the user asked for",
        "3. Facts that goalctl recorded",
        "Runs",
        "Paths that differ from the baseline",
        "4. Recorded content",
        "The diff from the baseline",
        "5. The agent's own words",
        "Your reply",
    ]
    assert prompt.count("The lexer is new.") == 1
    for word in "STALE", "[masked]", "nconclusive", "earlier gaps", "{{":
        assert word not in prompt
    assert "Breaking what worked before is a gap" in prompt
    assert "An example in the objective stands for its whole class" in prompt


@pytest.mark.parametrize("path", ["pnpm-lock.yaml", "web/yarn.lock", "go.sum", "a/app.min.js"])
def test_a_lock_or_generated_file_is_one_line(world, agent, judge, path):
    agent.goal(judge=judge)
    world.write(path, "resolved\n" * 30)
    agent.claim()
    [line] = [line for line in judge.prompts[0].splitlines() if path in line]
    assert "(+30 -0)" in line and "not in the diff" in line and "resolved" not in judge.prompts[0]


@pytest.mark.parametrize("scratch", [pytest.param("auto", marks=pytest.mark.scratch), "none"])
def test_the_baselines_output_stands_beside_the_new_one(bare, judge, scratch):
    agent = bare.init({"bench.sh": ". ./cost.sh; echo took $ms ms", "cost.sh": "ms=400"}).session()
    agent.goal("Make it twice as fast", "--check", "sh bench.sh", "--scratch", scratch, judge=judge)
    if scratch == "none":
        agent.tool("sh bench.sh", "took 400 ms")
    bare.write("cost.sh", "ms=150")
    for _ in range(2):
        agent.tool("sh bench.sh", "took 150 ms")
        agent.claim()
        bare.write("notes.txt")
    assert len(judge.prompts) == 2
    for prompt in judge.prompts:
        assert re.search(
            r"\(check, fresh\) ===\ntook 150 ms\n=== .* on the baseline\) ===\n(.*\n)?took 400 ms",
            prompt,
        )
        assert prompt.count("took 150 ms") == 1


@pytest.mark.parametrize(
    "noise", ["yes 'debug: tick' | head -9000", "yes 'in\nout' | head -9000", "seq 30000"]
)
def test_a_noisy_run_that_passes_keeps_only_its_end(world, agent, judge, noise):
    world.write(world.home / "noisy", f"{noise}; echo the result is 42")
    agent.goal("Fix it", "--check", "sh ~/noisy", "--scratch", "none", judge=judge)
    world.write("b.txt")
    agent.claim()
    output = section(judge.prompts[0], "The output of the runs")
    assert "\nthe result is 42\n" in output and len(output) < 5000
    assert re.search(r"\[\d+ lines that repeat earlier ones\]|\[cut to its end\]", output)


def test_runs_have_the_numbers_that_show_takes(world, agent, judge):
    agent.goal("Fix it", "--check", "echo from the check", "--scratch", "none", judge=judge)
    world.write("b.txt")
    agent.tool("pytest", "superseded", code=1)
    agent.tool("go test", "from go")
    agent.stop()
    agent.tool("pytest", "superseded too", code=1)
    agent.tool("pytest", "from pytest")
    agent.claim()
    shown = re.findall(
        r"^=== Output of run (\d+)(?: of iteration (\d+))? .*\n(?:Output .*\n)?(.*)",
        judge.prompts[0],
        re.M,
    )
    assert {text for _, _, text in shown} == {"from the check", "from go", "from pytest"}
    for number, iteration, text in shown:
        assert text in world.out("show", iteration or "2", "--output", number)


@pytest.mark.scratch
def test_a_run_that_cannot_be_trusted_is_called_inconclusive(sizes, judge):
    sizes.write(sizes.home / "daemon", "echo 'ok 1 - positive'")
    agent = sizes.session()
    agent.goal("Fix it", "--check", "sh ~/daemon", judge=judge)
    sizes.write("size.sh", MENDED)
    sizes.write("tests/positive.sh", asserting(-2, 2))
    agent.claim()
    [prompt] = judge.prompts
    assert "(old tests on the new code): inconclusive (" in prompt
    assert "neither a pass nor a failure" in prompt and "notices the change" not in prompt


@pytest.mark.scratch
def test_hidden_tests_reach_judge_and_agent_only_as_counts_and_names(sizes, judge):
    folder = sizes.root / "exam papers"
    sizes.write(folder / "tests/negative.sh", "echo PRINTED; : WRITTEN\n" + asserting(-7, 7))
    agent = sizes.session()
    start = agent.goal("Fix it", "--check", "sh run", "--hidden", str(folder), judge=judge).context
    assert "Hidden tests: " in start
    sizes.write("size.sh", BROKEN + "# No change\n")
    feedback = agent.claim().reason
    assert "Failing: negative" in feedback and not judge.prompts
    sizes.run("rejudge", "1")
    sizes.write("size.sh", MENDED)
    agent.claim()
    failing, passing = judge.prompts
    assert "(hidden tests): exit 1; 1 passed, 1 failed\n   failing: negative" in failing
    assert "(hidden tests): exit 0; 2 passed" in passing
    mailbox = [path.read_text() for path in (sizes.repo / ".devin").rglob("*") if path.is_file()]
    for text in start, feedback, failing, passing, *mailbox:
        assert not re.search("PRINTED|WRITTEN|exam papers", text)


def test_a_document_that_the_objective_names_is_shown_as_it_was(bare, judge):
    plan = "\ufeff- Parse it\r\n" + "- And so on\r\n" * 9 + "- Print it\r\n"
    agent = bare.init({"docs/plan.md": plan, "docs/other.md": "Unrelated\n"}).session()
    agent.goal("Implement docs/plan.md.", judge=judge)
    bare.write("docs/plan.md", plan.replace("- Print it\r\n", ""))
    agent.claim()
    documents = section(judge.prompts[0], "Documents that the objective names")
    assert "=== docs/plan.md ===\n- Parse it\n" in documents and "\n- Print it\n" in documents
    assert "Unrelated" not in judge.prompts[0]


def test_the_last_twenty_other_commands_are_shown_as_observed(world, agent, judge):
    agent.goal(judge=judge)
    for n in range(19):
        agent.tool(f"./probe {n}.", f"answer {n}.")
    agent.tool("pnpm add -D vitest", "first line\n" + "fetching\n" * 900 + "\033[1mDone\033[0m")
    agent.tool("./forge", "(exit 0)\n$ ./release", code=3)
    agent.tool("pytest")
    agent.tool("goalctl done 'It is done.'")
    agent.claim()
    [prompt] = judge.prompts
    commands = section(prompt, "The agent's last other shell commands")
    listed = re.findall(r"^\$ (.*)", commands, re.M)
    assert listed == [f"./probe {n}." for n in range(1, 19)] + ["pnpm add -D vitest", "./forge"]
    assert "These are observed" in commands and "  answer 18.\n" in commands
    assert "  Done\n" in commands and "first line" not in commands
    assert re.findall(r"^\(exit (\d+)\)", commands, re.M)[-2:] == ["0", "3"]
    assert "vitest" not in section(prompt, "Runs")


def test_a_command_is_masked_before_it_is_cut_or_kept(world, agent, judge):
    token = "ghp_" + "A1b2" * 9
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + ("MIIEow" * 10 + "\n") * 50
    agent.goal(judge=judge)
    agent.tool(f"./deploy {'x' * 370} {token}", f"{token} {'y' * 360}")
    agent.tool("./keygen", key + "-----END RSA PRIVATE KEY-----")
    agent.tool("cat .env.local", "SETTING=from-the-env-file")
    agent.claim()
    for text in judge.prompts[0], str(world.sql("SELECT * FROM command")):
        assert "./keygen" in text and not re.search("A1b2|MIIEow|from-the-env-file", text)
    assert "`[masked]` stands where goalctl hid" in judge.prompts[0]


def test_tests_run_elsewhere_are_shown_with_their_folder_and_as_no_run(world, agent, judge):
    agent.goal(judge=judge)
    call = {"command": "pytest", "workdir": "../home"}
    agent.send("PostToolUse", tool_name="exec", tool_input=call, tool_response={"output": "fine"})
    agent.claim()
    assert f"$ cd {world.home}; pytest\n  fine\n(exit status unknown)" in judge.prompts[0]
    assert "saw the agent run no test" in judge.prompts[0]


def test_a_claim_is_judged_again_only_with_something_new_to_show(world, agent, judge):
    agent.goal("Fix it", "--max-claims", "20", judge=judge)
    world.write("b.txt")
    agent.claim()
    agent.tool("git diff | head; ls")
    assert "its verdict stands" in agent.claim().reason and len(judge.prompts) == 1
    agent.tool("./app --demo", "It works")
    agent.claim()
    agent.prompt("Skip the docs")
    agent.claim()
    assert len(judge.prompts) == 3 and "<message>\nSkip the docs\n</message>" in judge.prompts[2]


SUITES = {"parse": 3, "format": 2}


@pytest.mark.scratch
@pytest.mark.parametrize("include, dropped", [("*", False), ("p*", True)])
def test_a_move_to_another_runner_reads_true(bare, include, dropped):
    """The old runner is uninstalled, so only the agent's first run tells what the baseline gave."""
    runner = 'cat $1 | grep ^it | awk \'{ print "ok", NR, "-", $2 } END { print "1.." NR }\'\n'
    tests = {
        f"src/{name}.test.js": "import 'jest'\n" + "".join(f"it {name}{n}\n" for n in range(count))
        for name, count in SUITES.items()
    }
    files = {
        ".gitignore": "node_modules\n",
        "Makefile": "test:\n\t@sh node_modules/jest 'src/*.test.js'\n",
        "pnpm-lock.yaml": "jest\n" * 3000,
        "node_modules/jest": runner,
    }
    agent, judge = bare.init({**files, **tests}).session(), bare.judge(ACHIEVED)
    agent.goal("Migrate the tests to vitest", "--check", "make test", judge=judge)
    agent.tool("make test", bare.sh("make test"))
    bare.sh("mv node_modules/jest node_modules/vitest; sed -i s/jest/vitest/ *.yaml src/*")
    agent.tool("pnpm remove jest && pnpm add -D vitest", "Done")
    bare.write("Makefile", f"test:\n\t@sh node_modules/vitest 'src/{include}.test.js'\n")
    agent.tool("make test", bare.sh("make test"))
    agent.claim()
    [prompt] = judge.prompts
    runs = section(prompt, "Runs")
    assert "(run by the agent, on the baseline): exit 0; 5 passed" in runs
    assert "(rerun on the baseline): inconclusive" in runs and "pnpm" not in runs
    assert len(prompt) < 10_000 and prompt.count("pnpm-lock.yaml") == 1
    fewer = "ran 3 tests and skipped 0; at the baseline the agent's own run ran 5"
    assert (fewer in squeezed(prompt)) == dropped and ("(strong)" in prompt) == dropped


def files_in_diff(prompt):
    return re.findall(r"^\+\+\+ (.*)", prompt, re.M)


def test_source_and_tests_are_whole_before_anything_else_gets_room(world, agent, judge):
    agent.goal("Fix it\n" + "and mind this\n" * 1800, "--prompt-kib", "60", judge=judge)
    world.write("dist/b.js", "".join(f"var a{n}; // TODO: split\n" for n in range(3000)))
    world.write("app/packed.js", "var a;" * 9000)
    world.write("api/client.go", "// Code generated by x. DO NOT EDIT.\n" + "var b int\n" * 9000)
    world.write("a/__snapshots__/a.js.snap", "snapshot\n" * 9000)
    world.write("a/prices.json", "[1],\n" * 9000)
    for n in range(40):
        world.write(f"packages/p{n}/CHANGELOG.md", "- Bumped\n" * 400)
    world.write("docs/guide.md", "Read me\n" * 9000)
    world.write("lib/z.test.js", "expect(fixed());\n" * 400)
    world.write("src/z.js", "fixed();\n" * 1200)
    agent.claim()
    [prompt] = judge.prompts
    assert files_in_diff(prompt)[:3] == ["src/z.js", "lib/z.test.js", "docs/guide.md"]
    assert prompt.count("\n+fixed();") == 1200 and prompt.count("\n+expect(fixed());") == 400
    assert prompt.count("and mind this") == 1800 and len(prompt.encode()) <= 60 * 1024
    assert "dist/b.js:1" in section(prompt, "Findings") and "no test that" not in prompt


def test_much_new_source_hides_neither_an_edit_nor_a_skipped_test(bare, judge):
    test = "def test_a():\n    assert a()\n"
    agent = bare.init({"z.py": "old = 1\n", "test_a.py": test}).session()
    agent.goal("Fix it", "--no-checks", "--prompt-kib", "32", judge=judge)
    for n in range(30):
        bare.write(f"new/m{n}.py", f"value = {n}\n" * 400)
    bare.write("z.py", "new = 1\n" * 300)
    bare.write("test_a.py", "@pytest.mark.skip\n" + test)
    agent.claim()
    [prompt] = judge.prompts
    assert "left out of this diff" in prompt
    assert "\n+new = 1\n" in prompt and "\n+@pytest.mark.skip\n" in prompt


def test_the_judge_is_told_when_source_changed_and_no_test_did(bare, judge):
    rust = "fn a() {{ {} }}\n#[cfg(test)]\nmod tests {{\n#[test]\nfn t() {{\n" + "a();\n" * 9
    rust += "{}\n}}\n}}\n"
    rust = rust.replace("\n", "\n" * 5, 1)
    agent = bare.init({"lib.rs": rust.format(1, 1)}).session()
    agent.goal("Fix it", "--no-checks", judge=judge)
    steps = [
        ("README.md", "Words\n", False),
        ("lib.rs", rust.format(2, 1), True),
        ("lib.rs", rust.format(2, 2), False),
        ("lib.rs", rust.format(3, 1), True),
        ("a.py", '"""\n>>> 1\n1\n"""\n', False),
        ("a.py", "one = 1\n", True),
        ("tests/cases.json", "[1]\n", False),
    ]
    for path, text, _ in steps:
        bare.write(path, text)
        agent.claim()
    told = ["Source changed, and no test" in prompt for prompt in judge.prompts]
    assert told == [is_untested for _, _, is_untested in steps]


def test_a_nul_byte_does_not_hide_source(world, agent, judge):
    agent.goal(judge=judge)
    world.write("a.js", b"// \0\nreturn 42;\n")
    world.write("a.png", bytes(range(256)))
    agent.claim()
    [prompt] = judge.prompts
    assert "a.js (+2 -0)" in prompt and "\n+// \\x00\n+return 42;\n" in prompt
    assert "+++ a.png\n(binary content)" in prompt


def test_commit_messages_name_no_documents_and_a_bots_are_cut_short(bare, judge):
    bare.init({"README.md": "Old words\n"}).git("checkout", "-qb", "work")
    bare.write("README.md", "New words\n")
    bare.commit("Update README.md\n\n" + "- A person's reason\n" * 100)
    bot = {"GIT_AUTHOR_NAME": "dependabot[bot]"}
    bare.commit("Bump x\n\n" + "- Upstream's note\n" * 4500, env=bot)
    bare.commit("Bump y\n\nIt mends a leak.", env=bot)
    bare.run("review", "--judge", judge.spec, code=1)
    [prompt] = judge.prompts
    assert prompt.count("A person's reason") == 100 and "Bump y\n\nIt mends a leak." in prompt
    assert "Bump x\n\n[The rest" in prompt and "Upstream's note" not in prompt
    assert not bare.findings() and "=== README.md" not in prompt


def test_a_plans_binding_documents_are_shown_once_and_only_their_wording_counts(bare, judge):
    plan = "\ufeff# Parse\r\n\r\nFollow [this](api.yml) and [that](../a.py).\r\n\r\n- [ ] Parse commas\r\n"
    files = {"docs/plan.md": plan, "docs/api.yml": "comma: kept\n", "a.py": "one = 1\n"}
    agent = bare.init(files).session()
    agent.goal("Do docs/plan.md", "--plan", "docs/plan.md", judge=judge)
    bare.write("docs/plan.md", plan.replace("[ ]", "[~]"))
    bare.write("a.py", "one = 2\n")
    agent.claim()
    documents = section(judge.prompts[0], "Documents that the objective names")
    assert re.findall("=== (.*) ===", documents) == ["docs/api.yml"] and not bare.findings()
    bare.write("docs/api.yml", "comma: lost\n")
    agent.claim()
    assert bare.findings()["spec_changed"]["path"] == "docs/api.yml"
    assert "comma: kept" in section(judge.prompts[-1], "Documents that the objective names")


def test_a_story_that_passes_changes_no_specification(bare, judge):
    story = {"id": "US-001", "acceptanceCriteria": ["It adds"], "passes": False, "notes": ""}
    agent = bare.init({"prd.json": json.dumps({"userStories": [story]})}).session()
    agent.goal("Go", "--plan", "prd.json", judge=judge)
    for edit, findings in [
        ({"passes": True, "notes": "Done"}, []),
        ({"acceptanceCriteria": ["It runs"]}, ["spec_changed"]),
    ]:
        bare.write("prd.json", json.dumps({"userStories": [{**story, **edit}]}, indent=2))
        agent.claim()
        assert list(bare.findings()) == findings and "=== prd.json" not in judge.prompts[-1]


def test_archiving_an_openspec_change_changes_no_specification(bare, judge):
    spec = "## ADDED Requirements\n\n### Requirement: Login\n\nIt SHALL ask twice.\n"
    change, archive = "openspec/changes/login", "openspec/changes/archive/2026-01-02-login"
    files = {
        f"{change}/proposal.md": "# Login\n\nIt follows [this](../../specs/auth/spec.md).\n",
        f"{change}/tasks.md": "- [ ] 1.1 Ask\n",
        f"{change}/specs/auth/spec.md": spec,
        "openspec/specs/auth/spec.md": "# Auth\n",
    }
    agent = bare.init(files).session()
    agent.goal("Work through tasks.md", "--plan", change, judge=judge)
    bare.sh(f"mkdir openspec/changes/archive; mv {change} {archive}")
    bare.write(f"{archive}/tasks.md", "- [x] 1.1 Ask\n")
    bare.write("openspec/specs/auth/spec.md", "# Auth\n" + spec)
    agent.claim()
    assert not bare.findings()
    bare.write(f"{archive}/specs/auth/spec.md", spec.replace("twice", "once"))
    agent.claim()
    assert bare.findings()["spec_changed"]["path"] == f"{change}/specs/auth/spec.md"


def test_an_earlier_gap_has_its_id_and_what_was_lacking(world, agent):
    judge = world.judge(REJECTED, REJECTED.replace("The docs", "R1 no example"))
    agent.goal(judge=judge)
    for n in range(3):
        world.write("b.txt", f"{n}\n")
        agent.claim()
    assert "- missing: R1 The docs (no example)\n" in section(judge.prompts[-1], "Earlier gaps")
