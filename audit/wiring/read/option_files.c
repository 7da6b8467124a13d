/* Files that only list options or commands: .valgrindrc, Bazel's rc files, Meson's list of tests.
 */
#include "reader.h"

#include <jansson.h>

void read_valgrindrc(Script *script, const char *text)
{
    LineCounter lines = {text, script->line};
    folder_start(script, MARK_SCRIPT_DIR);
    for (const char *line; (line = statement_next_line(script, &lines));) {
        if (*line == '#')
            continue;
        /* Valgrind parts the file at white space, and expands nothing. More options will follow. */
        line = value_printf(script, "valgrind %s " MARK_UNKNOWN " " SOME_TEST, line);
        script_note_depth(script, line);
        script_run(script, value_split(script, line, BLANKS), EXTENT_WHOLE);
    }
}

void read_bazel_options(Script *script, Words words)
{
    block_open(script, BLOCK_LOCAL);
    folder_start(script, MARK_RUNFILES);
    for (Words word = words; *word; word++) {
        const char *name = value_new(script, *word, strcspn(*word, "="));
        const char *value = strchr(*word, '=') ? strchr(*word, '=') + 1 : word[1] ?: "";
        if (words_hold("--test_env --action_env", name))
            script_run(script, (const char *[]){value, SOME_TEST, NULL}, EXTENT_WHOLE);
        else if (strcmp(name, "--run_under") == 0)
            read_shell_commands(script, value_printf(script, "%s " SOME_TEST, value));
        else if (g_str_has_suffix(name, "opt"))
            script_scan(script, value);
    }
    block_close(script);
}

void read_bazelrc(Script *script, const char *text)
{
    LineCounter lines = {text, script->line};
    for (const char *at = text; *(at += strspn(at, BLANKS)) && !script->is_cut;) {
        const char *end = at + strcspn(at, "\n");
        while (*end && end[-1] == '\\')
            end += 1 + strcspn(end + 1, "\n");
        statement_begin(script, line_at(&lines, at));
        g_auto(GStrv) words = NULL;
        if (g_shell_parse_argv(value_new(script, at, (size_t)(end - at)), NULL, &words, NULL))
            read_bazel_options(
                script,
                value_split(script, value_join(script, (Words)words, MARK_ITEM), MARK_ITEM));
        at = end;
    }
}

static const char *json_value(Script *script, const json_t *string)
{
    return value_take(script,
                      g_strdelimit(g_strdup(json_string_value(string) ?: ""), ALL_MARKS, ' '));
}

void read_meson_tests(Script *script, const char *text)
{
    json_auto_t *tests = json_loads(text, 0, NULL);
    script->is_cut |= !json_is_array(tests);
    for (size_t i = 0; i < json_array_size(tests) && !script->is_cut; i++) {
        const json_t *test = json_array_get(tests, i), *command = json_object_get(test, "cmd");
        const char *list = "", *name = NULL;
        json_t *value = NULL;
        json_object_foreach(json_object_get(test, "env"), name,
                            value) if (tool_of_variable(name) ||
                                       words_hold("VALGRIND_OPTS LD_PRELOAD", name)) list =
            value_printf(script, "%s" MARK_ITEM "%s=%s", list, name, json_value(script, value));
        for (size_t n = 0; n < json_array_size(command); n++)
            list = value_printf(script, "%s" MARK_ITEM "%s", list,
                                json_value(script, json_array_get(command, n)));
        const char *folder = json_value(script, json_object_get(test, "workdir"));
        folder_start(script, *folder == '/' ? folder : MARK_SCRIPT_DIR "/..");
        script_command(script, value_split(script, list, MARK_ITEM));
    }
}
