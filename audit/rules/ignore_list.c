/*
 * clang's -fsanitize-ignorelist: `[section]` lines, and entries PREFIX:PATTERN or
 * PREFIX:PATTERN=CATEGORY. Up to clang 17 a pattern is a regular expression in which '*' is any
 * text, and from 18 on it is a glob. What either could match counts.
 */
#include "dialect.h"

#include <string.h>

#define VERSION_MARK "#!special-case-list-v"

static const RuleType types[] = {
    {"fun", SEES_FUNCTION},
    {"src mainfile", SEES_SOURCE | SEES_CHECK_FILE},
    {"global", SEES_GLOBAL | SEES_ODR_NAME},
    {"type"},
    {NULL},
};

/* All that -fsanitize= takes in clang 22. */
static const char sanitizers[] =
    "all address pointer-compare pointer-subtract kernel-address hwaddress kernel-hwaddress "
    "memtag memtag-stack memtag-heap memtag-globals memory kernel-memory fuzzer fuzzer-no-link "
    "type thread numerical realtime leak alignment array-bounds bool builtin enum "
    "float-cast-overflow float-divide-by-zero function integer-divide-by-zero nonnull-attribute "
    "null nullability nullability-arg nullability-assign nullability-return object-size "
    "pointer-overflow return returns-nonnull-attribute shift shift-base shift-exponent "
    "signed-integer-overflow unreachable vla-bound vptr unsigned-integer-overflow "
    "unsigned-shift-base dataflow cfi cfi-cast-strict cfi-derived-cast cfi-icall cfi-mfcall "
    "cfi-unrelated-cast cfi-nvcall cfi-vcall kcfi safe-stack shadow-call-stack undefined "
    "undefined-trap implicit-unsigned-integer-truncation implicit-signed-integer-truncation "
    "implicit-integer-truncation implicit-integer-sign-change "
    "implicit-integer-arithmetic-value-change objc-cast implicit-bitfield-conversion "
    "implicit-integer-conversion implicit-conversion integer local-bounds bounds scudo alloc-token "
    "coverage";

/* ---- Patterns ---- */

typedef enum {
    READ_AS_REGEX = 1 << 0,
    READ_AS_GLOB = 1 << 1,
} Readings;

/* The ']' of the class that opens at `open`; NULL if there is none, or a range runs backwards. */
static const char *end_of_class(const char *open)
{
    const char *close = open[1] ? strchr(open + 2, ']') : NULL;
    for (const char *at = open + 2; close && at + 1 < close; at++)
        if (*at == '-' && (unsigned char)at[-1] > (unsigned char)at[1])
            return NULL;
    return close;
}

/* The last byte of the escape, class or character at `at`; NULL if it is cut short. */
static const char *end_of_atom(const char *at)
{
    if (*at == '\\')
        return at[1] ? at + 1 : NULL;
    return *at == '[' ? end_of_class(at) : at;
}

/* The Readings under which clang would take the pattern. */
static unsigned valid_readings(const char *text)
{
    unsigned valid = READ_AS_REGEX | READ_AS_GLOB;
    int parentheses = 0;
    const char *brace = NULL;
    bool can_repeat = false;
    for (const char *at = text; *at; at++) {
        char byte = *at;
        at = end_of_atom(at);
        if (!at)
            return 0;
        parentheses += (byte == '(') - (byte == ')');
        bool repeats = byte == '+' || byte == '?' || (byte == '{' && g_ascii_isdigit(at[1]));
        bool is_empty_branch =
            byte == '|' && (at == text || strchr("(|", at[-1]) || strchr("|)", at[1]));
        if (parentheses < 0 || (repeats && !can_repeat) || is_empty_branch)
            valid &= ~(unsigned)READ_AS_REGEX;
        can_repeat = !strchr("*+?(|^", byte);
        if (brace && (byte == '{' || (byte == '}' && !memchr(brace, ',', (size_t)(at - brace)))))
            valid &= ~(unsigned)READ_AS_GLOB;
        brace = byte == '{' ? at : byte == '}' ? NULL : brace;
    }
    valid &= ~(unsigned)((parentheses ? READ_AS_REGEX : 0) | (brace ? READ_AS_GLOB : 0));
    return *text ? valid : 0;
}

