/* CMake's commands for variables and branches. */
#include "cmake.h"

#include <stdlib.h>

/* The release that brought policy CMP0126. */
enum {
    POLICY_MAJOR = 3,
    POLICY_MINOR = 21
};

static void assign(Script *script, const char *name, const char *value)
{
    if (g_str_has_prefix(name, "ENV{") && g_str_has_suffix(name, "}"))
        script_assign(script,
                      value_new(script, name + strlen("ENV{"), strlen(name) - strlen("ENV{}")),
                      value);
    else if (tool_of_variable(name))
        script_scan(script, value_printf(script, "%s='%s'", name, value));
    else if (text_matches("(^|;)\\w+SAN_OPTIONS=\"", value) && script_search(script) &&
             others_doing(script, DEED_GIVES_TO_TESTS, name))
        cmake_pass_to_tests(script, value);
    else
        script_scan(script, value);
    variable_put(script, name, value);
}

static void read_set(CMake *cmake, Words arguments)
{
    Script *script = cmake->script;
    const char *name = arguments[0],
               *value = join_until(script, arguments + 1, "CACHE PARENT_SCOPE", ";");
    bool is_cached = has_word(arguments, "CACHE");
    bool is_forced = has_word(arguments, "FORCE") || has_word(arguments, "INTERNAL");
    /* An empty entry of the cache is there for the user to fill. */
    if (is_cached && !is_forced && (variable_find(script, name) || !*value))
        value = variable_value(script, name);
    assign(script, name, value);
    if (!has_word(arguments, "PARENT_SCOPE"))
        ctest_check_set(cmake, name, is_cached, is_forced);
}

/* False for an operation that is not followed. `arguments` has at least two words. */
static bool read_list_or_string(CMake *cmake, bool is_list, Words arguments)
{
    Script *script = cmake->script;
    const char *operation = arguments[0], *name = arguments[1], *glue = is_list ? ";" : "";
    const char *rest = value_join(script, arguments + 2, glue);
    if (words_hold("APPEND PREPEND", operation)) {
        const char *old = variable_value(script, name);
        assign(script, name,
               value_printf(script, "%s%s%s", *operation == 'A' ? old : rest, *old ? glue : "",
                            *operation == 'A' ? rest : old));
        ctest_check_set(cmake, name, false, false);
    } else if (strcmp(operation, "TRANSFORM") == 0 && g_strv_length((char **)arguments) == 4 &&
               strcmp(arguments[2], "PREPEND") == 0) {
        Words items = cmake_split_list(script, variable_value(script, name));
        const char *joined = value_join(script, items, value_printf(script, ";%s", arguments[3]));
        assign(script, name, value_printf(script, "%s%s", *items ? arguments[3] : "", joined));
    } else if (strcmp(operation, "CONCAT") == 0) {
        assign(script, name, rest);
    } else if (words_hold("TOUPPER TOLOWER", operation) && arguments[2]) {
        variable_put(
            script, arguments[2],
            value_take(script, (operation[2] == 'U' ? g_ascii_strup : g_ascii_strdown)(name, -1)));
    } else if (strcmp(operation, "JOIN") == 0 && arguments[2] && arguments[3]) {
        Words items =
            is_list ? cmake_split_list(script, variable_value(script, name)) : arguments + 3;
        assign(script, arguments[2 + is_list], value_join(script, items, arguments[1 + is_list]));
    } else if (strcmp(operation, "REPLACE") == 0 && arguments[2] && arguments[3]) {
        assign(script, arguments[3],
               value_replace(script, value_join(script, arguments + 4, ""), name, arguments[2]));
    } else {
        return false;
    }
    return true;
}

