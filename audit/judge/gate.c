/*
 * Admits a change by two questions: what would stop being hidden, and what would newly be hidden?
 * Each asks for a ground (grounds.h). The want of an objection is none.
 */
#include "gate.h"

const char REASON_MAY_BE_ANOTHER_FAULT[] =
    "nothing shows that it is the same fault, and it could hide a new one";
static const char REASON_WOULD_LOSE[] =
    "it does not match all that the rule does, which another build may need";
static const char REASON_USES_UNEXPLAINED[] =
    "a log counts {count} use{s} of the rule, and none shows those reports; run that test without "
    "the rule too, and give only such logs";
static const char REASON_NEEDED_THERE[] = "{name} needs the rule as it is";
static const char REASON_NO_REPORTS[] = "no log shows what the rule is needed for";

/* ---- What would stop being hidden? ---- */

DropGround ground_to_drop(const Result *result, unsigned index, DropGround claim)
{
    /* The rule may stand under another build's #if, or be for one that shows an inlined frame. */
    const FrameLink *link = frame_link(result, index);
    if (result->rule->condition || (link->hides_inlining && !link->path.frames))
        return DROP_NONE;
    return claim == DROP_COMPLETE && !result->policy->complete ? DROP_NONE : claim;
}

/* A run with the rule and one without it are of the same tests if they lose the same bytes. */
static bool reports_explain_uses(const LogFacts *logs)
{
    uint64_t bytes = 0;
    FOR_EACH (const LoggedReport, report, logs->matched)
        bytes += report->bytes;
    return logs->uses == 0 || (bytes > 0 && bytes == logs->used_bytes);
}

/* Why the ground does not hold against the other witnesses; none if it does. */
static Reason veto_drop(const Result *old, DropGround drop)
{
    const Facts *facts = old->facts;
    if (drop == DROP_NONE)
        return REASON(REASON_WOULD_LOSE);
    if (old->verdict == VERDICT_INVALID)
        return REASON(REASON_NONE);
    if (facts->elsewhere && facts->elsewhere->need != STORED_UNNEEDED)
        return REASON(REASON_NEEDED_THERE, facts->elsewhere->report);
    if (!reports_explain_uses(&facts->logs))
        return REASON(REASON_USES_UNEXPLAINED, .count = facts->logs.uses);
    if (drop == DROP_NARROWED)
        return REASON(facts->logs.reports > 0 ? REASON_NONE : REASON_NO_REPORTS);
    return REASON(old->is_needed ? REASON_WOULD_LOSE : REASON_NONE);
}

static bool has_ground_to_drop(const Finding *finding)
{
    return finding->drop && finding->verdict == VERDICT_STALE;
}

/* Only a slip of the pen has just one reading. For the rest, a failed repair proves nothing. */
static bool may_be_mended(const Finding *finding, const Result *failed_repair)
{
    bool is_meant_in_vain =
        finding->check == &check_dead_pattern && failed_repair &&
        (failed_repair->action == ACTION_REMOVE || result_finding(failed_repair, &check_too_broad));
    return finding->is_mendable || (finding->suggestion && !is_meant_in_vain);
}

/* The finding by which the rule goes with nothing in its place; NULL if it must stay. */
static Finding *find_removal(const Result *old, const Result *failed_repair)
{
    /* A report that the rule nearly matches may be its own, come back. */
    if (old->verdict != VERDICT_STALE || result_finding(old, &check_near_miss))
        return NULL;
    FOR_EACH (Finding, finding, old->findings)
        if (has_ground_to_drop(finding) && !may_be_mended(finding, failed_repair))
            return veto_drop(old, finding->drop).sentence ? NULL : finding;
    return NULL;
}

static bool adds_nothing(const Proposal *proposal)
{
    FOR_EACH (const Result, rule, proposal->rules)
        if (rule->facts->stands_as != proposal->old->facts)
            return false;
    return true;
}

