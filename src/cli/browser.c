/* `history -i`: the table above, one aspect of the marked iteration below, and tig's keys. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <unistd.h>

#define POLL_INTERVAL 500 /* ms between looks at the ledger */
#define HEADER_ROWS 2
#define SIDEWAYS 20
#define ESCAPE 27
#define CONTROL(letter) ((letter)&0x1f)

static const struct {
    char key;
    const char *title;
} aspects[N_ASPECTS] = {
    [ASPECT_SUMMARY] = { 's', "summary" },
    [ASPECT_DIFF] = { 'd', "diff from the iteration before" },
    [ASPECT_TOTAL_DIFF] = { 'D', "diff from the baseline" },
    [ASPECT_OUTPUT] = { 'o', "output" },
    [ASPECT_VERDICT] = { 'v', "verdict" },
    [ASPECT_PROMPT] = { 'p', "prompt" },
    [ASPECT_REPORT] = { 'r', "report" },
};

static const char *const other_keys[][2] = {
    { "j k", "move in the table, or scroll the open pane" },
    { "Up Down", "the iteration before or after" },
    { "Space b", "a page down or up" },
    { "g G", "the first or last line; on the last row, it follows the goal" },
    { "Left Right", "scroll sideways" },
    { "/ n N", "search; the next or previous match" },
    { "Enter", "open the summary" },
    { "q Q", "close the pane; quit" },
};

typedef enum { SHOWS_TABLE, SHOWS_ASPECT, SHOWS_HELP } Mode;

typedef struct {
    Workspace *workspace;
    Goal *goal;
    Pane table, detail;
    Mode mode;
    Aspect aspect;
    int n;             /* the marked iteration */
    char *shown_state; /* what the table was built from */
    GString *search;
    bool is_typing, is_over;
    const char *message;
} Browser;

/* The line of the last iteration. Remarks stand between the rows, and a footer below them. */
static int last_row(const Page *table)
{
    g_assert(table);
    guint row = table->lines->len - 1;
    while (row && ((const Line *)table->lines->pdata[row])->iteration == UNKNOWN)
        row--;
    return (int)row;
}

static void lay_out(Browser *browser)
{
    int rows = MAX(LINES - HEADER_ROWS - 1, 1),
        wanted = last_row(browser->table.page) + 1 - HEADER_ROWS;
    browser->table.y = HEADER_ROWS;
    browser->table.height = browser->mode == SHOWS_TABLE ? rows : MAX(MIN(rows / 3, wanted), 1);
    browser->detail.y = HEADER_ROWS + browser->table.height + 1;
    browser->detail.height = MAX(LINES - browser->detail.y - 1, 0);
    pane_scroll(&browser->table, 0);
    for (guint i = 0; i < browser->table.page->lines->len; i++)
        if (((Line *)browser->table.page->lines->pdata[i])->iteration == browser->n)
            browser->table.cursor = (int)i;
    pane_reveal(&browser->table, browser->table.cursor);
    browser->table.top = MAX(browser->table.top, HEADER_ROWS);
}

static void load_detail(Browser *browser)
{
    Page *page = page_new(MAX(COLS, 40));
    if (browser->mode == SHOWS_ASPECT)
        view_aspect(page, browser->workspace->ledger, browser->workspace->store, browser->goal,
                    browser->n, browser->aspect);
    for (size_t i = 0; browser->mode == SHOWS_HELP && i < G_N_ELEMENTS(other_keys); i++)
        page_line(page, STYLE_PLAIN, "  %-11s %s", other_keys[i][0], other_keys[i][1]);
    for (Aspect aspect = 0; browser->mode == SHOWS_HELP && aspect < N_ASPECTS; aspect++)
        page_line(page, STYLE_PLAIN, "  %-11c the %s", aspects[aspect].key, aspects[aspect].title);
    lay_out(browser);
    pane_set_page(&browser->detail, page);
}

static void open_detail(Browser *browser, Mode mode, Aspect aspect)
{
    browser->mode = mode;
    browser->aspect = aspect;
    browser->detail = (Pane){ .page = browser->detail.page, .cursor = UNKNOWN };
    load_detail(browser);
}

