/* What the shell's simple commands do, as far as it bears on variables, folders and runs. */
#include "shell.h"

size_t shell_assignment_length(const char *text)
{
    size_t length = g_ascii_isdigit(*text) ? 0 : strspn(text, NAME_BYTES);
    size_t sign = length + (text[length] == '+');
    return length > 0 && text[sign] == '=' ? sign + 1 : 0;
}

void shell_assign(Script *script, const char *assignment)
{
    size_t length = shell_assignment_length(assignment);
    if (length == 0)
        return;
    const char *name = value_new(script, assignment, strspn(assignment, NAME_BYTES));
    const char *old = assignment[length - 2] == '+' ? variable_value(script, name) : "";
    script_assign(script, name, value_printf(script, "%s%s", old, assignment + length));
}

/* The first word that is no option; NULL if there is none. */
static const char *operand(Words arguments)
{
    while (*arguments && **arguments == '-')
        arguments++;
    return *arguments;
}

/* The commands with which scripts work out paths. NULL for any other. */
static const char *path_printed(Script *script, const char *verb, Words arguments)
{
    const char *path = operand(arguments), *options = value_join(script, arguments, " ");
    if (strcmp(verb, "pwd") == 0)
        return folder_get(script);
    if (strcmp(verb, "git") == 0 && strstr(options, "rev-parse --show-toplevel"))
        return MARK_CHECKOUT;
    if (!path || strstr(options, "--relative"))
        return NULL;
    if (strcmp(verb, "dirname") == 0)
        return value_dirname(script, path);
    if (strcmp(verb, "realpath") == 0 || (strcmp(verb, "readlink") == 0 && **arguments == '-'))
        return value_join_path(script, folder_get(script), path);
    if (strcmp(verb, "which") == 0 || (strcmp(verb, "command") == 0 && **arguments == '-'))
        return value_printf(script, MARK_UNKNOWN "/%s", path);
    return NULL;
}

/* False if the command is none of those that change the shell's own state. */
static bool change_state(Script *script, const char *verb, Words arguments)
{
    if (words_hold("cd pushd popd", verb)) {
        const char *back = variable_value(script, "OLDPWD"), *path = operand(arguments);
        variable_put(script, "OLDPWD", path ? folder_get(script) : MARK_UNKNOWN);
        folder_change(script, path ?: *arguments || verb[1] == 'o' ? back : MARK_UNKNOWN);
    } else if (words_hold("export local readonly declare typeset", verb)) {
        bool is_parted = false;
        for (Words word = arguments; *word; word++) {
            is_parted |= word != arguments && g_str_has_prefix(*word, "suppressions=");
            if (strcmp(verb, "local") == 0 && !strchr(*word, '='))
                variable_hide(script, *word);
            shell_assign(script, *word);
        }
        if (is_parted)
            script_run(script, arguments, EXTENT_WHOLE);
    } else if (words_hold("unset read mapfile readarray getopts", verb)) {
        for (Words word = arguments; *word; word++)
            variable_put(script, *word, strcmp(verb, "unset") == 0 ? NULL : MARK_UNKNOWN);
    } else if (strcmp(verb, "printf") == 0 && g_strcmp0(*arguments, "-v") == 0 && arguments[1]) {
        variable_put(script, arguments[1], MARK_UNKNOWN);
    } else if (words_hold(". source", verb)) {
        script->include_line = script->line;
    } else if (words_hold("continue break", verb)) {
        loop_skip(script);
    } else if (words_hold("exit return", verb)) {
        block_exit(script);
    } else {
        return false;
    }
    return true;
}

/* A workflow's step passes a variable on by printing it into the file $GITHUB_ENV. */
static const char *print(Script *script, Words arguments, bool is_to_github_env)
{
    while (*arguments && words_hold("-e -n -E", *arguments))
        arguments++;
    const char *line = value_join(script, arguments, " ");
    if (shell_assignment_length(line) && is_to_github_env) {
        block_open(script, BLOCK_LOCAL);
        shell_assign(script, line);
        block_close(script);
        g_array_append_val(script->passed_on,
                           ((PassedOn){line, script->line, statement_condition(script)}));
    } else if (shell_assignment_length(line) && script_does(script, SCRIPT_USES, "GITHUB_ENV")) {
        script_scan_in_doubt(script, line);
    }
    return line;
}

/* The commands that `sh -c` is given; NULL if there are none. */
static const char *inner_commands(Words words)
{
    for (; words[0] && words[1]; words++)
        if (words_hold("sh bash dash zsh", path_base(words[0])) && *words[1] == '-' &&
            g_str_has_suffix(words[1], "c"))
            return words[2];
    return NULL;
}

void script_command(Script *script, Words words)
{
    block_open(script, BLOCK_LOCAL);
    bool is_elsewhere = false;
    for (Words word = words; *word; word++) {
        is_elsewhere |= words_hold("docker podman ssh chroot kubectl adb singularity", *word);
        if (word[1] && word > words && words_hold("-C --chdir chdir", *word) &&
            words_hold("env -E", word[-1]))
            folder_change(script, word[1]);
    }
    /* Such a command has other folders, and another shell may take its words apart again. */
    if (is_elsewhere)
        folder_start(script, MARK_UNKNOWN);
    script->doubt += is_elsewhere;
    const char *inner = inner_commands(words);
    if (inner)
        read_shell_commands(script, inner);
    script->doubt += inner != NULL;
    script_run(script, words, EXTENT_WHOLE);
    script->doubt -= is_elsewhere + (inner != NULL);
    block_close(script);
    script->commands++;
}

const char *shell_run(Script *script, Words words, bool is_to_github_env)
{
    Words name = words;
    while (*name && shell_assignment_length(*name))
        name++;
    if (!*name) {
        script_command(script, words);
        return "";
    }
    const char *verb = path_base(*name), *path = path_printed(script, verb, name + 1);
    if (path || change_state(script, verb, name + 1))
        return path ?: "";
    if (strcmp(verb, "echo") == 0)
        return print(script, name + 1, is_to_github_env);
    if (strcmp(verb, "printf") == 0 && name[1] && *name[1] != '-') {
        const char *text =
            value_interpolate(script, value_replace(script, name[1], "\\n", ""), name + 2);
        return print(script, (const char *[]){text, NULL}, is_to_github_env);
    }
    if (words_hold("bazel bazelisk", verb)) {
        read_bazel_options(script, name + 1);
        return MARK_UNKNOWN;
    }
    if (strcmp(verb, "eval") == 0) {
        shell_read_text(script, value_join(script, name + 1, " "));
        return MARK_UNKNOWN;
    }
    bool is_run = false;
    for (Words word = name; *word; word++)
        is_run |= strstr(*word, "suppressions") != NULL;
    bool is_shown = words_hold("rm printf suppaudit", verb) ||
                    (strcmp(verb, "cat") == 0 && value_is_known(script->output ?: ""));
    bool searches = !is_shown && words_hold("grep egrep awk sed cat diff find", verb);
    for (Words word = name + 1; *word && !is_run && !is_shown; word++) {
        script_learn_file(script, strcmp(verb, "tee") == 0 ? SCRIPT_WRITES : SCRIPT_HANDLES, *word);
        script->searches_unknown |= searches && strpbrk(path_base(*word), "*" MARK_UNKNOWN);
    }
    /* These take text, and run nothing of it. */
    if (!words_hold(": printf sed grep egrep awk [ [[ test die error warn log info usage", verb))
        script_command(script, words);
    return MARK_UNKNOWN;
}
