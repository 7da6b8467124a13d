/* Makefiles, by hand or for automake. As in Make, recipes are expanded when all is read. */
#include "reader.h"

/* What waits for the end of the file. */
typedef enum {
    MAKE_RECIPE,
    MAKE_VALUE,
    MAKE_EXPORTED_VALUE,
    MAKE_OTHER, /* the lines of a definition, or what Make itself does not take */
} MakeLineKind;

typedef struct {
    MakeLineKind kind;
    Variable text;
} MakeLine;

typedef struct {
    Script *script;
    GArray *deferred; /* MakeLine */
    bool is_in_rule, is_in_define, is_one_shell;
} Makefile;

static void defer(Makefile *makefile, MakeLineKind kind, const char *name, const char *text)
{
    MakeLine line = {kind, variable_new(makefile->script, name, text)};
    g_array_append_val(makefile->deferred, line);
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
    bool is_exported = g_strv_contains(words, "export"),
         overrides = g_strv_contains(words, "override");
    if (!*words)
        return;
    const char *name = words[g_strv_length((char **)words) - 1];
    const char *key = value_printf(script, MAKE_PREFIX "%s", name);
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
    defer(makefile, is_exported ? MAKE_EXPORTED_VALUE : MAKE_VALUE, name, value);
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
        defer(makefile, MAKE_RECIPE, "", end + 1);
}

/* False if the line is none of those that open, part or close a conditional or a definition. */
static bool read_directive(Makefile *makefile, const char *line)
{
    Script *script = makefile->script;
    const char *word = value_before(script, line, " \t(");
    Words words = value_split(script, value_before(script, line, "="), " \t:?+!");
    words += words_fit(words, "override|export define|undefine");
    /* Its value is not worked out. */
    if (words_fit(words, "define|undefine|$(eval _"))
        variable_put(script, value_printf(script, MAKE_PREFIX "%s", words[1]), MARK_UNKNOWN);
    makefile->is_in_define = words_fit(words, "define");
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
    else
        return words_fit(words, "define|undefine");
    /* Two constants that differ switch the branch off. */
    if (strcmp(word, "ifeq") == 0 && text_matches("^ifeq *\\((\\w+), *(?!\\1\\))\\w+\\)", line))
        block_doubt(script);
    return true;
}

static void read_line(Makefile *makefile, const char *whole)
{
    Script *script = makefile->script;
    const char *line = whole + strspn(whole, " \t");
    if (makefile->is_in_define) {
        makefile->is_in_define = !g_str_has_prefix(line, "endef");
        defer(makefile, MAKE_OTHER, "", line);
        return;
    }
    if (*whole == '\t' && makefile->is_in_rule) {
        defer(makefile, MAKE_RECIPE, "", line);
        return;
    }
    /* A value keeps the spaces before a comment. */
    line = value_before(script, value_replace(script, line, "\\#", MARK_UNKNOWN), "#");
    if (!*line || read_directive(makefile, line))
        return;
    const char *sign = find_sign(script, line, ":=");
    const char *equals = sign + strspn(sign, ":");
    if (*equals == '=')
        read_assignment(makefile, line, equals, false);
    else if (*sign)
        read_rule(makefile, line, sign);
    else
        defer(makefile, MAKE_OTHER, "", line);
}

/* The next line with those that continue it, which Make parts by one space. */
static const char *take_line(Cursor *in)
{
    g_autoptr(GString) line = g_string_new(cursor_through(in, "\n"));
    while (line->len > 0 && line->str[line->len - 1] == '\\') {
        g_string_truncate(line, line->len - 1);
        if (*line->str == '\t') {
            cursor_take(in, "\t");
        } else {
            g_string_append_c(line, ' ');
            cursor_skip(in, " \t");
        }
        g_string_append(line, cursor_through(in, "\n"));
    }
    return value_new(in->script, line->str, line->len);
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

static void use_line(Script *script, const MakeLine *line)
{
    statement_resume(script, &line->text);
    if (line->kind == MAKE_OTHER)
        statement_doubt(script);
    const char *name = line->text.name, *value = make_expand(script, line->text.value);
    if (line->kind == MAKE_RECIPE) {
        /* Such as $(Q), which stands for '@' or for nothing. */
        value += *value == *MARK_UNKNOWN && g_ascii_isalpha(value[1]);
        read_shell_commands(script, value + strspn(value, "@-+ \t"));
    } else if (strcmp(name, "VALGRIND_SUPPRESSIONS_FILES") == 0) {
        /* For the rules that AX_VALGRIND_CHECK adds. */
        for (Words path = value_split(script, value, BLANKS); *path; path++)
            read_shell_commands(script, value_printf(script, "valgrind --suppressions=%s %s", *path,
                                                     MARK_UNKNOWN " " SOME_TEST));
    } else if (g_str_has_suffix(name, "TESTS_ENVIRONMENT")) {
        read_shell_commands(script, value_printf(script, "%s " SOME_TEST, value));
    } else if (text_matches("LOG_(COMPILER|FLAGS)$", name) && strstr(value, "--suppressions=")) {
        /* A test is run as $(LOG_COMPILER) $(AM_LOG_FLAGS) $(LOG_FLAGS) TEST. */
        read_shell_commands(script, value_printf(script, "%s %s " MARK_UNKNOWN " " SOME_TEST,
                                                 compiler_of(script, name), value));
    } else if (line->kind == MAKE_EXPORTED_VALUE && !script_does(script, SCRIPT_RESPELLS, name)) {
        /* No recipe spells the variable out, so no shell takes its quotes off. */
        script_assign(script, name, value);
    } else {
        script_scan_variable(script, name, value);
    }
}

static void preset(Script *script)
{
    bool is_automake = text_matches("\\.(am|in)$|^automake\\.mk$", script->name);
    bool is_included =
        !words_hold("Makefile makefile GNUmakefile Makefile.am Makefile.in", script->name);
    const char *home = is_included ? MARK_SOME_DIR : MARK_SCRIPT_DIR;
    folder_start(script, is_automake ? MARK_BUILD_DIR : home);
    variables_preset(script, MAKE_PREFIX "srcdir " MAKE_PREFIX "abs_srcdir", home);
    variables_preset(script, MAKE_PREFIX "top_srcdir " MAKE_PREFIX "abs_top_srcdir",
                     MARK_SOURCE_DIR);
    variables_preset(script, MAKE_PREFIX "MAKEFILE_LIST",
                     value_printf(script, MARK_SCRIPT_DIR "/%s", script->name));
}

void read_makefile(Script *script, const char *text)
{
    g_autoptr(GArray) deferred = ARRAY_OF(MakeLine, NULL);
    Makefile makefile = {script, deferred};
    preset(script);
    for (Cursor in = cursor_new(script, text); cursor_is_before(&in, "");) {
        cursor_begin(&in);
        read_line(&makefile, take_line(&in));
    }
    blocks_close_to(script, 1);
    /* One line's cd then holds for the next. */
    if (makefile.is_one_shell && script->changes_folder)
        folder_start(script, MARK_UNKNOWN);
    FOR_EACH (const MakeLine, line, deferred)
        if (line->kind != MAKE_RECIPE && !script->is_cut)
            use_line(script, line);
    FOR_EACH (const MakeLine, line, deferred)
        if (line->kind == MAKE_RECIPE && !script->is_cut)
            use_line(script, line);
}
