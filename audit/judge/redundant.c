#include "common.h"

static const char REASON_REPEATS[] = "the rule repeats the one on line {count}";
static const char REASON_NARROW_COVERING[] = "that one is too broad: narrow it, and keep this one";
static const char REASON_DELETE_REPEAT[] = "delete it";
static const char REASON_COVERED[] = "the rule on line {count} already covers this one";
static const char REASON_COVERING_LINE[] = "{count}";
static const char REASON_COVERING_RULE[] = "that rule is '{name}'";
static const char REASON_DELETE_ONE[] = "delete one of the two";

/* It is judged alone, since it may be covered in its turn. */
bool is_too_broad(const Facts *facts, const Policy *policy)
{
    Facts alone = *facts;
    alone.covered_by = NULL;
    g_autoptr(Result) result = judge_findings(&alone, policy);
    return result_finding(result, &check_too_broad) != NULL;
}

static void judge(Result *result)
{
    const Facts *facts = result->facts, *wide = facts->covered_by;
    if (facts->repeats) {
        Finding *finding = rule_finding(result, &check_redundant,
                                        REASON(REASON_REPEATS, .count = facts->repeats->span.line));
        finding_help(finding, REASON(REASON_DELETE_REPEAT));
        finding->drop = DROP_REPEAT;
        finding->hide = HIDE_NOTHING_NEW;
        finding->suggestion = g_strdup("");
        edits_add(&finding->edits, result->rule->span.start, result->rule->span.end, "");
    } else if (wide) {
        unsigned line = wide->rule->span.line;
        Finding *finding =
            rule_finding(result, &check_redundant, REASON(REASON_COVERED, .count = line));
        finding_cause(finding, REASON(REASON_COVERING_LINE, .count = line));
        finding_note(finding, REASON(REASON_COVERING_RULE, wide->rule->name));
        finding->is_settled = is_too_broad(wide, result->policy);
        finding_help(finding,
                     REASON(finding->is_settled ? REASON_NARROW_COVERING : REASON_DELETE_ONE));
    }
}

const Check check_redundant = {
    .id = "redundant",
    .level = LEVEL_WARNING,
    .is_about_whole_rule = true,
    .summary = "The rule repeats another in its file, or another covers it.",
    .example = "leak:cache_\nleak:cache_open",
    .why =
        "A log counts the uses of only one of the two, and deleting one seems to change nothing.",
    .mend = "Delete one of them; keep the narrower if you can. --fix deletes an exact duplicate.",
    .judge = judge,
};
