/*
 * The project's sources as a witness: do they still have a name, in any configuration? A run
 * streams the files past all its questions, one file per worker, and keeps only the answers.
 * Nothing is compiled or preprocessed, so every branch of an #if counts.
 */
#pragma once

#include "audit/checkout.h"
#include "audit/resolve.h"

typedef enum {
    /* A file could not be read, the build is likely to make the name, or it is no name of code. */
    SOURCE_CANNOT_TELL,
    SOURCE_NOT_THERE,
    SOURCE_FOUND,
} SourcePresence;

typedef struct {
    const char *path; /* as reports show it; NULL for no place */
    unsigned line;    /* from 1; 0 for the file as a whole */
} SourcePlace;

/* A function that the sources define, whose name is like the missing one. */
typedef struct {
    char *name; /* qualified, as the stem of a NameShape is */
    SourcePlace place;
    unsigned likeness; /* name_likeness() of the two names after their family */
} SourceNear;

/* It and all that it points to belong to the Sources. */
typedef struct {
    SourcePresence presence;

    /* Of a name that is found: its best place, which is a definition if there is one. */
    SourcePlace place;
    char *name;       /* as it is written there; NULL if the pattern names the file */
    char *condition;  /* the line that it stands under, as "#ifdef WITH_TLS"; may be NULL */
    bool is_defined;  /* there; else the sources only call, declare or mention it */
    bool is_vendored; /* that place is in a submodule, or in a copy of other people's code */
    bool is_generic;  /* angle brackets follow it there */

    /* Of a name that is not found. */
    char *family;           /* as the pattern spells it; NULL if it has none */
    unsigned members;       /* functions of that family that the sources define */
    bool defines_family;    /* as against using it. owners.h weighs whose the name is */
    SourcePlace maker;      /* of a macro or generator that could have made the name; may be none */
    const char *unreadable; /* the first part of the project that is missing; NULL if it is whole */
    SourceNear near;        /* the likest; its name is NULL if none is like it */
} SourceAnswer;

typedef struct {
    const GPtrArray *rule_files; /* RuleFile *, which are no witness; may be NULL */
    unsigned jobs;
} SourceSettings;

typedef struct Sources Sources;

/* Borrows `project`, and copies `settings`. Reads nothing yet. */
Sources *sources_new(Project *project, const SourceSettings *settings);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/*
 * Queues a question; `sees` holds Sees bits. The answer is whole after the next run. Never NULL: a
 * pattern for a library gets "cannot tell", with no file to blame.
 */
const SourceAnswer *sources_ask(Sources *sources, Pattern pattern, unsigned sees);

/* What the definitions of one function say of a call, in any configuration. It is the Sources'. */
typedef struct {
    bool is_defined;
    bool has_call;          /* one of them names the callee, or a macro that does */
    GPtrArray *definitions; /* Definition * */
} SourceCall;

/* Queues a question likewise, for two `fun:` patterns. NULL if either names no one function. */
const SourceCall *sources_ask_call(Sources *sources, Pattern caller, Pattern callee);

/* Does one of the definitions name this other function too? `callee` is a symbol, or a glob for
 * one. */
bool source_call_is_beside(const SourceCall *call, const char *callee);

/*
 * Answers all that is queued. May be called again after more is. It reads no file for a question
 * that was asked before, or for a near name that it has offered; so keep one Sources for all
 * rounds of repairs.
 */
void sources_run(Sources *sources);

/* The project_roots() of their project. */
const char *const *sources_roots(const Sources *sources);

/* A sentence (char *) for each cause for which parts were missing so far, in a fixed order. */
const GPtrArray *sources_warnings(const Sources *sources);
