/* Finds in a script the options that name rule files and preload runtimes. */
#include "audit/wiring.h"

#include "audit/text_file.h"
#include "audit/words.h"
#include "commands.h"
#include "variables.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Wiring *wiring;
    const char *sysroot;
    char *dir, *project_dir;
    GHashTable *variables;
    GHashTable *seen;
    unsigned line;
    const char *written; /* the line before its variables are expanded */
    bool changes_directory;
    GHashTable *created;       /* the base names of the files that the script itself writes */
    unsigned num_callers;      /* the least that it gives apart from a rule file; 0 for none */
    char *pending[TOOL_COUNT]; /* the file that each tool was given since the last command */
} Script;

bool text_is_script(const char *path, const char *text, size_t length)
{
    const char *name = path_base(path), *dot = strrchr(name, '.');
    if (g_str_has_prefix(text + strspn(text, UTF8_BOM), "#!") ||
        words_hold("Makefile makefile GNUmakefile CMakeLists.txt", name) ||
        (dot && words_hold(".sh .bash .mk .am .cmake .yml .yaml .valgrindrc", dot)))
        return strlen(text) == length;
    return (strstr(text, "suppressions=") || strstr(text, "LD_PRELOAD")) &&
           strlen(text) == length && !text_looks_like_rules(text, length);
}

/* Takes `message`. */
static WiringFault *add_fault(Script *script, Level level, const char *subject, char *message)
{
    WiringFault fault = {script->line, level, .subject = g_strdup(subject)};
    fault.message = message;
    g_array_append_val(script->wiring->faults, fault);
    return &g_array_index(script->wiring->faults, WiringFault, script->wiring->faults->len - 1);
}

/* The path that begins at `*at`, which moves past it. Quotes come and go within a shell's word. */
static char *read_path(const char **at)
{
    GString *path = g_string_new(NULL);
    *at += **at == '\\';
    char quote = **at == '"' || **at == '\'' ? *(*at)++ : '\0';
    for (; **at && (quote || !strchr(" \t:,;)]<>&", **at)); ++*at) {
        if (**at == quote)
            quote = '\0';
        else if (!strchr("\"'\\", **at))
            g_string_append_c(path, **at);
    }
    return g_string_free(path, false);
}

static char *with_directories(const Script *script, const char *marked)
{
    GString *path = g_string_new(marked);
    g_string_replace(path, MARK_SCRIPT_DIR, script->dir, 0);
    g_string_replace(path, MARK_PROJECT_DIR, script->project_dir, 0);
    return g_string_free(path, false);
}

/* A relative path depends on where the script is run from, so the likely places are tried. */
static char *locate(const Script *script, const char *marked)
{
    g_autofree char *path = with_directories(script, marked);
    const char *bases[] = {script->dir, script->project_dir, "."};
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        g_autofree char *base = g_canonicalize_filename(bases[i], NULL);
        g_autofree char *whole = g_canonicalize_filename(path, base);
        if (g_file_test(whole, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&whole);
    }
    return NULL;
}

static bool is_unknowable(const Script *script, const char *marked)
{
    bool is_relative =
        *marked != '/' && *marked != *MARK_SCRIPT_DIR && *marked != *MARK_PROJECT_DIR;
    return strpbrk(marked, MARK_UNKNOWN "@%*~") || (is_relative && script->changes_directory) ||
           g_hash_table_contains(script->created, path_base(marked));
}

static void report_lost(Script *script, const char *marked, const char *what,
                        const char *consequence)
{
    g_autofree char *path = with_directories(script, marked);
    g_autofree char *shown =
        *marked == '/' || !g_path_is_absolute(path) ? g_strdup(path) : path_for_reports(path);
    g_autofree char *written = g_strstrip(g_strdup(script->written));
    if (is_unknowable(script, marked))
        add_fault(
            script, LEVEL_WARNING, written,
            g_strdup_printf("the path of the %s cannot be worked out without running this: %.200s",
                            what, written))
            ->help =
            g_strdup("give it on the command line: rules as a FILE, a library with --libs");
    else
        add_fault(script, LEVEL_ERROR, path_base(marked),
                  g_strdup_printf("the %s %s is not there", what, shown))
            ->help = g_strdup(consequence);
}

/* Is this the first time that the script says it? A variable's value shows again where it is used.
 */
static bool is_news(const Script *script, const char *kind, const char *marked)
{
    return g_hash_table_add(script->seen, g_strconcat(kind, " ", marked, NULL));
}

static void check_tool(Script *script, const char *path, Tool tool)
{
    g_autoptr(RuleFile) file = rule_file_load(path, (RuleReading){0}, NULL);
    if (!file || file->rules->len == 0 || !file->reading.tool || file->reading.tool == tool)
        return;
    g_autofree char *variable = g_ascii_strup(tool_id(file->reading.tool), -1);
    WiringFault *fault =
        add_fault(script, LEVEL_ERROR, path_base(path),
                  g_strdup_printf("%s holds rules for %s, but is given to %s, which refuses them",
                                  path, tool_title(file->reading.tool), tool_title(tool)));
    fault->help = file->reading.tool == TOOL_VALGRIND
                      ? g_strdup("give it to Valgrind with --suppressions=")
                      : g_strdup_printf("name it in %s_OPTIONS", variable);
}

