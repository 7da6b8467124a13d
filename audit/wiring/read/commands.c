/* Finds the runs in the words of a command, whatever syntax they came from. */
#include "reader.h"

void script_add_run(Script *script, ToolRun run)
{
    script->names_rules |= run.options && strstr(run.options, "suppressions=");
    script_spend(script, sizeof run);
    g_array_append_val(script->runs, run);
}

void script_note_depth(Script *script, const char *text)
{
    script->num_callers = least_depth(script->num_callers, depth_given(text));
}

void script_fault(Script *script, WiringFault fault)
{
    ToolRun run = run_new(script, RUN_SPOILT, TOOL_NONE, EXTENT_WHOLE, NULL);
    run.fault = script_keep(script, &fault, sizeof fault);
    script_add_run(script, run);
}

Tool tool_of_variable(const char *name)
{
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++)
        if (g_strcmp0(tool_dialect((Tool)tool)->options_variable, name) == 0)
            return (Tool)tool;
    return TOOL_NONE;
}

static Tool tool_of_command(const char *word)
{
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++) {
        const char *commands = tool_dialect((Tool)tool)->commands;
        if (commands && words_hold(commands, path_base(word)) && !strchr(word, '='))
            return (Tool)tool;
    }
    return TOOL_NONE;
}

bool value_speaks_of_rules(const char *value)
{
    static const char *const signs[] = {"uppression",  "SUPPRESSION",         "SAN_OPTIONS",
                                        "num-callers", "sanitize-ignorelist", "sanitize-blacklist",
                                        "LD_PRELOAD"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(value, signs[i]))
            return true;
    return false;
}

static void run_valgrind(Script *script, Words arguments, RunExtent extent)
{
    ToolRun run = run_new(script, RUN_OF_VALGRIND, tool_of_command("valgrind"), extent,
                          value_join(script, arguments, MARK_ITEM));
    const Variable *defaults = variable_find(script, "VALGRIND_OPTS");
    run.defaults = defaults ? defaults->value : NULL;
    script_add_run(script, run);
}

/* Variables that hand something to a tool by their name alone. False for any other. */
static bool use_variable(Script *script, const char *name, const char *value, RunExtent extent)
{
    if (strcmp(name, "LD_PRELOAD") == 0) {
        script_add_run(script, run_new(script, RUN_WITH_PRELOADS, TOOL_NONE, extent, value));
    } else if (strcmp(name, "VALGRIND_OPTS") == 0) {
        script_note_depth(script, value);
        run_valgrind(script, value_split(script, value, BLANKS), MIN(extent, EXTENT_PART));
    } else if (words_hold("MEMORYCHECK_SUPPRESSIONS_FILE CTEST_MEMORYCHECK_SUPPRESSIONS_FILE "
                          "MemoryCheckSuppressionFile",
                          name)) {
        script_add_run(script, run_new(script, RUN_WITH_RULES, TOOL_NONE, EXTENT_GUESSED, value));
    } else {
        return false;
    }
    return true;
}

/* NAME=VALUE, also as an option of docker, Bazel or CMake has it. NULL if the word is none. */
static const char *split_assignment(Script *script, const char *word, const char **value)
{
    static const char *const leads[] = {
        "--env=", "--test_env=", "--action_env=", "--setenv=", "-D"};
    for (size_t i = 0; i < G_N_ELEMENTS(leads); i++)
        word += g_str_has_prefix(word, leads[i]) ? strlen(leads[i]) : 0;
    size_t length = strspn(word, NAME_BYTES);
    /* CMake's -DNAME:TYPE=VALUE. */
    size_t type = word[length] == ':' ? 1 + strspn(word + length + 1, G_CSET_A_2_Z) : 0;
    if (length == 0 || word[length + type] != '=')
        return NULL;
    *value = word + length + type + 1;
    return value_new(script, word, length);
}

