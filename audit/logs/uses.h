/* What the logs' lists of used rules say of each rule. */
#pragma once

#include "store.h"

/*
 * Fills in what LogFacts says of the logs as a whole: `has_log`, `is_listed`, `telling_logs` and
 * `may_match_more`. `facts` holds a LogFacts * for each Rule * of `rules`.
 */
void describe_runs(const Logs *logs, const GPtrArray *rules, const GPtrArray *facts);

/* Likewise `uses`, `used_bytes`,  `are_uses_shared` and `used_in`, which the caller frees. */
void credit_uses(const Logs *logs, const GPtrArray *rules, const GPtrArray *facts);
