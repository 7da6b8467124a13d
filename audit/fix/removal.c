/*
 * A comment belongs to the rules that follow it without a gap, and goes when all of them do. In
 * doubt it stays: one that is left over misleads less than one that is lost.
 */
#include "fix_private.h"

#include <string.h>

typedef enum {
    LINE_OTHER,
    LINE_COMMENT,
    LINE_WAIVER, /* which would cover the next rule if it stayed */
    LINE_FIXED,  /* not about one rule: bare, ruled, a directive, a rule switched off */
} LineKind;

static Span rule_span(const RuleFile *file, unsigned index)
{
    return ((const Rule *)file->rules->pdata[index])->span;
}

static bool holds_any(const char *text, const char *const *words)
{
    while (*words && !strcasestr(text, *words))
        words++;
    return *words != NULL;
}

static LineKind line_kind(const RuleFile *file, Span span)
{
    g_autofree char *line = g_strstrip(rule_file_slice(file, span));
    if (*line != '#')
        return LINE_OTHER;
    if (line_is_directive(file, line))
        return LINE_FIXED;
    const char *words = line + strspn(line, "# \t");
    if (g_str_has_prefix(words, "suppaudit:"))
        return strstr(words, "ignore-file") ? LINE_FIXED : LINE_WAIVER;
    return !words[strspn(words, "#-=*_~ \t")] || comment_is_switched_off_rule(file, words)
               ? LINE_FIXED
               : LINE_COMMENT;
}

/* The whole line that ends at `end`, which is not 0. */
static Span line_above(const RuleFile *file, size_t end)
{
    const char *newline = memrchr(file->text, '\n', end - 1);
    return (Span){newline ? (size_t)(newline - file->text) + 1 : 0, end};
}

/* Where the lines above the rule begin that are of a kind from `lowest` to LINE_WAIVER. */
static size_t start_of_lines_above(const RuleFile *file, unsigned index, LineKind lowest)
{
    size_t start = rule_span(file, index).start;
    size_t limit = index > 0 ? rule_span(file, index - 1).end : 0;
    while (start > limit) {
        Span line = line_above(file, start);
        LineKind kind = line_kind(file, line);
        if (kind < lowest || kind > LINE_WAIVER)
            break;
        start = line.start;
    }
    return start;
}

/* Does no blank line or comment part this rule from the one above? */
static bool continues_group(const RuleFile *file, unsigned index)
{
    return start_of_lines_above(file, index, LINE_WAIVER) == rule_span(file, index - 1).end;
}

/* A licence, the title of the file or the heading of a section. */
static bool speaks_for_more(const char *comment, bool opens_file)
{
    static const char *const always[] = {"copyright", "SPDX-", "license", "licence", "###",
                                         "# ---",     "#---",  "# ==",    "#==",     "# ***",
                                         "following", "below", NULL};
    static const char *const in_title[] = {"suppressions", "suppression file", "this file", NULL};
    return holds_any(comment, always) || (opens_file && holds_any(comment, in_title));
}

static void remove_waivers(const RuleFile *file, Span comment, GArray **edits)
{
    for (Span line = {comment.end}; line.start > comment.start;) {
        line = line_above(file, line.start);
        if (line_kind(file, line) == LINE_WAIVER)
            edits_add(edits, line.start, line.end, "");
    }
}

/* The worst that befalls the rules under one comment: RULE_STAYS if any of them stays. */
static Removal removal_of_group(const RuleFile *file, const Removal *removals, unsigned first)
{
    Removal removal = removals[first];
    for (unsigned i = first + 1; removal && i < file->rules->len && continues_group(file, i); i++)
        removal = removals[i] == RULE_STAYS ? RULE_STAYS : MAX(removal, removals[i]);
    return removal;
}

/* Do all the rules go that stand between this one's comment and the next? */
static bool section_goes(const RuleFile *file, const Removal *removals, unsigned first)
{
    for (unsigned i = first; i < file->rules->len; i++) {
        size_t start = rule_span(file, i).start,
               gap = i > first ? rule_span(file, i - 1).end : start;
        if (memchr(file->text + gap, '#', start - gap))
            break;
        if (removals[i] == RULE_STAYS)
            return false;
    }
    return true;
}

static bool is_blank(const RuleFile *file, Span line)
{
    return line.start < line.end &&
           strspn(file->text + line.start, " \t\r\n") >= line.end - line.start;
}

/* Takes out `cut`, and the blank lines that would otherwise double up, or begin or end the file. */
static void remove_span(const RuleFile *file, Span cut, GArray **edits)
{
    bool follows_blank = cut.start == 0 || is_blank(file, line_above(file, cut.start));
    while (follows_blank &&
           is_blank(file, (Span){cut.end, line_end(file->text, file->length, cut.end)}))
        cut.end = line_end(file->text, file->length, cut.end);
    while (cut.end == file->length && cut.start > 0 && is_blank(file, line_above(file, cut.start)))
        cut.start = line_above(file, cut.start).start;
    edits_add(edits, cut.start, cut.end, "");
}

/* Joins `next` to the pending `cut` if nothing that would stay parts them; else takes that out. */
static void extend_cut(const RuleFile *file, Span *cut, Span next, GArray **edits)
{
    bool follows_blank = cut->start == 0 || is_blank(file, line_above(file, cut->start));
    if (cut->end > 0 && (cut->end == next.start ||
                         (follows_blank && is_blank(file, (Span){cut->end, next.start})))) {
        cut->end = next.end;
        return;
    }
    if (cut->end > 0)
        remove_span(file, *cut, edits);
    *cut = next;
}

void remove_rules(const RuleFile *file, const Removal *removals, GArray **edits)
{
    g_autoptr(GHashTable) staying = STRING_TABLE(NULL);
    Span cut = {0};
    for (unsigned i = 0; i < file->rules->len; i++) {
        const Rule *rule = file->rules->pdata[i];
        Span span = {start_of_lines_above(file, i, LINE_COMMENT), rule->span.start};
        g_autofree char *comment = rule_file_slice(file, span);
        bool heads_group = i == 0 || !continues_group(file, i);
        Removal removal = heads_group ? removal_of_group(file, removals, i) : RULE_STAYS;
        bool is_orphan = removal == RULE_REMOVED ||
                         (removal == RULE_MERGED && *comment && section_goes(file, removals, i));
        bool goes = (is_orphan && !speaks_for_more(comment, span.start == 0)) ||
                    (removal == RULE_MERGED && g_hash_table_contains(staying, comment));
        if (removals[i] != RULE_STAYS)
            extend_cut(file, &cut, (Span){goes ? span.start : rule->span.start, rule->span.end},
                       edits);
        if (removals[i] != RULE_STAYS && !goes)
            remove_waivers(file, span, edits);
        if (!goes)
            g_hash_table_add(staying, g_steal_pointer(&comment));
    }
    if (cut.end > 0)
        remove_span(file, cut, edits);
}
