#include "reader.h"

void cursor_skip(Cursor *in, const char *bytes)
{
    in->at += strspn(in->at, bytes);
}

void cursor_skip_space(Cursor *in, const char *bytes)
{
    for (cursor_skip(in, bytes); *in->at == '#' || cursor_take(in, "\\\n"); cursor_skip(in, bytes))
        if (*in->at == '#')
            in->at = strchrnul(in->at, '\n');
}

const char *cursor_name(Cursor *in)
{
    const char *start = in->at;
    cursor_skip(in, NAME_BYTES);
    return value_new(in->script, start, (size_t)(in->at - start));
}

static const char *take_through(Cursor *in, const char *start, const char *end)
{
    in->at = end + (*end != '\0');
    return value_new(in->script, start, (size_t)(end - start));
}

const char *cursor_through(Cursor *in, const char *ends)
{
    return take_through(in, in->at, in->at + strcspn(in->at, ends));
}

const char *cursor_bracketed(Cursor *in)
{
    return take_through(in, in->at + 1, closing_bracket(in->script, in->at));
}

void cursor_begin(Cursor *in)
{
    statement_begin(in->script, line_at(&in->lines, in->at));
}

const char *cursor_next_line(Cursor *in)
{
    cursor_skip(in, BLANKS);
    if (!cursor_is_before(in, ""))
        return NULL;
    cursor_begin(in);
    return cursor_through(in, "\n");
}

const char *closing_bracket(Script *script, const char *open)
{
    static const char pairs[] = "(){}<>[]";
    char closer = strchr(pairs, *open)[1];
    const char *at = open + 1;
    for (size_t depth = 1; *at && (depth += (*at == *open) - (*at == closer)) > 0;)
        at++;
    script_spend(script, (size_t)(at - open));
    return at;
}

/* Moves past one alternative of a shape. */
static bool is_alternative(const char *word, const char **shape)
{
    bool is_any = **shape == '_', is_same = true;
    for (; **shape && **shape != '|' && **shape != ' '; ++*shape)
        is_same = is_same && *word++ == **shape;
    return is_any || (is_same && !*word);
}

bool words_fit(Words words, const char *shape)
{
    /* Most commands are put to dozens of shapes that are for another. */
    if (*words && *shape != '_' && !strstr(shape, *words))
        return false;
    for (; *words && *shape && *shape != '$'; words++) {
        bool fits = is_alternative(*words, &shape);
        while (*shape && *shape++ == '|')
            fits |= is_alternative(*words, &shape);
        if (!fits)
            return false;
    }
    return !*shape || (*shape == '$' && !*words);
}
