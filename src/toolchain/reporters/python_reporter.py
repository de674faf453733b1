"""Reports each test of pytest and unittest, also under tox. recorder.c has the protocol."""

from __future__ import annotations

import os
import re
import sys
from contextlib import contextmanager

# Bound now, since tests replace them.
from json import dumps
from os import close, environ, getpid, open as open_file, write
from os.path import abspath, basename, exists, join, realpath
from typing import TYPE_CHECKING, Any, Callable, Generator, Iterator

if TYPE_CHECKING:
    FOLDER = ""  # given by python_watch.py

NESTED = "GOALCTL_NESTED"
CONSOLE_OPTION = "-rpxXsEf"  # python.c gives it, for a pytest that this file does not reach
MAX_ID = 2000


def set_variable(name: str, value: str | None) -> None:
    if value:
        environ[name] = value
    else:
        environ.pop(name, None)


def leave_python_path() -> None:
    entries = environ.get("PYTHONPATH", "").split(os.pathsep)
    set_variable("PYTHONPATH", os.pathsep.join(e for e in entries if abspath(e) != FOLDER))


def wanted_files() -> set[str] | None:
    if not exists(join(FOLDER, "only")):
        return None
    with open(join(FOLDER, "only"), "rb") as file:
        return {realpath(os.fsdecode(line)) for line in file.read().splitlines()}


