/* The string literals of Python and Meson, and the ways of filling them in. */
#include "expression.h"

#include <stdlib.h>

const char *keyword_value(Words keywords, const char *key)
{
    for (; *keywords; keywords++)
        if (g_str_has_prefix(*keywords, key) && (*keywords)[strlen(key)] == '=')
            return *keywords + strlen(key) + 1;
    return NULL;
}

/* With no `arguments` the format is an f-string, and a field is an expression. */
static const char *field_value(ExpressionParser *parser, const char *field, Words arguments,
                               Words keywords, unsigned *next)
{
    if (!arguments) {
        ExpressionParser inner = {cursor_new(parser->in.script, field), parser->is_meson,
                                  .brackets = 1};
        const char *value = parse_expression(&inner);
        return *inner.in.at && strcmp(inner.in.at, "!s") != 0 ? MARK_UNKNOWN : value;
    }
    if (field[strspn(field, G_CSET_DIGITS)])
        return keyword_value(keywords, field) ?: MARK_UNKNOWN;
    unsigned long index = *field ? strtoul(field, NULL, 10) : (*next)++;
    return index < g_strv_length((char **)arguments) ? arguments[index] : MARK_UNKNOWN;
}

/* What stands within Meson's @...@ or Python's {...}, if one of them is next; else NULL. */
static const char *take_field(Cursor *in, bool is_meson)
{
    if (is_meson)
        return *in->at == '@' && in->at[1 + strspn(in->at + 1, NAME_BYTES)] == '@' &&
                       cursor_take(in, "@")
                   ? cursor_through(in, "@")
                   : NULL;
    /* A doubled brace stands for one. */
    if (cursor_sees(in, "{{") || cursor_sees(in, "}}"))
        in->at++;
    else if (*in->at == '{' && *closing_bracket(in->script, in->at))
        return cursor_bracketed(in);
    return NULL;
}

const char *string_format(ExpressionParser *parser, const char *format, Words arguments,
                          Words keywords)
{
    Script *script = parser->in.script;
    g_autoptr(GString) result = g_string_new(NULL);
    unsigned next = 0;
    for (Cursor in = cursor_new(script, format); cursor_is_before(&in, "");) {
        const char *field = take_field(&in, parser->is_meson);
        if (!field) {
            g_string_append_c(result, *in.at++);
            continue;
        }
        const char *value = field_value(parser, field, arguments, keywords, &next);
        script_spend(script, strlen(value));
        g_string_append(result, value_is_list(value) ? MARK_UNKNOWN : value);
    }
    return value_new(script, result->str, result->len);
}

/* Of a backslash and `byte`. Numbers and rare letters are not worked out. */
static void append_escape(GString *text, char byte)
{
    if (byte == 'n' || byte == 't')
        g_string_append_c(text, byte == 'n' ? '\n' : '\t');
    else if (byte != '\n')
        g_string_append_c(text, g_ascii_isalnum(byte) ? *MARK_UNKNOWN : byte);
}

static const char *parse_string(ExpressionParser *parser)
{
    Cursor *in = &parser->in;
    size_t prefix = strspn(in->at, "rRbBfFuU");
    const char *at = in->at + prefix;
    if (prefix > 2 || (*at != '"' && *at != '\''))
        return NULL;
    const char *letters = cursor_name(in);
    bool is_long = at[1] == *at && at[2] == *at;
    g_autofree char *quotes = g_strndup(at, is_long ? 3 : 1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (cursor_take(in, quotes);
         cursor_is_before(in, is_long ? "" : "\n") && !cursor_take(in, quotes);) {
        char byte = *in->at++;
        if (byte != '\\' || !*in->at)
            g_string_append_c(text, byte);
        else if (strpbrk(letters, "rR"))
            g_string_append_c(g_string_append_c(text, byte), *in->at++);
        else
            append_escape(text, *in->at++);
    }
    const char *value = value_new(in->script, text->str, text->len);
    return strpbrk(letters, "fF") ? string_format(parser, value, NULL, NULL) : value;
}

const char *parse_strings(ExpressionParser *parser)
{
    const char *whole = parse_string(parser);
    for (const char *more; whole && (parser_skip(parser), more = parse_string(parser));)
        whole = value_printf(parser->in.script, "%s%s", whole, more);
    return whole;
}
