/* What the use of a rule in real runs, or the lack of it, means. */
#include "common.h"

static const char REASON_USED_IN_LOGS[] =
    "the logs show {count} use{s} of the rule, so those runs loaded something that was not audited";
static const char REASON_MATCHES_IN_LOGS[] = "the rule matches {count} logged report{s}, so those "
                                             "runs loaded something that was not audited";
static const char REASON_ADD_WHAT_RAN[] = "add what those runs loaded with --libs or --bin";
static const char REASON_NAMESAKE_USED[] =
    "the logs show a rule named '{name}' in use, and it may be this one";
static const char REASON_TELL_NAMESAKES_APART[] =
    "give the text log of a run with the file as it is now, or give each rule a name of its own";
static const char REASON_UNUSED[] = "no log shows a use of '{name}'";
static const char REASON_LOGS_THAT_TELL[] = "{count} logs could have shown its use";
static const char REASON_UNCREDITED[] = "";
static const char REASON_CREDIT_TO_OTHER[] = "{quoted}, and may have been counted in its place";
static const char REASON_CREDIT_TO_ONE[] =
    "other runs may need it, and where several rules match, the runtime counts only one";

static void judge_use(Result *result)
{
    const LogFacts *logs = &result->facts->logs;
    if (!is_in_use(result->facts))
        return;
    bool is_credited = logs->uses > 0 && !logs->are_uses_shared;
    bool is_sure = is_credited || logs->reports > 0;
    Reason reason = {REASON_NAMESAKE_USED, result->rule->name};
    if (is_sure)
        reason = is_credited ? REASON(REASON_USED_IN_LOGS, .count = logs->uses)
                             : REASON(REASON_MATCHES_IN_LOGS, .count = logs->reports);
    Finding *finding = overrule(result, &check_incomplete_scope, reason);
    if (!finding)
        return;
    if (!is_sure)
        finding_cause(finding, reason);
    finding_help(finding, REASON(is_sure ? REASON_ADD_WHAT_RAN : REASON_TELL_NAMESAKES_APART));
}

static void judge_disuse(Result *result)
{
    const LogFacts *logs = &result->facts->logs;
    bool may_match = result->verdict == (result->is_resolved ? VERDICT_LIVE : VERDICT_UNKNOWN);
    if (is_in_use(result->facts) || !logs->is_listed || logs->may_match_more || !may_match ||
        result->facts->is_proposed || result_finding(result, &check_near_miss))
        return;
    const Finding *covered = result_finding(result, &check_redundant);
    Finding *finding =
        rule_finding(result, &check_unused, REASON(REASON_UNUSED, result->rule->name));
    finding_cause(finding, covered ? covered->reason : REASON(REASON_UNCREDITED));
    finding_note(finding, REASON(covered ? REASON_CREDIT_TO_OTHER : REASON_CREDIT_TO_ONE,
                                 .quoted = covered));
    if (logs->telling_logs > 1)
        finding_note(finding, REASON(REASON_LOGS_THAT_TELL, .count = logs->telling_logs));
}

const Check check_incomplete_scope = {
    .id = "incomplete-scope",
    .level = LEVEL_WARNING,
    .verdict = VERDICT_UNKNOWN,
    .needs = INPUT_BINARIES | INPUT_LOGS,
    .summary = "A log shows the rule in use, although it cannot match in the audited binaries.",
    .example = "leak:plugin_start",
    .why = "The run loaded something that was not audited, or ran with other versions. The rule "
           "works there, and must not be deleted.",
    .mend = "Add the program, its plug-ins and any preloaded library with --bin and --libs.",
    .overrule = judge_use,
};

const Check check_unused = {
    .id = "unused",
    .level = LEVEL_NOTE,
    .is_about_whole_rule = true,
    .needs = INPUT_BINARIES | INPUT_LOGS,
    .summary = "The rule can match, but no --log shows a use of it.",
    .example = "leak:cache_open",
    .why = "Its fault may have been cured. But where several rules match, the runtime counts only "
           "one, and the logged runs may not have reached the code.",
    .mend = "Run the whole suite without the rule before you delete it.",
    .overrule = judge_disuse,
};
