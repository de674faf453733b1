"""Snapshot objects as a power cut or a bad disk leaves them."""

import pytest

from support.world import ACHIEVED, REJECTED, squeezed

DAMAGES = {
    "flipped": lambda data: data[:-20] + bytes([data[-20] ^ 1]) + data[-19:],
    "cut": lambda data: data[: len(data) * 3 // 4],
    "empty": lambda data: b"",
    "zeroed": lambda data: bytes(len(data)),
}


@pytest.fixture(params=DAMAGES)
def damage(request, world):
    def apply(name):
        stored = world.ledger.parent / "objects" / name[:2] / name[2:]
        stored.chmod(0o600)
        stored.write_bytes(DAMAGES[request.param](stored.read_bytes()))

    return apply


def test_a_damaged_file_is_never_restored(world, agent, damage):
    agent.goal()
    world.write("a.txt", "".join(f"{n * n}\n" for n in range(2000)))
    agent.stop()
    damage(world.git("hash-object", "a.txt"))
    world.write("a.txt", "mine\n")
    done = world.run("restore", "1", code=None)
    assert "is damaged" in done.stderr or "does not hold its content" in done.stdout
    assert world.read("a.txt") == "mine\n"


def test_the_judge_is_told_of_a_damaged_file(world, agent, damage):
    judge = world.judge(REJECTED)
    agent.goal(judge=judge)
    world.write("a.txt", "".join(f"{n * n}\n" for n in range(2000)))
    agent.stop()
    damage(world.git("hash-object", "a.txt"))
    assert agent.claim().blocked
    assert "(its content is not in the snapshot)" in judge.prompts[0]


def test_a_damaged_folder_neither_traps_nor_completes(world, agent, damage):
    agent.goal(judge=world.judge(ACHIEVED))
    world.write("a.txt", "two\n")
    agent.stop()
    damage(world.goal()["tree"])
    reply = agent.claim()
    assert not reply.blocked and "is damaged" in reply.message and "doctor" in reply.message
    assert world.state()[0] == "active"
    assert "move that folder aside" in squeezed(world.run("doctor", code=1).stdout)
