/* The test cases of a JUnit report. Its suites' own totals are often absent, and are not read. */
#include "internal.h"

#include <expat.h>
#include <fcntl.h>
#include <unistd.h>

#define MAX_REPORT (256 * MIB)
#define LONGEST_UNIT 12 /* of a character or a reference to one */

G_DEFINE_QUARK(junit - no - suite, junit_no_suite)

typedef struct {
    char *class, *file;
    char *name; /* NULL outside a test case */
    bool has_failed, was_skipped, is_todo, is_teardown;
} Case;

typedef struct {
    JunitVisitor visit;
    void *data;
    GPtrArray *failing; /* the first few */
    char *suite;        /* the last that was opened, or NULL */
    Case open;
} Report;

typedef enum { ENCODING_UTF8, ENCODING_BYTES, ENCODING_UTF16 } Encoding;

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (g_str_equal(*attributes, name))
            return attributes[1];
    return "";
}

static void case_clear(Case *open)
{
    g_free(open->class);
    g_free(open->name);
    g_free(open->file);
    *open = (Case){ 0 };
}

static void open_element(void *data, const char *element, const char **attributes)
{
    Report *report = data;
    Case *open = &report->open;
    if (g_str_has_prefix(element, "testsuite")) {
        g_free(report->suite);
        report->suite = g_strdup(attribute(attributes, "name"));
    } else if (g_str_equal(element, "testcase")) {
        const char *status = attribute(attributes, "status");
        case_clear(open);
        *open = (Case){
            .class = g_strdup(attribute(attributes, "classname")),
            .name = g_strdup(attribute(attributes, "name")),
            .file = g_strdup(attribute(attributes, "file")),
            .was_skipped = g_str_equal(status, "notrun") || g_str_equal(status, "disabled"),
        };
    } else if (g_str_equal(element, "skipped")) {
        open->was_skipped = true;
        open->is_todo = g_str_equal(attribute(attributes, "type"), "todo");
    } else if (g_str_equal(element, "failure") || g_str_equal(element, "error")) {
        /* Outside a test case, it is the suite that failed, as in setting up. */
        if (!open->name && report->suite)
            report->visit(
                &(JunitCase){ "", *report->suite ? report->suite : "(the suite)", "", TEST_FAILED },
                report->data);
        open->is_teardown = !open->has_failed && g_str_has_prefix(attribute(attributes, "message"),
                                                                  "failed on teardown");
        open->has_failed = true;
    }
}

/* pytest lists a failed test a second time if its teardown fails too. */
static bool is_repeat(Report *report)
{
    g_autofree char *name = g_strconcat(report->open.class, ".", report->open.name, NULL);
    if (report->open.is_teardown && strings_contain(report->failing, name))
        return true;
    if (report->failing->len < MAX_FAILING_NAMES)
        g_ptr_array_add(report->failing, g_steal_pointer(&name));
    return false;
}

static void close_element(void *data, const char *element)
{
    Report *report = data;
    Case *open = &report->open;
    if (!g_str_equal(element, "testcase") || !open->name)
        return;
    TestOutcome outcome = open->has_failed && !open->is_todo ? TEST_FAILED
                          : open->was_skipped                ? TEST_SKIPPED
                                                             : TEST_PASSED;
    if (report->suite && (outcome != TEST_FAILED || !is_repeat(report)))
        report->visit(&(JunitCase){ open->class, open->name, open->file, outcome }, report->data);
    case_clear(open);
}

static bool is_xml_char(guint64 code)
{
    if (code < ' ')
        return code == '\t' || code == '\n' || code == '\r';
    return code <= 0x10ffff && g_unichar_validate((gunichar)code) && code != 0xfffe &&
           code != 0xffff;
}

