#include "diagnostic.h"

#include "logged.h"

#include "audit/checks.h"

#include <string.h>

enum {
    NUMBER_WIDTH = 5
};

void terminal_put(const Terminal *terminal, Ink ink, const char *text)
{
    static const char *const codes[] = {[INK_BOLD] = "1",
                                        [INK_RED] = "1;31",
                                        [INK_MAGENTA] = "1;35",
                                        [INK_CYAN] = "1;36",
                                        [INK_GREEN] = "1;32"};
    g_autofree char *safe = printable(text);
    if (terminal->color && ink != INK_PLAIN)
        fprintf(terminal->out, "\033[%sm%s\033[m", codes[ink], safe);
    else
        fputs(safe, terminal->out);
}

void terminal_put_labelled(const Terminal *terminal, Ink ink, const char *label, const char *text)
{
    terminal_put(terminal, ink, label);
    fputs(*text ? " " : "", terminal->out);
    terminal_put(terminal, INK_PLAIN, text);
    fputc('\n', terminal->out);
}

void terminal_put_lines(const Terminal *terminal, Ink ink, const char *label, const char *text)
{
    terminal_put(terminal, ink, label);
    g_autofree char *safe = printable_lines(text);
    g_auto(GStrv) lines = g_strsplit(safe, "\n", -1);
    for (unsigned i = 0; lines[i] && (*lines[i] || lines[i + 1]); i++)
        fprintf(terminal->out, "%s%*s %s", i > 0 ? "\n" : "", i > 0 ? (int)strlen(label) : 0, "",
                lines[i]);
    fputc('\n', terminal->out);
}

/* Returns the width of the line number. */
static int put_excerpt(const Terminal *terminal, unsigned line, const Excerpt *excerpt, Ink ink)
{
    int width = fprintf(terminal->out, "%*u", NUMBER_WIDTH, line);
    fprintf(terminal->out, " | %s", excerpt->before);
    terminal_put(terminal, ink, excerpt->marked);
    fputs(excerpt->after, terminal->out);
    return width;
}

unsigned terminal_put_source_line(const Terminal *terminal, const RuleFile *file, Span span)
{
    g_auto(Excerpt) excerpt = excerpt_new(file, rule_file_line(file, span));
    put_excerpt(terminal, span.line, &excerpt, INK_PLAIN);
    return printable_width(excerpt.before) + printable_width(excerpt.marked) +
           printable_width(excerpt.after);
}

static Ink level_ink(Level level)
{
    static const Ink inks[] = {INK_CYAN, INK_MAGENTA, INK_RED};
    return inks[level];
}

static void put_place(const Terminal *terminal, const char *path, unsigned line, unsigned column)
{
    g_autoptr(GString) place = g_string_new(path ?: "suppaudit");
    if (line)
        g_string_append_printf(place, ":%u", line);
    if (column)
        g_string_append_printf(place, ":%u", column);
    terminal_put(terminal, INK_BOLD, g_string_append_c(place, ':')->str);
    fputc(' ', terminal->out);
}

