/*
 * Rule files, read as their runtimes read them. A RuleFile keeps its bytes, and everything in it
 * points into them, so that reports can quote and repairs can edit. It owns all that it holds.
 */
#pragma once

#include "audit/checkout.h"
#include "audit/edits.h"
#include "audit/pattern.h"

/* A row for each tool whose files are audited. A file in audit/rules/ defines NAME_dialect. */
#define FOR_EACH_DIALECT(row)                                                                 \
    row(VALGRIND, valgrind) row(LSAN, lsan) row(ASAN, asan) row(TSAN, tsan) row(UBSAN, ubsan) \
        row(RTSAN, rtsan) row(NSAN, nsan) row(IGNORELIST, ignorelist)

#define NAME_TOOL(constant, name) TOOL_##constant,
typedef enum {
    TOOL_NONE,
    FOR_EACH_DIALECT(NAME_TOOL)
} Tool;

#define COUNT_TOOL(constant, name) TOOL_BEFORE_COUNT_##constant,
enum {
    TOOL_BEFORE_COUNT_NONE,
    FOR_EACH_DIALECT(COUNT_TOOL) TOOL_COUNT
};

/* What sets one tool's files apart. Ask this, and do not test for the tool. */
typedef struct {
    const char *id, *title;
    const char *options_variable;  /* in which suppressions= names the file; may be NULL */
    const char *host_variable;     /* whose options it reads before its own; may be NULL */
    const char *commands;          /* space-separated: that run a program under it; may be NULL */
    const char *defeating_options; /* space-separated: some values of these defeat its rules */
    const char *ctest_type;        /* its MEMORYCHECK_TYPE; may be NULL */
    const char *hook;       /* the function that returns a program's own rules; may be NULL */
    const char *file_words; /* space-separated: in the name of a file, they suggest the tool */
    bool has_blocks;        /* a rule is several lines, and its frames are a stack */
    /* The compiler reads it: names are mangled, and one that binaries lack may be inlined. */
    bool is_compile_time;

    /* Of its reports. */
    bool unwinds_in_allocator; /* by frame pointers, to the depth of malloc_context_size */
    bool reports_checks;       /* each is of one compiled-in check, and may have no stack */
    bool has_kindred_types;    /* one fault may be reported under another type in the next run */
    bool needs_interceptor;    /* a rule reaches a bad access only through one */
    bool looks_past_call; /* a rule meets the byte after the one shown, where inlining may end */

    const struct Grammar *grammar;
    const struct RuleType *types; /* where a rule is TYPE:PATTERN; else NULL */
} Dialect;

/* TOOL_NONE has one too, which refuses every line. */
const Dialect *tool_dialect(Tool tool);
bool tool_has_type(Tool tool, const char *name);

/* "lsan", as in --tool and reports; and "LSan", for sentences. */
const char *tool_id(Tool tool);
const char *tool_title(Tool tool);

/* TOOL_NONE if there is none. */
Tool tool_from_hook(const char *function);

/* The strings that a pattern meets. */
typedef enum {
    SEES_FUNCTION = 1 << 0,    /* as a symbolizer spells it */
    SEES_SOURCE = 1 << 1,      /* a source file's path */
    SEES_MODULE = 1 << 2,      /* an object's path as it was loaded */
    SEES_GLOBAL = 1 << 3,      /* a variable's symbol */
    SEES_STRAY = 1 << 4,       /* the same, but only where the unwinder has gone wrong */
    SEES_INTERCEPTOR = 1 << 5, /* the plain name of an intercepted function */
    SEES_ODR_NAME = 1 << 6,    /* a global's name in ASan's record of it */
    SEES_CHECK_FILE = 1 << 7,  /* the file name compiled into a UBSan check */
    SEES_TYPE_NAME = 1 << 8,   /* a mangled type, from its type_info */
    SEES_WHOLE_STACK = 1 << 9, /* every frame, the runtime's and the callers' too */
    SEES_OWN_FRAMES = 1 << 10, /* the sanitizer runtime's frames */

    SEES_FUN = 1 << 11, /* Valgrind's three */
    SEES_OBJ = 1 << 12,
    SEES_SRC = 1 << 13,
    SEES_HELGRIND = 1 << 14, /* that tool's wrappers */
    SEES_DRD = 1 << 15,

    SEES_IMPORT = 1 << 16, /* no runtime does: who calls a function */

    SEES_FRAME_NAMES = SEES_FUNCTION | SEES_SOURCE | SEES_MODULE,
} Sees;

