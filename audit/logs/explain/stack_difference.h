/* The one run of frames in which a report's stack differs from a Valgrind rule's. */
#pragma once

#include "near_miss.h"

typedef enum {
    LIKENESS_NONE,
    LIKENESS_FAINT, /* the rule and the report share only frames that many faults do */
    LIKENESS_FIRM,
} Likeness;

/* A line of the rule as it would be if it fitted the report. */
typedef struct {
    const Frame *frame; /* NULL if the rule has none for it */
    unsigned position;  /* in the stack */
    bool is_respelt;    /* the same function or library, under a name that the frame misses */
} FittedLine;

/* With LIKENESS_NONE, the rest is zeroed. */
typedef struct {
    Likeness likeness;
    FrameRange in_rule, in_report; /* both are empty if the lines are only respelt */
    bool is_name_alike;            /* one name for another, which a reader would take for it */
    bool is_jump_target;           /* one name for the function that only jumps to it */
    GArray *lines;                 /* FittedLine. The caller frees */
} StackDifference;

/* The smallest of those that show the closest likeness. */
StackDifference find_stack_difference(const Logs *logs, const SoughtRule *sought,
                                      const LoggedReport *report);
