/* Make's variables and functions, as far as they build options and paths. */
#include "make.h"
#include "shell.h"

/* Up to the first comma outside brackets. */
static size_t argument_length(Script *script, const char *text)
{
    const char *at = text;
    for (; *at && *at != ','; at += *at != '\0')
        at = *at == '(' || *at == '{' ? closing_bracket(script, at) : at;
    return (size_t)(at - text);
}

/* The next argument, unexpanded. */
static const char *take_argument(Script *script, const char **rest)
{
    size_t length = argument_length(script, *rest);
    const char *argument = value_new(script, *rest, length);
    *rest += length;
    *rest += **rest == ',';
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

static const char *for_each(Script *script, const char *rest)
{
    const char *name = value_printf(script, MAKE_PREFIX "%s", take_argument(script, &rest));
    Words words = expand_words(script, take_argument(script, &rest));
    block_open(script, BLOCK_LOCAL);
    variable_put(script, name, "%");
    const char *pattern = make_expand(script, rest);
    block_close(script);
    return for_each_word(script, pattern, words);
}

static const char *call_function(Script *script, const char *name, const char *rest)
{
    if (strcmp(name, "shell") == 0)
        return shell_output_of(script, make_expand(script, rest));
    if (strcmp(name, "foreach") == 0)
        return for_each(script, rest);
    if (words_hold("info warning error", name))
        return "";
    const char *first = make_expand(script, take_argument(script, &rest));
    if (strcmp(name, "addprefix") == 0)
        return for_each_word(script, value_printf(script, "%s%%", first),
                             expand_words(script, rest));
    if (strcmp(name, "patsubst") == 0 && strcmp(first, "%") == 0) {
        const char *pattern = make_expand(script, take_argument(script, &rest));
        return for_each_word(script, pattern, expand_words(script, rest));
    }
    Words words = value_split(script, first, BLANKS);
    if (strcmp(name, "strip") == 0)
        return value_join(script, words, " ");
    bool is_one = words[0] && !words[1];
    if (is_one && words_hold("firstword lastword", name))
        return words[0];
    if (is_one && words_hold("abspath realpath", name))
        return value_join_path(script, folder_get(script), words[0]);
    if (is_one && strcmp(name, "dir") == 0)
        return value_printf(script, "%s/", value_dirname(script, words[0]));
    /* What any other function makes of its arguments is not known, but they may name rules. */
    for (Words word = words; *word; word++)
        script_learn_file(script, SCRIPT_HANDLES, *word);
    script_scan_in_doubt(script, value_replace(script, make_expand(script, rest), ",", " "));
    return MARK_UNKNOWN;
}

/* What stands within $(...). */
static const char *expand_reference(Script *script, const char *inside)
{
    size_t length = strspn(inside, G_CSET_a_2_z "-");
    if (length > 0 && (inside[length] == ' ' || inside[length] == '\t'))
        return call_function(script, value_new(script, inside, length), inside + length + 1);
    const char *name = make_expand(script, inside), *change = strstr(name, ":%=");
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
    variable_hide(script, key);
    const char *value = make_expand(script, raw);
    block_close(script);
    return change
               ? for_each_word(script, change + strlen(":%="), value_split(script, value, BLANKS))
               : value;
}

const char *make_expand(Script *script, const char *text)
{
    if (!script_enter(script))
        return MARK_UNKNOWN;
    g_autoptr(GString) result = g_string_new(NULL);
    for (const char *at = text; *at && !script->is_cut; at += *at != '\0') {
        if (*at != '$' || *++at == '$') {
            g_string_append_c(result, *at);
            continue;
        }
        const char *end = *at == '(' || *at == '{' ? closing_bracket(script, at) : at;
        const char *inside = end == at ? NULL : value_new(script, at + 1, (size_t)(end - at - 1));
        if (inside && g_str_has_suffix(result->str + result->len - (result->len > 0), "="))
            script_learn(script, SCRIPT_RESPELLS, inside);
        g_string_append(result, inside ? expand_reference(script, inside) : MARK_UNKNOWN);
        at = end;
    }
    script_leave(script);
    return value_new(script, result->str, result->len);
}
