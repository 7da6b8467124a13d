/* The totals of a report, as numbers and as the sentences of its summary. */
#include "view.h"

#include "audit/checks.h"

#include <string.h>

const Verdict verdicts_as_shown[VERDICT_COUNT] = {VERDICT_LIVE, VERDICT_STALE, VERDICT_DORMANT,
                                                  VERDICT_UNKNOWN, VERDICT_INVALID};

static void tally_findings(Tally *tally, const GPtrArray *findings)
{
    FOR_EACH (const Finding, finding, findings) {
        tally->levels[finding->level] += finding->acceptance == FINDING_NEW;
        tally->waived += finding->acceptance == FINDING_WAIVED;
        tally->in_baseline += finding->acceptance == FINDING_IN_BASELINE;
    }
}

void tally_add(Tally *tally, const Result *result)
{
    tally->rules++;
    tally->actions[result->action]++;
    tally->want_binaries += result->action == ACTION_REVIEW && !result->decisive;
    tally->verdicts[result->verdict]++;
    tally->too_broad += result_finding(result, &check_too_broad) != NULL;
    tally_findings(tally, result->findings);
}

Tally tally_report(const Report *report)
{
    Tally tally = {0};
    FOR_EACH (Result, result, report->results)
        tally_add(&tally, result);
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

static void add_each_once(GPtrArray *list, const GArray *libraries)
{
    const char *last = NULL;
    FOR_EACH (MissingLibrary, library, libraries) {
        if (g_strcmp0(last, library->name) != 0)
            g_ptr_array_add(list, library);
        last = library->name;
    }
}

GPtrArray *list_missing(const Scope *scope, bool with_retired)
{
    GPtrArray *list = g_ptr_array_new();
    add_each_once(list, scope->missing);
    add_each_once(list, with_retired ? scope->disowned : NULL);
    return list;
}

ScopeTally tally_scope(const Scope *scope)
{
    ScopeTally tally = {0};
    FOR_EACH (const Object, object, scope->objects) {
        tally.objects += !(object->gaps & GAP_PATHS);
        tally.stripped += object_is_stripped(object);
        tally.unreadable += object->gaps != 0;
    }
    g_autoptr(GPtrArray) missing = list_missing(scope, true);
    tally.missing = missing->len;
    return tally;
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

char *scope_sentence(const Scope *scope)
{
    if (scope->objects->len == 0)
        return g_strdup("read no objects: give --libs or --bin to learn which rules still match");
    ScopeTally tally = tally_scope(scope);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "read %u object%s", tally.objects, plural(tally.objects));
    if (tally.stripped)
        g_string_append_printf(line, " (%u stripped)", tally.stripped);
    if (tally.unreadable)
        g_string_append_printf(line, "; %u could not be read in full", tally.unreadable);
    if (tally.missing)
        g_string_append_printf(line, "; %u needed %s not found", tally.missing,
                               tally.missing == 1 ? "library" : "libraries");
    return g_string_free(line, false);
}
