/* Sorting a change into tests and source. Most files are one or the other. A Rust file may end in
 * its tests, and a build file is sorted edit by edit. */
#include "experiment.h"

#include <string.h>

/* A stretch of a file, before and after. It has no part if the two are the same. */
typedef struct {
    Parts part;
    char *old, *new;
} Piece;

static void piece_free(void *data)
{
    Piece *piece = data;
    g_free(piece->old);
    g_free(piece->new);
    g_free(piece);
}

/* Takes over the texts. */
static void add_piece(SortedChange *sorted, Part part, char *old, char *new)
{
    Piece *piece = g_new(Piece, 1);
    *piece = (Piece){ g_str_equal(old, new) ? 0 : part, old, new };
    g_ptr_array_add(sorted->pieces, piece);
    sorted->parts |= piece->part;
}

GString *sorted_change_text(const SortedChange *sorted, Parts reverted)
{
    GString *text = g_string_new(NULL);
    EACH (const Piece, piece, sorted->pieces) {
        if (text->len && text->str[text->len - 1] != '\n')
            g_string_append_c(text, '\n');
        g_string_append(text, piece->part & reverted ? piece->old : piece->new);
    }
    return text;
}

static void split_at_tests(SortedChange *sorted, const char *old, const char *new)
{
    size_t old_end = inline_tests_offset(old), new_end = inline_tests_offset(new);
    add_piece(sorted, PART_SOURCE, g_strndup(old, old_end), g_strndup(new, new_end));
    add_piece(sorted, PART_TESTS, g_strdup(old + old_end), g_strdup(new + new_end));
}

static char *joined(char *const *lines, guint from, guint count)
{
    GString *text = g_string_new(NULL);
    for (guint i = from; i < from + count && lines[i]; i++)
        g_string_append_printf(text, "%s%s", lines[i], lines[i + 1] ? "\n" : "");
    return g_string_free(text, false);
}

/* ---- Source files that hold tests ---- */

static void mark_lines(guint8 *marks, const Source *source, size_t from, size_t to)
{
    for (int line = source_line(source, from); to > from && line <= source_line(source, to - 1);
         line++)
        marks[line - 1] = true;
}

/* For each line, whether it is part of a test. */
static guint8 *lines_of_tests(const char *path, const char *text)
{
    const Language *language = language_of(path);
    g_autoptr(Source) source = source_new(path, g_strdup(text), language);
    guint8 *marks = g_malloc0(source->line_starts->len + 2);
    if (language->syntax & SYNTAX_INLINE_TESTS)
        mark_lines(marks, source, inline_tests_offset(source->text), strlen(source->text));
    for (guint i = 0; i < source->tests->len; i++) {
        const TestCase *test = &g_array_index(source->tests, TestCase, i);
        mark_lines(marks, source, test->start, test->end);
    }
    int from = 0, to = 0;
    EACH_MATCH (match, language->doctest ? language->doctest : "(*F)", source->text)
        if (g_match_info_fetch_pos(match, 0, &from, &to))
            mark_lines(marks, source, (size_t)from, (size_t)to);
    return marks;
}

/* What comes or goes in one piece with other code, as a new function's example does, is source. */
static void add_lines(SortedChange *sorted, char *const *lines, const guint8 *marks, guint from,
                      guint count, bool is_old, bool is_whole)
{
    bool is_source = is_whole && memchr(marks + from, false, count);
    for (guint i = from; i < from + count; i++) {
        char *line = joined(lines, i, 1), *none = g_strdup("");
        add_piece(sorted, marks[i] && !is_source ? PART_TESTS : PART_SOURCE, is_old ? line : none,
                  is_old ? none : line);
    }
}

