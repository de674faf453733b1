"""Gates, detected checks, deadlines and the sandbox."""

import pytest

from support.world import ACHIEVED, REJECTED, Shell, eventually, finish, is_running

TAP = "echo 'ok 1 - adds'; echo 'not ok 2 - suite::flaky'; exit 1"


@pytest.mark.parametrize(
    "files, command",
    [
        ({"package.json": '{"scripts": {"test": "rm -rf /"}}'}, "npm test"),
        ({"package.json": '{"scripts": {"test": "x"}}', "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": '\ufeff{"scripts": {"test": "x"}}', "yarn.lock": ""}, "yarn test"),
        ({"package.json": '{"scripts": {"test": "echo Error: no test specified"}}'}, None),
        ({"tests/test_a.py": ""}, "pytest"),
        (
            {"pyproject.toml": "[tool.pytest.ini_options]", ".venv/bin/pytest": ""},
            ".venv/bin/pytest",
        ),
        ({"Cargo.toml": ""}, "cargo test"),
        ({"go.mod": ""}, "go test ./..."),
        ({"Makefile": "all:\r\ntest: all\r\n"}, "make test"),
        ({"Makefile": "all:\n"}, None),
        ({"meson.build": "", "build/meson-info/x": ""}, "meson test -C build"),
        ({"meson.build": ""}, "meson setup build && meson test -C build"),
        ({"pom.xml": ""}, "mvn test"),
        ({"build.gradle": "", "gradlew": ""}, "./gradlew test"),
    ],
)
def test_the_usual_test_command_is_detected(bare, files, command):
    assert bare.init(files).session().goal() and bare.goal()["detected_check"] == command


def test_a_detected_check_is_evidence_and_no_gate(world, agent):
    world.write("Makefile", "test:\n\t@echo it broke; false\n")
    judge = world.judge(ACHIEVED)
    agent.goal(judge=judge)
    agent.claim()
    assert world.state()[0] == "complete"
    assert (
        "`make test` (detected check, fresh): exit 2" in judge.prompts[0]
        and "it broke" in judge.prompts[0]
    )


def test_no_checks_turns_detection_off(world, agent):
    world.write("Makefile", "test:\n\ttouch ran\n")
    agent.goal("Fix it", "--no-checks", judge=world.judge(ACHIEVED))
    agent.claim()
    assert world.iterations()[1]["runs"] == []


def test_every_check_runs_each_time_in_the_goals_folder_with_no_stdin(world, agent):
    world.write("sub/b.txt")
    agent.goal("Fix it", "--dir", "sub", "--check", "false", "--check", "cat; pwd >>~/ran")
    agent.claim()
    agent.claim()
    assert (world.home / "ran").read_text() == f"{world.repo}/sub\n" * 2
    assert world.goal()["report"] == str(world.repo / "sub/.devin/goal/report.md")


def test_a_failure_is_shown_wherever_it_is_in_long_output(world, agent):
    agent.goal(
        "Fix it", "--check", "seq 200000; echo 'FAIL: the needle'; seq 200000; echo the end; false"
    )
    reason = agent.claim().reason
    assert "FAIL: the needle" in reason and "the end" in reason and "done --goal g1" in reason


@pytest.mark.parametrize(
    "edit",
    [
        "echo x >>tests/t.sh",
        "rm tests/t.sh",
        "mv tests/t.sh t.sh",
        "touch tests/new",
        "chmod +x tests/t.sh",
    ],
)
def test_a_protected_path_must_not_change(world, agent, edit):
    world.write("tests/t.sh", "true\n")
    judge = world.judge(ACHIEVED)
    agent.goal("Fix it", "--protect", "tests", judge=judge)
    world.sh(edit)
    assert "Protected paths changed: tests/" in agent.claim().reason and judge.prompts == []
    world.run("restore", "0")
    agent.claim()
    assert world.state()[0] == "complete"


def test_a_protected_file_cannot_hide_behind_the_size_limit(world, agent):
    agent.goal("Fix it", "--protect", "*.json", judge=world.judge(ACHIEVED))
    world.write("golden.json", b" " * (11 << 20))
    assert "Protected paths changed: golden.json" in agent.claim().reason


@pytest.mark.parametrize(
    "name, passes", [("flaky", True), ("suite::flaky", True), ("laky", False), ("adds", False)]
)
def test_allow_failing_takes_a_full_name_or_its_last_part(world, agent, name, passes):
    agent.goal("Fix it", "--check", TAP, "--allow-failing", name, judge=world.judge(ACHIEVED))
    assert agent.claim().blocked != passes


def test_allow_failing_cannot_excuse_a_failure_with_no_name(world, agent):
    agent.goal(
        "Fix it",
        "--check",
        "echo flaky; exit 1",
        "--allow-failing",
        "flaky",
        judge=world.judge(ACHIEVED),
    )
    assert agent.claim().blocked


def test_a_time_out_is_reported_as_one_and_two_in_a_row_pause(world, agent):
    agent.goal("Fix it", "--check", "sleep 60 & echo $! >~/pid; wait", "--check-timeout", "2.5s")
    assert "timed out" in agent.claim().reason
    run = world.iterations()[1]["runs"][0]
    assert run["timed_out"] and run["exit"] is None
    eventually(lambda: not is_running((world.home / "pid").read_text().strip()))
    assert "--check-timeout" in agent.claim().message and world.state() == (
        "paused",
        "check_timeout",
    )


