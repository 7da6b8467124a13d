#include "common.h"

static const char REASON_NEVER_MATCHES[] = "the pattern can never match: {cause}";

/* A slip that a rare name could satisfy is fatal once the name that was meant is there. */
static bool is_dead(const Result *result, unsigned index)
{
    const FrameResolution *resolved = resolved_frame(result, index);
    if (!resolved->slip.cause || resolved->lookup->answer.count > 0)
        return false;
    return resolved->slip.is_certain ||
           (resolved->intended && resolved->intended->answer.count > 0 &&
            !result->facts->frames[index].gap);
}

bool frame_is_dead(const Result *result, unsigned index)
{
    const Rule *rule = result->rule;
    FOR_EACH (const Flaw, flaw, rule->flaws)
        if (flaw->span.line == rule_frame(rule, index)->line.line &&
            (flaw->kind == FLAW_DEAD || (flaw->kind == FLAW_FOREIGN && result->policy->complete)))
            return true;
    return is_dead(result, index);
}

static void judge(Result *result)
{
    report_flaws(result, FLAW_DEAD, &check_dead_pattern);
    if (result->policy->complete)
        report_flaws(result, FLAW_FOREIGN, &check_dead_pattern);
    for (unsigned i = 0; i < result->rule->depth; i++) {
        const FrameResolution *resolved = resolved_frame(result, i);
        if (!is_dead(result, i))
            continue;
        Finding *finding =
            frame_finding(result, &check_dead_pattern, i, REASON(REASON_NEVER_MATCHES));
        finding_cause(finding, REASON(REASON_AS_GIVEN, resolved->slip.cause));
        finding->drop = DROP_UNUSABLE;
        if (resolved->slip.intended)
            suggest_intended(finding, &resolved->slip);
    }
}

const Check check_dead_pattern = {
    .id = "dead-pattern",
    .level = LEVEL_ERROR,
    .verdict = VERDICT_STALE,

    .needs = INPUT_BINARIES,
    .summary = "The rule loads, but can match nothing anywhere.",
    .example = "leak:cache_open # freed at exit",
    .why = "The runtimes take all that follows the colon as the pattern, with any space, quote or "
           "comment, and Valgrind skips a rule for a tool that it does not know. Neither says so.",
    .mend = "Write the pattern that was meant, and give a comment a line of its own. --fix "
            "--unsafe-fixes does both.",
    .judge = judge,
};