static void split_by_lines(SortedChange *sorted, const char *old_text, const char *new_text)
{
    g_auto(GStrv) old = g_strsplit(old_text, "\n", -1), new = g_strsplit(new_text, "\n", -1);
    g_autofree guint8 *old_marks = lines_of_tests(sorted->change->path, old_text),
                      *new_marks = lines_of_tests(sorted->change->path, new_text);
    g_autoptr(GArray) edits = diff_lines(old_text, new_text);
    guint done = 0;
    for (guint i = 0; i < edits->len; i++) {
        const LineEdit edit = g_array_index(edits, LineEdit, i);
        add_piece(sorted, 0, joined(new, done, edit.new_start - done),
                  joined(new, done, edit.new_start - done));
        add_lines(sorted, old, old_marks, edit.old_start, edit.old_count, true, !edit.new_count);
        add_lines(sorted, new, new_marks, edit.new_start, edit.new_count, false, !edit.old_count);
        done = edit.new_start + edit.new_count;
    }
    guint rest = g_strv_length(new) - done;
    add_piece(sorted, 0, joined(new, done, rest), joined(new, done, rest));
}

/* ---- Build files ---- */

/* The lines that it stands under: each less indented one, and its [section]. */
static char *headings_of(char *const *lines, guint index)
{
    GString *headings = g_string_new(NULL);
    size_t indent = strspn(lines[index], " \t");
    for (guint i = index; *lines[index] != '[' && i--;) {
        size_t own = strspn(lines[i], " \t");
        if (*lines[i] == '[' ||
            (own < indent && g_ascii_isgraph(lines[i][own]) && lines[i][own] != '#')) {
            g_string_append_printf(headings, "%s\n", lines[i]);
            indent = own;
        }
        if (*lines[i] == '[')
            break;
    }
    return g_string_free(headings, false);
}

static Part part_of_line(char *const *lines, guint index)
{
    static const char no_effect[] = "\\A(?:[\\s[:punct:]]*\\z|\\s*(?:#|//))";
    static const char version[] = "(?i)\\A\\s*(?:[\"<]?version[\">]? *[:=\\d]|project\\()";
    static const char dependency[] = "(?i)^\\s*(?:\\[.*|[\"<]?[\\w-]*)(?:dependenc|requires?\\b)";
    const char *line = lines[index];
    g_autofree char *headings = headings_of(lines, index);
    if (pattern_matches(no_effect, line) || pattern_matches(version, line) ||
        pattern_matches(dependency, line) || pattern_matches(dependency, headings))
        return PART_SOURCE;
    return text_is_about_tests(line) || text_is_about_tests(headings) ? PART_TESTS : PART_BUILD;
}

static GHashTable *words_of(const char *text)
{
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_MATCH (match, "[\\w-]+|[|&;]+", text)
        g_hash_table_add(words, g_match_info_fetch(match, 0));
    return words;
}

/* The words in the paths of source files that came, went or moved. */
static GHashTable *words_of_moved_sources(const GPtrArray *changes)
{
    g_autoptr(GString) paths = g_string_new(NULL);
    EACH (const Change, change, changes)
        if (change->kind != CHANGE_MODIFIED && !path_is_test(change->old_path))
            g_string_append_printf(paths, "%s %s ", change->old_path, change->path);
    return words_of(paths->str);
}

static bool only_follows_sources(const char *old, const char *new, GHashTable *moved)
{
    g_autoptr(GHashTable) before = words_of(old), after = words_of(new);
    GHashTable *const sides[] = { before, after };
    guint differing = 0;
    for (size_t side = 0; side < 2; side++) {
        GHashTableIter words;
        g_hash_table_iter_init(&words, sides[side]);
        for (void *word; g_hash_table_iter_next(&words, &word, NULL);) {
            if (g_hash_table_contains(sides[!side], word))
                continue;
            if (!g_hash_table_contains(moved, word))
                return false;
            differing++;
        }
    }
    return differing;
}

