/* The expressions of Python and Meson, as far as they build strings, paths and lists. */
#include "expression.h"

#include <stdlib.h>

void parser_skip(ExpressionParser *parser)
{
    for (;;) {
        parser->at += strspn(parser->at, parser->brackets ? BLANKS : " \t");
        if (*parser->at == '#')
            parser->at += strcspn(parser->at, "\n");
        else if (g_str_has_prefix(parser->at, "\\\n"))
            parser->at += 2;
        else
            return;
    }
}

bool parser_take(ExpressionParser *parser, const char *token)
{
    parser_skip(parser);
    if (!g_str_has_prefix(parser->at, token))
        return false;
    const char *after = parser->at + strlen(token);
    if (g_ascii_isalpha(*token) ? strspn(after, NAME_BYTES) > 0
                                : strchr("+/%=", *token) && *after == '=')
        return false;
    parser->at = after;
    return true;
}

static const char *take_name(ExpressionParser *parser)
{
    parser_skip(parser);
    const char *name = value_new(parser->script, parser->at, strspn(parser->at, NAME_BYTES));
    parser->at += strspn(parser->at, NAME_BYTES);
    return name;
}

/* Up to and past the closing bracket. What has a key goes to `keywords`, as KEY=VALUE. */
static void parse_items(ExpressionParser *parser, GPtrArray *items, GPtrArray *keywords)
{
    Script *script = parser->script;
    parser->brackets++;
    for (parser_skip(parser); !strchr(")]}", *parser->at) && !script->is_cut; parser_skip(parser)) {
        const char *start = parser->at, *value = parse_expression(parser);
        bool is_named = parser_take(parser, "=");
        if (is_named || parser_take(parser, ":")) {
            const char *key = (is_named || parser->is_meson ? parser->target : NULL) ?: value;
            value = value_printf(script, "%s=%s", key, parse_expression(parser));
            g_ptr_array_add(keywords, (char *)value);
        } else if (parser->at > start) {
            g_ptr_array_add(items, (char *)value);
        }
        if (!parser_take(parser, ",") && parser->at == start)
            parser->at++;
    }
    parser->brackets--;
    parser->at += *parser->at != '\0';
    parser->target = NULL;
}

static const char *parse_brackets(ExpressionParser *parser)
{
    Script *script = parser->script;
    char opener = *parser->at++;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    parse_items(parser, items, items);
    if (opener == '(' && items->len == 1)
        return items->pdata[0];
    g_ptr_array_add(items, NULL);
    return value_printf(script, MARK_ITEM "%s" MARK_ITEM,
                        value_join(script, (Words)items->pdata, MARK_ITEM));
}

static const char *parse_operand(ExpressionParser *parser)
{
    Script *script = parser->script;
    while (parser_take(parser, "*") || parser_take(parser, "-") || parser_take(parser, "not") ||
           parser_take(parser, "await"))
        continue;
    parser->target = NULL;
    const char *string = parse_strings(parser);
    if (string)
        return string;
    if (*parser->at && strchr("([{", *parser->at))
        return parse_brackets(parser);
    const char *name = take_name(parser);
    if (g_ascii_isdigit(*name))
        return name;
    parser->target = *name ? name : NULL;
    return variable_value(script, name);
}

static const char *parse_call(ExpressionParser *parser, ScriptCall *call)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_autoptr(GPtrArray) keywords = g_ptr_array_new();
    parse_items(parser, arguments, keywords);
    g_ptr_array_add(arguments, NULL);
    g_ptr_array_add(keywords, NULL);
    call->arguments = (Words)arguments->pdata;
    call->keywords = (Words)keywords->pdata;
    return make_call(parser, call);
}

