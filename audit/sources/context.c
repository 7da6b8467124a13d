#include "context.h"

enum {
    /* How far any of these looks, which keeps the time linear on a file of one line. */
    REACH = 400
};

static const char *next_byte(const char *at)
{
    for (const char *limit = at + REACH; at < limit && (g_ascii_isspace(*at) || *at == '\\');)
        at++;
    return at;
}

/* Just past the byte before `at` that is no space. It never leaves the line. */
static const char *previous_end(const char *at)
{
    while (at[-1] == ' ' || at[-1] == '\t')
        at--;
    return at;
}

/* Past the bracket that closes the one at `at`; NULL if that is out of reach. */
static const char *past_brackets(const char *at, char close)
{
    char open = *at;
    for (int left = REACH, depth = 0; left > 0 && *at && *at != ';'; left--, at++)
        if ((depth += (*at == open) - (*at == close)) == 0)
            return at + 1;
    return NULL;
}

/* The bracket before `at` that is open there, on the same line; NULL if there is none. */
static const char *open_bracket(const char *at, char open, char close)
{
    for (int left = REACH, depth = 1; left > 0 && at[-1] != '\n'; left--, at--)
        if ((depth += (at[-1] == close) - (at[-1] == open)) == 0)
            return at - 1;
    return NULL;
}

static const char *past_template_arguments(Word word)
{
    const char *at = next_byte(word_end(word));
    return *at == '<' ? next_byte(past_brackets(at, '>') ?: at) : at;
}

bool word_is_called(Word word)
{
    return *past_template_arguments(word) == '(';
}

bool word_may_define_function(Word word)
{
    const char *open = past_template_arguments(word);
    if (*open != '(' || word_is_member(word))
        return false;
    const char *close = past_brackets(open, ')');
    if (!close)
        return true;
    const char *next = next_byte(close);
    return c_is_word_byte(*next) || (*next && strchr("{:#/[", *next)) ||
           (*next == '-' && next[1] == '>') || (*next == '&' && *next_byte(next + 1) == '{');
}

bool word_opens_body(Word word)
{
    const char *open = past_template_arguments(word);
    const char *close = *open == '(' ? past_brackets(open, ')') : NULL;
    return close && *next_byte(close) == '{';
}

bool word_may_define_scope(Word word)
{
    Word previous = word_previous(word);
    const char *next = past_template_arguments(word);
    if (word_is_among(previous, "namespace class mod impl trait for"))
        return *next != ';';
    return *next == '{' || (*next == ':' && next[1] != ':' && previous.length > 0) ||
           word_is(c_word_at(next), "final");
}

bool word_may_define_variable(Word word)
{
    const char *next = next_byte(word_end(word)), *line = c_line_start(word.start, REACH);
    return *next && strchr("=;[", *next) &&
           !memmem(line, (size_t)(word.start - line), "extern ", 7);
}

Word word_callee(Word word)
{
    const char *open = open_bracket(word.start, '(', ')');
    return open ? c_word_before(previous_end(open)) : (Word){0};
}

bool word_is_macro_argument(Word word)
{
    const char *before = previous_end(word.start), *after = next_byte(word_end(word));
    if ((*after != ',' && *after != ')') || !strchr("(,\n", before[-1]))
        return false;
    Word macro = word_callee(word);
    /* Its macro is named on an earlier line, if it has one. */
    if (!macro.start)
        return true;
    return (c_word_is_capitals(macro) || (macro.length > 0 && macro.start[-1] == '\n')) &&
           !word_is(word_previous(macro), "define");
}

bool word_is_in_alias(Word word)
{
    Word previous = word_previous(word);
    return word_is(previous, "define") ||
           (word_is(word_previous(previous), "define") && strchr("\r\n", *word_end(word)));
}

bool word_is_cut_short(Word word)
{
    const char *end = word_end(word);
    return end[-1] == '_' && *end && strchr("\"'%{$&", *end);
}

bool word_is_replacement(Word word)
{
    char delimiter = *word_end(word);
    if (!delimiter || !strchr("/|,:@!", delimiter) || word.start[-1] != delimiter)
        return false;
    const char *line = c_line_start(word.start - 1, REACH);
    const char *first = memrchr(line, delimiter, (size_t)(word.start - 1 - line));
    return first && word_is(c_word_before(first), "s");
}

bool word_names_procedure(Word word)
{
    return word.length > 0 &&
           word_is_among(word_previous(word), "subroutine function SUBROUTINE FUNCTION");
}

bool word_is_indented(Word word)
{
    return g_ascii_isspace(*c_line_start(word.start, REACH));
}

bool word_is_member(Word word)
{
    const char *before = previous_end(word.start);
    return before[-1] == '.' || (before[-1] == '>' && before[-2] == '-');
}

static bool follows_continued_line(const char *line)
{
    return line[-1] == '\n' && (line[-2] == '\\' || (line[-2] == '\r' && line[-3] == '\\'));
}

bool word_may_be_in_macro(Word word)
{
    const char *line = c_line_start(word.start, REACH), *end = word.start;
    for (int left = REACH; left > 0 && *end && *end != '\n' && *end != '\r'; left--)
        end++;
    return *next_byte(line) == '#' || end[-1] == '\\' || follows_continued_line(line);
}

Word macro_around(const char *at)
{
    while (at[-1] != '\n' || follows_continued_line(at))
        at--;
    at += strspn(at, " \t");
    Word directive = *at == '#' ? c_directive_name(at) : (Word){0};
    return word_is(directive, "define") ? c_word_at(c_skip_space(word_end(directive))) : (Word){0};
}

bool word_looks_commented(Word word)
{
    const char *line = c_line_start(word.start, REACH), *first = next_byte(line);
    for (const char *at = first; at < word.start; at++)
        if (*at == '"' || (*at == '/' && (at[1] == '/' || at[1] == '*')))
            return true;
    return *first == '*' && (first[1] == ' ' || first[1] == '\t' || first[1] == '*');
}

bool word_is_in_hash_comment(Word word)
{
    return g_str_has_prefix(next_byte(c_line_start(word.start, REACH)), "# ");
}

Word word_previous(Word word)
{
    return c_word_before(previous_end(word.start));
}

Word word_qualifier(Word word)
{
    const char *at = previous_end(word.start - (word.start[-1] == '~'));
    if (at[-1] != ':' || at[-2] != ':')
        return (Word){0};
    at -= 2;
    return c_word_before(at[-1] == '>' ? open_bracket(at - 1, '<', '>') ?: at : at);
}

Word word_qualified(Word word)
{
    const char *at = past_template_arguments(word);
    if (at[0] != ':' || at[1] != ':')
        return (Word){0};
    at = next_byte(at + 2);
    return c_word_at(at + (*at == '~'));
}
