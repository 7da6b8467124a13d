/* Building, asking about and freeing rules. */
#include "dialect.h"

#include <string.h>

static void frame_clear(void *frame)
{
    g_free(((Frame *)frame)->pattern);
}

static void flaw_clear(void *data)
{
    Flaw *flaw = data;
    g_free(flaw->message);
    g_clear_pointer(&flaw->edits, g_array_unref);
}

void rule_file_free(RuleFile *file)
{
    FOR_EACH (Rule, rule, file->rules) {
        g_free(rule->name);
        g_free(rule->type);
        g_free(rule->extra);
        g_array_unref(rule->frames);
        g_clear_pointer(&rule->flaws, g_array_unref);
        g_free(rule);
    }
    if (file->literals)
        file->free_literals(file->literals);
    g_ptr_array_unref(file->rules);
    g_free(file->path);
    g_free(file->text);
    g_free(file);
}

char *rule_file_slice(const RuleFile *file, Span span)
{
    return g_strndup(file->text + span.start, span.end - span.start);
}

Span rule_file_line(const RuleFile *file, Span span)
{
    const char *before = memrchr(file->text, '\n', span.start);
    const char *after = memchr(file->text + span.start, '\n', file->length - span.start);
    Span line = {before ? (size_t)(before - file->text) + 1 : 0,
                 after ? (size_t)(after - file->text) : file->length, span.line};
    if (line.end > span.start && file->text[line.end - 1] == '\r')
        line.end--;
    return line;
}

Rule *rule_begin(RuleFile *file, Line line)
{
    Rule *rule = g_new0(Rule, 1);
    rule->file = file;
    rule->span = rule_file_line(file, line.span);
    rule->name = line_copy(line);
    rule->name_line = line.span.line;
    rule->type = g_strdup("");
    rule->frames = ARRAY_OF(Frame, frame_clear);
    rule_extend(rule, line);
    g_ptr_array_add(file->rules, rule);
    return rule;
}

void rule_extend(Rule *rule, Line line)
{
    rule->span.end = line_end(rule->file->text, rule->file->length, line.span.end);
}

const RuleType *rule_set_type(Rule *rule, Line type)
{
    g_free(rule->type);
    rule->type = line_copy(type);
    return dialect_find_type(rule_dialect(rule), rule->type);
}

Frame *rule_add_frame(Rule *rule, FrameKind kind, PatternSyntax syntax, Line line, Line pattern)
{
    Frame frame = {kind, line_copy(pattern), 0, pattern.span, line.span, syntax};
    g_array_append_val(rule->frames, frame);
    return &g_array_index(rule->frames, Frame, rule->frames->len - 1);
}

void rule_widen_frame(Rule *rule, Frame *frame, char *pattern)
{
    g_free(frame->pattern);
    frame->pattern = pattern;
    frame->is_widened = true;
    if (rule->frames->len == 1 && pattern_matches_everything(frame_pattern(frame))) {
        rule->depth = 0;
        rule->unchecked = "no part of its pattern is fixed text";
    }
}

Flaw *rule_add_flaw(Rule *rule, FlawKind kind, Span span, const char *format, ...)
{
    rule->flaws = rule->flaws ?: ARRAY_OF(Flaw, flaw_clear);
    va_list arguments;
    va_start(arguments, format);
    Flaw flaw = {.kind = kind, .span = span, .message = g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(rule->flaws, flaw);
    return &g_array_index(rule->flaws, Flaw, rule->flaws->len - 1);
}

void rule_flaw_bom(Rule *rule, FlawKind kind, Line line)
{
    Span mark = line_prefix(line, strlen(UTF8_BOM)).span;
    Flaw *flaw = rule_add_flaw(rule, kind, mark, "the line begins with a byte-order mark");
    flaw->help = "save the file as UTF-8 without a BOM";
    flaw->is_safe = true;
    edits_add(&flaw->edits, mark.start, mark.end, "");
}

bool rule_flaw_lone_cr(Rule *rule, FlawKind kind, Line line)
{
    if (!line_holds(line_trim_end(line, " \t\r"), "\r"))
        return false;
    Flaw *flaw = rule_add_flaw(rule, kind, line_before(line, '\r').span,
                               "a carriage return alone does not end a line, so %s reads all that "
                               "follows it as part of this one",
                               tool_title(rule->file->reading.tool));
    flaw->help = "save the file with LF line endings";
    flaw->is_mendable = true;
    const char *text = rule->file->text;
    for (size_t at = line.span.start; at < rule->file->length && text[at] != '\n'; at++)
        if (text[at] == '\r' && text[at + 1] != '\n')
            edits_add(&flaw->edits, at, at + 1, "\n");
    return true;
}

bool comment_hides_rule(const RuleFile *file, Line comment)
{
    const Grammar *grammar = tool_dialect(file->reading.tool)->grammar;
    for (Line rest = line_after(comment, '\r'); rest.length > 0; rest = line_after(rest, '\r'))
        if (grammar->tool_of_line(line_before(rest, '\r')))
            return true;
    return false;
}

Span rule_head(const Rule *rule)
{
    Span head = rule->span;
    for (; head.line < rule->name_line; head.line++)
        head.start = line_end(rule->file->text, rule->file->length, head.start);
    head = rule_file_line(rule->file, head);
    head.start += MIN(strspn(rule->file->text + head.start, " \t"), head.end - head.start);
    while (head.end > head.start && g_ascii_isspace(rule->file->text[head.end - 1]))
        head.end--;
    return head;
}

const char *rule_newline(const Rule *rule)
{
    const char *text = rule->file->text, *start = text + rule->span.start;
    const char *newline = memchr(start, '\n', rule->span.end - rule->span.start);
    if (!newline && start > text)
        newline = start - 1;
    return newline && newline > text && newline[-1] == '\r' ? "\r\n" : "\n";
}

bool rule_has_flaw(const Rule *rule, FlawKind kind)
{
    FOR_EACH (const Flaw, flaw, rule->flaws)
        if (flaw->kind == kind)
            return true;
    return false;
}

bool rule_is_leak(const Rule *rule)
{
    return g_ascii_strcasecmp(rule->type, "leak") == 0;
}

char *rule_meaning(const Rule *rule)
{
    static const char *const prefixes[] = {[FRAME_PATTERN] = "",
                                           [FRAME_FUN] = "fun:",
                                           [FRAME_OBJ] = "obj:",
                                           [FRAME_SRC] = "src:",
                                           [FRAME_ELLIPSIS] = "..."};
    if (rule->frames->len == 0)
        return g_strdup(rule->name);
    GString *meaning = g_string_new(NULL);
    g_string_printf(meaning, "%s %x %x %s", rule->type, rule->valgrind_tools, rule->leak_kinds,
                    rule->extra ?: "");
    FOR_EACH (const Frame, frame, rule->frames) {
        g_string_append_c(meaning, '\n');
        g_autofree char *written =
            frame->is_widened ? rule_file_slice(rule->file, frame->span) : NULL;
        g_string_append(g_string_append(meaning, prefixes[frame->kind]), written ?: frame->pattern);
        if (frame->source_line)
            g_string_append_printf(meaning, ":%u", frame->source_line);
    }
    return g_string_free(meaning, false);
}
