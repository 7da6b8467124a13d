/* Findings as a compiler would print them. All text goes through printable() here. */
#pragma once

#include "view.h"

typedef struct {
    FILE *out;
    bool color;
    bool has_all_notes; /* else a finding shows two at most */
} Terminal;

typedef enum {
    INK_PLAIN,
    INK_BOLD,
    INK_RED,
    INK_MAGENTA,
    INK_CYAN,
    INK_GREEN,
} Ink;

void terminal_put(const Terminal *terminal, Ink ink, const char *text);

/* "label: text", on one line whatever the text holds. */
void terminal_put_labelled(const Terminal *terminal, Ink ink, const char *label, const char *text);

/* Likewise for a text of several lines, such as a rule. They stand under its first. */
void terminal_put_lines(const Terminal *terminal, Ink ink, const char *label, const char *text);

/* "  44 | text", without a newline. Returns the width of the text. */
unsigned terminal_put_source_line(const Terminal *terminal, const RuleFile *file, Span span);

/* The regression that is shown as one with this finding, which is behind it; else NULL. */
const Finding *regression_of(Listed listed);

/* Is it such a regression, and so not shown by itself? */
bool is_shown_with_another(Listed listed);

/* The one line that gives place, level, message and check. */
void diagnostic_put_headline(const Terminal *terminal, Listed listed);

/* "repair:" for what --fix would write, and "candidate:" for what it would not. */
const char *suggestion_label(const Finding *finding);

/* The notes, the suggestion under that label (NULL leaves it out), and the help. */
void diagnostic_put_advice(const Terminal *terminal, Listed listed, const char *suggested_as);

/* The headline, the source with a caret, and the advice. */
void diagnostic_put(const Terminal *terminal, Listed listed);

/*
 * The questions, what failed the run, what is to do, and the totals (summary.c). `in_full` is the
 * set of Findings that stand above with their advice.
 */
void summary_put_text(const Terminal *terminal, const Report *report, const ReportStyle *style,
                      GHashTable *in_full);

/* "file:line: verdict: name (action)". */
void diagnostic_put_verdict(const Terminal *terminal, const Result *result);