static void put_word(const Terminal *terminal, Ink ink, const char *word)
{
    g_autofree char *label = g_strconcat(word, ":", NULL);
    terminal_put(terminal, ink, label);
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

static void put_check(const Terminal *terminal, Ink ink, const Check *check)
{
    fputs(" [", terminal->out);
    terminal_put(terminal, ink, check->id);
    fputc(']', terminal->out);
}

void diagnostic_put_headline(const Terminal *terminal, Listed listed)
{
    const Finding *finding = listed.finding, *regressed = regression_of(listed);
    Level level = regressed ? MAX(regressed->level, finding->level) : finding->level;
    static const char *const acceptances[] = {"", " (waived)", " (in the baseline)"};
    Ink ink = level_ink(level);
    put_place(terminal, finding_path(finding), finding->span.line, finding_columns(finding).start);
    put_word(terminal, ink, level_id(level));
    g_autofree char *message = finding_message(finding);
    terminal_put(terminal, INK_PLAIN, message);
    if (regressed) {
        fputs("; the rule was live in ", terminal->out);
        terminal_put(terminal, INK_PLAIN, listed.result->facts->earlier->report);
    }
    put_check(terminal, ink, finding->check);
    if (regressed)
        put_check(terminal, ink, regressed->check);
    fprintf(terminal->out, "%s\n", acceptances[finding->acceptance]);
}

/* A frame alone does not tell which Valgrind rule is meant. */
static void put_name_line(const Terminal *terminal, const Rule *rule, unsigned marked_line)
{
    if (rule->name_line >= marked_line)
        return;
    g_autoptr(GArray) lines = rule_lines(rule);
    unsigned index = rule->name_line - rule->span.line;
    if (index >= lines->len)
        return;
    terminal_put_source_line(terminal, rule->file, g_array_index(lines, Span, index));
    fputc('\n', terminal->out);
}

static void put_caret(const Terminal *terminal, const Finding *finding)
{
    Ink ink = level_ink(finding->level);
    g_auto(Excerpt) excerpt = excerpt_new(finding->file, finding->span);
    int number_width = put_excerpt(terminal, finding->span.line, &excerpt, ink);
    fprintf(terminal->out, "\n%*s | %*s", number_width, "", (int)printable_width(excerpt.before),
            "");
    unsigned width = printable_width(excerpt.marked);
    g_autofree char *underline = g_strnfill(width ?: 1, '~');
    underline[0] = '^';
    terminal_put(terminal, ink, underline);
    fputc('\n', terminal->out);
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
        if (terminal->has_all_notes || i == 0 || i == notes->len - 1)
            terminal_put_lines(terminal, INK_CYAN, "note:", notes->pdata[i]);
}

/* A finding without advice of its own has that of its rule. May be NULL. */
static char *help_of(Listed listed)
{
    const Finding *finding = listed.finding;
    const Result *result = listed.result;
    if (finding->help.sentence || finding->edits || finding->level == LEVEL_NOTE || !result)
        return reason_text(finding, &finding->help);
    if (result->action == ACTION_REMOVE)
        return g_strdup("delete the rule, as --fix --unsafe-fixes does");
    return result->action == ACTION_REVIEW && result->decisive
               ? reason_text(result->decisive, &result->decisive->help)
               : NULL;
}

void diagnostic_put_advice(const Terminal *terminal, Listed listed, const char *suggested_as)
{
    const Finding *finding = listed.finding;
    put_notes(terminal, listed);
    if (suggested_as && finding->suggestion && *finding->suggestion)
        terminal_put_lines(terminal, finding->edits ? INK_GREEN : INK_CYAN, suggested_as,
                           finding->suggestion);
    g_autofree char *help = help_of(listed);
    if (help)
        terminal_put_labelled(terminal, INK_GREEN, "help:", help);
}

const char *suggestion_label(const Finding *finding)
{
    return finding->edits ? "repair:" : "candidate:";
}

void diagnostic_put(const Terminal *terminal, Listed listed)
{
    const Finding *finding = listed.finding;
    diagnostic_put_headline(terminal, listed);
    if (finding->file) {
        if (listed.result)
            put_name_line(terminal, listed.result->rule, finding->span.line);
        put_caret(terminal, finding);
    }
    diagnostic_put_advice(terminal, listed, suggestion_label(finding));
}

void diagnostic_put_verdict(const Terminal *terminal, const Result *result)
{
    static const Ink inks[VERDICT_COUNT] = {[VERDICT_LIVE] = INK_GREEN,
                                            [VERDICT_UNKNOWN] = INK_CYAN,
                                            [VERDICT_DORMANT] = INK_MAGENTA,
                                            [VERDICT_STALE] = INK_RED,
                                            [VERDICT_INVALID] = INK_RED};
    const Rule *rule = result->rule;
    put_place(terminal, rule->file->path, rule->span.line, 0);
    put_word(terminal, inks[result->verdict], verdict_id(result->verdict));
    terminal_put(terminal, INK_PLAIN, rule->name);
    fprintf(terminal->out, " (%s)\n", action_id(result->action));
}
