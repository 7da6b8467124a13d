/* `ctest -T memcheck`: the variables that include(CTest) writes out, and the run made of them. */
#include "cmake.h"

#define RULES "MEMORYCHECK_SUPPRESSIONS_FILE"
#define TYPE "MEMORYCHECK_TYPE"
#define OPTIONS "MEMORYCHECK_COMMAND_OPTIONS"
#define SANITIZER_OPTIONS "MEMORYCHECK_SANITIZER_OPTIONS"

/* Does the variable, as it stands, decide what becomes of some rules? */
static bool bears_on_rules(Script *script, const char *name)
{
    const Variable *variable = variable_find(script, name);
    if (!variable || !*variable->value)
        return false;
    if (strcmp(name, TYPE) == 0)
        return strstr(variable->value, "Sanitizer") && script_does(script, SCRIPT_SETS, RULES);
    return strcmp(name, RULES) == 0 ||
           (words_hold(OPTIONS " VALGRIND_COMMAND_OPTIONS " SANITIZER_OPTIONS, name) &&
            strstr(variable->value, "suppressions="));
}

/* Projects also pass these variables to commands and templates of their own. */
static bool has_other_use(Script *script, const char *name)
{
    return script_does(script, SCRIPT_USES, name) || others_doing(script, DEED_EXPANDS, name) ||
           script_touches(script, "DartConfiguration.tcl");
}

/* Each include(CTest) writes the variables out anew. */
static bool is_included_once(Script *script)
{
    return (script->ctest_line > 0) + others_doing(script, DEED_INCLUDES_MODULE, "CTest") <= 1;
}

/* What a subdirectory sets stays there. */
static bool is_ctest_above(Script *script)
{
    if (strcmp(script->name, "CMakeLists.txt") != 0 || script->ctest_line || script->include_line ||
        script_does(script, SCRIPT_SETS, "PROJECT_NAME"))
        return false;
    for (const char *dir = value_dirname(script, script->dir);
         dir[1] && is_in_checkout(script, dir); dir = value_dirname(script, dir)) {
        g_autofree char *text = typed_text_read(value_join_path(script, dir, script->name));
        if (text && text_says(text, "CTest", "(?i)include *\\( *CTest *\\)"))
            return true;
    }
    return false;
}

static void check_set(Script *script, CTestState *state, const char *name, Words command)
{
    bool is_cached = has_word(command, "CACHE");
    bool is_forced = has_word(command, "FORCE") || has_word(command, "INTERNAL");
    WiringFault fault = {.text = name, .subject = name};
    state->has_cached_rules |= is_cached && strcmp(name, RULES) == 0;
    if (strcmp(name, "CTEST_" RULES) == 0) {
        if (strcmp(script->name, "CMakeLists.txt") != 0 || variable_find(script, RULES))
            return;
        fault.trap = TRAP_DASHBOARD_VARIABLE;
    } else if (!bears_on_rules(script, name) || !script_search(script) ||
               script->ctest_line > script->line) {
        return;
    } else if (state->is_included) {
        /* include(CTest) has made an entry for the file, which only FORCE replaces. */
        bool is_kept = is_cached && (is_forced || strcmp(name, RULES) != 0);
        fault.trap = is_kept ? TRAP_CACHED_AFTER_CTEST : TRAP_SET_AFTER_CTEST;
    } else {
        if (is_cached || !is_ctest_above(script))
            return;
        fault.trap = TRAP_SET_AFTER_CTEST;
    }
    if (!has_other_use(script, name) && is_included_once(script))
        script_fault(script, fault);
}

static void check_include(Script *script, CTestState *state)
{
    const Variable *rules = variable_find(script, RULES);
    script->ctest_line = MAX(script->ctest_line, script->line);
    state->is_included |= state->functions == 0;
    if (state->keeps_plain_variables || state->has_cached_rules || !bears_on_rules(script, RULES) ||
        script_does(script, SCRIPT_SETS, "CMAKE_POLICY_DEFAULT_CMP0126") ||
        !is_included_once(script))
        return;
    statement_resume(script, rules);
    script_fault(script, (WiringFault){TRAP_DROPPED_BY_CTEST, RULES, .subject = "CMP0126"});
}

/* Policy CMP0126 came with CMake 3.21. Of a range of versions, the highest sets the policies. */
static bool keeps_plain_variables(const char *versions)
{
    return strverscmp(text_after(versions, "...") ?: versions, "3.21") >= 0;
}

void ctest_follow(Script *script, CTestState *state, Words command)
{
    if (words_fit(command, "set _") && !has_word(command, "PARENT_SCOPE"))
        check_set(script, state, command[1], command);
    else if (words_fit(command, "list|string APPEND|PREPEND _"))
        check_set(script, state, command[2], command);
    else if (words_fit(command, "include CTest"))
        check_include(script, state);
    else if (words_fit(command, "function|macro"))
        state->functions++;
    else if (words_fit(command, "endfunction|endmacro"))
        state->functions -= state->functions > 0;
    else if (words_fit(command, "cmake_policy SET CMP0126"))
        state->keeps_plain_variables = has_word(command, "NEW");
    else if (words_fit(command, "cmake_minimum_required|cmake_policy VERSION _") &&
             g_ascii_isdigit(*command[2]))
        state->keeps_plain_variables = keeps_plain_variables(command[2]);
}

