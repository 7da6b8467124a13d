/* --with: a rule that works on another machine is not to be deleted on this one. */
#include "common.h"

#include "audit/edits.h"

static const char REASON_LIVE_ELSEWHERE[] = "the rule cannot match here, but is live in {name}";
static const char REASON_MATCHES_THERE[] = "there it matches {names}";
static const char REASON_FROM_OTHER_REPORT[] =
    "from {name}; no other report has the rule in a better state";

void note_stored_matches(Finding *finding, const char *sentence, const StoredRule *stored)
{
    enum {
        LISTED = 3
    };
    if (stored->matches->len > 0)
        finding_note(finding, REASON(sentence, .names = stored->matches,
                                     .count = MIN(stored->matches->len, LISTED)));
}

static Span span_of_line(const Rule *rule, int64_t offset)
{
    for (unsigned i = 0; i < rule->frames->len; i++)
        if (rule_frame(rule, i)->line.line - rule->span.line == offset)
            return rule_frame(rule, i)->span;
    return rule_head(rule);
}

/* Takes over the findings that only binaries can give. */
static void adopt(Result *result, const StoredRule *stored)
{
    CheckSet own = 0;
    for (unsigned i = 0; i < result->findings->len; i++)
        own |= check_bit(finding_at(result, i)->check);
    for (unsigned i = 0; i < stored->findings->len; i++) {
        const StoredFinding *other = &g_array_index(stored->findings, StoredFinding, i);
        const Check *check = check_find(other->check);
        if (!check || (check->needs & ~INPUT_SOURCES) != INPUT_BINARIES || (own & check_bit(check)))
            continue;
        Finding *finding = span_finding(result, check, span_of_line(result->rule, other->line),
                                        REASON(REASON_AS_GIVEN, other->message ?: check->summary));
        finding->level = other->level;
        if (check->verdict != VERDICT_LIVE)
            finding->verdict = MIN(stored->verdict, VERDICT_STALE);
        /* A repair can be tried only where the binaries are. */
        finding->suggestion = g_strdup(other->suggestion);
        finding_only_show(finding);
        finding_note(finding, REASON(REASON_FROM_OTHER_REPORT, stored->report));
    }
    result->is_resolved = stored->verdict != VERDICT_UNKNOWN;
}

void take_over_repairs(Finding *finding, const GPtrArray *overruled)
{
    for (unsigned i = 0; i < overruled->len; i++) {
        const Finding *other = overruled->pdata[i];
        if (other->trust != TRUST_UNSAFE || edits_collide(finding->edits, other->edits))
            continue;
        edits_add_all(&finding->edits, other->edits);
        finding->suggestion = finding->suggestion ?: g_strdup(other->suggestion);
        finding->trust = TRUST_UNSAFE;
    }
}

static void judge(Result *result)
{
    const StoredRule *best = result->facts->elsewhere;
    if (!best)
        return;
    /* With no binaries of its own, the audit merges the reports. */
    if (!result->is_resolved && (result->facts->is_in_all_others || stored_is_live_somewhere(best)))
        adopt(result, best);
    if (!stored_is_live_somewhere(best))
        return;
    Finding *finding =
        overrule(result, &check_live_elsewhere, REASON(REASON_LIVE_ELSEWHERE, best->report));
    if (finding) {
        finding_cause(finding, REASON(REASON_AS_GIVEN, best->report));
        note_stored_matches(finding, REASON_MATCHES_THERE, best);
        take_over_repairs(finding, result->overruled);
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
    .mend = "Keep the rule for as long as the other platform is supported. A repair for this one "
            "is added beside it, unless it fits both.",
    .judge = judge,
};
