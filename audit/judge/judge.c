/* Facts to findings, findings to a verdict, and all of that to an action. */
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
    for (unsigned i = 0; i < result->findings->len; i++)
        verdict = MAX(verdict, finding_at(result, i)->verdict);
    return verdict;
}

Result *judge_findings(const Facts *facts, const Policy *policy)
{
    Result *result = g_new(Result, 1);
    *result = (Result){facts->rule, facts, policy,
                       .is_resolved = facts_have_binaries(facts) && !facts->rule->unchecked,
                       .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free)};
    for (const Check *const *check = all_checks; *check; check++) {
        if ((*check)->judge)
            (*check)->judge(result);
        result->verdict = verdict_of(result);
    }
    return result;
}

Result *judge_with_accepted(const Facts *facts, const Policy *policy, CheckSet accepted)
{
    Result *result = judge_findings(facts, policy);
    mark_accepted(result, accepted);
    choose_action(result, try_repairs(result));
    return result;
}

Result *judge_rule(const Facts *facts, const Policy *policy)
{
    Result *result = judge_with_accepted(facts, policy, facts->waived);
    if (result->action == ACTION_REVIEW)
        result->question = question_of_rule(result);
    return result;
}
