/* What Valgrind and the sanitizers call a frame, and what is known of the code on their stacks. */
#pragma once

#include "audit/rules.h"
#include "symtab/demangle.h"
#include "symtab/reader.h"

/* ---- Slips: patterns that do not say what their author meant ---- */

typedef struct {
    const char *cause; /* NULL if there is no slip */
    char *intended;    /* the pattern that was meant; may be NULL. Owned */
    char *comment;     /* what was meant as a comment; may be NULL. Owned */
    bool is_certain;   /* nothing could match; otherwise a rare name might */
} Slip;

Slip slip_find(const Frame *frame, unsigned sees);
void slip_clear(Slip *slip);

/* ---- The sanitizers' spellings ---- */

/* Who shows a name in a given spelling. */
typedef enum {
    SHOWN_LIBBACKTRACE = 1 << 0,
    SHOWN_LLVM_14 = 1 << 1,
    SHOWN_LLVM_19 = 1 << 2,
    SHOWN_ADDR2LINE = 1 << 3,
    SHOWN_BY_OPTION = 1 << 4, /* demangle=0, --functions=short, --basenames */
    SHOWN_PERHAPS = 1 << 5,   /* in a spelling that cannot be worked out here */
    SHOWN_BY_LOADER = 1 << 6, /* if the library is loaded by a relative or roundabout path */
    SHOWN_BY_CHANCE = 1 << 7, /* through a false frame */

    SHOWN_LLVM = SHOWN_LLVM_14 | SHOWN_LLVM_19,
    SHOWN_ALWAYS = SHOWN_LIBBACKTRACE | SHOWN_LLVM,
} Shown;

/* One symbol in all its spellings, worked out when first needed. Reusable; one per thread. */
typedef struct {
    const char *raw;
    bool is_spelt, is_respelt;
    Demangled how;
    GString *gnu, *llvm_14, *llvm_19;
} Spellings;

void spellings_set(Spellings *spellings, const char *symbol);
void spellings_clear(Spellings *spellings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spellings, spellings_clear)

/*
 * The Shown bits of the spellings that match; `*shown` is one of them, until the next set. A glob
 * is an ignore list's, and meets the mangled name alone.
 */
unsigned spellings_match(Spellings *spellings, Pattern pattern, const char **shown);

/* Words that a mangled name must hold if any spelling of it matches. The caller frees. */
char **spelling_tokens(Pattern pattern);

/* The pattern rewritten to match under every symbolizer; NULL if it is as good as it gets. */
char *spelling_portable(const char *pattern);

/* ---- Valgrind's names ---- */

/* Can Valgrind name a frame after this symbol at all? */
bool valgrind_reads_symbol(const Symbol *symbol);

/*
 * The alias that Valgrind shows in place of `symbol`; NULL if it may show `symbol` itself.
 * `aliases` is from reader_aliases(); only those in `tables` (SymbolTable bits) count.
 */
const Symbol *valgrind_preferred_alias(const Symbol *symbol, const GArray *aliases,
                                       unsigned tables);

/* What the symbols of a program's own wrappers and replacements begin with; NULL-terminated. */
extern const char *const valgrind_redirection_marks[];

/* The function, or glob, that such a symbol stands in for; NULL for another. The caller frees. */
char *valgrind_redirected_name(const char *symbol);

/* Is it a leak rule whose top frame could only be a function that makes a client request? */
bool leak_top_is_no_allocator(const Rule *rule);

/* Does the pattern match the lazy binder? Valgrind may lose its way there, and invent what follows.
 */
bool valgrind_frame_is_binder(Pattern pattern);

/* Does the pattern match a frame that may stand above any function, as the lazy binder's does? */
bool valgrind_frame_needs_no_call(Pattern pattern);

/* Is its address put on stacks as a return address, below functions that it never called? */
bool function_is_planted(const char *name);

/* Does this function end in a jump down the stack, where others would make a tail call? */
bool function_leaves_stack(const char *name);

/* The instructions that open a client request; NULL for a machine whose are not known here. */
const uint8_t *valgrind_request_preamble(const Object *object, size_t *length);

/* ---- Frames that the runtimes add, which are in no audited tree ---- */