static void mark(Browser *browser, int n)
{
    n = CLAMP(n, 0, browser->goal->iterations);
    if (n == browser->n)
        return;
    browser->n = n;
    open_detail(browser, browser->mode, browser->aspect);
}

/* Builds the pages again if the goal has moved on, or the screen has another width. */
static bool follow(Browser *browser, GError **error)
{
    g_autofree char *name = g_strdup_printf("g%d", browser->goal->id);
    g_autoptr(Goal) goal = goal_find(browser->workspace, name, error);
    if (!goal)
        return false;
    const Standing *standing = &goal->standing;
    g_autofree char *state =
        g_strdup_printf("%d %d %d %d %d %d %s", COLS, goal->iterations, (int)goal->amendment,
                        standing->state, (int)standing->open_claim, standing->counters.attempts,
                        goal->activity.doing ? goal->activity.doing : "");
    if (g_strcmp0(state, browser->shown_state) == 0)
        return true;
    if (browser->n == browser->goal->iterations && browser->mode == SHOWS_TABLE)
        browser->n = goal->iterations;
    g_free(browser->shown_state);
    browser->shown_state = g_steal_pointer(&state);
    goal_unref(browser->goal);
    browser->goal = g_steal_pointer(&goal);
    Page *page = page_new(MAX(COLS, 40));
    view_history(page, browser->workspace->ledger, browser->goal, false);
    pane_set_page(&browser->table, page);
    load_detail(browser);
    return ledger_ok(browser->workspace->ledger, error);
}

static void draw(Browser *browser)
{
    erase();
    lay_out(browser);
    pane_draw(&(Pane){ .page = browser->table.page,
                       .left = browser->table.left,
                       .cursor = UNKNOWN,
                       .height = HEADER_ROWS });
    pane_draw(&browser->table);
    const Pane *detail = &browser->detail;
    if (browser->mode != SHOWS_TABLE) {
        int lines = (int)detail->page->lines->len;
        g_autofree char *title =
            g_strdup_printf("[g%d:%d] %s, lines %d-%d of %d", browser->goal->id, browser->n,
                            browser->mode == SHOWS_HELP ? "keys" : aspects[browser->aspect].title,
                            detail->top + 1, MIN(detail->top + detail->height, lines), lines);
        draw_bar(detail->y - 1, title, true);
        pane_draw(detail);
    }
    g_autofree char *typed = g_utf8_make_valid(browser->search->str, -1),
                    *prompt = g_strconcat("/", typed, NULL);
    draw_bar(LINES - 1,
             browser->is_typing ? prompt
             : browser->message
                 ? browser->message
                 : "Enter summary  d diff  o output  v verdict  p prompt  / search  ? keys  q quit",
             false);
    refresh();
}

static void find(Browser *browser, int step)
{
    Pane *pane = browser->mode == SHOWS_TABLE ? &browser->table : &browser->detail;
    g_autofree char *text = g_utf8_make_valid(browser->search->str, -1);
    int found = *text ? pane_search(pane, text,
                                    pane->cursor == UNKNOWN ? pane->top - step : pane->cursor, step)
                      : UNKNOWN;
    /* In the table, only an iteration's row can be marked. */
    for (int first = found; pane == &browser->table && found != UNKNOWN &&
                            ((Line *)pane->page->lines->pdata[found])->iteration == UNKNOWN;)
        if ((found = pane_search(pane, text, found, step)) == first)
            found = UNKNOWN;
    if (found == UNKNOWN) {
        browser->message = "No match";
    } else if (pane == &browser->table) {
        mark(browser, ((Line *)pane->page->lines->pdata[found])->iteration);
    } else {
        pane->cursor = found;
        pane_reveal(pane, found);
    }
}

