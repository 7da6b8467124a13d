/* Makefiles, by hand or for automake. As in Make, recipes are expanded when all is read. */
#include "make.h"

/* A recipe's line, or a variable's value, that waits for the end of the file. */
typedef struct {
    const char *name; /* NULL for a recipe */
    const char *text;
    unsigned line;
    BranchNeed condition;
    bool is_exported;
} Deferred;

typedef struct {
    Script *script;
    GArray *deferred;
    bool is_in_rule, is_in_define, is_one_shell;
} Makefile;

static void defer(Makefile *makefile, const char *name, const char *text, bool is_exported)
{
    Script *script = makefile->script;
    Deferred deferred = {name, text, script->line, statement_condition(script), is_exported};
    g_array_append_val(makefile->deferred, deferred);
}

/* The first of `signs` that stands outside $(...); failing that, the end. */
static const char *find_sign(Script *script, const char *at, const char *signs)
{
    for (; !strchr(signs, *at); at += *at != '\0')
        at = at[0] == '$' && (at[1] == '(' || at[1] == '{') ? closing_bracket(script, at + 1) : at;
    return at;
}

static void read_assignment(Makefile *makefile, const char *line, const char *equals,
                            bool is_targets_own)
{
    Script *script = makefile->script;
    char kind = equals > line && strchr(":?+!", equals[-1]) ? equals[-1] : '=';
    Words words = value_split(script, value_new(script, line, (size_t)(equals - line)), " \t:?+!");
    bool is_exported = false, overrides = g_strv_contains(words, "override");
    for (; words[0] && words[1]; words++)
        is_exported |= strcmp(*words, "export") == 0;
    if (!*words)
        return;
    const char *key = value_printf(script, MAKE_PREFIX "%s", *words);
    const char *value = equals + 1 + strspn(equals + 1, " \t");
    /* Kept as variables, since they go through branches with the value. */
    const char *simple = value_printf(script, "simple %s", key),
               *fixed = value_printf(script, "overridden %s", key);
    if ((kind == '?' && variable_find(script, key)) ||
        (!overrides && !is_targets_own && variable_get(script, fixed)))
        return;
    if (overrides)
        variable_put(script, fixed, "");
    if (kind != '+' && !is_targets_own)
        variable_put(script, simple, kind == ':' ? "" : NULL);
    /* An empty variable is there for the command line to fill. */
    if (kind == '!' || (kind == '?' && !*value))
        value = MARK_UNKNOWN;
    else if (kind == ':' || (kind == '+' && variable_get(script, simple)))
        value = value_replace(script, make_expand(script, value), "$", "$$");
    if (kind == '+' && (variable_find(script, key) || script->include_line > 0))
        value = value_printf(script, "%s %s", variable_value(script, key), value);
    defer(makefile, *words, value, is_exported);
    /* Which recipes a target's own value reaches is not followed. */
    variable_put(script, key, is_targets_own ? MARK_UNKNOWN : value);
}

static void read_rule(Makefile *makefile, const char *line, const char *colon)
{
    Script *script = makefile->script;
    const char *targets = make_expand(script, value_new(script, line, (size_t)(colon - line)));
    for (Words target = value_split(script, targets, BLANKS); *target; target++)
        script_learn_file(script, SCRIPT_HANDLES, *target);
    makefile->is_one_shell |= strstr(targets, ".ONESHELL") != NULL;
    const char *end = find_sign(script, colon, ";=");
    makefile->is_in_rule = *end != '=';
    if (*end == '=')
        read_assignment(makefile, colon + 1, end, true);
    else if (*end == ';')
        defer(makefile, NULL, end + 1, false);
}

/* The one that the text begins with gets a value that is not worked out. */
static void forget_variable(Script *script, const char *text)
{
    Words words = value_split(script, text, " \t:?+!=");
    if (*words)
        variable_put(script, value_printf(script, MAKE_PREFIX "%s", *words), MARK_UNKNOWN);
}

/* False if the line is none of those that open, part or close a conditional or a definition. */
static bool read_directive(Makefile *makefile, const char *line)
{
    Script *script = makefile->script;
    const char *word = value_new(script, line, strcspn(line, " \t("));
    if (words_hold("ifeq ifneq ifdef ifndef if", word))
        block_open(script, BLOCK_CHOICE);
    else if (strcmp(word, "else") == 0)
        block_next_branch(script, !strstr(line, "if"));
    else if (strcmp(word, "endif") == 0)
        block_close(script);
    else if (g_str_has_prefix(line, "$(error "))
        block_exit(script);
    else if (words_hold("include -include sinclude", word))
        script->include_line = script->line;
    else if (words_hold("define undefine", word) || g_str_has_prefix(line, "$(eval "))
        forget_variable(script, strpbrk(line, " \t") ?: "");
    else
        return false;
    makefile->is_in_define = strcmp(word, "define") == 0;
    return !g_str_has_prefix(line, "$(eval ");
}

static void read_line(Makefile *makefile, const char *whole)
{
    Script *script = makefile->script;
    const char *line = whole + strspn(whole, " \t");
    if (makefile->is_in_define) {
        makefile->is_in_define = !g_str_has_prefix(line, "endef");
        defer(makefile, "", line, false);
        return;
    }
    if (*whole == '\t' && makefile->is_in_rule) {
        defer(makefile, NULL, line, false);
        return;
    }
    /* A value keeps the spaces at its end, also those before a comment. Only automake drops some.
     */
    char *bare = g_strndup(line, strcspn(line, "#"));
    if (!strchr(line, '#') && g_str_has_suffix(script->name, ".am"))
        g_strchomp(bare);
    line = value_take(script, bare);
    if (!*line || read_directive(makefile, line))
        return;
    const char *sign = find_sign(script, line, ":=");
    const char *equals = sign + strspn(sign, ":");
    if (*equals == '=')
        read_assignment(makefile, line, equals, false);
    else if (*sign)
        read_rule(makefile, line, sign);
    else
        defer(makefile, "", line, false);
}

