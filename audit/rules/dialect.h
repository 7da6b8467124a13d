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

/* How a dialect's files are read. Dialects may share one. */
typedef struct Grammar {
    /* Whose line it is, even if mistyped; TOOL_NONE for none. Only its own dialects count. */
    Tool (*tool_of_line)(Line line);
    void (*parse)(RuleFile *file);

    /* Where a dialect's `types` cannot answer, these do. Each may be NULL. */
    unsigned (*sees)(const Rule *rule, const Frame *frame);
    bool (*is_switched_off)(const char *comment);
} Grammar;

/* A row of a dialect's types. The last one has no names. */
typedef struct RuleType {
    const char *names;  /* space-separated */
    unsigned sees;      /* Sees bits */
    const char *covers; /* another type, all of whose reports this one is tried on; may be NULL */
    bool is_newer;      /* older runtimes refuse it */
    bool is_unconsulted;
    bool is_logged_by_pattern; /* the list of used rules leaves out the type */
    bool is_unlisted;          /* that list leaves out the rule */
    bool allows_one_module;
} RuleType;

/* NULL if the dialect has no such type. */
const RuleType *dialect_find_type(const Dialect *dialect, const char *name);

/* Does the name of the file hold one of the dialect's `file_words`? */
bool dialect_suits_name(const Dialect *dialect, const char *path);

/* The first tool that has such a type; TOOL_NONE if none has. */
Tool tool_of_type(const char *name);

#define DECLARE_DIALECT(constant, name) extern const Dialect name##_dialect;
FOR_EACH_DIALECT(DECLARE_DIALECT)
extern const Dialect untold_dialect; /* of TOOL_NONE */

/* ---- Lines (line.c) ---- */

#define BLANKS " \t\r\v\f"

/* Steps to the next line, without its newline. Start with a zeroed `line`. */
bool line_next(const char *text, size_t length, Line *line);

Line line_from(Line line, size_t skip);
Line line_prefix(Line line, size_t length);

/* What stands before the first `byte`, or else all; and what follows it, or else nothing. */
Line line_before(Line line, char byte);
Line line_after(Line line, char byte);

Line line_trim_start(Line line, const char *blanks);
Line line_trim_end(Line line, const char *blanks);
Line line_trim(Line line); /* of BLANKS, at both ends */

bool line_is(Line line, const char *text);
bool line_starts(Line line, const char *prefix);
bool line_ends(Line line, const char *suffix);
bool line_holds(Line line, const char *part);
bool line_matches(Line line, const char *regex); /* as for regex_of() */

/* Up to the first NUL, as the runtimes see it. The caller frees. */
char *line_copy(Line line);

/* ---- Building rules (rule.c) ---- */

/* Begins a rule on the whole of this line, named by it. */
Rule *rule_begin(RuleFile *file, Line line);

/* Makes the rule reach to the end of this line. */
void rule_extend(Rule *rule, Line line);

/* Returns the dialect's row for that type; NULL if it has none. */
const RuleType *rule_set_type(Rule *rule, Line type);

/* The frame is the rule's, and stays valid until its next one. */
Frame *rule_add_frame(Rule *rule, FrameKind kind, PatternSyntax syntax, Line line, Line pattern);

/* Takes `pattern` in the place of the frame's own; see Frame.is_widened. */
void rule_widen_frame(Rule *rule, Frame *frame, char *pattern);

/* Adds the flaw for a line that begins with a byte-order mark. */
void rule_flaw_bom(Rule *rule, FlawKind kind, Line line);

/* Where carriage returns end lines for an editor, but not for the runtime, adds that flaw. */
bool rule_flaw_lone_cr(Rule *rule, FlawKind kind, Line line);

/* Does an editor show a rule on a line of its own, after a carriage return in this comment? */
bool comment_hides_rule(const RuleFile *file, Line comment);

/* ---- Whole files ---- */

/* In a template, such as valgrind.supp.in, takes back what was said of its placeholders. */
void template_spare_placeholders(RuleFile *file);

/* Sets each rule's `branch` and `condition`. */
void rules_find_branches(RuleFile *file);

/* The title of the tool whose file this is, if that is one that is not audited; else NULL. */
const char *other_tool_of_text(const char *text, size_t length);
