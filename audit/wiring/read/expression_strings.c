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
        ExpressionParser inner = {
            parser->script, field, {field, 0}, parser->is_meson, .brackets = 1};
        const char *value = parse_expression(&inner);
        return *inner.at && strcmp(inner.at, "!s") != 0 ? MARK_UNKNOWN : value;
    }
    if (field[strspn(field, G_CSET_DIGITS)])
        return keyword_value(keywords, field) ?: MARK_UNKNOWN;
    unsigned long index = *field ? strtoul(field, NULL, 10) : (*next)++;
    return index < g_strv_length((char **)arguments) ? arguments[index] : MARK_UNKNOWN;
}

const char *string_format(ExpressionParser *parser, const char *format, Words arguments,
                          Words keywords)
{
    Script *script = parser->script;
    g_autoptr(GString) result = g_string_new(NULL);
    unsigned next = 0;
    for (const char *at = format; *at && !script->is_cut; at++) {
        const char *end = NULL;
        if (parser->is_meson && *at == '@')
            end = at + 1 + strspn(at + 1, NAME_BYTES);
        else if (!parser->is_meson && (*at == '{' || *at == '}') && at[1] == *at)
            at++;
        else if (!parser->is_meson && *at == '{')
            end = closing_bracket(script, at);
        if (!end || *end != (parser->is_meson ? '@' : '}')) {
            g_string_append_c(result, *at);
            continue;
        }
        const char *field = value_new(script, at + 1, (size_t)(end - at - 1));
        const char *value = field_value(parser, field, arguments, keywords, &next);
        script_spend(script, strlen(value));
        g_string_append(result, value_is_list(value) ? MARK_UNKNOWN : value);
        at = end;
    }
    return value_new(script, result->str, result->len);
}

static const char *parse_string(ExpressionParser *parser)
{
    size_t prefix = strspn(parser->at, "rRbBfFuU");
    const char *at = parser->at + prefix;
    if (prefix > 2 || (*at != '"' && *at != '\''))
        return NULL;
    const char *letters = value_new(parser->script, parser->at, prefix);
    bool is_raw = strpbrk(letters, "rR"), is_format = strpbrk(letters, "fF");
    size_t quotes = at[1] == *at && at[2] == *at ? 3 : 1;
    const char *opener = at;
    g_autoptr(GString) text = g_string_new(NULL);
    for (at += quotes; *at && strncmp(at, opener, quotes) != 0 && (quotes > 1 || *at != '\n');
         at++) {
        bool is_escape = *at == '\\' && at[1];
        g_string_append_len(text, at, is_escape && is_raw);
        at += is_escape;
        if (is_escape && !is_raw && strchr("nt\n", *at))
            g_string_append(text, *at == 'n' ? "\n" : *at == 't' ? "\t" : "");
        else
            g_string_append_c(text,
                              is_escape && !is_raw && g_ascii_isalnum(*at) ? *MARK_UNKNOWN : *at);
    }
    parser->at = at + (*at == *opener ? quotes : 0);
    const char *value = value_new(parser->script, text->str, text->len);
    return is_format ? string_format(parser, value, NULL, NULL) : value;
}

const char *parse_strings(ExpressionParser *parser)
{
    const char *whole = parse_string(parser);
    for (const char *more; whole && (parser_skip(parser), more = parse_string(parser));)
        whole = value_printf(parser->script, "%s%s", whole, more);
    return whole;
}
