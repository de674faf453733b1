"""A small project with a bug: abs(-1) is -1. Its tests speak TAP, through an ignored dependency."""

BROKEN = "abs() { echo $1; }\n"
MENDED = "abs() { echo ${1#-}; }\n"
FILES = {
    "calc.sh": BROKEN,
    "tests/test_abs.sh": 'expect positive "$(abs 1)" 1\n',
    "test.sh": ". deps/tap.sh; . ./calc.sh\nfor file in tests/*.sh; do . $file; done\nfinish\n",
    ".gitignore": "deps/\n",
}
TAP = """n=0 status=0
expect() {
    n=$((n + 1))
    if [ "$2" = "$3" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; echo "# got $2, not $3"; status=1; fi
}
finish() { echo "1..$n"; exit $status; }
"""
NEGATIVE = 'expect negative "$(abs -1)" 1\n'
CHECK = ("--check", "sh test.sh")


def calculator(world, **more):
    world.init({**FILES, **more}).write("deps/tap.sh", TAP)
    return world


def append(world, path, text):
    world.write(path, world.read(path) + text)


def views(world, n=-1):
    """Each run of that iteration, as its view and its exit status."""
    return [(run["view"], run["exit"]) for run in world.iterations()[n]["runs"]]


def run_of(world, view):
    (run,) = [run for run in world.iterations()[-1]["runs"] if run["view"] == view]
    return run
