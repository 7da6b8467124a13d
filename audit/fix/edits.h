/* Gathering edits (rules.h) from several findings, and applying them to text. */
#pragma once

#include "audit/findings.h"

/* Appends copies of `more`, which may be NULL. */
void edits_add_all(GArray **edits, const GArray *more);

/* Does one of `some` touch bytes that one of `others` does? Either may be NULL. */
bool edits_collide(const GArray *some, const GArray *others);

/* Orders them by place, and leaves out each that overlaps an earlier one. */
void edits_settle(GArray *edits);

/* Appends the bytes of `text` within `span`, as `count` settled edits in it would leave them. */
void edits_apply(const Edit *edits, unsigned count, const char *text, Span span, GString *out);

/* "\r\n" or "\n", as the rule's first line ends, or else the line above it. */
const char *rule_newline(const Rule *rule);

/* Does the finding's repair only part lines or close a rule, and leave every pattern as it is? */
bool repair_is_layout(const Rule *rule, const Finding *finding);

/* Is the finding only that the scope does not show enough? That is no ground for a change. */
bool finding_is_doubt(const Finding *finding);

/* Is the rule to be removed for this finding? */
bool finding_condemns(const Finding *finding);
