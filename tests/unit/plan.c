#include "goalctl/plan.h"
#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "unit.h"

/* "id=text" on each line, then what is out of scope and the warnings; or the error. */
static char *read_bytes(const char *bytes, size_t length, const char *const *globs)
{
    g_autoptr(GPtrArray) only = strings_new(), warnings = strings_new();
    for (; globs && *globs; globs++)
        g_ptr_array_add(only, g_strdup(*globs));
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = plan_parse(bytes, length, "p", only, warnings, &error);
    if (!plan)
        return g_strdup(error->message);
    GString *out = g_string_new(NULL);
    EACH (const Criterion, criterion, plan->criteria->all)
        g_string_append_printf(out, "%s=%s\n", criterion->id, criterion->text);
    EACH (const char, item, plan->out_of_scope)
        g_string_append_printf(out, "not %s\n", item);
    EACH (const char, warning, warnings)
        g_string_append_printf(out, "%s\n", warning);
    return g_string_free(out, false);
}

static char *read_plan(const char *text)
{
    return read_bytes(text, strlen(text), NULL);
}

#define ONE_LEFT                                                                                   \
    ": no criterion is made of 1 item from here on; what must be graded goes under a heading \"Acceptance criteria\"\n"

static const struct {
    const char *text, *list;
} plans[] = {
    /* Checklists */
    { "- [ ] a\n  wraps\n\n  and goes on\n  - with detail\n  - [X] b\n- [~] c\n- [-] d\n- a note\n- [P] a legend\n",
      "R1=a wraps; and goes on; with detail\nR2=b\nR3=c\nR4=d\n" },
    { "- [ ] `a*b*` keeps __init__.py, Vec<T> &amp; **bold** <!-- no\n  word --> [text](x)\n",
      "R1=`a*b*` keeps __init__.py, Vec<T> & bold text\n" },
    { "- [ ] S3 is used\n- [ ] UTF-8 is read\n- [ ] 404 pages\n- [ ] 2.5 s at most\n- [ ] e\n- [ ] f\n- [ ] R7: g\n",
      "R8=S3 is used\nR9=UTF-8 is read\nR10=404 pages\nR11=2.5 s at most\nR12=e\nR13=f\nR7=g\n" },
    { "- [ ] T012 [P] a\n- [ ] **T1.1** b\n- [ ] **AC-US4-01**: c\n- [ ] T031-MIN d\n- [ ] WEB-7 - e\n",
      "T012=[P] a\nT1.1=b\nAC-US4-01=c\nT031-MIN=d\nWEB-7=e\n" },
    { "- [ ] 1. a\n  - [ ] 1.1 b\n- [ ]* 1.2 c\n", "1=a\n1.1=b\n1.2=c\n" },
    { "## A\n- [ ] #1 a\n- [ ] #2 b\n## B\n- [ ] #1 c\n", "R1=a\nR2=b\nR3=c\n" },
    { "### Task 1: x\n- [ ] **Step 1: a**\n```markdown\n```sh\nb\n```\n- [ ] no\n```\n- [ ] **Step 2: c**\n",
      "R1=Task 1: x: Step 1: a\nR2=Task 1: x: Step 2: c\n" },
    { "<details>\n<summary>More</summary>\n- [ ] a\n</details>\n", "R1=a\n" },
    { "## Requirements\n- Python\n## Work\n- [ ] a\n## Done when\n- b\n",
      "R1=a\nR2=b\np:2" ONE_LEFT },
    { "## Requirements\n- a\n", "R1=a\n" },
    /* Issues */
    { "### Checks\n- [x] I have searched the issues\n### Steps\n- [ ] a step\n"
      "### ✅ Acceptance Criteria:\n- a\n  - b\n#### Speed\n1. c\n### Notes\n- no\n\n**Definition of done**\n- [ ] d\n\nSee also:\n- no\n",
      "R1=a; b\nR2=c\nR3=d\np:4" ONE_LEFT },
    { "- [x] I agree to the terms\n- [ ] I can log in\n", "R1=I can log in\n" },
    { "Some words.\nAcceptance criteria\n- a\n\nOut of scope: b\n", "R1=a\nnot b\n" },
    /* spec-kit */
    { "## Clarifications\n- FR-001: a mention\n### User Story 2 - x (Priority: P1)\n**Acceptance Scenarios**:\n\n"
      "1. **Given** a\n2. b\n### Edge Cases\n- no\n## Requirements *(mandatory)*\n### Functional Requirements\n"
      "- **FR-001**: c\n  - d\n  - **FR-001a**: e\n- **FR-A1 (Docs)**: f\n- a note\n\n**NFR-001**: g\nwraps\n"
      "### Key Entities\n- **ID-1**: no\n## Success Criteria\n| Id | What |\n|-|-|\n| SC-001 | h |\n"
      "## Review & Acceptance Checklist\n- [ ] No [NEEDS CLARIFICATION] markers remain\n",
      "US2/AC1=Given a\nUS2/AC2=b\nFR-001=c; d\nFR-001a=e\nFR-A1=(Docs): f\nNFR-001=g wraps\nSC-001=h\n" },
    { "# Tasks: x\n- [ ] T001 a\n## Acceptance criteria\n- FR-001: T001\n", "T001=a\n" },
    /* Kiro */
    { "## Requirements\n### Requirement 2: x\n**User Story:** no\n#### Acceptance Criteria\n1. a\n1. b\n   - c\n"
      "### 要件3: y\n#### 受け入れ基準\n1. d\n",
      "2.1=a\n2.2=b; c\n3.1=d\n" },
    /* OpenSpec */
    { "## ADDED Requirements\n### Requirement: In | out\nIt SHALL a.\n#### Scenario: b\n- **WHEN** c\n- **THEN** d\n"
      "## REMOVED Requirements\n### Requirement: Old way\n**Reason**: e\n",
      "In / out=It SHALL a. Scenario: b; WHEN c; THEN d\nOld way=This requirement is removed: Reason: e\n" },
    /* Ralph, before it is JSON */
    { "### US-001: x\n**Description:** no\n\n**Acceptance Criteria:**\n- [ ] a\n## Functional Requirements\n- FR-1: b\n",
      "US-001.1=a\nFR-1=b\n" },
    /* Remarks */
    { "- [ ] a\n## Non-Goals\n- [ ] b\n  - c\n### Acceptance criteria\n- d\n## Questions\n- e?\n  Answer: f\n- [x] g?\n",
      "R1=a\nnot b; c\nnot d\n" },
    { "- [ ] a\n## Open questions\nNone. We agreed:\n- b\n", "R1=a\n" },
};

