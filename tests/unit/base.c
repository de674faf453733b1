#include "unit.h"

#include "goalctl/base/ancestry.h"
#include "goalctl/base/mask.h"
#include "goalctl/base/process.h"
#include "goalctl/base/settings.h"
#include "goalctl/base/text.h"

#include <unistd.h>

TEST(control_characters_are_spelled_out)
{
    assert_text(text_printable("a\r\n\tb\033[2J\xc2\x9b\xff"), "a\n\tb\\x1b[2J\\x9b\xef\xbf\xbd");
    assert_text(text_line("a\nb"), "a\\nb");
}

TEST(a_summary_counts_columns)
{
    assert_text(text_summary("  a \n\n b  ", 10), "a b");
    assert_text(text_summary("日本語です", 6), "日本…");
}

TEST(cuts_split_no_character_and_keep_to_their_size)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 100; i++)
        g_string_append(text, "é日x");
    for (size_t max = 48; max < text->len; max++) {
        g_autofree char *cut = text_abridge(text->str, max);
        assert_true(strlen(cut) <= max && g_utf8_validate(cut, -1, NULL));
        assert_contains(cut, "bytes cut");
    }
}

TEST(a_template_never_expands_its_values)
{
    assert_text(text_fill("{{a}} {{b}}", LIST("a", "{{b}}", "b", "2")), "{{b}} 2");
}

TEST(durations_are_read_as_people_write_them)
{
    static const struct {
        const char *text;
        Millis value;
    } good[] = {
        { "90", 90 * SECOND }, { "1.5H", 90 * MINUTE }, { "1h 30 min\r", 90 * MINUTE }, { "0", 0 }
    };
    static const char *const bad[] = {
        "", "m", "-1", "1h30", "1e9", "1..5s", "99999d", "5 parsecs"
    };
    Millis value;
    ROWS (i, good) {
        assert_true(duration_parse(&value, good[i].text, NULL));
        assert_int_equal(value, good[i].value);
    }
    ROWS (i, bad)
        assert_false(duration_parse(&value, bad[i], NULL));
    assert_text(duration_text(90 * MINUTE), "1h30m");
}

TEST(json_takes_comments_trailing_commas_and_a_bom)
{
    const char *text = "\xef\xbb\xbf// c\r\n{\"a\": \"/* text */\", /* c */ \"b\": [1,],}";
    g_autoptr(cJSON) value = json_parse(text, strlen(text), NULL);
    assert_text(json_print(value), "{\"a\":\"/* text */\",\"b\":[1]}");
    g_autoptr(GError) error = NULL;
    assert_null(json_parse("[\n\n,]", 5, &error));
    assert_contains(error->message, "line 3");
}

TEST(removing_what_was_appended_gives_back_the_same_bytes)
{
    static const char *const documents[] = {
        "{\"a\":[]}",
        "{\"a\":[1]}",
        "{\r\n\t\"a\": [\r\n\t\t1.50, // c\r\n\t],\r\n}",
        "{ \"a\": [1 /* , */ ] }",
        "{\"a\": [1 // c\n]}",
    };
    g_autoptr(cJSON) value = cJSON_Parse("{\"x\": [true]}");
    ROWS (i, documents) {
        g_autoptr(GString) text = g_string_new(documents[i]);
        assert_true(json_edit_append(text, LIST("a"), NULL, value, NULL));
        g_autoptr(cJSON) edited = json_parse(text->str, text->len, NULL);
        int last = cJSON_GetArraySize(json_get(edited, "a")) - 1;
        assert_true(cJSON_Compare(cJSON_GetArrayItem(json_get(edited, "a"), last), value, true));
        assert_true(json_edit_remove(text, LIST("a"), last, NULL));
        assert_string_equal(text->str, documents[i]);
    }
}

