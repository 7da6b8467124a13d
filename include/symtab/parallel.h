/* The one way in which the program uses threads. */
#pragma once

typedef void (*ParallelTask)(unsigned index, void *data);

/* Calls task(0..count-1, data) on up to `jobs` threads, and returns when all are done. */
void parallel_for(unsigned count, unsigned jobs, ParallelTask task, void *data);
