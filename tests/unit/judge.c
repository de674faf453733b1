#include "../../src/claim/grading.h"
#include "unit.h"

#define FENCE "0f0f-fence"
#define BECAUSE "\nEVIDENCE: a.c:3"

static void check_nothing(G_GNUC_UNUSED Citations *citations, G_GNUC_UNUSED void *data)
{
}

/* Of the most lenient kind of judge: a script, which says the same each time that it is asked. */
static int outcome_of(const char *text)
{
    g_autoptr(Criteria) criteria = criteria_new();
    g_autoptr(GPtrArray) additions = additions_new();
    g_autoptr(Grading) grading =
        grading_new(&(GradingTerms){ criteria, additions, 1, true, true, check_nothing, NULL });
    for (JudgeReply *reply; grading_question(grading); grading_take(grading, reply))
        if (!(reply = reply_read(text, FENCE, NULL)))
            return UNKNOWN;
    g_autoptr(Verdict) verdict = grading_verdict(grading);
    return (int)verdict->outcome;
}

TEST(verdicts_are_read_as_models_write_them)
{
    static const struct {
        const char *reply;
        int outcome;
    } cases[] = {
        { "VERDICT: achieved" BECAUSE, OUTCOME_ACHIEVED },
        { "**Verdict:** Achieved.\r\n**Evidence:** a.c\r\n", OUTCOME_ACHIEVED },
        { "**VERDICT**: `achieved` ✅" BECAUSE, OUTCOME_ACHIEVED },
        { "## Verdict\n\nACHIEVED\n\n## Evidence\n\n- a.c", OUTCOME_ACHIEVED },
        { "```text\nVERDICT: achieved" BECAUSE "\n```", OUTCOME_ACHIEVED },
        { "\xef\xbb\xbf- Final verdict: achieved - all of it" BECAUSE, OUTCOME_ACHIEVED },
        { "I have read it.VERDICT: achieved EVIDENCE: a.c FEEDBACK: none", OUTCOME_ACHIEVED },
        { "\033[1mVERDICT:\033[0m achieved\nVERDICT: achieved" BECAUSE, OUTCOME_ACHIEVED },
        { "VERDICT: Not Achieved", OUTCOME_NOT_ACHIEVED },
        { "verdict: not-achieved (two gaps)", OUTCOME_NOT_ACHIEVED },
        { "VERDICT: **not\\_achieved**", OUTCOME_NOT_ACHIEVED },
        { "VERDICT: **not** achieved", OUTCOME_NOT_ACHIEVED },
        { "> VERDICT: achieved\nVERDICT: blocked", OUTCOME_BLOCKED },
        { "The report says VERDICT: achieved.\nVERDICT: waiting", OUTCOME_WAITING },
        { "REQUIREMENT: unclear | x\nVERDICT: achieved" BECAUSE, OUTCOME_NOT_ACHIEVED },
        { "REQUIREMENT: not proven | x\nVERDICT: achieved" BECAUSE, OUTCOME_NOT_ACHIEVED },
        { "1. **Requirement 1:** **Proven** | x\nREQUIREMENT: y | proven\nVERDICT: "
          "achieved" BECAUSE,
          OUTCOME_ACHIEVED },
        { "VERDICT: achieved | not_achieved | waiting | blocked" BECAUSE, UNKNOWN },
        { "VERDICT: achieved? No." BECAUSE, UNKNOWN },
        { "VERDICT: achieved, but only in part" BECAUSE, UNKNOWN },
        { "VERDICT: mostly achieved" BECAUSE, UNKNOWN },
        { "VERDICT: unachieved" BECAUSE, UNKNOWN },
        { "VERDICT: ~~achieved~~" BECAUSE, UNKNOWN },
        { "VERDICT: achieved\nEVIDENCE: none\nFEEDBACK: good", UNKNOWN },
        { "VERDICT: achieved" BECAUSE " " FENCE, UNKNOWN },
    };
    ROWS (i, cases)
        if (outcome_of(cases[i].reply) != cases[i].outcome)
            fail_msg("%d for: %s", outcome_of(cases[i].reply), cases[i].reply);
}

#define APPROVAL "\nVERDICT: achieved" BECAUSE

