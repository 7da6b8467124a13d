/* What the shell's simple commands do, as far as it bears on variables, folders and runs. */
#include "shell.h"

size_t shell_assignment_length(const char *text)
{
    size_t length = g_ascii_isdigit(*text) ? 0 : strspn(text, NAME_BYTES);
    size_t sign = length + (text[length] == '+');
    return length > 0 && text[sign] == '=' ? sign + 1 : 0;
}

void shell_assign(Script *script, Words assignments)
{
    bool is_parted = false;
    for (Words word = assignments; *word; word++) {
        size_t length = shell_assignment_length(*word);
        if (length == 0)
            continue;
        const char *name = value_before(script, *word, "+=");
        const char *old = (*word)[length - 2] == '+' ? variable_value(script, name) : "";
        script_assign(script, name, value_printf(script, "%s%s", old, *word + length));
        is_parted |= word != assignments && strcmp(name, "suppressions") == 0;
    }
    /* LSAN_OPTIONS=a=1 suppressions=x sets two variables, and was meant to set one. */
    if (is_parted)
        script_run(script, assignments, EXTENT_WHOLE);
}

/* The first word after the command's name that is no option; NULL if there is none. */
static const char *operand(Words words)
{
    while (*++words && **words == '-')
        continue;
    return *words;
}

/* The commands with which scripts work out paths. NULL for any other. */
static const char *path_printed(Script *script, const char *verb, Words words)
{
    const char *path = operand(words), *all = value_join(script, words, " ");
    if (strcmp(verb, "pwd") == 0)
        return folder_get(script);
    if (strcmp(verb, "git") == 0 && strstr(all, "rev-parse --show-toplevel"))
        return MARK_CHECKOUT;
    if (!path || strstr(all, "--relative"))
        return NULL;
    bool has_option = path != words[1];
    if (strcmp(verb, "dirname") == 0)
        return value_dirname(script, path);
    if (strcmp(verb, "realpath") == 0 || (strcmp(verb, "readlink") == 0 && has_option))
        return folder_join(script, path);
    if (strcmp(verb, "which") == 0 || (strcmp(verb, "command") == 0 && has_option))
        return value_printf(script, MARK_UNKNOWN "/%s", path);
    return NULL;
}

/* False if the command is none of those that change the shell's own state. */
static bool change_state(Script *script, Words words)
{
    if (words_fit(words, "cd|pushd|popd")) {
        const char *back = variable_value(script, "OLDPWD"), *path = operand(words);
        variable_put(script, "OLDPWD", path ? folder_get(script) : MARK_UNKNOWN);
        folder_change(script, words_fit(words, "cd|pushd $") ? MARK_UNKNOWN : path ?: back);
    } else if (strchr(*words, '[') && text_matches("^\\w+\\[.*\\]\\+?=", *words)) {
        variable_put(script, value_before(script, *words, "["), MARK_UNKNOWN);
    } else if (words_hold(DECLARING_COMMANDS, *words)) {
        /* These change what is assigned. */
        if (words_fit(words, "_ -n|-l|-u|-i|-A"))
            statement_doubt(script);
        for (Words name = words + 1; *name && words_fit(words, "local"); name++)
            variables_preset(script, value_before(script, *name, "+="), NULL);
        shell_assign(script, words + 1);
    } else if (words_fit(words, "unset|read|mapfile|readarray|getopts")) {
        for (Words name = words + 1; *name; name++)
            variable_put(script, *name, words_fit(words, "unset") ? NULL : MARK_UNKNOWN);
    } else if (words_fit(words, "let")) {
        const char *sums = value_join(script, words + 1, " ");
        for (Words name = value_split(script, sums, " (),;=+-*/"); *name; name++)
            variable_put(script, *name, MARK_UNKNOWN);
    } else if (words_fit(words, "printf -v _")) {
        variable_put(script, words[2], MARK_UNKNOWN);
    } else if (words_fit(words, ".|source")) {
        script->include_line = script->line;
    } else if (words_fit(words, "continue|break")) {
        loop_skip(script);
    } else if (words_fit(words, "exit|return")) {
        block_exit(script);
    } else {
        return false;
    }
    return true;
}