class Record:
    """One run of one runner, which keeps the suites that it starts out of the record."""

    def __init__(self, runner: str) -> None:
        self.runner, self.pid = runner, getpid()
        self.results = join(FOLDER, "results")
        self.has_begun = False
        self.stopped: str | None = None
        self.python_path = environ.get("PYTHONPATH")
        environ[NESTED] = "1"

    @contextmanager
    def guard(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self.stop(f"not every test of {self.runner} could be recorded")

    def tell(self, **fields: object) -> None:
        if getpid() != self.pid:
            return
        with self.guard():
            line = dumps({"runner": self.runner, **fields}, ensure_ascii=False) + "\n"
            file = open_file(self.results, os.O_WRONLY | os.O_APPEND)
            try:
                write(file, line.encode("utf-8", "replace"))
            finally:
                close(file)

    def begin(self) -> None:
        self.has_begun = True
        self.tell(begin=True)

    def test(self, name: str, file: str | None, outcome: str, **kind: bool) -> None:
        self.tell(id=name[:MAX_ID], file=file, outcome=outcome, **kind)

    def stop(self, why: str) -> None:
        self.stopped = self.stopped or why

    def end(self) -> None:
        if self.has_begun:
            self.tell(end=True, stopped=self.stopped)
        set_variable(NESTED, None)
        if "PYTHONPATH" not in environ:
            set_variable("PYTHONPATH", self.python_path)


# ---- pytest ----


def hook(**options: bool) -> Callable[[Any], Any]:
    """As pytest.hookimpl, which cannot be imported yet."""

    def mark(function: Any) -> Any:
        function.pytest_impl = options
        return function

    return mark


def path_of(node: Any) -> str:
    return realpath(str(getattr(node, "path", None) or node.fspath))


class PytestSelector:
    """Leaves out the files that are not wanted, without importing them where it can."""

    def __init__(self, wanted: set[str]) -> None:
        self.wanted = wanted

    @hook(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        pytest: Any = sys.modules["pytest"]
        if (
            not isinstance(collector, pytest.File)
            or isinstance(collector, pytest.Package)
            or path_of(collector) in self.wanted
            or any("::" in str(word) for word in collector.config.args)  # it must be found
        ):
            return None
        return sys.modules["_pytest.runner"].CollectReport(collector.nodeid, "passed", None, [])

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if path_of(item) in self.wanted]

    def pytest_sessionfinish(self, session: Any) -> None:
        no_tests_collected = 5
        if session.exitstatus == no_tests_collected:
            session.exitstatus = 0


class PytestProcess:
    """In the pytest that reports, and in its xdist workers."""

    def __init__(self, reports: bool) -> None:
        self.is_ours = reports

    def pytest_configure(self, config: Any) -> None:
        self.is_ours = self.is_ours or "goalctl" in getattr(config, "workerinput", ())
        wanted = wanted_files() if self.is_ours else None
        if wanted is not None and "pytest" in sys.modules:
            config.pluginmanager.register(PytestSelector(wanted))

    @hook(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if self.is_ours:
            node.workerinput["goalctl"] = True

    def pytest_collection_finish(self) -> None:
        if self.is_ours:  # xdist's controller, which may yet start workers, does not come here
            leave_python_path()


class PytestReporter:
    INTERRUPTED = (
        "pytest was interrupted, by --stepwise, an exit or a file that did not load;"
        " for the last, add --continue-on-collection-errors"
    )

    def __init__(self, config: Any) -> None:
        self.config, self.record = config, Record("pytest")
        self.outcomes: dict[tuple[str, int], str] = {}  # of the tests that are under way
        self.failed_subtests: set[tuple[str, int]] = set()
        self.unloaded: set[str] = set()
        self.finished = 0
        config.add_cleanup(self.record.end)

    def tell(self, report: Any, outcome: str, **kind: bool) -> None:
        root = str(getattr(self.config, "rootpath", None) or self.config.rootdir)
        # The id of a test outside the root folder does not begin with its path.
        paths = (join(root, path) for path in (report.fspath, report.location[0]) if path)
        file = next((abspath(path) for path in paths if exists(path)), None)
        name = self.config.cwd_relative_nodeid(report.nodeid)
        self.record.test(name or ".", file, outcome, **kind)

    @hook(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Any, None]:
        result = yield
        with self.record.guard():
            error = result.excinfo and result.excinfo[1]
            if type(error).__name__ == "ConftestImportFailure":
                self.record.begin()
                file = str(error.path)
                self.record.test(os.path.relpath(file), file, "failed", unloaded=True)
                self.record.stop(self.INTERRUPTED)

    @hook(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        self.record.begin()

    def pytest_collectreport(self, report: Any) -> None:
        with self.record.guard():
            if not report.passed and report.nodeid not in self.unloaded:
                self.unloaded.add(report.nodeid)
                self.tell(report, report.outcome, unloaded=True)

    def pytest_runtest_logreport(self, report: Any) -> None:
        with self.record.guard():
            key = report.nodeid, id(getattr(report, "node", None))
            if type(report).__name__.lower() == "subtestreport":
                if report.failed:
                    self.failed_subtests.add(key)
                return
            if report.outcome == "rerun":
                self.outcomes.pop(key, None)
                self.failed_subtests.discard(key)
            elif report.failed or key in self.failed_subtests:
                self.outcomes[key] = "failed"
            elif report.skipped or report.when == "call":
                self.outcomes.setdefault(key, report.outcome)
            if report.when not in ("setup", "call") and key in self.outcomes:
                self.finished += 1
                self.failed_subtests.discard(key)
                is_doctest = str(report.location[2]).startswith("[doctest] ")
                self.tell(report, self.outcomes.pop(key), doctest=is_doctest)

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        if "stopping after" not in str(excinfo.value):
            self.record.stop(self.INTERRUPTED)

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        with self.record.guard():
            limit = self.config.getoption("maxfail", 0)
            if limit and session.testsfailed >= limit:
                self.record.stop(
                    "pytest stopped at a failure; the check needs --maxfail=0 in place of -x"
                )
            elif exitstatus in (2, 3, 4) or session.shouldstop or session.shouldfail:
                self.record.stop(self.INTERRUPTED)
            elif self.finished < session.testscollected:
                self.record.stop("pytest did not run every test that it collected")


def attach_to_pytest(module: Any) -> None:
    get_config = module.get_config

    def get_reporting_config(*args: Any, **options: Any) -> Any:
        config = get_config(*args, **options)
        try:
            reports = NESTED not in environ
            config.pluginmanager.register(PytestProcess(reports))
            if reports:
                config.pluginmanager.register(PytestReporter(config))
            given = environ.get("PYTEST_ADDOPTS", "")
            set_variable("PYTEST_ADDOPTS", given.replace(CONSOLE_OPTION, "").strip())
        except Exception:
            pass  # the console is read instead
        return config

    module.get_config = get_reporting_config


# ---- unittest ----


def file_of_module(name: str) -> str | None:
    file = getattr(sys.modules.get(name), "__file__", None)
    return abspath(file) if file else None


def file_of_unloaded(name: str, error: object) -> str | None:
    """The loader keeps only the module's name, or the last part of it, and the error's text."""
    stem = name.replace(".", "/")
    shown = re.findall(r'File "(.*?)"', str(error))
    paths = [path for path in shown if basename(path) == basename(stem) + ".py"]
    paths += [join(top, stem + end) for top in sys.path for end in (".py", "/__init__.py")]
    return next((abspath(path) for path in paths if exists(path)), None)


class UnittestReporter:
    """Listens to one TestResult. A test has one outcome, whatever its subtests."""

    OUTCOMES = {
        "addSuccess": "passed",
        "addSkip": "skipped",
        "addExpectedFailure": "skipped",
        "addFailure": "failed",
        "addError": "failed",
        "addUnexpectedSuccess": "failed",
        "addSubTest": "failed",
    }

    def __init__(self, record: Record, result: Any) -> None:
        self.record = record
        self.test: Any = None
        self.outcomes: set[str] = set()
        for method in ("startTest", "stopTest", *self.OUTCOMES):
            if hasattr(result, method):
                setattr(result, method, self.listening(method, getattr(result, method)))

    def listening(self, method: str, original: Any) -> Any:
        def listener(*args: Any, **options: Any) -> Any:
            with self.record.guard():
                self.hear(method, *args, *options.values())
            return original(*args, **options)

        return listener

    def hear(self, method: str, test: Any, *details: Any) -> None:
        if method == "startTest":
            self.test, self.outcomes = test, set()
        elif method == "stopTest":
            for outcome in ("failed", "skipped", "passed"):
                if outcome in self.outcomes:
                    self.tell(test, outcome)
                    break
            self.test, self.outcomes = None, set()
        elif method == "addSubTest" and details[1] is None:
            pass
        elif self.test is None:
            self.tell(test, self.OUTCOMES[method])
        else:
            self.outcomes.add(self.OUTCOMES[method])

    def tell(self, test: Any, outcome: str) -> None:
        name, module = test.id(), type(test).__module__
        fixture = module == "unittest.suite" and re.fullmatch(r"(\w+) \((.*)\)", name)
        if fixture:
            method, owner = fixture.groups()
            file = file_of_module(owner) or file_of_module(owner.rpartition(".")[0])
            self.record.test(f"{owner}.{method}", file, outcome)
        elif module == "unittest.loader":
            file = file_of_unloaded(test._testMethodName, getattr(test, "_exception", ""))
            self.record.test(name, file, outcome, unloaded=True)
        elif hasattr(test, "_dt_test"):
            file = test._dt_test.filename
            self.record.test(name, abspath(file) if file else None, outcome, doctest=True)
        else:
            self.record.test(name, file_of_module(module), outcome)


def attach_to_unittest(module: Any) -> None:
    run = module.TextTestRunner.run

    def run_and_report(runner: Any, test: Any) -> Any:
        if NESTED in environ:
            return run(runner, test)
        record, make_result = Record("unittest"), runner._makeResult

        def make_heard_result() -> Any:
            runner._makeResult = make_result
            result = make_result()
            with record.guard():
                UnittestReporter(record, result)
                record.begin()
                leave_python_path()
            return result

        runner._makeResult = make_heard_result
        try:
            result = run(runner, test)
            if getattr(result, "shouldStop", False):
                record.stop("unittest stopped early; leave out --failfast")
            return result
        except BaseException:
            record.stop("unittest was interrupted")
            raise
        finally:
            record.end()

    module.TextTestRunner.run = run_and_report


# ---- tox ----


def attach_to_tox(module: Any) -> None:
    """tox drops or sets PYTHONPATH for its commands, so the folder is added as each one starts."""
    import subprocess

    if NESTED in environ:
        return
    popen: Any = subprocess.Popen
    start = popen.__init__

    def start_with_reporter(process: Any, *args: Any, **options: Any) -> None:
        if NESTED not in environ:
            env = dict(environ if options.get("env") is None else options["env"])
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (FOLDER, env.get("PYTHONPATH"))))
            options["env"] = env
        start(process, *args, **options)

    leave_python_path()
    popen.__init__ = start_with_reporter


ATTACH = {
    "_pytest.config": attach_to_pytest,
    "unittest.runner": attach_to_unittest,
    "tox": attach_to_tox,
}