typedef enum {
    OWN_OTHER,       /* may call anything, and be called from anywhere */
    OWN_ALLOCATOR,   /* stands in for a function that allocates, and calls none of the program's */
    OWN_REPLACEMENT, /* likewise for any other function */
} OwnKind;

typedef struct {
    const char *name;
    unsigned needs; /* Sees bits, all of which a pattern must have to meet it */
    const char *what;
    OwnKind kind;
} OwnFrame;

/* Each list ends in a frame without a name, and lives as long as the process. */
const OwnFrame *valgrind_own_frames(void);
extern const OwnFrame sanitizer_own_frames[]; /* a scope that holds the real runtime has these */
extern const OwnFrame fileless_frames[];

/* For names too many or too varied to list: what the pattern names, or NULL. */
const char *valgrind_own_family(Pattern pattern, unsigned sees);
const char *sanitizer_own_family(Pattern pattern, unsigned sees);

/* What the runtimes put before the name of an intercepted function; NULL-terminated. */
extern const char *const interceptor_prefixes[];

const char *without_interceptor_prefix(const char *name);

/* Of a function of the runtime's that a report shows without that prefix: does it intercept one? */
bool runtime_function_is_interceptor(const char *name);

/* ---- The libraries of the system and of the tools ---- */

typedef enum {
    SYSTEM_LOADER = 1 << 0,
    SYSTEM_CODE = 1 << 1, /* of C and C++. The sanitizers may intercept all that these export */
    SANITIZER_RUNTIME = 1 << 2,
    VALGRIND_PRELOAD = 1 << 3,

    SYSTEM_LIBRARY = SYSTEM_LOADER | SYSTEM_CODE,
} LibraryKind;

/* By its soname or its file's name. `kinds` holds LibraryKind bits. */
bool library_is(const char *name, unsigned kinds);

static inline bool is_system_library(const Object *object)
{
    return library_is(object->name, SYSTEM_LIBRARY);
}

/* ---- What depends on how a program was built ---- */

/* The functions that instrumented code calls for some types of rule. */
typedef struct {
    const char *types;  /* space-separated */
    const char *prefix; /* of all that sanitizer's */
    const char *stems;  /* space-separated: what follows it in those that may ignore rules */
} CheckHandlers;

/* NULL unless the rule can match only code that holds a sanitizer's checks. */
const CheckHandlers *checks_for_rule(const Rule *rule);

#define UNKNOWN_MODULE "<unknown module>"

/* A string that only the runtimes that can use the rule hold; NULL if all of them can. */
const char *word_of_newer_runtimes(const Rule *rule);

/* Is it one that ASan's instrumentation calls, and under which no block is ever allocated? */
bool function_is_asan_check(const char *name);

/* ---- Code that is on the stacks of other people's reports ---- */

typedef enum {
    ROLE_ENTRY,      /* every report of a kind begins here, as a leak does in malloc */
    ROLE_WRAPPER,    /* an allocator built on another */
    ROLE_BOTTOM,     /* below nearly every stack */
    ROLE_DISPATCHER, /* calls code that is not its own */
} Role;

typedef struct {
    const char *name;
    Role role;
    unsigned needs;           /* one of these Sees bits */
    const char *types;        /* of rule, space-separated; NULL for all that see a whole stack */
    const char *reason;       /* completes "hides ..." */
    const char *const *forms; /* of a library: globs for its file in all versions; may be NULL */
    bool is_mild;             /* what it hides is never worse than a block that is possibly lost */
    /* Its words are common ones, so only a pattern that holds all of the name can mean it. */
    bool is_named_whole;
} KnownCode;

/* A project's own, from its configuration. NULL-terminated lists; each may be NULL. */
typedef struct {
    char **allocators, **dispatchers;
} ProjectCode;

/* The role of a function of exactly this name on the stack of a leak; false if it has none. */
bool known_function_role(const char *name, const ProjectCode *project, Role *role);

/* Finds the gravest that the frame matches. The strings of `known` are static or the project's. */
bool known_code_find(const Rule *rule, const Frame *frame, const ProjectCode *project,
                     KnownCode *known);

/* Likewise for a library that the rule is known to match, by the name of its file. */
bool known_library_find(const Rule *rule, const char *file, KnownCode *known);

/* The allocators that are built on another, and the project's. The caller frees the list alone. */
const char **known_wrappers(const ProjectCode *project);
