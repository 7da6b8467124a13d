/* CMake's grammar: commands, the three kinds of argument, and references to variables. */
#include "cmake.h"

/* At [[ or [=[, the text within, and the reader moves past it. NULL anywhere else. */
static const char *take_brackets(CMake *cmake)
{
    if (*cmake->at != '[' || cmake->at[1 + strspn(cmake->at + 1, "=")] != '[')
        return NULL;
    size_t level = strspn(cmake->at + 1, "=");
    g_autofree char *closer = g_strdelimit(g_strndup(cmake->at, level + 2), "[", ']');
    const char *start = cmake->at + level + 2, *end = strstr(start, closer) ?: strchr(start, '\0');
    cmake->at = *end ? end + level + 2 : end;
    return value_new(cmake->script, start, (size_t)(end - start));
}

static void skip_space(CMake *cmake)
{
    while (*(cmake->at += strspn(cmake->at, BLANKS)) == '#') {
        cmake->at++;
        if (!take_brackets(cmake))
            cmake->at += strcspn(cmake->at, "\n");
    }
}

static void append_until(CMake *cmake, GString *text, const char *ends);

/* At a '$'. False if no reference begins there. */
static bool append_reference(CMake *cmake, GString *text)
{
    const char *at = cmake->at + 1, *brace = at + strspn(at, G_CSET_A_2_Z);
    /* A generator expression, or a variable of Make's. */
    if (*at == '<' || *at == '(') {
        const char *end = closing_bracket(cmake->script, at);
        if (!*end || memchr(at, '"', (size_t)(end - at)))
            return false;
        script_scan_in_doubt(cmake->script,
                             value_replace(cmake->script,
                                           value_new(cmake->script, at, (size_t)(end - at)),
                                           ">:", " "));
        cmake->at = end + 1;
        g_string_append(text, MARK_UNKNOWN);
        return true;
    }
    if (*brace != '{')
        return false;
    g_autoptr(GString) name = g_string_new(NULL);
    cmake->at = brace + 1;
    append_until(cmake, name, "}\"\n");
    cmake->at += *cmake->at == '}';
    if (g_str_has_prefix(at, "ENV{"))
        g_string_append(g_string_prepend(name, "ENV{"), "}");
    if (cmake->is_in_command && g_strcmp0(cmake->target, name->str) != 0)
        script_learn(cmake->script, SCRIPT_USES, name->str);
    g_string_append(text, variable_value(cmake->script, name->str));
    return true;
}

static void append_until(CMake *cmake, GString *text, const char *ends)
{
    if (!script_enter(cmake->script))
        return;
    while (!strchr(ends, *cmake->at) && !cmake->script->is_cut) {
        const char *at = cmake->at;
        if (*at == '$' && append_reference(cmake, text))
            continue;
        if (*at == '\\' && at[1]) {
            /* A list keeps an escaped semicolon as it is. */
            g_string_append_len(text, at, at[1] == ';');
            g_string_append_len(text,
                                at[1] == 'n'   ? "\n"
                                : at[1] == 't' ? "\t"
                                               : at + 1,
                                at[1] != '\n');
            cmake->at += 2;
        } else if (*at == '"' && at[1 + strcspn(at + 1, "\"\n")] == '"') {
            /* Quotes within an unquoted argument stay a part of it. */
            cmake->at++;
            append_until(cmake, g_string_append_c(text, '"'), "\"");
            g_string_append_c(text, '"');
            cmake->at += *cmake->at != '\0';
        } else {
            g_string_append_c(text, *cmake->at++);
        }
    }
    script_leave(cmake->script);
}

Words cmake_split_list(Script *script, const char *list)
{
    const char *items = value_replace(script, list, ";", MARK_ITEM);
    return value_split(script, value_replace(script, items, "\\" MARK_ITEM, ";"), MARK_ITEM);
}

static void read_argument(CMake *cmake, GPtrArray *arguments)
{
    Script *script = cmake->script;
    const char *bracketed = take_brackets(cmake);
    if (bracketed) {
        g_ptr_array_add(arguments, (char *)bracketed);
        return;
    }
    bool is_quoted = *cmake->at == '"';
    cmake->at += is_quoted;
    g_autoptr(GString) text = g_string_new(NULL);
    append_until(cmake, text, is_quoted ? "\"" : BLANKS "()#");
    cmake->at += is_quoted && *cmake->at;
    const char *value = value_new(script, text->str, text->len);
    if (is_quoted)
        g_ptr_array_add(arguments, (char *)value);
    else
        for (Words item = cmake_split_list(script, value); *item; item++)
            g_ptr_array_add(arguments, (char *)*item);
}

const char *cmake_next_command(CMake *cmake, GPtrArray *arguments)
{
    Script *script = cmake->script;
    g_ptr_array_set_size(arguments, 0);
    for (skip_space(cmake); *cmake->at && !script->is_cut; skip_space(cmake)) {
        const char *start = cmake->at;
        size_t length = strspn(start, NAME_BYTES);
        cmake->at += length + strspn(start + length, " \t");
        if (*cmake->at != '(') {
            cmake->at += strcspn(cmake->at, "\n");
            continue;
        }
        statement_begin(script, line_at(&cmake->lines, start));
        g_autofree char *name = g_ascii_strdown(start, (gssize)length);
        bool is_used = !words_hold("message if elseif", name), is_set = strcmp(name, "set") == 0;
        size_t depth = 0;
        do {
            cmake->is_in_command = is_used;
            cmake->target = is_set && arguments->len > 0 ? arguments->pdata[0] : NULL;
            depth += (*cmake->at == '(') - (*cmake->at == ')');
            if (*cmake->at == '(' || *cmake->at == ')')
                cmake->at++;
            else
                read_argument(cmake, arguments);
            skip_space(cmake);
        } while (depth > 0 && *cmake->at && !script->is_cut);
        g_ptr_array_add(arguments, NULL);

        return value_new(script, name, length);
    }
    return NULL;
}

const char *word_after(Words words, const char *keyword)
{
    for (; *words; words++)
        if (strcmp(*words, keyword) == 0)
            return words[1];
    return NULL;
}

const char *join_until(Script *script, Words words, const char *keywords, const char *separator)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (; *words && !words_hold(keywords, *words); words++)
        g_ptr_array_add(items, (char *)*words);
    g_ptr_array_add(items, NULL);
    return value_join(script, (Words)items->pdata, separator);
}
