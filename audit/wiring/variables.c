#include "variables.h"

#include "audit/words.h"

#include <string.h>

enum {
    LONGEST_VALUE = 1 << 14, /* a variable that doubles itself on each line stops here */
    DEEPEST_NESTING = 16,
};

#define NAME_BYTES G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

GHashTable *variables_new(void)
{
    static const char *const known[][2] = {
        {"CMAKE_CURRENT_SOURCE_DIR CMAKE_CURRENT_LIST_DIR CURDIR srcdir abs_srcdir",
         MARK_SCRIPT_DIR},
        {"CMAKE_SOURCE_DIR PROJECT_SOURCE_DIR top_srcdir abs_top_srcdir github.workspace "
         "GITHUB_WORKSPACE CI_PROJECT_DIR WORKSPACE",
         MARK_PROJECT_DIR},
        {"0 BASH_SOURCE BASH_SOURCE[0] MAKEFILE_LIST", MARK_SCRIPT_DIR "/script"},
        {"PWD", "."},
    };
    GHashTable *variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        g_auto(GStrv) names = g_strsplit(known[i][0], " ", -1);
        for (char **name = names; *name; name++)
            g_hash_table_insert(variables, g_strdup(*name), g_strdup(known[i][1]));
    }
    return variables;
}

static char *without_quotes(const char *text)
{
    GString *bare = g_string_new(NULL);
    for (; *text; text++)
        if (!strchr("\"'", *text))
            g_string_append_c(bare, *text);
    return g_strstrip(g_string_free(bare, false));
}

/* Make's $(addprefix PREFIX,WORDS). */
static char *add_prefix(const char *arguments)
{
    size_t length = strcspn(arguments, ",");
    g_auto(GStrv) words = g_strsplit_set(arguments + length + 1, " \t", -1);
    GString *result = g_string_new(NULL);
    for (char **word = words; *word && result->len <= LONGEST_VALUE; word++)
        if (**word)
            g_string_append_printf(result, "%.*s%s ", (int)length, arguments, *word);
    return g_string_free(result, false);
}

/* The commands that scripts use to find their own directory, and Make's functions for the same. */
static char *command_output(const char *command)
{
    if (g_str_has_prefix(command, "addprefix ") && strchr(command, ','))
        return add_prefix(command + strlen("addprefix "));
    g_autofree char *bare = without_quotes(command);
    g_auto(GStrv) words = g_strsplit_set(bare, " \t;", -1);
    const char *verb = NULL, *argument = NULL;
    for (char **word = words; *word && !argument; word++) {
        if (!**word || **word == '-' || g_str_has_prefix(*word, "CDPATH=") ||
            strcmp(*word, "shell") == 0)
            continue;
        argument = verb ? *word : NULL;
        verb = verb ?: *word;
    }
    if (strstr(bare, "rev-parse --show-toplevel"))
        return g_strdup(MARK_PROJECT_DIR);
    if (g_strcmp0(verb, "pwd") == 0)
        return g_strdup(".");
    if (!argument ||
        !words_hold("dirname dir cd realpath readlink abspath lastword firstword", verb) ||
        (strcmp(verb, "cd") == 0 && !strstr(bare, "pwd")))
        return g_strdup(MARK_UNKNOWN);
    if (!g_str_has_prefix(verb, "dir"))
        return g_strdup(argument);
    bool is_own_directory =
        g_str_has_suffix(argument, MARK_SCRIPT_DIR) || g_str_has_suffix(argument, "..");
    g_autofree char *dir =
        is_own_directory ? g_strconcat(argument, "/..", NULL) : g_path_get_dirname(argument);
    return strstr(argument, MARK_UNKNOWN) ? g_strdup(MARK_UNKNOWN)
                                          : g_strconcat(dir, verb[3] ? "" : "/", NULL);
}

/* What stands in ${...}, $(...) or ${{ ... }}, with its own variables expanded. */
static char *value_of(GHashTable *variables, char *inside, bool may_be_command)
{
    inside = g_strstrip(inside);
    inside += g_str_has_prefix(inside, "env.") ? strlen("env.") : 0;
    size_t length = strspn(inside, NAME_BYTES ".[]");
    g_autofree char *name = g_strndup(inside, length);
    const char *value = g_hash_table_lookup(variables, name), *rest = inside + length;
    if (may_be_command && (*rest || !value))
        return command_output(inside);
    if (value && strcmp(rest, "%/*") == 0)
        return g_path_get_dirname(value);
    rest += *rest == ':';
    if (*rest == '-' || *rest == '=')
        return g_strdup(value ?: rest + 1);
    if (*rest == '+')
        return g_strdup(value ? rest + 1 : "");
    return g_strdup(value && (!*rest || *rest == '?') ? value : MARK_UNKNOWN);
}

