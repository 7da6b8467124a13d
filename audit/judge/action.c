/* The judge's last phase: what the gate admits of a rule's findings, and so what to do with it. */
#include "gate.h"

#include <string.h>

static const char REASON_NOT_APPLIED[] = "the repair is not applied: {refusal}";
static const char REASON_NOT_OFFERED[] = "'{name}' is not offered as a repair: {refusal}";
static const char REASON_KEPT_BESIDE[] =
    "the rule on line {count} is for this build; keep this one while other builds are supported";
static const char REASON_REPLACED_BY[] = "the rule on line {count} has taken its place";
static const char REASON_ONLY_USER_KNOWS[] =
    "keep the rule only if you still test another build or an older release; if the report comes "
    "here too, its log (--log) gives a rule for it";

typedef bool (*FindingTest)(const Finding *finding);

static Finding *first_of(const GPtrArray *findings, FindingTest test)
{
    FOR_EACH (Finding, finding, findings)
        if (test(finding))
            return finding;
    return NULL;
}

bool finding_mends_layout(const Finding *finding)
{
    return (finding->hide == HIDE_NOTHING_NEW || finding->hide == HIDE_LAYOUT) &&
           finding->acceptance == FINDING_NEW && finding->drop != DROP_REPEAT;
}

static bool is_repeat(const Finding *finding)
{
    return finding->drop == DROP_REPEAT && finding->acceptance == FINDING_NEW;
}

static bool has_ground_to_drop(const Finding *finding)
{
    return finding->drop && finding->verdict == VERDICT_STALE;
}

static bool proposes_removal(const Finding *finding)
{
    return has_ground_to_drop(finding) && !finding->suggestion && !finding->is_mendable;
}

static bool is_waived(const Finding *finding)
{
    return finding->acceptance == FINDING_WAIVED;
}

/*
 * Someone has decided to live with a finding that a change would do away with; or that it would
 * bring back as news, since a baseline knows a rule by what it says.
 */
static bool protects_rule(const Finding *finding)
{
    return finding->acceptance != FINDING_NEW &&
           (finding->verdict != VERDICT_LIVE ||
            (finding->acceptance == FINDING_IN_BASELINE && finding->suggestion));
}

/* A baseline only puts a decision off, and --retired is that decision. */
static bool is_protected(const Result *result)
{
    const Finding *retired = result_finding(result, &check_retired);
    if (retired && retired->acceptance == FINDING_NEW && !first_of(result->findings, is_waived))
        return false;
    return first_of(result->findings, protects_rule) || first_of(result->overruled, protects_rule);
}

/* ---- What the gate says, on the findings ---- */

/* A rule that fails its own audit is no advice. Any other that is refused is still shown. */
static void show_refusal(Finding *finding, const Admission *admission)
{
    bool is_withdrawn = admission->at_fault && finding->hide != HIDE_COMMITTED &&
                        finding->suggestion && !strchr(finding->suggestion, '\n');
    reason_store(&finding->refusal, admission->refusal);
    finding_note(finding, is_withdrawn ? REASON(REASON_NOT_OFFERED, g_strchug(finding->suggestion))
                                       : REASON(REASON_NOT_APPLIED));
    if (finding->check != &check_dead_pattern)
        reason_clear(&finding->help);
    if (is_withdrawn)
        finding_drop_repair(finding);
    /* Only a slip of the pen has just one reading; for the rest, a failed repair proves nothing. */
    const Result *meant = admission->at_fault;
    finding->is_mendable |=
        !(finding->check == &check_dead_pattern && meant &&
          (meant->action == ACTION_REMOVE || result_finding(meant, &check_too_broad)));
}

/* Beside the rule for this build, a dead one is kept for the others, and fails no run. */
static void keep_beside(Result *result, const Facts *standing)
{
    g_ptr_array_remove(result->findings, result_finding(result, &check_regressed));
    FOR_EACH (Finding, finding, result->findings) {
        if (finding->verdict < VERDICT_DORMANT || finding->drop == DROP_UNUSABLE)
            continue;
        finding->level = LEVEL_NOTE;
        finding_drop_repair(finding);
        finding_help(finding, REASON(REASON_KEPT_BESIDE, .count = standing->rule->span.line));
    }
}

static bool has_live_twin(const Result *result)
{
    if (!result->facts->twin || !cannot_match_here(result))
        return false;
    g_autoptr(Result) twin = judge_findings(result->facts->twin, result->policy);
    return twin->verdict <= VERDICT_UNKNOWN;
}

/* ---- The change ---- */

static Change propose_removal(Result *result, const Finding *finding)
{
    result->decisive = finding;
    return finding
               ? gate_admit(&(Proposal){result, .finding = finding, .drop = finding->drop}).change
               : CHANGE_NONE;
}

