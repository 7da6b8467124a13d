/* How rules reach their runtimes: through scripts, or compiled into a program. Nothing is run. */
#pragma once

#include "audit/checkout.h"
#include "audit/rules.h"
#include "symtab/scope.h"

/* What can go wrong between a script and a tool. After each: what its operands hold. */
typedef enum {
    /* Paths. `text` is the path, unless more is said. */
    TRAP_MISSING_RULES,
    TRAP_MISSING_OPTIONS, /* of include= */
    TRAP_MISSING_PRELOAD,
    TRAP_NOT_A_FILE,
    TRAP_NOT_RULES,           /* a binary, or a file that cannot be read */
    TRAP_NOT_A_LIBRARY,       /* and it is preloaded */
    TRAP_WRONG_FOLDER,        /* other: the folder that the command runs in */
    TRAP_UNBUILT_FOLDER,      /* likewise, but only a build makes that folder */
    TRAP_AUTOMAKE_FOLDER,     /* the file is among the sources, the command in the build folder */
    TRAP_BUILD_FOLDER,        /* likewise, under CMake or Meson */
    TRAP_NOT_IN_RUNFILES,     /* no Bazel target brings the file along */
    TRAP_EMPTY_IN_MATRIX,     /* text: what is left of the path */
    TRAP_NOT_IN_CONTAINER,    /* the path begins with the host's workspace */
    TRAP_NOT_IN_MATRIX,       /* text: a matrix.KEY that has no value */
    TRAP_UNEXPANDED,          /* the path holds a variable that nothing expands */
    TRAP_SEPARATOR_IN_FOLDER, /* which a variable brings into a sanitizer's options */

    /* The grammar of options. `text` is the piece at fault. */
    TRAP_NOT_AN_OPTION, /* other: all the options */
    TRAP_OPEN_QUOTE,
    TRAP_SEMICOLON,
    TRAP_UNKNOWN_OPTION,
    TRAP_QUOTED_OPTION, /* a quote has become a part of its name */
    TRAP_SILENCED,      /* text: the file that is never read; other: the one that is */
    TRAP_SPLIT,         /* other: the argument that it was parted from */
    TRAP_UNSPLIT,       /* several options in one argument */
    TRAP_NO_EQUALS_SIGN,
    TRAP_QUOTED_PATH,
    TRAP_EMPTY_PATH,
    TRAP_AFTER_PROGRAM,    /* other: the program */
    TRAP_JOINED_VARIABLES, /* in one item of a test's ENVIRONMENT */
    TRAP_NOT_A_PROPERTY,   /* of set_tests_properties() */

    /* The wrong reader. `text` is the file, and `files_tool` the tool that it is for. */
    TRAP_WRONG_TOOL,
    TRAP_GIVEN_TO_COMPILER,

    /* CTest. `text` is the variable. */
    TRAP_SET_AFTER_CTEST,
    TRAP_CACHED_AFTER_CTEST,
    TRAP_DROPPED_BY_CTEST,
    TRAP_DASHBOARD_VARIABLE,

    /* Options that defeat the rules. `text` is the option, if one is given; `other` the file. */
    TRAP_NO_SYMBOLS,
    TRAP_NO_STACKS,
    TRAP_NO_LEAK_SEARCH,
    TRAP_NO_REPORTS,
    TRAP_NO_RULE_FOR_TOOL,
    TRAP_EXITS_WITH_ZERO,
    TRAP_NO_LEAK_IS_ERROR,
    TRAP_NO_ERROR_EXITCODE,
    TRAP_NO_FULL_LEAK_CHECK,

    /* How the script was saved. */
    TRAP_CARRIAGE_RETURN,
    TRAP_SPACE_AFTER_BACKSLASH,
    TRAP_NO_BREAK_SPACE,

    /* What cannot be told; these come last. */
    TRAP_UNKNOWN_RULES,   /* other: the command, as written */
    TRAP_UNKNOWN_PRELOAD, /* likewise */
    TRAP_WRITTEN_RULES,   /* the path of a file that only a script or a build writes */
    TRAP_OTHER_MACHINE,   /* a path outside the checkout */
    TRAP_PERHAPS_MISSING, /* a path that the script may never use */
    TRAP_UNNAMED,         /* of a rule file, not of a script */
    TRAP_TAB_IN_YAML,     /* so the structure of the file is in doubt */
    TRAP_NOT_YAML,
    TRAP_CUT_SHORT, /* the script is past a limit of the reader's */
} Trap;
enum {
    TRAP_COUNT = TRAP_CUT_SHORT + 1
};