/* "function, source file or library", for messages. */
const char *sees_description(unsigned sees);

typedef enum {
    FLAW_REFUSED, /* the runtime would refuse the file */
    FLAW_DEAD,    /* it would load the file and never use the rule */
    FLAW_FRAGILE, /* only some versions or tools would take the rule */
    FLAW_FOREIGN, /* only one for another system, or a later one than is known, could use it */
} FlawKind;

/* What the grammar alone shows to be wrong. */
typedef struct {
    FlawKind kind;
    Span span;
    char *message;
    const char *help; /* may be NULL */
    GArray *edits;    /* that mend it; may be NULL */
    bool is_safe;     /* the edits do not change what the rules mean */
    bool is_mendable; /* by a person, if not by edits: the rule must not be removed for it */
} Flaw;

typedef enum {
    FRAME_PATTERN,
    FRAME_FUN,
    FRAME_OBJ,
    FRAME_SRC,
    FRAME_ELLIPSIS
} FrameKind;

/* A frame line of a Valgrind rule, or the one FRAME_PATTERN of a sanitizer rule. */
typedef struct {
    FrameKind kind;
    char *pattern;        /* as the runtime keeps it; of src: without the line number */
    unsigned source_line; /* of src:, 0 for any */
    Span span;            /* all that follows the colon */
    Span line;            /* the line without the space around it */
    PatternSyntax syntax;

    /*
     * The pattern is not the text, but a glob for all that the text could match: wildcards stand
     * for a template's placeholders, or for alternatives. It can prove that nothing matches, but
     * says nothing of breadth, and no repair may be written from it.
     */
    bool is_widened;
} Frame;

/* A rule's id holds the values of these two, so they must never change. */
typedef enum {
    VALGRIND_MEMCHECK = 1 << 0,
    VALGRIND_HELGRIND = 1 << 1,
    VALGRIND_DRD = 1 << 2,
    VALGRIND_CORE = 1 << 3,
} ValgrindTool;

typedef enum {
    LEAK_DEFINITE = 1 << 0,
    LEAK_INDIRECT = 1 << 1,
    LEAK_POSSIBLE = 1 << 2,
    LEAK_REACHABLE = 1 << 3,
    LEAK_ALL = (1 << 4) - 1,
} LeakKind;

/* As a rule spells one ValgrindTool, and LeakKind bits: "Memcheck", "definite,possible". */
const char *valgrind_tool_name(unsigned tool);
const char *leak_kinds_text(unsigned kinds);

typedef struct RuleFile RuleFile;

/* A rule, or text that stands where one should and has a flaw. */
typedef struct {
    const RuleFile *file;
    Span span;  /* whole lines, with the last newline */
    char *name; /* a Valgrind rule's name; otherwise the text of the (first) line */
    unsigned name_line;
    char *type;            /* "leak", or a Valgrind kind such as "Leak"; "" if there is none */
    GArray *frames;        /* Frame */
    unsigned depth;        /* how many of them the runtime reads */
    GArray *flaws;         /* Flaw; may be NULL */
    const char *unchecked; /* why no binary can show whether it matches; its depth is then 0 */
    char *extra;       /* what else it must match: the line after Param, a section. May be NULL */
    bool is_qualified; /* a category, or the file's exceptions, take back part of what it matches */

    /* In a file that the build filters: the text that is kept only if the rule is. */
    Span branch;
    const char *condition; /* the innermost directive above it, also in C; or NULL. Interned */

    /* Valgrind only */
    unsigned valgrind_tools; /* ValgrindTool bits: those that would load it */
    unsigned leak_kinds;     /* LeakKind bits */
    Span extra_line;
} Rule;

enum {
    DEFAULT_NUM_CALLERS = 12,
    MOST_NUM_CALLERS = 500
};

/* Who reads a file. */
typedef struct {
    Tool tool;             /* TOOL_NONE: whoever its content is for */
    unsigned num_callers;  /* 0: the default */
    unsigned script_depth; /* the least that scripts run it at, which may be more; 0 if none do */
} RuleReading;

