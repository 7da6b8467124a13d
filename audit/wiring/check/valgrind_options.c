/* Valgrind's arguments: one option in each, up to the program. */
#include "check.h"

/* Of an argument that is an option, with the tool that it may be meant for left out; else NULL. */
static const char *option_name(Script *script, const char *word, const char **value)
{
    if (!g_str_has_prefix(word, "--"))
        return NULL;
    size_t tool = strspn(word + 2, G_CSET_a_2_z);
    const char *name = word + 2 + (word[2 + tool] == ':' ? tool + 1 : 0);
    *value = text_after(name, "=");
    return value_before(script, name, "=");
}

/* Is it --TOOL:NAME, where the run is known to be another tool's? Valgrind passes over that. */
static bool is_for_other_tool(Script *script, const ToolRun *run, const char *word)
{
    if (word[strlen("--") + strspn(word + strlen("--"), G_CSET_a_2_z)] != ':')
        return false;
    const char *chosen =
        g_strrstr(run->options, "--tool=") ?: g_strrstr(run->defaults ?: "", "--tool=");
    const char *tool = chosen ? chosen + strlen("--tool=") : "memcheck";
    size_t length = strspn(tool, G_CSET_a_2_z);
    return length > 0 && (chosen || run->extent == EXTENT_WHOLE) && word[strlen("--")] != ':' &&
           !g_str_has_prefix(word, value_printf(script, "--%.*s:", (int)length, tool));
}

/* Where the options end. `has_more` tells if some of them cannot be worked out. */
static Words read_options(Script *script, const ToolRun *run, Words words, ToolOptions *settings,
                          bool *has_more)
{
    for (; *words; words++) {
        const char *value = NULL, *name = option_name(script, *words, &value);
        if (name && value && !is_for_other_tool(script, run, *words))
            g_hash_table_insert(settings, (char *)name, (char *)value);
        /* The last word is the program, whatever it is. */
        bool may_be_options = strchr(MARK_UNKNOWN "$@", **words) && !strchr(*words, '/');
        *has_more |= (may_be_options && words[1]) || (name && !value_is_known(name));
        if (**words != '-' && !may_be_options && run->extent == EXTENT_WHOLE)
            break;
    }
    return words;
}

/* The path of a file that is there, if spaces have cut it into `path` and `rest`; else NULL. */
static const char *find_parted(Script *script, const ToolRun *run, const char *path, Words rest)
{
    enum {
        MOST_SPACES = 4
    };
    if (*path && locate_existing(script, run, path))
        return NULL;
    for (unsigned i = 0; i < MOST_SPACES && rest[i] && *rest[i] != '-'; i++) {
        path = *path ? value_printf(script, "%s %s", path, rest[i]) : rest[i];
        const RuleFile *file = rules_at(script, locate_existing(script, run, path));
        if (file && text_looks_like_rules(file->text, file->length))
            return path;
    }
    return NULL;
}

/* The path that was meant by the argument at `word`; NULL if it names no rules. */
static const char *find_path(Script *script, const ToolRun *run, Words word)
{
    const char *value = NULL, *name = option_name(script, *word, &value);
    const char *joined = strstr(*word, " --suppressions=") ?: strstr(*word, ";--suppressions=");
    WiringFault fault = {.text = *word, .tool = run->tool};
    const char *path = NULL;
    if (joined && **word == '-') {
        path = value_before(script, text_after(joined, "="), " ;");
        fault.trap = TRAP_UNSPLIT;
    } else if (g_strcmp0(name, "suppressions") != 0) {
        return NULL;
    } else if (!value) {
        path = find_parted(script, run, "", word + 1);
        fault.trap = TRAP_NO_EQUALS_SIGN;
    } else if ((joined = strstr(value, " --") ?: strstr(value, ";--"))) {
        path = value_new(script, value, (size_t)(joined - value));
        fault.trap = TRAP_UNSPLIT;
    } else if (!run->is_doubtful && text_matches("^([\"']).+\\1$", value)) {
        path = value_new(script, value + 1, strlen(value) - 2);
        fault.trap = TRAP_QUOTED_PATH;
    } else if ((path = find_parted(script, run, value, word + 1))) {
        fault = (WiringFault){TRAP_SPLIT, word[1], *word, run->tool};
    } else {
        return value;
    }
    fault.subject = value && *value ? subject_of_path(script, value) : "split";
    if (run->extent == EXTENT_WHOLE)
        add_fault(script, run, fault);
    return path;
}

