"""Each test of rspec, minitest, test-unit and PHPUnit, from the real runners."""

import json
import re

import pytest
from support.listing import Checked, Reported

RSPEC = """
RSpec.shared_examples("shared") { it("is shared") {} }
RSpec.describe "Calc" do
  [1, 2].each { |n| it("has \\"#{n}\\" é") { expect(n).to eq 1 } }
  it("twice") {}
  it("twice") { raise "no" }
  xit("skips") {}
  it("is pending") { pending; raise "no" }
  it("starts a suite") { expect(`rspec inner.rb`).to include "1 failure" }
  include_examples "shared"
end
"""


@pytest.mark.needs("rspec")
def test_rspecs_list_is_its_own_report(world):
    report = world.root / "tmp/report.json"
    files = {
        "spec/calc_spec.rb": RSPEC,
        "inner.rb": "RSpec.describe('Inner') { it('fails') { raise 'no' } }\n",
        "Makefile": f"test:\n\trspec -w -f p -f j -o {report}\n",
    }
    checked = Checked(world, files, "make test")
    own = json.loads(report.read_text())["examples"]
    assert len(own) == 8 and checked.tests == sorted(
        (it["full_description"], "spec/calc_spec.rb", it["status"].replace("pending", "skipped"))
        for it in own
    )
    assert "ruby_reporter" not in checked.output and "warning" not in checked.output


@pytest.mark.needs("ruby")
@pytest.mark.parametrize(
    "library, check, name",
    [
        pytest.param("rspec", "rspec a_test.rb", "./a_test.rb", marks=pytest.mark.needs("rspec")),
        ("minitest/autorun", "ruby a_test.rb", "a_test.rb"),
        ("test/unit", "ruby a_test.rb", "a_test.rb"),
    ],
)
def test_a_ruby_file_that_cannot_load_stands_for_its_tests(world, library, check, name):
    checked = Checked(world, {"a_test.rb": f"require '{library}'\nrequire 'nothing'\n"}, check)
    assert checked.tests == [(name, "a_test.rb", "failed")]


MINITEST = """
require "minitest/autorun"
class A < Minitest::Test
  parallelize_me!
  def test_same; end
  def test_error; raise "no"; end
  def test_skips; skip; end
  def test_starts_a_suite; assert_match(/1 failures/, `ruby inner.rb`); end
end
class B < Minitest::Test
  def test_same; flunk; end
end
describe("Calc") { it("adds") {} }
"""


@pytest.mark.needs("ruby")
def test_minitests_list_is_its_own_report(world):
    files = {
        "test/a_test.rb": MINITEST,
        "inner.rb": "require 'minitest/autorun'\ndescribe('Inner') { it('fails') { flunk } }\n",
        "Rakefile": "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*.rb' }\n",
    }
    checked = Checked(world, files, "rake test")
    assert checked.tests == [
        ("A#test_error", "test/a_test.rb", "failed"),
        ("A#test_same", "test/a_test.rb", "passed"),
        ("A#test_skips", "test/a_test.rb", "skipped"),
        ("A#test_starts_a_suite", "test/a_test.rb", "passed"),
        ("B#test_same", "test/a_test.rb", "failed"),
        ("Calc#test_adds", "test/a_test.rb", "passed"),
    ]
    assert re.search(r"6 runs, \d+ assertions, 1 failures, 1 errors, 1 skips", checked.output)
    assert "ruby_reporter" not in checked.output and "warning" not in checked.output


TEST_UNIT = """
require "test/unit"
class A < Test::Unit::TestCase
  data("one" => 1, "two" => 2)
  def test_each(n); assert_equal 1, n; end
  def test_omits; omit; end
  def test_pends; pend; end
  test("with words") { notify "so" }
end
"""


@pytest.mark.needs("ruby")
def test_test_units_list_is_its_own_report_in_each_run_of_a_check(world):
    files = {"a_test.rb": TEST_UNIT, "b_test.rb": TEST_UNIT.replace("A <", "B <")}
    checked = Checked(world, files, "ruby -w a_test.rb; ruby b_test.rb -n test_omits")
    assert checked.tests == [
        ("A#test: with words", "a_test.rb", "passed"),
        ("A#test_each[one]", "a_test.rb", "passed"),
        ("A#test_each[two]", "a_test.rb", "failed"),
        ("A#test_omits", "a_test.rb", "skipped"),
        ("A#test_pends", "a_test.rb", "skipped"),
        ("B#test_omits", "b_test.rb", "skipped"),
    ]
    assert "5 tests, 2 assertions, 1 failures, 0 errors, 1 pendings, 1 omissions" in checked.output
    assert "ruby_reporter" not in checked.output and "warning" not in checked.output