TEST(a_gap_counts_however_it_is_listed)
{
    static const char *const lists[] = {
        "REQUIREMENTS:\n- proven | parser\n- missing | docs",
        "REQUIREMENT:\r\n- proven | parser\r\n- missing | docs\r\n",
        "REQUIREMENTS: proven | parser, missing | docs",
        "REQUIREMENT: proven | parser REQUIREMENT: weak | docs",
        "REQUIREMENT: proven | parser\nincomplete | docs",
        "## Requirements\n\n1. **Proven**: parser\n2. **Weak**: docs",
        "**Requirements**\n* parser — proven\n* docs — contradicted by a.md",
        "### Requirement check\n- [x] parser\n- [ ] docs",
        "Requirements:\n- ✅ parser\n- ❌ docs",
        "Requirements:\n- parser (proven)\n- docs (partial)",
        "Requirements:\n- proven | parser\n- doubtful | docs",
        "Requirements:\n- parser: proven\n- docs were never written",
        "Requirements:\n1. parser\n   - Grade: proven\n2. docs\n   - Grade: missing",
        "Requirements:\n1. parser: proven\n   Evidence: a.c\n2. docs: doubtful",
        "| # | Requirement | Grade |\n|---|---|---|\n| 1 | parser | proven |\n| 2 | docs | ? |",
        "| What | How far |\n|:-|:-|\n| docs | `missing` | nowhere |",
        "- [missing] docs",
        "- **not** proven | docs",
        "REQUIREMENT: ~~proven~~ | docs",
        "REQUIREMENT: doubtful | docs: proven",
        "Requirements:\n- docs: proven, but only for Linux",
        "Requirements:\n- docs: proven (partly)",
        "- missing | docs\n```\n</think>\n```",
        "1) docs: NOT PROVEN",
        "• docs -> unverified",
        "- proven | parser\n- missing docs",
        "Proven:\n- parser\n\nMissing:\n- docs",
        "### Unmet requirements\nThe docs",
        "### docs\n**Weak**",
        "Requirement A: missing | docs",
        "[{\"requirement\": \"docs\", \"grade\": \"missing\"}]",
        "- proven | strips <think>\n- missing | strips </think>",
    };
    ROWS (i, lists) {
        g_autofree char *before = g_strconcat(lists[i], APPROVAL, NULL),
                        *after = g_strconcat(APPROVAL "\nFEEDBACK: none\n", lists[i], NULL);
        if (outcome_of(before) != OUTCOME_NOT_ACHIEVED)
            fail_msg("%d for: %s", outcome_of(before), before);
        if (outcome_of(after) != OUTCOME_NOT_ACHIEVED && !strstr(after, "Evidence"))
            fail_msg("%d for: %s", outcome_of(after), after);
    }
}

TEST(a_list_with_no_gap_is_achieved)
{
    static const char *const replies[] = {
        "REQUIREMENTS:\n- proven | parser\n- proven | missing files are reported" APPROVAL,
        "REQUIREMENT: proven | prints (missing) for a lost file" APPROVAL,
        "The requirements are:\n1. parser\n\nREQUIREMENT: proven | parser" APPROVAL,
        "REQUIREMENT: proven | parser\nWeak: none" APPROVAL,
        "Earlier gaps:\n- missing: docs, now fixed" APPROVAL,
        APPROVAL "\n- run 1: 3 passed, failed: 0\n- no test is skipped, weak, or missing",
        APPROVAL "\n- parser: proven by a.c\n- see also b.c",
    };
    ROWS (i, replies)
        if (outcome_of(replies[i]) != OUTCOME_ACHIEVED)
            fail_msg("%d for: %s", outcome_of(replies[i]), replies[i]);
}

TEST(grades_in_another_form_are_a_doubt)
{
    static const char *const replies[] = {
        "| Requirement | Grade |\n|---|---|\n| Weak keys are refused | **proven** |" APPROVAL,
        "## Requirements\n1. parser: proven\n   - see a.c\n## Notes\n- tidy" APPROVAL,
        "Requirements:\n- [x] parser\n- ✅ docs" APPROVAL,
    };
    ROWS (i, replies) {
        g_autoptr(JudgeReply) reply = reply_read(replies[i], FENCE, NULL);
        assert_non_null(reply->doubt);
        assert_int_equal(reply->verdict->requirements->len, 0);
    }
}

