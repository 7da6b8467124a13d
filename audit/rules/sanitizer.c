/* The grammar that LSan, ASan, TSan and UBSan share: one `type:pattern` a line. */
#include "dialect.h"

#include <string.h>

#define LEADING_BLANKS " \t"
#define TRAILING_BLANKS " \t\r"

static const char *const types_of[TOOL_COUNT] = {
    [TOOL_LSAN] = "leak",
    [TOOL_ASAN] = "interceptor_name interceptor_via_fun interceptor_via_lib odr_violation "
                  "alloc_dealloc_mismatch",
    [TOOL_TSAN] = "race race_top mutex deadlock signal thread called_from_lib",
    [TOOL_UBSAN] = "undefined null nullability-assign pointer-overflow alignment object-size "
                   "signed-integer-overflow unsigned-integer-overflow integer-divide-by-zero "
                   "float-divide-by-zero invalid-builtin-use invalid-objc-cast "
                   "implicit-unsigned-integer-truncation implicit-signed-integer-truncation "
                   "implicit-integer-sign-change shift-base shift-exponent bounds unreachable "
                   "return vla-bound float-cast-overflow bool enum function "
                   "returns-nonnull-attribute nullability-return nonnull-attribute nullability-arg "
                   "vptr cfi vptr_check local-bounds fixed-point-divide-by-zero "
                   "implicit-signed-integer-truncation,implicit-integer-sign-change",
};

static const char newer_types[] = "alloc_dealloc_mismatch local-bounds fixed-point-divide-by-zero";
static const char unconsulted_types[] = "undefined unreachable return";
static const char compiler_groups[] =
    "shift integer implicit-conversion implicit-integer-truncation builtin bounds-strict "
    "unsigned-shift-base nullability";

static Tool tool_of_type(const char *type)
{
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        if (types_of[tool] && words_hold(types_of[tool], type))
            return (Tool)tool;
    return TOOL_NONE;
}

/* The type that a mistyped one stands for; NULL if none. The caller frees. */
static char *intended_type(Line typed)
{
    typed = line_trim_end(line_trim_start(typed, " \t\f\v\xc2\xa0"), " \t\xc2\xa0");
    g_autofree char *type = g_ascii_strdown(typed.text, (gssize)typed.length);
    if (tool_of_type(type) || tool_of_type(g_strdelimit(type, "-", '_')) ||
        tool_of_type(g_strdelimit(type, "_", '-')))
        return g_steal_pointer(&type);
    return NULL;
}

static Tool recognise(Line line)
{
    enum {
        LONGEST_TYPE = 80
    };
    size_t colon = line_find(line, ':');
    if (colon == line.length || colon > LONGEST_TYPE)
        return TOOL_NONE;
    g_autofree char *type = intended_type(line_prefix(line, colon));
    return type ? tool_of_type(type) : TOOL_NONE;
}

static void refuse_type(Rule *rule, Line line, Line typed)
{
    Tool tool = rule->file->reading.tool, owner = tool_of_type(rule->type);
    g_autofree char *intended = intended_type(typed);
    if (rule_flaw_lone_cr(rule, FLAW_REFUSED, line))
        return;
    if (typed.length == line.length || (!intended && strchr(rule->type, ' '))) {
        rule_add_flaw(rule, FLAW_REFUSED, line.span, "the line is not of the form TYPE:PATTERN")
            ->help = "a comment begins with '#'";
    } else if (owner) {
        rule_add_flaw(rule, FLAW_REFUSED, typed.span, "'%s' is a type of %s, and this file is %s's",
                      rule->type, tool_title(owner), tool_title(tool))
            ->help = "each tool reads a file of its own; leak: rules go in the one that "
                     "LSAN_OPTIONS names, even under ASan";
    } else if (intended) {
        Flaw *flaw =
            rule_add_flaw(rule, FLAW_REFUSED, typed.span,
                          "'%s' is not a type; it must be exactly '%s'", rule->type, intended);
        edits_add(&flaw->edits, typed.span.start, typed.span.end, intended);
    } else if (words_hold(compiler_groups, rule->type)) {
        rule_add_flaw(rule, FLAW_REFUSED, typed.span,
                      "'%s' is a name for -fsanitize=, but not a type of rule", rule->type)
            ->help = "name the single check, as report_error_type=1 prints it";
    } else {
        rule_add_flaw(rule, FLAW_REFUSED, typed.span, "'%s' is not a type that %s knows",
                      rule->type, tool ? tool_title(tool) : "any sanitizer");
    }
}

