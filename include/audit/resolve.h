/*
 * Puts the rules' patterns to the objects, in rounds. A round streams the objects past its
 * lookups, one per worker, and keeps only the answers: there is no index of symbols.
 */
#pragma once

#include "audit/runtime.h"

typedef enum {
    HIT_MODULE,
    HIT_FUNCTION, /* a symbol, or DWARF's name for a function that is not inlined */
    HIT_INLINED,
    HIT_SOURCE,
    HIT_GLOBAL,
    HIT_RECORD,  /* a string that the compiler recorded for the sanitizer */
    HIT_RUNTIME, /* a frame that the runtime adds; may have no object */
    HIT_IMPORT,
    HIT_SHADOWED, /* no match: the name is there, but the runtime never shows it so */
} HitKind;

/* Where in the name the pattern fell. */
typedef enum {
    FIT_NAME,        /* at the start of a word; of a path, in its last component */
    FIT_INSIDE_WORD, /* with both its ends inside a word, as realloc does in preallocate */
    FIT_MID_WORD,    /* with its start inside a word */
    FIT_DIRECTORY,   /* in a path's directories alone */
    FIT_BUILD_ROOT,  /* in the directory where all was compiled, or where all is installed */
} Fit;

typedef struct {
    const Object *object;
    char *name;             /* as the runtime would show it */
    char *detail;           /* why it is shadowed, what a runtime frame is, or an inlined
                               function's symbol; may be NULL */
    char *instead;          /* of HIT_SHADOWED: the pattern that would match; may be NULL */
    uint64_t address, size; /* of a symbol; else 0 */
} Hit;

typedef struct {
    HitKind kind;
    Fit fit;
    unsigned count;
    GArray *examples; /* Hit: the shortest few names, in an order that no thread decides */
    GArray *objects;  /* unsigned: the indexes of those that hold the hits, ascending */
} HitGroup;

/*
 * DWARF is searched only while it could change a finding, unless the lookup wants all. So
 * "no match" is final, but the matches of a pattern that has some may not be all that there are.
 */
typedef struct {
    unsigned count;              /* of matches */
    unsigned shown;              /* Shown bits of all matches together; SHOWN_ALWAYS for Valgrind */
    unsigned own_kinds;          /* a bit for each OwnKind among the runtime's frames that match */
    bool is_exported;            /* some match is in a .dynsym */
    bool needs_debug_file;       /* every match is known only through a separate debug file */
    bool shadowed_by_debug_file; /* it would match if a debug file were not installed */
    GArray *groups;              /* HitGroup, by kind and fit; may be NULL */
    GArray *objects; /* unsigned: the indexes of those that match, ascending; may be NULL */

    /* Of the symbols that match, the most bytes that one has before a clone's suffix or a version.
     */
    size_t longest_stem;
    /*
     * The shortest source, other than a header, that matches by its own name in a requested object
     * whose path does not. It may have no name.
     */
    Hit foreign_source;
    /* Of an ignore list's entry: the first object whose GPU code is packed. May be NULL. */
    const Object *packed_device_code;
} Answer;

/* NULL if there is none. */
const HitGroup *answer_group(const Answer *answer, HitKind kind, Fit fit);

/* The match that best stands for all; NULL if there is none. `kind` may be NULL. */
const Hit *answer_example(const Answer *answer, HitKind *kind);

/* Is the object among those that match? */
bool answer_holds(const Answer *answer, const Object *object);

/* For any `objects` of an answer or a group: sorted indices into the scope, or NULL for none. */
bool index_set_holds(const GArray *set, unsigned index);

/* Adds to such a set, which is made on first use. */
void index_set_add(GArray **set, unsigned index);

/* Adds all of `more`, which may be NULL. */
void index_set_add_all(GArray **set, const GArray *more);

/* Of several objects, the one that is kept must not depend on which worker came first. */
static inline void object_keep_first(const Object **first, const Object *object)
{
    if (!*first || object->index < (*first)->index)
        *first = object;
}

/* Of a NULL-terminated list of tokens; "" if it is empty. */
const char *longest_of(char *const *tokens);

typedef struct Surroundings Surroundings;

/* One for all frames that ask the same. It belongs to the resolver. */
typedef struct {
    Pattern pattern;
    unsigned sees;        /* Sees bits */
    unsigned source_line; /* of src: */
    char **tokens;        /* a symbol that matches holds every one */
    bool wants_all;       /* DWARF is searched even if a symbol matches */
    bool is_asked_again;  /* by resolver_ask_all(), beside the lookup of the frames */
    bool wants_surroundings;
    Answer answer;
    Surroundings *surroundings; /* of a pattern without a match (surroundings.h); else NULL */
} Lookup;

typedef struct {
    Lookup *lookup; /* NULL for "..." and for a frame that the runtime does not read */
    Slip slip;
    Lookup *intended; /* the slip's intended pattern; may be NULL */
    bool is_known;
    KnownCode known;  /* what it matches that is on other people's stacks */
    Lookup *callers;  /* who imports that, if it is an allocator; may be NULL */
    Lookup *unpinned; /* of a fun: that names one clone: the function and all its clones */
} FrameResolution;

/* What is known of one rule. */
typedef struct {
    const Rule *rule;
    FrameResolution *frames; /* one for each of the rule's */
    unsigned frame_count;
} Resolution;

typedef struct Resolver Resolver;

typedef struct {
    bool complete; /* --complete */
    const Rule
        *focus;    /* find its every match and keep many examples, as --why wants; may be NULL */
    bool plain;    /* take no shortcut: no sieve, no gate. For tests that hold the shortcuts */
    bool has_logs; /* which may suggest repairs that the code does not */
    ProjectCode project;
    /* One that has run on the same scope, and outlives this. Its answers are lent; may be NULL. */
    const Resolver *earlier;
} ResolveSettings;

/* `scope` must outlive it. `settings` is copied. */
Resolver *resolver_new(Scope *scope, const ResolveSettings *settings);
void resolver_free(Resolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolver, resolver_free)

const ResolveSettings *resolver_settings(const Resolver *resolver);
const Scope *resolver_scope(const Resolver *resolver);

/* char *: the functions that objects in scope wrap or replace. Known after a run. */
const GPtrArray *resolver_redirected(const Resolver *resolver);

/* A round that prepares resolver_object_facts() for the objects of an index set. */
void resolver_measure_dwarf(Resolver *resolver, const GArray *set);

/* Queues a rule's lookups. The resolution is the resolver's, and is whole after the next run. */
Resolution *resolver_add_rule(Resolver *resolver, const Rule *rule);

/* Queues the same lookup anew, for its every match. The next run answers it. */
const Lookup *resolver_ask_all(Resolver *resolver, const Lookup *lookup);

/* Answers all that is queued. May be called again after more is. */
void resolver_run(Resolver *resolver);

/* Called on a worker thread, for one object at a time. */
typedef void (*ObjectVisitor)(Reader *reader, const Object *object, void *data);

/* A round: opens each of `objects` (Object *; NULL for all) that can be read, and visits it. */
void resolver_round(Resolver *resolver, const GPtrArray *objects, ObjectVisitor visit, void *data);

/* Likewise for the objects of an index set. */
void resolver_round_on_set(Resolver *resolver, const GArray *set, ObjectVisitor visit, void *data);

/* The first object with a gap in which a match could lie; NULL if the answer is sure. */
const Object *resolver_gap(const Resolver *resolver, const Lookup *lookup);
