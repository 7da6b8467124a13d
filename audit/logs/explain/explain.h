/* The steps of logs_complete() that find the causes, in their order. */
#pragma once

#include "../read/frames.h"
#include "audit/callees.h"

#define UNKNOWN_INLINED "UnknownInlinedFun"

enum {
    GIVES_BLOCK = RETURNS_POINTER | RETURNS_OBJECT | TAKES_OUT_POINTER,
    /* Of the functions that a block is taken to be returned through, if nothing describes them. */
    MOST_UNDESCRIBED_HANDS = 4,
};

/* What DWARF says of each frame's function. Also sets LoggedReport.tested. */
void find_definitions(Logs *logs);

/* What the project's declarations and code say of the libraries' functions that it calls. */
void find_declarations(Logs *logs, CallWalker *walker);

/* Sets the site of each report, and finds the allocators that no table knows. */
void find_sites(Logs *logs);

/* Sets whose fault each report is. A lost block's site moves to the frame that was handed it. */
void find_faults(Logs *logs, CallWalker *walker);

/* Says which frames a pattern with wildcards could confuse with other code. */
void find_namesakes(Logs *logs);

void find_causes(Logs *logs);

/* ---- What the steps share ---- */

/* The position, from `start` on, of the first frame that does not just work for its caller. */
unsigned site_from(const LoggedReport *report, unsigned start, unsigned end);

/* Does it, by its signature or else by its name, give a new block to its caller? */
bool frame_gives_block(const LogFrame *frame);

/* Likewise, or is there nothing to show that it does not? */
bool frame_may_give_block(const LogFrame *frame);

/* Does it make something new on request, by the project's declaration or else by its name? */
bool function_is_maker(const Logs *logs, const char *symbol);

/*
 * The first position from `start` on whose function no caller can make trip, since it is passed
 * nothing; `end` if there is none.
 */
unsigned first_without_input(const LoggedReport *report, unsigned start, unsigned end);

/* The library that holds its still-reachable block for itself; NULL for any other report. */
const char *report_keeper(const LoggedReport *report);

/* The call that the frame, or the function that it is inlined into, makes on this stack. */
CallAtSite call_on_stack(CallWalker *walker, const LoggedReport *report, unsigned position);

static inline bool frame_is_in_runtime_or_libc(const LogFrame *frame)
{
    const char *library = log_frame_library(frame);
    return frame->origin == ORIGIN_RUNTIME || (library && library_is(library, SYSTEM_LIBRARY));
}

/* Is its code at hand, and no part of the system or the runtime, of which enough is known? */
static inline bool frame_is_readable(const LogFrame *frame)
{
    return frame->detail->address && !is_system_library(frame->object) &&
           !library_is(frame->object->name, SANITIZER_RUNTIME);
}

/* By its definition, or else by the project's declaration of it. */
static inline unsigned frame_signature(const LogFrame *frame)
{
    return frame->detail->signature ?: frame->detail->declared;
}

/* `end` if there is none. */
static inline unsigned first_own_position(const LoggedReport *report, unsigned start, unsigned end)
{
    while (start < end && report->frames[start]->origin != ORIGIN_OWN)
        start++;
    return start;
}

/* Of the project's first frame that calls a library, be that its own; else the depth. */
static inline unsigned receiver_position(const LoggedReport *report)
{
    for (unsigned i = 1; i < report->depth; i++) {
        const LogFrame *entry = report->frames[i - 1], *frame = report->frames[i];
        bool is_own_library = entry->origin == ORIGIN_OWN && entry->object &&
                              entry->object != frame->object && !entry->object->has_dwarf;
        if (frame->origin == ORIGIN_OWN && (entry->origin == ORIGIN_LIBRARY || is_own_library))
            return i;
    }
    return report->depth;
}

static inline bool type_is_uninitialised(const char *type)
{
    return g_str_has_prefix(type, "Value") || strcmp(type, "Cond") == 0;
}

/* Is it about an uninitialised value, whose origin the run did not track? */
static inline bool report_lacks_origin(const LoggedReport *report)
{
    return type_is_uninitialised(report->type) && report->block_event != BLOCK_LEFT_UNSET;
}

static inline bool report_is_lost(const LoggedReport *report)
{
    return report->leak_kind & (LEAK_DEFINITE | LEAK_INDIRECT);
}
