"""The root's settings apply at the root, and a verdict covers only its folder."""

import json

import pytest

from support.world import ACHIEVED, squeezed

CHECK = "sh pkg/b/test.sh"
MAKEFILE = "test:\n\ttrue\n"


def branch(bare, settings=None, files=()):
    bare.init(
        {
            "pkg/a/Makefile": MAKEFILE,
            "pkg/a/code": "1\n",
            "pkg/b/test.sh": "true\n",
            "golden/x": "1\n",
            **({".devin/goal.json": json.dumps(settings)} if settings else {}),
            **dict(files),
        }
    )
    bare.git("switch", "-qc", "topic")
    bare.write("pkg/a/code", "2\n")
    return bare


def review(world, *options, folder="pkg/a", code=0):
    judge = world.judge(ACHIEVED).spec
    return world.run("review", "--judge", judge, *options, cwd=world.repo / folder, code=code)


@pytest.mark.parametrize("path", ["pkg/b/test.sh", "golden/x", "pkg/b/harmless"])
def test_a_review_in_a_package_is_held_to_the_roots_settings(bare, path):
    world = branch(bare, {"checks": [CHECK], "protect": ["golden"]})
    world.write(path, "false\n")
    world.write("pkg/a/.devin/goal.json", '{"checks": ["true"]}')
    world.commit()
    code = int("harmless" not in path)
    review(world, code=code)
    assert world.goal()["checks"] == [CHECK]
    world.run("verify", "--base", "main", code=code)


@pytest.mark.parametrize(
    "protect", [["golden"], ["/golden"], [":/golden"], [":(glob)gold*/**"], ["!pkg", "!golden/y"]]
)
def test_a_goal_in_a_package_is_held_to_them_too(bare, protect):
    world = branch(bare, {"Checks": [CHECK], "protect": protect})
    agent = world.session(folder=world.repo / "pkg/a")
    agent.goal(judge=world.judge(ACHIEVED))
    world.write("golden/x", "2\n")
    assert "golden/x" in agent.claim().reason
    world.sh("git checkout golden; echo false >pkg/b/test.sh")
    assert CHECK in agent.claim().reason
    world.sh("git checkout pkg/b; echo 3 >pkg/a/code")
    agent.claim()
    assert world.state()[0] == "complete"
    world.commit()
    again = world.json("review", "--goal", "g1", "--dir", ".")
    assert again["goal"]["checks"] == [CHECK]


def test_the_roots_check_proves_and_excuses_from_a_subfolder(bare):
    tests = "from src import calc\n\n\ndef test_old():\n    assert False\n"
    settings = {
        "checks": ["python3 -m pytest -q"],
        "allow_failing": ["tests/test_calc.py::test_old"],
        "prove": True,
    }
    world = bare.init(
        {
            ".devin/goal.json": json.dumps(settings),
            ".gitignore": "__pycache__\n",
            "src/calc.py": "X = 1\n",
            "tests/test_calc.py": tests,
        }
    )
    agent = world.session(folder=world.repo / "src")
    agent.goal(judge="checks")
    world.write("src/calc.py", "X = 2\n")
    world.write("tests/test_calc.py", tests + "\n\ndef test_new():\n    assert calc.X == 2\n")
    reply = agent.claim()
    assert world.state()[0] == "complete", reply.reason
    assert world.iterations()[-1]["fixed"] == ["tests/test_calc.py::test_new"]


@pytest.mark.parametrize("options", [[], ["--check", "test -f code"], ["--dir", "."]])
def test_a_verdict_covers_no_change_outside_its_folder(bare, options):
    world = branch(bare)
    world.commit()
    review(world, *options)
    assert world.json("verify", "--base", "main")["note"]["folder"] == "pkg/a"
    world.git("mv", "golden/x", "pkg/a/x")
    world.commit()
    assert "will not verify" in squeezed(review(world, *options).stderr)
    for words in [], ["--base", "main"]:
        result = world.json("verify", *words, code=1)
        assert result["note"]["outside"] == "golden/x" and "at the root" in result["cure"]
    review(world, folder=".")
    assert world.json("verify", "--base", "main")["note"]["folder"] is None


@pytest.mark.parametrize(
    "settings, options",
    [(None, []), (None, ["--check", "make test"]), ({"checks": ["make test"]}, [])],
)
@pytest.mark.parametrize("name", ["test_a.py", "conftest.py", "meson.build"])
def test_a_folder_of_tests_is_no_project(bare, settings, options, name):
    world = branch(bare, settings, {"Makefile": MAKEFILE, f"tests/{name}": "\n"})
    world.commit()
    review(world, *options, folder="tests")
    (check,) = world.json("verify", "--base", "main")["note"]["checks"]
    assert check.endswith("| make test") and world.goal()["dir"] == str(world.repo)


@pytest.mark.parametrize("path", ["pkg/a/api", "pkg/a/broken", "pkg/a/harmless"])
def test_a_packages_own_file_adds_to_the_roots(bare, path):
    root = {"protect": ["pkg/a/api"], "checks": ["test ! -e pkg/a/broken"]}
    world = branch(bare, root, {"pkg/a/.devin/goal.json": '{"checks": ["test -f code"]}'})
    world.write(path)
    world.commit()
    review(world, code=int("harmless" not in path))
    assert world.goal()["checks"][0] == "test -f code"
