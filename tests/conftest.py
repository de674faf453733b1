import os

import pytest

from support.tools import link_programs, why_unusable
from support.world import HAS_OVERLAYS, MEANS, World


def first_and_last_cases(items):
    """Enough for a run that only repeats the tests in another setting."""
    cases = {}
    for item in items:
        cases.setdefault(item.function, []).append(item)
    kept = {item for same in cases.values() for item in (same[0], same[-1])}
    return [item for item in items if item in kept]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    if os.environ.get("GOALCTL_TEST_FEW"):
        items[:] = first_and_last_cases(items)
    items[:] = items[:: int(os.environ.get("GOALCTL_TEST_EVERY", "1"))]
    for item in items:
        marks = {mark.name for mark in item.iter_markers()}
        if (
            "means" in item.fixturenames
            or marks & {"sandbox", "scratch", "unprivileged"}
            or item.path.stem in ("test_checks", "test_doctor", "test_scratch")
        ):
            item.add_marker("confined")


def pytest_runtest_setup(item):
    if item.get_closest_marker("sandbox") and not HAS_OVERLAYS:
        pytest.skip("bubblewrap with overlays does not work here")
    if item.get_closest_marker("scratch") and not any(MEANS.values()):
        pytest.skip("no kind of scratch tree works here")
    if item.get_closest_marker("unprivileged") and os.geteuid() == 0:
        pytest.skip("root can read and write anything")


@pytest.fixture(scope="session", autouse=True)
def programs(tmp_path_factory):
    link_programs(tmp_path_factory.mktemp("programs"))


@pytest.fixture(autouse=True)
def needs(request, programs):
    for marker in request.node.iter_markers("needs"):
        if why := why_unusable(marker.args[0]):
            pytest.skip(why)


@pytest.fixture
def bare(tmp_path):
    """A world whose project folder is empty, and is no repository."""
    return World(tmp_path)


@pytest.fixture
def world(bare):
    return bare.init()


@pytest.fixture
def agent(world):
    return world.session()


@pytest.fixture(params=MEANS)
def means(request):
    """Each value of --scratch that makes a tree."""
    if not MEANS[request.param]:
        pytest.skip(f"--scratch {request.param} does not work here")
    return request.param
