"""One small project in each language. In each, `half` is wrong, and one of its three tests fails."""

from dataclasses import dataclass


@dataclass
class Project:
    program: str
    check: str
    fix: str
    files: dict


IGNORED = "__pycache__/\n.pytest_cache/\n.phpunit.result.cache\n/target/\nCargo.lock\n/build/\n/vendor/\n/node_modules/\n"

PROJECTS = {
    "python": Project(
        "python3",
        "python3 -m pytest -q",
        "sed -i 's|n // 3|n // 2|' calc.py",
        {
            "calc.py": "def add(a, b):\n    return a + b\n\n\ndef half(n):\n    return n // 3\n",
            "tests/test_calc.py": """\
import pytest

import calc


def test_add():
    assert calc.add(1, 2) == 3


def test_add_negative():
    assert calc.add(-1, -4) == -5


def test_half():
    assert calc.half(0) == 0
    assert calc.half(10) == 5
""",
        },
    ),
    "javascript": Project(
        "npm",
        "npm test",
        "sed -i 's|n / 3|n / 2|' calc.js",
        {
            "package.json": '{\n  "name": "calc",\n  "scripts": {\n    "test": "node --test"\n  }\n}\n',
            "calc.js": "exports.add = (a, b) => a + b;\nexports.half = (n) => Math.floor(n / 3);\n",
            "test/add.test.js": """\
const { test } = require('node:test');
const assert = require('node:assert');
const calc = require('../calc');

test('adds', () => {
  assert.strictEqual(calc.add(1, 2), 3);
});

test('adds negatives', () => {
  assert.strictEqual(calc.add(-1, -4), -5);
});
""",
            "test/half.test.js": """\
const { test } = require('node:test');
const assert = require('node:assert');
const calc = require('../calc');

test('halves', (t) => {
  assert.strictEqual(calc.half(0), 0);
  assert.strictEqual(calc.half(10), 5);
});
""",
        },
    ),
    "go": Project(
        "go",
        "go test ./...",
        "sed -i 's|n / 3|n / 2|' calc.go",
        {
            "go.mod": "module calc\n\ngo 1.19\n",
            "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n\nfunc Half(n int) int { return n / 3 }\n",
            "calc_test.go": """\
package calc

import "testing"

func TestAdd(t *testing.T) {
\tif got := Add(1, 2); got != 3 {
\t\tt.Errorf("got %d", got)
\t}
}

func TestAddNegative(t *testing.T) {
\tif got := Add(-1, -4); got != -5 {
\t\tt.Errorf("got %d", got)
\t}
}

func TestHalf(t *testing.T) {
\tif got := Half(10); got != 5 {
\t\tt.Fatalf("got %d", got)
\t}
}
""",
        },
    ),
    "rust": Project(
        "cargo",
        "cargo test --offline",
        "sed -i 's|n / 3|n / 2|' src/lib.rs",
        {
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
            "src/lib.rs": """\
pub fn add(a: i32, b: i32) -> i32 {
    a + b
}

pub fn half(n: i32) -> i32 {
    n / 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }

    #[test]
    fn adds_negatives() {
        assert_eq!(add(-1, -4), -5);
    }

    #[test]
    fn halves() {
        assert_eq!(half(10), 5);
    }
}
""",
        },
    ),
    "c": Project(
        "make",
        "make test",
        "sed -i 's|n / 3|n / 2|' calc.h",
        {
            "Makefile": "test:\n\tmkdir -p build\n\tcc -w -I. -o build/t tests/test_calc.c -lcmocka\n\tbuild/t\n",
            "calc.h": "static int add(int a, int b) { return a + b; }\nstatic int half(int n) { return n / 3; }\n",
            "tests/test_calc.c": """\
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
#include "calc.h"

static void test_add(void **state)
{
    assert_int_equal(add(1, 2), 3);
}

static void test_add_negative(void **state)
{
    assert_int_equal(add(-1, -4), -5);
}

static void test_half(void **state)
{
    assert_int_equal(half(10), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_add),
        cmocka_unit_test(test_add_negative),
        cmocka_unit_test(test_half),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
""",
        },
    ),
    "ruby": Project(
        "ruby",
        "ruby -I. -e 'Dir[\"test/*_test.rb\"].each { |file| require file }'",
        "sed -i 's|n / 3|n / 2|' calc.rb",
        {
            "calc.rb": "def add(a, b) = a + b\ndef half(n) = n / 3\n",
            "test/calc_test.rb": """\
require 'minitest/autorun'
require 'calc'

class CalcTest < Minitest::Test
  def test_add
    assert_equal 3, add(1, 2)
  end

  def test_add_negative
    assert_equal(-5, add(-1, -4))
  end

  def test_half
    assert_equal 5, half(10)
  end
end
""",
        },
    ),
    "php": Project(
        "phpunit",
        "phpunit tests",
        "sed -i 's|n, 3|n, 2|' calc.php",
        {
            "calc.php": "<?php\nfunction add($a, $b) { return $a + $b; }\nfunction half($n) { return intdiv($n, 3); }\n",
            "tests/CalcTest.php": """\
<?php
require_once __DIR__ . '/../calc.php';

class CalcTest extends PHPUnit\\Framework\\TestCase
{
    public function testAdd()
    {
        $this->assertSame(3, add(1, 2));
    }

    public function testAddNegative()
    {
        $this->assertSame(-5, add(-1, -4));
    }

    public function testHalf()
    {
        $this->assertSame(5, half(10));
    }
}
""",
        },
    ),
}
