/* --since: what has changed since an earlier report. */
#include "stored_report.h"

#include "audit/checks.h"

void confirm_gone(const StoredReport *earlier, Result *result)
{
    const json_t *entry = stored_rule(earlier, result);
    for (Finding *finding; entry && stored_verdict(entry) == VERDICT_LIVE &&
                           (finding = result_finding(result, &check_likely_gone));) {
        finding->check = &check_gone;
        finding->level = check_gone.level;
        finding_note(finding, "it matched in %s, which settles the doubt", earlier->path);
    }
}

static void report_regression(const StoredReport *earlier, const json_t *entry, Result *result)
{
    const Finding *behind = finding_behind_verdict(result);
    if (!behind)
        return;
    Finding *finding = result_add_finding(result, &check_regressed, behind->span,
                                          "the rule was live in %s, and is now %s", earlier->path,
                                          verdict_id(result->verdict));
    finding->level = behind->level;
    finding_cause(finding, "%s %s", verdict_id(result->verdict), behind->cause ?: behind->message);
    note_stored_matches(finding, "it matched", entry);
}

static bool was_matched(const json_t *entry, const char *match)
{
    const json_t *matches = json_object_get(entry, "matches");
    for (size_t i = 0; i < json_array_size(matches); i++)
        if (g_strcmp0(json_string_value(json_array_get(matches, i)), match) == 0)
            return true;
    return false;
}

static void report_growth(const StoredReport *earlier, const json_t *entry, Result *result)
{
    enum {
        GROWTH_PERCENT = 150
    };
    json_int_t before = json_integer_value(json_object_get(entry, "match_count"));
    const Finding *broad = result_finding(result, &check_too_broad);
    bool is_newly_broad = broad && !stored_has_finding(entry, &check_too_broad);
    if (!is_newly_broad && (before <= 0 || before > G_MAXUINT ||
                            result->match_count * INT64_C(100) < before * GROWTH_PERCENT))
        return;
    Span span = rule_head(result->rule);
    Finding *finding = result_add_finding(
        result, &check_broadened, span,
        "the rule has grown broader: it has %u matches, and had %" JSON_INTEGER_FORMAT " in %s",
        result->match_count, before, earlier->path);
    if (is_newly_broad)
        finding_note(finding, "it was not too broad then");
    for (unsigned i = 0; i < result->matches->len; i++) {
        if (!was_matched(entry, result->matches->pdata[i])) {
            finding_note(finding, "it now matches %s", (char *)result->matches->pdata[i]);
            break;
        }
    }
}

void compare_with_earlier(const StoredReport *earlier, Result *result)
{
    const json_t *entry = stored_rule(earlier, result);
    if (!entry)
        return;
    result->previous = verdict_id(stored_verdict(entry));
    if (stored_verdict(entry) != VERDICT_LIVE)
        return;
    if (result->verdict == VERDICT_LIVE)
        report_growth(earlier, entry, result);
    else
        report_regression(earlier, entry, result);
}

const Check check_regressed = {
    .id = "regressed",
    .level = LEVEL_WARNING,
    .needs = INPUT_BINARIES | INPUT_SINCE,
    .summary = "The rule was live in the --since report, and is not now.",
    .example = "leak:opal_dss_pack",
    .why =
        "An upgrade has changed what the rule names, so the report that it hid may be back. The "
        "level is that of the finding behind it, and it is waived or accepted with that finding.",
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
