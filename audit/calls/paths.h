/* Searches for the frames that now stand between two frames of a rule. */
#pragma once

#include "callers.h"

/* One frame that an edge can lead to as the program runs under Valgrind, or a doubt about that. */
typedef struct {
    const Edge *edge;
    Node *frame;      /* NULL if only its name is known */
    const char *name; /* NULL if it has none; of a doubt, what that is about */
    const Replacement *replacement;
    bool is_followed; /* a path may go on through it */
    bool is_opaque;   /* it is the system's, and what it does is not looked into */
    PathDoubt doubt;
} Hop;

/* Rounds that give these Nodes their hops. One that cannot be read gets none. */
void graph_add_hops(CallGraph *graph, const GPtrArray *nodes);

/* The hops of the edges in a body. */
const Hop *body_hops(const Body *body, unsigned *count);

typedef struct {
    const GArray *from;   /* Body: the calling frame's */
    bool may_be_replaced; /* a function that it jumps to may stand in its place */

    const Caller *to; /* the frame to arrive at; NULL for any replacement of the `purpose` */
    Purpose purpose;

    bool wants_one_call;  /* more than one, at the last step, is a doubt */
    const Lookup *passed; /* calls that come to jump through it count as one; may be NULL */

    RuleLinks *rule; /* the frame that it is asked for, which the search does not read */
    unsigned index;

    /* The answer. */
    Path path;
    bool passes; /* through `passed` */
} PathQuery;

/* Answers these PathQueries. No answer depends on the others, or on their order. */
void find_paths(CallGraph *graph, GArray *queries);

void path_clear(Path *path);

/* ---- What the search hands to path_frames.c ---- */

/* One step of a path. */
typedef struct {
    GArray *from;         /* Body: the code of the frame that takes it */
    const char *name;     /* of the frame that it leads to, or a pattern for it; may be NULL */
    const Node *nameless; /* that frame, if it has no name */
    bool is_jump, arrives;
} Leg;

/* NULL if the hop does not end the search; else a pattern for it, or "" if the query has one. */
const char *hop_arrival(const PathQuery *query, const Hop *hop);

/* Does the search end at `inlined`, one of the bodies of query->to, since that lies in `host`? */
bool body_arrives(const Body *host, const Body *inlined);

/*
 * Turns Legs, whose nodes have their stretches, into frames, and adds its doubts to the answer.
 * `has_hidden_paths`: the system's code, which was not searched, may arrive too.
 */
char **path_frames(PathQuery *query, const GArray *legs, bool has_hidden_paths);

/* Keeps the gravest doubt, and of equal ones the first in the alphabet. */
void path_add_doubt(Path *path, PathDoubt doubt, const char *at);
