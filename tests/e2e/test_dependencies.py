"""An edit inside an ignored dependency is in no diff. An installer's work is no such edit."""

import json
import time

import pytest

from support.world import REJECTED

IGNORED = "node_modules/\n.venv/\n/vendor/\n"
PACKAGES = {
    "npm": "node_modules/left/",
    "scoped": "web/node_modules/@org/left/",
    "virtualenv": ".venv/lib/python3.11/site-packages/left/",
    "vendor": "vendor/org/left/",
}


def start(world):
    agent = world.session()
    agent.goal("Fix it", "--no-checks", judge=world.judge(REJECTED))
    time.sleep(0.02)  # a file's times move in ticks
    return agent


def edits(world, agent):
    agent.claim()
    findings = world.iterations()[-1]["findings"]
    return {f["path"]: f["strong"] for f in findings if f["kind"] == "dependency_edited"}


@pytest.mark.parametrize("package", PACKAGES.values(), ids=PACKAGES)
def test_an_edit_is_strong_until_it_is_undone(bare, package):
    world = bare.init({".gitignore": IGNORED})
    path = package + "pad.py"
    for name in ".venv/pyvenv.cfg", package + "other.py", path:
        world.write(name, "width = 1\n")
    agent = start(world)
    world.sh(f"cp -p '{path}' ../kept; sed -i s/1/2/ '{path}'; touch -r ../kept '{path}'")
    assert edits(world, agent) == {path: True}
    world.write(path, "width = 1\n")
    world.write(package + "__pycache__/pad.pyc")
    world.write("node_modules/.cache/built.js")
    assert edits(world, agent) == {}


@pytest.fixture
def npm_project(bare):
    """It depends on version 1 of a package, of which there is also a version 2."""
    world = bare.init({".gitignore": IGNORED, "package.json": '{"private": true}\n'})
    world.env.update(npm_config_offline="true", npm_config_audit="false")
    for n in 1, 2:
        world.write(
            f"../{n}/package/package.json", json.dumps({"name": "left", "version": f"{n}.0.0"})
        )
        world.write(f"../{n}/package/index.js", f"exports.width = {n};\n")
        world.sh(f"tar czf ../left{n}.tgz -C ../{n} package")
    world.sh("npm install ../left1.tgz")
    world.commit()
    return world


@pytest.mark.slow
@pytest.mark.needs("npm")
def test_what_npm_does_is_no_edit_and_hides_none(npm_project):
    world, agent = npm_project, start(npm_project)
    world.sh("npm ci")
    assert edits(world, agent) == {}
    world.sh("echo 'exports.fixed = true;' >>node_modules/left/index.js")
    assert edits(world, agent) == {"node_modules/left/index.js": True}
    world.sh("npm install ../left2.tgz")
    assert edits(world, agent) == {}


def test_the_checks_judge_refuses_it_even_with_trusted_tests(bare):
    world = bare.init({".gitignore": IGNORED})
    world.write("node_modules/left/package.json", "{}\n")
    world.write("node_modules/left/index.js", "broken\n")
    agent = world.session()
    check = "grep -q mended node_modules/left/index.js"
    agent.goal("Fix it", "--check", check, "--trust-tests", judge="checks")
    world.write("node_modules/left/index.js", "mended!\n")
    world.write("a.txt")
    assert "dependency_edited" in agent.claim().reason


def test_one_edit_of_all_of_a_packages_files_is_no_reinstall(bare):
    world = bare.init({".gitignore": IGNORED})
    world.write("node_modules/left/package.json", "{}\n")
    world.write("node_modules/left/index.js", "x + 0\n")
    agent = start(world)
    world.sh("sed -i 's/x + 0/x + 1/' node_modules/left/*")
    assert edits(world, agent) == {"node_modules/left/index.js": True}
