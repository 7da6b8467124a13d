/* Files that are read line by line, or only list options and commands. */
#include "reader.h"

#include <jansson.h>

/* The quotes of another language need not pair up as the shell's do. */
void read_foreign_script(Script *script, const char *text)
{
    Cursor in = cursor_new(script, text);
    block_open(script, BLOCK_LOCAL);
    folder_start(script, MARK_UNKNOWN);
    for (const char *line; (line = cursor_next_line(&in));)
        if (*line != '#' && !g_str_has_prefix(line, "//") && !g_str_has_prefix(line, "dnl "))
            script_scan_in_doubt(script, line);
    block_close(script);
}

void read_valgrindrc(Script *script, const char *text)
{
    Cursor in = cursor_new(script, text);
    folder_start(script, MARK_SCRIPT_DIR);
    for (const char *line; (line = cursor_next_line(&in));) {
        if (*line == '#')
            continue;
        /* Valgrind parts the file at white space, and expands nothing. More options will follow. */
        line = value_printf(script, "valgrind %s " MARK_UNKNOWN " " SOME_TEST, line);
        script_note_depth(script, line);
        script_run(script, value_split(script, line, BLANKS), EXTENT_WHOLE);
    }
}

const char *unquoted_words(Script *script, const char *text)
{
    g_auto(GStrv) words = NULL;
    return g_shell_parse_argv(text, NULL, &words, NULL)
               ? value_join(script, (Words)words, MARK_ITEM)
               : NULL;
}

void read_bazel_options(Script *script, Words words)
{
    block_open(script, BLOCK_LOCAL);
    folder_start(script, MARK_RUNFILES);
    for (; *words; words++) {
        const char *name = value_before(script, *words, "=");
        const char *value = text_after(*words, "=") ?: words[1] ?: "";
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
    Cursor in = cursor_new(script, text);
    for (const char *line; (line = cursor_next_line(&in));) {
        while (g_str_has_suffix(line, "\\"))
            line = value_printf(script, "%s\n%s", line, cursor_through(&in, "\n"));
        read_bazel_options(script, value_items(script, unquoted_words(script, line) ?: ""));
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
        json_object_foreach(json_object_get(test, "env"), name, value)
        {
            if (tool_of_variable(name) || words_hold("VALGRIND_OPTS LD_PRELOAD", name))
                list = value_printf(script, "%s" MARK_ITEM "%s=%s", list, name,
                                    json_value(script, value));
        }
        for (size_t n = 0; n < json_array_size(command); n++)
            list = items_add(script, list, json_value(script, json_array_get(command, n)));
        const char *folder = json_value(script, json_object_get(test, "workdir"));
        folder_start(script, *folder == '/' ? folder : MARK_SCRIPT_DIR "/..");
        script_command(script, value_items(script, list));
    }
}
