/* What a file's path, or failing that its text, tells of it. The one table of names and endings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    /* These are no witness of what the project has. */
    LANGUAGE_NONE, /* prose, a patch, a log, a report, a binary, or what an editor left behind */
    LANGUAGE_RULES,

    LANGUAGE_C,   /* and headers and included bodies, which may be C++ */
    LANGUAGE_CXX, /* and CUDA, HIP and Objective-C */
    LANGUAGE_RUST,
    LANGUAGE_GRAMMAR,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_FORTRAN,
    LANGUAGE_CYTHON,

    /* These hold no function of a native stack, but some may be generated from them. */
    LANGUAGE_SCRIPT,
    LANGUAGE_SCHEMA,
    LANGUAGE_DATA,
    LANGUAGE_UNKNOWN,
} Language;

typedef struct {
    Language language;
    bool is_template; /* the build fills in holes such as @NAME@ */
    bool is_loose;    /* other things are named so too, as with .inc, .def and .xml */
    bool
        derives_names; /* its compiler makes symbols of its scopes and names, in a way of its own */
    bool may_be_prose; /* by its folder; so only a function's definition counts in it */
} FileKind;

/* `inside` is the way from the root of the project, or else just a name. */
FileKind file_kind(const char *inside);

/* Does its name leave no doubt that it is code, a script or a schema? */
bool path_names_code(const char *path);

/* Is it part of a test, an example or a stand-in for another library? */
bool path_is_auxiliary(const char *inside);

/* Is it in a folder that holds other people's code, or a build tool's? */
bool path_is_vendored(const char *inside);

/* Did npm put it there? Such a file's rules are never the project's to audit. */
bool path_is_installed(const char *inside);

/* Is it a patch, a log or a report? These name functions, and show nothing of what exists. */
bool text_is_record(const char *text, size_t length);

static inline bool language_is_witness(Language language)
{
    return language >= LANGUAGE_C;
}

static inline bool language_is_compiled(Language language)
{
    return language >= LANGUAGE_C && language < LANGUAGE_SCRIPT;
}

static inline bool language_has_braces(Language language)
{
    return language >= LANGUAGE_C && language <= LANGUAGE_GRAMMAR;
}

static inline bool language_generates(Language language)
{
    return language >= LANGUAGE_SCRIPT;
}

/* Only the text can tell whether such a file is a binary or a record. */
static inline bool kind_may_be_anything(FileKind kind)
{
    return kind.language >= LANGUAGE_DATA || (kind.language == LANGUAGE_SCHEMA && kind.is_loose);
}

static inline bool kind_has_holes(FileKind kind)
{
    return kind.is_template || kind.language == LANGUAGE_ASSEMBLY ||
           kind.language == LANGUAGE_SCRIPT;
}