/* A workflow's step passes a variable on by printing it into the file $GITHUB_ENV. */
static const char *print(Script *script, const char *line, bool is_to_github_env)
{
    if (g_str_has_suffix(script->output ?: "", "valgrindrc"))
        script_note_depth(script, line);
    if (shell_assignment_length(line) && is_to_github_env) {
        block_open(script, BLOCK_LOCAL);
        shell_assign(script, (const char *[]){line, NULL});
        block_close(script);
        Variable passed =
            variable_new(script, value_before(script, line, "="), text_after(line, "="));
        g_array_append_val(script->passed_on, passed);
    } else if (shell_assignment_length(line) && script_does(script, SCRIPT_USES, "GITHUB_ENV")) {
        script_learn(script, SCRIPT_MAY_SET, value_before(script, line, "+="));
        script_scan_in_doubt(script, line);
    }
    return line;
}

void script_command(Script *script, Words words)
{
    block_open(script, BLOCK_LOCAL);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (Words word = words; *word; word++) {
        g_ptr_array_add(own, (char *)*word);
        if (words_fit(word, "env|-E -C|--chdir|chdir _"))
            folder_change(script, word[2]);
        else if (g_str_has_prefix(*word, "--chdir="))
            folder_change(script, text_after(*word, "="));
        /* Such a command has other folders, and another shell may take its words apart again. */
        if (words_fit(word, "docker|podman|ssh|chroot|kubectl|adb|singularity")) {
            folder_start(script, MARK_UNKNOWN);
            statement_doubt(script);
        }
        if (words_hold("sh bash dash zsh", path_base(*word)) && words_fit(word, "_ _ _") &&
            *word[1] == '-' && g_str_has_suffix(word[1], "c")) {
            read_shell_commands(script, word[2]);
            /* What it makes of the other words is not followed. */
            statement_doubt(script);
            word += 2;
        }
    }
    script_run(script, words_of(script, own), EXTENT_WHOLE);
    block_close(script);
    script->commands++;
}

/* A program may make, change or search any file that it is given. */
static void learn_operands(Script *script, const char *verb, Words words)
{
    if (words_hold("rm printf suppaudit", verb) ||
        (strcmp(verb, "cat") == 0 && value_is_known(script->output ?: "")))
        return;
    for (Words word = words; *word; word++)
        if (strstr(*word, "suppressions"))
            return;
    bool searches = words_hold("grep egrep awk sed cat diff find", verb);
    for (Words word = words + 1; *word; word++) {
        script_learn_file(script, strcmp(verb, "tee") == 0 ? SCRIPT_WRITES : SCRIPT_HANDLES, *word);
        script->searches_unknown |= searches && strpbrk(path_base(*word), "*" MARK_UNKNOWN);
    }
}

const char *shell_run(Script *script, Words all, bool is_to_github_env)
{
    Words words = all;
    while (words[1] && shell_assignment_length(*words))
        words++;
    const char *verb = path_base(*words), *path = path_printed(script, verb, words);
    if (path || change_state(script, words))
        return path ?: "";
    if (strcmp(verb, "echo") == 0) {
        while (words_fit(++words, "-e|-n|-E"))
            continue;
        return print(script, value_join(script, words, " "), is_to_github_env);
    }
    if (strcmp(verb, "printf") == 0 && words[1] && *words[1] != '-') {
        const char *format = value_replace(script, words[1], "\\n", "");
        return print(script, value_interpolate(script, format, words + 2), is_to_github_env);
    }
    if (words_hold("bazel bazelisk", verb)) {
        read_bazel_options(script, words + 1);
    } else if (strcmp(verb, "eval") == 0) {
        shell_read_text(script, value_join(script, words + 1, " "));
    } else {
        learn_operands(script, verb, words);
        /* These take text, and run nothing of it. */
        if (!words_hold(": printf sed grep egrep awk [ [[ test die error warn log info usage",
                        verb))
            script_command(script, all);
        if (words_fit(words, "exec _"))
            block_exit(script);
    }
    return MARK_UNKNOWN;
}
