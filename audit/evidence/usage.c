/* What the use of a rule in real runs, or the lack of it, means for its verdict. */
#include "logs.h"

#include "audit/checks.h"
#include "audit/words.h"
#include "stored_report.h"

#include <string.h>

/* What a log calls the rule. */
static const char *logged_name(const Rule *rule)
{
    return rule->file->reading.tool == TOOL_LSAN ? rule_frame(rule, 0)->pattern : rule->name;
}

/* The caller frees. */
static char *place_key(const char *name, const char *file, unsigned line)
{
    return g_strdup_printf("%s:%u %s", path_base(file), line, name);
}

/*
 * Valgrind's names repeat. A use goes to the rule that stands where the log says; if lines have
 * moved since the run, it goes to every rule of that name.
 */
static uint64_t count_uses(const Usage *usage, const Rule *rule, GHashTable *places)
{
    const GArray *uses = usage_find(usage, rule->file->reading.tool, logged_name(rule));
    uint64_t count = 0;
    for (unsigned i = 0; uses && i < uses->len; i++) {
        const Use *use = &g_array_index(uses, Use, i);
        g_autofree char *place = use->file ? place_key(use->name, use->file, use->line) : NULL;
        if (!place || !g_hash_table_contains(places, place) ||
            (use->line == rule->name_line && strcmp(use->file, path_base(rule->file->path)) == 0))
            count += use->count;
    }
    return count;
}

static bool would_be_listed(const Usage *usage, const Rule *rule)
{
    unsigned tools = usage->valgrind_tools ? usage->valgrind_tools | VALGRIND_CORE : ~0U;
    return usage->has_list[rule->file->reading.tool] &&
           (!rule->valgrind_tools || (rule->valgrind_tools & tools)) &&
           strcmp(rule->type, "called_from_lib") != 0;
}

static void report_unused(Result *result)
{
    const Rule *rule = result->rule;
    Span span = rule_head(rule);
    Finding *finding =
        result_add_finding(result, &check_unused, span, "no log credits '%s'", rule->name);
    const Finding *covered = result_finding(result, &check_redundant);
    finding_cause(finding, "%s", covered ? covered->message : "");
    if (covered)
        finding_note(finding, "%s, and may have had the credit", covered->message);
    else
        finding_note(
            finding,
            "only one of several matching rules gets the credit, and other runs may need this one");
}

static void spare(Result *result)
{
    g_autofree char *message =
        g_strdup_printf("the logs show %" G_GUINT64_FORMAT
                        " use%s of the rule, so the audited scope must be missing something",
                        result->uses, plural(result->uses));
    Finding *finding = overrule(result, &check_incomplete_scope, message);
    if (finding)
        finding_help(finding, "add what those runs loaded with --libs or --bin");
}

void weigh_usage(const Usage *usage, Report *report)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < report->results->len; i++) {
        const Rule *rule = ((const Result *)report->results->pdata[i])->rule;
        g_hash_table_add(places, place_key(rule->name, rule->file->path, rule->name_line));
    }
    for (unsigned i = 0; i < report->results->len; i++) {
        Result *result = report->results->pdata[i];
        if (result->rule->depth == 0)
            continue;
        result->uses = count_uses(usage, result->rule, places);
        result->has_uses = result->uses > 0 || would_be_listed(usage, result->rule);
        if (result->has_uses)
            result_add_evidence(result, "the logs show %" G_GUINT64_FORMAT " use%s", result->uses,
                                plural(result->uses));
        if (result->uses > 0)
            spare(result);
        else if (result->has_uses && (result->verdict == VERDICT_LIVE ||
                                      (!result->is_resolved && result->verdict == VERDICT_UNKNOWN)))
            report_unused(result);
    }
}

const Check check_incomplete_scope = {
    .id = "incomplete-scope",
    .level = LEVEL_WARNING,
    .verdict = VERDICT_UNKNOWN,
    .needs = INPUT_BINARIES | INPUT_LOGS,
    .summary = "A log shows the rule in use, although nothing in scope lets it match.",
    .example = "leak:plugin_start",
    .why = "The run loaded something that was not audited, or ran with other versions. The rule "
           "works there, and must not be deleted.",
    .mend = "Add the program, its plug-ins and any preloaded library to the scope.",
};

const Check check_unused = {
    .id = "unused",
    .level = LEVEL_NOTE,
    .is_about_whole_rule = true,
    .needs = INPUT_BINARIES | INPUT_LOGS,
    .summary = "The rule can match, but no --log credits it.",
    .example = "leak:cache_open",
    .why = "Its fault may have been cured. But only one of several matching rules gets the credit, "
           "and the logged runs may not have reached the code.",
    .mend = "Run the whole suite without the rule before you delete it.",
};
