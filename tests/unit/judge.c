#include "goalctl/judge.h"
#include "unit.h"

#define FENCE "0f0f-fence"
#define BECAUSE "\nEVIDENCE: a.c:3"

static int outcome_of(const char *reply)
{
    g_autoptr(Verdict) verdict = reply_read(reply, FENCE, NULL);
    return verdict ? (int)verdict->outcome : UNKNOWN;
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

TEST(the_parts_of_a_reply_are_kept_apart)
{
    g_autoptr(Verdict) verdict =
        reply_read("Thinking.\nREQUIREMENT: weak | a | b\nVERDICT: not achieved\nEVIDENCE: "
                   "one\ntwo\n\nFEEDBACK:\n- do x\n- do y\n",
                   FENCE, NULL);
    const Requirement *requirement = verdict->requirements->pdata[0];
    assert_int_equal(requirement->grade, GRADE_WEAK);
    assert_string_equal(requirement->text, "a | b");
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
    const AcpTask task = { .dir = "/", .prompt = "?" };
    g_autoptr(AcpClient) client = acp_client_new(&task, answer, sent);
    while (acp_client_feed(client, agent++, 1, sent))
        assert_true(*agent);
    assert_true(acp_client_finish(client, NULL));
    assert_string_equal(answer->str, "é");
    assert_contains(sent->str, "\"modeId\":\"read-only\"");
    assert_contains(sent->str, "\"outcome\":\"cancelled\"");
}

RUN_TESTS(cmocka_unit_test(verdicts_are_read_as_models_write_them),
          cmocka_unit_test(the_parts_of_a_reply_are_kept_apart),
          cmocka_unit_test(no_opening_of_a_rejection_reads_as_achieved),
          cmocka_unit_test(acp_may_arrive_a_byte_at_a_time))
