#include "diagnostic.h"

#include "audit/checks.h"

enum {
    NUMBER_WIDTH = 5
};

static const Ink level_inks[] = {
    [LEVEL_NOTE] = INK_CYAN, [LEVEL_WARNING] = INK_MAGENTA, [LEVEL_ERROR] = INK_RED};

/* Returns the width of the line number. */
static int put_excerpt(const Terminal *terminal, unsigned line, const Excerpt *excerpt, Ink ink)
{
    int width = fprintf(terminal->out, "%*u", NUMBER_WIDTH, line);
    fprintf(terminal->out, " | %s", excerpt->before);
    terminal_put(terminal, ink, "%s", excerpt->marked);
    fputs(excerpt->after, terminal->out);
    return width;
}

unsigned diagnostic_put_line(const Terminal *terminal, const RuleFile *file, Span span)
{
    g_auto(Excerpt) excerpt = excerpt_new(file, rule_file_line(file, span));
    put_excerpt(terminal, span.line, &excerpt, INK_PLAIN);
    return printable_width(excerpt.before) + printable_width(excerpt.marked) +
           printable_width(excerpt.after);
}

static void put_caret(const Terminal *terminal, const Finding *finding)
{
    Ink ink = level_inks[finding->level];
    g_auto(Excerpt) excerpt = excerpt_new(finding->file, finding->span);
    int number_width = put_excerpt(terminal, finding->span.line, &excerpt, ink);
    fprintf(terminal->out, "\n%*s | %*s", number_width, "", (int)printable_width(excerpt.before),
            "");
    g_autofree char *tildes = g_strnfill(MAX(printable_width(excerpt.marked), 1) - 1, '~');
    terminal_put(terminal, ink, "^%s", tildes);
    fputc('\n', terminal->out);
}

/* "path:line:column: word: ", without a line or a column that is 0. */
static void put_opening(const Terminal *terminal, const char *path, unsigned line, unsigned column,
                        Ink ink, const char *word)
{
    g_autoptr(GString) place = g_string_new(path);
    if (line)
        g_string_append_printf(place, ":%u", line);
    if (column)
        g_string_append_printf(place, ":%u", column);
    terminal_put(terminal, INK_BOLD, "%s:", place->str);
    fputc(' ', terminal->out);
    terminal_put(terminal, ink, "%s:", word);
    fputc(' ', terminal->out);
}

const Finding *regression_of(Listed listed)
{
    const Finding *regressed =
        listed.result ? result_finding(listed.result, &check_regressed) : NULL;
    bool is_one = regressed && finding_behind_verdict(listed.result) == listed.finding &&
                  regressed->acceptance == listed.finding->acceptance;
    return is_one ? regressed : NULL;
}

bool is_shown_with_another(Listed listed)
{
    return listed.finding->check == &check_regressed &&
           regression_of((Listed){listed.result, finding_behind_verdict(listed.result)});
}

Level listed_level(Listed listed)
{
    const Finding *regressed = regression_of(listed);
    return regressed ? MAX(regressed->level, listed.finding->level) : listed.finding->level;
}

static void put_check(const Terminal *terminal, Ink ink, const Check *check)
{
    fputs(" [", terminal->out);
    terminal_put(terminal, ink, "%s", check->id);
    fputc(']', terminal->out);
}

void diagnostic_put_headline(const Terminal *terminal, Listed listed)
{
    static const char *const acceptances[] = {[FINDING_NEW] = "",
                                              [FINDING_WAIVED] = " (waived)",
                                              [FINDING_IN_BASELINE] = " (in the baseline)"};
    const Finding *finding = listed.finding, *regressed = regression_of(listed);
    Level level = listed_level(listed);
    put_opening(terminal, finding_path(finding), finding->span.line, finding_columns(finding).start,
                level_inks[level], level_id(level));
    g_autofree char *message = finding_message(finding);
    terminal_put(terminal, INK_PLAIN, "%s", message);
    if (regressed)
        terminal_put(terminal, INK_PLAIN, "; the rule was live in %s",
                     listed.result->facts->earlier->report);
    put_check(terminal, level_inks[level], finding->check);
    if (regressed)
        put_check(terminal, level_inks[level], regressed->check);
    fprintf(terminal->out, "%s\n", acceptances[finding->acceptance]);
}