/* TOOL_NONE for a checker whose files are not audited, or one that is not known. */
static Tool tool_of_type(const char *type, const char *command)
{
    type = !*type && strstr(command, "valgrind") ? "Valgrind" : type;
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++)
        if (g_strcmp0(type, tool_dialect((Tool)tool)->ctest_type) == 0)
            return (Tool)tool;
    return TOOL_NONE;
}

/* NULL if it is not set, or empty. */
static const char *setting(Script *script, const char *prefix, const char *name)
{
    const char *value = variable_get(script, value_printf(script, "%s%s", prefix, name));
    return value && *value ? value : NULL;
}

/* The run of a tool that is known. `rules` may be NULL. */
static ToolRun memcheck_run(Script *script, const char *prefix, Tool tool, const char *rules)
{
    if (!tool_dialect(tool)->commands) {
        const char *options = setting(script, prefix, SANITIZER_OPTIONS) ?: "";
        return run_new(
            script, RUN_OF_SANITIZER, tool, EXTENT_WHOLE,
            value_printf(script, "%s%s:%s", rules ? "suppressions=" : "", rules ?: "", options));
    }
    bool is_generated = script->syntax->traits & SYNTAX_IS_GENERATED;
    const char *usual = is_generated ? "--leak-check=yes --num-callers=50" : MARK_UNKNOWN;
    const char *options =
        setting(script, prefix, OPTIONS) ?: setting(script, prefix, "VALGRIND_COMMAND_OPTIONS");
    /* CTest parts the options at spaces, and takes quotes off. */
    options = unquoted_words(script, options ?: usual) ?: MARK_UNKNOWN;
    return run_new(script, RUN_OF_VALGRIND, tool, EXTENT_WHOLE,
                   value_printf(script, "%s" MARK_ITEM "%s%s" MARK_ITEM SOME_TEST, options,
                                rules ? "--suppressions=" : "", rules ?: ""));
}

/* The first variable that may name rules; NULL if none is set. */
static const Variable *first_setting(Script *script, const char *prefix)
{
    for (Words name = (const char *[]){RULES, OPTIONS, SANITIZER_OPTIONS, NULL}; *name; name++) {
        const Variable *variable =
            variable_find(script, value_printf(script, "%s%s", prefix, *name));
        if (variable && *variable->value)
            return variable;
    }
    return NULL;
}

void ctest_run_memcheck(Script *script, const char *prefix)
{
    bool is_generated = script->syntax->traits & SYNTAX_IS_GENERATED;
    const Variable *first = first_setting(script, prefix);
    if (!first)
        return;
    statement_begin(script, first->line);
    /* Then the values may be meant for that use alone, which is checked where it stands. */
    if (!is_generated && !*prefix && has_other_use(script, first->name))
        statement_doubt(script);
    const char *rules = setting(script, prefix, RULES), *type = setting(script, prefix, TYPE);
    const char *command = setting(script, prefix, "MEMORYCHECK_COMMAND") ?: "valgrind";
    /* The type may come from the command line, or from a file that includes this one. */
    if (!type && !is_generated &&
        (script_does(script, SCRIPT_SETS, TYPE) || others_doing(script, DEED_NAMES, TYPE)))
        type = MARK_UNKNOWN;
    Tool tool = tool_of_type(type ?: "", command);
    ToolRun run = tool ? memcheck_run(script, prefix, tool, rules)
                       : run_new(script, RUN_WITH_RULES, tool, EXTENT_GUESSED, rules);
    run.folder = *prefix ? MARK_SOME_DIR : MARK_BUILD_DIR;
    run.folder = is_generated ? MARK_SCRIPT_DIR : run.folder;
    run.may_move |= script->moves_tests || others_doing(script, DEED_NAMES, "WORKING_DIRECTORY");
    /* CTest finds the errors in the log. */
    run.output = MARK_UNKNOWN;
    if (run.options)
        script_add_run(script, run);
}

void read_dart_configuration(Script *script, const char *text)
{
    static const char *const keys[][2] = {{"MemoryCheckSuppressionFile:", RULES},
                                          {"MemoryCheckType:", TYPE},
                                          {"MemoryCheckCommand:", "MEMORYCHECK_COMMAND"},
                                          {"MemoryCheckCommandOptions:", OPTIONS},
                                          {"ValgrindCommandOptions:", "VALGRIND_COMMAND_OPTIONS"},
                                          {"MemoryCheckSanitizerOptions:", SANITIZER_OPTIONS}};
    Cursor in = cursor_new(script, text);
    for (const char *line; (line = cursor_next_line(&in));) {
        const char *value = text_after(line, ":");
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            if (g_str_has_prefix(line, keys[i][0]))
                variable_put(script, keys[i][1], value + strspn(value, " \t"));
    }
    ctest_run_memcheck(script, "");
}
