/* The grammar that the sanitizers' runtimes share: one `type:pattern` a line. */
#include "dialect.h"

#include <string.h>

#define LEADING_BLANKS " \t"
#define TRAILING_BLANKS " \t\r"

enum {
    LONGEST_TYPE = 80
};

static const char compiler_groups[] =
    "shift integer implicit-conversion implicit-integer-truncation bounds-strict "
    "unsigned-shift-base nullability implicit-integer-arithmetic-value-change "
    "implicit-bitfield-conversion";

/* What UBSan's summaries print under report_error_type=1, or -fsanitize= takes, for a type. */
static const char *const other_names[][2] = {
    {"null-pointer-use", "null"},
    {"nullptr-with-offset nullptr-with-nonzero-offset nullptr-after-nonzero-offset",
     "pointer-overflow"},
    {"misaligned-pointer-use alignment-assumption", "alignment"},
    {"insufficient-object-size", "object-size"},
    {"implicit-signed-integer-truncation-or-sign-change",
     "implicit-signed-integer-truncation,implicit-integer-sign-change"},
    {"invalid-shift-base", "shift-base"},
    {"invalid-shift-exponent", "shift-exponent"},
    {"out-of-bounds-index array-bounds", "bounds"},
    {"local-out-of-bounds", "local-bounds"},
    {"non-positive-vla-index", "vla-bound"},
    {"invalid-bool-load", "bool"},
    {"invalid-enum-load", "enum"},
    {"function-type-mismatch", "function"},
    {"invalid-null-return", "returns-nonnull-attribute"},
    {"invalid-null-argument", "nonnull-attribute"},
    {"dynamic-type-mismatch", "vptr"},
    {"cfi-bad-type", "cfi"},
    {"builtin", "invalid-builtin-use"},
};

#define NAME_THE_CHECK \
    "name the single check that fails, such as signed-integer-overflow, shift-base or alignment"

/* The type that a mistyped one stands for; NULL if none. The caller frees. */
static char *intended_type(Line typed)
{
    typed = line_trim_end(line_trim_start(typed, " \t\f\v\xc2\xa0"), " \t\xc2\xa0");
    g_autofree char *type = g_ascii_strdown(typed.text, (gssize)typed.length);
    if (tool_of_type(type) || (strpbrk(type, "-_") && (tool_of_type(g_strdelimit(type, "-", '_')) ||
                                                       tool_of_type(g_strdelimit(type, "_", '-')))))
        return g_steal_pointer(&type);
    for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++)
        if (words_hold(other_names[i][0], type))
            return g_strdup(other_names[i][1]);
    return NULL;
}

static Tool tool_of_line(Line line)
{
    Line typed = line_before(line, ':');
    if (typed.length == line.length || typed.length > LONGEST_TYPE)
        return TOOL_NONE;
    g_autofree char *type = intended_type(typed);
    return type ? tool_of_type(type) : TOOL_NONE;
}

static void refuse_type(Rule *rule, Line line, Line typed)
{
    Tool tool = rule->file->reading.tool, owner = tool_of_type(rule->type);
    g_autofree char *intended = intended_type(typed);
    if (rule_flaw_lone_cr(rule, FLAW_REFUSED, line))
        return;
    Line key = line_before(line, '=');
    g_autofree char *type = line_copy(key);
    if (key.length < line.length && (tool ? tool_has_type(tool, type) : tool_of_type(type))) {
        Span sign = {key.span.end, key.span.end + 1, line.span.line};
        Flaw *flaw =
            rule_add_flaw(rule, FLAW_REFUSED, sign, "a ':' must follow the type, and not '='");
        edits_add(&flaw->edits, sign.start, sign.end, ":");
    } else if (typed.length == line.length || (!intended && strchr(rule->type, ' '))) {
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
            ->help = NAME_THE_CHECK;
    } else {
        rule_add_flaw(rule, FLAW_REFUSED, typed.span, "'%s' is not a type that %s knows",
                      rule->type, tool ? tool_title(tool) : "any sanitizer");
    }
}

/* The offset in `pattern` of another of the file's TYPE: prefixes; its length if there is none. */
static size_t find_second_rule(const Rule *rule, Line pattern)
{
    /* After a '#' it is a comment, and after a '[' an Objective-C method or an ABI tag. */
    size_t end = line_before(line_before(pattern, '#'), '[').length;
    for (size_t colon = 1; colon + 1 < end; colon++) {
        if (pattern.text[colon] != ':' || pattern.text[colon + 1] == ':' ||
            pattern.text[colon - 1] == ':')
            continue;
        for (size_t start = colon - MIN(colon, LONGEST_TYPE); start < colon; start++) {
            g_autofree char *type = g_strndup(pattern.text + start, colon - start);
            if (dialect_find_type(rule_dialect(rule), type))
                return start;
        }
        break;
    }
    return pattern.length;
}

