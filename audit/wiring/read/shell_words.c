/* The shell's words: quotes, variables, and the output of commands. */
#include "shell.h"

typedef enum {
    WORD_SPLIT, /* at the blanks in what is expanded */
    WORD_WHOLE,
    WORD_QUOTED,
} WordQuoting;

static const char *read_until(Cursor *in, const char *ends, WordQuoting quoting);

/* NULL if it is not set. Of an array, only all the elements are worked out. */
static const char *get(Script *script, const char *name, bool takes_all)
{
    script_learn(script, SCRIPT_USES, name);
    const char *value = strcmp(name, "PWD") == 0 ? folder_get(script) : variable_get(script, name);
    if (!value || *value != *MARK_ITEM)
        return value;
    return takes_all ? value_join(script, value_items(script, value), MARK_ITEM) : MARK_UNKNOWN;
}

/* From after the brace of ${NAME...}. */
static const char *expand_braces(Cursor *in, WordQuoting quoting)
{
    Script *script = in->script;
    const char *name = cursor_name(in);
    if (strcmp(name, "BASH_SOURCE") == 0)
        cursor_take(in, "[0]");
    const char *value = get(script, name, cursor_take(in, "[@]") || cursor_take(in, "[*]"));
    bool has_colon = *in->at == ':', is_set = value && (*value || !has_colon);
    char operation = in->at[has_colon];
    bool has_word = operation && strchr("-=+?", operation);
    in->at += has_word ? has_colon + 1 : 0;
    const char *word = read_until(in, "}", MAX(quoting, WORD_WHOLE));
    cursor_take(in, "}");
    if (operation == '?' || (!has_word && !*word))
        return value ?: variable_value(script, name);
    if (!has_word)
        return value && strcmp(word, "%/*") == 0 ? value_dirname(script, value) : MARK_UNKNOWN;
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

/* From after the first of them. */
static const char *expand_backquotes(Cursor *in)
{
    g_autoptr(GString) commands = g_string_new(NULL);
    while (*in->at && !cursor_take(in, "`")) {
        in->at += *in->at == '\\' && in->at[1] && strchr("`$\\", in->at[1]);
        g_string_append_c(commands, *in->at++);
    }
    return shell_output_of(in->script, commands->str);
}

/* From after a '$'. */
static const char *expand(Cursor *in, WordQuoting quoting)
{
    Script *script = in->script;
    if (cursor_sees(in, "((") || cursor_sees(in, "{{")) {
        cursor_bracketed(in);
        return MARK_UNKNOWN;
    }
    if (cursor_take(in, "("))
        return shell_substitute(in);
    if (cursor_take(in, "{"))
        return expand_braces(in, quoting);
    bool is_sign = *in->at && strchr(G_CSET_DIGITS "@*#?!$-", *in->at);
    const char *name = is_sign ? value_new(script, in->at++, 1) : cursor_name(in);
    if (*name)
        return get(script, name, false) ?: variable_value(script, name);
    if (quoting == WORD_QUOTED || !cursor_take(in, "'"))
        return quoting != WORD_QUOTED && *in->at == '"' ? "" : "$";
    /* The escapes of $'...' are not worked out. */
    const char *start = in->at;
    while (cursor_is_before(in, "'"))
        in->at += *in->at == '\\' && in->at[1] ? 2 : 1;
    const char *text = value_new(script, start, (size_t)(in->at - start));
    cursor_take(in, "'");
    return strchr(text, '\\') ? MARK_UNKNOWN : text;
}

static const char *read_until(Cursor *in, const char *ends, WordQuoting quoting)
{
    enum {
        LONGEST_WORD = 1 << 16 /* too long for a value in any case */
    };
    if (!script_enter(in->script))
        return MARK_UNKNOWN;
    g_autoptr(GString) word = g_string_new(NULL);
    while (cursor_is_before(in, ends)) {
        char byte = *in->at++;
        if (byte == '$' || byte == '`') {
            const char *value = byte == '$' ? expand(in, quoting) : expand_backquotes(in);
            for (; *value && word->len < LONGEST_WORD; value++)
                g_string_append_c(word, quoting == WORD_SPLIT && strchr(BLANKS, *value) ? *MARK_ITEM
                                                                                        : *value);
        } else if (byte == '"') {
            g_string_append(word, read_until(in, "\"", WORD_QUOTED));
            cursor_take(in, "\"");
        } else if (byte == '\'' && quoting != WORD_QUOTED) {
            g_string_append(word, cursor_through(in, "'"));
        } else if (byte == '\\' && *in->at &&
                   (quoting != WORD_QUOTED || strchr("$`\"\\\n", *in->at))) {
            if (!cursor_take(in, "\n"))
                g_string_append_c(word, *in->at++);
        } else {
            g_string_append_c(word, byte);
        }
    }
    script_leave(in->script);
    return value_new(in->script, word->str, word->len);
}

const char *shell_read_word(Cursor *in, bool is_split)
{
    const char *word = read_until(in, BLANKS ";&|<>()", is_split ? WORD_SPLIT : WORD_WHOLE);
    bool is_pipe = g_str_has_suffix(word, "=") && cursor_sees(in, "<(");
    return is_pipe ? value_printf(in->script, "%s" MARK_UNKNOWN, word) : word;
}
