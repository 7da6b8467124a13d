/* CMake's commands for variables and branches. */
#include "cmake.h"

static void assign(Script *script, const char *name, const char *value)
{
    if (g_str_has_prefix(name, "ENV{"))
        script_assign(script, value_before(script, text_after(name, "{"), "}"), value);
    else if (!tool_of_variable(name) && text_matches("(^|;)\\w+SAN_OPTIONS=\"", value) &&
             script_search(script) && others_doing(script, DEED_GIVES_TO_TESTS, name))
        cmake_set_environment(script, value, MARK_UNKNOWN);
    else
        script_scan_variable(script, name, value);
    variable_put(script, name, value);
}

static void read_set(Script *script, const char *name, Words rest)
{
    const char *value = join_until(script, rest, "CACHE PARENT_SCOPE", ";");
    bool is_forced = has_word(rest, "FORCE") || has_word(rest, "INTERNAL");
    /* An empty entry of the cache is there for the user to fill. */
    if (has_word(rest, "CACHE") && !is_forced && (variable_find(script, name) || !*value))
        value = variable_value(script, name);
    const char *plain = value_printf(script, "plain %s", name);
    if (!has_word(rest, "CACHE"))
        script_learn(script, SCRIPT_SETS, plain);
    /* Its own scope keeps the old value, and by a policy so does a variable over the cache's. */
    bool may_keep =
        has_word(rest, "PARENT_SCOPE") || (is_forced && script_does(script, SCRIPT_SETS, plain));
    if (may_keep && strcmp(variable_value(script, name), value) != 0 && variable_find(script, name))
        statement_doubt(script);
    assign(script, name, value);
}

static Words list_in(Script *script, const char *name)
{
    return cmake_split_list(script, variable_value(script, name));
}

/* False if the command is none of those that work out a text or a list. */
static bool read_text_setter(Script *script, Words words)
{
    if (words_fit(words, "set _")) {
        read_set(script, words[1], words + 2);
    } else if (words_fit(words, "list|string APPEND|PREPEND _")) {
        const char *glue = words_fit(words, "list") ? ";" : "";
        const char *old = variable_value(script, words[2]),
                   *new = value_join(script, words + 3, glue);
        bool appends = words_fit(words, "_ APPEND");
        assign(script, words[2],
               value_printf(script, "%s%s%s", appends ? old : new, *old ? glue : "",
                            appends ? new : old));
    } else if (words_fit(words, "list TRANSFORM _ PREPEND _ $")) {
        Words items = list_in(script, words[2]);
        const char *joined = value_join(script, items, value_printf(script, ";%s", words[4]));
        assign(script, words[2], value_printf(script, "%s%s", *items ? words[4] : "", joined));
    } else if (words_fit(words, "list JOIN _ _ _")) {
        assign(script, words[4], value_join(script, list_in(script, words[2]), words[3]));
    } else if (words_fit(words, "string JOIN _ _")) {
        assign(script, words[3], value_join(script, words + 4, words[2]));
    } else if (words_fit(words, "string CONCAT _")) {
        assign(script, words[2], value_join(script, words + 3, ""));
    } else if (words_fit(words, "string REPLACE _ _ _")) {
        assign(script, words[4],
               value_replace(script, value_join(script, words + 5, ""), words[2], words[3]));
    } else if (words_fit(words, "string TOUPPER _ _")) {
        variable_put(script, words[3], value_take(script, g_ascii_strup(words[2], -1)));
    } else if (words_fit(words, "string TOLOWER _ _")) {
        variable_put(script, words[3], value_take(script, g_ascii_strdown(words[2], -1)));
    } else if (words_fit(words, "separate_arguments _")) {
        const char *text = words_fit(words, "_ _ _ _") ? value_join(script, words + 3, " ")
                                                       : variable_value(script, words[1]);
        variable_put(script, words[1],
                     strpbrk(text, "\"'") ? MARK_UNKNOWN : value_replace(script, text, " ", ";"));
    } else {
        return false;
    }
    return true;
}

static const char *in_sources(Script *script, const char *path)
{
    return value_join_path(script, variable_value(script, "CMAKE_CURRENT_SOURCE_DIR"), path);
}

/* Likewise for paths. */
static bool read_path_setter(Script *script, Words words)
{
    if (words_fit(words, "file TO_CMAKE_PATH|TO_NATIVE_PATH _ _")) {
        assign(script, words[3], words[2]);
    } else if (words_fit(words, "file REAL_PATH _ _ $")) {
        variable_put(script, words[3], in_sources(script, words[2]));
    } else if (words_fit(words, "get_filename_component _ _ ABSOLUTE|REALPATH $")) {
        variable_put(script, words[1], in_sources(script, words[2]));
    } else if (words_fit(words, "get_filename_component _ _ DIRECTORY|PATH $")) {
        variable_put(script, words[1], value_dirname(script, words[2]));
    } else if (words_fit(words, "cmake_path APPEND _")) {
        const char *path = variable_value(script, words[2]);
        for (Words part = words + 3; *part && !words_fit(part, "OUTPUT_VARIABLE"); part++)
            path = value_join_path(script, path, *part);
        variable_put(script, *words_after(words, "OUTPUT_VARIABLE") ?: words[2], path);
    } else if (words_fit(words, "find_program _") && has_word(words, "valgrind")) {
        variable_put(script, words[1], "valgrind");
    } else if (words_fit(words, "project _")) {
        script_learn(script, SCRIPT_SETS, "PROJECT_NAME");
        variables_preset(script, value_printf(script, "%s_SOURCE_DIR", words[1]), MARK_SCRIPT_DIR);
    } else {
        return false;
    }
    return true;
}