/* The next line with those that continue it, which Make parts by one space. */
static const char *take_line(Script *script, const char **at)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool is_recipe = **at == '\t';
    for (bool goes_on = true; goes_on;) {
        size_t length = strcspn(*at, "\n");
        goes_on = length > 0 && (*at)[length - 1] == '\\';
        g_string_append_len(line, *at, (gssize)(length - goes_on));
        *at += length + ((*at)[length] != '\0');
        if (goes_on && is_recipe) {
            *at += **at == '\t';
        } else if (goes_on) {
            g_string_append_c(line, ' ');
            *at += strspn(*at, " \t");
        }
    }
    return value_new(script, line->str, line->len);
}

/* The value of X_LOG_COMPILER, if `name` is AM_X_LOG_FLAGS or X_LOG_FLAGS; else "". */
static const char *compiler_of(Script *script, const char *name)
{
    const char *start = name + (g_str_has_prefix(name, "AM_") ? strlen("AM_") : 0);
    const char *end = strstr(name, "LOG_FLAGS");
    return end ? make_expand(script,
                             value_printf(script, "$(%.*sLOG_COMPILER)", (int)(end - start), start))
               : "";
}

static void use_value(Script *script, const Deferred *deferred)
{
    const char *name = deferred->name, *value = make_expand(script, deferred->text);
    /* Where a recipe spells the variable out, the shell takes its quotes off. */
    bool is_spelt_out = deferred->is_exported && script_does(script, SCRIPT_RESPELLS, name);
    if (strcmp(name, "VALGRIND_SUPPRESSIONS_FILES") == 0) {
        /* For the rules that AX_VALGRIND_CHECK adds. */
        for (Words path = value_split(script, value, BLANKS); *path; path++)
            read_shell_commands(script, value_printf(script, "valgrind --suppressions=%s %s", *path,
                                                     MARK_UNKNOWN " " SOME_TEST));
    } else if (g_str_has_suffix(name, "TESTS_ENVIRONMENT")) {
        read_shell_commands(script, value_printf(script, "%s " SOME_TEST, value));
    } else if (text_matches("LOG_(COMPILER|FLAGS)$", name) && strstr(value, "--suppressions=")) {
        /* automake's harness runs each test as $(LOG_COMPILER) $(AM_LOG_FLAGS) $(LOG_FLAGS) TEST.
         */
        read_shell_commands(script, value_printf(script, "%s %s " MARK_UNKNOWN " " SOME_TEST,
                                                 compiler_of(script, name), value));
    } else if (deferred->is_exported && !is_spelt_out) {
        script_assign(script, name, value);
    } else {
        script_scan(script,
                    tool_of_variable(name) ? value_printf(script, "%s='%s'", name, value) : value);
    }
}

static void use_deferred(const Makefile *makefile, bool takes_recipes)
{
    Script *script = makefile->script;
    for (unsigned i = 0; i < makefile->deferred->len && !script->is_cut; i++) {
        const Deferred *deferred = &g_array_index(makefile->deferred, Deferred, i);
        if (takes_recipes != !deferred->name)
            continue;
        statement_resume(script, deferred->line, deferred->condition);
        /* These are the lines of a definition, or what Make itself does not take. */
        bool is_doubtful = deferred->name && !*deferred->name;
        script->doubt += is_doubtful;
        if (deferred->name) {
            use_value(script, deferred);
        } else {
            const char *recipe = make_expand(script, deferred->text);
            /* Such as $(Q), which stands for '@' or for nothing. */
            recipe += *recipe == *MARK_UNKNOWN && g_ascii_isalpha(recipe[1]);
            read_shell_commands(script, recipe + strspn(recipe, "@-+ \t"));
        }
        script->doubt -= is_doubtful;
    }
}

static void preset(Script *script)
{
    bool is_automake = g_str_has_suffix(script->name, ".am") ||
                       g_str_has_suffix(script->name, ".in") ||
                       strcmp(script->name, "automake.mk") == 0;
    bool is_included =
        !words_hold("Makefile makefile GNUmakefile Makefile.am Makefile.in", script->name);
    folder_start(script, is_automake   ? MARK_BUILD_DIR
                         : is_included ? MARK_SOME_DIR
                                       : MARK_SCRIPT_DIR);
    /* automake also includes files that have the usual name. */
    variables_preset(script, MAKE_PREFIX "srcdir " MAKE_PREFIX "abs_srcdir",
                     is_included ? MARK_SOME_DIR : MARK_SCRIPT_DIR);
    variables_preset(script, MAKE_PREFIX "top_srcdir " MAKE_PREFIX "abs_top_srcdir",
                     MARK_SOURCE_DIR);
    variables_preset(script, MAKE_PREFIX "MAKEFILE_LIST",
                     value_printf(script, MARK_SCRIPT_DIR "/%s", script->name));
}

void read_makefile(Script *script, const char *text)
{
    g_autoptr(GArray) deferred = ARRAY_OF(Deferred, NULL);
    Makefile makefile = {script, deferred};
    preset(script);
    LineCounter lines = {text, script->line};
    for (const char *at = text; *at && !script->is_cut;) {
        statement_begin(script, line_at(&lines, at));
        read_line(&makefile, take_line(script, &at));
    }
    blocks_close_to(script, 0);
    /* One line's cd then holds for the next. */
    if (makefile.is_one_shell && script_changes_folder(script))
        folder_start(script, MARK_UNKNOWN);
    use_deferred(&makefile, false);
    use_deferred(&makefile, true);
}
