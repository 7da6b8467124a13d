/* CMake's grammar: commands, the three kinds of argument, and references to variables. */
#include "cmake.h"

typedef struct {
    Cursor *in;
    bool is_use;        /* the arguments go further than if() or message() take them */
    const char *target; /* the variable of the set() that is being read; else NULL */
} CMakeArguments;

/* At [[ or [=[, the text within, and the reader moves past it. NULL anywhere else. */
static const char *take_brackets(Cursor *in)
{
    if (*in->at != '[' || in->at[1 + strspn(in->at + 1, "=")] != '[')
        return NULL;
    size_t length = strspn(in->at + 1, "=") + strlen("[[");
    g_autofree char *closer = g_strdelimit(g_strndup(in->at, length), "[", ']');
    const char *start = in->at + length,
               *end = in->at = strstr(start, closer) ?: strchr(start, '\0');
    cursor_take(in, closer);
    return value_new(in->script, start, (size_t)(end - start));
}

static void skip_space(Cursor *in)
{
    for (cursor_skip(in, BLANKS); cursor_take(in, "#"); cursor_skip(in, BLANKS))
        if (!take_brackets(in))
            in->at = strchrnul(in->at, '\n');
}

static const char *read_until(const CMakeArguments *arguments, const char *ends);

/* From after a '$'. */
static const char *expand(const CMakeArguments *arguments)
{
    Cursor *in = arguments->in;
    Script *script = in->script;
    /* A generator expression, or a variable of Make's. */
    if (*in->at == '<' || *in->at == '(') {
        const char *end = closing_bracket(script, in->at);
        if (!*end || memchr(in->at, '"', (size_t)(end - in->at)))
            return "$";
        script_scan_in_doubt(script, value_replace(script, cursor_bracketed(in), ">:", " "));
        return MARK_UNKNOWN;
    }
    bool is_environment = cursor_take(in, "ENV{");
    if (!is_environment && !cursor_take(in, "{") && !cursor_take(in, "CACHE{"))
        return "$";
    const char *name = read_until(arguments, "}\"\n");
    cursor_take(in, "}");
    name = is_environment ? value_printf(script, "ENV{%s}", name) : name;
    if (arguments->is_use && g_strcmp0(arguments->target, name) != 0)
        script_learn(script, SCRIPT_USES, name);
    return variable_value(script, name);
}

/* From after a backslash. A list keeps an escaped semicolon as it is. */
static const char *unescape(Cursor *in)
{
    static const char *const escapes[][2] = {{"n", "\n"}, {"t", "\t"}, {";", "\\;"}, {"\n", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        if (cursor_take(in, escapes[i][0]))
            return escapes[i][1];
    return value_new(in->script, in->at++, 1);
}

static const char *read_until(const CMakeArguments *arguments, const char *ends)
{
    Cursor *in = arguments->in;
    if (!script_enter(in->script))
        return MARK_UNKNOWN;
    g_autoptr(GString) text = g_string_new(NULL);
    while (cursor_is_before(in, ends)) {
        char byte = *in->at++;
        if (byte == '$') {
            g_string_append(text, expand(arguments));
        } else if (byte == '\\' && *in->at) {
            g_string_append(text, unescape(in));
        } else if (byte == '"' && in->at[strcspn(in->at, "\"\n")] == '"') {
            /* Quotes within an unquoted argument stay a part of it. */
            g_string_append_printf(text, "\"%s\"", read_until(arguments, "\""));
            cursor_take(in, "\"");
        } else {
            g_string_append_c(text, byte);
        }
    }
    script_leave(in->script);
    return value_new(in->script, text->str, text->len);
}

Words cmake_split_list(Script *script, const char *list)
{
    if (!strchr(list, '\\'))
        return value_split(script, list, ";" MARK_ITEM);
    const char *items = value_replace(script, list, ";", MARK_ITEM);
    return value_items(script, value_replace(script, items, "\\" MARK_ITEM, ";"));
}

/* From after the command's bracket. */
static Words read_arguments(Cursor *in, const char *name)
{
    CMakeArguments arguments = {in, !words_hold("message if elseif", name)};
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, (char *)name);
    for (size_t depth = 1; depth > 0 && (skip_space(in), cursor_is_before(in, ""));) {
        arguments.target = strcmp(name, "set") == 0 && words->len > 1 ? words->pdata[1] : NULL;
        const char *bracketed = take_brackets(in);
        if (bracketed) {
            g_ptr_array_add(words, (char *)bracketed);
        } else if (*in->at == '(' || *in->at == ')') {
            depth += *in->at++ == '(' ? 1 : -1;
        } else if (cursor_take(in, "\"")) {
            g_ptr_array_add(words, (char *)read_until(&arguments, "\""));
            cursor_take(in, "\"");
        } else {
            const char *list = read_until(&arguments, BLANKS "()#");
            for (Words item = cmake_split_list(in->script, list); *item; item++)
                g_ptr_array_add(words, (char *)*item);
        }
    }
    return words_of(in->script, words);
}

Words cmake_next_command(Cursor *in)
{
    for (skip_space(in); cursor_is_before(in, ""); skip_space(in)) {
        cursor_begin(in);
        const char *name = value_take(in->script, g_ascii_strdown(cursor_name(in), -1));
        cursor_skip(in, " \t");
        if (cursor_take(in, "("))
            return read_arguments(in, name);
        in->at = strchrnul(in->at, '\n');
    }
    return NULL;
}

Words words_after(Words words, const char *keyword)
{
    while (*words && strcmp(*words++, keyword) != 0)
        continue;
    return words;
}

const char *join_until(Script *script, Words words, const char *keywords, const char *separator)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (; *words && !words_hold(keywords, *words); words++)
        g_ptr_array_add(items, (char *)*words);
    return value_join(script, words_of(script, items), separator);
}
