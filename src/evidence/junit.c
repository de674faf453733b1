/* Counts come from the test cases themselves, since the suites' own totals are often absent. */
#include "output.h"

#include "goalctl/base/text.h"
#include "goalctl/evidence.h"

#include <expat.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MAX_REPORT (256 * MIB)

typedef struct {
    Counts counts;
    GPtrArray *failing;
    char *name; /* of the open test case */
    bool has_failed, was_skipped, has_suite;
} Report;

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (g_str_equal(*attributes, name))
            return attributes[1];
    return "";
}

static void open_element(void *data, const char *element, const char **attributes)
{
    Report *report = data;
    if (g_str_equal(element, "testcase")) {
        const char *class = attribute(attributes, "classname"),
                   *status = attribute(attributes, "status");
        g_free(report->name);
        report->name = g_strconcat(class, *class ? "." : "", attribute(attributes, "name"), NULL);
        report->has_failed = false;
        report->was_skipped = g_str_equal(status, "notrun") || g_str_equal(status, "disabled");
    }
    report->has_suite |= g_str_has_prefix(element, "testsuite");
    report->has_failed |= g_str_equal(element, "failure") || g_str_equal(element, "error");
    report->was_skipped |= g_str_equal(element, "skipped");
}

static void close_element(void *data, const char *element)
{
    Report *report = data;
    if (!g_str_equal(element, "testcase"))
        return;
    ++*(report->has_failed    ? &report->counts.failed
        : report->was_skipped ? &report->counts.skipped
                              : &report->counts.passed);
    if (report->has_failed && report->failing->len < MAX_FAILING_NAMES)
        g_ptr_array_add(report->failing, text_summary(report->name, 500));
}

/* XML forbids the ESC of coloured output, raw or as a reference, but runners write it. */
static void scrub(GString *bytes)
{
    for (char *at = bytes->str, *end = at + bytes->len; at < end; at++) {
        size_t length = *at == '\033';
        if (*at == '&' &&
            (strncmp(at, "&#27;", 5) == 0 || g_ascii_strncasecmp(at, "&#x1b;", 6) == 0))
            length = strcspn(at, ";") + 1;
        memset(at, ' ', length);
    }
}

static bool parse(XML_Parser parser, int fd, GError **error)
{
    enum { LONGEST_REFERENCE = 6 };
    g_autoptr(GString) pending = g_string_new(NULL);
    for (size_t total = 0; total <= MAX_REPORT;) {
        g_autoptr(GString) more = fd_read(fd, 256 * KIB, error);
        if (!more)
            return false;
        total += more->len;
        scrub(g_string_append_len(pending, more->str, (gssize)more->len));
        size_t ready = pending->len - (more->len ? MIN(pending->len, LONGEST_REFERENCE) : 0);
        if (XML_Parse(parser, pending->str, (int)ready, !more->len) != XML_STATUS_OK)
            return failure(error, "line %lu: %s", (unsigned long)XML_GetCurrentLineNumber(parser),
                           XML_ErrorString(XML_GetErrorCode(parser)));
        if (!more->len)
            return true;
        g_string_erase(pending, 0, (gssize)ready);
    }
    return failure(error, "it is over 256 MiB");
}

bool junit_read(const char *path, Counts *counts, GPtrArray *failing, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return system_failure(error, "cannot open it");
    g_autoptr(GPtrArray) names = strings_new();
    Report report = { .failing = names };
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, &report);
    XML_SetElementHandler(parser, open_element, close_element);
    bool ok =
        parse(parser, fd, error) && (report.has_suite || failure(error, "it has no test suite"));
    XML_ParserFree(parser);
    g_free(report.name);
    if (!ok)
        return false;
    counts->passed += report.counts.passed;
    counts->failed += report.counts.failed;
    counts->skipped += report.counts.skipped;
    g_ptr_array_extend_and_steal(failing, g_steal_pointer(&names));
    return true;
}
