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
         dir[1] && neighbours_hold(script->neighbours, dir); dir = value_dirname(script, dir)) {
        g_autofree char *text = typed_text_read(value_join_path(script, dir, script->name));
        if (text && text_says(text, "CTest", "(?i)include *\\( *CTest *\\)"))
            return true;
    }
    return false;
}

void ctest_check_set(CMake *cmake, const char *name, bool is_cached, bool is_forced)
{
    Script *script = cmake->script;
    WiringFault fault = {.text = name, .subject = name};
    cmake->has_cached_rules |= is_cached && strcmp(name, RULES) == 0;
    if (strcmp(name, "CTEST_" RULES) == 0) {
        if (strcmp(script->name, "CMakeLists.txt") != 0 || variable_find(script, RULES))
            return;
        fault.trap = TRAP_DASHBOARD_VARIABLE;
    } else if (!bears_on_rules(script, name) || !script_search(script) ||
               script->ctest_line > script->line) {
        return;
    } else if (cmake->has_included_ctest) {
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

void ctest_include(CMake *cmake)
{
    Script *script = cmake->script;
    const Variable *rules = variable_find(script, RULES);
    script->ctest_line = MAX(script->ctest_line, script->line);
    cmake->has_included_ctest |= cmake->functions == 0;
    if (cmake->keeps_plain_variables || cmake->has_cached_rules || !bears_on_rules(script, RULES) ||
        script_does(script, SCRIPT_SETS, "CMAKE_POLICY_DEFAULT_CMP0126") ||
        !is_included_once(script))
        return;
    statement_resume(script, rules->line, rules->condition);
    script_fault(script, (WiringFault){TRAP_DROPPED_BY_CTEST, RULES, .subject = "CMP0126"});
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

static void run_valgrind(Script *script, ToolRun *run, const char *options, const char *rules)
{
    /* CTest parts the options at spaces, and takes quotes off. */
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(options, NULL, &words, NULL))
        return;
    run->options = value_printf(script, "%s" MARK_ITEM "%s%s" MARK_ITEM SOME_TEST,
                                value_join(script, (Words)words, MARK_ITEM),
                                rules ? "--suppressions=" : "", rules ?: "");
    run->kind = RUN_OF_VALGRIND;
    script_add_run(script, *run);
}

void ctest_run_memcheck(Script *script, const char *prefix)
{
    bool is_generated = script->syntax->traits & SYNTAX_IS_GENERATED;
    const Variable *first = NULL;
    const char *first_name = NULL;
    for (Words name = value_split(script, RULES " " OPTIONS " " SANITIZER_OPTIONS, " ");
         *name && !first; name++) {
        first = variable_find(script, value_printf(script, "%s%s", prefix, *name));
        first = first && *first->value ? first : NULL;
        first_name = *name;
    }
    if (!first)
        return;
    /* Then the values may be meant for that use alone, which is checked where it stands. */
    bool is_doubtful = !is_generated && !*prefix && has_other_use(script, first_name);
    script->doubt += is_doubtful;
    statement_begin(script, first->line);
    const char *rules = setting(script, prefix, RULES), *type = setting(script, prefix, TYPE);
    const char *command = setting(script, prefix, "MEMORYCHECK_COMMAND") ?: "valgrind";
    /* The type may come from the command line, or from a file that includes this one. */
    if (!type && !is_generated &&
        (script_does(script, SCRIPT_SETS, TYPE) || others_doing(script, DEED_NAMES, TYPE)))
        type = MARK_UNKNOWN;
    Tool tool = tool_of_type(type ?: "", command);
    const char *usual = is_generated ? "--leak-check=yes --num-callers=50" : MARK_UNKNOWN;
    bool is_sanitizer = tool_dialect(tool)->options_variable;
    const char *options = is_sanitizer ? setting(script, prefix, SANITIZER_OPTIONS)
                          : tool       ? setting(script, prefix, OPTIONS)
                                       : NULL;
    if (tool && !is_sanitizer && !options)
        options = setting(script, prefix, "VALGRIND_COMMAND_OPTIONS") ?: usual;
    ToolRun run =
        run_new(script, RUN_WITH_RULES, tool, tool ? EXTENT_WHOLE : EXTENT_GUESSED, rules);
    run.folder = is_generated ? MARK_SCRIPT_DIR : *prefix ? MARK_SOME_DIR : MARK_BUILD_DIR;
    run.may_move |= script->moves_tests || others_doing(script, DEED_NAMES, "WORKING_DIRECTORY");
    /* CTest finds the errors in the log. */
    run.output = MARK_UNKNOWN;
    if (is_sanitizer) {
        run.kind = RUN_OF_SANITIZER;
        run.options = value_printf(script, "%s%s:%s", rules ? "suppressions=" : "", rules ?: "",
                                   options ?: "");
    }
    if (tool && !is_sanitizer)
        run_valgrind(script, &run, options, rules);
    else if (run.options)
        script_add_run(script, run);
    script->doubt -= is_doubtful;
}

void read_dart_configuration(Script *script, const char *text)
{
    static const char *const keys[][2] = {{"MemoryCheckSuppressionFile:", RULES},
                                          {"MemoryCheckType:", TYPE},
                                          {"MemoryCheckCommand:", "MEMORYCHECK_COMMAND"},
                                          {"MemoryCheckCommandOptions:", OPTIONS},
                                          {"ValgrindCommandOptions:", "VALGRIND_COMMAND_OPTIONS"},
                                          {"MemoryCheckSanitizerOptions:", SANITIZER_OPTIONS}};
    LineCounter lines = {text, script->line};
    for (const char *line; (line = statement_next_line(script, &lines));) {
        const char *value = line + strcspn(line, ":");
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            if (g_str_has_prefix(line, keys[i][0]))
                variable_put(script, keys[i][1], value + 1 + strspn(value + 1, " \t"));
    }
    ctest_run_memcheck(script, "");
}