PHPUNIT = """<?php
class CalcTest extends PHPUnit\\Framework\\TestCase {
    public static function numbers() { return [[1], "not one" => [2]]; }
    public static function broken() { throw new Exception("no"); }
    /** @dataProvider numbers */
    public function testEach($n) { $this->assertSame(1, $n); }
    /** @dataProvider broken */
    public function testNoData($n) {}
    public function testError() { throw new Exception("no"); }
    public function testSkips() { $this->markTestSkipped(); }
    public function testIncomplete() { $this->markTestIncomplete(); }
    public function testRisky() {}
    /** @runInSeparateProcess */
    public function testStartsASuite() {
        $this->assertStringContainsString("Failures: 1", shell_exec("phpunit InnerTest.php"));
    }
}
"""
PHP = {
    ".gitignore": ".phpunit*\nown.xml\n",
    "tests/CalcTest.php": PHPUNIT,
    "InnerTest.php": "<?php class InnerTest extends PHPUnit\\Framework\\TestCase {\n"
    "function testIt() { $this->fail(); } }\n",
}


@pytest.mark.needs("phpunit")
def test_phpunits_list_is_its_own_report(world):
    checked = Checked(world, {**PHP, "Makefile": "test:\n\tphpunit tests\n"}, "make test")
    assert checked.tests == [
        (f"CalcTest::{name}", "tests/CalcTest.php", outcome)
        for name, outcome in {
            'testEach with data set "not one"': "failed",
            "testEach with data set #0": "passed",
            "testError": "failed",
            "testIncomplete": "skipped",
            "testNoData": "failed",
            "testRisky": "passed",
            "testSkips": "skipped",
            "testStartsASuite": "passed",
        }.items()
    ]
    assert re.search(
        "Tests: 8, .* Errors: 2, Failures: 1, Skipped: 1, Incomplete: 1", checked.output
    )


@pytest.mark.needs("phpunit")
def test_php_keeps_the_projects_own_log_and_first_file(world):
    first = world.write(world.root / "ini/first.php", "<?php echo 'I come first';")
    world.write(world.root / "ini/first.ini", f"auto_prepend_file = {first}\n")
    config = '<phpunit><logging><junit outputFile="own.xml"/></logging></phpunit>'
    env = {"PHP_INI_SCAN_DIR": f":{first.parent}"}
    checked = Checked(world, {**PHP, "phpunit.xml": config}, "phpunit InnerTest.php", env=env)
    assert "testIt" in world.read("own.xml") and "I come first" in checked.output
    assert checked.run["failing"] == ["InnerTest::testIt"]


@pytest.mark.parametrize(
    "line",
    [
        pytest.param(line, marks=pytest.mark.needs(line.split()[0]))
        for line in (
            "rspec --fail-fast",
            "ruby unit.rb --stop-on-failure",
            "ruby interrupted.rb",
            "phpunit --stop-on-failure tests",
        )
    ],
)
def test_a_runner_tells_that_it_stopped(world, line):
    interrupted = "require 'minitest/autorun'\ndescribe('A') { it('ends') { raise Interrupt } }\n"
    files = {**PHP, "spec/a_spec.rb": RSPEC, "unit.rb": TEST_UNIT, "interrupted.rb": interrupted}
    assert "stopped" in Reported(world, files, line).stopped


@pytest.mark.needs("rspec")
@pytest.mark.parametrize("only, ids", [(["spec/b_spec.rb"], ["B passes"]), (["other.rb"], [])])
def test_rspec_runs_only_the_wanted_files(world, only, ids):
    files = {
        "spec/a_spec.rb": "raise 'no'\n",
        "spec/b_spec.rb": "describe('B') { it('passes') {} }",
    }
    reported = Reported(world, files, "rspec", only)
    assert (reported.ids, reported.exit, reported.stopped) == (ids, 0, None)