/* `attribute` is the one that the subscript follows; it may be NULL. */
static const char *parse_subscript(ExpressionParser *parser, const char *value,
                                   const char *attribute)
{
    enum {
        MOST_PARENTS = 16
    };
    Script *script = parser->script;
    const char *owner = parser->target;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    parse_items(parser, keys, keys);
    const char *key = keys->len == 1 ? keys->pdata[0] : MARK_UNKNOWN;
    bool is_number = *key && !key[strspn(key, G_CSET_DIGITS)];
    if (is_number && g_strcmp0(attribute, "parents") == 0 &&
        strtoul(key, NULL, 10) < MOST_PARENTS) {
        for (unsigned long up = strtoul(key, NULL, 10) + 1; up > 0; up--)
            value = value_dirname(script, value);
        return value;
    }
    /* Meson's files() gives a list, which is kept as its one item. */
    if (parser->is_meson && strcmp(key, "0") == 0 && !value_is_list(value))
        return value;
    parser->target = value_printf(script, "%s[%s]", owner ?: "", key);
    return variable_value(script, parser->target);
}

/* An operand with its attributes, calls and subscripts. */
static const char *parse_chain(ExpressionParser *parser)
{
    Script *script = parser->script;
    const char *value = parse_operand(parser);
    ScriptCall call = {parser->target ?: "", parser->target};
    while (!script->is_cut) {
        if (parser_take(parser, ".")) {
            call = (ScriptCall){take_name(parser), .receiver = value, .owner = parser->target};
            call.callee = parser->target =
                call.owner ? value_printf(script, "%s.%s", call.owner, call.name) : NULL;
            if (strcmp(call.name, "parent") == 0)
                value = value_dirname(script, value);
            else if (strcmp(call.name, "parents") != 0)
                value = variable_value(script, call.callee ?: "");
        } else if (parser_take(parser, "(")) {
            value = parse_call(parser, &call);
            call = (ScriptCall){""};
        } else if (parser_take(parser, "[")) {
            value = parse_subscript(parser, value, call.name);
            call = (ScriptCall){""};
        } else {
            break;
        }
    }
    return value;
}

static const char *parse_product(ExpressionParser *parser)
{
    Script *script = parser->script;
    const char *value = parse_chain(parser);
    for (bool is_path; (is_path = parser_take(parser, "/")) || parser_take(parser, "%");) {
        const char *right = parse_chain(parser);
        value = is_path ? value_join_path(script, value, right)
                        : value_interpolate(script, value, value_split(script, right, MARK_ITEM));
        parser->target = NULL;
    }
    return value;
}

static const char *parse_sum(ExpressionParser *parser)
{
    const char *value = parse_product(parser);
    while (!parser->script->is_cut && parser_take(parser, "+")) {
        value = value_printf(parser->script, "%s%s", value, parse_product(parser));
        parser->target = NULL;
    }
    return value;
}

/* Any operator whose result is not followed. */
static bool take_other_operator(ExpressionParser *parser, unsigned *open_choices)
{
    static const char *const operators[] = {"==", "!=",  "<=", ">=",   "<",   ">",  "in",
                                            "is", "not", "if", "else", "and", "or", "for",
                                            "*",  "-",   "|",  "&",    "?"};
    /* Meson's CONDITION ? ONE : OTHER. */
    if (*open_choices > 0 && parser_take(parser, ":")) {
        --*open_choices;
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (parser_take(parser, operators[i])) {
            *open_choices += *operators[i] == '?';
            return true;
        }
    }
    return false;
}

const char *parse_expression(ExpressionParser *parser)
{
    Script *script = parser->script;
    if (!script_enter(script))
        return MARK_UNKNOWN;
    const char *value = parse_sum(parser), *operands = value;
    unsigned open_choices = 0;
    while (!script->is_cut && take_other_operator(parser, &open_choices)) {
        operands = value_printf(script, "%s" MARK_ITEM "%s", operands, parse_sum(parser));
        value = MARK_UNKNOWN;
        parser->target = NULL;
    }
    /* The result may be any of the operands. */
    if (operands != value) {
        script_scan_in_doubt(script, operands);
    }
    script_leave(script);
    return value;
}
