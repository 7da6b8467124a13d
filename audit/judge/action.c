/* What to do with a rule, given its findings and the repair that has passed its trial. */
#include "common.h"

typedef bool (*FindingTest)(const Finding *finding);

static const Finding *first_of(const GPtrArray *findings, FindingTest test)
{
    for (unsigned i = 0; findings && i < findings->len; i++)
        if (test(findings->pdata[i]))
            return findings->pdata[i];
    return NULL;
}

bool finding_is_proof(const Finding *finding)
{
    return finding && finding->check->justifies_removal && finding->verdict == VERDICT_STALE;
}

bool finding_condemns(const Finding *finding)
{
    return finding_is_proof(finding) && !finding->edits && !finding->is_mendable;
}

bool finding_mends_layout(const Finding *finding)
{
    return finding->trust >= TRUST_LAYOUT && finding->acceptance == FINDING_NEW &&
           finding->check != &check_redundant;
}

static bool is_repeat(const Finding *finding)
{
    return finding->reason.sentence == REASON_REPEATS && finding->acceptance == FINDING_NEW;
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

static bool fits_both(const Result *result)
{
    for (unsigned i = 0; i < result->successors->len; i++)
        if (rule_covers(((const Facts *)result->successors->pdata[i])->rule, result->rule))
            return true;
    return false;
}

static bool is_in_file(const Result *result)
{
    for (unsigned i = 0; i < result->successors->len; i++)
        if (!((const Facts *)result->successors->pdata[i])->is_in_file)
            return false;
    return true;
}

/* A rule that some build may still use is replaced only by one that matches all that it does. */
static Change place_repair(const Result *result, const Repair *repair)
{
    const StoredRule *elsewhere = result->facts->elsewhere;
    if (repair->placement == PLACE_INSTEAD)
        return elsewhere && stored_is_live_somewhere(elsewhere) ? CHANGE_NONE : CHANGE_REPLACE;
    if (fits_both(result))
        return CHANGE_REPLACE;
    if (finding_improves(repair->finding))
        return result->is_needed ? CHANGE_NONE : CHANGE_REPLACE;
    bool is_useless =
        result->verdict == VERDICT_INVALID || first_of(result->findings, finding_is_proof);
    if (is_useless && repair->placement != PLACE_BESIDE && !result->is_needed &&
        !result->is_held_back)
        return CHANGE_REPLACE;
    return is_in_file(result) ? CHANGE_NONE : CHANGE_ADD;
}

static Change change_for(Result *result, const Repair *repair)
{
    const GPtrArray *findings = result->findings;
    if ((result->decisive = first_of(findings, finding_mends_layout)))
        return CHANGE_LAYOUT;
    if (!first_of(findings, is_waived) && (result->decisive = first_of(findings, is_repeat)))
        return CHANGE_MERGE;
    if (first_of(findings, protects_rule) || first_of(result->overruled, protects_rule))
        return CHANGE_NONE;
    if ((result->decisive = repair->finding))
        return place_repair(result, repair);
    result->decisive = first_of(findings, finding_condemns);
    return result->verdict == VERDICT_STALE && result->decisive && !result->is_needed &&
                   !result->is_held_back
               ? CHANGE_REMOVE
               : CHANGE_NONE;
}

static bool calls_for_review(const Result *result, const Finding *finding)
{
    if (finding->acceptance != FINDING_NEW || finding->level == LEVEL_NOTE ||
        finding->check == &check_regressed || finding->help.sentence == REASON_NARROW_COVERING)
        return false;
    bool is_live = result->verdict == VERDICT_LIVE;
    if ((finding->check == &check_fragile && is_live) ||
        (finding->check == &check_too_broad && result_finding(result, &check_elsewhere)))
        return false;
    /* Being needed excuses a rule for not matching here, and not for what it hides or misses. */
    return !result->is_needed || finding->check == &check_syntax ||
           (finding->verdict == VERDICT_LIVE && finding->check != &check_fragile &&
            finding->check != &check_redundant);
}

/* The gravest finding that a person has to settle; NULL if there is none. */
static const Finding *open_lookup(const Result *result)
{
    const Finding *gravest = NULL;
    for (unsigned i = 0; i < result->findings->len; i++) {
        const Finding *finding = finding_at(result, i);
        if (calls_for_review(result, finding) &&
            (!gravest || finding->verdict > gravest->verdict ||
             (finding->verdict == gravest->verdict && finding->level > gravest->level)))
            gravest = finding;
    }
    return gravest;
}

void choose_action(Result *result, Repair repair)
{
    result->change = change_for(result, &repair);
    /* The text of a rule that is compiled into a program is in no file that could be changed. */
    if (result->rule->file->is_embedded)
        result->change = CHANGE_NONE;
    if (result->change == CHANGE_REPLACE || result->change == CHANGE_ADD)
        result->repaired = repair.text;
    else if (repair.text)
        g_string_free(repair.text, true);

    if (result->change != CHANGE_NONE) {
        result->action = result->change == CHANGE_REMOVE || result->change == CHANGE_MERGE
                             ? ACTION_REMOVE
                             : ACTION_REPAIR;
        return;
    }
    result->decisive = open_lookup(result);
    bool wants_binaries = !result->is_resolved && !result->is_needed && !result->rule->unchecked &&
                          result->verdict == VERDICT_UNKNOWN;
    result->action = result->decisive || wants_binaries ? ACTION_REVIEW : ACTION_KEEP;
}
