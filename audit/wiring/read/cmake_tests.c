/* CMake's commands that run something: tests, their environment, and custom commands. */
#include "cmake.h"

#define COMMAND_ENDS                                                                          \
    "COMMAND WORKING_DIRECTORY CONFIGURATIONS COMMAND_EXPAND_LISTS DEPENDS COMMENT VERBATIM " \
    "USES_TERMINAL BYPRODUCTS SOURCES OUTPUT RESULT_VARIABLE OUTPUT_VARIABLE ERROR_VARIABLE"

/* Opens a block for commands that run in `folder`, or if that is NULL, where tests do. */
static void enter_folder(Script *script, const char *folder)
{
    block_open(script, BLOCK_LOCAL);
    if (folder)
        folder_start(script, value_is_absolute(folder) ? folder : MARK_UNKNOWN);
}

static void run_words(Script *script, Words words, bool is_test)
{
    const char *list = join_until(script, words, COMMAND_ENDS, MARK_ITEM);
    for (Words word = value_items(script, list); *word && !is_test; word++)
        script_learn_file(script, SCRIPT_MAY_MAKE, *word);
    if (is_test || !text_matches("[\"'$]|(^|" MARK_ITEM ")(&&|cd|\\|)" MARK_ITEM, list)) {
        script_command(script, value_items(script, list));
        return;
    }
    /* Without VERBATIM, quotes and operators in a custom command reach a shell. */
    statement_doubt(script);
    read_shell_commands(script, value_replace(script, list, MARK_ITEM, " "));
}

/* In a generated file, a test's folder is a property that the next command sets. May be NULL. */
static const char *later_folder(Cursor after)
{
    unsigned line = after.script->line;
    Words next = cmake_next_command(&after);
    statement_begin(after.script, line);
    return next && words_fit(next, "set_tests_properties") ? *words_after(next, "WORKING_DIRECTORY")
                                                           : NULL;
}

static void read_commands(Cursor after, Words words)
{
    Script *script = after.script;
    bool is_test = words_fit(words, "add_test");
    const char *folder = *words_after(words, "WORKING_DIRECTORY");
    if (!folder && is_test && (script->syntax->traits & SYNTAX_IS_GENERATED))
        folder = later_folder(after);
    enter_folder(script, !folder && words_fit(words, "execute_process") ? MARK_UNKNOWN : folder);
    if (has_word(words, "ERROR_VARIABLE") || has_word(words, "ERROR_FILE"))
        script->output = MARK_UNKNOWN;
    /* The older forms have no keyword before the command. */
    if (!has_word(words, "COMMAND"))
        run_words(script, words + 2, is_test);
    for (Words word = words + 1; *word; word++) {
        if (words_fit(word, "COMMAND"))
            run_words(script, word + 1, is_test);
        if (!is_test && words_fit(word, "OUTPUT|BYPRODUCTS _"))
            script_learn_file(script, SCRIPT_HANDLES, word[1]);
    }
    block_close(script);
}

void cmake_set_environment(Script *script, const char *list, const char *folder)
{
    for (Words item = cmake_split_list(script, list); *item; item++)
        if (text_matches("^(?!\\w*SAN_OPTIONS=)\\w+=\\S* (.* )?[A-Z]+SAN_OPTIONS=\\S*suppressions=",
                         *item))
            script_fault(script, (WiringFault){TRAP_JOINED_VARIABLES, *item, .subject = "joined"});
    enter_folder(script, folder);
    script_run(script, cmake_split_list(script, value_printf(script, "%s;" SOME_TEST, list)),
               EXTENT_WHOLE);
    block_close(script);
}

/* False for any property but those of the environment. */
static bool set_property(Script *script, const char *property, const char *list, Words command)
{
    /* Its items are NAME=OPERATION:VALUE. */
    if (strcmp(property, "ENVIRONMENT_MODIFICATION") == 0)
        list = value_substitute(script, value_replace(script, list, "=set:", "="),
                                "=(string|path_list)_(append|prepend):", "=" MARK_UNKNOWN ":");
    else if (strcmp(property, "ENVIRONMENT") != 0)
        return false;
    cmake_set_environment(script, list, *words_after(command, "WORKING_DIRECTORY"));
    return true;
}

/* Each property takes one argument, so the further items of a list become properties. */
static void read_properties(Script *script, Words command)
{
    for (Words word = command + 2; *word; word++) {
        if (set_property(script, word[-1], *word, command) || !strchr(word[-1], '=') ||
            (!strstr(*word, "suppressions=") && !g_str_has_suffix(word[-1], "suppressions=")))
            continue;
        script_fault(script,
                     (WiringFault){TRAP_NOT_A_PROPERTY, *word, .subject = "not a property"});
        script_scan(script,
                    strchr(*word, '=') ? *word : value_printf(script, "%s%s", word[-1], *word));
    }
}

bool cmake_read_test_command(Cursor after, Words command)
{
    Script *script = after.script;
    Words property = words_after(command, "PROPERTY");
    if (words_fit(command, "add_test|add_custom_target|add_custom_command|execute_process _")) {
        read_commands(after, command);
    } else if (words_fit(command, "set_tests_properties _")) {
        read_properties(script, command);
    } else if (words_fit(command, "subdirs _") && (script->syntax->traits & SYNTAX_IS_GENERATED)) {
        const char *path =
            value_join_path(script, value_join_path(script, script->dir, command[1]), script->name);
        script_add_run(script, run_new(script, RUN_OF_MORE_TESTS, TOOL_NONE, EXTENT_WHOLE, path));
    } else {
        return words_fit(command, "set_property") && *property &&
               !has_word(command, "APPEND_STRING") &&
               set_property(script, *property, value_join(script, property + 1, ";"), command);
    }
    return true;
}
