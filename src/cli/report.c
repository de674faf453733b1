#include "report.h"

#include "goalctl/base/text.h"
#include "goalctl/view/github.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SUMMARY MIB /* GitHub drops a longer one whole */

static bool page_takes_stdout(const Call *call)
{
    return g_strcmp0(call->values[OPT_HTML], "-") == 0;
}

bool check_report_options(const Call *call, GError **error)
{
    const char *path = call->values[OPT_HTML];
    if (!!call->values[OPT_JSON] + !!call->values[OPT_MARKDOWN] + page_takes_stdout(call) > 1)
        return misuse(error, "choose one of --json, --markdown and `--html -`");
    if (call->values[OPT_GITHUB] &&
        (call->values[OPT_JSON] || call->values[OPT_MARKDOWN] || page_takes_stdout(call)))
        return misuse(error, "--github needs stdout, and so do --json, --markdown and `--html -`");
    if (!path || page_takes_stdout(call))
        return true;
    if (!*path || (file_exists(path) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return failure(error, "'%s' is not a regular file; use - for stdout", path);
    return true;
}

static bool write_page(const Call *call, const Report *report, GError **error)
{
    g_autofree char *html = report_html(report, error);
    if (!html)
        return false;
    if (!page_takes_stdout(call))
        return file_update(call->values[OPT_HTML], html, error);
    print_bytes(html, strlen(html));
    return true;
}

static void print_text(const Call *call, const Report *report)
{
    if (call->values[OPT_MARKDOWN]) {
        g_autofree char *markdown = report_markdown(report), *inert = text_inert(markdown);
        print_bytes(inert, strlen(inert));
        return;
    }
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    view_report(page, report);
    print_page(call, page);
}

static bool append_summary(const char *path, const char *markdown, GError **error)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return system_failure(error, "cannot open '%s'", path);
    struct stat status;
    size_t used = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    /* What is there may end in the middle of a line, or of a paragraph. */
    g_autofree char *text = g_strconcat(used ? "\n\n" : "", markdown, NULL);
    bool is_written =
        used + strlen(text) > MAX_SUMMARY
            ? failure(error, "with what this step has written, it would be over GitHub's 1 MiB")
            : fd_write(fd, text, strlen(text)) || system_failure(error, "cannot write '%s'", path);
    close(fd);
    return is_written;
}

void report_to_github(Workspace *workspace, const Goal *goal, const char *summary)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Report) report = report_gather(workspace->ledger, workspace->store, goal, &problem);
    if (report) {
        g_autofree char *commands = report_workflow_commands(report),
                        *markdown = report_markdown(report);
        print_bytes(commands, strlen(commands));
        if (summary && *summary)
            append_summary(summary, markdown, &problem);
    }
    if (problem)
        warn("the report is not in the job's summary: %s", problem->message);
}

bool write_report_page(const Call *call, Workspace *workspace, const Goal *goal, GError **error)
{
    g_autoptr(Report) report = report_gather(workspace->ledger, workspace->store, goal, error);
    if (!report || !write_page(call, report, error))
        return false;
    if (!page_takes_stdout(call))
        say("Wrote the report of g%d to %s.", goal->id, call->values[OPT_HTML]);
    return true;
}

bool print_report(const Call *call, Workspace *workspace, const Goal *goal, GError **error)
{
    bool wants_page = call->values[OPT_HTML],
         wants_text = !call->values[OPT_JSON] && !page_takes_stdout(call);
    if (!wants_page && !wants_text)
        return true;
    g_autoptr(Report) report = report_gather(workspace->ledger, workspace->store, goal, error);
    if (!report)
        return false;
    /* The page goes first, since a pager waits for its reader; the text is printed all the same. */
    bool is_written = !wants_page || write_page(call, report, error);
    if (wants_text)
        print_text(call, report);
    return is_written;
}
