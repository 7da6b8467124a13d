#include "audit/new_rules.h"

#include "audit/output_file.h"
#include "audit/text_file.h"
#include "wording.h"

#include <string.h>

#define STACKS_NEEDED "a run with print_stacktrace=1 gives a rule for the function alone"

enum {
    MOST_REMARKS = 5, /* on causes without a rule; the file's comments list them all */
};

static bool is_uncovered_of(const CauseResult *cause, Tool tool)
{
    return !cause->is_covered && cause->share->first->tool == tool;
}

static bool covers_whole_file(const CauseResult *cause)
{
    const LoggedReport *report = cause->share->first;
    return tool_dialect(report->tool)->reports_checks && report->depth == 0 && cause->rules->len;
}

static bool covers_callbacks(const CauseResult *cause)
{
    const Rule *rule = cause->rules->len ? cause->rules->pdata[0] : NULL;
    return rule && !rule_dialect(rule)->has_blocks &&
           cause_is_third_party(cause->share->first->cause) &&
           (frame_sees(rule, rule_frame(rule, 0)) & SEES_WHOLE_STACK);
}

/* Valgrind credits a use to a name, so each gets one of its own. `names` counts those taken. */
static void append_block(GString *text, const Rule *rule, const char *name, GHashTable *names)
{
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
    char *numbered = NULL;
    do {
        g_free(numbered);
        numbered = ++number > 1 ? g_strdup_printf("%s (%u)", name, number) : g_strdup(name);
    } while (number > 1 && g_hash_table_contains(names, numbered));
    g_hash_table_insert(names, g_strdup(name), GUINT_TO_POINTER(number));
    g_autofree char *rest =
        rule_file_slice(rule->file, (Span){rule_head(rule).end, rule->span.end});
    g_string_append_printf(text, "{\n   %s%s", numbered, rest);
    g_free(numbered);
}

static void append_cause(GString *text, const CauseResult *cause, GHashTable *names)
{
    g_autofree char *words = share_in_words(cause->share), *name = cause_name(cause->share);
    g_autofree char *obstacle = reason_text(cause->finding, &cause->obstacle);
    g_autofree char *safe_obstacle = obstacle ? printable(obstacle) : NULL;
    g_string_append_printf(text, "%s# %s\n", text->len ? "\n" : "", words);
    if (obstacle)
        g_string_append_printf(text, "# %s no rule: %s.\n",
                               cause->unruled < cause->share->count ? "Part of it has" : "It has",
                               safe_obstacle);
    if (covers_whole_file(cause))
        g_string_append(text, "# It covers the whole file: " STACKS_NEEDED ".\n");
    if (covers_callbacks(cause))
        g_string_append(text, "# It also hides what goes wrong in all that this calls.\n");
    FOR_EACH (const Rule, rule, cause->rules) {
        if (rule_dialect(rule)->has_blocks)
            append_block(text, rule, name, names);
        else
            g_string_append_printf(text, "%s\n", rule->name);
    }
}

GString *new_rules_for_others(const Report *report, Tool tool, const RuleFile *file,
                              unsigned *count)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GHashTable) names = STRING_TABLE(NULL);
    FOR_EACH (const Rule, rule, file ? file->rules : NULL)
        g_hash_table_insert(names, g_strdup(rule->name), GUINT_TO_POINTER(1));
    FOR_EACH (const CauseResult, cause, report->causes) {
        if (is_uncovered_of(cause, tool) && cause->rules->len > 0 &&
            share_is_others_for_sure(cause->share)) {
            append_cause(text, cause, names);
            *count += cause->rules->len;
        }
    }
    return text;
}

/* ---- --write-rules ---- */

static Tool choose_tool(const unsigned *causes, const char *path)
{
    g_autofree char *name = g_ascii_strdown(path_base(path), -1);
    Tool best = TOOL_NONE;
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++) {
        if (causes[tool] > 0 && strstr(name, tool_id((Tool)tool)))
            return (Tool)tool;
        best = causes[tool] > causes[best] ? (Tool)tool : best;
    }
    return best;
}

static void remark_on_cover(const Report *report, Tool tool, const char *path)
{
    uint64_t total = 0, unruled = 0;
    unsigned rules = 0, remarked = 0;
    bool has_file_rule = false;
    FOR_EACH (const CauseResult, cause, report->causes) {
        if (!is_uncovered_of(cause, tool))
            continue;
        total += cause->share->count;
        unruled += cause->unruled;
        rules += cause->rules->len;
        has_file_rule |= covers_whole_file(cause);
        if (!cause->unruled || remarked++ >= MOST_REMARKS)
            continue;
        g_autofree char *words = report_in_words(cause->share->first),
                        *obstacle = reason_text(cause->finding, &cause->obstacle);
        say("warning: no rule for %s: %s", words, obstacle);
    }
    if (has_file_rule)
        say("warning: a rule covers a whole source file: " STACKS_NEEDED);
    say("%s: %u rule%s for %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " report%s", path, rules,
        plural(rules), total - unruled, total, plural(total));
}

static bool check_replaceable(const char *path, const GString *text, GError **error)
{
    size_t length = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *old = text_file_read(path, LARGEST_RULE_FILE, &length, error);
    if (!old)
        return false;
    bool is_replaceable = strlen(old) == length;
    if (is_replaceable && strcmp(old, text->str) == 0)
        return true;
    for (char *rest = old, *line; (line = text_next_line(&rest));)
        is_replaceable &= strchr("#", *g_strchug(line)) != NULL;
    return is_replaceable || file_error(error, path,
                                        "--write-rules will not overwrite what it holds; name a "
                                        "new file, and append that to this one");
}

static void write_rules(FILE *out, void *text)
{
    fputs(((GString *)text)->str, out);
}

bool new_rules_write(const Report *report, const char *path, Tool tool, GError **error)
{
    unsigned causes[TOOL_COUNT] = {0};
    FOR_EACH (const CauseResult, cause, report->causes)
        causes[cause->share->first->tool] += !cause->is_covered;
    tool = tool ?: choose_tool(causes, path);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) names = STRING_TABLE(NULL);
    FOR_EACH (const CauseResult, cause, report->causes)
        if (is_uncovered_of(cause, tool) && (cause->rules->len > 0 || cause->unruled))
            append_cause(text, cause, names);
    if (!check_replaceable(path, text, error) || !file_replace(path, write_rules, text, error))
        return false;
    for (unsigned other = 0; other < TOOL_COUNT; other++)
        if (other != tool && causes[other] > 0)
            say("warning: %s's reports need a file of their own; run again with --tool %s",
                tool_title((Tool)other), tool_id((Tool)other));
    remark_on_cover(report, tool, path);
    return true;
}
