/* --since: what has changed since an earlier report. */
#include "common.h"

static const char REASON_REGRESSED[] = "the rule was live in {name}, and is now {other}";
static const char REASON_REGRESSED_BY[] = "{name} {quoted cause}";
static const char REASON_MATCHED_BEFORE[] = "it matched {names}";
static const char REASON_BROADENED[] =
    "the rule has grown broader: it has {count} matches, and had {earlier matches}";
static const char REASON_NEWLY_BROAD[] = "it was not too broad then";
static const char REASON_NEW_MATCH[] = "{new match}";

enum {
    GROWTH_PERCENT = 150 /* less than that comes with any release */
};

static void judge_regression(Result *result)
{
    const StoredRule *earlier = result->facts->earlier;
    const Finding *behind = finding_behind_verdict(result);
    if (!behind || behind->check == &check_elsewhere || result->kept_beside)
        return;
    const char *now = verdict_id(result->verdict);
    Finding *finding = span_finding(result, &check_regressed, behind->span,
                                    REASON(REASON_REGRESSED, earlier->report, now));
    finding->level = result->verdict >= VERDICT_STALE ? LEVEL_ERROR : behind->level;
    finding->acceptance =
        acceptance_of(result, result->facts->waived, finding) ?: behind->acceptance;
    finding_cause(finding, REASON(REASON_REGRESSED_BY, now, .quoted = behind));
    note_stored_matches(finding, REASON_MATCHED_BEFORE, earlier);
}

static void judge_growth(Result *result)
{
    const Facts *facts = result->facts;
    int64_t before = facts->earlier->match_count;
    bool is_newly_broad = result_finding(result, &check_too_broad) &&
                          !stored_has_finding(facts->earlier, check_too_broad.id);
    if (!is_newly_broad && (before <= 0 || before > G_MAXUINT ||
                            facts_count_matches(facts) * INT64_C(100) < before * GROWTH_PERCENT))
        return;
    Finding *finding =
        rule_finding(result, &check_broadened,
                     REASON(REASON_BROADENED, .count = facts_count_matches(facts), .facts = facts));
    finding->acceptance = acceptance_of(result, facts->waived, finding);
    if (is_newly_broad)
        finding_note(finding, REASON(REASON_NEWLY_BROAD));
    finding_note(finding, REASON(REASON_NEW_MATCH, .facts = facts));
}

void compare_with_earlier(Result *result)
{
    const StoredRule *earlier = result->facts->earlier;
    if (!earlier || earlier->verdict != VERDICT_LIVE)
        return;
    if (result->verdict == VERDICT_LIVE)
        judge_growth(result);
    else
        judge_regression(result);
}

const Check check_regressed = {
    .id = "regressed",
    .level = LEVEL_WARNING,
    .needs = INPUT_BINARIES | INPUT_SINCE,
    .summary = "The rule was live in the --since report, and is not now.",
    .example = "leak:opal_dss_pack",
    .why = "An upgrade has changed what the rule names, so the report that it hid may be back. It "
           "is an error if the rule is stale, and else has the level of the finding behind it. It "
           "is waived or accepted with that finding, and the text shows the two as one.",
    .mend = "Act on the finding behind it. The note says what the rule matched before.",
};

const Check check_broadened = {
    .id = "broadened",
    .level = LEVEL_NOTE,
    .is_about_whole_rule = true,
    .needs = INPUT_BINARIES | INPUT_SINCE,
    .summary =
        "The rule matches half as much again as in the --since report, or has become too broad.",
    .example = "leak:cache_",
    .why = "New code has come under an old rule, and its faults will not be reported.",
    .mend = "See with --why what it matches now, and narrow it if that is more than was meant.",
};