static void add_rule_file(Script *script, const char *marked, Tool tool, unsigned num_callers)
{
    g_autofree char *use = g_strdup_printf("%s %u", tool_id(tool), num_callers);
    if (!*marked || !is_news(script, use, marked))
        return;
    g_autofree char *whole = locate(script, marked);
    WiredFile file = {whole ? path_for_reports(whole) : NULL, {tool, num_callers}};
    if (whole)
        g_array_append_val(script->wiring->files, file);
    if (!is_news(script, tool_id(tool), marked))
        return;
    if (whole)
        check_tool(script, file.path, tool);
    else
        report_lost(script, marked, "rule file",
                    "the tool stops with an error when it reads its rules");
}

/* The tool whose option is the `suppressions=` at `at`. */
static Tool tool_before(const char *line, const char *at)
{
    const char *word = at;
    while (word > line &&
           (g_ascii_islower(word[-1]) || word[-1] == '-' || (word == at && word[-1] == ':')))
        word--;
    if (g_str_has_prefix(word, "--") && (word + 2 == at || at[-1] == ':'))
        return TOOL_VALGRIND;
    const char *options = g_strrstr_len(line, at - line, "SAN_OPTIONS"), *start = options;
    /* print_suppressions= is another option. */
    if (!options || at[-1] == '_' || at[-1] == '-')
        return TOOL_NONE;
    while (start > line && g_ascii_isupper(start[-1]))
        start--;
    g_autofree char *id = g_strndup(start, (size_t)(options - start) + strlen("SAN"));
    return tool_from_id(id);
}

static void silence(Script *script, Tool tool, const char *marked)
{
    char *first = script->pending[tool];
    g_autofree char *both = first ? g_strconcat(first, " ", marked, NULL) : NULL;
    if (first && strcmp(first, marked) != 0 && is_news(script, "silenced", both))
        add_fault(
            script, LEVEL_ERROR, path_base(first),
            g_strdup_printf("a second suppressions= silences the first: %s reads %s, and never %s",
                            tool_title(tool), path_base(marked), path_base(first)))
            ->help = g_strdup("a sanitizer reads one file: put all its rules in one");
    g_free(first);
    script->pending[tool] = g_strdup(marked);
}

static void read_suppressions(Script *script, const char *line)
{
    const char *depth = g_strrstr(line, "--num-callers=");
    unsigned num_callers =
        depth ? (unsigned)MIN(strtoul(depth + strlen("--num-callers="), NULL, 10), MOST_NUM_CALLERS)
              : 0;
    if (num_callers && !strstr(line, "suppressions=") &&
        (!script->num_callers || num_callers < script->num_callers))
        script->num_callers = num_callers;
    for (const char *at = line; (at = strstr(at, "suppressions="));) {
        Tool tool = tool_before(line, at);
        at += strlen("suppressions=");
        g_autofree char *marked = read_path(&at);
        if (tool)
            add_rule_file(script, marked, tool, tool == TOOL_VALGRIND ? num_callers : 0);
        if (tool && tool != TOOL_VALGRIND)
            silence(script, tool, marked);
    }
    const char *at = strstr(line, "MEMORYCHECK_SUPPRESSIONS_FILE ");
    if (at) {
        at += strcspn(at, " ");
        at += strspn(at, " ");
        g_autofree char *marked = read_path(&at);
        add_rule_file(script, marked, TOOL_VALGRIND, 0);
    }
}

static void add_preload(Script *script, const char *marked)
{
    /* What remains of $LD_PRELOAD in a list is the caller's business. */
    if (!*marked ||
        (strcmp(marked, MARK_UNKNOWN) == 0 &&
         (strstr(script->written, "$LD_PRELOAD") || strstr(script->written, "${LD_PRELOAD"))) ||
        !is_news(script, "preload", marked))
        return;
    bool is_system_path = *marked == '/' || !strpbrk(marked, "/" MARK_UNKNOWN);
    char *path = is_system_path ? find_preload(script->sysroot, marked) : locate(script, marked);
    if (path)
        g_ptr_array_add(script->wiring->preloads, path);
    else
        report_lost(script, marked, "preloaded library",
                    "the loader only warns, and runs the program without it");
}

static void read_preloads(Script *script, const char *line)
{
    const char *at = strstr(line, "LD_PRELOAD");
    at = at ? at + strlen("LD_PRELOAD") : "";
    size_t sign = strspn(at, " :?+=}");
    if (!memchr(at, '=', sign) && !memchr(at, ':', sign) && !memchr(at, '}', sign))
        return;
    at += at[0] == '=' ? 1 : sign;
    do {
        g_autofree char *list = read_path(&at);
        g_auto(GStrv) paths = g_strsplit_set(list, ": ", -1);
        for (char **path = paths; *path; path++)
            add_preload(script, *path);
    } while (*at++ == ':');
}

static void forget_pending(Script *script)
{
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        g_clear_pointer(&script->pending[tool], g_free);
}