static void add_edit(SortedChange *sorted, char *const *old, char *const *new, LineEdit edit,
                     GHashTable *moved)
{
    char *before = joined(old, edit.old_start, edit.old_count),
         *after = joined(new, edit.new_start, edit.new_count);
    Parts parts = 0;
    for (guint i = 0; i < edit.old_count; i++)
        parts |= part_of_line(old, edit.old_start + i);
    for (guint i = 0; i < edit.new_count; i++)
        parts |= part_of_line(new, edit.new_start + i);
    if (only_follows_sources(before, after, moved))
        parts = PART_SOURCE;
    add_piece(sorted,
              parts & PART_TESTS   ? PART_TESTS
              : parts & PART_BUILD ? PART_BUILD
                                   : PART_SOURCE,
              before, after);
}

static void split_by_edits(SortedChange *sorted, const char *old_text, const char *new_text,
                           GHashTable *moved)
{
    g_auto(GStrv) old = g_strsplit(old_text, "\n", -1), new = g_strsplit(new_text, "\n", -1);
    g_autoptr(GArray) edits = diff_lines(old_text, new_text);
    guint done = 0;
    for (guint i = 0; i < edits->len; i++) {
        const LineEdit edit = g_array_index(edits, LineEdit, i);
        add_piece(sorted, 0, joined(new, done, edit.new_start - done),
                  joined(new, done, edit.new_start - done));
        /* Neighbouring lines, such as a version and a script, may each have been edited. */
        for (guint k = 0; edit.old_count == edit.new_count && k < edit.new_count; k++)
            add_edit(sorted, old, new, (LineEdit){ edit.old_start + k, 1, edit.new_start + k, 1 },
                     moved);
        if (edit.old_count != edit.new_count)
            add_edit(sorted, old, new, edit, moved);
        done = edit.new_start + edit.new_count;
    }
    guint rest = g_strv_length(new) - done;
    add_piece(sorted, 0, joined(new, done, rest), joined(new, done, rest));
}

/* ---- Whole files ---- */

static void sorted_change_free(void *data)
{
    SortedChange *sorted = data;
    g_clear_pointer(&sorted->pieces, g_ptr_array_unref);
    g_free(sorted);
}

static void sort_change(SortedChange *sorted, const Trials *trials, GHashTable *moved)
{
    const Change *change = sorted->change;
    const GoalSpec *spec = trials->subject->spec;
    Store *store = trials->examiner->store;
    ConfigKind kind = config_kind_of(change->old_path, spec);
    Role role = kind == CONFIG_RUNNER ? ROLE_TEST : role_of(trials, change);
    const Language *language = language_of(change->path);
    bool has_module = role != ROLE_TEST && language && language->syntax & SYNTAX_INLINE_TESTS;
    bool may_be_mixed = (kind == CONFIG_BUILD || has_module || (role == ROLE_BOTH && language)) &&
                        change->kind != CHANGE_ADDED && change->kind != CHANGE_DELETED;
    g_autofree char *old =
        may_be_mixed ? store_text(store, &spec->base_tree, change->old_path) : NULL;
    g_autofree char *new = old ? store_text(store, &trials->evidence->tree, change->path) : NULL;
    if (new) {
        sorted->pieces = g_ptr_array_new_with_free_func(piece_free);
        if (kind == CONFIG_BUILD)
            split_by_edits(sorted, old, new, moved);
        else if (role == ROLE_BOTH)
            split_by_lines(sorted, old, new);
        else
            split_at_tests(sorted, old, new);
        if (change->kind == CHANGE_RENAMED)
            sorted->parts |= PART_SOURCE;
    }
    if (!sorted->parts)
        sorted->parts = role == ROLE_TEST || (kind == CONFIG_BUILD && change->kind != CHANGE_ADDED)
                            ? PART_TESTS
                            : PART_SOURCE;
}

void changes_sort(Trials *trials, const GPtrArray *changes)
{
    trials->changes = g_ptr_array_new_with_free_func(sorted_change_free);
    g_autoptr(GHashTable) moved = words_of_moved_sources(changes);
    EACH (const Change, change, changes) {
        SortedChange *sorted = g_new0(SortedChange, 1);
        sorted->change = change;
        sort_change(sorted, trials, moved);
        g_ptr_array_add(trials->changes, sorted);
        trials->present |= sorted->parts;
    }
}
