/*
 * Names that no source holds, though a build has them. Two things give their makers away: a
 * template that the name fits, as `reef_resize_##n` or `reef_op_{name}`; and a part of the name
 * that is handed to a macro, which may be another project's, or that a schema declares.
 */
#pragma once

#include "inquiry.h"
#include "marker.h"

/* Is a word of a name so short that it is a letter or a type, as `n` and `u8` are? */
bool is_mere_suffix(size_t length);

/* ---- Templates: all are collected, and then matched with the names that are still missing ---- */

typedef struct Templates Templates;

Templates *templates_new(void);
void templates_free(Templates *templates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Templates, templates_free)

/* Each may be called from any reader. */
void templates_read_macros(Templates *templates, Visit *visit);
void templates_read_grammar(Templates *templates, Visit *visit);

/* Reads the line of a script or a template file that holds `at`. Returns where it ends. */
const char *templates_read_line(Templates *templates, Visit *visit, const char *at);

void templates_match(const Templates *templates, const GPtrArray *inquiries);

/* ---- Parts: runs of a name's words ---- */

typedef struct Parts Parts;

Parts *parts_new(void);
void parts_free(Parts *parts);

/* Adds the parts of the inquiry's name and owner, and to `marker` what finds them. */
void parts_add(Parts *parts, Inquiry *inquiry, Marker *marker);
void parts_seal(Parts *parts);

bool parts_hold(const Parts *parts, Word word);

/* The word is a macro's argument, or stands in assembly, whose macros need no parentheses. */
void parts_note_argument(const Parts *parts, Visit *visit, Word word);

/* The word stands in a script, where a part counts only if no more than the family is before it. */
void parts_note_script_word(const Parts *parts, Visit *visit, Word word);

/* The word stands in data, where it counts as a name, with or without its family. */
bool parts_may_be_listed(const Parts *parts, const Visit *visit, Word word);
void parts_note_listed(const Parts *parts, Visit *visit, Word word);

/* Reads the names of the types, interfaces and procedures that a schema declares. */
void parts_read_schema(const Parts *parts, Visit *visit);

/*
 * Vala makes kelp_tls_setup of `namespace Kelp { class Tls { setup() } }`, and Ada and others do
 * the like. Such a file may make any name whose rare words are all names in it.
 */
void parts_read_derived_names(const Parts *parts, Visit *visit);