/* False if the command is none of those that work out a value. `arguments` is not empty. */
static bool read_setter(CMake *cmake, const char *name, Words arguments)
{
    Script *script = cmake->script;
    if (strcmp(name, "set") == 0) {
        read_set(cmake, arguments);
    } else if (strcmp(name, "separate_arguments") == 0) {
        const char *text = arguments[1] && arguments[2] ? value_join(script, arguments + 2, " ")
                                                        : variable_value(script, arguments[0]);
        variable_put(script, arguments[0],
                     strpbrk(text, "\"'") ? MARK_UNKNOWN : value_replace(script, text, " ", ";"));
    } else if (strcmp(name, "file") == 0 &&
               words_hold("TO_CMAKE_PATH TO_NATIVE_PATH", arguments[0]) && arguments[1] &&
               arguments[2]) {
        assign(script, arguments[2], arguments[1]);
    } else if (strcmp(name, "file") == 0 && strcmp(arguments[0], "REAL_PATH") == 0 &&
               g_strv_length((char **)arguments) == 3) {
        variable_put(script, arguments[2],
                     value_join_path(script, variable_value(script, "CMAKE_CURRENT_SOURCE_DIR"),
                                     arguments[1]));
    } else if (strcmp(name, "cmake_path") == 0 && strcmp(arguments[0], "APPEND") == 0 &&
               arguments[1]) {
        const char *path = variable_value(script, arguments[1]);
        for (Words part = arguments + 2; *part && strcmp(*part, "OUTPUT_VARIABLE") != 0; part++)
            path = value_join_path(script, path, *part);
        variable_put(script, word_after(arguments, "OUTPUT_VARIABLE") ?: arguments[1], path);
    } else if (strcmp(name, "find_program") == 0 && has_word(arguments, "valgrind")) {
        variable_put(script, arguments[0], "valgrind");
    } else if (words_hold("list string", name) && arguments[1]) {
        return read_list_or_string(cmake, *name == 'l', arguments);
    } else if (strcmp(name, "get_filename_component") == 0 && arguments[1] && arguments[2] &&
               words_hold("DIRECTORY PATH ABSOLUTE REALPATH", arguments[2]) && !arguments[3]) {
        const char *from = variable_value(script, "CMAKE_CURRENT_SOURCE_DIR");
        variable_put(script, arguments[0],
                     words_hold("DIRECTORY PATH", arguments[2])
                         ? value_dirname(script, arguments[1])
                         : value_join_path(script, from, arguments[1]));
    } else {
        return false;
    }
    return true;
}

static void read_loop_head(Script *script, Words arguments)
{
    Words values = arguments + 1;
    if (g_strcmp0(values[0], "IN") == 0 && g_strcmp0(values[1], "ITEMS") == 0)
        values += 2;
    else if (g_strcmp0(values[0], "IN") == 0 && g_strcmp0(values[1], "LISTS") == 0 && values[2])
        values = cmake_split_list(script, variable_value(script, values[2]));
    else if (values[0] && words_hold("IN RANGE", values[0]))
        values = value_split(script, MARK_UNKNOWN, "");
    loop_open(script, arguments[0], values);
}

/* False if the command is none of those that open, part or close a block. */
static bool read_control(Script *script, const char *name, Words arguments)
{
    if (words_hold("if elseif else", name)) {
        if (word_after(arguments, "EXISTS"))
            for (Words word = arguments; *word; word++)
                script_learn_file(script, SCRIPT_HANDLES, *word);
        if (*name == 'i')
            block_open(script, BLOCK_CHOICE);
        else
            block_next_branch(script, strcmp(name, "else") == 0);
    } else if (words_hold("function macro", name)) {
        block_open(script, BLOCK_MACRO);
        for (Words parameter = arguments; *parameter; parameter++)
            variable_hide(script, *parameter);
        /* These are the caller's. */
        variables_preset(script, "CMAKE_CURRENT_SOURCE_DIR CMAKE_CURRENT_LIST_DIR", MARK_SOME_DIR);
    } else if (words_hold("endif endfunction endmacro", name)) {
        block_close(script);
    } else if (strcmp(name, "foreach") == 0 && *arguments) {
        read_loop_head(script, arguments);
    } else if (strcmp(name, "while") == 0) {
        loop_open(script, NULL, NULL);
    } else if (words_hold("endforeach endwhile", name)) {
        loop_close(script);
    } else if (words_hold("continue break", name)) {
        loop_skip(script);
    } else if (strcmp(name, "return") == 0 ||
               (strcmp(name, "message") == 0 && has_word(arguments, "FATAL_ERROR"))) {
        block_exit(script);
    } else {
        return words_hold("message mark_as_advanced option", name);
    }
    return true;
}

static void read_policy(CMake *cmake, Words arguments)
{
    const char *version = word_after(arguments, "VERSION");
    unsigned major = 0, minor = 0;
    if (has_word(arguments, "CMP0126"))
        cmake->keeps_plain_variables = has_word(arguments, "NEW");
    /* Of a range of versions, the highest sets the policies. */
    version = version && strstr(version, "...") ? strstr(version, "...") + strlen("...") : version;
    if (version && g_ascii_isdigit(*version)) {
        char *dot = NULL;
        major = (unsigned)strtoul(version, &dot, 10);
        minor = *dot == '.' ? (unsigned)strtoul(dot + 1, NULL, 10) : 0;
        cmake->keeps_plain_variables =
            major > POLICY_MAJOR || (major == POLICY_MAJOR && minor >= POLICY_MINOR);
    }
}