static bool loses_nothing(const Proposal *proposal)
{
    FOR_EACH (const Result, rule, proposal->rules)
        if (rule_covers(rule->rule, proposal->old->rule))
            return true;
    return false;
}

/* ---- What would newly be hidden? ---- */

typedef enum {
    BE_LIVE = 1 << 0,
    NOT_BROAD = 1 << 1,
    NAME_A_SITE = 1 << 2,
    FIT_NOTHING_ELSE = 1 << 3,
    FIT_THE_LOGS = 1 << 4,
    BE_KEPT = 1 << 5, /* it need not match in this build, but none of its other names is gone */
    HAVE_NO_RIVAL = 1 << 6, /* this build does not have the old stack and the new one both */
    HAVE_NO_NAMESAKE = 1 << 7,
    PASS_THE_AUDIT = BE_LIVE | NOT_BROAD | NAME_A_SITE,
} Demand;

/* What each ground still demands of the new rules. */
/* clang-format off */
static const unsigned demands[] = {
    [HIDE_NONE]          = BE_LIVE, /* to count as a repair that the file already has */
    [HIDE_SLIP]          = PASS_THE_AUDIT,
    [HIDE_RESPELLED]     = PASS_THE_AUDIT      | FIT_THE_LOGS | FIT_NOTHING_ELSE | HAVE_NO_NAMESAKE,
    [HIDE_MOVED_LIBRARY] = PASS_THE_AUDIT      | FIT_THE_LOGS | FIT_NOTHING_ELSE,
    [HIDE_SAME_SITE]     = PASS_THE_AUDIT      | FIT_THE_LOGS,
    [HIDE_RENAMED]       = PASS_THE_AUDIT      | FIT_THE_LOGS,
    [HIDE_COMMITTED]     = BE_KEPT | NOT_BROAD | FIT_THE_LOGS,
    [HIDE_LOGGED]        = PASS_THE_AUDIT      | FIT_THE_LOGS                    | HAVE_NO_NAMESAKE,
    [HIDE_ELSEWHERE]     =           NOT_BROAD | FIT_THE_LOGS | FIT_NOTHING_ELSE | HAVE_NO_RIVAL,
    [HIDE_ASKED]         = PASS_THE_AUDIT      | FIT_THE_LOGS,
};
/* clang-format on */

static unsigned demands_of(const Proposal *proposal)
{
    unsigned demanded = proposal->drop == DROP_NARROWED ? FIT_THE_LOGS : 0;
    for (HideGround ground = HIDE_NONE; ground < G_N_ELEMENTS(demands); ground++)
        demanded |= proposal_has(proposal, ground) ? demands[ground] : 0;
    return demanded;
}

static Admission weigh_new_rules(const Proposal *proposal)
{
    static const struct {
        Demand demand;
        Reason (*object)(const Proposal *proposal, const Result *rule);
    } tests[] = {{NOT_BROAD, new_rule_is_broad},
                 {BE_LIVE, new_rule_is_dead},
                 {BE_KEPT, new_rule_is_gone},
                 {HAVE_NO_RIVAL, new_rule_is_rival},
                 {NAME_A_SITE, new_rule_lacks_site},
                 {FIT_NOTHING_ELSE, new_rule_fits_two},
                 {HAVE_NO_NAMESAKE, new_rule_has_namesake}};
    unsigned demanded = demands_of(proposal);
    FOR_EACH (const Result, rule, proposal->rules)
        for (size_t n = 0; n < G_N_ELEMENTS(tests); n++) {
            Reason objection =
                demanded & tests[n].demand ? tests[n].object(proposal, rule) : REASON(REASON_NONE);
            if (objection.sentence)
                return (Admission){.refusal = objection, .at_fault = rule};
        }
    return (Admission){.refusal = demanded & FIT_THE_LOGS ? new_rules_stray(proposal)
                                                          : REASON(REASON_NONE)};
}

