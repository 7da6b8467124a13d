/* The statements of Python and Meson. */
#include "expression.h"

/* A block of Python's. */
typedef struct {
    size_t indent; /* of its head */
    bool is_script_block;
} Suite;

static void assign(ExpressionParser *parser, const char *target, const char *value)
{
    Script *script = parser->in.script;
    const char *key = strchr(target, '[');
    /* Several lines are a template for a file, or a test's data. */
    if (strchr(value, '\n') && value_speaks_of_rules(value))
        statement_doubt(script);
    if (key && key[1 + strspn(key + 1, G_CSET_A_2_Z "_")] == ']')
        set_environment_variable(parser, value_new(script, key + 1, strlen(key) - 2), value);
    else
        script_scan(script, value);
    variable_put(script, target, value);
}

/* Reads to the end of a block's head, in which any name may be a new variable. */
static void read_bindings(ExpressionParser *parser, bool binds_all)
{
    Script *script = parser->in.script;
    for (parser_skip(parser); cursor_is_before(&parser->in, ":\n"); parser_skip(parser)) {
        const char *start = parser->in.at;
        bool binds = parser_take(parser, "as") || binds_all;
        parser_skip(parser);
        const char *from = parser->in.at;
        parse_expression(parser);
        for (const char *at = from; binds && at < parser->in.at;
             at += MAX(strspn(at, NAME_BYTES), 1)) {
            const char *name = value_new(script, at, strspn(at, NAME_BYTES));
            binds = strcmp(name, "in") != 0;
            if (variable_find(script, name))
                variable_put(script, name, NULL);
        }
        parser->in.at += parser->in.at == start;
    }
}

/* Of a loop with one variable, each pass takes another item. */
static void read_loop_head(ExpressionParser *parser)
{
    Script *script = parser->in.script;
    ExpressionParser start = *parser;
    const char *name = parser_name(parser);
    if (parser_take(parser, parser->is_meson ? ":" : "in")) {
        const char *list = parse_expression(parser);
        /* What is KEY=VALUE and no option may be of a dictionary, which gives only its keys. */
        bool has_keys = text_matches(MARK_ITEM "[^-" MARK_ITEM "][^ " MARK_ITEM "]*=", list);
        loop_open(script, name, value_items(script, has_keys ? MARK_UNKNOWN : list));
        return;
    }
    *parser = start;
    loop_open(script, NULL, NULL);
    read_bindings(parser, true);
}

static void read_simple_statement(ExpressionParser *parser)
{
    Script *script = parser->in.script;
    const char *start = parser->statement = parser->in.at;
    if (parser_take(parser, "return") || parser_take(parser, "raise")) {
        script_scan_in_doubt(script, parse_expression(parser));
        block_exit(script);
        return;
    }
    if (parser_take(parser, "continue") || parser_take(parser, "break")) {
        loop_skip(script);
        return;
    }
    const char *old = parse_expression(parser), *target = parser->target;
    /* Each name of `a, b = ...` gets a part of the value. */
    bool is_unpacked = false;
    while (!script->is_cut && parser_take(parser, ",")) {
        variable_put(script, target ?: "", NULL);
        parse_expression(parser);
        target = parser->target;
        is_unpacked = true;
    }
    if (target && !parser->is_meson && parser_take(parser, ":"))
        parse_expression(parser);
    bool adds = parser_take(parser, "+="), joins = parser_take(parser, "/=");
    if (adds || joins || parser_take(parser, "=")) {
        const char *value = parse_expression(parser);
        /* Each name of `a = b = ...` gets the last value. */
        while (parser->target && cursor_sees(&parser->in, "=")) {
            const char *other = parser->target;
            parser->in.at++;
            value = parse_expression(parser);
            variable_put(script, other, value);
        }
        if (joins)
            value = value_join_path(script, old, value);
        else if (adds)
            value = value_printf(script, "%s%s", old, value);
        if (target)
            assign(parser, target, is_unpacked ? MARK_UNKNOWN : value);
    }
    parser->in.at += parser->in.at == start;
}

/* Ends the blocks that the line's indentation ends, and begins one if the line does. */
static void read_python_head(ExpressionParser *parser, GArray *suites, size_t indent)
{
    Script *script = parser->in.script;
    bool is_last = parser_take(parser, "else");
    bool goes_on = is_last || parser_take(parser, "elif") || parser_take(parser, "except");
    for (Suite *last; suites->len > 0; g_array_set_size(suites, suites->len - 1)) {
        last = &g_array_index(suites, Suite, suites->len - 1);
        if (last->indent < indent + goes_on)
            break;
        if (last->is_script_block)
            block_close(script);
    }
    parser_take(parser, "async");
    Suite suite = {indent, true};
    bool binds_all = false;
    if (goes_on) {
        if (suites->len > 0 && g_array_index(suites, Suite, suites->len - 1).is_script_block)
            block_next_branch(script, is_last);
    } else if (parser_take(parser, "if") || parser_take(parser, "try")) {
        block_open(script, BLOCK_CHOICE);
        block_test(script, parser->in.at);
    } else if ((binds_all = parser_take(parser, "def"))) {
        block_open(script, BLOCK_FUNCTION);
    } else if (parser_take(parser, "for")) {
        read_loop_head(parser);
    } else if (parser_take(parser, "while")) {
        loop_open(script, NULL, NULL);
    } else if (parser_take(parser, "class")) {
        block_open(script, BLOCK_LOCAL);
    } else if (parser_take(parser, "with")) {
        suite.is_script_block = false;
    } else {
        return;
    }
    if (!goes_on)
        g_array_append_val(suites, suite);
    read_bindings(parser, binds_all);
}

static void read_meson_head(ExpressionParser *parser)
{
    Script *script = parser->in.script;
    bool is_last = parser_take(parser, "else");
    if (is_last || parser_take(parser, "elif")) {
        block_next_branch(script, is_last);
    } else if (parser_take(parser, "if")) {
        block_open(script, BLOCK_CHOICE);
        block_test(script, parser->in.at);
    } else if (parser_take(parser, "endif") || parser_take(parser, "endforeach")) {
        block_close(script);
    } else if (parser_take(parser, "foreach")) {
        read_loop_head(parser);
    }
}

static void read_statements(Script *script, const char *text, bool is_meson)
{
    ExpressionParser parser = {cursor_new(script, text), is_meson};
    g_autoptr(GArray) suites = ARRAY_OF(Suite, NULL);
    for (; cursor_is_before(&parser.in, ""); cursor_take(&parser.in, "\n")) {
        size_t indent = strspn(parser.in.at, " \t");
        parser_skip(&parser);
        if (*parser.in.at == '\n')
            continue;
        cursor_begin(&parser.in);
        if (is_meson)
            read_meson_head(&parser);
        else
            read_python_head(&parser, suites, indent);
        for (parser_skip(&parser); cursor_is_before(&parser.in, "\n"); parser_skip(&parser)) {
            statement_begin(script, script->line);
            read_simple_statement(&parser);
        }
    }
}

void read_python(Script *script, const char *text)
{
    variables_preset(script, "__file__", value_printf(script, MARK_SCRIPT_DIR "/%s", script->name));
    read_statements(script, text, false);
}

void read_meson(Script *script, const char *text)
{
    /* An environment is made apart from the test that gets it, and so from its folder. */
    if (!script->moves_tests)
        folder_start(script, MARK_BUILD_DIR);
    read_statements(script, text, true);
}