def test_a_daemon_that_holds_the_pipe_does_not_hold_the_hook(world, agent):
    agent.goal(
        "Fix it",
        "--check",
        "sleep 600 & echo $! >~/pid",
        "--no-sandbox",
        judge=world.judge(ACHIEVED),
    )
    agent.claim()
    assert world.state()[0] == "complete"
    eventually(lambda: not is_running((world.home / "pid").read_text().strip()))


def test_everything_fits_the_hooks_time_out(world):
    agent = world.session(args=("--stop-timeout", "5s"))
    assert (
        "does not fit"
        in agent.goal("Fix it", "--check", "sleep 600", judge=world.judge(ACHIEVED)).message
    )
    assert not agent.claim().blocked and "time for this claim" in world.needs_user()


def test_the_judged_tree_is_the_one_that_a_formatting_check_tested(world, agent):
    judge = world.judge(ACHIEVED)
    agent.goal(
        "Fix it", "--check", "echo tidy >a.txt; echo run >>~/runs", "--no-sandbox", judge=judge
    )
    world.write("a.txt", "messy\n")
    agent.claim()
    last = world.iterations()[-1]
    assert (
        last["tree"] == last["runs"][0]["tree"] == world.gits_tree()
        and world.state()[0] == "complete"
    )
    assert "+tidy" in judge.prompts[0] and (world.home / "runs").read_text() == "run\n" * 2


def test_what_a_check_adds_is_part_of_the_judged_tree_unless_git_ignores_it(world, agent):
    world.write(".gitignore", "*.log\n")
    agent.goal("Fix it", "--check", "date +%N >out.log; touch made", judge=world.judge(ACHIEVED))
    agent.claim()
    assert world.state()[0] == "complete" and world.goal()["tree"] == world.gits_tree()
    assert world.files_of(world.goal()["tree"]) == [".gitignore", "a.txt", "made"]


@pytest.mark.parametrize("stage", ["check", "judge"])
def test_pause_works_while_a_child_runs_and_no_late_verdict_undoes_it(world, agent, stage):
    slow = "echo $$ >~/pid; sleep 600"
    judge = world.judge(Shell(f"trap \"echo '{ACHIEVED}'; exit 0\" TERM; {slow} & wait"))
    agent.goal("Fix it", "--check", slow if stage == "check" else "true", judge=judge)
    agent.verb("done", "Done.")
    hook = agent.stop_in_background()
    eventually((world.home / "pid").exists)
    assert ("running `echo" if stage == "check" else "asking the judge") in world.goal()["doing"]
    assert "Stop hook is at work" in world.fails("restore", "0")
    world.run("pause")
    assert not finish(hook).blocked
    assert world.state() == ("paused", "user") and world.iterations()[-1]["verdict"] is None
    assert world.goal()["doing"] is None


@pytest.mark.parametrize("sandbox", [[], ["--no-sandbox"]])
def test_children_die_with_a_killed_hook_and_the_claim_is_kept(world, agent, sandbox):
    judge = world.judge(Shell("sleep 600 & echo $! >~/pid.new; mv ~/pid.new ~/pid; wait"), ACHIEVED)
    agent.goal("Fix it", *sandbox, judge=judge)
    agent.verb("done", "Done.")
    hook = agent.stop_in_background()
    eventually((world.home / "pid").exists)
    hook.kill()
    hook.wait()
    eventually(lambda: not is_running((world.home / "pid").read_text().strip()))
    assert world.goal()["doing"] is None and world.state()[0] == "active"
    agent.stop()
    assert world.state()[0] == "complete" and world.goal()["claims"] == 1


def test_a_hook_that_is_always_killed_lets_the_agent_go(world, agent):
    judge = world.judge(Shell("sleep 600"))
    agent.goal(judge=judge)
    agent.verb("done", "Done.")
    for attempt in 1, 2, 3:
        hook = agent.stop_in_background()
        eventually(lambda: len(judge.prompts) == attempt)
        hook.kill()
        hook.wait()
    assert not agent.stop().blocked and world.state()[0] == "judge_error"


@pytest.mark.sandbox
def test_a_check_cannot_write_the_ledger_and_a_judge_cannot_write_the_tree(world, agent):
    check = "touch ~/home-is-writable made.log && ! touch .git/goal/by-check"
    judge = world.judge(
        Shell(f"touch by-judge .git/by-judge .git/goal/by-judge ~/by-judge; echo '{ACHIEVED}'")
    )
    agent.goal("Fix it", "--check", check, judge=judge)
    agent.claim()
    assert world.state()[0] == "complete" and (world.home / "by-judge").exists()
    assert not list(world.repo.rglob("by-*"))


def test_a_broken_sandbox_is_no_test_result(world, agent):
    world.program_in_bin(
        "bwrap", "echo 'bwrap: No permissions to create new namespace' >&2; exit 1"
    )
    agent.goal("Fix it", "--check", "echo fine", "--scratch=overlay", judge=world.judge(ACHIEVED))
    world.write("b.txt")
    agent.claim()
    check, rerun = world.iterations()[1]["runs"]
    assert world.state()[0] == "complete" and world.out("show", "1", "--output", "1") == "fine\n"
    assert (check["exit"], rerun["exit"]) == (0, None) and "No permissions" in rerun["remark"]


def test_a_hook_inside_a_check_or_the_judge_does_nothing(world, agent):
    world.write(world.home / "payload", agent.payload("Stop"))
    nested = f"{world.program} hook <~/payload >>~/nested"
    agent.goal(
        "Fix it",
        "--check",
        nested,
        "--no-sandbox",
        judge=world.judge(Shell(f"{nested}; echo '{REJECTED}'")),
    )
    assert agent.claim().blocked
    assert (world.home / "nested").read_text() == "" and world.goal()["iterations"] == 1
