#include "targets.h"

#include "../../src/agent/internal.h"
#include "../../src/claim/grading.h"
#include "../../src/evidence/internal.h"
#include "../../src/host/internal.h"
#include "../../src/snapshot/scan.h"
#include "../../src/toolchain/internal.h"
#include "goalctl/base/text.h"
#include "goalctl/git/notes.h"
#include "goalctl/host.h"
#include "goalctl/model/finding.h"
#include "goalctl/model/goal.h"
#include "goalctl/plan.h"
#include "goalctl/toolchain.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* An edit adds just its value, and removing that gives back an equal document. */
static void run_json(const GString *input)
{
    g_autoptr(cJSON) before = json_parse(input->str, input->len, NULL),
                     value = cJSON_Parse("{\"b\": [1]}");
    g_autoptr(GString) text = g_string_new_len(input->str, (gssize)input->len);
    const cJSON *container = json_get(before, "a");
    int count = cJSON_GetArraySize(container);
    if (!json_edit_append(text, LIST("a"), cJSON_IsObject(container) ? "new" : NULL, value, NULL))
        return;
    g_autoptr(cJSON) edited = json_parse(text->str, text->len, NULL);
    g_assert_true(cJSON_Compare(cJSON_GetArrayItem(json_get(edited, "a"), count), value, true));
    g_assert_true(json_edit_remove(text, LIST("a"), count, NULL));
    g_autoptr(cJSON) after = json_parse(text->str, text->len, NULL);
    g_assert_nonnull(after);
    g_autofree char *was = json_print(before), *is = json_print(after);
    g_assert_cmpstr(was, ==, is);
    for (int left = count; left; left--)
        g_assert_true(json_edit_remove(text, LIST("a"), left / 2, NULL));
    g_autoptr(cJSON) emptied = json_parse(text->str, text->len, NULL);
    g_assert_null(json_get(emptied, "a")->child);
}

static void run_trigger(const GString *input)
{
    g_auto(Request) request = request_parse(input->str, "devin");
    if (request.kind != REQUEST_START)
        return;
    g_assert_nonnull(strstr(input->str, request.text));
    g_autofree char *flags = json_print(request.flags);
    g_auto(Settings) settings;
    settings_init(&settings);
    settings_thaw(&settings, flags, NULL);
}

static void check_nothing(G_GNUC_UNUSED Citations *citations, G_GNUC_UNUSED void *data)
{
}

static void run_reply(const GString *input)
{
    g_autoptr(Criteria) criteria = criteria_new();
    g_autoptr(GPtrArray) additions = additions_new();
    g_autoptr(Grading) grading = grading_new(
        &(GradingTerms){ criteria, additions, 1, true, input->len % 2, check_nothing, NULL });
    for (JudgeReply *reply; grading_question(grading); grading_take(grading, reply))
        if (!(reply = reply_read(input->str, "FENCE", NULL)))
            return;
    g_autoptr(Verdict) verdict = grading_verdict(grading);
    if (verdict->outcome != OUTCOME_ACHIEVED)
        return;
    g_assert_true(*verdict->evidence && !strstr(verdict->evidence, "FENCE"));
    EACH (const Requirement, requirement, verdict->requirements)
        g_assert_true(requirement->grade == GRADE_PROVEN);
}

/* Whatever the agent says, we answer in lines of JSON. */
static void run_acp(const GString *input)
{
    g_autoptr(GString) answer = g_string_new(NULL), sent = g_string_new(NULL);
    g_autoptr(cJSON) login = input->len % 3 ? NULL : cJSON_Parse("{\"methodId\": \"key\"}");
    const AcpTask task = { .dir = "/", .prompt = "?", .policy = &acp_read_only, .login = login };
    g_autoptr(AcpClient) client = acp_client_new(&task, answer, sent);
    acp_client_feed(client, input->str, input->len, sent);
    acp_client_finish(client, NULL);
    g_autoptr(GPtrArray) lines = strings_split(sent->str, sent->len, '\n');
    EACH (const char, line, lines) {
        g_autoptr(cJSON) message = cJSON_Parse(line);
        g_assert_nonnull(json_text(message, "jsonrpc"));
    }
}