static bool was_live(const Facts *facts)
{
    return facts->earlier && facts->earlier->verdict == VERDICT_LIVE;
}

/* A guess may hit on a sibling's rule: the two once worked together, or the report is back. */
static bool may_be_siblings_rule(const Proposal *proposal, const Facts *standing)
{
    const Result *old = proposal->old;
    return proposal_has(proposal, HIDE_NONE) &&
           ((was_live(old->facts) && was_live(standing)) || result_finding(old, &check_near_miss));
}

/* The rule of the file that does what the last new one would, if each has such a rule; or NULL. */
static const Facts *find_standing(const Proposal *proposal)
{
    bool must_be_live = demands_of(proposal) & BE_LIVE;
    const Facts *standing = NULL;
    FOR_EACH (const Result, rule, proposal->rules) {
        standing = rule->facts->stands_as;
        if (!standing || is_too_broad(standing, rule->policy) ||
            may_be_siblings_rule(proposal, standing) ||
            (must_be_live && new_rule_is_dead(proposal, rule).sentence))
            return NULL;
    }
    return standing;
}

/* The twin that a patch has put beside the rule, if that is the one for this build; or NULL. */
static const Facts *find_live_twin(const Result *old)
{
    if (!old->facts->twin || !cannot_match_here(old))
        return NULL;
    g_autoptr(Result) twin = judge_findings(old->facts->twin, old->policy);
    return twin->verdict <= VERDICT_UNKNOWN ? old->facts->twin : NULL;
}

/* ---- Both questions together ---- */

static Admission weigh_repair(const Proposal *proposal)
{
    const Result *old = proposal->old;
    Reason veto = veto_drop(old, proposal->drop);
    /* Only a rule that misses something here has a use for another beside it. */
    bool may_have_twin = !finding_improves(proposal->finding);
    const Facts *standing = may_have_twin ? find_standing(proposal) : NULL;
    if (standing && veto.sentence)
        return (Admission){.standing = standing};
    if (proposal_has(proposal, HIDE_NONE))
        return (Admission){.refusal = REASON(REASON_MAY_BE_ANOTHER_FAULT)};
    if (standing && old->verdict == VERDICT_STALE)
        return (Admission){CHANGE_REMOVE, first_finding(old->findings, has_ground_to_drop),
                           .standing = standing};

    Admission audited = weigh_new_rules(proposal);
    if (audited.refusal.sentence)
        return audited;
    if (!veto.sentence || loses_nothing(proposal))
        return (Admission){CHANGE_REPLACE, proposal->finding};
    return may_have_twin && !adds_nothing(proposal) ? (Admission){CHANGE_ADD, proposal->finding}
                                                    : (Admission){.refusal = veto};
}

Admission gate_admit(const Proposal *proposal)
{
    const Result *old = proposal->old;
    /* Neither of these takes a stack out, or brings one in that the file's author did not write. */
    if (proposal->finding && finding_mends_layout(proposal->finding))
        return (Admission){CHANGE_LAYOUT, proposal->finding};
    if (proposal->drop == DROP_REPEAT)
        return (Admission){CHANGE_MERGE, proposal->finding};
    if (rule_is_protected(old))
        return (Admission){CHANGE_NONE};

    Admission admission =
        proposal->finding && proposal->rules ? weigh_repair(proposal) : (Admission){CHANGE_NONE};
    if (admission.change != CHANGE_NONE)
        return admission;
    Finding *removal = find_removal(old, admission.at_fault);
    if (removal)
        return (Admission){CHANGE_REMOVE, removal, admission.refusal, admission.at_fault};
    admission.standing = admission.standing ?: find_live_twin(old);
    return admission;
}

Reason gate_new_rule(const Result *rule, const Cause *cause)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    g_ptr_array_add(rules, (void *)rule);
    return weigh_new_rules(&(Proposal){.cause = cause, .hides = 1 << HIDE_ASKED, .rules = rules})
        .refusal;
}