TEST(gives_each_format_its_list)
{
    ROWS (row, plans)
        assert_text(read_plan(plans[row].text), plans[row].list);
}

static void assert_same_but_for_lines(const char *list, const char *expected)
{
    g_autofree char *bare = pattern_replace("^p:\\d+", expected, "p");
    assert_text(pattern_replace("^p:\\d+", list, "p"), bare);
}

TEST(gives_the_same_list_however_it_is_saved)
{
    static const struct {
        const char *before, *from, *to;
    } ways[] = {
        { "\xef\xbb\xbf", "\n", "\r\n" },
        { "", "\n", "\r" },
        { "", " ", "\xc2\xa0" },
        { "", "\n- ", "\n* " },
        { "", "\n- ", "\n• " },
        { "    ", "\n", "\n    " },
        { "", "Acceptance Criteria", "ACCEPTANCE CRITERIA" },
        { "", "Requirement", "requirement" },
        { "", "[ ]", "[x]" },
        { .before = "---\ntitle: t\ntodo:\n- [ ] no\n---\n" },
        { .before = "title:\tt\nlabels:\ta, b\n--\n" },
        { .before = "<!--\n- [ ] no\n-->\n" },
    };
    ROWS (row, plans) {
        ROWS (way, ways) {
            g_autoptr(GString) text = g_string_new(plans[row].text);
            if (ways[way].from)
                g_string_replace(text, ways[way].from, ways[way].to, 0);
            g_autofree char *list = read_plan(g_string_prepend(text, ways[way].before)->str);
            assert_same_but_for_lines(list, plans[row].list);
        }
    }
    const char *const *checklists =
        LIST("# Title\n\n```\n- [ ] no\n```\n1. [ ] a\n2. [x] b", "[ ] a\n[x] b", "-[ ] a\n- [] b",
             "☐ a\n☑ b", "Legend:\n- [ ] waits for us\n\n## Work\n+ [ ] a\n+ [ ] b",
             "- [ ] = open\n- [x] done\n\n- [ ] a\n- [ ] b", "> - [ ] a\n> - [ ] b",
             "\033[1m- [ ] a\033[m\n- [\xc2\xa0] b",
             "{\"title\": \"t\", \"body\": \"- [ ] a\\r\\n- [ ] b\"}");
    for (; *checklists; checklists++)
        assert_text(read_plan(*checklists), "R1=a\nR2=b\n");
}

