/*
 * The logs of real runs, as a witness: which rules the runs used, and what they reported.
 *
 * Logs are read once, before the scan, and completed once from the scope. Each batch of rules is
 * then replayed on them. A Logs owns its frames, reports and causes; a LogReplay owns its facts,
 * which point into the Logs and the rules.
 */
#pragma once

#include "audit/owners.h"

#include <string.h>

/* ---- What the runs reported ---- */

/* Equal frames are kept once. A string is NULL where the log does not show it. */
typedef struct {
    const char *function; /* as the log spells it */
    const char *source;
    const char *directory; /* of the source, which Valgrind's XML gives apart */
    const char *module;    /* TSan shows only the base name */
    const char *build_id;
    uint64_t offset; /* into the module; 0 if it is not shown */
    unsigned line;
    uint16_t page_offset; /* of the address: the same in every run of one build */
    bool is_valgrind;
    bool is_inlined;  /* into the next frame */
    bool is_unmapped; /* in no module: that was unloaded, or the unwinder went astray */

    /* From the symbol tables, where the log does not say. */
    const char *symbol;    /* mangled; with no `function`, the runtime did not have it */
    const char *lost_name; /* of what Valgrind calls UnknownInlinedFun, by DWARF */
    const Object *object;  /* that has the function, in this build of it or another */
    bool is_same_build;
    bool is_interceptor;
    Origin origin;

    unsigned index;             /* among the frames of the Logs */
    struct FrameDetail *detail; /* what only logs/ needs */
} LogFrame;

/* The frame's function, from the log or else from the symbol tables; NULL if neither has one. */
const char *log_frame_name(const LogFrame *frame);

/* The base name of its module, likewise. */
const char *log_frame_library(const LogFrame *frame);

/* Whether a lost block seems to be pointed into varies from run to run. */
static inline unsigned leak_kinds_in_any_run(unsigned kinds)
{
    return kinds | (kinds & LEAK_DEFINITE ? LEAK_POSSIBLE : 0);
}

/* Why a report shows less than there was. */
typedef enum {
    GAP_UNSYMBOLIZED = 1 << 0, /* the run had no symbolizer */
    GAP_UNLOADED = 1 << 1,     /* a library was unloaded before the report */
    GAP_UNWINDER = 1 << 2,     /* the fast unwinder lost its way */
    GAP_DEPTH = 1 << 3,        /* --num-callers or malloc_context_size was reached */
    GAP_CUT_LOG = 1 << 4,      /* the log breaks off in it; the runtime saw more */
    GAP_DEMANGLED = 1 << 5,    /* a Valgrind frame whose symbol was not found */
} StackGaps;

/* Why a fault that shows in a library may be the project's. */
typedef enum {
    DOUBT_NONE,
    DOUBT_BLOCK,      /* the library may have handed the lost block to the project */
    DOUBT_VALUE,      /* the uninitialised value may have come from the project */
    DOUBT_ARGUMENT,   /* the library may have tripped over what the project passed */
    DOUBT_NO_PROGRAM, /* nothing shows what the call does. The fault counts as the library's */
} FaultDoubt;

/* Unlogged faults of the project's that a sanitizer's rule for a library could hide. */
typedef enum {
    RISK_NONE,
    RISK_CALLBACKS, /* the function may lead to one that the project has given the library */
    RISK_MEMORY,    /* the library may access the project's memory in the same way */
} RuleRisk;

/* What a memory error's last stack did to the block. */
typedef enum {
    BLOCK_ALLOCATED,
    BLOCK_FREED,
    BLOCK_LEFT_UNSET, /* the origin of an uninitialised value */
} BlockEvent;

typedef struct Cause Cause;

