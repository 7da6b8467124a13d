/* What is kept of the logs: each distinct string, frame and report once, and the counts of uses. */
#pragma once

#include "audit/logs.h"

enum {
    PAGE_MASK = 0xfff /* objects are loaded at multiples of 4 KiB, or of more */
};

/* The rows of one job's lists that say the same. */
typedef struct {
    Tool tool;
    const char *text; /* the rule's name; with a line, a space and the path of its file follow */
    unsigned line;    /* 0 if the list gives none */
    JobUses uses;
} ListedUse;

/* What logs_complete() learns of a frame, and only this witness needs. */
typedef struct FrameDetail {
    uint64_t address, size; /* of its function in its object, if that is the same build; else 0 */
    /* By DWARF. Each is NULL or 0 where that is silent. */
    const char *defined_in;
    unsigned signature;    /* SignatureBit bits */
    unsigned declared;     /* likewise, by the project's declaration or use of it */
    const char *called_as; /* in that declaration */

    /* Of a library's function, by the project's code. */
    bool is_call_read;      /* a logged call of it was found */
    bool is_passed_pointer; /* such a call may pass it somewhere to put a block */
    bool is_result_kept;    /* such a call's function stores or returns what it gets */

    const char *project_path; /* of its source, as reports show it; NULL if that is not there */
    bool is_bottom;           /* a thread begins in it, so that no stack goes on below */
    bool is_local;            /* static, so a compiler may inline or clone it freely */
    bool needs_debug_file;    /* a run without that file has no name for it */
    bool has_own_namesake;    /* a program in scope has another function of its name */
    bool is_wrapper;          /* it allocates for its caller */
    bool is_utility;          /* it is named as constructors and containers' functions are */
    bool is_dispatcher;       /* it is known to call code that is not its own */
    bool is_caller;           /* it stands below the site of some report */
    bool is_sole_prefix;      /* no other name begins with its own word */
    bool is_sole_word;        /* no other name holds that word */
} FrameDetail;

struct Logs {
    GStringChunk *strings;
    GHashTable *frame_set, *report_set, *use_set;
    GPtrArray *frames;          /* LogFrame *, by index */
    GPtrArray *reports;         /* LoggedReport *, by index */
    GPtrArray *causes;          /* Cause *, by index */
    GPtrArray *files;           /* char * */
    GPtrArray *jobs;            /* LoggedJob *, by index */
    GPtrArray *uses;            /* ListedUse *, by job */
    GPtrArray *warnings;        /* char *; the caller's */
    GHashTable *numbered_tests; /* of test_names.c; may be NULL */

    uint64_t sightings; /* of lists and reports: it grows if a log tells anything */
    int64_t oldest_ns;  /* when the oldest log with reports was last written */

    LogContext context;
    FrameDetail *details; /* by frame; it and what follows are made by logs_complete() */
    GHashTable *imports;  /* of the project's logged objects: a name, to SignatureBit bits or 0 */
    GHashTable *wrappers; /* the names of the functions that the logs show to be allocators */
    char **allocators;    /* the context's, with those that the logs show */
};

Logs *logs_new(GPtrArray *warnings);

void logs_warn(const Logs *logs, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The one copy of this text, so that such strings are equal only if their addresses are. */
const char *logs_string(Logs *logs, const char *text);

/* The one copy of a frame whose strings come from logs_string(). */
const LogFrame *logs_frame(Logs *logs, const LogFrame *frame);

/* Counts the report, and keeps or frees it. A repeat counts only if the report is new. */
void logs_take_report(Logs *logs, LoggedReport *report, bool is_repeat);

/* The job that is read until the next call. It is kept only if a tool turns out to have run. */
LoggedJob *logs_begin_job(Logs *logs, const char *path);
void logs_end_job(Logs *logs);

/* Of that job. The arguments are those of a ListedUse. */
void logs_add_use(Logs *logs, Tool tool, const char *text, unsigned line, uint64_t count,
                  uint64_t bytes);
void logs_note_list(Logs *logs, Tool tool);

/* The real frame at or below this position: the one that an inlined frame is part of. */
static inline const LogFrame *report_host(const LoggedReport *report, unsigned position)
{
    while (position + 1 < report->frame_count && report->frames[position]->is_inlined)
        position++;
    return report->frames[position];
}

static inline unsigned count_real_frames(const LoggedReport *report, unsigned start, unsigned end)
{
    unsigned count = 0;
    for (unsigned i = start; i < end; i++)
        count += !report->frames[i]->is_inlined;
    return count;
}

static inline bool report_is_leak(const LoggedReport *report)
{
    return report->leak_kind != 0;
}

/* Then its second stack is another thread's access. */
static inline bool report_is_race(const LoggedReport *report)
{
    return g_ascii_strcasecmp(report->type, "race") == 0;
}
