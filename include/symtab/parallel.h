/* The one way in which the program uses threads. */
#pragma once

#include <glib.h>

typedef void (*ParallelTask)(unsigned index, void *data);

/*
 * Calls task(0..count-1, data), begun in that order, on up to `jobs` threads, and returns when all
 * are done. A task may call it too. In a task, or once a team is begun, the team's threads serve.
 */
void parallel_for(unsigned count, unsigned jobs, ParallelTask task, void *data);

/* The same, for tasks of a system call or two: too little to hand to another thread one by one. */
void parallel_for_small(unsigned count, unsigned jobs, ParallelTask task, void *data);

/*
 * Keeps up to `jobs` threads for the caller's loops until team_end(): a new thread takes about as
 * long to reach another core as a short loop takes to run. NULL if the caller has a team already.
 */
typedef struct Team Team;
Team *team_begin(unsigned jobs);
void team_end(Team *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Team, team_end)

/* As g_intern_string(), whose own lock ThreadSanitizer cannot see. */
const char *intern_string(const char *text);