static inline bool trap_is_certain(Trap trap)
{
    return trap < TRAP_UNKNOWN_RULES;
}

/* Its strings are borrowed: from the script while that is read, and then from the Wiring. */
typedef struct {
    Trap trap;
    const char *text, *other; /* see Trap; either may be NULL */
    Tool tool, files_tool;    /* `tool` is the one that is run, if it is known */
    const char *subject;      /* what a baseline knows it by; users store these */
    const char *unless;       /* a fact that voids the fault, wherever it is found; may be NULL */
    const char *namesake;     /* a rule file that the path was perhaps meant for; may be NULL */
    unsigned line;
} WiringFault;

/* A rule file that a script hands to a tool. */
typedef struct {
    const char *path;
    RuleReading reading;
} WiredFile;

/* What one file shows. Owns all that it holds. */
typedef struct {
    char *path;
    GArray *files; /* WiredFile: those that are there, once for each depth that they are used at */
    GPtrArray *preloads; /* char *: likewise */
    GPtrArray *parts;    /* char *: the further files of a generated list of tests */
    GPtrArray *included; /* char *: the files that include= had a sanitizer read */
    GArray *faults;      /* WiringFault, by line */
    bool has_withheld;   /* some faults, since the script was only found and not named */
    GStringChunk *strings;
} Wiring;

/* Remembers what is in the checkouts that scripts belong to. */
typedef struct WiringReader WiringReader;

/* `sysroot` is where preloaded libraries are looked for; it may be NULL. Both are borrowed. */
WiringReader *wiring_reader_new(Project *project, const char *sysroot);
void wiring_reader_free(WiringReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WiringReader, wiring_reader_free)

/* Is it a script, a build file, a workflow or a .valgrindrc, rather than rules? */
bool text_is_script(const char *path, const char *text, size_t length);

typedef enum {
    SCRIPT_NAMED, /* by the user, so it is taken to run on this machine */
    SCRIPT_FOUND, /* by a search */
} ScriptOrigin;

Wiring *wiring_read(WiringReader *reader, const char *path, const char *text, ScriptOrigin origin);
void wiring_free(Wiring *wiring);

/* The paths (char *) of the scripts below `dir` that speak of rules, in order. The caller frees. */
GPtrArray *wiring_find_scripts(WiringReader *reader, const char *dir);

/*
 * The least --num-callers at which Valgrind may be run with the rule file: by the scripts that were
 * read or that the project has, by a .valgrindrc beside the file, here or at home, or by
 * $VALGRIND_OPTS. 0 if none gives one; those from `known` up may be missed. The project must have
 * all its roots.
 */
unsigned wiring_least_depth(WiringReader *reader, const char *path, unsigned known);

/*
 * Appends to `wirings` a TRAP_UNNAMED for each of the rule files `paths` (char *) that nothing in
 * the checkout `dir` names. It appends nothing if `dir` is only a part of a checkout.
 */
void wiring_find_unnamed(WiringReader *reader, const char *dir, const GPtrArray *paths,
                         GPtrArray *wirings);

/*
 * Appends to `files` (RuleFile *) what __lsan_default_suppressions() and its siblings return in
 * each --bin, and to `warnings` (char *) where that cannot be worked out.
 */
void find_embedded_rules(const Scope *scope, GPtrArray *files, GPtrArray *warnings);