static Change choose_change(Result *result, GPtrArray *chosen)
{
    const GPtrArray *findings = result->findings;
    if ((result->decisive = first_of(findings, finding_mends_layout)))
        return CHANGE_LAYOUT;
    if (!first_of(findings, is_waived) && first_of(findings, is_repeat))
        return propose_removal(result, first_of(findings, is_repeat));
    if (is_protected(result))
        return CHANGE_NONE;

    Admission repair = propose_repair(result, chosen);
    if (repair.change == CHANGE_REMOVE) {
        Finding *gone = first_of(findings, has_ground_to_drop);
        finding_drop_repair(gone);
        finding_help(gone, REASON(REASON_REPLACED_BY, .count = repair.standing->rule->span.line));
        return propose_removal(result, gone);
    }
    if (repair.change != CHANGE_NONE) {
        result->decisive = chosen->pdata[0];
        return repair.change;
    }
    FOR_EACH (Finding, finding, chosen)
        if (repair.refusal.sentence && finding->hide != HIDE_NONE)
            show_refusal(finding, &repair);
    if (result->verdict == VERDICT_STALE &&
        propose_removal(result, first_of(findings, proposes_removal)))
        return CHANGE_REMOVE;
    if (repair.standing || has_live_twin(result))
        keep_beside(result, repair.standing ?: result->facts->twin);
    return CHANGE_NONE;
}

static void keep_admitted_edits(Result *result, const GPtrArray *chosen)
{
    FOR_EACH (Finding, finding, result->findings) {
        bool is_admitted =
            result->change == CHANGE_LAYOUT ? finding_mends_layout(finding)
            : result->change == CHANGE_MERGE
                ? is_repeat(finding)
                : result->repaired && g_ptr_array_find((GPtrArray *)chosen, finding, NULL);
        /* A guess whose help does not say what it hangs on. */
        if (finding->edits && finding->hide == HIDE_NONE && !finding->help.sentence) {
            reason_store(&finding->refusal, REASON(REASON_MAY_BE_ANOTHER_FAULT));
            finding_note(finding, REASON(REASON_NOT_APPLIED));
        }
        if (!is_admitted)
            g_clear_pointer(&finding->edits, g_array_unref);
    }
}

/* ---- The action ---- */

static bool calls_for_review(const Result *result, const Finding *finding)
{
    if (finding->acceptance != FINDING_NEW || finding->level == LEVEL_NOTE || finding->is_settled)
        return false;
    if (finding->check == &check_fragile && finding->level < LEVEL_ERROR &&
        result->verdict == VERDICT_LIVE)
        return false;
    /* Only a run on the machine that it is for can tell what it hides. */
    if (finding->check == &check_too_broad && result_finding(result, &check_elsewhere))
        return false;
    /* Being needed excuses a rule for not matching here, and not for what it hides or misses. */
    return !result->is_needed || finding->check == &check_syntax ||
           (finding->verdict == VERDICT_LIVE && finding->check != &check_fragile &&
            finding->check != &check_redundant);
}

/* The gravest finding that a person has to settle; NULL if there is none. */
static Finding *find_unsettled(const Result *result)
{
    Finding *gravest = NULL;
    FOR_EACH (Finding, finding, result->findings)
        if (calls_for_review(result, finding) &&
            (!gravest || finding->verdict > gravest->verdict ||
             (finding->verdict == gravest->verdict && finding->level > gravest->level)))
            gravest = finding;
    return gravest;
}

void choose_action(Result *result)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    result->change = choose_change(result, chosen);
    /* The text of a rule that is compiled into a program is in no file that could be changed. */
    if (result->rule->file->is_embedded) {
        result->change = CHANGE_NONE;
        g_autoptr(GString) unused = g_steal_pointer(&result->repaired);
    }
    keep_admitted_edits(result, chosen);
    if (result->change != CHANGE_NONE) {
        result->action = result->change == CHANGE_REMOVE || result->change == CHANGE_MERGE
                             ? ACTION_REMOVE
                             : ACTION_REPAIR;
        return;
    }

    Finding *open = find_unsettled(result);
    if (open && open->verdict == VERDICT_STALE && !open->drop && !open->help.sentence)
        finding_help(open, REASON(REASON_ONLY_USER_KNOWS));
    result->decisive = open;
    bool wants_binaries = !result->is_resolved && !result->is_needed && !result->rule->unchecked &&
                          result->verdict == VERDICT_UNKNOWN;
    result->action = open || wants_binaries ? ACTION_REVIEW : ACTION_KEEP;
}