TEST(secrets_are_masked_and_ordinary_text_is_not)
{
    g_setenv("SERVICE_PASSWORD", "tr0ub4dor&3", true);
    g_setenv("TOKEN_TYPE", "access_token", true);
    g_setenv("DB_PASSWORD", "postgres", true);
    g_setenv("TOKENIZER", "wordpiece-large", true);
    g_autoptr(Masker) masker = masker_new();
    masker_learn_command(
        masker,
        "DB_PASS=abc POSTGRES_PASSWORD=postgres t --token 'two words' --no-password tests/unit --sort-key=created_at && mysql -u me -pswordfish");
    masker_learn_command(
        masker,
        "t -Dspring.db.password=Daisy4ever --db.password=Poppy4ever --dbPassword=Fern4ever db_pass=Aster4ever DBPASS=Iris4ever PASS=Rose4ever SMTP_PW=q8Zr4LmW2xVt7KpB9nYc3HdF bypass=level4two");
    static const char *const masked[][2] = {
        { "Daisy4ever Poppy4ever Fern4ever", "[masked] [masked] [masked]" },
        { "Aster4ever Iris4ever Rose4ever level4two", "[masked] [masked] [masked] level4two" },
        { "'q8Zr4LmW2...B9nYc3HdF' q8Zr4Lm…", "'[masked]...[masked]' [masked]…" },
        { "DB_PASS=abc t", "DB_PASS=[masked] t" },
        { "two words, swordfish", "[masked], [masked]" },
        { "t --db-password=sesame x", "t --db-password=[masked] x" },
        { "SMTP_PASS='opensesame'", "SMTP_PASS='[masked]'" },
        { "is tr0ub4dor&3.", "is [masked]." },
        { "postgres://me:hunter2@db/x", "postgres://me:[masked]@db/x" },
        { "postgres://app:ab@cd99@db.invalid/x", "postgres://app:[masked]@db.invalid/x" },
        { "redis://:@a:b#c?@@db:1/0 me@x", "redis://:[masked]@db:1/0 me@x" },
        { "amqp://app:ab/cd+9@mq.invalid/x", "amqp://app:[masked]@mq.invalid/x" },
        { "amqp://app:a@b/c@d@mq.invalid/x", "amqp://app:[masked]@mq.invalid/x" },
        { "smtp://me@x.invalid:pw@mail.invalid", "smtp://me@x.invalid:[masked]@mail.invalid" },
        { "https://u:pw@x.invalid/r.git@v1", "https://u:[masked]@x.invalid/r.git@v1" },
        { "['db://u:pw@h','me@x']", "['db://u:[masked]@h','me@x']" },
        { "API_TOKEN: a1b2.c3d4.e5f6", "API_TOKEN: [masked]" },
        { "DB_PASSWORD=mysecretpassword", "DB_PASSWORD=[masked]" },
        { "DB_PASSWORD=correct.horse.battery", "DB_PASSWORD=[masked]" },
        { "Authorization: Bearer abcdefgh12345", "Authorization: Bearer [masked]" },
        { "api_key = \"0123456789\"", "api_key = \"[masked]\"" },
        { "id AKIA"
          "ABCDEFGHIJKLMNOP",
          "id [masked]" },
    };
    static const char *const kept[] = {
        "abc postgres tests/unit created_at",
        "t --token=TOKEN --password=$PW --max-tokens=10000 --token-file=a.txt",
        "wordpiece-large access_token /run/postgresql",
        "token = next_token(lexer)",
        "task-list-with-a-very-long-name",
        "http://host:8080/a@b",
        "API_TOKEN: process.env.API_TOKEN,",
        "API_TOKEN: process.env.S3_AUTH!,",
        "SECRET_KEY=settings.SECRET_KEY",
        "run(API_KEY=args.api_key)",
        "{ API_TOKEN: apiToken }",
        "run(PASSWORD=db_password)",
        "PASSWORD=DB_PASSWORD",
        "API_TOKEN: SecretStr",
        "token: 'GITHUB_TOKEN'",
        "password = '{{password}}'",
        "set TOKEN=%API_TOKEN%",
        "`db://${user}:${password}@${host}`",
        "db://app:$DB_PASSWORD@db/x",
        "http://localhost:${port}/a/b@1",
        "ssh://git@host:org/repo@v1",
        "db://app:@db/x",
    };
    ROWS (i, masked)
        assert_text(masker_apply(masker, masked[i][0]), masked[i][1]);
    ROWS (i, kept)
        assert_text(masker_apply(masker, kept[i]), kept[i]);
    assert_true(path_holds_secrets("app/.env.local") && !path_holds_secrets(".env.example"));
}

TEST(a_child_gets_its_input_and_environment_and_reports_its_end)
{
    g_autofree char *input = g_strnfill(MIB, 'x');
    const ProcessSpec spec = {
        .argv = LIST("sh", "-c", "cat; echo \"$WORD${HOME-}\" >&2; kill -9 $$"),
        .env = LIST("WORD=a=b", "HOME"),
        .input = input,
        .input_length = MIB,
    };
    g_autoptr(Process) process = process_run(&spec, NULL);
    assert_int_equal(process->out->len, MIB);
    assert_string_equal(process->err->str, "a=b\n");
    assert_int_equal(process->status, 128 + 9);
    assert_null(process_run(&(ProcessSpec){ .argv = LIST("/no/such/program") }, NULL));
}

TEST(a_reused_process_number_is_another_process)
{
    ProcessId self = process_identify(getpid());
    assert_true(process_is_alive(self));
    self.started--;
    assert_false(process_is_alive(self));
}

TEST(frozen_settings_thaw_whole)
{
    g_auto(Settings) before, after;
    settings_init(&before);
    settings_init(&after);
    strings_addf(before.checks, "make \"a\"\nb");
    before.max_time = 1500;
    before.trust_tests = true;
    g_autofree char *frozen = settings_freeze(&before);
    assert_true(settings_thaw(&after, frozen, NULL));
    assert_text(settings_freeze(&after), frozen);
    assert_true(after.trust_tests && after.max_time == 1500);
}

RUN_TESTS(cmocka_unit_test(control_characters_are_spelled_out),
          cmocka_unit_test(a_summary_counts_columns),
          cmocka_unit_test(cuts_split_no_character_and_keep_to_their_size),
          cmocka_unit_test(a_template_never_expands_its_values),
          cmocka_unit_test(durations_are_read_as_people_write_them),
          cmocka_unit_test(json_takes_comments_trailing_commas_and_a_bom),
          cmocka_unit_test(removing_what_was_appended_gives_back_the_same_bytes),
          cmocka_unit_test(secrets_are_masked_and_ordinary_text_is_not),
          cmocka_unit_test(a_child_gets_its_input_and_environment_and_reports_its_end),
          cmocka_unit_test(a_reused_process_number_is_another_process),
          cmocka_unit_test(frozen_settings_thaw_whole))
