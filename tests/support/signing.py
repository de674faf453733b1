"""SSH keys, for signed verdicts."""

import pytest

signs = pytest.mark.needs("ssh-keygen")


def make_key(world, name, kind="ed25519"):
    """Gives the private key, and a file that allows it."""
    key = world.home / f"{name} key"
    world.call(["ssh-keygen", "-q", "-t", kind, "-N", "", "-C", "", "-f", key])
    public = (world.home / f"{name} key.pub").read_text()
    return key, world.write(world.home / f"{name} signers", f"{name}@example.invalid {public}")