/* Two string literals with no newline between them come to this, and so does a list with commas. */
static void flaw_run_together(Rule *rule, Line pattern)
{
    size_t second = find_second_rule(rule, pattern);
    if (second == pattern.length || line_holds(pattern, "\r"))
        return;
    Line first = line_trim_end(line_prefix(pattern, second), " \t,;");
    if (line_ends(first, "\\n"))
        first = line_prefix(first, first.length - 2);
    /* What follows a '$' is ignored, so there the first still works. */
    Flaw *flaw = rule_add_flaw(
        rule, line_holds(first, "$") ? FLAW_FRAGILE : FLAW_DEAD, pattern.span,
        first.length > 0
            ? "two rules run together, and %s reads the second as part of the first one's pattern"
            : "the type is written twice, and %s reads the second as part of the pattern",
        rule_dialect(rule)->title);
    flaw->is_mendable = true;
    flaw->help = first.length > 0 ? "end each rule with a newline" : "write it once";
    if (first.length > 0)
        edits_add(&flaw->edits, first.span.end, pattern.span.start + second, "\n");
}

static void parse_rule(Rule *rule, Line line)
{
    Line type = line_before(line, ':'), pattern = line_after(line, ':');
    const RuleType *known = rule_set_type(rule, type);
    if (type.length == line.length || !known) {
        refuse_type(rule, line, type);
        return;
    }
    rule_add_frame(rule, FRAME_PATTERN, PATTERN_SUBSTRING, line, pattern);
    rule->depth = 1;
    /* What follows a '$' is ignored, so there the first of the run-together rules still works. */
    rule_flaw_lone_cr(rule, line_holds(line_before(line, '\r'), "$") ? FLAW_FRAGILE : FLAW_DEAD,
                      line);
    flaw_run_together(rule, pattern);
    if (known->is_unconsulted)
        rule_add_flaw(rule, FLAW_DEAD, type.span,
                      "UBSan accepts the type '%s', but never consults it", rule->type)
            ->help = NAME_THE_CHECK;
    if (strcmp(rule->type, "invalid-builtin-use") == 0)
        rule_add_flaw(rule, FLAW_FRAGILE, type.span,
                      "the UBSan of gcc 12 and clang 19 accepts the type '%s', but reports the "
                      "fault all the same",
                      rule->type)
            ->help = "mend the call, or mark its function with no_sanitize(\"builtin\")";
    if (known->is_newer)
        rule_add_flaw(rule, FLAW_FRAGILE, type.span,
                      "gcc 12 and clang 19 do not know the type '%s', and refuse the whole file",
                      rule->type)
            ->help = "keep the rule in a file that only newer runtimes are given";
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

static void flaw_unread(RuleFile *file, Line line)
{
    Flaw *flaw = rule_add_flaw(rule_begin(file, line), FLAW_DEAD, line.span,
                               "%s stops reading at a NUL byte above this rule",
                               tool_title(file->reading.tool));
    flaw->help = "remove the NUL byte";
    flaw->is_mendable = true;
}

/* Not even an attempt at a rule. */
static bool is_prose(Line line)
{
    return !tool_of_line(line) &&
           (!line_holds(line, ":") || line_holds(line_before(line, ':'), " "));
}

static void parse(RuleFile *file)
{
    size_t nul = strlen(file->text);
    Rule *blank_crlf = NULL, *prose = NULL;
    for (Line whole = {0}; line_next(file->text, file->length, &whole);) {
        bool is_unread = whole.span.start > nul;
        Line start = line_trim_start(line_before(whole, '\0'), LEADING_BLANKS);
        bool has_bom = !is_unread && line_starts(start, UTF8_BOM);
        Line line =
            line_trim_start(line_from(start, has_bom ? strlen(UTF8_BOM) : 0), LEADING_BLANKS);
        Line text = line_trim_end(line, TRAILING_BLANKS);

        Rule *rule = NULL;
        if (line_starts(line, "#")) {
            if (!is_unread && comment_hides_rule(file, text))
                rule_flaw_lone_cr(rule = rule_begin(file, text), FLAW_DEAD, text);
        } else if (is_unread) {
            if (tool_of_line(text))
                flaw_unread(file, text);
        } else if (text.length == 0) {
            if (line.length > 0)
                refuse_blank_crlf(file, &blank_crlf, line);
        } else if (prose && !tool_of_line(text)) {
            rule_extend(prose, text); /* a paragraph of something else is one fault */
            continue;
        } else {
            parse_rule(rule = rule_begin(file, text), text);
            prose = is_prose(text) ? rule : NULL;
        }
        if (has_bom)
            rule_flaw_bom(rule ?: rule_begin(file, text), FLAW_REFUSED, start);
    }
}

static const Grammar grammar = {tool_of_line, parse};

enum {
    STACK = SEES_WHOLE_STACK | SEES_OWN_FRAMES,
    CHECK = SEES_FRAME_NAMES | SEES_CHECK_FILE, /* UBSan looks at the check's own frame */
};

const Dialect untold_dialect = {
    .id = "none", .title = "the runtime", .grammar = &grammar, .types = (const RuleType[]){{NULL}}};

const Dialect lsan_dialect = {
    .id = "lsan",
    .title = "LSan",
    .options_variable = "LSAN_OPTIONS",
    .defeating_options = "detect_leaks malloc_context_size symbolize exitcode",
    .host_variable = "ASAN_OPTIONS",
    .ctest_type = "LeakSanitizer",
    .hook = "__lsan_default_suppressions",
    .file_words = "lsan leak",
    .unwinds_in_allocator = true,
    .grammar = &grammar,
    .types =
        (const RuleType[]){
            {"leak", SEES_FRAME_NAMES | STACK | SEES_STRAY, .is_logged_by_pattern = true},
            {NULL},
        },
};

const Dialect asan_dialect = {
    .id = "asan",
    .title = "ASan",
    .options_variable = "ASAN_OPTIONS",
    .defeating_options = "symbolize",
    .ctest_type = "AddressSanitizer",
    .hook = "__asan_default_suppressions",
    .file_words = "asan address",
    .needs_interceptor = true,
    .looks_past_call = true,
    .grammar = &grammar,
    .types =
        (const RuleType[]){
            {"interceptor_name", SEES_INTERCEPTOR},
            {"interceptor_via_fun", SEES_FUNCTION | STACK},
            {"interceptor_via_lib", SEES_MODULE | STACK},
            {"odr_violation", SEES_ODR_NAME},
            {"alloc_dealloc_mismatch", SEES_FUNCTION | STACK, .is_newer = true},
            {NULL},
        },
};

const Dialect tsan_dialect = {
    .id = "tsan",
    .title = "TSan",
    .options_variable = "TSAN_OPTIONS",
    .defeating_options = "report_bugs symbolize exitcode",
    .ctest_type = "ThreadSanitizer",
    .hook = "__tsan_default_suppressions",
    .file_words = "tsan thread",
    .has_kindred_types = true,
    .grammar = &grammar,
    .types =
        (const RuleType[]){
            {"race", SEES_FRAME_NAMES | STACK | SEES_GLOBAL, .covers = "race_top"},
            {"race_top", SEES_FRAME_NAMES | SEES_OWN_FRAMES},
            {"mutex", SEES_FRAME_NAMES | STACK | SEES_GLOBAL},
            {"deadlock signal thread", SEES_FRAME_NAMES | STACK},
            {"called_from_lib", SEES_MODULE | SEES_OWN_FRAMES, .is_unlisted = true,
             .allows_one_module = true},
            {NULL},
        },
};

const Dialect ubsan_dialect = {
    .id = "ubsan",
    .title = "UBSan",
    .options_variable = "UBSAN_OPTIONS",
    .defeating_options = "symbolize",
    .ctest_type = "UndefinedBehaviorSanitizer",
    .hook = "__ubsan_default_suppressions",
    .file_words = "ubsan undefined",
    .reports_checks = true,
    .grammar = &grammar,
    .types =
        (const RuleType[]){
            {"null nullability-assign pointer-overflow alignment object-size "
             "signed-integer-overflow unsigned-integer-overflow integer-divide-by-zero "
             "float-divide-by-zero invalid-builtin-use invalid-objc-cast "
             "implicit-unsigned-integer-truncation implicit-signed-integer-truncation "
             "implicit-integer-sign-change shift-base shift-exponent bounds vla-bound "
             "float-cast-overflow bool enum function returns-nonnull-attribute nullability-return "
             "nonnull-attribute nullability-arg vptr cfi "
             "implicit-signed-integer-truncation,implicit-integer-sign-change",
             CHECK},
            {"vptr_check", SEES_TYPE_NAME},
            {"local-bounds", CHECK, .is_newer = true},
            {"undefined unreachable return", CHECK, .is_unconsulted = true},
            {NULL},
        },
};

const Dialect rtsan_dialect = {
    .id = "rtsan",
    .title = "RTSan",
    .options_variable = "RTSAN_OPTIONS",
    .defeating_options = "symbolize",
    .file_words = "rtsan realtime",
    .grammar = &grammar,
    .types =
        (const RuleType[]){
            {"call-stack-contains", SEES_FUNCTION | STACK},
            /* The function that was called: an intercepted one, or one marked as blocking. */
            {"function-name-matches", SEES_INTERCEPTOR | SEES_FUNCTION},
            {NULL},
        },
};

const Dialect nsan_dialect = {
    .id = "nsan",
    .title = "NSan",
    .options_variable = "NSAN_OPTIONS",
    .defeating_options = "symbolize",
    .hook = "__nsan_default_suppressions",
    .file_words = "nsan numerical",
    .grammar = &grammar,
    .types = (const RuleType[]){{"fcmp consistency", SEES_FRAME_NAMES | STACK}, {NULL}},
};