/* A word that is neither an option of Valgrind's nor a sanitizer's variable. */
static void read_other_word(Script *script, const char *word, RunExtent extent)
{
    const char *list =
        strstr(word, "-fsanitize-ignorelist=") ?: strstr(word, "-fsanitize-blacklist=");
    if (strpbrk(word, BLANKS) && list != word) {
        script_scan(script, word);
    } else if (list) {
        script_add_run(script, run_new(script, RUN_OF_COMPILER, TOOL_NONE, MIN(extent, EXTENT_PART),
                                       strchr(list, '=') + 1));
    } else if (text_matches("=(-|\\w*SAN_OPTIONS=)", word)) {
        script_scan(script, text_after(word, "="));
    } else if (strstr(word, ",--suppressions=")) {
        /* A launcher takes its wrapper as a list with commas. */
        script_scan(script, value_before(script, strstr(word, ",--suppressions=") + 1, ","));
    } else {
        const char *at = strstr(word, "suppressions=");
        while (at && at > word && !strchr(":,=\"'" MARK_UNKNOWN, at[-1]))
            at = strstr(at + 1, "suppressions=");
        if (at)
            script_add_run(script,
                           run_new(script, RUN_OF_SANITIZER, TOOL_NONE, EXTENT_GUESSED, at));
    }
}

/* The word that a command comes down to, after variables and wrappers that stay in their folder. */
static Words find_program(Words words)
{
    for (; words[0] && words[1]; words++)
        if (!strchr(*words, '=') && !strchr("-" G_CSET_DIGITS, **words) &&
            !words_hold("env exec command time timeout nice setarch stdbuf sudo cmake libtool "
                        "mpirun mpiexec srun xvfb-run",
                        path_base(*words)))
            break;
    return words;
}

/* `own` has a bit for each tool whose variable the command itself sets. */
static void run_sanitizers(Script *script, Words words, RunExtent extent, unsigned own)
{
    BranchNeed need = script->need;
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++) {
        const char *name = tool_dialect((Tool)tool)->options_variable;
        const Variable *variable = name ? variable_find(script, name) : NULL;
        if (!variable || !*words)
            continue;
        const char *options = variable_get(script, name),
                   *host = tool_dialect((Tool)tool)->host_variable;
        const char *defaults = host ? variable_get(script, host) : NULL;
        ToolRun run = run_new(script, RUN_OF_SANITIZER, (Tool)tool, extent, options);
        run.line = variable->line;
        run.defaults = defaults;
        run.is_inherited = !(own & 1U << tool);
        run.program = *find_program(words);
        script_add_run(script, run);
        script->need = need;
    }
}

/* False if `word` is not where a run of Valgrind shows among the `words`. */
static bool find_valgrind(Script *script, Words words, Words word, RunExtent extent)
{
    if (**word == '-' && text_matches("^--(\\w+:)?suppressions=", *word)) {
        run_valgrind(script, words, EXTENT_GUESSED);
        return true;
    }
    if (!tool_of_command(*word) || !word[1] || tool_of_command(word[1]))
        return false;
    Words program = find_program(words);
    while (*program && program < word && !value_is_known(*program))
        program = find_program(program + 1);
    /* After some other program it may be a target or a package, or get further options. */
    if (program != word && !strchr("-" MARK_UNKNOWN, *word[1]))
        return false;
    run_valgrind(script, word + 1, program == word ? extent : MIN(extent, EXTENT_PART));
    return true;
}

/* Was `word` meant as the rest of the sanitizer's options in `before`? */
static bool is_parted_from(const char *before, const char *word)
{
    if (g_str_has_suffix(before, "suppressions="))
        return strcasestr(path_base(word), "sup") && !strchr(word, '=');
    return text_matches("^([a-z_]+=[^ ]*[:,])?suppressions=", word);
}

