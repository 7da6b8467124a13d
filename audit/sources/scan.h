/*
 * Puts the open questions to one file. The words that may matter are marked, a look around each
 * mark says whether the file is worth outlining, and only then are its comments and scopes read.
 */
#pragma once

#include "families.h"
#include "makers.h"
#include "terms.h"

typedef struct Scanner Scanner;

/* What the readers share. They change only what `lock` guards. */
typedef struct {
    Families *families;
    Templates *templates;
    pthread_mutex_t lock;

    /* Made anew as questions are settled, which spares work and changes no answer. */
    Marker *marker;
    Terms *terms;
    Parts *parts;
    bool wants_makers, wants_fortran;
    Scanner *scanners[MOST_SOURCE_READERS]; /* each made by its reader */
} SourceSearch;

/* Sets the search up for what `inquiries` (Inquiry *) still lack. False if that is nothing. */
bool search_aim(SourceSearch *search, const GPtrArray *inquiries);

/* Frees what search_aim() and the readers made. */
void search_rest(SourceSearch *search);

void search_file(SourceSearch *search, const SourceText *source);