/* Expands up to `closer`, and returns where it stopped. */
static const char *expand_until(GHashTable *variables, const char *at, char closer, unsigned depth,
                                GString *out)
{
    while (*at && *at != closer) {
        bool is_bracketed = (at[0] == '$' && (at[1] == '(' || at[1] == '{')) || at[0] == '`';
        size_t length = at[0] != '$' ? 0 : g_ascii_isdigit(at[1]) ? 1 : strspn(at + 1, NAME_BYTES);
        g_autofree char *value = NULL;
        if (is_bracketed && depth < DEEPEST_NESTING) {
            bool is_doubled = g_str_has_prefix(at, "${{");
            char end = at[0] == '`' ? '`' : at[1] == '(' ? ')' : '}';
            g_autoptr(GString) inside = g_string_new(NULL);
            at = expand_until(variables, at + (end == '`' ? 1 : 2) + is_doubled, end, depth + 1,
                              inside);
            at += *at != '\0';
            at += is_doubled && *at == '}';
            value = value_of(variables, inside->str, end != '}');
        } else if (length > 0) {
            g_autofree char *name = g_strndup(at + 1, length);
            value = g_strdup(g_hash_table_lookup(variables, name) ?: MARK_UNKNOWN);
            at += 1 + length;
        } else if (at[0] == '$' && at[1] == '$') {
            at++; /* Make's way to pass a '$' to the shell */
        } else {
            g_string_append_c(out, *at++);
        }
        if (value)
            g_string_append(out, out->len + strlen(value) > LONGEST_VALUE ? MARK_UNKNOWN : value);
    }
    return at;
}

char *variables_expand(GHashTable *variables, const char *text)
{
    GString *out = g_string_new(NULL);
    expand_until(variables, text, '\0', 0, out);
    return g_string_free(out, false);
}

/* Does a word follow the shell's first one, so that the variable is only that command's? */
static bool has_command(const char *value)
{
    char quote = '\0';
    for (; *value && (quote || !g_ascii_isspace(*value)); value++)
        if (*value == '"' || *value == '\'')
            quote = !quote ? *value : quote == *value ? '\0' : quote;
    return value[strspn(value, " \t;")] != '\0';
}

bool variables_assign(GHashTable *variables, const char *line, bool overrides)
{
    static const char *const leads[] = {"export ",   "local ", "readonly ", "declare -x ",
                                        "override ", "set(",   "SET(",      "set ("};
    bool is_cmake = false, is_recipe = *line == '\t';
    line += strspn(line, " \t");
    for (size_t i = 0; i < G_N_ELEMENTS(leads); i++) {
        if (g_str_has_prefix(line, leads[i])) {
            line += strlen(leads[i]);
            is_cmake = strchr(leads[i], '(');
        }
    }
    size_t length = strspn(line, NAME_BYTES);
    const char *sign = line + length + strspn(line + length, " \t");
    size_t sign_length = is_cmake ? 0 : g_str_has_prefix(sign, ": ") ? 1 : strspn(sign, ":?+") + 1;
    bool is_shell = sign == line + length && !is_cmake && (*sign == '=' || *sign == '+');
    if (length == 0 ||
        (!is_cmake && sign[sign_length - 1] != '=' && !g_str_has_prefix(sign, ": ")) ||
        (is_shell && has_command(sign + sign_length) && (is_recipe || sign[sign_length] != '-')))
        return false;
    char *name = g_strndup(line, length);
    g_autofree char *raw =
        g_strndup(sign + sign_length, strcspn(sign + sign_length, is_cmake ? ")" : ";"));
    g_autofree char *value = without_quotes(raw);
    const char *old = g_hash_table_lookup(variables, name);
    bool keeps_old = old && *sign != '+' && (*sign == '?' || !overrides);
    char *whole = old && *sign == '+' ? g_strconcat(old, is_shell ? "" : " ", value, NULL)
                                      : g_strdup(keeps_old ? old : value);
    if (strlen(whole) > LONGEST_VALUE)
        g_strlcpy(whole, MARK_UNKNOWN, sizeof MARK_UNKNOWN);
    g_hash_table_insert(variables, name, whole);
    return true;
}
