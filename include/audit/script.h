/*
 * A script, read into the runs of tools that it makes. Nothing of it is executed. A value is exact,
 * or has a mark where it is not.
 *
 * Values and runs belong to the script, and last for one pass over it.
 */
#pragma once

#include "audit/wiring.h"
#include "audit/words.h"

#include <string.h>

#define MARK_UNKNOWN "\001"        /* text that cannot be worked out */
#define MARK_SCRIPT_DIR "\002"     /* the folder of the script itself */
#define MARK_CHECKOUT "\003"       /* the top of the checkout */
#define MARK_SOURCE_DIR "\004"     /* the top of a project at or above the script */
#define MARK_SOME_DIR "\005"       /* where the script is started or included, in the checkout */
#define MARK_BUILD_DIR "\006"      /* where a build system runs its commands */
#define MARK_RUNFILES "\016"       /* where Bazel runs a test */
#define MARK_NO_WORKSPACE "\017"   /* github.workspace, where it is empty */
#define MARK_HOST_WORKSPACE "\020" /* github.workspace, where it is outside the job's container */
#define MARK_ITEM "\037"           /* between the items of a list */
#define LOST_WORKSPACE_MARKS MARK_NO_WORKSPACE MARK_HOST_WORKSPACE
#define FOLDER_MARKS                                                                         \
    MARK_SCRIPT_DIR MARK_CHECKOUT MARK_SOURCE_DIR MARK_SOME_DIR MARK_BUILD_DIR MARK_RUNFILES \
        LOST_WORKSPACE_MARKS
#define ALL_MARKS MARK_UNKNOWN FOLDER_MARKS MARK_ITEM

#define NAME_BYTES G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"
#define BLANKS " \t\n"

typedef struct Script Script;

typedef enum {
    SYNTAX_IS_GENERATED = 1 << 0,    /* on this machine, by a build system */
    SYNTAX_RUNS_ELSEWHERE = 1 << 1,  /* on a machine of a CI service */
    SYNTAX_IS_FOREIGN = 1 << 2,      /* the reader is of another language, so all is in doubt */
    SYNTAX_HAS_BRACKETS = 1 << 3,    /* a statement goes on while a bracket is open */
    SYNTAX_HAS_SHELL_LINES = 1 << 4, /* a command goes on after a backslash */
    SYNTAX_KEEPS_LONE_CR = 1 << 5,   /* its tool takes a carriage return alone for no line's end */
    SYNTAX_KEEPS_CRLF = 1 << 6,      /* nor for a part of one */
    SYNTAX_IS_MAKE = 1 << 7,         /* another file may include it by its path */
    SYNTAX_IS_PROGRAM = 1 << 8,      /* another file may source or copy it */
} SyntaxTrait;

typedef struct {
    const char *names; /* globs for the file's name, with spaces between */
    void (*read)(Script *script, const char *text);
    unsigned traits; /* SyntaxTrait bits */
} Syntax;

/* By the file's name, or else by its first line, if `text` is given; NULL if neither tells. */
const Syntax *syntax_of(const char *path, const char *text);

/* ---- The files around a script (neighbours.c) ---- */

/* The files below a folder. They are listed and read on first use. */
typedef struct {
    Project *project; /* borrowed; with none, no file is listed */
    char *root;       /* absolute */
    GPtrArray *files;
    GArray *scripts;
    GHashTable *doers;    /* a deed with its word, to the paths of the first scripts that do it */
    unsigned num_callers; /* the least of those scripts that were read; as in Script */
    bool has_gaps;        /* some of those could not be listed or read */
} Neighbours;

typedef struct {
    const char *path; /* absolute */
    char *text;       /* NULL if it cannot be read */
    bool is_vendored;
} ScriptFile;

Neighbours *neighbours_new(Project *project, const char *root);
void neighbours_free(Neighbours *neighbours);

/* Absolute paths (char *), in order. */
const GPtrArray *neighbours_files(Neighbours *neighbours);

/* ScriptFile: the scripts and the build files. */
const GArray *neighbours_scripts(Neighbours *neighbours);

/* Those that hold `word`, without keeping all the others in memory. The caller frees. */
GArray *neighbours_scripts_holding(const Neighbours *neighbours, const char *word);

