/*
 * Whose code is this? The one answer for a logged frame, for what a pattern matches, and for a name
 * that nothing has. It weighs what the binaries and the sources have shown, and reads neither.
 */
#pragma once

#include "audit/sources.h"
#include "audit/surroundings.h"

typedef enum {
    ORIGIN_UNKNOWN,
    ORIGIN_RUNTIME, /* Valgrind's or the sanitizer's */
    ORIGIN_SYSTEM,  /* the C and C++ libraries, their headers, and the loader */
    ORIGIN_LIBRARY, /* a third party's, also where the project keeps a copy of it */
    ORIGIN_OWN,     /* the project's */
} Origin;

/* It borrows from the scope and the resolver. */
typedef struct {
    Origin origin;
    /*
     * What a maintainer would call it: an object's soname, or else the name's family as the pattern
     * spells it. NULL for a name without either, and for matches with several origins.
     */
    const char *name;
    const Object *object; /* that holds the code, or would; may be NULL */
} Owner;

/* ---- Code that is there (places.c) ---- */

/* What is known of where some code is. A pointer is NULL for what is not. */
typedef struct {
    const char *function;  /* a symbol, or as a log spells it */
    const char *qualified; /* its name with its scopes, demangled */
    const char *source;    /* with as much of its path as is known */
    const char *library;   /* the base name of its module */
    const Object *object;
    bool is_inlined;
} CodePlace;

typedef struct {
    Origin origin;
    const char *path; /* of its source file, if the project has one like it; the project's string */
} CodeOwner;

/*
 * One for each place. Those of one module are weighed together: it is the project's if it was built
 * from the project's files. `project` may be NULL. The caller frees.
 */
CodeOwner *owners_of_places(const CodePlace *places, unsigned count, const Scope *scope,
                            Project *project);

/*
 * The owner of all that a pattern matches. It is unknown if their origins differ. `roots` are the
 * project's folders: absolute and NULL-terminated. It may be NULL.
 */
Owner owner_of_matches(const Answer *answer, const Scope *scope, char *const *roots);

/* ---- A name that the binaries lack (missing_names.c) ---- */

/* Queues what owner_of_missing_name() needs from the sources' next run. */
void owners_ask_sources(Sources *sources, const Surroundings *surroundings);

/*
 * The name is the project's only if the sources define its family, and most of what the objects
 * that would hold it export of that family. `source` is their answer for the name itself. It and
 * `sources` are NULL if there are none.
 */
Owner owner_of_missing_name(const Lookup *lookup, const SourceAnswer *source, Sources *sources);

/* ---- What a pattern is about (subjects.c) ---- */

typedef enum {
    SUBJECT_LIBRARY,
    SUBJECT_PREFIX, /* of a function's name; it may be a library's, or only a first word */
    SUBJECT_NAME,   /* whose words tell no library */
    SUBJECT_SUITE,  /* a part that is not here, of a suite that is: gst, for gst_riff_init */
} SubjectForm;

/* It borrows from the scope and the lookup. */
typedef struct {
    /*
     * A library without its version, or the prefix of its functions: libtbb, Dyninst. All the files
     * of glibc are "glibc". It holds no wildcard, and nothing that a configuration would misread.
     */
    char name[LONGEST_STEM + 1];
    char function[LONGEST_STEM + 1]; /* if `name` is only a guess from how this begins; else "" */
    SubjectForm form;
    bool is_file;         /* the pattern names the library's file, and nothing in it */
    const Object *object; /* the library, if it is here; else NULL */
    Word release;         /* that the pattern pins, in a file's name or as a symbol's version */
} RuleSubject;

/* `holder` is the object that has the name or would have it; NULL if none is known to. */
RuleSubject subject_of(const Lookup *lookup, const Object *holder, const Scope *scope);
RuleSubject subject_of_file(const char *path);

/* What the binaries show of one frame of a rule. */
typedef struct {
    const Object *object; /* the `holder` of its name */
    bool calls_back;      /* it makes calls through pointers */
} FrameHolder;

/* Of one frame, with what the rest of the rule tells. `holders` has one for each frame. */
RuleSubject subject_in_rule(const Resolution *resolution, const FrameHolder *holders,
                            unsigned index, const Scope *scope);

/* Is the subject one of the words of `text`, in any of its spellings? */
bool subject_is_mentioned(const char *name, const char *text);

/* Does one of them begin with it, as timemory does with tim? */
bool subject_is_spelt_out(const char *name, const char *text);

/* The first line of the comment that heads the rule's paragraph, or NULL. The caller frees. */
char *rule_comment(const Rule *rule);

/* What that comment says its rules are for, as a subject's name; or NULL. The caller frees. */
char *subject_of_comment(const Rule *rule);

/* Equal for the spellings of one subject, as Dyninst and libdyninst are. The caller frees. */
char *subject_key(const char *name);

bool is_glibc(const Object *object);

/* For a file that glibc had before 2.34: the object in scope that has its code now; else NULL. */
const Object *glibc_successor(const Lookup *lookup, const Scope *scope);
