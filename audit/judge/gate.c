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

/* A run with the rule and one without it are of the same tests if they lose the same bytes. */
static bool reports_explain_uses(const LogFacts *logs)
{
    uint64_t bytes = 0;
    FOR_EACH (const LoggedReport, report, logs->matched)
        bytes += report->bytes;
    return logs->uses == 0 || (bytes > 0 && bytes == logs->used_bytes);
}

/* Why the ground does not hold against the other witnesses; none if it does. */
static Reason veto_drop(const Proposal *proposal)
{
    const Result *old = proposal->old;
    const Facts *facts = old->facts;
    if (proposal->drop == DROP_NONE)
        return REASON(REASON_WOULD_LOSE);
    if (proposal->drop == DROP_REPEAT || old->verdict == VERDICT_INVALID)
        return REASON(REASON_NONE);
    if (facts->elsewhere && facts->elsewhere->need != STORED_UNNEEDED)
        return REASON(REASON_NEEDED_THERE, facts->elsewhere->report);
    if (!reports_explain_uses(&facts->logs))
        return REASON(REASON_USES_UNEXPLAINED, .count = facts->logs.uses);
    if (proposal->drop == DROP_NARROWED)
        return REASON(facts->logs.reports > 0 ? REASON_NONE : REASON_NO_REPORTS);
    return REASON(old->is_needed ? REASON_WOULD_LOSE : REASON_NONE);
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

/* The rule of the file that does what the last new one would, if each has such a rule; or NULL. */
static const Facts *find_standing(const Proposal *proposal)
{
    bool must_be_live = demands_of(proposal) & BE_LIVE;
    const Facts *standing = NULL;
    FOR_EACH (const Result, rule, proposal->rules) {
        standing = rule->facts->stands_as;
        if (!standing || is_too_broad(standing, rule->policy) ||
            (must_be_live && new_rule_is_dead(proposal, rule).sentence))
            return NULL;
    }
    return standing;
}

Admission gate_admit(const Proposal *proposal)
{
    Reason veto = veto_drop(proposal);
    if (!proposal->rules)
        return veto.sentence
                   ? (Admission){.refusal = veto}
                   : (Admission){proposal->drop == DROP_REPEAT ? CHANGE_MERGE : CHANGE_REMOVE};

    /* Only a rule that misses something here has a use for another beside it. */
    bool may_have_twin = !finding_improves(proposal->finding);
    const Facts *standing = may_have_twin ? find_standing(proposal) : NULL;
    if (standing && veto.sentence)
        return (Admission){.standing = standing};
    if (proposal_has(proposal, HIDE_NONE))
        return (Admission){.refusal = REASON(REASON_MAY_BE_ANOTHER_FAULT)};
    if (standing && proposal->old->verdict == VERDICT_STALE)
        return (Admission){CHANGE_REMOVE, .standing = standing};

    Admission audited = weigh_new_rules(proposal);
    if (audited.refusal.sentence)
        return audited;
    if (!veto.sentence || loses_nothing(proposal))
        return (Admission){CHANGE_REPLACE};
    return may_have_twin && !adds_nothing(proposal) ? (Admission){CHANGE_ADD}
                                                    : (Admission){.refusal = veto};
}

Reason gate_new_rule(const Result *rule, const Cause *cause)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    g_ptr_array_add(rules, (void *)rule);
    return weigh_new_rules(&(Proposal){.cause = cause, .hides = 1 << HIDE_ASKED, .rules = rules})
        .refusal;
}