/* NULL unless it is a regular file of text, and small enough to be typed. The caller frees. */
char *typed_text_read(const char *path);

/* Does a line that is no comment hold `word`, and match `regex`, which may be NULL? */
bool text_says(const char *text, const char *word, const char *regex);

/* What another script may do with a word. It is a ground for doubt, since that one is not read. */
typedef enum {
    DEED_NAMES,
    DEED_MAKES,
    DEED_BUILDS,
    DEED_IGNORES,
    DEED_MOVES,
    DEED_INCLUDES,
    DEED_SETS,
    DEED_EXPANDS,
    DEED_BRINGS_TO_RUNFILES,
    DEED_GIVES_TO_VALGRIND,
    DEED_GIVES_TO_TESTS,
    DEED_INCLUDES_MODULE,
} Deed;

/* How many other scripts seem to do it: none, one, or 2 for more. */
unsigned others_doing(const Script *script, Deed deed, const char *word);

/* ---- Runs ---- */

typedef enum {
    RUN_OF_SANITIZER,  /* `options` is its variable's text */
    RUN_OF_VALGRIND,   /* its arguments, as a list */
    RUN_WITH_RULES,    /* a rule file's path; the tool is not known */
    RUN_OF_COMPILER,   /* an ignore list's path */
    RUN_WITH_PRELOADS, /* LD_PRELOAD's text */
    RUN_OF_MORE_TESTS, /* the path of a further generated list of tests */
    RUN_SPOILT,        /* the script's own syntax has a fault */
} RunKind;

/* How much of a run the text shows. */
typedef enum {
    EXTENT_GUESSED, /* an option, of a tool that the text does not name */
    EXTENT_PART,    /* the tool and some of its options */
    EXTENT_WHOLE,   /* a command, with all its arguments */
} RunExtent;

typedef struct {
    RunKind kind;
    Tool tool; /* TOOL_NONE if it is not known */
    RunExtent extent;
    const char *options, *folder;
    unsigned line;

    /* These may be NULL. */
    const char *defaults; /* what the tool reads first: ASAN_OPTIONS or VALGRIND_OPTS */
    const char *replaced; /* options that these overwrite before any use */
    const char *program;  /* that gets a sanitizer's options */
    const char *output;   /* the file that it prints into; MARK_UNKNOWN if the script takes that */
    const WiringFault *fault; /* of RUN_SPOILT */

    bool may_move;     /* the tool may start in another folder than `folder` */
    bool is_inherited; /* the options were set for all commands, not for this one */
    bool drops_status; /* `|| true` follows */
    bool is_chosen;    /* its values depend on a branch that it does not stand in */
    bool is_doubtful;  /* it may never happen, or be no command at all */
} ToolRun;

/* ---- The script (script.c) ---- */

/* What its statements do to a name, wherever they stand. Files go by their base names. */
typedef enum {
    SCRIPT_SETS,     /* a variable */
    SCRIPT_RESETS,   /* the same, more than once */
    SCRIPT_MAY_SET,  /* the same, in a way or at a time that is not followed */
    SCRIPT_USES,     /* the same, in a command */
    SCRIPT_RESPELLS, /* NAME=$(NAME), in Make */
    SCRIPT_DEFINES,  /* a function */
    SCRIPT_HANDLES,  /* a file, which a command may read, write or test for */
    SCRIPT_WRITES,   /* a file */
    SCRIPT_MAY_MAKE, /* a file, by a step of a build or an action */
    SCRIPT_SPELLS,   /* a file, in a value that no choice has a part in */
    SCRIPT_SKIPS_IN, /* a nest of loops, by its number: some rounds may end early */
    SCRIPT_CARRIES,  /* a variable, after the line of a loop whose rounds change it */
    SCRIPT_ACT_COUNT
} ScriptAct;

struct Script {
    char *path, *dir; /* absolute */
    const char *name;
    char *text;       /* with the lines that an editor shows */
    GPtrArray *lines; /* where each begins in the text */
    const Syntax *syntax;
    ScriptOrigin origin;
    Neighbours *neighbours;
    struct WiringDraft *draft; /* the caller's */

