#include "audit/c_text.h"

enum {
    LONGEST_RAW_DELIMITER = 16, /* as the C++ standard has it */
    LONGEST_ESCAPE = 12,        /* '\u{10ffff}' */
    LONGEST_CONDITION = 160,    /* that a message quotes */
};

bool word_is_among(Word word, const char *words)
{
    for (const char *at = words; word.length && (at = strchr(at, *word.start)); at++)
        if ((at == words || at[-1] == ' ') && strncmp(at, word.start, word.length) == 0 &&
            (at[word.length] == ' ' || !at[word.length]))
            return true;
    return false;
}

Word c_word_at(const char *at)
{
    Word word = {at};
    while (c_is_word_byte(at[word.length]))
        word.length++;
    return word;
}

Word c_word_before(const char *at)
{
    const char *start = at;
    while (c_is_word_byte(start[-1]))
        start--;
    return (Word){start, (size_t)(at - start)};
}

bool c_word_is_capitals(Word word)
{
    bool has_capital = false;
    for (size_t i = 0; i < word.length; i++) {
        if (g_ascii_islower(word.start[i]))
            return false;
        has_capital |= g_ascii_isupper(word.start[i]);
    }
    return has_capital;
}

const char *c_line_start(const char *at, size_t reach)
{
    for (; reach > 0 && at[-1] != '\n'; reach--)
        at--;
    return at;
}

const char *c_line_end(const char *at)
{
    for (;; at++) {
        at = strchrnul(at, '\n');
        if (!*at || (at[-1] != '\\' && (at[-1] != '\r' || at[-2] != '\\')))
            return at;
    }
}

bool c_begins_line(const char *at)
{
    while (at[-1] == ' ' || at[-1] == '\t')
        at--;
    return at[-1] == '\n';
}

const char *c_skip_comment(const char *at)
{
    if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return at;
    if (at[1] == '/')
        return c_line_end(at);
    for (const char *slash = at + 2; *(slash = strchrnul(slash, '/')); slash++)
        if (slash[-1] == '*' && slash > at + 2)
            return slash + 1;
    return strchr(at, '\0');
}

const char *c_skip_character(const char *at)
{
    if (at[0] != '\'' || !at[1])
        return at;
    /* A lone quote is a digit separator, a Rust lifetime, or an apostrophe under #if 0. */
    if (at[1] != '\\')
        return at[2] == '\'' ? at + 3 : at;
    for (int i = 2; i < LONGEST_ESCAPE && at[i] && at[i] != '\n'; i++)
        if (i > 2 && at[i] == '\'')
            return at + i + 1;
    return at;
}

const char *c_skip_blanks(const char *at)
{
    while (g_ascii_isspace(*at) || (*at == '\\' && (at[1] == '\n' || at[1] == '\r')))
        at++;
    return at;
}

const char *c_skip_space(const char *at)
{
    for (const char *before = NULL; at != before; at = c_skip_comment(c_skip_blanks(at)))
        before = at;
    return at;
}

static size_t delimiter_length(const char *quote)
{
    size_t length = 0;
    while (length <= LONGEST_RAW_DELIMITER && !strchr("()\\ \t\n", quote[1 + length]))
        length++;
    return length;
}

bool c_string_is_raw(const char *at)
{
    return at[-1] == 'R' && word_is_among(c_word_before(at), "R u8R uR UR LR") &&
           at[1 + delimiter_length(at)] == '(';
}

const char *c_skip_string(const char *at)
{
    if (c_string_is_raw(at)) {
        size_t length = delimiter_length(at);
        const char *close = at + 1 + length;
        while (*(close = strchrnul(close + 1, ')')))
            if (strncmp(close + 1, at + 1, length) == 0 && close[1 + length] == '"')
                return close + length + 2;
        return close;
    }
    for (at++;; at += at[1] == '\r' && at[2] == '\n' ? 3 : 2) {
        at += strcspn(at, "\"\\\n");
        if (*at != '\\' || !at[1])
            return at + (*at == '"' || *at == '\\');
    }
}

/* ---- Conditional compilation ---- */

static Word word_after(const char *at)
{
    return c_word_at(at + strspn(at, " \t"));
}

Word c_directive_name(const char *at)
{
    return word_after(at + 1);
}

DirectiveKind c_directive_kind(const char *at)
{
    Word name = word_after(at + 1);
    return *name.start == 'd'                                  ? DIRECTIVE_OTHER
           : word_is_among(name, "if ifdef ifndef")            ? DIRECTIVE_IF
           : word_is_among(name, "else elif elifdef elifndef") ? DIRECTIVE_ELSE
           : word_is(name, "endif")                            ? DIRECTIVE_ENDIF
                                                               : DIRECTIVE_OTHER;
}

static bool is_include_guard(const char *at)
{
    Word name = word_after(at + 1), macro = word_after(word_end(name));
    const char *next = word_is(name, "ifndef") ? c_skip_space(word_end(macro)) : "";
    if (*next != '#' || !word_is(word_after(next + 1), "define"))
        return false;
    Word defined = word_after(word_end(word_after(next + 1)));
    return defined.length == macro.length && memcmp(defined.start, macro.start, macro.length) == 0;
}

DirectiveKind conditions_follow(GArray *stack, const char *at)
{
    DirectiveKind kind = c_directive_kind(at);
    if (kind == DIRECTIVE_IF) {
        Condition opened = {stack->len == 0 && is_include_guard(at) ? NULL : at};
        g_array_append_val(stack, opened);
    } else if (kind != DIRECTIVE_OTHER && stack->len == 0) {
        return DIRECTIVE_OTHER;
    } else if (kind == DIRECTIVE_ELSE) {
        g_array_index(stack, Condition, stack->len - 1).branch = at;
    } else if (kind == DIRECTIVE_ENDIF) {
        g_array_set_size(stack, stack->len - 1);
    }
    return kind;
}

Condition conditions_innermost(const GArray *stack)
{
    return stack->len ? g_array_index(stack, Condition, stack->len - 1) : (Condition){0};
}

static void append_directive(GString *text, const char *at)
{
    const char *end = c_line_end(at);
    /* Rust's #[cfg(...)] may share its line with what it applies to. */
    const char *bracket = at[1] == '[' ? memchr(at, ']', (size_t)(end - at)) : NULL;
    end = bracket ? bracket + 1 : end;
    for (g_string_append_c(text, *at++); at < end && text->len < LONGEST_CONDITION;) {
        const char *next = c_skip_space(at);
        if (next == at)
            g_string_append_c(text, *next++);
        else if (next < end && text->str[text->len - 1] != '#')
            g_string_append_c(text, ' ');
        at = next;
    }
    if (at < end)
        g_string_append(text, "...");
}

char *condition_text(Condition condition)
{
    if (!condition.opening && !condition.branch)
        return NULL;
    GString *text = g_string_new(NULL);
    append_directive(text, condition.branch ?: condition.opening);
    if (condition.branch && condition.opening && strcmp(text->str, "#else") == 0)
        append_directive(g_string_append(text, " of "), condition.opening);
    return g_string_free(text, false);
}
