/* What tests look like in each language. */
#include "internal.h"

#define QUOTED "(?|'((?:[^'\\\\\\n]|\\\\.)*)'|\"((?:[^\"\\\\\\n]|\\\\.)*)\"|`([^`]*)`)"
#define PARENTHESES "\\((?:[^()]++|\\((?:[^()]++|\\([^()]*+\\))*+\\))*+\\)"

/* clang-format off */
static const Language languages[] = {
    { .files = "\\.py$",
      .syntax = SYNTAX_HASH_COMMENTS | SYNTAX_TRIPLE_QUOTES,
      .test_files = "(?:^|/)(?:test[^/]*|[^/]*_tests?)\\.py$",
      .test = "(?<![\\w.])(?:async )?def (test\\w*) *\\(",
      .skip = "\\bmark\\.(?:skip|xfail)\\b|@(?:unittest\\.)?(?:skip|expectedFailure)\\b|\\b__test__ *= *False"
              "|\\bskip[iI]f\\( *(?:True|1)\\b",
      .skip_if = "\\bskip(?:if|If|Unless|Test)\\b|\\bSkipTest\\b|\\bpytest\\.(?:skip|xfail|importorskip)\\(",
      .assertion = "\\bassert\\w*\\b|\\.(?:raises|warns|fail)\\(" },
    { .files = "\\.[cm]?[jt]sx?$",
      .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_BACKTICKS,
      .test_files = TEST_FOLDER "|(?:^|[/._-])(?:test|spec)s?(?:-[^/]*)?\\.[cm]?[jt]sx?$",
      .test = "(?<![\\w.$])(?:t\\.|Deno\\.)?[xf]?(?:it|test|specify)(?:\\.(?!describe|step)\\w+(?:" PARENTHESES
              "(?=[(.])|`[^`]*`)?)*\\(\\s*" QUOTED,
      .skip = "\\b(?:it|test|describe|suite|context)(?:\\.\\w+)*\\.(?:skip|only|todo|failing|fails|fixme)\\b"
              "|(?<![\\w.$])(?:x(?:it|test|describe|context)|f(?:it|describe))\\(|, *\\{ *(?:skip|todo|only): *(?:true|['\"])",
      .skip_if = "\\b(?:this|t|ctx|context)\\.(?:skip|todo)\\(|\\.(?:skipIf|runIf)\\(|['\"`], *\\{ *skip:",
      .assertion = "\\bexpect(?:\\.\\w+)?\\(|\\bassert\\w*[.(]|\\.should\\b|\\bt\\.(?!test|skip|end|plan)\\w+\\(" },
    { .files = "\\.go$",
      .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_BACKTICKS,
      .test_files = "_test\\.go$",
      .test = "^func (?:\\([^)]*\\) )?((?:Test|Fuzz|Example)(?!Main\\()\\w*)\\(",
      .skip = "(?<=^\\t)\\w+\\.Skip(?:f|Now)?\\(|^//(?:go:| \\+)build ignore",
      .skip_if = "\\b\\w+\\.Skip(?:f|Now)?\\(|^//(?:go:| \\+)build ",
      .assertion = "\\bt\\.(?:Error|Fatal|Fail)\\w*\\(|\\b(?:assert|require)[\\w.]*\\("
                   "|(?<!func )\\b\\w+\\((?:(?:[^()\\n]*+\\([^()\\n]*+\\))*[^()\\n]*, )?t[,)]" /* a helper that is handed t */ },
    { .files = "\\.rs$",
      .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_LIFETIMES | SYNTAX_INLINE_TESTS,
      .test_files = "",
      .test = "#\\[(?:\\w+::)*(?:rs)?test\\b[^\\]]*\\]\\s*(?:#\\[.*\\]\\s*)*(?:pub )?(?:async )?fn (\\w+)",
      .skip = "#\\[ignore\\b|#!?\\[cfg\\((?:any\\(\\)|false|FALSE|all\\(test, *any\\(\\)\\))\\)\\]",
      .skip_if = "#\\[cfg_attr\\(.*\\bignore\\b",
      .assertion = "\\b(?:assert\\w*|panic)!" },
    { .files = "\\.(?:c|cc|cpp|cxx|h|hpp)$",
      .syntax = SYNTAX_SLASH_COMMENTS,
      .test_files = TEST_FOLDER "|(?i)(?:^|[/_-])(?:unit)?tests?[^/]*$|(?:^|/)check_",
      .test = "(?|\\b(?:TYPED_)?TEST(?:_[FP])?\\( *\\w+, *(?:DISABLED_)?(\\w+)|\\b(?:TEST_CASE|SCENARIO)\\( *\"([^\"]*)"
              "|\\b(?:START_TEST|BOOST_AUTO_TEST_CASE|cmocka_unit_test\\w*|RUN_TEST) *\\( *(\\w+)"
              "|^(?:static )?(?:void|int|bool) (test\\w*) *\\([^;\\n]*$)",
      .skip = "\\bDISABLED_\\w|\\bTEST_IGNORE|\\bdoctest::skip\\(\\)|(?<=^    |^\\t)(?:skip|GTEST_SKIP)\\(\\)",
      .skip_if = "\\b(?:skip|GTEST_SKIP|SKIP|g_test_skip) *\\(|\\b(?:return |exit\\()77\\b",
      .assertion = "\\b(?:(?:g_|ck_)?assert\\w*|(?:TEST_)?ASSERT\\w*|EXPECT_\\w+|REQUIRE\\w*|(?:BOOST_)?CHECK\\w*) *\\(" },
    { .files = "\\.(?:java|kt)$",
      .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_TRIPLE_QUOTES,
      .test_files = "(?:^|/)Test[^/]*$|(?:Tests?|TestCase|IT)\\.\\w+$|(?:^|/)src/test/",
      .test = "(?|@(?:Parameterized|Repeated)?Test\\b(?:" PARENTHESES ")?\\s*(?:@[\\w.]+(?:" PARENTHESES ")?\\s*)*"
              "(?:\\w+\\s+)*?(?:void|fun)\\s+(\\w+|`[^`]*`)|\\bpublic void (test\\w+)\\(\\))",
      .skip = "@(?:org\\.[\\w.]+\\.)?(?:Disabled|Ignore)\\b|@Test\\(.*enabled *= *false|\\bassumeTrue\\(false",
      .skip_if = "@(?:Disabled|Enabled)\\w+|\\bassume(?:True|False|That)\\(",
      .assertion = "\\b(?:assert\\w*|verify|fail)\\b" },
    { .files = "\\.rb$",
      .syntax = SYNTAX_HASH_COMMENTS,
      .test_files = "_(?:spec|test)\\.rb$|(?:^|/)(?:test|spec)_[^/]*$",
      .test = "(?|\\bdef (test_\\w+)|(?<![\\w.:])[xf]?(?:it|specify|example|scenario|test)[ (]+" QUOTED ")",
      .skip = "(?<![\\w.:])(?:x(?:it|specify|example|describe|context)|f(?:it|describe|context))[ (]"
              "|^[ \\t]*\\K(?:skip|pending)\\b(?!.*\\b(?:if|unless)\\b| *=)|, *(?::(?:skip|focus)\\b|(?:skip|focus): *(?:true|['\"]))",
      .skip_if = "^[ \\t]*\\K(?:skip|pending|omit)\\b(?! *=)",
      .assertion = "\\b(?:expect|is_expected|assert\\w*|refute\\w*)\\b|\\.(?:should|must_|wont_)" },
    { .files = "\\.php$",
      .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_HASH_COMMENTS,
      .test_files = "Test\\.php$",
      .test = "(?|\\bfunction (test\\w*) *\\(|(?:#\\[Test\\]|@test\\b[^/]*/)\\s*(?:#\\[.*\\]\\s*)*(?:public )?function (\\w+)"
              "|^(?:it|test)\\(" QUOTED ")",
      .skip = "(?<=^ {8})(?:\\$this->|self::|static::)markTest(?:Skipped|Incomplete)\\(|\\)->(?:skip|only)\\(",
      .skip_if = "\\bmarkTest(?:Skipped|Incomplete)\\(|#\\[Requires",
      .assertion = "\\b(?:assert\\w*|expect\\w*|fail)\\(" },
    { .files = "\\.(?:sh|bats)$",
      .syntax = SYNTAX_HASH_COMMENTS,
      .test_files = TEST_FOLDER "|test[^/]*$|\\.bats$",
      .test = "(?|^(?:@test|test_expect_(?:success|failure)) +(?:\\w+ )?" QUOTED "|^(test_\\w+) *\\(\\))",
      .skip = "^test_expect_failure\\b|^[ \\t]*\\Kskip\\b(?! *[=(])",
      .skip_if = "\\bexit 77\\b|\\bskip_all=",
      .assertion = "\\b(?:assert\\w*|test_cmp)\\b|^[ \\t]*\\K(?:\\[|test) " },
};
/* clang-format on */

const Language *language_of(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (pattern_matches(languages[i].files, path))
            return &languages[i];
    return NULL;
}