/* The character, or the reference to one, that `at` starts with. */
static guint64 read_unit(const char *at, Encoding encoding, size_t *length)
{
    *length = 1;
    if (at[0] == '&' && at[1] == '#') {
        bool is_hex = at[2] == 'x';
        char *end;
        guint64 code = g_ascii_strtoull(at + 2 + is_hex, &end, is_hex ? 16 : 10);
        if (*end != ';')
            return '&';
        *length = (size_t)(end + 1 - at);
        return code;
    }
    if ((guchar)*at < 0x80 || encoding != ENCODING_UTF8)
        return (guchar)*at;
    gunichar code = g_utf8_get_char_validated(at, -1);
    if (g_unichar_validate(code))
        *length = (size_t)(g_utf8_next_char(at) - at);
    return code;
}

/* Runners copy a test's output into the report, with bytes that XML forbids. Blanks those that
 * start before `limit`, and gives the length that is now clean. */
static size_t scrub(GString *bytes, size_t limit, Encoding encoding)
{
    if (encoding == ENCODING_UTF16)
        return limit;
    size_t at = 0;
    for (size_t length; at < limit; at += length)
        if (!is_xml_char(read_unit(bytes->str + at, encoding, &length)))
            memset(bytes->str + at, ' ', length);
    return at;
}

static Encoding encoding_of(const GString *opening)
{
    if (memchr(opening->str, 0, MIN(opening->len, 4)))
        return ENCODING_UTF16;
    return pattern_matches("(?i)\\A<\\?xml[^>]*encoding *= *[\"'](?!utf-?8)", opening->str)
               ? ENCODING_BYTES
               : ENCODING_UTF8;
}

/* Expat knows few encodings. A character of several bytes is lost, but no count with it. */
static int map_encoding(G_GNUC_UNUSED void *data, const char *name, XML_Encoding *encoding)
{
    for (int byte = 0; byte < 256; byte++) {
        g_autofree char *utf8 =
            byte < 0x80 ? NULL
                        : g_convert(&(char){ (char)byte }, 1, "UTF-8", name, NULL, NULL, NULL);
        encoding->map[byte] = byte < 0x80     ? byte
                              : utf8 && *utf8 ? (int)g_utf8_get_char(utf8)
                                              : 0xfffd;
    }
    return XML_STATUS_OK;
}

static bool parse(XML_Parser parser, int fd, GError **error)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    Encoding encoding = ENCODING_UTF8;
    for (size_t total = 0; total <= MAX_REPORT;) {
        g_autoptr(GString) more = fd_read(fd, 256 * KIB, error);
        if (!more)
            return false;
        g_string_append_len(pending, more->str, (gssize)more->len);
        if (!total) {
            g_string_erase(pending, 0, (gssize)strspn(pending->str, " \t\r\n"));
            encoding = encoding_of(pending);
        }
        total += more->len;
        size_t held = more->len ? MIN(pending->len, LONGEST_UNIT) : 0,
               ready = scrub(pending, pending->len - held, encoding);
        if (XML_Parse(parser, pending->str, (int)ready, !more->len) != XML_STATUS_OK)
            return failure(error, "line %lu: %s", (unsigned long)XML_GetCurrentLineNumber(parser),
                           XML_ErrorString(XML_GetErrorCode(parser)));
        if (!more->len)
            return true;
        g_string_erase(pending, 0, (gssize)ready);
    }
    return failure(error, "it is over 256 MiB");
}

bool junit_read(const char *path, JunitVisitor visit, void *data, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return system_failure(error, "cannot open it");
    g_autoptr(GPtrArray) names = strings_new();
    Report report = { .visit = visit, .data = data, .failing = names };
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, &report);
    XML_SetElementHandler(parser, open_element, close_element);
    XML_SetUnknownEncodingHandler(parser, map_encoding, NULL);
    bool ok = parse(parser, fd, error);
    if (ok && !report.suite) {
        g_set_error_literal(error, junit_no_suite_quark(), 0, "it has no test suite");
        ok = false;
    }
    XML_ParserFree(parser);
    g_free(report.suite);
    case_clear(&report.open);
    return ok;
}
