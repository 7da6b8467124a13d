/* A question to the sources, and what a run has seen for it so far. */
#pragma once

#include "audit/names.h"
#include "audit/source_text.h"
#include "audit/sources.h"
#include "audit/words.h"
#include "outline.h"
#include "readings.h"

#include <pthread.h>

enum {
    LONGEST_LINE = 400 /* that is read on each side of a word */
};

/* How well a place shows a name. */
typedef enum {
    RANK_NONE,
    RANK_PATH, /* the pattern matches the path of a file */
    RANK_MENTION,
    RANK_CALL,
    RANK_LONGER_DEFINITION, /* of a name that only holds the pattern's */
    RANK_DEFINITION,
} Rank;

/* Of two the higher rank is kept, and then the earlier place, so that no thread decides. */
typedef struct {
    Rank rank;
    const ProjectFile *file;
    unsigned line;
    char *name, *condition; /* owned; may be NULL */
    bool is_generic;
} Sighting;

/* Is `new` better than `old`? */
bool sighting_beats(const Sighting *new, const Sighting *old);

/* For a sighting that needs no name: keeps this place if it is the earliest. */
void sighting_note(Sighting *sighting, const ProjectFile *file, unsigned line);

/*
 * A macro or a generator that could make a name. One that only accounts for its start fits every
 * name that the family ever had, and so says little.
 */
typedef struct {
    Sighting place;
    bool has_ending; /* something accounts for the name's last word */
} Maker;

/* For a maker that accounts for all of the name. */
void maker_note(Maker *maker, const ProjectFile *file, unsigned line);

static inline bool maker_is_likely(const Maker *maker)
{
    return maker->place.file && maker->has_ending;
}

typedef struct SourceFamily SourceFamily;

typedef struct {
    SourceAnswer answer;
    Pattern pattern; /* owns its text */
    unsigned sees;
    bool names_file;  /* and no function */
    GArray *readings; /* Reading */

    /* The name that it is about, without wildcards at its ends; `owner` is its innermost scope. */
    char *name, *owner; /* each may be NULL */
    char *stem;         /* with all its scopes */
    const char *tail;   /* of the stem, after its first word; NULL if it can have no near names */
    SourceFamily *family, *subfamily; /* during its run; each may be NULL */

    Sighting sure;
    Sighting unscoped; /* the name, where its owner could be any */
    Maker maker;
    Maker owner_maker;              /* counts if the sources do not spell the owner out */
    bool has_owner, owner_is_class; /* the sources define it */
    bool has_namesake_file;         /* in other folders than the pattern's */
} Inquiry;

Inquiry *inquiry_new(Pattern pattern, unsigned sees);
void inquiry_free(Inquiry *inquiry);

/* The reading that `name` and `owner` are from; NULL if there is none. */
const Reading *inquiry_reading(const Inquiry *inquiry);

/* Of the name itself, or of its owner if that is in no source either. */
const Maker *inquiry_maker(const Inquiry *inquiry);

/* Turns the sightings into the answer, but for what only the whole run knows. */
void inquiry_conclude(Inquiry *inquiry);

/* Matches the patterns (Inquiry *) with the paths of the files (ProjectFile). */
void paths_search(const GPtrArray *inquiries, const GArray *files);

/* A hash of a word that is as good as the word. `seed` is 0, or the hash of what precedes it. */
static inline uint64_t word_hash(Word word, uint64_t seed)
{
    uint64_t hash = seed ^ UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < word.length; i++)
        hash = (hash ^ (uint8_t)word.start[i]) * UINT64_C(0x100000001b3);
    return hash ^ hash >> 32;
}

/* False if it does not fit. */
static inline bool word_copy(Word word, char text[static LONGEST_STEM + 1])
{
    if (word.length > LONGEST_STEM)
        return false;
    *(char *)mempcpy(text, word.start, word.length) = '\0';
    return true;
}

/* One file on its way through a run. */
typedef struct {
    const SourceText *source;
    FileKind kind;
    pthread_mutex_t *lock; /* guards all that the run's readers change */
    LineCounter lines;
    bool is_auxiliary; /* path_is_auxiliary(); known once a word of the file matters */

    /* The last place that visit_is_comment() was asked about, and the next comment or literal. */
    const char *asked, *token, *token_end;
} Visit;

/* The line of a place in the text, from 1. Cheap when places come in order. */
static inline unsigned visit_line(Visit *visit, const char *at)
{
    return line_at(&visit->lines, at);
}

/* maker_note() of a place in the text. It takes the lock. */
void visit_note_maker(Visit *visit, Maker *maker, const char *at);

/* Is the place in a comment of C, its kin or Fortran? Cheap likewise. */
bool visit_is_comment(Visit *visit, const char *at);
