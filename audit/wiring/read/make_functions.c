/* Make's variables and functions, as far as they build options and paths. */
#include "shell.h"

/* The next argument, unexpanded: up to a comma outside brackets. */
static const char *take_argument(Cursor *in)
{
    const char *start = in->at;
    for (; cursor_is_before(in, ","); in->at += *in->at != '\0')
        if (*in->at == '(' || *in->at == '{')
            in->at = closing_bracket(in->script, in->at);
    const char *argument = value_new(in->script, start, (size_t)(in->at - start));
    cursor_take(in, ",");
    return argument;
}

static Words expand_words(Script *script, const char *text)
{
    return value_split(script, make_expand(script, text), BLANKS);
}

/* `pattern` for each of the words, with the word in the place of its '%'. */
static const char *for_each_word(Script *script, const char *pattern, Words words)
{
    const char *result = "";
    for (Words word = words; *word; word++)
        result = value_printf(script, "%s%s%s", result, *result ? " " : "",
                              value_replace(script, pattern, "%", *word));
    return result;
}

static const char *call_function(Script *script, const char *name, Cursor *in)
{
    if (strcmp(name, "shell") == 0)
        return shell_output_of(script, make_expand(script, in->at));
    if (words_hold("info warning error", name))
        return "";
    const char *first = make_expand(script, take_argument(in));
    if (strcmp(name, "foreach") == 0) {
        Words words = expand_words(script, take_argument(in));
        block_open(script, BLOCK_LOCAL);
        variable_put(script, value_printf(script, MAKE_PREFIX "%s", first), "%");
        const char *pattern = make_expand(script, in->at);
        block_close(script);
        return for_each_word(script, pattern, words);
    }
    if (strcmp(name, "addprefix") == 0)
        return for_each_word(script, value_printf(script, "%s%%", first),
                             expand_words(script, in->at));
    if (strcmp(name, "patsubst") == 0 && strcmp(first, "%") == 0) {
        const char *pattern = make_expand(script, take_argument(in));
        return for_each_word(script, pattern, expand_words(script, in->at));
    }
    Words words = value_split(script, first, BLANKS);
    if (strcmp(name, "strip") == 0)
        return value_join(script, words, " ");
    bool is_one = words[0] && !words[1];
    if (is_one && words_hold("firstword lastword", name))
        return words[0];
    if (is_one && words_hold("abspath realpath", name))
        return folder_join(script, words[0]);
    if (is_one && strcmp(name, "dir") == 0)
        return value_printf(script, "%s/", value_dirname(script, words[0]));
    /* What any other function makes of its arguments is not known, but they may name rules. */
    for (Words word = words; *word; word++)
        script_learn_file(script, SCRIPT_HANDLES, *word);
    script_scan_in_doubt(script, value_replace(script, make_expand(script, in->at), ",", " "));
    return MARK_UNKNOWN;
}

/* What stands within $(...). */
static const char *expand_reference(Script *script, const char *inside)
{
    size_t length = strspn(inside, G_CSET_a_2_z "-");
    Cursor in = cursor_new(script, inside);
    if (length > 0 && (inside[length] == ' ' || inside[length] == '\t'))
        return call_function(script, cursor_through(&in, " \t"), &in);
    const char *name = make_expand(script, inside), *change = text_after(name, ":%=");
    if (words_hold("CURDIR PWD", name))
        return folder_get(script);
    const char *key = value_printf(script, MAKE_PREFIX "%.*s", (int)strcspn(name, ":"), name);
    const char *raw = variable_get(script, key);
    if (strchr(name, ':') && !change)
        return MARK_UNKNOWN;
    if (!raw)
        return strcmp(name, "LD_PRELOAD") == 0 ? "" : variable_value(script, key);
    /* A variable that names itself would never end. */
    block_open(script, BLOCK_LOCAL);
    variables_preset(script, key, NULL);
    const char *value = make_expand(script, raw);
    block_close(script);
    return change ? for_each_word(script, change, value_split(script, value, BLANKS)) : value;
}

const char *make_expand(Script *script, const char *text)
{
    if (!script_enter(script))
        return MARK_UNKNOWN;
    g_autoptr(GString) result = g_string_new(NULL);
    for (Cursor in = cursor_new(script, text); cursor_is_before(&in, "");) {
        if (!cursor_take(&in, "$") || cursor_sees(&in, "$")) {
            g_string_append_c(result, *in.at++);
        } else if (*in.at == '(' || *in.at == '{') {
            const char *inside = cursor_bracketed(&in);
            if (result->len > 0 && result->str[result->len - 1] == '=')
                script_learn(script, SCRIPT_RESPELLS, inside);
            g_string_append(result, expand_reference(script, inside));
        } else {
            /* Make takes $PWD for $(P)WD, and nothing sets such a P. */
            if (!text_matches("^[A-Z]{3}", value_new(script, in.at, strnlen(in.at, 3))))
                g_string_append(result, MARK_UNKNOWN);
            in.at += *in.at != '\0';
        }
    }
    script_leave(script);
    return value_new(script, result->str, result->len);
}
