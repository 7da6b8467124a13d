/* One name on its way through history: found in an old commit, and followed to where it went. */
#pragma once

#include "audit/names.h"
#include "repository.h"

/* The functions that went with a name: from its file, or with that from any deleted one. */
typedef struct {
    const char *commit; /* its id; NULL for the working tree */
    GPtrArray *answers; /* const SourceAnswer * */
    bool is_weighed, is_used;
} Companions;

typedef struct {
    HistoryAnswer answer;
    Pattern pattern;            /* owns its text */
    const SourceAnswer *source; /* for `name` */
    GPtrArray *rule_paths;      /* char *: the real paths of the files that have the pattern */

    SourceName name;        /* that is followed: the pattern's, and then each new one */
    unsigned written_at;    /* the oldest place at which a rule file has it; 0 if none is known */
    unsigned defined_at;    /* a place that defines it; 0 if none is known */
    GPtrArray *paths;       /* char *: of the files that do so there */
    const Definition *body; /* of a new name, as it was last seen; else NULL. A revision's */
    bool has_new_parameters;
    bool is_seen_in_sources; /* which have its last word, but do not show that in its scopes */
    bool was_namespace;
    GPtrArray *longer_names; /* const SourceAnswer *: for names that hold the new one */
    Companions *companions;  /* of a name that got no new one; else NULL */
} Trace;

/* ---- Where was it defined? (search.c) ---- */

/* In bytes, and not in seconds, so that every machine gives the same answer. */
typedef struct {
    size_t for_rules;  /* HEAD, and the commits that wrote the names into the rule files */
    size_t for_sample; /* all others */
} SearchLimits;

/* Sets the places and paths of each of `traces` (Trace *) that an ancestor is found to define. */
void search_definitions(Repository *repository, const GPtrArray *traces,
                        const SearchLimits *limits);

/* Sets `has_namesake` of each of `traces` (Trace *) that a file beyond its paths defines now. */
void search_namesakes(Repository *repository, const GPtrArray *traces);

/* ---- What one commit did (revision.c) ---- */

typedef struct {
    const Definition *definition;
    const char *path;
    bool is_kept;           /* both sides of the commit have it */
    const char *kept_above; /* the name of the nearest such in its file; "" for none */
} PlacedDefinition;

/* What the changed files of code define on one side of a commit. */
typedef struct {
    GArray *all;         /* PlacedDefinition, by file and line */
    GHashTable *by_name; /* to the Definition */
    GPtrArray *outlines; /* own the definitions */
} RevisionSide;

RevisionSide side_new(void);
void side_clear(RevisionSide *side);

/* Takes the `definitions` of a file, and borrows its `path`. */
void side_add(RevisionSide *side, const char *path, GPtrArray *definitions);

/* Once both have all their files, sets what is kept. */
void side_compare(RevisionSide *side, const RevisionSide *other);

typedef struct {
    char *id; /* NULL for the working tree */
    TreeChanges changes;
    RevisionSide before, after;
    bool is_incomplete;     /* the clone lacks one of its files */
    GHashTable *companions; /* by a path, those that were asked about */
    Lineage *branch;        /* that it merges, which may be empty; NULL until bisect.c has asked */
} Revision;

/* `parent` and `id` are as repository_changes() takes them. */
Revision *revision_read(Repository *repository, const char *parent, const char *id);
void revision_free(Revision *revision);

/* The next definition of the name on a side, after `last`, which may be NULL. NULL at the end. */
const PlacedDefinition *side_find(const RevisionSide *side, const SourceName *name,
                                  const PlacedDefinition *last);

bool side_has(const RevisionSide *side, const Definition *definition);

typedef struct {
    const PlacedDefinition *likest; /* of the new definitions; NULL if none resembles it */
    bool is_rename;                 /* it is the old one under another name */
} Successor;

/* Of a name that the side before has. Several files may, and must then agree on the new name. */
Successor revision_successor(const Revision *revision, const SourceName *name);

bool bodies_are_alike(const Definition *a, const Definition *b);

/* Did a definition before the commit use this one? */
bool revision_had_user(const Revision *revision, const Definition *old);

/* ---- Which commit took it away? (bisect.c) ---- */

/* Both are NULL if there is none, or it cannot be told. */
typedef struct {
    const Revision *whole; /* the commit of the lineage */
    const Revision *inner; /* the same, or of a merge the commit in its branch */
} RemovingCommit;

/* Those of the files that define its name after the commit. */
void trace_take_paths(Trace *trace, const Revision *revision);

/* Moves the trace on to the place of the commit that took its name away. */
RemovingCommit bisect_removal(Repository *repository, Trace *trace);

/* ---- Did its code only leave the tree? (departure.c) ---- */

const SourceAnswer *ask_sources_for(Sources *sources, const Definition *definition);

/* How many of the side's files hand the word to a macro, outside any body. */
unsigned count_macro_users(const RevisionSide *side, const char *word);

/* Does it hand its calls on to a library's function of the same name? */
bool is_interposer(const Definition *definition);

/* May the old name be a library's, which that still has after the project's function is renamed? */
bool may_give_up_borrowed_name(const Revision *revision, const PlacedDefinition *old,
                               const Definition *new, const SourceAnswer *source);

/* Has the build still the old name, by a macro that stands in the place of the `new` one? */
bool is_made_from(const Revision *revision, const Definition *old, const Definition *new,
                  const SourceAnswer *source);

/* What the commit alone shows of a definition that has no successor. */
Fate fate_by_commit(Repository *repository, const Revision *revision, const PlacedDefinition *old,
                    const SourceAnswer *source);

/* The result belongs to the revision, and its answers are whole after the sources' next run. */
Companions *ask_about_companions(Sources *sources, const Revision *revision,
                                 const PlacedDefinition *old);
void companions_free(Companions *companions);

/* Does the project call one that it no longer defines, or keep one as other people's code? */
bool is_used_from_elsewhere(Repository *repository, Companions *companions);

/* ---- Has a build its old scopes still? (scopes.c) ---- */

/* By what the commit shows: an #if that chooses a namespace, or a macro in the place of one. */
bool may_keep_its_scopes(const Revision *revision, const Definition *old, const Definition *new);

/*
 * Takes back the rename of each of `traces` (Trace *) whose new scope is a macro now, or that the
 * sources still show while they use its old scope, which a library may then have.
 */
void search_changed_scopes(Repository *repository, const GPtrArray *traces);

/* ---- What became of it in the end? (follow.c) ---- */

/* Fills in the answers of `traces` (Trace *), each of which has a place. It runs the sources. */
void follow_names(Sources *sources, Repository *repository, const GPtrArray *traces);

/* Leaves it FATE_UNKNOWN. */
void history_answer_clear(HistoryAnswer *answer);

/* NULL if the pattern cannot be made to spell `new` for `old`. The caller frees. */
char *respell_pattern(Pattern pattern, const char *old, const char *new, bool has_new_parameters);
