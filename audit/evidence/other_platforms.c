/* --with: a rule that works on another machine is not to be deleted on this one. */
#include "stored_report.h"

#include "audit/checks.h"

static bool is_live_somewhere(const json_t *entry)
{
    return stored_verdict(entry) == VERDICT_LIVE ||
           stored_has_finding(entry, &check_live_elsewhere);
}

static Span span_of_line(const Rule *rule, const json_t *entry, const json_t *stored_finding)
{
    json_int_t offset = json_integer_value(json_object_get(stored_finding, "line")) -
                        json_integer_value(json_object_get(entry, "line"));
    for (unsigned i = 0; i < rule->frames->len; i++)
        if (rule_frame(rule, i)->line.line - rule->span.line == offset)
            return rule_frame(rule, i)->span;
    return rule_head(rule);
}

/* Takes over the findings that only binaries can give. */
static void adopt(Result *result, const StoredReport *stored, const json_t *entry)
{
    const json_t *findings = json_object_get(entry, "findings");
    unsigned own = result->findings->len;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *other = json_array_get(findings, i);
        const Check *check = check_find(json_get_text(other, "check") ?: "");
        const Finding *same = check ? result_finding(result, check) : NULL;
        unsigned place = 0;
        if (!check || check->needs != INPUT_BINARIES ||
            (same && g_ptr_array_find(result->findings, same, &place) && place < own))
            continue;
        Finding *finding =
            result_add_finding(result, check, span_of_line(result->rule, entry, other), "%s",
                               json_get_text(other, "message") ?: check->summary);
        for (Level level = LEVEL_NOTE; level <= LEVEL_ERROR; level++)
            if (g_strcmp0(json_get_text(other, "level"), level_id(level)) == 0)
                finding->level = level;
        if (check->verdict != VERDICT_LIVE)
            finding->verdict = MIN(stored_verdict(entry), VERDICT_STALE);
        /* A repair can be verified only where the binaries are. */
        finding->is_mendable = true;
        finding->suggestion = g_strdup(json_get_text(other, "suggestion"));
        finding_note(finding, "from %s; no other report has the rule in a better state",
                     stored->path);
    }
    result->is_resolved = stored_verdict(entry) != VERDICT_UNKNOWN;
    result_settle(result);
}

void weigh_other_platforms(const GPtrArray *others, Result *result)
{
    const StoredReport *best = NULL;
    const json_t *best_entry = NULL;
    bool is_in_all = true;
    for (unsigned i = 0; i < others->len; i++) {
        const json_t *entry = stored_rule(others->pdata[i], result);
        is_in_all &= entry != NULL;
        if (entry && (!best || (!is_live_somewhere(best_entry) &&
                                (is_live_somewhere(entry) ||
                                 stored_verdict(entry) < stored_verdict(best_entry))))) {
            best = others->pdata[i];
            best_entry = entry;
        }
    }
    if (!best)
        return;
    result_add_evidence(result, "it is %s in %s", json_get_text(best_entry, "verdict"), best->path);
    /* With no binaries of its own, the audit merges the reports. */
    if (!result->is_resolved && (is_in_all || is_live_somewhere(best_entry)))
        adopt(result, best, best_entry);
    if (!is_live_somewhere(best_entry))
        return;
    g_autofree char *message =
        g_strdup_printf("the rule cannot match here, but is live in %s", best->path);
    Finding *finding = overrule(result, &check_live_elsewhere, message);
    if (finding) {
        finding_cause(finding, "%s", best->path);
        note_stored_matches(finding, "there it matches", best_entry);
    }
}

const Check check_live_elsewhere = {
    .id = "live-elsewhere",
    .level = LEVEL_NOTE,
    .verdict = VERDICT_DORMANT,
    .needs = INPUT_BINARIES | INPUT_WITH,
    .summary = "The rule cannot match here, but is live in a --with report.",
    .example = "leak:orte_init",
    .why = "One file often serves several machines and builds. This note stands in for gone, "
           "likely-gone, hidden, absent and impossible-stack.",
    .mend = "Keep the rule for as long as the other platform is supported. --fix leaves it alone.",
};
