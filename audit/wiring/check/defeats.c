/* Options under which a file's rules do nothing, or the run shows nothing. */
#include "check.h"

#define FALSE_WORDS "0 false no"
#define TRUE_WORDS "1 true yes"
#define NOT_GIVEN "-"
#define SHELLS_EXITCODE "shell's exitcode" /* no option, but what the shell makes of the status */

static bool any_rule(const RuleFile *file, bool (*is_wanted)(const Rule *))
{
    FOR_EACH (const Rule, rule, file->rules)
        if (is_wanted(rule))
            return true;
    return false;
}

/* Without a symbolizer a frame offers only its module, and these types need no frame's name. */
static bool needs_symbols(const Rule *rule)
{
    const char *pattern = rule->frames->len > 0 ? rule_frame(rule, 0)->pattern : "";
    return words_hold("leak race race_top mutex deadlock thread signal interceptor_via_fun",
                      rule->type) &&
           !text_matches("^[*^]*lib|\\.so|/|^$", pattern);
}

typedef struct {
    const char *option, *values;       /* with spaces between the values */
    bool (*is_affected)(const Rule *); /* NULL: any rule */
    Trap trap;
    unsigned lacked; /* ValgrindTool bits: it fits only if no rule is for them */
} DisablingOption;

/* The first row that fits a run counts. Each was seen with the real tool. */
static const DisablingOption defeats[] = {
    /* LSan does not look at all. */
    {"detect_leaks", FALSE_WORDS, NULL, TRAP_NO_LEAK_SEARCH},
    /* LSan takes a block whose stack lacks the allocator's caller for reachable. */
    {"malloc_context_size", "0 1", NULL, TRAP_NO_STACKS},
    /* TSan drops its reports before it looks at a rule. */
    {"report_bugs", FALSE_WORDS, NULL, TRAP_NO_REPORTS},
    /* Rules are matched against what the symbolizer says. */
    {"symbolize", FALSE_WORDS, needs_symbols, TRAP_NO_SYMBOLS},
    /* The program ends with 0, whatever was reported. */
    {"exitcode", "0", NULL, TRAP_EXITS_WITH_ZERO},
    /* These tools report no errors. */
    {"tool", "none callgrind cachegrind massif dhat lackey", NULL, TRAP_NO_REPORTS},
    /* Each tool passes over the rules of the others. */
    {"tool", NOT_GIVEN " memcheck", NULL, TRAP_NO_RULE_FOR_TOOL, VALGRIND_MEMCHECK},
    {"tool", "helgrind", NULL, TRAP_NO_RULE_FOR_TOOL, VALGRIND_HELGRIND},
    {"tool", "drd", NULL, TRAP_NO_RULE_FOR_TOOL, VALGRIND_DRD},
    /* Valgrind ends with the program's own status. */
    {"error-exitcode", NOT_GIVEN, NULL, TRAP_NO_ERROR_EXITCODE},
    {"error-exitcode", "0", NULL, TRAP_EXITS_WITH_ZERO},
    {SHELLS_EXITCODE, "0", NULL, TRAP_EXITS_WITH_ZERO},
    /* Only a full search makes errors of leaks, and only of the listed kinds. */
    {"leak-check", "no", rule_is_leak, TRAP_NO_LEAK_SEARCH},
    {"leak-check", NOT_GIVEN " summary", rule_is_leak, TRAP_NO_FULL_LEAK_CHECK},
    {"errors-for-leak-kinds", "none", rule_is_leak, TRAP_NO_LEAK_IS_ERROR},
};

/* A run that ends with 0 can still fail, through whatever reads its log. */
static bool is_log_read(const Script *script, const ToolRun *run, ToolOptions *settings)
{
    const char *log = g_hash_table_lookup(settings, "log-file") ?: run->output;
    if (script->takes_output || g_hash_table_contains(settings, "log_path") ||
        is_set_to(settings, "xml", "yes"))
        return true;
    return log && (script->searches_unknown || !value_is_known(path_base(log)) ||
                   script_does(script, SCRIPT_HANDLES, path_base(log)));
}

