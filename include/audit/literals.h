/*
 * Rules that a C or C++ file keeps in string literals: what __lsan_default_suppressions() and its
 * kin return, or an array made for them. Each tool's become a RuleFile whose text is the rules as
 * the runtime gets them, from every branch of an #if, with the comments between the literals as
 * '#' lines. So they are judged, waived and repaired as any others are. Only the line numbers of
 * their spans are the source file's; what shows or writes bytes goes through the functions below.
 */
#pragma once

#include "audit/rules.h"

/* Is it named as a C, C++ or Objective-C file is? */
bool path_may_hold_literals(const char *path);

/* Appends the paths (char *) of the source files in the list of `dir` that hold rules. */
void literals_find(const FileList *list, const char *dir, unsigned jobs, GPtrArray *paths);

/*
 * Appends a RuleFile for each tool that the source has rules for; the caller frees them. Appends to
 * `warnings` (char *; may be NULL) what a hook returns that cannot be read without a compiler.
 */
void literals_parse(const char *path, const char *text, size_t length, GPtrArray *files,
                    GPtrArray *warnings);

/* The file as it is on disk: the source that holds the literals, with no rules; or else `file`. */
const RuleFile *literals_host(const RuleFile *file);

/* A copy of a source's text as such a host. The caller frees. */
RuleFile *literals_host_new(const char *path, const char *text, size_t length, RuleReading reading);

/* Where a span of `file` stands in its host. */
Span literals_locate(const RuleFile *file, Span span);

/* The last line of the host that a part of the rule is on. */
unsigned rule_last_line(const Rule *rule);

/* Does every build that has `rule` have `other`, of the same file, too? */
bool rule_implies(const Rule *rule, const Rule *other);

/*
 * Appends to `*host_edits` what makes the same change in the host as the settled `edits` do in the
 * text of `file`. Those for the files of one host never overlap. Appends nothing, and returns
 * false, if the host would then be read as other rules, as one that is not valid C may be.
 */
bool literals_translate(const RuleFile *file, const GArray *edits, GArray **host_edits);

/* `file`, which has literals, read again from its host's new text. Never NULL. The caller frees. */
RuleFile *literals_parse_again(const RuleFile *file, const char *text, size_t length);