/* `rest` follows the loop's variable. */
static Words loop_values(Script *script, Words rest)
{
    if (words_fit(rest, "IN ITEMS"))
        return rest + 2;
    if (words_fit(rest, "IN LISTS _"))
        return list_in(script, rest[2]);
    return words_fit(rest, "IN|RANGE") ? value_items(script, MARK_UNKNOWN) : rest;
}

/* False if the command is none of those that open, part or close a block, or do nothing here. */
static bool read_control(Script *script, Words words)
{
    if (words_fit(words, "if|elseif") && has_word(words, "EXISTS"))
        for (Words word = words + 1; *word; word++)
            script_learn_file(script, SCRIPT_HANDLES, *word);
    if (words_fit(words, "if")) {
        block_open(script, BLOCK_CHOICE);
        block_test(script, value_join(script, words + 1, " "));
    } else if (words_fit(words, "elseif|else")) {
        block_next_branch(script, words_fit(words, "else"));
        block_test(script, value_join(script, words + 1, " "));
    } else if (words_fit(words, "function|macro|block")) {
        block_open(script, words_fit(words, "macro") ? BLOCK_MACRO : BLOCK_SETTER);
        variables_preset(script, value_join(script, words + 1, " "), NULL);
        /* These are the caller's. */
        variables_preset(script, "CMAKE_CURRENT_SOURCE_DIR CMAKE_CURRENT_LIST_DIR", MARK_SOME_DIR);
    } else if (words_fit(words, "endif|endfunction|endmacro|endblock|endforeach|endwhile")) {
        block_close(script);
    } else if (words_fit(words, "foreach _")) {
        loop_open(script, words[1], loop_values(script, words + 2));
    } else if (words_fit(words, "while")) {
        loop_open(script, NULL, NULL);
    } else if (words_fit(words, "continue|break")) {
        loop_skip(script);
    } else if (words_fit(words, "return") || words_fit(words, "message FATAL_ERROR")) {
        block_exit(script);
    } else {
        return words_fit(words, "message|mark_as_advanced|option") ||
               words_fit(words, "include CTest");
    }
    return true;
}

/* Any command may set the variables that it names, and write the files. */
static void read_other_command(Script *script, Words words)
{
    bool is_output = words_fit(words, "file|configure_file");
    bool may_make = text_matches("copy|link_file|write|create|generate", *words);
    if (words_fit(words, "include"))
        script->include_line = script->line;
    script_scan_each(script, words + 1, is_output);
    for (Words word = words + 1; *word; word++) {
        const Variable *variable = variable_find(script, *word);
        if (variable && variable->line > 0)
            variable_put(script, *word, MARK_UNKNOWN);
        if (is_output || may_make)
            script_learn_file(script, is_output ? SCRIPT_HANDLES : SCRIPT_MAY_MAKE, *word);
    }
    if (words_fit(words, "file WRITE _"))
        script_learn_file(script, SCRIPT_WRITES, words[2]);
}

static void preset(Script *script)
{
    bool is_module = strcmp(script->name, "CMakeLists.txt") != 0;
    bool is_generated = script->syntax->traits & SYNTAX_IS_GENERATED;
    variables_preset(
        script, "CMAKE_CURRENT_LIST_DIR CMAKE_CURRENT_FUNCTION_LIST_DIR CTEST_SCRIPT_DIRECTORY",
        MARK_SCRIPT_DIR);
    variables_preset(script, "CMAKE_CURRENT_SOURCE_DIR",
                     is_module ? MARK_SOME_DIR : MARK_SCRIPT_DIR);
    variables_preset(script, "CMAKE_SOURCE_DIR PROJECT_SOURCE_DIR", MARK_SOURCE_DIR);
    variables_preset(script, "CTEST_SOURCE_DIRECTORY", MARK_SOME_DIR);
    variables_preset(script, "CMAKE_COMMAND", "cmake");
    variables_preset(script, "MEMORYCHECK_COMMAND", "valgrind");
    variables_preset(script, "ENV{LD_PRELOAD}", "");
    /* A test's folder may be set by another command than its own. */
    if (is_generated || !script->moves_tests)
        folder_start(script, is_generated ? MARK_SCRIPT_DIR : MARK_BUILD_DIR);
}

void read_cmake(Script *script, const char *text)
{
    CTestState ctest = {.keeps_plain_variables = true};
    Cursor in = cursor_new(script, text);
    preset(script);
    for (Words words; (words = cmake_next_command(&in));) {
        script->moves_tests |=
            has_word(words, "WORKING_DIRECTORY") &&
            !words_fit(words, "execute_process|add_custom_target|add_custom_command");
        script->takes_output |= has_word(words, "FAIL_REGULAR_EXPRESSION");
        if (!read_control(script, words) && !read_text_setter(script, words) &&
            !read_path_setter(script, words) && !cmake_read_test_command(in, words))
            read_other_command(script, words);
        ctest_follow(script, &ctest, words);
    }
    blocks_close_to(script, 1);
    ctest_run_memcheck(script, "");
    ctest_run_memcheck(script, "CTEST_");
}