/* In a valid pattern, the first `wanted` outside the groups that open from `at` on; or its end. */
static const char *find_outside_groups(const char *at, char wanted)
{
    for (int depth = 0; *at && (*at != wanted || depth > 0); at = end_of_atom(at) + 1)
        depth += wanted == '}' ? 0 : (*at == '(') - (*at == ')');
    return at;
}

/* Is this dot a regular expression's? One in a file's name is taken for what it seems to be. */
static bool is_wild_dot(const char *text, const char *dot, const Rule *rule)
{
    return (dot[1] == '*' && (dot == text || dot[-1] == '/')) || strcmp(rule->type, "fun") == 0;
}

/* Does the pattern hold what only a regular expression understands? */
static bool needs_regex(const char *text, const Rule *rule)
{
    for (const char *at = text; *at; at = end_of_atom(at) + 1)
        if (strchr("(|^+", *at) || (*at == '$' && !at[1]) ||
            (*at == '.' && is_wild_dot(text, at, rule)))
            return true;
    return false;
}

/* A glob of '*' and '?' alone that matches all that the pattern does under any of `readings`. */
static char *covering_glob(const char *text, unsigned readings, const Rule *rule)
{
    bool as_regex = readings & READ_AS_REGEX;
    /* A class such as [[:digit:]] ends at another bracket for a regular expression. */
    if (as_regex && (*find_outside_groups(text, '|') || strstr(text, "[:")))
        return g_strdup("*");
    GString *glob = g_string_new(NULL);
    for (const char *at = text + (as_regex && *text == '^'); *at; at++) {
        bool opens_group = *at == '{' || (as_regex && *at == '(');
        if (as_regex && glob->len > 0 && (*at == '?' || (*at == '{' && g_ascii_isdigit(at[1]))))
            g_string_truncate(glob, glob->len - 1); /* what it repeats may be left out */
        if (opens_group) {
            g_string_append_c(glob, '*');
            at = find_outside_groups(at + 1, *at == '{' ? '}' : ')');
            at -= !*at;
        } else if (as_regex && (strchr("?+", *at) || (*at == '$' && !at[1]))) {
            g_string_append_c(glob, '*');
        } else if (*at == '[') {
            g_string_append_c(glob, '?');
            at = end_of_class(at);
        } else if (*at == '.' && as_regex &&
                   (readings == READ_AS_REGEX || at[1] == '*' || at[1] == '+' ||
                    is_wild_dot(text, at, rule))) {
            g_string_append_c(glob, '?');
        } else {
            at += *at == '\\';
            g_string_append_c(glob, *at);
        }
    }
    return g_string_free(glob, false);
}

/* ---- Lines ---- */

typedef struct {
    RuleFile *file;
    unsigned meant; /* Readings: the one that the first line asks for, or both */
    bool drops_dot; /* from the mark v3 on, a path is matched without its "./" */
    char *section;  /* NULL above the first */

    /* The last entry that matches wins, so entries on either side of an exception are not alike. */
    unsigned turns; /* how often entries have changed between exceptions and others */
} IgnoreListParser;

/* Adds the flaws of a pattern's syntax. Returns the Readings under which the file would load. */
static unsigned check_readings(const IgnoreListParser *parser, Rule *rule, Span span,
                               const char *text)
{
    unsigned valid = valid_readings(text) & (parser->meant | READ_AS_REGEX);
    if (!(valid & parser->meant)) {
        rule_add_flaw(rule, FLAW_REFUSED, span,
                      *text ? "the pattern is malformed" : "the pattern is empty")
            ->help = *text ? "close each bracket, or put a backslash before it" : NULL;
        return 0;
    }
    if (parser->meant & ~valid)
        rule_add_flaw(rule, FLAW_FRAGILE, span,
                      "clang %s cannot read this pattern, and refuses the whole file",
                      valid == READ_AS_GLOB ? "17 or older" : "18 or later")
            ->help = "put a backslash before each of ( ) { } + and ?";
    else if (parser->meant != READ_AS_REGEX && (valid & READ_AS_REGEX) && needs_regex(text, rule))
        rule_add_flaw(rule, FLAW_FRAGILE, span,
                      "this is a regular expression, and clang 18 and later read it as a glob")
            ->help = "write '*' for any text, and an entry for each alternative";
    return valid;
}