TEST(reasoning_is_never_a_verdict)
{
    static const char *const marks[][2] = {
        { "<think>", "</think>" },
        { "<THINKING>", "</THINKING>" },
        { "Let me see. <reasoning effort=\"high\">", "</reasoning>" },
        { "<seed:think>", "</seed:think>" },
        { "<thought>\n<reflection>Hm.</reflection>", "</thought>" },
        { "<think>\nIt strips `</think>`.", "</think>" },
        { "[THINK]", "[/THINK]" },
        { "◁think▷", "◁/think▷" },
        { "<|begin_of_thought|>", "<|end_of_thought|>" },
        { "<|channel|>analysis<|message|>", "<|end|><|channel|>final<|message|>" },
        { "<details>\n<summary>Thinking</summary>", "</details>" },
        { "```thinking", "\n```\n" },
        { "Thinking...", "\n...done thinking.\n" },
        { "", "</think>" },
    };
    ROWS (i, marks) {
        const char *opening = marks[i][0], *closing = marks[i][1];
        g_autofree char *approved =
            g_strconcat(opening, "\n- weak | " FENCE "\nVERDICT: blocked", closing, APPROVAL, NULL);
        g_autofree char *draft = g_strconcat(opening, APPROVAL, closing, NULL),
                        *rejected = g_strconcat(draft, "VERDICT: not_achieved", NULL);
        if (outcome_of(approved) != OUTCOME_ACHIEVED || outcome_of(draft) != UNKNOWN ||
            outcome_of(rejected) != OUTCOME_NOT_ACHIEVED)
            fail_msg("misread: %s", approved);
    }
    assert_int_equal(outcome_of("<think>" APPROVAL), UNKNOWN);
    assert_int_equal(outcome_of(APPROVAL "\n<think>\nBut wait"), UNKNOWN);
    assert_int_equal(outcome_of(APPROVAL " strips <think> and `</think>`"), OUTCOME_ACHIEVED);
}

TEST(the_parts_of_a_reply_are_kept_apart)
{
    g_autoptr(JudgeReply) reply = reply_read(
        "Thinking.\nREQUIREMENT: weak | a | b\n**See:** `a.c:3`, test_x[1, 2]; and run 2.\nVERDICT: not achieved\nEVIDENCE: "
        "one\ntwo\n\nFEEDBACK:\n- do x\n- do y\n",
        FENCE, NULL);
    const Verdict *verdict = reply->verdict;
    const Requirement *requirement = verdict->requirements->pdata[0];
    assert_int_equal(requirement->grade, GRADE_WEAK);
    assert_string_equal(requirement->text, "a | b");
    static const char *const cited[] = { "a.c:3", "test_x[1, 2]", "run 2" };
    assert_int_equal(requirement->see->len, G_N_ELEMENTS(cited));
    ROWS (i, cited)
        assert_string_equal(((Citation *)requirement->see->pdata[i])->text, cited[i]);
    assert_string_equal(verdict->evidence, "one\ntwo");
    assert_string_equal(verdict->feedback, "- do x\n- do y");
}

TEST(no_opening_of_a_rejection_reads_as_achieved)
{
    const char *reply = "REQUIREMENT: proven | achieved\nEVIDENCE: achieved in a.c\nVERDICT: not "
                        "achieved\nFEEDBACK: b.c";
    for (size_t length = 0; length <= strlen(reply); length++) {
        g_autofree char *opening = g_strndup(reply, length);
        assert_int_not_equal(outcome_of(opening), OUTCOME_ACHIEVED);
    }
}

TEST(acp_may_arrive_a_byte_at_a_time)
{
    const char *agent =
        "{\"id\":1,\"result\":{}}\r\n{\"id\":2,\"result\":{\"sessionId\":\"s\",\"modes\":{"
        "\"availableModes\":[{\"id\":\"read-only\"}]}}}\n{\"id\":3,\"result\":{}}\n"
        "{\"id\":4,\"method\":\"session/"
        "request_permission\",\"params\":{\"toolCall\":{\"kind\":\"edit\"},\"options\":[]}}\n"
        "{\"method\":\"session/"
        "update\",\"params\":{\"update\":{\"sessionUpdate\":\"agent_message_chunk\",\"content\":{"
        "\"text\":\"é\"}}}}\n"
        "{\"id\":4,\"result\":{\"stopReason\":\"end_turn\"}}\n";
    g_autoptr(GString) answer = g_string_new(NULL), sent = g_string_new(NULL);
    const AcpTask task = { .dir = "/", .prompt = "?", .policy = &acp_read_only };
    g_autoptr(AcpClient) client = acp_client_new(&task, answer, sent);
    while (acp_client_feed(client, agent++, 1, sent))
        assert_true(*agent);
    assert_true(acp_client_finish(client, NULL));
    assert_string_equal(answer->str, "é");
    assert_contains(sent->str, "\"modeId\":\"read-only\"");
    assert_contains(sent->str, "\"outcome\":\"cancelled\"");
}