/* Whether the runtime can call the function that returns a program's rules. */
typedef enum {
    HOOK_CALLED, /* or nothing says otherwise, or the rules are in no hook */
    HOOK_MANGLED,
    HOOK_NOT_EXPORTED, /* and the runtime is a shared library */
    HOOK_UNCALLED,     /* the program's runtime has no such hook */
} HookState;

struct RuleFile {
    char *path; /* as given, for reports */
    char *text; /* with a NUL added; it may hold others */
    size_t length;
    RuleReading reading;   /* settled: the tool is TOOL_NONE only if nothing tells */
    GPtrArray *rules;      /* Rule *, in order */
    bool is_embedded;      /* the text is compiled into `path`, and cannot be edited */
    bool has_conditionals; /* #if and #endif, for a preprocessor */
    HookState hook_state;
    const char *declined; /* the tool that it is for, if that is not audited; no rules then */

    /* Where the text stands in a source file (literals.h); NULL for a plain rule file. */
    struct Literals *literals;
    GDestroyNotify free_literals;
};

/* Fails only if the file cannot be read or is a binary. A bad rule is a flaw, not an error. */
RuleFile *rule_file_load(const char *path, RuleReading reading, GError **error);

bool text_check_not_binary(const char *path, const char *text, size_t length, GError **error);

/* Copies `path` and `text`. */
RuleFile *rule_file_parse(const char *path, const char *text, size_t length, RuleReading reading);

void rule_file_free(RuleFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleFile, rule_file_free)

/* Does it begin with a "#!" line, other than that of an ignore list? */
bool text_opens_as_script(const char *text);

/* Is this what a rule file looks like, as against a script or prose? An empty text is. */
bool text_looks_like_rules(const char *text, size_t length);

/* What a search came upon. */
typedef struct {
    char *path;
    char *passed_over; /* why it is not to be audited, although it may hold rules; else NULL */
} FoundFile;

/* FoundFile: those in the list of `dir`, in its order. The caller frees. */
GArray *rule_files_search(const FileList *list, const char *dir);

/* The caller frees. */
char *rule_file_slice(const RuleFile *file, Span span);

/* The line that holds the start of `span`, without its line ending. */
Span rule_file_line(const RuleFile *file, Span span);

static inline const Frame *rule_frame(const Rule *rule, unsigned index)
{
    return &g_array_index(rule->frames, Frame, index);
}

/* Where a finding about the whole rule points: the line of its name, without the space around. */
Span rule_head(const Rule *rule);

/* "\r\n" or "\n", as the rule's first line ends, or else the line above it. */
const char *rule_newline(const Rule *rule);

bool rule_has_flaw(const Rule *rule, FlawKind kind);

/* The flaw is the rule's, and stays valid until its next one. */
Flaw *rule_add_flaw(Rule *rule, FlawKind kind, Span span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Is it about leaks, in either dialect? */
bool rule_is_leak(const Rule *rule);

/*
 * What the rule means, apart from its name, layout and place. A rule's id is a digest of this text,
 * and users store ids, so it must never change. The caller frees.
 */
char *rule_meaning(const Rule *rule);

/* ---- Questions for the rule's dialect ---- */

static inline const Dialect *rule_dialect(const Rule *rule)
{
    return tool_dialect(rule->file->reading.tool);
}

static inline Pattern frame_pattern(const Frame *frame)
{
    return (Pattern){frame->syntax, frame->pattern};
}

/* Sees bits; 0 for "...". */
unsigned frame_sees(const Rule *rule, const Frame *frame);

/* Their frames apart, is `wide` tried on all that `narrow` is, so that it can take its place? */
bool rule_kind_covers(const Rule *wide, const Rule *narrow);

/* Do older runtimes refuse its type? */
bool rule_has_newer_type(const Rule *rule);

/* Does the runtime kill a process in which the rule matches two modules? */
bool rule_allows_one_module(const Rule *rule);

/* Does the runtime's list of used rules, where it prints one, take in rules of this type? */
bool rule_is_listed_when_used(const Rule *rule);

/* What that list calls the rule, which must have a frame. It is the rule's own string. */
const char *rule_logged_name(const Rule *rule);

/* Is this line for the preprocessor or the template engine that the file goes through? */
bool line_is_directive(const RuleFile *file, const char *line);

/* Is this text of a comment, without its '#', a rule that was switched off, or an end of one? */
bool comment_is_switched_off_rule(const RuleFile *file, const char *comment);
