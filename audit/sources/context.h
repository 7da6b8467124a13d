/*
 * What the text right around a word tells of it. These look a short way only, and know nothing of
 * comments, so they can say cheaply that a file is not worth outlining.
 */
#pragma once

#include "audit/c_text.h"

/* Is a parenthesis next, perhaps after template arguments? */
bool word_is_called(Word word);

/* False only if it surely does not begin the definition of a function. */
bool word_may_define_function(Word word);

/* Do parameters and then a brace follow it? */
bool word_opens_body(Word word);

/* As word_may_define_function(), for a class, a namespace or a module. */
bool word_may_define_scope(Word word);

/* Is it followed as a variable is where it is defined, with no `extern` on its line? */
bool word_may_define_variable(Word word);

/* Is it a whole argument of what looks like a macro? */
bool word_is_macro_argument(Word word);

/* The word before the parenthesis that it stands in; empty if that is not on its line. */
Word word_callee(Word word);

/* Is it the name that a #define defines, or all that one without parameters stands for? */
bool word_is_in_alias(Word word);

/* Is it the start of a name that a program writes: "pool_get_%s", or "pool_get_" and more? */
bool word_is_cut_short(Word word);

/* Is it all that a substitution such as s/old/new/ puts in? */
bool word_is_replacement(Word word);

/* Does Fortran's `subroutine` or `function` stand before it? */
bool word_names_procedure(Word word);

bool word_is_indented(Word word);

/* Does a '.' or "->" lead to it? */
bool word_is_member(Word word);

/* Is its line a directive, or continued as only those of a macro are? */
bool word_may_be_in_macro(Word word);

/* The name of the macro in whose #define `at` stands; empty if there is none. It looks any way. */
Word macro_around(const char *at);

/* Does its line look like part of a comment? */
bool word_looks_commented(Word word);

/* Does its line begin with "# ", as a comment does in most kinds of data? */
bool word_is_in_hash_comment(Word word);

/* The word before it, with only space between. */
Word word_previous(Word word);

/* The word that qualifies it with "::"; empty if there is none. */
Word word_qualifier(Word word);

/* The word that it qualifies; empty if there is none. */
Word word_qualified(Word word);
