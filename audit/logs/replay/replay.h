/* A batch of rules, matched against the reports. */
#pragma once

#include "match.h"
#include "tokens.h"

struct LogReplay {
    const Logs *logs;
    GArray *facts;     /* LogFacts, by rule */
    bool *is_covered;  /* by report */
    GArray *uncovered; /* CauseShare; NULL in a batch of repairs */
};

/* All of logs_replay() that a batch of repairs needs. */
LogReplay *replay_rules(const Logs *logs, const GPtrArray *rules);

void near_miss_clear(void *data);

/* ---- The logs' lists of used rules (uses.c). `facts` has one for each Rule * of `rules` ---- */

/* Starts each with what holds of the logs as a whole: has_log, is_listed, telling_logs,
 * may_match_more. */
void describe_runs(const Logs *logs, const GPtrArray *rules, LogFacts *facts);

/* Sets uses, used_bytes, are_uses_shared and used_in. */
void credit_uses(const Logs *logs, const GPtrArray *rules, LogFacts *facts);