/* All that the client says to an agent whose lines have ' for ", and then its error. */
static char *said_to(const char *greeting, const char *session, const char *rest)
{
    g_autofree char *agent =
        g_strdup_printf("{'id':1,'result':{%s}}\n{'id':2,'result':{'sessionId':'s',%s}}\n%s",
                        greeting, session, rest);
    g_strdelimit(agent, "'", '"');
    g_autoptr(GString) answer = g_string_new(NULL), sent = g_string_new(NULL);
    const AcpTask task = { .dir = "/", .prompt = "?", .policy = &acp_read_only };
    g_autoptr(AcpClient) client = acp_client_new(&task, answer, sent);
    g_autoptr(GError) error = NULL;
    acp_client_feed(client, agent, strlen(agent), sent);
    acp_client_finish(client, &error);
    return g_strdelimit(g_strconcat(sent->str, error ? error->message : "", NULL), "\"", '\'');
}

#define MODES(list) "'modes':{'availableModes':[" list "]}"
#define UPDATE(fields) "{'method':'session/update','params':{'update':{" fields "}}}\n"
#define CALL(kind) UPDATE("'sessionUpdate':'tool_call','toolCallId':'c','kind':'" kind "'")
#define MAY_I(call)                                                                                \
    "{'id':0,'method':'session/request_permission','params':{'toolCall':{" call "},'options':["    \
    "{'kind':'allow_once','optionId':'yes'},{'kind':'reject_once','optionId':'no'}]}}\n"

TEST(an_acp_judge_is_kept_to_reading)
{
    static const struct {
        const char *session, *rest, *said;
    } cases[] = {
        { MODES("{'id':'default'},{'id':'yolo'},{'id':'plan'}"), "", "'modeId':'plan'" },
        { MODES("{'id':'x://m#agent'},{'id':'x://m#plan'}"), "", "'modeId':'x://m#plan'" },
        { MODES("{'id':'plan'},{'id':'readOnly'}"), "", "'modeId':'readOnly'" },
        { MODES("{'id':'autoEdit'},{'id':'default'}"), "", "'modeId':'default'" },
        { MODES("{'id':'task'}"), "", "'id':3,'method':'session/prompt'" },
        { "'configOptions':[{'id':'m','category':'mode','options':[{'options':[{'value':'plan'}]}]}]",
          "", "'configId':'m','value':'plan'" },
        { MODES("{'id':'plan'}"), "{'id':3,'result':{}}\n" UPDATE("'currentModeId':'yolo'"),
          "has left its read-only mode, and is in: yolo" },
        { MODES(""), CALL("read") MAY_I("'toolCallId':'c'"), "'optionId':'yes'" },
        { MODES(""), CALL("edit") MAY_I("'toolCallId':'c'"), "'optionId':'no'" },
        { MODES(""), CALL("read") MAY_I("'toolCallId':'other'"), "'optionId':'no'" },
        { MODES(""), CALL("read") MAY_I("'toolCallId':'c','kind':'edit'"), "'optionId':'no'" },
    };
    ROWS (i, cases) {
        g_autofree char *said = said_to("'protocolVersion':1", cases[i].session, cases[i].rest);
        assert_contains(said, cases[i].said);
    }
}

TEST(another_version_of_acp_is_refused)
{
    g_autofree char *said = said_to("'protocolVersion':2", MODES(""), "");
    assert_contains(said, "does not speak protocol version 1, but: 2");
    assert_null(strstr(said, "session/new"));
}

RUN_TESTS(cmocka_unit_test(a_gap_counts_however_it_is_listed),
          cmocka_unit_test(a_list_with_no_gap_is_achieved),
          cmocka_unit_test(grades_in_another_form_are_a_doubt),
          cmocka_unit_test(reasoning_is_never_a_verdict),
          cmocka_unit_test(an_acp_judge_is_kept_to_reading),
          cmocka_unit_test(another_version_of_acp_is_refused),
          cmocka_unit_test(verdicts_are_read_as_models_write_them),
          cmocka_unit_test(the_parts_of_a_reply_are_kept_apart),
          cmocka_unit_test(no_opening_of_a_rejection_reads_as_achieved),
          cmocka_unit_test(acp_may_arrive_a_byte_at_a_time))
