/* The parts of the search for near misses. */
#pragma once

#include "../replay/replay.h"
#include "audit/callees.h"

typedef struct {
    NearMiss miss;
    LogFacts *facts;   /* of its rule */
    unsigned distance; /* from 1; it orders the rules that miss one report */
} RankedMiss;

/* A rule whose near misses are sought. */
typedef struct {
    const Rule *rule;
    LogFacts *facts;
    bool *is_distinctive;  /* by frame: it tells one report from others */
    const char **jumps_to; /* by frame: the symbol that its function only jumps to, or NULL */
    GPtrArray *words;      /* LogToken *: of its distinctive frames, however they are spelt */
    GPtrArray *new_names;  /* LogToken *: of what may have taken the place of its functions */
} SoughtRule;

typedef struct {
    const Logs *logs;
    const LogReplay *replay;
    GArray *rules; /* SoughtRule: all that their runtimes would load */
    TokenSet *tokens;
    CallWalker *walker;
    GArray *nearest;        /* RankedMiss: no rule was nearer to its report when it was found */
    unsigned *least;        /* by report: the least distance of any rule */
    RankedMiss *runners_up; /* by rule: its nearest, of the reports that others are nearer to */
} MissSearch;

/* Fills the `near_misses` of each rule (Rule *) of the replay. */
void find_near_misses(const LogReplay *replay, const GPtrArray *rules);

/* `distance` orders the rules that miss one report in one way. Takes its patterns. */
void miss_search_add(MissSearch *search, const SoughtRule *sought, NearMiss miss,
                     unsigned distance);

/* Sets `jumps_to` and `new_names` of the rules that no run used. */
void find_new_names(MissSearch *search);

/* Each adds the near miss of this rule and report, if they have one. */
void compare_valgrind_frames(MissSearch *search, const SoughtRule *sought,
                             const LoggedReport *report);
void compare_sanitizer_names(MissSearch *search, const SoughtRule *sought,
                             const LoggedReport *report);

/* Adds the misses of rules whose frames a report lacks because the run could not show them. */
void find_lost_frames(MissSearch *misses);
