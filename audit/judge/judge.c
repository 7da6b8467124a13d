/*
 * The judge's three phases: checks that do not see each other; other witnesses, which may overrule
 * them; and then the gate and the action (action.c).
 */
#include "common.h"

void result_free(Result *result)
{
    g_ptr_array_unref(result->findings);
    g_clear_pointer(&result->overruled, g_ptr_array_unref);
    g_clear_pointer(&result->successors, g_ptr_array_unref);
    g_clear_pointer(&result->tried, g_ptr_array_unref);
    if (result->repaired)
        g_string_free(result->repaired, true);
    if (result->untried)
        g_string_free(result->untried, true);
    question_clear(&result->question);
    g_free(result);
}

static Verdict verdict_of(const Result *result)
{
    Verdict verdict = result->is_resolved ? VERDICT_LIVE : VERDICT_UNKNOWN;
    FOR_EACH (Finding, finding, result->findings)
        verdict = MAX(verdict, finding->verdict);
    return verdict;
}

/* ---- What is not worth saying, once something graver is said ---- */

static bool is_not_live(const Result *so_far, const Finding *finding G_GNUC_UNUSED)
{
    return so_far->verdict != VERDICT_LIVE;
}

static bool is_dead_or_broad(const Result *so_far, const Finding *finding G_GNUC_UNUSED)
{
    return result_finding(so_far, &check_dead_pattern) || result_finding(so_far, &check_too_broad);
}

/* What is said of a rule besides its verdict must not hang on the sources. */
static bool has_stale_frame(const Result *so_far, const Finding *finding)
{
    FOR_EACH (const Finding, other, finding->frame ? so_far->findings : NULL) {
        bool is_stale = other->verdict >= VERDICT_STALE && !other->exceeds_binaries;
        if (so_far->policy->complete ? is_stale && other->frame == finding->frame
                                     : is_stale || other->is_stale_in_binaries)
            return true;
    }
    return false;
}

static bool is_outranked(const Check *check, const Result *so_far, const Finding *finding)
{
    static const struct {
        const Check *check;
        bool (*when)(const Result *so_far, const Finding *finding);
    } rows[] = {
        {&check_impossible_stack, is_not_live},
        {&check_too_broad, is_dead_or_broad},
        {&check_whole_library, is_dead_or_broad},
        {&check_fragile, has_stale_frame},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (rows[i].check == check)
            return rows[i].when(so_far, finding);
    return false;
}

/* ---- The phases ---- */

Result *judge_findings(const Facts *facts, const Policy *policy)
{
    Result *result = g_new(Result, 1);
    *result = (Result){facts->rule, facts, policy,
                       .is_resolved = facts_have_binaries(facts) && !facts->rule->unchecked,
                       .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free)};
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (const Check *const *check = all_checks; *check; check++) {
        if (!(*check)->judge)
            continue;
        (*check)->judge(&(Result){facts->rule, facts, policy, .findings = found});
        for (unsigned i = found->len; i-- > 0;)
            if (is_outranked(*check, result, found->pdata[i]))
                finding_free(g_ptr_array_steal_index(found, i));
        g_ptr_array_extend(result->findings, found, NULL, NULL);
        g_ptr_array_set_size(found, 0);
        result->verdict = verdict_of(result);
    }
    for (const Check *const *check = all_checks; *check; check++) {
        if (!(*check)->overrule)
            continue;
        (*check)->overrule(result);
        result->verdict = verdict_of(result);
    }
    return result;
}

Result *judge_with_accepted(const Facts *facts, const Policy *policy, CheckSet accepted)
{
    Result *result = judge_findings(facts, policy);
    FOR_EACH (Finding, finding, result->findings)
        finding->acceptance = acceptance_of(result, accepted, finding);
    FOR_EACH (Finding, finding, result->overruled)
        finding->acceptance = acceptance_of(result, accepted, finding);
    choose_action(result);
    return result;
}

Result *judge_rule(const Facts *facts, const Policy *policy)
{
    Result *result = judge_with_accepted(facts, policy, facts->waived);
    compare_with_earlier(result);
    if (result->action == ACTION_REVIEW)
        result->question = question_of_rule(result);
    return result;
}
