#include "common.h"

/* A slip that a rare name could satisfy is fatal once the name that was meant is seen to be there.
 */
static bool is_dead(const Report *report, const FrameResolution *resolved)
{
    if (!resolved->slip.cause || resolved->question->answer.count > 0)
        return false;
    return resolved->slip.is_certain ||
           (resolved->intended && resolved->intended->answer.count > 0 &&
            !resolver_gap(report->resolver, resolved->question));
}

static void check_rule(const Report *report, Result *result)
{
    report_flaws(result, FLAW_DEAD, &check_dead_pattern);
    for (unsigned i = 0; i < result->rule->depth; i++) {
        const FrameResolution *resolved = resolved_frame(result, i);
        const Frame *frame = rule_frame(result->rule, i);
        if (!is_dead(report, resolved))
            continue;
        Finding *finding =
            result_add_finding(result, &check_dead_pattern, frame->span,
                               "the pattern can never match: %s", resolved->slip.cause);
        finding_cause(finding, "%s", resolved->slip.cause);
        if (resolved->slip.intended)
            suggest_intended(finding, frame, &resolved->slip);
    }
}

const Check check_dead_pattern = {
    .id = "dead-pattern",
    .level = LEVEL_ERROR,
    .verdict = VERDICT_STALE,
    .justifies_removal = true,
    .needs = INPUT_BINARIES,
    .summary = "The rule loads, but can match nothing anywhere.",
    .example = "leak:cache_open # freed at exit",
    .why = "The runtimes take all that follows the colon as the pattern, with any space, quote or "
           "comment, and Valgrind skips a rule for a tool that it does not know. Neither says so.",
    .mend = "Write the pattern that was meant, and give a comment a line of its own. --fix "
            "--unsafe-fixes does both.",
    .check_rule = check_rule,
};