void script_run(Script *script, Words words, RunExtent extent)
{
    const char *whole = value_join(script, words, " ");
    if (!strstr(whole, "suppressions="))
        script_note_depth(script, whole);
    block_open(script, BLOCK_LOCAL);
    unsigned own = 0;
    const char *options = NULL; /* the last sanitizer's, while only other options have followed */
    for (Words word = words; *word && !script->is_cut; word++) {
        const char *value = NULL, *name = split_assignment(script, *word, &value);
        Tool tool = name ? tool_of_variable(name) : TOOL_NONE;
        if (find_valgrind(script, words, word, extent))
            break;
        if (options && extent == EXTENT_WHOLE && is_parted_from(options, *word)) {
            script_fault(script, (WiringFault){TRAP_SPLIT, *word, options, .subject = "split"});
            read_other_word(script, name ? *word : value_printf(script, "suppressions=%s", *word),
                            extent);
            continue;
        }
        if (tool || !name || !g_ascii_islower(*name))
            options = tool ? *word : NULL;
        own |= tool ? 1U << tool : 0;
        if (g_strcmp0(name, "LD_LIBRARY_PATH") == 0)
            script_learn(script, SCRIPT_SETS, name);
        if (tool || g_strcmp0(name, "VALGRIND_OPTS") == 0)
            variable_put(script, name, value);
        if (!tool && value_speaks_of_rules(*word) &&
            !(name && use_variable(script, name, value, extent)))
            read_other_word(script, *word, extent);
    }
    run_sanitizers(script, words, extent, own);
    block_close(script);
}

void script_assign(Script *script, const char *name, const char *value)
{
    Tool tool = tool_of_variable(name);
    if (tool) {
        const Variable *old = variable_find(script, name);
        ToolRun run = run_new(script, RUN_OF_SANITIZER, tool, EXTENT_PART, value);
        /* Only a shell's assignments take effect one after another. */
        if (old && script->syntax->read == read_shell_script && old->commands == script->commands &&
            old->need == script->need)
            run.replaced = old->value;
        script_add_run(script, run);
    } else if (!use_variable(script, name, value, EXTENT_PART)) {
        script_scan(script, value);
    }
    variable_put(script, name, value);
}

/* As against a sentence that tells people what to run. */
static bool may_be_command(Words words)
{
    Words program = find_program(words);
    return !program[0] || !program[1] || strpbrk(*program, "/" MARK_UNKNOWN) ||
           g_str_has_prefix(*program, "clang") ||
           words_hold("valgrind cd export ctest make", *program);
}

void script_scan(Script *script, const char *value)
{
    if (!value_speaks_of_rules(value) || !script_enter(script))
        return;
    /* What a shell would still do to the text is not known, and so neither is its grammar. */
    bool is_plain = !strpbrk(value, "\"'\\$`");
    g_autoptr(GString) bare = g_string_new(NULL);
    for (const char *at = value; *at; at++)
        if (!strchr("\"'\\", *at))
            g_string_append_c(bare, *at);
    Words words = value_split(script, bare->str, BLANKS MARK_ITEM ";");
    block_open(script, BLOCK_LOCAL);
    for (Words word = words; *word; word++)
        if (words_fit(word, "cd|pushd|docker|podman|ssh"))
            folder_start(script, MARK_UNKNOWN);
    if (!may_be_command(words))
        statement_doubt(script);
    script_run(script, words, is_plain ? EXTENT_PART : EXTENT_GUESSED);
    block_close(script);
    script_leave(script);
}

void script_scan_in_doubt(Script *script, const char *value)
{
    if (value_speaks_of_rules(value))
        statement_doubt(script);
    script_scan(script, value);
}

void script_scan_variable(Script *script, const char *name, const char *value)
{
    script_scan(script,
                tool_of_variable(name) ? value_printf(script, "%s='%s'", name, value) : value);
}

void script_scan_each(Script *script, Words arguments, bool is_doubtful)
{
    void (*scan)(Script *, const char *) = is_doubtful ? script_scan_in_doubt : script_scan;
    for (; *arguments && !tool_of_command(*arguments); arguments++)
        scan(script, *arguments);
    scan(script, value_join(script, arguments, MARK_ITEM));
}
