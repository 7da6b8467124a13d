/* Strings with marks in them, and the limits on how much a script may make of them. */
#include "reader.h"

#include <stdlib.h>

enum {
    LONGEST_VALUE = 1 << 14, /* a variable that doubles itself on each line stops here */
    MOST_SPENT = 256 << 20,  /* bytes of values in one pass */
    LEAST_SPENT = 64,        /* each step takes time, however small its value */
    MOST_SEARCHES = 2048,    /* in one pass; each path that leads nowhere takes one */
    DEEPEST_NESTING = 64,    /* far more than people write, and far less than the stack holds */
};

void script_spend(Script *script, size_t bytes)
{
    script->spent += bytes + LEAST_SPENT;
    script->is_cut |= script->spent > MOST_SPENT;
}

void *script_keep(Script *script, const void *data, size_t size)
{
    void *copy = g_memdup2(data, size);
    script_spend(script, size);
    g_ptr_array_add(script->owned, copy);
    return copy;
}

const char *value_new(Script *script, const char *start, size_t length)
{
    script_spend(script, length + 1);
    return length > LONGEST_VALUE || script->spent > MOST_SPENT
               ? MARK_UNKNOWN
               : g_string_chunk_insert_len(script->values, start, (gssize)length);
}

const char *value_take(Script *script, char *text)
{
    g_autofree char *taken = text;
    return value_new(script, taken, strlen(taken));
}

const char *value_before(Script *script, const char *text, const char *ends)
{
    return value_new(script, text, strcspn(text, ends));
}

const char *value_printf(Script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return value_take(script, text);
}

const char *value_replace(Script *script, const char *value, const char *old, const char *new)
{
    g_autoptr(GString) result = g_string_new(NULL);
    for (const char *at; *old && result->len <= LONGEST_VALUE && (at = strstr(value, old));
         value = at + strlen(old))
        g_string_append(g_string_append_len(result, value, at - value), new);
    g_string_append(result, value);
    return value_new(script, result->str, result->len);
}

const char *value_substitute(Script *script, const char *value, const char *regex, const char *new)
{
    char *result = g_regex_replace_literal(regex_of(regex), value, -1, 0, new, 0, NULL);
    return result ? value_take(script, result) : MARK_UNKNOWN;
}

const char *value_interpolate(Script *script, const char *format, Words arguments)
{
    g_autoptr(GString) result = g_string_new(NULL);
    for (Cursor in = cursor_new(script, format); cursor_is_before(&in, "");) {
        if (!cursor_take(&in, "%") || cursor_sees(&in, "%")) {
            g_string_append_c(result, *in.at++);
            continue;
        }
        bool is_plain = *in.at == 's' || *in.at == 'd';
        g_string_append(result, *arguments && is_plain ? *arguments : MARK_UNKNOWN);
        arguments += *arguments != NULL;
        if (*in.at == '(')
            cursor_bracketed(&in);
        cursor_skip(&in, "-.0123456789");
        in.at += *in.at != '\0';
    }
    return value_new(script, result->str, result->len);
}

Words words_of(Script *script, GPtrArray *values)
{
    g_ptr_array_add(values, NULL);
    return script_keep(script, values->pdata, values->len * sizeof(char *));
}

Words value_split(Script *script, const char *value, const char *separators)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (size_t length; *(value += strspn(value, separators)); value += length) {
        length = strcspn(value, separators);
        g_ptr_array_add(words, (char *)value_new(script, value, length));
    }
    return words_of(script, words);
}

Words value_items(Script *script, const char *list)
{
    return value_split(script, list, MARK_ITEM);
}

const char *value_join(Script *script, Words words, const char *separator)
{
    g_autoptr(GString) result = g_string_new(NULL);
    for (Words word = words; *word && result->len <= LONGEST_VALUE; word++)
        g_string_append(g_string_append(result, word == words ? "" : separator), *word);
    return value_new(script, result->str, result->len);
}

const char *items_add(Script *script, const char *list, const char *item)
{
    return value_printf(script, "%s" MARK_ITEM "%s", list, item);
}

bool value_is_absolute(const char *path)
{
    return *path && strchr("/" MARK_UNKNOWN FOLDER_MARKS, *path);
}

const char *value_dirname(Script *script, const char *path)
{
    g_autofree char *last = g_path_get_basename(path), *rest = g_path_get_dirname(path);
    if (!value_is_known(last))
        return MARK_UNKNOWN;
    return strpbrk(last, FOLDER_MARKS) || words_hold(". ..", last)
               ? value_printf(script, "%s/..", path)
               : value_printf(script, "%s", rest);
}

const char *value_join_path(Script *script, const char *folder, const char *path)
{
    /* What is unknown at the start of a path may be relative too, which comes to the same. */
    return value_is_absolute(path) || !*folder ? path : value_printf(script, "%s/%s", folder, path);
}

unsigned depth_of_value(const char *value)
{
    return (unsigned)MIN(strtoul(value, NULL, 10), MOST_NUM_CALLERS);
}

unsigned depth_given(const char *text)
{
    const char *option = g_strrstr(text, "num-callers=");
    return option ? depth_of_value(text_after(option, "=")) : 0;
}

bool script_search(Script *script)
{
    script_spend(script, MOST_SPENT / MOST_SEARCHES);
    return !script->is_cut;
}

bool script_enter(Script *script)
{
    script->is_cut |= script->nesting >= DEEPEST_NESTING;
    script->nesting += !script->is_cut;
    return !script->is_cut;
}

void script_leave(Script *script)
{
    script->nesting--;
}