    /* Pass 0 only learns these. Each later one takes other branches. */
    unsigned pass, last_pass;
    GHashTable *acts[SCRIPT_ACT_COUNT];
    unsigned num_callers; /* the least that it gives apart from a rule file; 0 for none */
    unsigned ctest_line;  /* of its last include(CTest); 0 for none */
    bool names_rules;     /* in some run */
    bool changes_folder;
    bool moves_tests;      /* it gives a test a folder of its own */
    bool takes_output;     /* of a group of commands, a function or a test */
    bool searches_unknown; /* it looks into files whose names are not known */
    bool has_withheld;     /* as in Wiring */
    size_t spent_in_all;

    /* Of one pass. */
    GArray *runs; /* ToolRun */
    GStringChunk *values;
    GPtrArray *owned; /* of script_keep() */
    size_t spent;     /* bytes of values */
    unsigned line;    /* of the statement that is being read or checked */
    unsigned nesting; /* of readers within readers */
    bool is_cut;      /* a limit was reached */

    /* The readers' own. */
    struct ScriptBranch *branch;     /* that the statement stands in */
    const struct ScriptBranch *need; /* of the statement; see BranchNeed */
    unsigned open_loops, loop_nests; /* the second counts those that stand in no other */
    unsigned commands;               /* how many have been run */
    unsigned include_line;           /* of the last statement that reads another file in */
    const char *output; /* as in ToolRun; a block's end puts back the one from before it */
    bool drops_status;  /* as in ToolRun */
    GArray *passed_on;  /* Variable: what a workflow's step leaves for the next */
};

/* Borrows `neighbours`. */
Script *script_new(const char *path, const char *text, ScriptOrigin origin, Neighbours *neighbours);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/* Fills `runs` anew, by other branches. False once all have been taken. */
bool script_read_next(Script *script);

bool script_does(const Script *script, ScriptAct act, const char *name);

static inline bool script_touches(const Script *script, const char *name)
{
    return script_does(script, SCRIPT_HANDLES, name) || script_does(script, SCRIPT_WRITES, name);
}

/* Does the absolute `path` lie in the script's checkout, by its spelling? */
static inline bool is_in_checkout(const Script *script, const char *path)
{
    return path_is_within(path, script->neighbours->root);
}

/* ---- Values (values.c). One that would be too long is MARK_UNKNOWN. ---- */

const char *value_new(Script *script, const char *start, size_t length);
const char *value_printf(Script *script, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *value_replace(Script *script, const char *value, const char *old, const char *new);

/* `regex` is a constant. */
const char *value_substitute(Script *script, const char *value, const char *regex, const char *new);

/* Frees `text`. */
const char *value_take(Script *script, char *text);

/* Up to the first of the bytes `ends`. */
const char *value_before(Script *script, const char *text, const char *ends);

/* An array of values, which ends with NULL. */
typedef const char *const *Words;

/* The pieces that are not empty. */
Words value_split(Script *script, const char *value, const char *separators);
Words value_items(Script *script, const char *list);
const char *value_join(Script *script, Words words, const char *separator);
const char *items_add(Script *script, const char *list, const char *item);

/* Of `values` (const char *), to which it adds the NULL. */
Words words_of(Script *script, GPtrArray *values);

static inline bool value_is_known(const char *value)
{
    return !strchr(value, *MARK_UNKNOWN);
}

bool value_is_absolute(const char *path);
const char *value_dirname(Script *script, const char *path);
const char *value_join_path(Script *script, const char *folder, const char *path);

/* Of a --num-callers; 0 if the text has none. The second finds the last such option. */
unsigned depth_of_value(const char *value);
unsigned depth_given(const char *text);

/* The lower of two, where 0 stands for none. */
static inline unsigned least_depth(unsigned a, unsigned b)
{
    return MIN(a ?: b, b ?: a);
}

/* A copy that lasts for this pass. */
void *script_keep(Script *script, const void *data, size_t size);

/* Counts bytes that were made or copied, and cuts a script that takes too many. */
void script_spend(Script *script, size_t bytes);

/* Counts a search of the whole checkout. False once there have been too many. */
bool script_search(Script *script);

/* Around each step of a recursion. If the first is false, the script is cut: skip the second. */
bool script_enter(Script *script);
void script_leave(Script *script);
