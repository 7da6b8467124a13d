/*
 * Whose sources are these? For the family of each missing name, counts the functions that they
 * define and those that they only call, and collects the near names among the former.
 */
#pragma once

#include "inquiry.h"
#include "marker.h"

typedef struct {
    unsigned members;  /* functions that the sources define */
    unsigned exported; /* those that are neither static nor a test's */
    unsigned declared; /* that they only declare: a macro makes them, or another library has them */
    unsigned outside;  /* that they only call */
} FamilyCounts;

/* Do such counts show the owner, as against a user, a binding or a mock? Each may be NULL. */
bool counts_show_owner(const FamilyCounts *family, const FamilyCounts *subfamily,
                       bool is_common_subfamily);

/* The counted families that a name belongs to; each may be NULL. */
typedef struct {
    SourceFamily *family, *subfamily;
} Membership;

/* What the sources do with one name. */
typedef enum {
    NAME_EXPORTED = 1 << 0,
    NAME_STATIC = 1 << 1,
    NAME_DEFINED_BY_TEST = 1 << 2,
    NAME_IS_OWN = 1 << 3, /* a macro or a class: theirs, but no function */
    NAME_IS_TESTS_OWN = 1 << 4,
    NAME_CALLED = 1 << 5,
    NAME_CALLED_BY_TEST = 1 << 6,
    NAME_DECLARED = 1 << 7,
} NameUse;

typedef struct Families Families;

/* Sets the families of each of `inquiries` (Inquiry *). */
Families *families_new(const GPtrArray *inquiries);
void families_free(Families *families);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Families, families_free)

/* Adds what every member of the inquiry's family holds. */
void families_add_tokens(const Inquiry *inquiry, Marker *marker);

/* Of a name in no scope. */
Membership families_of_name(const Families *families, const char *name);

/* Is this namespace, class or module a family? */
bool families_have_scope(const Families *families, Word scope);

/* These may be called from any reader. */
void families_note_name(Families *families, const Visit *visit, Word name, Membership membership,
                        NameUse use);
void families_note_member(Families *families, const Visit *visit, Word scope, Word member,
                          NameUse use);
void families_note_definition(Families *families, Visit *visit, const Occurrence *definition);

/* Fills in the answer's family, once all files are read. */
void families_conclude(Inquiry *inquiry);
