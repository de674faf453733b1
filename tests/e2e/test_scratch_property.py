"""Random trees and changes, with a check that writes everywhere: nothing outside a scratch changes."""

import os
import random
import shutil
import stat

import pytest

from support.experiments import leftovers
from support.world import REJECTED

SEEDS = int(os.environ.get("GOALCTL_TEST_SEEDS", 6))
FOLDERS = ["", "tests/", "tests/data/", "src/", "ignored/", "ignored/deep/"]
# It acts only in an experiment: what a check does in the work tree is the user's business.
VANDAL = """\
case $TMPDIR in */goalctl-scratch-*) ;; *) exit 0 ;; esac
exec 2>/dev/null
find -L . "$OUTSIDE" "$HOME" -maxdepth 4 -name .git -prune -o -print | while read -r path; do
    echo spoilt >>"$path"; touch -t 200001010000 "$path"; chmod g+w "$path"; echo new >"$path/new"
done
cd "$(head -n 1 "$OUTSIDE/where")" && { echo spoilt >>source.sh; git tag spoilt; git add -A; rm -r tests; }
rm -r "$OUTSIDE/folder"; mv "$OUTSIDE/file" "$OUTSIDE/moved"; ln -s nowhere "$OUTSIDE/link"
"""


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def replace(world, chance, path):
    """Makes it nothing, a file, a folder, or a symlink to outside."""
    outside = world.root / "outside"
    if path.parent.resolve() != path.parent or any(above.is_file() for above in path.parents):
        return
    remove(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    kind = chance.choice(["nothing", "file", "folder", "link", "link"])
    if kind == "file":
        path.write_text(f"{chance.random()}\n")
    elif kind == "folder":
        for name in "a", "b":
            world.write(path / name, f"{chance.random()}\n")
    elif kind == "link":
        target = outside / chance.choice(["file", "folder", "folder", "absent"])
        path.symlink_to(chance.choice([target, os.path.relpath(target, path.parent)]))


def shuffle(world, chance):
    for _ in range(20):
        name = chance.choice(["a", "b", "data", "a/b"])
        replace(world, chance, world.repo / (chance.choice(FOLDERS) + name))


def everything(world):
    """Each entry outside the scratch and goalctl's own folders."""
    own = [world.ledger.parent, world.repo / ".devin", world.home / ".local"]
    entries = {}
    for top in world.repo, world.home, world.root / "outside":
        for folder, folders, files in os.walk(top):
            folders[:] = [name for name in folders if top / folder / name not in own]
            for path in (top / folder / name for name in folders + files):
                status = path.lstat()
                if stat.S_ISLNK(status.st_mode):
                    entries[path] = os.readlink(path)
                else:
                    content = path.read_bytes() if path.is_file() else None
                    entries[path] = content, status.st_mode, status.st_mtime_ns
    return entries


@pytest.mark.parametrize("seed", range(SEEDS))
def test_experiments_change_nothing_outside_their_scratch(bare, means, seed):
    chance, outside = random.Random(seed), bare.root / "outside"
    for name in "file", "folder/a", "folder/b", "folder/data/a":
        bare.write(outside / name, f"{name}\n")
    bare.write(outside / "where", f"{bare.repo}\n")
    bare.env["OUTSIDE"] = str(outside)
    shuffle(bare, chance)
    world = bare.init({".gitignore": "ignored\n", "source.sh": "old\n", "test_a.sh": "old\n"})
    vandal = world.write(world.root / "vandal", VANDAL)
    agent = world.session()
    agent.goal("Fix it", "--check", f"sh {vandal}", "--scratch", means, judge=world.judge(REJECTED))
    shuffle(world, chance)
    world.sh("echo new >source.sh; echo new >test_a.sh")
    agent.verb("done", "Done.")
    before = everything(world)
    agent.stop()
    assert everything(world) == before and not leftovers(world)
    runs = world.iterations()[-1]["runs"]
    tried = {run["view"] for run in runs if run["scratch"] == means}
    assert tried == {"old_tests", "new_tests", "baseline"}
