/* The judge's last phase: what the gate admits of a rule's findings, and so what to do with it. */
#include "gate.h"

#include <string.h>

static const char REASON_NOT_APPLIED[] = "the repair is not applied: {refusal}";
static const char REASON_NOT_OFFERED[] = "'{name}' is not offered as a repair: {refusal}";
static const char REASON_KEPT_BESIDE[] =
    "the rule on line {count} is for this build; keep this one while other builds are supported";
static const char REASON_REPLACED_BY[] = "the rule on line {count} has taken its place";
static const char REASON_ONLY_USER_KNOWS[] =
    "delete the rule, unless you still test another build or an older release that needs it";

bool finding_mends_layout(const Finding *finding)
{
    return (finding->hide == HIDE_NOTHING_NEW || finding->hide == HIDE_LAYOUT) &&
           finding->acceptance == FINDING_NEW && finding->drop != DROP_REPEAT;
}

bool finding_is_excused(const Result *result, const Finding *finding)
{
    return result->kept_beside && finding->verdict >= VERDICT_DORMANT &&
           finding->drop != DROP_UNUSABLE;
}

/* ---- What the gate has said, in the findings' notes and help ---- */

/* A line that fails its own audit is no advice. Any other change that is refused is still shown. */
static void note_refusal(Finding *finding, Reason refusal, bool fails_audit)
{
    bool is_withdrawn = fails_audit && finding->hide != HIDE_COMMITTED && finding->suggestion &&
                        !strchr(finding->suggestion, '\n');
    reason_store(&finding->refusal, refusal);
    finding_note(finding, is_withdrawn ? REASON(REASON_NOT_OFFERED, g_strchug(finding->suggestion))
                                       : REASON(REASON_NOT_APPLIED));
    if (finding->check != &check_dead_pattern)
        reason_clear(&finding->help);
    if (is_withdrawn)
        finding_drop_repair(finding);
}

static void note_standing_rule(Finding *finding, const char *sentence, const Rule *standing)
{
    finding_drop_repair(finding);
    finding_help(finding, REASON(sentence, .count = standing->span.line));
}

static void note_admission(const Result *result, Finding *finding, bool is_proposed,
                           const Admission *admission)
{
    if (is_proposed && admission->refusal.sentence && finding->hide != HIDE_NONE)
        note_refusal(finding, admission->refusal, admission->at_fault != NULL);
    if (finding_is_excused(result, finding))
        note_standing_rule(finding, REASON_KEPT_BESIDE, result->kept_beside);
    if (finding == admission->finding && admission->standing)
        note_standing_rule(finding, REASON_REPLACED_BY, admission->standing->rule);
    /* A guess whose help does not say what it hangs on. */
    if (finding->edits && finding->hide == HIDE_NONE && !finding->help.sentence)
        note_refusal(finding, REASON(REASON_MAY_BE_ANOTHER_FAULT), false);
}

/* ---- The action ---- */

static bool calls_for_review(const Result *result, const Finding *finding)
{
    if (finding->acceptance != FINDING_NEW || finding->level == LEVEL_NOTE || finding->is_settled ||
        finding_is_excused(result, finding))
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

/* For a rule that does not change. */
static Action keep_or_review(Result *result)
{
    Finding *open = find_unsettled(result);
    if (open && open->verdict == VERDICT_STALE && !open->drop && !open->help.sentence)
        finding_help(open, REASON(REASON_ONLY_USER_KNOWS));
    result->decisive = open;
    bool wants_binaries = !result->is_resolved && !result->is_needed && !result->rule->unchecked &&
                          result->verdict == VERDICT_UNKNOWN;
    return open || wants_binaries ? ACTION_REVIEW : ACTION_KEEP;
}

void choose_action(Result *result)
{
    static const Action actions[] = {[CHANGE_LAYOUT] = ACTION_REPAIR,
                                     [CHANGE_MERGE] = ACTION_REMOVE,
                                     [CHANGE_REPLACE] = ACTION_REPAIR,
                                     [CHANGE_ADD] = ACTION_REPAIR,
                                     [CHANGE_REMOVE] = ACTION_REMOVE};
    g_auto(Proposal) proposal = propose_change(result);
    Admission admission = gate_admit(&proposal);
    /* The text of a rule that is compiled into a program is in no file that could be changed. */
    Change change = result->change =
        result->rule->file->is_embedded ? CHANGE_NONE : admission.change;
    if (change == CHANGE_REPLACE || change == CHANGE_ADD)
        result->repaired = proposal_take_text(&proposal, change);
    if (admission.change == CHANGE_NONE && admission.standing)
        result->kept_beside = admission.standing->rule;
    FOR_EACH (Finding, finding, result->findings) {
        bool is_proposed = g_ptr_array_find(proposal.findings, finding, NULL);
        note_admission(result, finding, is_proposed, &admission);
        if (!is_proposed || change == CHANGE_NONE || change == CHANGE_REMOVE)
            g_clear_pointer(&finding->edits, g_array_unref);
    }
    result->decisive = admission.finding;
    result->action = change == CHANGE_NONE ? keep_or_review(result) : actions[change];
}
