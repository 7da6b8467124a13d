/*
 * The project's git history as a witness: did it once define a name that its sources now lack, and
 * what became of it? Only the ancestors of HEAD count, and the working tree as the newest of them.
 */
#pragma once

#include "audit/sources.h"

typedef enum {
    FATE_UNKNOWN,     /* no commit that was read defines it, but as a wrapper of a library's */
    FATE_BEYOND_EDGE, /* likewise, but the clone lacks commits or files that may */
    FATE_MOVED_OUT,   /* its code left the tree, and the project still uses that code */
    FATE_GENERATED,   /* the commit gave a macro or a generator what it needs to make the name */
    FATE_DROPPED,     /* it went with its whole folder, or was a stand-in: it may live elsewhere */
    FATE_REMOVED,
    FATE_RENAMED,
} Fate;

typedef struct {
    char *id;                /* abbreviated; NULL for a change that is not committed */
    char *date;              /* 2024-05-31; likewise */
    char *subject;           /* likewise */
    bool postdates_baseline; /* the last commit that changed the baseline did not have it */
} Commit;

/* It and all that it points to belong to the History. */
typedef struct {
    Fate fate;
    const char *deepen; /* of FATE_BEYOND_EDGE: the advice on how to fetch what the clone lacks */

    /* From FATE_MOVED_OUT on. */
    const Commit *commit; /* that took the name away */
    char *name, *path;    /* as it was defined, and where in the checkout */
    /* Neither its prefix nor its length makes it the project's: a library may have a namesake. */
    bool is_common;

    /* Of a name that a commit renamed. Its fate is then that of the last new name. */
    char *new_name;
    const Commit *last_commit; /* that gave it that name, or took it away; may be `commit` */
    char *new_pattern;         /* of FATE_RENAMED; NULL if the pattern cannot be respelt */

    bool has_namesake; /* `new_pattern` matches another function too */

    char *lookalike; /* a new function that may be the same, but is not shown to be; may be NULL */
} HistoryAnswer;

typedef struct History History;

/*
 * Borrows `sources`, and speaks for those of their roots that are checkouts. `baseline` is a path,
 * or NULL. Reads nothing yet.
 */
History *history_new(Sources *sources, const char *baseline);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/*
 * Queues a pattern of `file` that the sources have answered; `sees` holds Sees bits. The answer is
 * whole after the next run, and FATE_UNKNOWN if they have the name. Never NULL.
 */
const HistoryAnswer *history_ask(History *history, Pattern pattern, unsigned sees,
                                 const RuleFile *file);

/* Answers all that is queued, and starts no git if that is nothing. It runs the sources too. */
void history_run(History *history);

/* A sentence (char *) for each cause for which history could not tell so far. */
const GPtrArray *history_warnings(const History *history);