static void read_section(IgnoreListParser *parser, Line line)
{
    bool is_closed = line_ends(line, "]");
    g_free(parser->section);
    parser->section = line_copy(line_prefix(line_from(line, 1), line.length - 1 - is_closed));
    if (is_closed && (valid_readings(parser->section) & parser->meant))
        return;
    rule_add_flaw(rule_begin(parser->file, line), FLAW_REFUSED, line.span,
                  "a section's line must be [NAME] and nothing else")
        ->help = "a comment needs a line of its own";
    g_clear_pointer(&parser->section, g_free);
}

static void check_section(const IgnoreListParser *parser, Rule *rule, Line line)
{
    const char *section = parser->section;
    if (!section || words_hold(sanitizers, section))
        return;
    if (strchr(section, '|') && parser->meant != READ_AS_REGEX) {
        rule_add_flaw(
            rule, FLAW_FRAGILE, line.span,
            "its section [%s] is a regular expression, which clang 18 and later read as a glob",
            section)
            ->help = "give each sanitizer a section of its own";
    } else if (!strpbrk(section, "*?[{(|.\\")) {
        /* Any other word may be a sanitizer of a later clang. */
        bool is_certain = strpbrk(section, " ,") || g_str_has_suffix(section, "san");
        Flaw *flaw =
            rule_add_flaw(rule, is_certain ? FLAW_DEAD : FLAW_FRAGILE, line.span,
                          "its section [%s] names no sanitizer that clang 22 knows", section);
        flaw->help = "a section is one name as -fsanitize= takes it, such as [address]";
        flaw->is_mendable = true;
    }
}

static void flaw_prefix(Rule *rule, Line prefix)
{
    g_autofree char *meant = g_strstrip(g_ascii_strdown(rule->type, -1));
    Flaw *flaw =
        rule_add_flaw(rule, FLAW_DEAD, prefix.span,
                      "clang has no use for the prefix '%s', and skips the line", rule->type);
    flaw->is_mendable = true;
    if (dialect_find_type(&ignorelist_dialect, meant))
        edits_add(&flaw->edits, prefix.span.start, prefix.span.end, meant);
    else if (tool_of_type(rule->type))
        flaw->help =
            "this is a rule for a runtime, and belongs in the file that suppressions= names";
    else
        flaw->help = "an entry begins with fun:, src:, global:, type: or mainfile:";
}

static void read_entry(IgnoreListParser *parser, Rule *rule, Line line)
{
    Line prefix = line_before(line, ':'), rest = line_after(line, ':');
    Line pattern = line_before(rest, '=');
    g_autofree char *text = line_copy(pattern), *category = line_copy(line_after(rest, '='));
    const RuleType *type = rule_set_type(rule, prefix);
    unsigned readings = check_readings(parser, rule, pattern.span, text);
    if (readings && !type)
        flaw_prefix(rule, prefix);
    if (!readings || !type)
        return;
    check_section(parser, rule, line);
    if (parser->drops_dot && (type->sees & SEES_SOURCE) &&
        (line_starts(pattern, "./") || line_starts(pattern, "\\./")))
        rule_add_flaw(rule, FLAW_FRAGILE, pattern.span,
                      "under this file's version mark, clang 22 and later drop './' from a path "
                      "before they match it")
            ->help = "write '{./,}' in the place of './', which serves clang 18 and later";

    parser->turns += (strcmp(category, "sanitize") == 0) != parser->turns % 2;
    rule->extra = g_strdup_printf("[%s]=%s %u", parser->section ?: "*", category, parser->turns);
    rule->is_qualified = *category;
    Frame *frame = rule_add_frame(rule, FRAME_PATTERN, PATTERN_GLOB, line, pattern);
    rule->depth = type->sees != 0;
    rule->unchecked = type->sees ? NULL : "binaries are not searched for the names of types";
    char *glob = covering_glob(text, readings, rule);
    /* No reading matches a name that holds a comment, and a slip is better told than widened. */
    if (strcmp(glob, text) != 0 && (!strstr(text, " #") || strchr(text, '|')))
        rule_widen_frame(rule, frame, glob);
    else
        g_free(glob);
}