static void note_created(const Script *script, const char *command)
{
    const char *start = command + strspn(command, " \t@"), *target = strchr(command, '>');
    bool copies = g_str_has_prefix(start, "cp ") || g_str_has_prefix(start, "tee ") ||
                  g_str_has_prefix(start, "ln ");
    target = target ?: copies ? strrchr(command, ' ') : NULL;
    if (!target)
        return;
    target += strspn(target, "> ");
    g_autofree char *path = read_path(&target);
    g_hash_table_add(script->created, g_strdup(path_base(path)));
}

/* `branch` is the one of each if or case that is taken; 0 for none. */
static void read_command(Script *script, const Command *command, unsigned branch)
{
    const char *first = command->text + strspn(command->text, " \t@-");
    if (!*first)
        return;
    script->line = command->line;
    script->written = command->text;
    g_autofree char *expanded = variables_expand(script->variables, command->text);
    script->changes_directory |=
        g_str_has_prefix(first, "cd ") || g_str_has_prefix(first, "pushd ") ||
        strstr(first, "working-directory") || strstr(first, "WORKING_DIRECTORY");
    bool is_taken = command->branch == 0 || command->branch == branch;
    bool only_assigns = variables_assign(script->variables, expanded, is_taken) &&
                        !strstr(expanded, ": ") && command->branch == 0;
    if (!only_assigns)
        forget_pending(script);
    /* A workflow passes a variable on by echoing it into $GITHUB_ENV. */
    if (!g_str_has_prefix(first, "echo ") || strstr(first, "GITHUB_ENV")) {
        read_suppressions(script, expanded);
        read_preloads(script, expanded);
    }
    note_created(script, expanded);
    if (!only_assigns)
        forget_pending(script);
}

static bool is_makefile(const char *path)
{
    return strcasestr(path_base(path), "makefile") || g_str_has_suffix(path, ".mk");
}

/* The script is read once for each branch, so that every value of a variable is met. */
static void read_commands(Script *script, const char *text)
{
    enum {
        MOST_BRANCHES = 8
    };
    g_autoptr(GArray) commands = commands_of(text);
    for (unsigned branch = 0, last = 0; branch <= MIN(last, MOST_BRANCHES); branch++) {
        g_autoptr(GHashTable) variables = script->variables = variables_new();
        /* Make knows its variables before it runs a recipe, wherever they are set. */
        for (unsigned i = 0; is_makefile(script->wiring->path) && i < commands->len; i++) {
            g_autofree char *expanded =
                variables_expand(variables, g_array_index(commands, Command, i).text);
            if (*expanded != '\t' && !strstr(expanded, "+="))
                variables_assign(variables, expanded, false);
        }
        script->changes_directory = false;
        for (unsigned i = 0; i < commands->len; i++) {
            read_command(script, &g_array_index(commands, Command, i), branch);
            last = MAX(last, g_array_index(commands, Command, i).branch);
        }
        forget_pending(script);
    }
}

/* The nearest directory at or above `dir` that is the top of a checkout; failing that, ".". */
static char *find_project_dir(const char *dir)
{
    for (g_autofree char *at = g_strdup(dir); strcmp(at, "/") != 0; *strrchr(at, '/') = '\0') {
        g_autofree char *git = g_build_filename(at, ".git", NULL),
                        *github = g_build_filename(at, ".github", NULL);
        if (g_file_test(git, G_FILE_TEST_EXISTS) || g_file_test(github, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&at);
        if (strrchr(at, '/') == at)
            break;
    }
    g_autofree char *relative = path_relative_to(".", dir);
    return g_str_has_prefix(relative, "..") ? g_strdup(dir) : g_get_current_dir();
}

static void wired_file_clear(void *file)
{
    g_free(((WiredFile *)file)->path);
}

static void fault_clear(void *data)
{
    WiringFault *fault = data;
    g_free(fault->message);
    g_free(fault->help);
    g_free(fault->subject);
}

Wiring *wiring_read(const char *path, const char *text, const char *sysroot)
{
    Wiring *wiring = g_new(Wiring, 1);
    *wiring = (Wiring){g_strdup(path), g_array_new(false, false, sizeof(WiredFile)),
                       g_ptr_array_new_with_free_func(g_free),
                       g_array_new(false, false, sizeof(WiringFault))};
    g_array_set_clear_func(wiring->files, wired_file_clear);
    g_array_set_clear_func(wiring->faults, fault_clear);

    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *dir = g_path_get_dirname(whole), *project_dir = find_project_dir(dir);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) created = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Script script = {wiring, sysroot, dir, project_dir, .seen = seen, .created = created};
    read_commands(&script, text);
    for (unsigned i = 0; i < wiring->files->len; i++) {
        RuleReading *reading = &g_array_index(wiring->files, WiredFile, i).reading;
        reading->num_callers = reading->num_callers ?: script.num_callers;
    }
    return wiring;
}

void wiring_free(Wiring *wiring)
{
    g_array_unref(wiring->files);
    g_ptr_array_unref(wiring->preloads);
    g_array_unref(wiring->faults);
    g_free(wiring->path);
    g_free(wiring);
}
