/* What a dialect provides, and what it can use to build rules. */
#pragma once

#include "audit/rules.h"
#include "audit/text_file.h"
#include "audit/words.h"

/* Part of a file's text. */
typedef struct {
    const char *text;
    size_t length;
    Span span;
} Line;

/* A dialect is a file that defines `NAME_dialect`, and a row in rule_file.c. */
typedef struct {
    /* The tool that such a line is for, were it mistyped or not; TOOL_NONE if it is no rule's. */
    Tool (*recognise)(Line line);
    bool (*reads_for)(Tool tool);
    void (*parse)(RuleFile *file);
} Dialect;

/* Steps to the next line, without its newline. Start with a zeroed `line`. */
bool line_next(const char *text, size_t length, Line *line);

Line line_from(Line line, size_t skip);
Line line_prefix(Line line, size_t length);
Line line_trim_start(Line line, const char *blanks);
Line line_trim_end(Line line, const char *blanks);
bool line_is(Line line, const char *text);
bool line_starts(Line line, const char *prefix);

/* The offset of the first `byte`, or the length. */
size_t line_find(Line line, char byte);

/* Up to the first NUL, as the runtimes see it. The caller frees. */
char *line_copy(Line line);

/* Begins a rule on the whole of this line, named by it. */
Rule *rule_begin(RuleFile *file, Line line);

/* Makes the rule reach to the end of this line. */
void rule_extend(Rule *rule, Line line);

void rule_add_frame(Rule *rule, FrameKind kind, Line line, Line pattern);

/* The flaw is the rule's, and stays valid until its next one. */
Flaw *rule_add_flaw(Rule *rule, FlawKind kind, Span span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds the flaw for a line that begins with a byte-order mark. */
void rule_refuse_bom(Rule *rule, Line line);

/* Where carriage returns end lines for an editor, but not for the runtime, adds that flaw. */
bool rule_flaw_lone_cr(Rule *rule, FlawKind kind, Line line);