static void type(Browser *browser, int key)
{
    GString *search = browser->search;
    if (key == KEY_BACKSPACE || key == '\b' || key == 0x7f)
        g_string_truncate(search, search->len ? text_fit(search->str, search->len - 1) : 0);
    else if (key >= ' ' && key <= UCHAR_MAX)
        g_string_append_c(search, (char)key);
    browser->is_typing = key != '\n' && key != KEY_ENTER && key != ESCAPE;
    if (key == '\n' || key == KEY_ENTER)
        find(browser, 1);
}

static void move_by(Browser *browser, int lines)
{
    if (browser->mode == SHOWS_TABLE)
        mark(browser, browser->n + lines);
    else
        pane_scroll(&browser->detail, lines);
}

static void press(Browser *browser, int key)
{
    Pane *pane = browser->mode == SHOWS_TABLE ? &browser->table : &browser->detail;
    int all = (int)pane->page->lines->len;
    for (Aspect aspect = 0; aspect < N_ASPECTS; aspect++)
        if (key == aspects[aspect].key)
            open_detail(browser, SHOWS_ASPECT, aspect);
    switch (key) {
    case 'j':
    case 'k':
        move_by(browser, key == 'j' ? 1 : -1);
        break;
    case KEY_DOWN:
    case KEY_UP:
        mark(browser, browser->n + (key == KEY_DOWN ? 1 : -1));
        break;
    case ' ':
    case KEY_NPAGE:
    case CONTROL('f'):
        move_by(browser, pane->height);
        break;
    case 'b':
    case '-':
    case KEY_PPAGE:
    case CONTROL('b'):
        move_by(browser, -pane->height);
        break;
    case 'g':
    case KEY_HOME:
    case 'G':
    case KEY_END:
        move_by(browser, key == 'g' || key == KEY_HOME ? -all : all);
        break;
    case KEY_LEFT:
    case KEY_RIGHT:
        pane->left = MAX(pane->left + (key == KEY_LEFT ? -SIDEWAYS : SIDEWAYS), 0);
        break;
    case '\n':
    case KEY_ENTER:
    case '?':
    case 'h':
        open_detail(browser, key == '?' || key == 'h' ? SHOWS_HELP : SHOWS_ASPECT, ASPECT_SUMMARY);
        break;
    case '/':
        browser->is_typing = true;
        g_string_truncate(browser->search, 0);
        break;
    case 'n':
    case 'N':
        find(browser, key == 'n' ? 1 : -1);
        break;
    case 'q':
    case 'Q':
        browser->is_over = key == 'Q' || browser->mode == SHOWS_TABLE;
        browser->mode = SHOWS_TABLE;
        break;
    default:
        break;
    }
}

static bool has_hung_up(void)
{
    struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
    return poll(&input, 1, 0) > 0 && input.revents & (POLLHUP | POLLERR | POLLNVAL);
}

static bool interact(Browser *browser, GError **error)
{
    for (int key = ERR; !browser->is_over && !has_hung_up();) {
        if ((key == ERR || key == KEY_RESIZE) && !follow(browser, error))
            return false;
        draw(browser);
        if ((key = getch()) == ERR || key == KEY_RESIZE)
            continue;
        browser->message = NULL;
        (browser->is_typing ? type : press)(browser, key);
    }
    return true;
}

bool browse(Workspace *workspace, Goal *goal, bool in_colour, GError **error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return failure(error, "`history -i` needs a terminal; without -i it prints the table");
    (void)setlocale(LC_CTYPE, "");
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (!screen)
        return failure(error, "curses does not know this terminal; check TERM");
    cbreak();
    noecho();
    keypad(stdscr, true);
    curs_set(0);
    set_escdelay(50);
    timeout(POLL_INTERVAL);
    if (in_colour)
        pane_start_colours();
    g_autoptr(GString) search = g_string_new(NULL);
    Browser browser = {
        .workspace = workspace, .goal = goal_ref(goal), .n = goal->iterations, .search = search
    };
    bool ok = interact(&browser, error);
    endwin();
    delscreen(screen);
    page_free(browser.table.page);
    page_free(browser.detail.page);
    g_free(browser.shown_state);
    goal_unref(browser.goal);
    return ok;
}
