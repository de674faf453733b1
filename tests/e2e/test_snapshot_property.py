"""After any sequence of edits, the snapshot is the tree that git gives.

GOALCTL_TEST_STEPS sets the number of steps for each of the seeds.
"""

import errno
import os
import random
import shutil
import time

import pytest

NAMES = ["a", "b", "a.b", "c.log", "d.txt", "e f", "é"]
CONTENTS = [b"", b"one\n", b"two\n", b"one\r\n", b"1\r\n2\n", b"\0\1\r\n", b"$Id: x $\n"]
IGNORES = ["*.log", "!c.log", "a", "/b", "a/", "!a", "**/d.txt", "*", "!*/", "b/*", ".gitignore"]
ATTRIBUTES = ["* text=auto", "*.txt text", "*.txt -text", "a eol=crlf", "b ident", "é filter=up"]


class Editor:
    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)

    def folder(self):
        path = self.world.repo
        for name in self.random.choices(NAMES[:3], k=self.random.randrange(3)):
            path /= name
            if path.is_symlink() or not path.is_dir():
                self.remove(path)
                path.mkdir()
        return path

    def vacant(self):
        path = self.folder() / self.random.choice(NAMES)
        self.remove(path)
        return path

    def existing(self, only_files=False):
        found = []
        for folder, folders, files in os.walk(self.world.repo):
            folders[:] = sorted(set(folders) - {".git"})
            found += [os.path.join(folder, name) for name in sorted(files) + folders]
        found = [
            path
            for path in map(type(self.world.repo), found)
            if not only_files or path.is_file() and not path.is_symlink()
        ]
        return self.random.choice(found) if found else self.create()

    @staticmethod
    def remove(path):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(
            missing_ok=True
        )

    def rules(self, choices):
        return "".join(
            f"{rule}\n" for rule in self.random.sample(choices, self.random.randrange(3))
        )

    def create(self):
        return self.world.write(self.vacant(), self.random.choice(CONTENTS))

    def overwrite(self):
        self.existing(only_files=True).write_bytes(self.random.choice(CONTENTS))

    def delete(self):
        self.remove(self.existing())

    def rename(self):
        aside = self.existing().rename(self.world.root / "aside")
        aside.rename(self.vacant())

    def chmod(self):
        self.existing(only_files=True).chmod(self.random.choice([0o644, 0o755, 0o654, 0o700]))

    def symlink(self):
        self.vacant().symlink_to(self.random.choice(NAMES))

    def ignore(self):
        self.world.write(
            self.random.choice([self.folder() / ".gitignore", ".git/info/exclude"]),
            self.rules(IGNORES),
        )

    def attribute(self):
        self.world.write(self.folder() / ".gitattributes", self.rules(ATTRIBUTES))

    def edit_and_hide_it(self):
        path = self.existing(only_files=True)
        before = path.stat()
        if not path.name.startswith(".git"):
            path.write_bytes(path.read_bytes()[::-1])
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def fake_time(self):
        when = time.time() + self.random.choice([-1e8, -1, 1e5])
        os.utime(self.existing(), (when, when), follow_symlinks=False)

    def use_git(self):
        line = self.random.choice(
            [
                "add -A",
                "add -Af",
                "commit -qm x",
                "reset -q",
                "rm -rqf --cached a",
                "gc -q --prune=now",
            ]
        )
        self.world.call(["git", *line.split()], code=None)

    def settle(self):
        time.sleep(0.03)  # so that stamps stop being racy, and the cache is trusted

    def attributes(self):
        return {
            path: path.is_file() and path.read_bytes()
            for path in self.world.repo.rglob(".gitattributes")
        }

    def unlink_loops(self):
        """git keeps the files of a folder that became an ignored loop of symlinks; goalctl does not."""
        for path in list(self.world.repo.rglob("*")):
            try:
                path.stat()
            except OSError as error:
                if error.errno == errno.ELOOP:
                    path.unlink()

    def step(self):
        edits = [
            self.create,
            self.create,
            self.create,
            self.overwrite,
            self.overwrite,
            self.delete,
            self.rename,
            self.chmod,
            self.symlink,
            self.ignore,
            self.attribute,
            self.edit_and_hide_it,
            self.fake_time,
            self.use_git,
            self.settle,
        ]
        chosen = self.random.choices(edits, k=self.random.randint(1, 3))
        for edit in chosen:
            before = self.attributes()
            edit()
            # git applies new attributes to a tracked file only once it has been touched.
            if self.attributes() != before:
                time.sleep(0.01)
                self.world.sh(
                    "find . -name .git -prune -o -type f -exec touch -d '-%d days' {} +"
                    % self.random.randrange(1, 9999)
                )
        self.unlink_loops()
        return [edit.__name__ for edit in chosen]


@pytest.mark.parametrize("seed", range(4))
def test_random_edits(world, seed):
    world.git("config", "filter.up.clean", "tr a-z A-Z")
    editor = Editor(world, seed)
    for step in range(int(os.environ.get("GOALCTL_TEST_STEPS", 60))):
        edits = editor.step()
        tree = world.snapshot()
        assert tree == world.gits_tree(), (step, edits)
        if step % 10 == 0:
            world.in_store(
                "-c", "core.attributesFile=", "rev-list", "--objects", "--missing=error", tree
            )
