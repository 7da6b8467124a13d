/*
 * Rule files, read as their runtimes read them. A RuleFile keeps its bytes, and everything in it
 * points into them, so that reports can quote and repairs can edit. It owns all that it holds.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    TOOL_NONE,
    TOOL_VALGRIND,
    TOOL_LSAN,
    TOOL_ASAN,
    TOOL_TSAN,
    TOOL_UBSAN
} Tool;
enum {
    TOOL_COUNT = TOOL_UBSAN + 1
};

/* "lsan", as in --tool and reports; and "LSan", for sentences. */
const char *tool_id(Tool tool);
const char *tool_title(Tool tool);
Tool tool_from_id(const char *id);

/* Byte offsets into a file, and the line of `start`, counted from 1. */
typedef struct {
    size_t start, end;
    unsigned line;
} Span;

/* Puts `text` in the place of the bytes from `start` to `end`. */
typedef struct {
    size_t start, end;
    char *text;
} Edit;

/* Appends to an array of Edit, which is made on first use and owns its copy of `text`. */
void edits_add(GArray **edits, size_t start, size_t end, const char *text);

typedef enum {
    FLAW_REFUSED, /* the runtime would refuse the file */
    FLAW_DEAD,    /* it would load the file and never use the rule */
    FLAW_FRAGILE, /* only some versions or tools would take the rule */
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
} Frame;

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

typedef struct RuleFile RuleFile;

/* A rule, or text that stands where one should and has a flaw. */
typedef struct {
    const RuleFile *file;
    Span span;  /* whole lines, with the last newline */
    char *name; /* a Valgrind rule's name; otherwise the text of the (first) line */
    unsigned name_line;
    char *type;     /* "leak", or a Valgrind kind such as "Leak"; "" if there is none */
    GArray *frames; /* Frame */
    unsigned depth; /* how many of them the runtime reads */
    GArray *flaws;  /* Flaw; may be NULL */

    /* Valgrind only */
    unsigned valgrind_tools; /* ValgrindTool bits: those that would load it */
    unsigned leak_kinds;     /* LeakKind bits */
    char *extra;             /* the line after Param or FishyValue; may be NULL */
} Rule;

enum {
    DEFAULT_NUM_CALLERS = 12,
    MOST_NUM_CALLERS = 500
};

/* Who reads a file. */
typedef struct {
    Tool tool;            /* TOOL_NONE: whoever its content is for */
    unsigned num_callers; /* 0: the default */
} RuleReading;

struct RuleFile {
    char *path; /* as given, for reports */
    char *text; /* with a NUL added; it may hold others */
    size_t length;
    RuleReading reading; /* settled: the tool is TOOL_NONE only if nothing tells */
    GPtrArray *rules;    /* Rule *, in order */
    bool is_embedded;    /* the text is compiled into `path`, and cannot be edited */
};

/* Fails only if the file cannot be read or is a binary. A bad rule is a flaw, not an error. */
RuleFile *rule_file_load(const char *path, RuleReading reading, GError **error);

bool text_check_not_binary(const char *path, const char *text, size_t length, GError **error);

/* Copies `path` and `text`. */
RuleFile *rule_file_parse(const char *path, const char *text, size_t length, RuleReading reading);

void rule_file_free(RuleFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleFile, rule_file_free)

/* Is this what a rule file looks like, as against a script or prose? An empty text is. */
bool text_looks_like_rules(const char *text, size_t length);

/* Appends the paths (char *) of the rule files below `dir`, in a fixed order. */
bool rule_files_find(const char *dir, GPtrArray *paths, GError **error);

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

bool rule_has_flaw(const Rule *rule, FlawKind kind);

/* Is it about leaks, in either dialect? */
bool rule_is_leak(const Rule *rule);

/* What the rule means, apart from its name, layout and place. The caller frees. */
char *rule_meaning(const Rule *rule);
