/* A batch of rules, matched against the reports. */
#pragma once

#include "../index.h"
#include "audit/callees.h"
#include "match.h"

/* A rule of the batch. */
typedef struct {
    const Rule *rule;
    LogFacts facts;
    const LogToken *needed; /* in every report that it matches; NULL if nothing is */
    GPtrArray *words;     /* LogToken *: of its frames that name a place, however they are spelt */
    bool *is_distinctive; /* by frame; all false in a batch of repairs */
    /* By frame, while near misses are sought: the symbol that its function only jumps to, if any.
     */
    const char **heirs;
    const LogToken
        *heir_word; /* of one of those that is no allocator, or its family; may be NULL */
} Replayed;

struct LogReplay {
    const Logs *logs;
    Replayed *rules;
    unsigned count;
    TokenSet *tokens;
    TokenSet *symbol_tokens; /* apart, as they only narrow the replay, and ask for no near miss */
    CallWalker *walker;      /* while near misses are sought */
    bool *is_covered;        /* by report */
    GArray *uncovered;
};

/* All of logs_replay() but the near misses. */
LogReplay *replay_rules(const Logs *logs, const GPtrArray *rules, LogBatch batch);

void near_miss_clear(void *data);