/* Equal reports are kept once, and counted. */
typedef struct {
    Tool tool;
    unsigned valgrind_tool; /* one ValgrindTool bit */
    unsigned leak_kind;     /* one LeakKind bit; LSan's direct leaks are definite */
    unsigned gaps;          /* StackGaps bits */
    const char *type;       /* of the rules for it: "leak", "Addr4"; "" if none can hide it */
    const char *title;      /* what went wrong, in a few words */
    const char *extra;      /* the extra line of a Valgrind rule; may be NULL */
    const LogFrame *global; /* the variable or the type that it is about; may be NULL */

    /* From logs_complete(). */
    const Cause *cause;
    Origin fault;      /* whose it is, taken alone; unknown if the log cannot tell */
    FaultDoubt doubt;  /* if its site is in a library */
    const char *entry; /* the library's function that the project calls, if that decides whose */

    /* From logs_find_patterns(). */
    const char *rule_type; /* of a rule for it: `type`, or a narrower one */
    /*
     * What a rule for it, and for as few other faults as can be, holds: a sanitizer's pattern, or
     * Valgrind's frames, a line each. NULL if no safe rule can be written.
     */
    const char *pattern;
    RuleRisk risk; /* of that rule; or why there is none */

    const char *log; /* where it was first seen */
    uint64_t log_line;
    const char *test;              /* that was running there; NULL if the log does not say */
    uint64_t count, bytes, blocks; /* summed over all the times that it was logged */

    unsigned index;       /* among the reports of the Logs */
    unsigned depth;       /* of its own stack */
    unsigned site;        /* the position of its site; `depth` if it has none */
    unsigned frame_count; /* with the other stacks that TSan's rules see, which follow */
    unsigned tested;      /* the position of the frame that a check's rules see; mostly 0 */
    /* After those comes the stack of what happened to the memory that an error is about. */
    unsigned block_depth;
    BlockEvent block_event;
    const LogFrame *frames[];
} LoggedReport;

/* Did TSan see the access only because a library called a function that it intercepts? */
static inline bool report_is_from_uninstrumented(const LoggedReport *report)
{
    unsigned site = report->site;
    return site > 0 && site < report->depth && report->frames[site - 1]->is_interceptor &&
           report->frames[site]->origin == ORIGIN_LIBRARY && strcmp(report->type, "race") == 0;
}

/* Reports of one type that begin in one place, and the indirect leaks that hang from them. */
struct Cause {
    const LogFrame *site; /* the first frame that does not just work for its caller; may be NULL */
    const LogFrame *own_frame; /* the first in the project's code; may be NULL */
    const char *own_path;      /* of its source file in the project; may be NULL */
    Origin origin;             /* whose fault it is */
    const char *keeper;        /* the library whose still-reachable blocks these are; else NULL */
    unsigned index;            /* among the causes of the Logs */
};

/* Those reports of one cause that a rule matches, or that none does. */
typedef struct {
    const LoggedReport *first; /* and through it the cause. A root, if the share has one */
    GPtrArray *reports;        /* LoggedReport *; it belongs to the array of shares */
    unsigned leak_kinds;       /* LeakKind bits */
    uint64_t count, bytes;
    uint64_t indirect; /* of the count: leaks that hang from the others */
} CauseShare;

/* CauseShare: the project's own first, then the largest. The caller frees. */
GArray *share_by_cause(const GPtrArray *reports);

/*
 * The rules for those of the share's reports that can have one, each with a last newline, and for
 * no kinds of leak but the share's. A sanitizer's have no name. The caller frees.
 */
char *cause_rule(const CauseShare *share, const char *name);

/* "libpool: leak in grow": the same in every run, and fit for a rule. The caller frees. */
char *cause_name(const CauseShare *share);

/* The site if it has a name, or else the first frame below it that has; may be NULL. */
const LogFrame *report_landmark(const LoggedReport *report);

/* ---- Reading ---- */

typedef struct Logs Logs;

/* What one log shows of the runs of one tool. */
typedef struct {
    bool is_logged;
    bool lists_uses;         /* a run listed the rules that it used */
    bool hides_uses;         /* a run used rules, and its list is missing or cut short */
    uint64_t unread_reports; /* that the runtime counted, and that could not be read */
} ToolRuns;

/* One log in which a tool ran: a file, or a member of an archive. */
typedef struct {
    const char *path;
    unsigned index; /* among the jobs of the Logs */
    ToolRuns runs[TOOL_COUNT];
    unsigned valgrind_tools; /* ValgrindTool bits of those that ran */
    unsigned listing_tools;  /* and of those that listed their used rules */
    bool lists_leaks;        /* one of those looked for leaks */
} LoggedJob;

/* Could the job have used the rule, and would its log say so? */
bool job_can_tell(const LoggedJob *job, const Rule *rule);

typedef struct {
    const LoggedJob *job;
    uint64_t count;
    uint64_t bytes; /* of leaks, where the list gives them */
} JobUses;

/*
 * Reads files, and the files in directories and archives; `paths` is NULL-terminated. Fails if a
 * file that is named cannot be read, is no log, or breaks off in a list of used rules. In a
 * directory or an archive, such a file is appended to `warnings` (char *), as is one that tells
 * nothing. logs_complete() appends its own warnings there too.
 */
Logs *logs_load(char *const *paths, GPtrArray *warnings, GError **error);
void logs_free(Logs *logs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Logs, logs_free)

/* The paths (char *) of the files that were opened. */
const GPtrArray *logs_files(const Logs *logs);

/* LoggedJob *, by index. */
const GPtrArray *logs_jobs(const Logs *logs);

