/* The shell's words: quotes, variables, and the output of commands. */
#include "shell.h"

#define WORD_ENDS BLANKS ";&|<>()"

static void append_until(Shell *shell, GString *word, const char *ends, bool is_quoted,
                         bool is_split);

static const char *get(Script *script, const char *name)
{
    script_learn(script, SCRIPT_USES, name);
    return strcmp(name, "PWD") == 0 ? folder_get(script) : variable_get(script, name);
}

/* ${NAME...}, from after the name. */
static const char *modify(Shell *shell, const char *name, bool is_quoted)
{
    Script *script = shell->script;
    const char *value = get(script, name);
    bool has_colon = *shell->at == ':';
    char operation = shell->at[has_colon];
    bool has_word = operation && strchr("-=+?", operation);
    shell->at += has_word ? has_colon + 1 : 0;
    g_autoptr(GString) rest = g_string_new(NULL);
    append_until(shell, rest, "}", is_quoted, false);
    shell->at += *shell->at != '\0';
    const char *word = value_new(script, rest->str, rest->len);
    if (!has_word && value && strcmp(word, "%/*") == 0)
        return value_dirname(script, value);
    if (!has_word || operation == '?')
        return has_word || !*word ? value ?: variable_value(script, name) : MARK_UNKNOWN;
    bool is_set = value && (*value || !has_colon);
    if (operation == '+' && value)
        return is_set ? word : "";
    /* Whether the word is there or not, a separator at its edge parts what is around it. */
    if (operation == '+')
        return text_matches("^[-:, ]|[:, ]$", word) && !value_is_known(word) ? word : MARK_UNKNOWN;
    /* An empty default only says that the variable may be unset. */
    if (is_set || !*word)
        return value ?: MARK_UNKNOWN;
    if (operation == '=')
        script_assign(script, name, word);
    return word;
}

static const char *expand_braces(Shell *shell, bool is_quoted)
{
    size_t length = strspn(shell->at, NAME_BYTES);
    const char *name = value_new(shell->script, shell->at, length);
    shell->at += length;
    if (g_str_has_prefix(shell->at, "[@]") || g_str_has_prefix(shell->at, "[*]") ||
        (g_str_has_prefix(shell->at, "[0]") && strcmp(name, "BASH_SOURCE") == 0))
        shell->at += strlen("[@]");
    return modify(shell, name, is_quoted);
}

static const char *expand_backquotes(Shell *shell)
{
    size_t length = strcspn(shell->at + 1, "`");
    g_autofree char *commands = g_strndup(shell->at + 1, length);
    shell->at += 1 + length + (shell->at[1 + length] != '\0');
    return shell_output_of(shell->script, commands);
}

/* At a '$'. */
static const char *expand(Shell *shell, bool is_quoted)
{
    Script *script = shell->script;
    const char *at = shell->at + 1, *value = MARK_UNKNOWN;
    if (g_str_has_prefix(at, "((") || g_str_has_prefix(at, "{{")) {
        shell->at = closing_bracket(script, at);
        shell->at += *shell->at != '\0';
    } else if (*at == '(') {
        shell->at = at + 1;
        const char *outer_output = script->output;
        script->output = MARK_UNKNOWN;
        shell_read_list(shell, true);
        script->output = outer_output;
        value = shell->output;
    } else if (*at == '{') {
        shell->at = at + 1;
        value = expand_braces(shell, is_quoted);
    } else if (g_ascii_isalpha(*at) || *at == '_' ||
               (*at && strchr(G_CSET_DIGITS "@*#?!$-", *at))) {
        size_t length = g_ascii_isalpha(*at) || *at == '_' ? strspn(at, NAME_BYTES) : 1;
        shell->at = at + length;
        const char *name = value_new(script, at, length);
        value = get(script, name) ?: variable_value(script, name);
    } else {
        shell->at = at;
        value = !is_quoted && (*at == '\'' || *at == '"') ? "" : "$";
    }
    return value;
}

static void append_until(Shell *shell, GString *word, const char *ends, bool is_quoted,
                         bool is_split)
{
    enum {
        LONGEST_WORD = 1 << 16 /* too long for a value in any case */
    };
    if (!script_enter(shell->script))
        return;
    while (!strchr(ends, *shell->at) && !shell->script->is_cut) {
        const char *at = shell->at;
        if (*at == '$' || *at == '`') {
            const char *value = *at == '$' ? expand(shell, is_quoted) : expand_backquotes(shell);
            for (; *value && word->len < LONGEST_WORD; value++)
                g_string_append_c(word, is_split && strchr(BLANKS, *value) ? *MARK_ITEM : *value);
        } else if (*at == '"') {
            shell->at++;
            append_until(shell, word, "\"", true, false);
            shell->at += *shell->at != '\0';
        } else if (*at == '\'' && !is_quoted) {
            size_t length = strcspn(at + 1, "'");
            g_string_append_len(word, at + 1, (gssize)length);
            shell->at += 1 + length + (at[1 + length] != '\0');
        } else if (*at == '\\' && at[1] && (!is_quoted || strchr("$`\"\\\n", at[1]))) {
            g_string_append_len(word, at + 1, at[1] != '\n');
            shell->at += 2;
        } else {
            g_string_append_c(word, *shell->at++);
        }
    }
    script_leave(shell->script);
}

const char *shell_read_word(Shell *shell, bool is_split)
{
    g_autoptr(GString) word = g_string_new(NULL);
    append_until(shell, word, WORD_ENDS, false, is_split);
    if (g_str_has_suffix(word->str, "=") && g_str_has_prefix(shell->at, "<("))
        g_string_append(word, MARK_UNKNOWN);
    return value_new(shell->script, word->str, word->len);
}
