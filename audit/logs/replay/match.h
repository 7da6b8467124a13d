/* A rule against a logged report, as the runtime would have compared them. */
#pragma once

#include "../store.h"

typedef enum {
    MATCH_NO,
    MATCH_UNTOLD, /* the runtime saw more than the log shows, and that decides */
    MATCH_YES,
} ReportMatch;

static inline ReportMatch match_if(bool matches)
{
    return matches ? MATCH_YES : MATCH_NO;
}

ReportMatch match_report(const Rule *rule, const LoggedReport *report);

/* ---- Valgrind ---- */

ReportMatch valgrind_match_report(const Rule *rule, const LoggedReport *report);

/* Its frames alone, whatever the kinds. */
ReportMatch valgrind_match_stack(const Rule *rule, const LoggedReport *report);

/* One frame of a rule, at one position of the stack. */
ReportMatch valgrind_match_frame(const Rule *rule, const Frame *frame, const LoggedReport *report,
                                 unsigned position);

/* The rule's kind, under the name that a report has for it. */
const char *valgrind_rule_type(const Rule *rule);

/* Could it match one of the frames below main, which no log shows? */
bool may_match_below_main(const Frame *frame);

/* A list of steps to be laid on a stack from its top, where each takes one frame or is a "...". */
typedef struct {
    unsigned steps, frames;
    bool (*is_ellipsis)(unsigned step, const void *data);
    bool (*fits)(unsigned step, unsigned position, const void *data);
    const void *data;
} Alignment;

/* Do the steps fit? If so, and `positions` is not NULL, it has where each of them begins. */
bool align_steps(const Alignment *alignment, unsigned *positions);

/* ---- The sanitizers ---- */

ReportMatch sanitizer_match_report(const Rule *rule, const LoggedReport *report);

/* The position of the first frame from `top` on that is not the runtime's; may be past the last. */
static inline unsigned past_runtime(const LoggedReport *report, unsigned top)
{
    while (top < report->frame_count && report->frames[top]->origin == ORIGIN_RUNTIME)
        top++;
    return top;
}

/* Is the report of a type that the rule is compared with? */
bool sanitizer_rule_is_tried(const Rule *rule, const LoggedReport *report);

/* The pattern against the strings of one frame that `sees` names. */
ReportMatch sanitizer_match_frame(Pattern pattern, unsigned sees, const LoggedReport *report,
                                  unsigned position);

/* Might it be meant for a library, so that a frame whose module is not shown could match? */
bool pattern_may_name_module(const char *pattern);