static bool is_for_core(const Rule *rule)
{
    return rule->valgrind_tools & VALGRIND_CORE;
}

/* Do other options take the defeat back? */
static bool is_undone(ToolOptions *settings, const RuleFile *file, const DisablingOption *defeat)
{
    /* Valgrind's core reports open descriptors under any tool, from 3.23 on as errors. */
    if (defeat->trap == TRAP_NO_REPORTS)
        return is_set_to(settings, "track-fds", "yes all bad") && any_rule(file, is_for_core);
    /* TSan dies at its first report, by a signal. */
    return defeat->trap == TRAP_EXITS_WITH_ZERO &&
           is_set_to(settings, "halt_on_error", TRUE_WORDS) &&
           is_set_to(settings, "abort_on_error", TRUE_WORDS) && !any_rule(file, rule_is_leak);
}

static bool fits(Script *script, const ToolRun *run, ToolOptions *settings, const RuleFile *file,
                 const DisablingOption *defeat)
{
    const char *value = g_hash_table_lookup(settings, defeat->option);
    const char *tool = g_hash_table_lookup(settings, "tool") ?: "memcheck";
    if (!words_hold(defeat->values, value ?: NOT_GIVEN) ||
        (defeat->is_affected && !any_rule(file, defeat->is_affected)) ||
        (defeat->is_affected == rule_is_leak && strcmp(tool, "memcheck") != 0))
        return false;
    for (unsigned i = 0; defeat->lacked && i < file->rules->len; i++) {
        unsigned tools = ((const Rule *)file->rules->pdata[i])->valgrind_tools;
        /* A rule for no tool at all has a finding of its own. */
        if (!tools || (tools & (defeat->lacked | VALGRIND_CORE)))
            return false;
    }
    if ((strstr(defeat->option, "exitcode") && is_log_read(script, run, settings)) ||
        is_undone(settings, file, defeat))
        return false;
    /* VALGRIND_OPTS reaches a run from any script above it. */
    return value || !others_doing(script, DEED_GIVES_TO_VALGRIND, defeat->option);
}

/* With the variable that gives it, where the line of the finding does not show it. */
static const char *option_shown(Script *script, const ToolRun *run, const char *name,
                                const char *value)
{
    if (strcmp(name, SHELLS_EXITCODE) == 0)
        return "'|| true'";
    bool is_valgrind = run->kind == RUN_OF_VALGRIND;
    const char *option = value_printf(script, "%s%s=%s", is_valgrind ? "--" : "", name, value);
    if (strstr(run->options, option) || !strstr(run->defaults ?: "", option))
        return option;
    return value_printf(script, "%s in %s", option, tool_dialect(run->tool)->host_variable);
}

/* A script may well have one run for a person to read, so a fault must hold for all its runs. */
void check_settings(Script *script, const ToolRun *run, ToolOptions *settings, const RuleFile *file)
{
    if (run->extent == EXTENT_GUESSED || file->rules->len == 0 || file->reading.tool != run->tool)
        return;
    g_hash_table_insert(settings, (char *)SHELLS_EXITCODE,
                        (char *)(run->drops_status && run->kind == RUN_OF_VALGRIND ? "0" : NULL));
    bool is_defeated = false;
    for (size_t i = 0; i < G_N_ELEMENTS(defeats) && !is_defeated; i++) {
        const DisablingOption *defeat = &defeats[i];
        if (!words_hold(tool_dialect(run->tool)->defeating_options, defeat->option) &&
            strcmp(defeat->option, SHELLS_EXITCODE) != 0)
            continue;
        const char *value = g_hash_table_lookup(settings, defeat->option);
        const char *spared = value_printf(script, "spared %zu %s", i, file->path);
        is_defeated = fits(script, run, settings, file, defeat);
        if (is_defeated)
            add_fault(script, run,
                      (WiringFault){defeat->trap,
                                    value ? option_shown(script, run, defeat->option, value) : NULL,
                                    file->path, run->tool, .subject = defeat->option, spared});
        else if (run->extent == EXTENT_WHOLE)
            add_fact(script, spared);
    }
}
