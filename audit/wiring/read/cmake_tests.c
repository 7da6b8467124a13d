/* CMake's commands that run something: tests, their environment, and custom commands. */
#include "cmake.h"

#define COMMAND_ENDS                                                                          \
    "COMMAND WORKING_DIRECTORY CONFIGURATIONS COMMAND_EXPAND_LISTS DEPENDS COMMENT VERBATIM " \
    "USES_TERMINAL BYPRODUCTS SOURCES OUTPUT RESULT_VARIABLE OUTPUT_VARIABLE ERROR_VARIABLE"

/* Without VERBATIM, quotes and operators in the words reach a shell. */
static void run_custom_command(Script *script, const char *list)
{
    for (Words word = value_split(script, list, MARK_ITEM); *word; word++)
        script_learn_file(script, SCRIPT_MAY_MAKE, *word);
    if (!text_matches("[\"'$]|(^|" MARK_ITEM ")(&&|cd|\\|)" MARK_ITEM, list)) {
        script_command(script, value_split(script, list, MARK_ITEM));
        return;
    }
    script->doubt++;
    read_shell_commands(script, value_replace(script, list, MARK_ITEM, " "));
    script->doubt--;
}

/* In a generated file, a test's folder is a property that the next command sets. May be NULL. */
static const char *later_folder(const CMake *cmake)
{
    Script *script = cmake->script;
    if (!(script->syntax->traits & SYNTAX_IS_GENERATED))
        return NULL;
    CMake ahead = *cmake;
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    unsigned line = script->line;
    const char *next = cmake_next_command(&ahead, arguments);
    statement_begin(script, line);
    return g_strcmp0(next, "set_tests_properties") == 0
               ? word_after((Words)arguments->pdata, "WORKING_DIRECTORY")
               : NULL;
}

static void read_commands(const CMake *cmake, const char *name, Words arguments)
{
    Script *script = cmake->script;
    bool is_test = strcmp(name, "add_test") == 0;
    const char *folder = word_after(arguments, "WORKING_DIRECTORY")
                             ?: is_test ? later_folder(cmake)
                                        : NULL;
    block_open(script, BLOCK_LOCAL);
    if (folder || strcmp(name, "execute_process") == 0)
        folder_start(script, folder && value_is_absolute(folder) ? folder : MARK_UNKNOWN);
    bool is_taken = has_word(arguments, "ERROR_VARIABLE") || has_word(arguments, "ERROR_FILE");
    script->output = is_taken ? MARK_UNKNOWN : NULL;
    for (Words word = arguments; *word; word++) {
        /* The older forms have no keyword before the command. */
        bool is_first = word == arguments && !has_word(arguments, "COMMAND");
        const char *list = is_first || strcmp(*word, "COMMAND") == 0
                               ? join_until(script, word + 1, COMMAND_ENDS, MARK_ITEM)
                               : NULL;
        if (list && is_test)
            script_command(script, value_split(script, list, MARK_ITEM));
        else if (list)
            run_custom_command(script, list);
        if (!is_test && (words_hold("OUTPUT BYPRODUCTS", *word)) && word[1])
            script_learn_file(script, SCRIPT_HANDLES, word[1]);
    }
    script->output = NULL;
    block_close(script);
}

/* `list` is CMake's, of NAME=VALUE or, for ENVIRONMENT_MODIFICATION, of NAME=OPERATION:VALUE. */
static void set_environment(Script *script, const char *property, const char *list, Words others)
{
    if (strcmp(property, "ENVIRONMENT_MODIFICATION") == 0) {
        list = value_replace(script, list, "=set:", "=");
        for (Words operation = value_split(script,
                                           "string_append string_prepend path_list_append "
                                           "path_list_prepend",
                                           " ");
             *operation; operation++)
            list = value_replace(script, list, value_printf(script, "=%s:", *operation),
                                 "=" MARK_UNKNOWN ":");
    }
    const char *folder = word_after(others, "WORKING_DIRECTORY");
    for (Words item = cmake_split_list(script, list); *item; item++)
        if (text_matches("^(?!\\w*SAN_OPTIONS=)\\w+=\\S* (.* )?[A-Z]+SAN_OPTIONS=\\S*suppressions=",
                         *item))
            script_fault(script, (WiringFault){TRAP_JOINED_VARIABLES, *item, .subject = "joined"});
    block_open(script, BLOCK_LOCAL);
    if (folder)
        folder_start(script, value_is_absolute(folder) ? folder : MARK_UNKNOWN);
    script_run(script, cmake_split_list(script, value_printf(script, "%s;" SOME_TEST, list)),
               EXTENT_WHOLE);
    block_close(script);
}

void cmake_pass_to_tests(Script *script, const char *list)
{
    set_environment(script, "ENVIRONMENT", list,
                    (const char *[]){"WORKING_DIRECTORY", MARK_UNKNOWN, NULL});
}

static bool is_environment(const char *property)
{
    return words_hold("ENVIRONMENT ENVIRONMENT_MODIFICATION", property);
}

/* Each property takes one argument, so the further items of a list become properties. */
static void read_properties(Script *script, Words arguments)
{
    for (Words word = arguments + 1; *word; word++) {
        if (is_environment(word[-1])) {
            set_environment(script, word[-1], *word, arguments);
        } else if (strchr(word[-1], '=') && (strstr(*word, "suppressions=") ||
                                             g_str_has_suffix(word[-1], "suppressions="))) {
            script_fault(script,
                         (WiringFault){TRAP_NOT_A_PROPERTY, *word, .subject = "not a property"});
            script_scan(script,
                        strchr(*word, '=') ? *word : value_printf(script, "%s%s", word[-1], *word));
        }
    }
}

bool cmake_read_test_command(const CMake *cmake, const char *name, Words arguments)
{
    Script *script = cmake->script;
    const char *property = word_after(arguments, "PROPERTY");
    if (words_hold("add_test add_custom_target add_custom_command execute_process", name)) {
        read_commands(cmake, name, arguments);
    } else if (strcmp(name, "set_tests_properties") == 0) {
        read_properties(script, arguments);
    } else if (strcmp(name, "set_property") == 0 && property && is_environment(property) &&
               !has_word(arguments, "APPEND_STRING")) {
        Words values = arguments;
        while (*values++ != property)
            continue;
        set_environment(script, property, value_join(script, values, ";"), arguments);
    } else if (strcmp(name, "subdirs") == 0 && (script->syntax->traits & SYNTAX_IS_GENERATED)) {
        const char *path =
            value_join_path(script, value_join_path(script, script->dir, *arguments), script->name);
        script_add_run(script, run_new(script, RUN_OF_MORE_TESTS, TOOL_NONE, EXTENT_WHOLE, path));
    } else {
        return false;
    }
    return true;
}