/* Each with the rows of its list, if it has one, on further lines. */
static void add_notes(GPtrArray *notes, const Finding *finding)
{
    char *table = finding_table(finding);
    if (table)
        g_ptr_array_add(notes, table);
    FOR_EACH (const Reason, reason, finding->notes) {
        g_autofree char *text = reason_text(finding, reason), *line = printable(text);
        g_autofree char *head =
            reason->is_item ? g_ptr_array_steal_index(notes, notes->len - 1) : NULL;
        if (*line)
            g_ptr_array_add(notes, g_strconcat(head ?: "", head ? "\n" : "", line, NULL));
    }
}

/* Checks note their main evidence first, and last what stands in the way of a repair. */
static void put_notes(const Terminal *terminal, Listed listed)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    add_notes(notes, listed.finding);
    if (regression_of(listed))
        add_notes(notes, regression_of(listed));
    for (unsigned i = 0; i < notes->len; i++)
        if (terminal->verbose || i == 0 || i == notes->len - 1)
            terminal_put_lines(terminal, INK_CYAN, "note:", notes->pdata[i]);
}

void diagnostic_put_suggestion(const Terminal *terminal, const Finding *finding, const char *text)
{
    if (finding->edits)
        terminal_put_lines(terminal, INK_GREEN, "repair:", text);
    else
        terminal_put_lines(terminal, INK_CYAN,
                           finding->check == &check_uncovered ? "rule:" : "candidate:", text);
}

void diagnostic_put_advice(const Terminal *terminal, Listed listed, bool with_suggestion)
{
    const Finding *finding = listed.finding;
    put_notes(terminal, listed);
    if (with_suggestion && finding->suggestion && *finding->suggestion)
        diagnostic_put_suggestion(terminal, finding, finding->suggestion);
    g_autofree char *help = listed_help(listed);
    if (help)
        terminal_put_labelled(terminal, INK_GREEN, "help:", help);
}

void diagnostic_put(const Terminal *terminal, Listed listed)
{
    const Finding *finding = listed.finding;
    const Rule *rule = listed.result ? listed.result->rule : NULL;
    diagnostic_put_headline(terminal, listed);
    /* A frame alone does not tell which Valgrind rule is meant. */
    if (finding->file && rule && rule->name_line < finding->span.line) {
        diagnostic_put_line(terminal, rule->file, rule_head(rule));
        fputc('\n', terminal->out);
    }
    if (finding->file)
        put_caret(terminal, finding);
    diagnostic_put_advice(terminal, listed, true);
}

char *diagnostic_in_full(Listed listed)
{
    char *text = NULL;
    size_t length = 0;
    Terminal memory = {open_memstream(&text, &length), .verbose = true};
    g_autofree char *message = finding_message(listed.finding);
    terminal_put_labelled(&memory, INK_PLAIN, message, "");
    diagnostic_put_advice(&memory, listed, true);
    fclose(memory.out);
    return g_strchomp(text);
}

void diagnostic_put_verdict(const Terminal *terminal, const Result *result)
{
    static const Ink inks[VERDICT_COUNT] = {[VERDICT_LIVE] = INK_GREEN,
                                            [VERDICT_UNKNOWN] = INK_CYAN,
                                            [VERDICT_DORMANT] = INK_MAGENTA,
                                            [VERDICT_STALE] = INK_RED,
                                            [VERDICT_INVALID] = INK_RED};
    const Rule *rule = result->rule;
    put_opening(terminal, rule->file->path, rule->span.line, 0, inks[result->verdict],
                verdict_id(result->verdict));
    terminal_put(terminal, INK_PLAIN, "%s (%s)", rule->name, action_id(result->action));
    fputc('\n', terminal->out);
}