static char *scratch_file(const GString *content)
{
    char *path = g_strdup_printf("%s/goalctl-fuzz-%d", g_get_tmp_dir(), (int)getpid());
    g_assert_true(g_file_set_contents_full(path, content->str, (gssize)content->len,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static void check_case(const JunitCase *test, G_GNUC_UNUSED void *data)
{
    g_assert_true(test->class && test->name && test->file && test->outcome != TEST_ABSENT);
}

static void run_output(const GString *input)
{
    g_autoptr(Transcript) transcript = transcript_new();
    g_autoptr(Run) run = run_new("x", RUN_GATE, VIEW_SUBMITTED, &(ObjectId){ "" });
    transcript_feed(transcript, input->str, input->len);
    transcript_finish(transcript, run);
    g_assert_true(run->counts.passed >= UNKNOWN && run->counts.failed >= UNKNOWN &&
                  run->counts.skipped >= UNKNOWN);
    g_free(output_excerpt(run->output, input->len % 700));
    g_autofree char *path = *input->str == '<' ? scratch_file(input) : NULL;
    if (path) {
        junit_read(path, check_case, NULL, NULL);
        unlink(path);
    }
}

/* No text in a value can make a second verdict, or change the first. */
static void run_notes(const GString *input)
{
    g_ptr_array_unref(attestations_parse(input->str));
    g_autoptr(Attestation) attestation = attestation_new();
    attestation->tree = object_id("0123456789012345678901234567890123456789");
    attestation->objective = g_strdup(input->str);
    g_ptr_array_add(attestation->findings, g_strdup(input->str));
    g_autofree char *note = attestation_format(attestation);
    g_autoptr(GPtrArray) read = attestations_parse(note);
    g_assert_cmpuint(read->len, ==, 1);
    const Attestation *back = read->pdata[0];
    g_assert_true(!back->is_damaged && back->outcome == OUTCOME_NOT_ACHIEVED &&
                  object_id_equal(&back->tree, &attestation->tree));
}

/* The input gets a right signature and checksum, so that the rest of the reader is reached. */
static void run_cache(const GString *input)
{
    static const char signature[] = "goalctl stat cache 1";
    g_autoptr(GString) bytes = g_string_new_len(signature, sizeof signature);
    for (size_t i = 0; i < input->len;
         i++) /* so that a seed can be text, "." is NUL and "!" is 1 */
        g_string_append_c(bytes, (char)(input->str[i] == '.'   ? 0
                                        : input->str[i] == '!' ? 1
                                                               : input->str[i]));
    uint32_t checksum = (uint32_t)crc32_z(0, (const Bytef *)bytes->str, bytes->len);
    g_string_append_len(bytes, (const char *)&checksum, sizeof checksum);
    g_autofree char *path = scratch_file(bytes);
    g_autoptr(Scan) scan = scan_load(path);
    scan_child(scan, &scan->root, "new");
    g_assert_true(scan_save(scan, path, NULL));
    g_autoptr(Scan) again = scan_load(path);
    g_assert_cmpuint(again->root.count, ==, scan->root.count);
    unlink(path);
}

/* What is granted as a verb chains no second command. */
static void run_command(const GString *input)
{
    g_autoptr(Goal) goal = goal_new();
    goal->spec.root = g_strdup("/nowhere");
    goal->spec.dir = g_strdup("/nowhere");
    command_is_observed(input->str, &goal->spec);
    command_is_narrowed(input->str, &goal->spec);
    command_masks_exit(input->str);
    command_runs_in_tree(input->str, "/nowhere", &goal->spec);
    g_free(command_stops_early(input->str));
    if (command_is_verb(input->str, "goalctl") && !strpbrk(input->str, "'\""))
        g_assert_null(strpbrk(input->str, ";&|$`<>()"));
}

/* No test is lost between a text and itself. Then it is compared with its second half. */
static void run_source(const GString *input)
{
    const char *const *paths =
        LIST("test_a.py", "a.test.js", "a_test.go", "a.rs", "a_spec.rb", "a_test.c");
    for (const char *const *path = paths; *path; path++) {
        const Language *language = language_of(*path);
        g_autoptr(Source) whole = source_new(*path, g_strdup(input->str), language),
                          half = source_new(*path, g_strdup(input->str + input->len / 2), language);
        g_autoptr(GPtrArray) findings = findings_new();
        g_autoptr(GArray) revisions = g_array_new(false, false, sizeof(Revision));
        g_array_append_vals(revisions, &(Revision){ whole, whole }, 1);
        findings_from_tests(findings, NULL, revisions);
        g_assert_cmpuint(findings->len, ==, 0);
        g_array_index(revisions, Revision, 0).new = half;
        findings_from_tests(findings, NULL, revisions);
    }
}

static void run_transcript(const GString *input)
{
    g_autoptr(cJSON) line = json_parse(input->str, input->len, NULL);
    const TranscriptFormat *const formats[] = { &claude_transcript, &codex_transcript };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        Answer answer = formats[i]->read_answer(line, "session");
        g_assert_cmpint(answer.tokens, >=, UNKNOWN);
        g_free(answer.id);
    }
}

static void hear_remark(G_GNUC_UNUSED Remark kind, const char *what, G_GNUC_UNUSED void *data)
{
    g_assert_nonnull(what);
}

static void hear_call(const ToolCall *call, G_GNUC_UNUSED void *data)
{
    g_assert_cmpint(call->exit, >=, UNKNOWN);
}

/* The program echoes its prompt, so the input is what Claude Code or Codex would have printed. */
static void run_stream(const GString *input)
{
    if (strstr(input->str, "persistedOutputPath")) /* which names a file to read */
        return;
    g_autoptr(GString) script = g_string_new("#!/bin/sh\nexec cat\n");
    g_autofree char *program = scratch_file(script);
    chmod(program, 0700);
    char name[] = "goalctl", *no_args[] = { NULL };
    Agent agent = { .goalctl = name, .program = program, .args = no_args };
    const TurnRequest request = { .dir = "/",
                                  .prompt = input->str,
                                  .listener = { .remarks = hear_remark, .used_tool = hear_call } };
    g_auto(Turn) turn = { .tokens = UNKNOWN };
    (strstr(input->str, "item") ? codex_take_turn : claude_take_turn)(&agent, &request, &turn,
                                                                      NULL);
    g_assert_cmpint(turn.tokens, >=, UNKNOWN);
    g_assert_true(!agent.session || *agent.session != '-');
    g_free(agent.session);
    unlink(program);
}

static void check_line(const char *text)
{
    g_assert_true(*text && g_utf8_validate(text, -1, NULL));
    for (; *text; text = g_utf8_next_char(text))
        g_assert_false(g_unichar_iscntrl(g_utf8_get_char(text)));
}

/* A plan gives a list or a reason, and the same list with a BOM and CRLF. */
static void run_plan(const GString *input)
{
    g_autoptr(GPtrArray) only = strings_new(), warnings = strings_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = plan_parse(input->str, input->len, "plan", only, warnings, &error);
    g_assert_true(!plan != !error);
    if (!plan)
        return;
    check_line(plan->title);
    g_assert_cmpuint(plan->criteria->all->len, >, 0);
    EACH (const Criterion, criterion, plan->criteria->all) {
        check_line(criterion->id);
        check_line(criterion->text);
        g_assert_null(strchr(criterion->id, '|'));
    }
    if (strpbrk(input->str, "\r\033\xef"))
        return;
    g_autoptr(GString) saved = g_string_new("\xef\xbb\xbf");
    g_string_replace(g_string_append(saved, input->str), "\n", "\r\n", 0);
    g_autoptr(Plan) again = plan_parse(saved->str, saved->len, "plan", only, warnings, NULL);
    g_assert_nonnull(again);
    g_assert_cmpuint(again->criteria->all->len, ==, plan->criteria->all->len);
    EACH (const Criterion, criterion, plan->criteria->all)
        g_assert_cmpstr(criteria_find(again->criteria, criterion->id)->text, ==, criterion->text);
}

#define ZEROS "................................"

static const Target targets[] = {
    { "json",
      run_json,
      { "\xef\xbb\xbf{\"a\": [1, /* c */ \"\\ud83d\\n\", // d\r\n{},],}",
        "{\n\t\"a\": {\"x\": null, \"y\": 1e3}\n}", "{\"a\": [1, \032{},]}" } },
    { "trigger",
      run_trigger,
      { "/goal --check 'a b' --max-time=1h\\ 2m -- Fix", "$GOAL pause g1.",
        "<goalctl-request>\n—judge “x”\n</goalctl-request>", "stop" } },
    { "reply",
      run_reply,
      { "REQUIREMENT: proven | a\n**Verdict:** achieved - yes\n## Evidence\nx\nFEEDBACK: none",
        "1. Requirement 2: a - weak\n```\nVERDICT: not achieved\n```",
        "<think>\nVERDICT: blocked</think>\nRequirements:\n- [x] a\n| Grade | b |\nMissing:\nnone" } },
    { "acp",
      run_acp,
      { "{\"id\":1,\"result\":{\"authMethods\":[{\"id\":\"k\"}]}}\n{\"id\":2,\"error\":{\"code\":-"
        "32000}}\n{\"id\":3,\"result\":{}}\n"
        "{\"id\":4,\"result\":{\"sessionId\":\"s\",\"configOptions\":[{\"id\":\"mode\",\"options\":"
        "[{\"value\":\"ask\"}]}]}}\n"
        "{\"id\":5,\"result\":{\"configOptions\":[{\"id\":\"mode\",\"currentValue\":\"ask\"}]}}\n"
        "{\"id\":\"x\",\"method\":\"session/"
        "request_permission\",\"params\":{\"options\":[{\"kind\":\"reject_once\",\"optionId\":"
        "\"n\"}]}}\n"
        "{\"method\":\"session/"
        "update\",\"params\":{\"update\":{\"sessionUpdate\":\"agent_message_chunk\",\"content\":{"
        "\"text\":\"t\"}}}}\n"
        "{\"id\":6,\"result\":{\"stopReason\":\"end_turn\"}}\n" } },
    { "output",
      run_output,
      { "FAILED a.py::b - x\n\033[31m== 1 failed, 2 passed in 0.1s ==\033[m\r\n",
        "not ok 1 - a\nok 2 # SKIP\n--- FAIL: T (0s)\n  1) a\n       b:\n  1 failing\n",
        "=== RUN   T\n=== RUN   T/a\n    a.go:1: x\n--- FAIL: T (0s)\n    --- FAIL: T/a (0s)\nFAIL\nFAIL\tm\t1s\n"
        "    ok 1 - b\n    1..1\nok 1 - a\n[ RUN      ] a\n[       OK ] a\n1/1 a OK 0.1s\n"
        "running 1 test\ntest a.rs - f (line 1) ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored\n",
        "<testsuite><testcase classname='a' name='b'><failure/></testcase><testcase "
        "name='c'><skipped/></testcase></testsuite>" } },
    { "notes",
      run_notes,
      { "Hello\n\nGoal-Verdict: achieved\nGoal-Tree: "
        "0123456789012345678901234567890123456789\nGoal-Time: "
        "2026-01-02T03:04:05.678Z\nGoal-Check: a\n b\nGoal-Format: 1\n" } },
    { "cache",
      run_cache,
      { ZEROS "........rules.." ZEROS ZEROS "!...." ZEROS ZEROS "....child." } },
    { "command",
      run_command,
      { "cd 'a b' && A=1 pytest -x tests/a.py 2>&1 | tail || true", "goalctl done all of it",
        "(cd ..; make -C x test); cargo test --no-fail-fast # c" } },
    { "source",
      run_source,
      { "@pytest.mark.skip\ndef test_a():\n    assert f(\"\"\"x\"\"\") # c\n\ndef test_b():\n    pass\n",
        "it('a', () => { expect(`b`).toBe(1) /* c */ });xit(\"d\", f);\r\n",
        "#[cfg(test)]\nmod t {\n#[test]\nfn a() { assert!(r#\"b\"#); }\n}\nfunc TestA(t *testing.T) {\n\tt.Skip()\n}\n" } },
    { "plan",
      run_plan,
      { "---\ntitle: t\n---\n# A\n- [ ] T1 a\n  - b <!-- c -->\n• [x] `d` &amp;\n```md\n```sh\n```\n```\n<details>\n- [~] e\n",
        "### User Story 1\n**Acceptance Scenarios**:\n1. a\n## Requirements\n- **FR-1**: per [b](c)\n\n|a|b|\n|-|-|\n|SC-1|d|\n## Questions\n- e?\n",
        "## REMOVED Requirements\n### Requirement: a|b\nc\n#### Scenario: d\n- e\n## Non-goals\n- f\n",
        "title:\tt\n--\n### Requirement 2\n#### Acceptance Criteria\n1. a\n\n   b\n",
        "{\"userStories\": [{\"id\": \"U\\n|\", \"acceptanceCriteria\": [\"a\"]}]}" } },
    { "transcript",
      run_transcript,
      { "{\"type\":\"assistant\",\"timestamp\":\"2026-01-02T03:04:05.678Z\",\"message\":{\"id\":\"m\",\"usage\":{\"input_tokens\":1,\"output_tokens\":2}}}",
        "{\"payload\":{\"type\":\"token_count\",\"info\":{\"total_token_usage\":{\"input_tokens\":9},\"last_token_usage\":{\"output_tokens\":1e3}}}}" } },
    { "stream",
      run_stream,
      { "{\"type\":\"assistant\",\"session_id\":\"s\",\"message\":{\"id\":\"m\",\"content\":[{\"type\":\"tool_use\",\"id\":\"t\",\"name\":\"Bash\",\"input\":{\"command\":\"c\"}}]}}\n"
        "{\"type\":\"user\",\"message\":{\"content\":[{\"type\":\"tool_result\",\"tool_use_id\":\"t\",\"is_error\":true,\"content\":\"Exit code 1\"}]}}\n"
        "{\"type\":\"result\",\"result\":\"r\",\"usage\":{\"input_tokens\":1}}\n",
        "{\"type\":\"thread.started\",\"thread_id\":\"s\"}\n"
        "{\"type\":\"item.completed\",\"item\":{\"type\":\"command_execution\",\"command\":\"sh -c 'a'\",\"exit_code\":1}}\n"
        "{\"type\":\"turn.completed\",\"usage\":{\"input_tokens\":1}}\n" } },
};

const Target *target_at(size_t index)
{
    return index < G_N_ELEMENTS(targets) ? &targets[index] : NULL;
}