TEST(names_the_cause_and_the_line)
{
    static const struct {
        const char *text, *message;
    } rows[] = {
        { "# Plan\nFirst we look.\n1. Then we act.\n", "`goalctl plan OBJECTIVE`" },
        { "", "p has no criteria" },
        { "---\na: b\n---\n- [ ] T1 a\n\n<details>\n- [ ] t1 b\n",
          "p, line 7: the id t1 is a duplicate of that on line 4" },
        { "- [ ] a\n- [ ] caf\xe9\n", "p, line 2: it is not UTF-8" },
        { "\xff\xfe-", "p is UTF-16" },
        { "{\"userStories\":\n[,", "line 2" },
        { "{\"name\": 1}", "no list of \"userStories\"" },
        { "{\"userStories\": [{\"id\": \"A\"}]}", "the story A has no list" },
        { "{\"userStories\": [{\"id\": \"A\", \"acceptanceCriteria\": [\"a\"]},\n{\"id\": \"A\", \"acceptanceCriteria\": [\"b\"]}]}",
          "p, line 2: the id A.1 is a duplicate of that on line 1" },
        { "- [ ] a\n- [ ] b [NEEDS CLARIFICATION: c?]\n",
          "p, line 2: the plan has 1 point marked [NEEDS CLARIFICATION]" },
        { "- [ ] a\n## Open Questions\n- [ ] Is `a: b -> c` right?\n- c?\n  Answer:\n",
          "R1=a\np, line 3: the plan has 2 open questions" },
        { "- [ ] a\n\n```sh\n- [ ] b\n", "p, line 3: this fence or comment" },
        { "- [ ] a\n\n<!-- x\n- [ ] b\n", "p, line 3: this fence or comment" },
    };
    ROWS (row, rows) {
        g_autofree char *said = read_plan(rows[row].text);
        assert_contains(said, rows[row].message);
    }
    assert_text(read_bytes("-\0 \0[\0", 6, NULL), "p is UTF-16; save it as UTF-8");
    assert_text(read_bytes("ab\n\0\0", 5, NULL), "p, line 2: it is binary, and a plan is text");
}

TEST(only_picks_among_fixed_ids)
{
    const char text[] = "- [ ] a\n- [ ] T1 b\n- [ ] c\n- [ ] T2 d\n";
    assert_text(read_bytes(text, strlen(text), LIST("t*", "R2", "T1")), "T1=b\nR2=c\nT2=d\n");
    assert_text(read_bytes(text, strlen(text), LIST("T*", "FR-*")),
                "--only 'FR-*' picks no criterion of p, whose ids are R1, T1, R2, T2");
}

TEST(keeps_to_its_limits)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < MAX_CRITERIA; i++)
        g_string_append(text, "- [ ] a\n");
    g_autofree char *full = read_plan(text->str),
                    *over = read_plan(g_string_append(text, "- [ ] b\n")->str);
    assert_contains(full, "\nR2000=a\n");
    assert_contains(over, "p, line 2001: the plan passes its limit of 2000 criteria");
    assert_text(read_bytes(text->str, text->len, LIST("R2001")), "R2001=b\n");
    g_autofree char *large = g_strnfill(MAX_PLAN_SIZE + 1, '\n'), *too_large = read_plan(large),
                    *named = g_strdup_printf("\n### Requirement: %0*d\na", MAX_ID_LENGTH + 1, 0);
    assert_contains(too_large, "limit of 1024 KiB");
    assert_text(read_plan(named), "p, line 2: the id passes its limit of 200 characters");
}

TEST(lists_the_files_that_bind)
{
    g_autoptr(TempFolder) temporary = temp_folder_new(NULL, NULL);
    g_autofree char *folder = path_resolve(temporary);
    const char *spec =
        "# Feature Specification: Carts\n- **FR-1**: It follows [this](api%20v2.md#top), "
        "[that](gone.md), [the tasks](tasks.md) and [a page](https://example.org/talk.md)\n\n"
        "We once had [a talk](talk.md).\n";
    for (const char *const *name = LIST("spec.md", "api v2.md", "talk.md", "tasks.md"); *name;
         name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        assert_true(
            file_write(path, g_str_equal(*name, "spec.md") ? spec : "- [ ] no\n", 0600, NULL));
    }
    g_autoptr(GPtrArray) none = strings_new();
    g_autoptr(Plan) plan = plan_read(folder, none, none, NULL);
    assert_string_equal(plan->title, "Carts");
    assert_text(g_strconcat("==> spec.md <==\n", spec, NULL), plan->text);
    assert_int_equal(plan->files->len, 2);
    assert_text(g_strconcat(folder, "/spec.md", NULL), plan->files->pdata[0]);
    assert_text(g_strconcat(folder, "/api v2.md", NULL), plan->files->pdata[1]);
}

RUN_TESTS(cmocka_unit_test(lists_the_files_that_bind), cmocka_unit_test(gives_each_format_its_list),
          cmocka_unit_test(gives_the_same_list_however_it_is_saved),
          cmocka_unit_test(names_the_cause_and_the_line),
          cmocka_unit_test(only_picks_among_fixed_ids), cmocka_unit_test(keeps_to_its_limits))
