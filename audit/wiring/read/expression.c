/* The expressions of Python and Meson, as far as they build strings, paths and lists. */
#include "expression.h"

void parser_skip(ExpressionParser *parser)
{
    cursor_skip_space(&parser->in, parser->brackets ? BLANKS : " \t");
}

bool parser_take(ExpressionParser *parser, const char *token)
{
    parser_skip(parser);
    if (!cursor_sees(&parser->in, token))
        return false;
    const char *after = parser->in.at + strlen(token);
    bool goes_on = g_ascii_isalpha(*token) ? strspn(after, NAME_BYTES) > 0
                                           : strchr("+/%=", *token) && *after == '=';
    return !goes_on && cursor_take(&parser->in, token);
}

const char *parser_name(ExpressionParser *parser)
{
    parser_skip(parser);
    return cursor_name(&parser->in);
}

/* Up to and past the closing bracket. What has a key is KEY=VALUE, and goes to `keywords` if given.
 */
static Words parse_items(ExpressionParser *parser, GPtrArray *keywords)
{
    Script *script = parser->in.script;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    parser->brackets++;
    for (parser_skip(parser); cursor_is_before(&parser->in, ")]}"); parser_skip(parser)) {
        const char *start = parser->in.at, *value = parse_expression(parser);
        bool is_named = parser_take(parser, "=");
        if (is_named || parser_take(parser, ":")) {
            const char *key = (is_named || parser->is_meson ? parser->target : NULL) ?: value;
            value = value_printf(script, "%s=%s", key, parse_expression(parser));
            g_ptr_array_add(keywords ?: items, (char *)value);
        } else if (parser->in.at > start) {
            g_ptr_array_add(items, (char *)value);
        }
        if (!parser_take(parser, ",") && parser->in.at == start)
            parser->in.at++;
    }
    parser->brackets--;
    parser->in.at += *parser->in.at != '\0';
    parser->target = NULL;
    return words_of(script, items);
}

/* The names that come next get values which are not followed, here or in another scope. */
static void learn_bound_names(ExpressionParser ahead)
{
    do {
        ahead.brackets += parser_take(&ahead, "(");
        script_learn(ahead.in.script, SCRIPT_MAY_SET, parser_name(&ahead));
    } while (parser_take(&ahead, ",") || parser_take(&ahead, "as"));
}

static const char *parse_operand(ExpressionParser *parser)
{
    Script *script = parser->in.script;
    while (parser_take(parser, "*") || parser_take(parser, "-") || parser_take(parser, "not") ||
           parser_take(parser, "await"))
        continue;
    parser->target = NULL;
    const char *string = parse_strings(parser);
    if (string)
        return string;
    bool is_group = parser_take(parser, "(");
    if (is_group || parser_take(parser, "[") || parser_take(parser, "{")) {
        Words items = parse_items(parser, NULL);
        return is_group && words_fit(items, "_ $") ? *items : list_of(script, items);
    }
    const char *name = parser_name(parser);
    if (g_ascii_isdigit(*name))
        return name;
    parser_skip(parser);
    if (words_hold("import global nonlocal lambda", name))
        learn_bound_names(*parser);
    else if (cursor_sees(&parser->in, ":="))
        script_learn(script, SCRIPT_MAY_SET, name);
    parser->target = *name ? name : NULL;
    return variable_value(script, name);
}

static const char *parse_call(ExpressionParser *parser, ScriptCall *call)
{
    g_autoptr(GPtrArray) keywords = g_ptr_array_new();
    call->arguments = parse_items(parser, keywords);
    call->keywords = words_of(parser->in.script, keywords);
    return make_call(parser, call);
}

/* `attribute` is the one that the subscript follows, or empty. */
static const char *parse_subscript(ExpressionParser *parser, const char *value,
                                   const char *attribute)
{
    Script *script = parser->in.script;
    const char *owner = parser->target;
    Words keys = parse_items(parser, NULL);
    const char *key = words_fit(keys, "_ $") ? *keys : MARK_UNKNOWN;
    if (strcmp(attribute, "parents") == 0 && text_matches("^\\d$", key)) {
        for (int up = g_ascii_digit_value(*key); up >= 0; up--)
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
    Script *script = parser->in.script;
    const char *value = parse_operand(parser);
    ScriptCall call = {parser->target ?: ""};
    while (!script->is_cut) {
        if (parser_take(parser, ".")) {
            call = (ScriptCall){parser_name(parser), .receiver = value, .owner = parser->target};
            parser->target =
                call.owner ? value_printf(script, "%s.%s", call.owner, call.name) : NULL;
            if (strcmp(call.name, "parent") == 0)
                value = value_dirname(script, value);
            else if (strcmp(call.name, "parents") != 0)
                value = variable_value(script, parser->target ?: "");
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
    Script *script = parser->in.script;
    const char *value = parse_chain(parser);
    for (bool is_path; (is_path = parser_take(parser, "/")) || parser_take(parser, "%");) {
        const char *right = parse_chain(parser);
        value = is_path ? value_join_path(script, value, right)
                        : value_interpolate(script, value, value_items(script, right));
        parser->target = NULL;
    }
    return value;
}

static const char *parse_sum(ExpressionParser *parser)
{
    const char *value = parse_product(parser);
    while (!parser->in.script->is_cut && parser_take(parser, "+")) {
        value = value_printf(parser->in.script, "%s%s", value, parse_product(parser));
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
            if (strcmp(operators[i], "for") == 0)
                learn_bound_names(*parser);
            return true;
        }
    }
    return false;
}

const char *parse_expression(ExpressionParser *parser)
{
    Script *script = parser->in.script;
    if (!script_enter(script))
        return MARK_UNKNOWN;
    const char *value = parse_sum(parser), *operands = value;
    unsigned open_choices = 0;
    while (!script->is_cut && take_other_operator(parser, &open_choices)) {
        operands = items_add(script, operands, parse_sum(parser));
        value = MARK_UNKNOWN;
        parser->target = NULL;
    }
    /* The result may be any of the operands. */
    if (operands != value)
        script_scan_in_doubt(script, operands);
    script_leave(script);
    return value;
}
