/* --with: a rule that works on another machine is not to be deleted on this one. */
#include "common.h"

static const char REASON_LIVE_ELSEWHERE[] = "the rule cannot match here, but is live in {name}";
static const char REASON_USED_ELSEWHERE[] =
    "the rule cannot match here, but the logs of {name} use it";
static const char REASON_KEPT_ELSEWHERE[] = "the rule cannot match here, but {name} keeps it";
static const char REASON_REPAIRED_ELSEWHERE[] =
    "the build of {name} needs another form of the rule";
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
    FOR_EACH (const Frame, frame, rule->frames)
        if (frame->line.line - rule->span.line == offset)
            return frame->span;
    return rule_head(rule);
}

/* Takes over the findings that only binaries can give. */
static void adopt(Result *result, const StoredRule *stored)
{
    CheckSet own = 0;
    FOR_EACH (Finding, finding, result->findings)
        own |= check_bit(finding->check);
    FOR_EACH (const StoredFinding, other, stored->findings) {
        const Check *check = check_find(other->check);
        if (!check || (check->needs & ~INPUT_SOURCES) != INPUT_BINARIES || (own & check_bit(check)))
            continue;
        Finding *finding = span_finding(result, check, span_of_line(result->rule, other->line),
                                        REASON(REASON_AS_GIVEN, other->message ?: check->summary));
        finding->level = other->level;
        if (check->verdict != VERDICT_LIVE)
            finding->verdict = MIN(stored->verdict, VERDICT_STALE);
        finding->suggestion = g_strdup(other->suggestion);
        finding_note(finding, REASON(REASON_FROM_OTHER_REPORT, stored->report));
    }
    result->is_resolved = stored->verdict != VERDICT_UNKNOWN;
}

/* Only the other platform has the binaries for it, and its own gate has admitted it. */
static void propose_their_repair(Result *result, const StoredRule *stored)
{
    const Rule *rule = result->rule;
    Finding *finding = rule_finding(result, &check_live_elsewhere,
                                    REASON(REASON_REPAIRED_ELSEWHERE, stored->repaired_in));
    finding->verdict = VERDICT_LIVE;
    suggest_text(finding, rule, rule->span, stored->repaired, HIDE_ELSEWHERE);
}

static bool has_ground_to_repair(const Finding *finding)
{
    return finding->hide != HIDE_NONE;
}

static void judge(Result *result)
{
    static const char *const reasons[] = {[STORED_KEPT] = REASON_KEPT_ELSEWHERE,
                                          [STORED_USED] = REASON_USED_ELSEWHERE,
                                          [STORED_LIVE] = REASON_LIVE_ELSEWHERE};
    const StoredRule *best = result->facts->elsewhere;
    if (!best)
        return;
    /* With no binaries of its own, the audit merges the reports. */
    if (!result->is_resolved && (result->facts->is_in_all_others || best->need != STORED_UNNEEDED))
        adopt(result, best);

    /* Where this run would keep the rule too, its own reason says more. */
    bool is_outweighed = best->need == STORED_KEPT
                             ? facts_have_binaries(result->facts) && !result->is_needed
                             : best->need != STORED_UNNEEDED;
    Finding *finding = is_outweighed ? overrule(result, &check_live_elsewhere,
                                                REASON(reasons[best->need], best->report))
                                     : NULL;
    result->is_needed |= best->need != STORED_UNNEEDED;
    if (finding) {
        finding_cause(finding, REASON(REASON_AS_GIVEN, best->report));
        note_stored_matches(finding, REASON_MATCHES_THERE, best);
        take_over_repairs(finding, result->overruled);
    }
    if (best->repaired && !first_finding(result->findings, has_ground_to_repair))
        propose_their_repair(result, best);
}

const Check check_live_elsewhere = {
    .id = "live-elsewhere",
    .level = LEVEL_NOTE,
    .verdict = VERDICT_DORMANT,
    .needs = INPUT_BINARIES | INPUT_WITH,
    .summary = "The rule cannot match here, but is live in a --with report.",
    .example = "leak:orte_init",
    .why = "One file often serves several machines and builds. This note stands in for the "
           "findings that say why the rule cannot match here.",
    .mend = "Keep the rule for as long as the other platform is supported. A repair for this one "
            "is added beside it, unless it fits both.",
    .overrule = judge,
};