/* From clang 18 on, only a '#' in the first column opens a comment. */
static void check_indented_comment(RuleFile *file, Line whole, Line line)
{
    g_autofree char *pattern = line_copy(line_before(line_after(line, ':'), '='));
    if (valid_readings(pattern) & READ_AS_GLOB)
        return;
    Rule *rule = rule_begin(file, line);
    rule->unchecked = "it is a comment";
    Flaw *flaw = rule_add_flaw(rule, FLAW_FRAGILE, line.span,
                               "clang 18 and later refuse a file in which a comment is indented");
    flaw->is_safe = true;
    edits_add(&flaw->edits, whole.span.start, line.span.start, "");
}

static void read_rule(IgnoreListParser *parser, Line line)
{
    Rule *rule = rule_begin(parser->file, line);
    bool has_colon = line_holds(line, ":");
    if (line_starts(line, UTF8_BOM))
        rule_flaw_bom(rule, has_colon ? FLAW_DEAD : FLAW_REFUSED, line);
    else if (rule_flaw_lone_cr(rule, has_colon ? FLAW_DEAD : FLAW_REFUSED, line))
        return;
    else if (has_colon)
        read_entry(parser, rule, line);
    else
        rule_add_flaw(rule, FLAW_REFUSED, line.span, "the line is not of the form PREFIX:PATTERN")
            ->help = "a comment begins with '#'";
}

static void flaw_nul(RuleFile *file, Line before)
{
    Rule *rule = rule_begin(file, before);
    rule->unchecked = "the line holds a NUL byte";
    rule_add_flaw(rule, FLAW_FRAGILE, before.span,
                  "the line holds a NUL byte: clang 18 and later stop reading there, and older "
                  "ones may refuse the file")
        ->help = "remove the NUL byte";
}

static void read_line(IgnoreListParser *parser, Line whole)
{
    RuleFile *file = parser->file;
    Line line = line_trim(whole), before_nul = line_before(whole, '\0');
    bool is_comment = line_starts(line, "#");
    if (before_nul.length < whole.length)
        flaw_nul(file, before_nul);
    else if (is_comment && comment_hides_rule(file, line))
        rule_flaw_lone_cr(rule_begin(file, line), FLAW_DEAD, line);
    else if (is_comment && !line_starts(whole, "#"))
        check_indented_comment(file, whole, line);
    else if (line_starts(line, "["))
        read_section(parser, line);
    else if (!is_comment && line.length > 0)
        read_rule(parser, line);
}

static void parse(RuleFile *file)
{
    IgnoreListParser parser = {file, READ_AS_REGEX | READ_AS_GLOB};
    if (g_str_has_prefix(file->text, VERSION_MARK)) {
        guint64 version = g_ascii_strtoull(file->text + strlen(VERSION_MARK), NULL, 10);
        parser.meant = version == 1 ? READ_AS_REGEX : READ_AS_GLOB;
        parser.drops_dot = version >= 3;
    }
    for (Line whole = {0}; line_next(file->text, file->length, &whole);)
        read_line(&parser, whole);
    /* A blanket entry with exceptions is the way to instrument a few things only. */
    FOR_EACH (Rule, rule, file->rules)
        rule->is_qualified |= parser.turns > 0;
    g_free(parser.section);
}

static Tool tool_of_line(Line line)
{
    bool is_section = line_starts(line, "[") && line_ends(line, "]");
    Line pattern = line_after(line, ':');
    g_autofree char *word = line_copy(is_section ? line_prefix(line_from(line, 1), line.length - 2)
                                                 : line_before(line, ':'));
    bool is_ours = is_section ? words_hold(sanitizers, word)
                              : pattern.length > 0 && !line_starts(pattern, " ") &&
                                    dialect_find_type(&ignorelist_dialect, word);
    return is_ours ? TOOL_IGNORELIST : TOOL_NONE;
}

/* The line that names the version looks like a comment, and must stay too. */
static bool is_switched_off(const char *comment)
{
    return *comment == '!' || tool_of_line((Line){comment, strlen(comment)});
}

const Dialect ignorelist_dialect = {
    .id = "ignorelist",
    .title = "clang",
    .file_words =
        "ignorelist ignore_list ignore-list ignore. ignores blacklist blocklist denylist exclude",
    .is_compile_time = true,
    .grammar = &(const Grammar){tool_of_line, parse, .is_switched_off = is_switched_off},
    .types = types,
};
