/* The totals of a report, as numbers and as the sentences of its summary. */
#include "wording.h"

#include "audit/checks.h"

enum {
    MOST_MISSING_NAMED = 3
};

const Verdict verdicts_as_shown[VERDICT_COUNT] = {VERDICT_LIVE, VERDICT_STALE, VERDICT_DORMANT,
                                                  VERDICT_UNKNOWN, VERDICT_INVALID};

const Action actions_as_shown[ACTION_COUNT] = {ACTION_REPAIR, ACTION_REMOVE, ACTION_REVIEW,
                                               ACTION_KEEP};

const char *const verdict_meanings[VERDICT_COUNT] = {
    [VERDICT_LIVE] = "all that it names is there, and nothing shows that it cannot match",
    [VERDICT_UNKNOWN] = "what was read does not settle whether it can match",
    [VERDICT_DORMANT] = "it cannot match as installed here, but may elsewhere",
    [VERDICT_STALE] = "it cannot match, and what it names is gone, likely gone or impossible",
    [VERDICT_INVALID] = "the runtime would refuse the file because of it",
};

GHashTable *results_by_file(const Report *report)
{
    GHashTable *by_file = lists_by_pointer();
    FOR_EACH (const Result, result, report->results)
        lists_add(by_file, result->rule->file, result);
    return by_file;
}

static void tally_findings(Tally *tally, const GPtrArray *findings)
{
    FOR_EACH (const Finding, finding, findings) {
        tally->levels[finding->level] += finding->acceptance == FINDING_NEW;
        tally->waived += finding->acceptance == FINDING_WAIVED;
        tally->in_baseline += finding->acceptance == FINDING_IN_BASELINE;
    }
}

Tally tally_results(const GPtrArray *results)
{
    Tally tally = {0};
    FOR_EACH (const Result, result, results) {
        tally.rules++;
        tally.actions[result->action]++;
        tally.want_binaries += result->action == ACTION_REVIEW && !result->decisive;
        tally.verdicts[result->verdict]++;
        tally.too_broad += result_finding(result, &check_too_broad) != NULL;
        tally_findings(&tally, result->findings);
    }
    return tally;
}

Tally tally_report(const Report *report)
{
    Tally tally = tally_results(report->results);
    tally_findings(&tally, report->findings);
    FOR_EACH (const Finding, finding, report->findings)
        tally.outside += finding->acceptance == FINDING_NEW && finding->level > LEVEL_NOTE &&
                         finding->check != &check_uncovered;
    FOR_EACH (const CauseResult, cause, report->causes)
        tally.causes += cause->finding->acceptance == FINDING_NEW;
    return tally;
}

bool object_is_stripped(const Object *object)
{
    return !object->has_symtab && !(object->gaps & (GAP_SYMBOLS | GAP_PATHS));
}

char *rules_sentence(const Tally *tally)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%u rule%s", tally->rules, plural(tally->rules));
    const char *joint = ": ";
    for (unsigned i = 0; i < VERDICT_COUNT; i++) {
        Verdict verdict = verdicts_as_shown[i];
        if (tally->verdicts[verdict] == 0)
            continue;
        g_string_append_printf(line, "%s%u %s", joint, tally->verdicts[verdict],
                               verdict_id(verdict));
        joint = ", ";
    }
    if (tally->too_broad)
        g_string_append_printf(line, "; %u too broad", tally->too_broad);
    if (tally->waived)
        g_string_append_printf(line, "; %u finding%s waived", tally->waived, plural(tally->waived));
    if (tally->in_baseline)
        g_string_append_printf(line, "; %u finding%s in the baseline", tally->in_baseline,
                               plural(tally->in_baseline));
    return g_string_free(line, false);
}

static void append_actions(GString *line, const Tally *tally)
{
    const char *separator = "";
    for (unsigned i = 0; i < ACTION_COUNT; i++) {
        Action action = actions_as_shown[i];
        if (tally->actions[action] == 0)
            continue;
        g_string_append_printf(line, "%s%s %u", separator, action_id(action),
                               tally->actions[action]);
        if (action == ACTION_REVIEW && tally->want_binaries > 0)
            g_string_append_printf(line, " (%u only since no binaries were given)",
                                   tally->want_binaries);
        separator = ", ";
    }
    if (tally->actions[ACTION_REPAIR] + tally->actions[ACTION_REMOVE] > 0)
        g_string_append(line, "; --diff --unsafe-fixes shows the patch");
}

char *actions_sentence(const Tally *tally)
{
    GString *line = g_string_new(NULL);
    if (tally->causes > 0)
        g_string_printf(line, "deal with %u cause%s of logged reports; ", tally->causes,
                        plural(tally->causes));
    if (tally->outside > 0)
        g_string_append_printf(line, "mend %u finding%s in scripts, waivers or the baseline; ",
                               tally->outside, plural(tally->outside));
    if (tally->actions[ACTION_KEEP] == tally->rules)
        g_string_append(line, tally->rules > 0 ? "no rule needs a change" : "no rule to audit");
    else
        append_actions(line, tally);
    return g_string_free(line, false);
}

char *scope_sentence(const Scope *scope)
{
    if (scope->objects->len == 0)
        return g_strdup("read no objects: give --libs or --bin to learn which rules still match");
    unsigned objects = 0, stripped = 0, unreadable = 0;
    FOR_EACH (const Object, object, scope->objects) {
        objects += !(object->gaps & GAP_PATHS);
        stripped += object_is_stripped(object);
        unreadable += object->gaps != 0;
    }
    GString *line = g_string_new(NULL);
    g_string_printf(line, "read %u object%s", objects, plural(objects));
    if (stripped)
        g_string_append_printf(line, " (%u stripped)", stripped);
    if (unreadable)
        g_string_append_printf(line, "; %u could not be read in full", unreadable);
    g_autoptr(GPtrArray) missing = list_missing(scope, true);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const MissingLibrary, library, missing)
        g_ptr_array_add(names, library->name);
    g_autofree char *listed = words_listed(names, MOST_MISSING_NAMED, names->len);
    if (names->len)
        g_string_append_printf(line, "; %u needed %s not found: %s", names->len,
                               names->len == 1 ? "library" : "libraries", listed);
    return g_string_free(line, false);
}