static void parse_rule(Rule *rule, Line line)
{
    Line type = line_prefix(line, line_find(line, ':'));
    g_free(rule->type);
    rule->type = line_copy(type);
    Tool tool = rule->file->reading.tool;
    if (type.length == line.length || !tool || tool_of_type(rule->type) != tool) {
        refuse_type(rule, line, type);
        return;
    }
    rule_add_frame(rule, FRAME_PATTERN, line, line_from(line, type.length + 1));
    rule->depth = 1;
    /* What follows a '$' is ignored, so there the first of the run-together rules still works. */
    rule_flaw_lone_cr(rule, line_find(line, '$') < line_find(line, '\r') ? FLAW_FRAGILE : FLAW_DEAD,
                      line);
    if (words_hold(unconsulted_types, rule->type))
        rule_add_flaw(rule, FLAW_DEAD, type.span,
                      "UBSan accepts the type '%s', but never consults it", rule->type)
            ->help = "name the check that fails, as report_error_type=1 prints it";
    if (words_hold(newer_types, rule->type))
        rule_add_flaw(rule, FLAW_FRAGILE, type.span,
                      "gcc 12 and clang 19 do not know the type '%s', and refuse the whole file",
                      rule->type);
}

/* All such lines have one cause, so they make one entry. */
static void refuse_blank_crlf(RuleFile *file, Rule **entry, Line line)
{
    if (!*entry) {
        *entry = rule_begin(file, line_prefix(line, 0));
        Flaw *flaw =
            rule_add_flaw(*entry, FLAW_REFUSED, line_prefix(line, 0).span,
                          "an empty line ends in CRLF, which reads as a rule with no type");
        flaw->help = "save the file with LF line endings";
        flaw->is_safe = true;
    }
    edits_add(&g_array_index((*entry)->flaws, Flaw, 0).edits, line.span.start, line.span.end, "");
}

static bool hides_rule_behind_cr(Line comment)
{
    for (size_t cr; (cr = line_find(comment, '\r')) < comment.length;) {
        comment = line_from(comment, cr + 1);
        if (recognise(line_prefix(comment, line_find(comment, '\r'))))
            return true;
    }
    return false;
}

/* Not even an attempt at a rule. */
static bool is_prose(Line line)
{
    size_t colon = line_find(line, ':');
    return !recognise(line) && (colon == line.length || line_find(line, ' ') < colon);
}

static void parse(RuleFile *file)
{
    size_t nul = strlen(file->text);
    Rule *blank_crlf = NULL, *prose = NULL;
    for (Line whole = {0}; line_next(file->text, file->length, &whole);) {
        bool is_unread = whole.span.start > nul;
        Line start = line_trim_start(line_prefix(whole, line_find(whole, '\0')), LEADING_BLANKS);
        bool has_bom = !is_unread && line_starts(start, UTF8_BOM);
        Line line =
            line_trim_start(line_from(start, has_bom ? strlen(UTF8_BOM) : 0), LEADING_BLANKS);
        Line text = line_trim_end(line, TRAILING_BLANKS);
        bool is_comment = line_starts(line, "#");

        Rule *rule = NULL;
        if (is_unread) {
            if (is_comment || !recognise(text))
                continue;
            rule = rule_begin(file, text);
            Flaw *flaw = rule_add_flaw(rule, FLAW_DEAD, text.span,
                                       "%s stops reading at a NUL byte "
                                       "above this rule",
                                       tool_title(file->reading.tool));
            flaw->help = "remove the NUL byte";
            flaw->is_mendable = true;
        } else if (is_comment) {
            if (hides_rule_behind_cr(text))
                rule_flaw_lone_cr(rule = rule_begin(file, text), FLAW_DEAD, text);
        } else if (text.length == 0) {
            if (line.length > 0)
                refuse_blank_crlf(file, &blank_crlf, line);
        } else if (prose && !recognise(text)) {
            rule_extend(prose, text); /* a paragraph of something else is one fault */
            continue;
        } else {
            parse_rule(rule = rule_begin(file, text), text);
            prose = is_prose(text) ? rule : NULL;
        }
        if (has_bom)
            rule_refuse_bom(rule ?: rule_begin(file, text), start);
    }
}

static bool reads_for(Tool tool)
{
    return tool == TOOL_NONE || types_of[tool];
}

const Dialect sanitizer_dialect = {recognise, reads_for, parse};