static void check_after_program(Script *script, const ToolRun *run, Words program)
{
    for (Words word = program; *word; word++) {
        const char *value = NULL, *name = option_name(script, *word, &value);
        if (!value || strcmp(name, "suppressions") != 0)
            continue;
        const RuleFile *file = rules_at(script, locate_existing(script, run, value));
        if (file && file->reading.tool == run->tool && use_rule_file(script, run, value, 0))
            add_fault(script, run,
                      (WiringFault){TRAP_AFTER_PROGRAM, *word, *program, run->tool,
                                    .subject = "after the program"});
    }
}

/* All that decides what becomes of an argument in a piece of a command. The caller frees. */
static char *fact_of_use(const ToolRun *run, const char *word, unsigned depth)
{
    return g_strdup_printf("used %d %d %u %s %s", run->extent, run->is_doubtful, depth, run->folder,
                           word);
}

void check_valgrind_run(Script *script, const ToolRun *run)
{
    if (!strstr(run->options, "suppressions"))
        return;
    g_autoptr(GHashTable) settings = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_more =
        run->extent != EXTENT_WHOLE || (run->defaults && !value_is_known(run->defaults));
    read_options(script, run, value_split(script, run->defaults ?: "", BLANKS), settings,
                 &has_more);
    Words words = value_items(script, run->options);
    Words program = read_options(script, run, words, settings, &has_more);
    /* Memcheck then searches in full, whatever --leak-check says. */
    if (is_set_to(settings, "xml", "yes") || is_set_to(settings, "xtree-leak", "yes"))
        g_hash_table_insert(settings, (char *)"leak-check", (char *)"full");
    const char *callers = g_hash_table_lookup(settings, "num-callers");
    unsigned usual = has_more ? 0 : DEFAULT_NUM_CALLERS,
             depth = callers ? depth_of_value(callers) : usual;
    /* Other files may give options to every run. */
    has_more = has_more || locate_existing(script, run, ".valgrindrc");

    bool is_intact = true;
    for (Words word = words; word < program; word++) {
        /* A list of options that grows by a line shows all of its files again on each. */
        g_autofree char *used = fact_of_use(run, *word, depth);
        if (run->extent != EXTENT_WHOLE && g_hash_table_contains(script->draft->facts, used))
            continue;
        const char *path = find_path(script, run, word);
        const RuleFile *file = path ? use_rule_file(script, run, path, depth) : NULL;
        if (file && g_str_has_suffix(*word, path))
            add_fact(script, used);
        /* A path that cannot be worked out may be that of any rule file. */
        if (path && !file && callers && !*locate_by_tail(script, path)) {
            script->num_callers = least_depth(script->num_callers, depth);
            if (run->extent == EXTENT_WHOLE && !run->is_doubtful &&
                !value_is_known(path_base(path)))
                note_depth(script->draft->reader, ANY_RULE_FILE, depth);
        }
        /* Where an argument is cut wrongly, so is the end of the options. */
        is_intact &= !path || strcmp(text_after(*word, "=") ?: "", path) == 0;
        is_intact &= !strstr(*word, " --") && !strstr(*word, ";--");
        if (file && is_intact && !has_more)
            check_settings(script, run, settings, file);
    }
    if (is_intact)
        check_after_program(script, run, program);
}
