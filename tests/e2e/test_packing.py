"""The store is packed unasked, and every snapshot stays whole."""

import glob
import random
import subprocess

from support.world import REJECTED, eventually, size_of


def loose(world):
    return glob.glob("objects/??/*", root_dir=world.ledger.parent)


def edit_a_large_file(world, agent, times):
    """Gives each version."""
    chance = random.Random(1)
    lines = [chance.randbytes(30).hex() + "\n" for _ in range(8000)]
    versions = []
    for n in range(times):
        lines[n] = f"changed in iteration {n}\n"
        versions.append("".join(lines))
        world.write("data.txt", versions[-1])
        agent.tool()
        agent.stop()
    return versions


def test_a_goal_that_ends_leaves_its_versions_as_deltas(world, agent):
    agent.goal()
    versions = edit_a_large_file(world, agent, 10)
    assert loose(world)
    world.run("clear")
    eventually(lambda: not loose(world))
    assert size_of(world.ledger.parent / "objects") < len(versions[0])
    world.git("gc", "-q", "--prune=now")
    for n in 1, 5, 10:
        world.run("restore", f"g1:{n}")
        assert world.read("data.txt") == versions[n - 1]


def test_a_long_goal_is_packed_while_it_goes_on(world, agent):
    agent.goal()
    versions = edit_a_large_file(world, agent, 52)
    eventually(lambda: len(loose(world)) < 20)
    assert world.state()[0] == "active"
    for n in 1, 49, 50, 52:
        tree = world.iterations()[n]["tree"]
        assert world.in_store("show", f"{tree}:data.txt") + "\n" == versions[n - 1]


def test_packing_beside_stops_loses_nothing(world, agent):
    agent.goal()
    trees = []
    for n in range(20):
        world.write(f"d{n % 3}/f.txt", f"{n % 7}\n")
        trees.append(world.gits_tree())
        agent.tool()
        with subprocess.Popen([world.program, "pack"], cwd=world.repo, env=world.env) as packer:
            assert agent.stop().blocked
        assert packer.returncode == 0
    assert [iteration["tree"] for iteration in world.iterations()[1:]] == trees
    world.in_store("rev-list", "--objects", "--missing=error", *trees)


def test_gc_frees_an_old_goals_part_of_a_pack_and_keeps_the_rest(world, agent):
    agent.goal()
    edit_a_large_file(world, agent, 1)
    world.run("clear")
    world.sh("rm data.txt")
    agent.goal()
    world.write("a.txt", "kept\n")
    agent.stop()
    world.run("pack")
    before = size_of(world.ledger.parent / "objects")
    assert world.json("gc", "--older-than", "0", "--dry-run")["bytes"] > before / 2
    assert size_of(world.ledger.parent / "objects") == before
    world.run("gc", "--older-than", "0")
    assert size_of(world.ledger.parent / "objects") < before / 10
    assert "+kept" in world.out("diff", "g2:1")


def test_hundreds_of_edits_and_moves_give_gits_own_tree_and_survive_its_gc(bare):
    files = {f"old/{n}.txt": f"{n}\n" * 5 for n in range(300)}
    world = bare.init({**files, **{f"kept/{n}.txt": f"k{n}\n" for n in range(300)}})
    agent = world.session()
    agent.goal(judge=world.judge(REJECTED))
    world.sh("mv old new; sed -i s/k/edited/ kept/*; git add kept/1*")
    agent.claim()
    tree = world.goal()["tree"]
    assert tree == world.gits_tree() and len(loose(world)) < 150
    kinds = [change["kind"] for change in world.json("diff")["changes"]]
    assert (kinds.count("renamed"), kinds.count("modified"), len(kinds)) == (300, 300, 600)
    world.sh("git reset -q --hard; git clean -qfd; git gc -q --prune=now")
    world.run("restore", "1")
    assert world.gits_tree() == tree