/* All borrowed, and must outlive the Logs' last replay. */
typedef struct {
    const Scope *scope; /* may be empty */
    ProjectCode project;
    Project *sources; /* may be NULL */
} LogContext;

/* Adds what the symbol tables know, and finds each report's cause. Call it once, before replays. */
void logs_complete(Logs *logs, const LogContext *context);

/*
 * Works out the rules for these LoggedReports, which may take a walk of their code. An audited
 * batch has it done for the reports that it matches.
 */
void logs_find_patterns(Logs *logs, const GPtrArray *reports);

/* The context's, with the project's allocators that the logs and the binaries show. */
ProjectCode logs_project_code(const Logs *logs);

/* ---- Replaying ---- */

/* The one thing in which a report differs from what a rule asks for. */
typedef enum {
    MISS_LEAK_KIND,
    MISS_TYPE,  /* another size of access, or a kindred type of rule */
    MISS_EXTRA, /* another argument of the system call */
    MISS_ALLOCATOR,
    MISS_SPELLING, /* the same code: a clone, inlined, another signature or version */
    MISS_RENAMED,
    MISS_FRAME_ADDED,
    MISS_FRAME_GONE, /* inlined without debug information, or left by a tail call */
    MISS_UNSYMBOLIZED,
    MISS_STRIPPED, /* the run had a symbolizer, and no symbols for this frame */
    MISS_UNLOADED,
    MISS_UNWINDER,
    MISS_DEPTH,
} MissKind;

/* Frames from `start` up to `end`. */
typedef struct {
    unsigned start, end;
} FrameRange;

/* A report that this rule nearly matches. */
typedef struct {
    MissKind kind;
    const LoggedReport *report; /* the first that differs in this way */
    GPtrArray *reports;         /* LoggedReport *: all that do */
    const Rule *rule;
    FrameRange in_rule, in_report; /* what differs; either may be empty */
    bool is_covered;               /* another rule matches the report; this one matches none */
    bool drops_place;              /* a frame that the report lacks is no mere allocator */
    bool is_anchored;              /* such a frame, below what differs, is on the stack */
    bool drops_jump;               /* one that it lacks only jumps now, and so can be on no stack */
    bool keeps_block;  /* a frame that comes before the site is not seen to hand it on */
    bool is_only_call; /* of another kind of leak: the rule can have been for no other call */
    bool is_contested; /* another rule has a third function in that place, and is as near */
    /* The two share only frames that many faults do, or another rule is nearer to the report. */
    bool is_faint;
    /* The new name is the old with a qualifier or with other parameters, or the old jumps to it. */
    bool is_name_alike;

    /* As LoggedReport.pattern. Each may be NULL. */
    char *pattern;       /* the rule's own, fitted to the report */
    char *joint_pattern; /* fits the report and all that the rule does, and can fit little else */
} NearMiss;

/* Zeroed without logs. The arrays are there if `has_log` is set. */
typedef struct {
    uint64_t uses;         /* that the runs credited to it */
    uint64_t used_bytes;   /* of the leaks among those, where the lists say */
    bool are_uses_shared;  /* all of them to a name that other rules have too */
    GArray *used_in;       /* JobUses, by job; NULL if there are none */
    unsigned telling_logs; /* those that could have used it, and would have said so */
    bool is_listed;        /* there is such a log, and none that may have used it unlisted */
    bool has_log;          /* of its tool */

    uint64_t reports;       /* how many it matches, counting each time that one was logged */
    GPtrArray *matched;     /* LoggedReport *, by index */
    bool hides_own_unnamed; /* one is the project's fault, and it names no code of the project's */
    bool may_match_more;    /* there is a report of which that cannot be told */
    GArray *causes;         /* CauseShare of `matched`: the program's own first, then the largest */
    GArray *near_misses;    /* NearMiss, the faint last; none in a batch of repairs */
    const bool *is_covered; /* by a report's index: does any rule of the batch match it? */
} LogFacts;

typedef struct LogReplay LogReplay;

typedef enum {
    BATCH_AUDITED, /* all the rules of the audit */
    BATCH_REPAIRS, /* proposed rules, which are only matched */
} LogBatch;

/* `rules` holds Rule *. */
LogReplay *logs_replay(Logs *logs, const GPtrArray *rules, LogBatch batch);
void log_replay_free(LogReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogReplay, log_replay_free)

/* Of the rule at this index of the batch.  */
const LogFacts *log_replay_facts(const LogReplay *replay, unsigned index);

/* CauseShare: the reports that no rule of an audited batch matches, ordered as a rule's are. */
const GArray *log_replay_uncovered(const LogReplay *replay);