/* Any command may set the variables that it names, and write the files. */
static void read_other_command(Script *script, const char *name, Words arguments)
{
    bool is_output = words_hold("file configure_file", name);
    bool may_make = text_matches("copy|link_file|write|create|generate", name);
    if (strcmp(name, "include") == 0)
        script->include_line = script->line;
    script->doubt += is_output;
    script_scan_each(script, arguments);
    script->doubt -= is_output;
    for (Words word = arguments; *word; word++) {
        const Variable *variable = variable_find(script, *word);
        if (variable && variable->line > 0)
            variable_put(script, *word, MARK_UNKNOWN);
        if (is_output || may_make)
            script_learn_file(script, is_output ? SCRIPT_HANDLES : SCRIPT_MAY_MAKE, *word);
    }
    if (is_output && word_after(arguments, "WRITE"))
        script_learn_file(script, SCRIPT_WRITES, word_after(arguments, "WRITE"));
}

static void read_project(Script *script, const char *name)
{
    script_learn(script, SCRIPT_SETS, "PROJECT_NAME");
    variables_preset(script, value_printf(script, "%s_SOURCE_DIR", name), MARK_SCRIPT_DIR);
}

static void preset(Script *script)
{
    bool is_module = strcmp(script->name, "CMakeLists.txt") != 0;
    bool is_generated = script->syntax->traits & SYNTAX_IS_GENERATED;
    variables_preset(script, "CMAKE_CURRENT_LIST_DIR CMAKE_CURRENT_FUNCTION_LIST_DIR",
                     MARK_SCRIPT_DIR);
    variables_preset(script, "CMAKE_CURRENT_SOURCE_DIR",
                     is_module ? MARK_SOME_DIR : MARK_SCRIPT_DIR);
    variables_preset(script, "CMAKE_SOURCE_DIR PROJECT_SOURCE_DIR", MARK_SOURCE_DIR);
    variables_preset(script, "CTEST_SOURCE_DIRECTORY", MARK_SOME_DIR);
    variables_preset(script, "CTEST_SCRIPT_DIRECTORY", MARK_SCRIPT_DIR);
    variables_preset(script, "CMAKE_COMMAND", "cmake");
    variables_preset(script, "MEMORYCHECK_COMMAND", "valgrind");
    variables_preset(script, "ENV{LD_PRELOAD}", "");
    /* A test's folder may be set by another command than its own. */
    if (is_generated || !script->moves_tests)
        folder_start(script, is_generated ? MARK_SCRIPT_DIR : MARK_BUILD_DIR);
}

void read_cmake(Script *script, const char *text)
{
    CMake cmake = {script, text, {text, script->line}, .keeps_plain_variables = true};
    preset(script);
    g_autoptr(GPtrArray) array = g_ptr_array_new();
    for (const char *name; (name = cmake_next_command(&cmake, array));) {
        Words arguments = (Words)array->pdata;
        cmake.functions += words_hold("function macro", name);
        cmake.functions -= cmake.functions > 0 && words_hold("endfunction endmacro", name);
        if (read_control(script, name, arguments) || !*arguments)
            continue;
        script->moves_tests |=
            has_word(arguments, "WORKING_DIRECTORY") &&
            !words_hold("execute_process add_custom_target add_custom_command", name);
        script->takes_output |= has_word(arguments, "FAIL_REGULAR_EXPRESSION");
        if (words_hold("cmake_minimum_required cmake_policy", name))
            read_policy(&cmake, arguments);
        else if (strcmp(name, "project") == 0)
            read_project(script, *arguments);
        else if (strcmp(name, "include") == 0 && strcmp(*arguments, "CTest") == 0)
            ctest_include(&cmake);
        else if (!read_setter(&cmake, name, arguments) &&
                 !cmake_read_test_command(&cmake, name, arguments))
            read_other_command(script, name, arguments);
    }
    blocks_close_to(script, 0);
    ctest_run_memcheck(script, "");
    ctest_run_memcheck(script, "CTEST_");
}
