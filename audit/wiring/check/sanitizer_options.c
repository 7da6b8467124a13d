/* A sanitizer's options, read as the runtime's own parser reads them. */
#include "audit/text_file.h"
#include "check.h"

#define SEPARATORS " ,:\t\n\r"

/* The options of one run. */
typedef struct {
    Script *script;
    const ToolRun *run;
    ToolOptions *settings;
    bool is_checked;   /* the text is the tool's own, and has to do with rules */
    const char *rules; /* the path that the last suppressions= gives; may be NULL */
    bool is_quoted;    /* that path */
} OptionParser;

static void refuse(const OptionParser *parse, Trap trap, const char *text)
{
    const char *path = parse->rules && *parse->rules ? parse->rules : text;
    if (parse->is_checked && parse->run->extent != EXTENT_GUESSED)
        add_fault(parse->script, parse->run,
                  (WiringFault){trap, text, parse->run->options, parse->run->tool,
                                .subject = subject_of_path(parse->script, path)});
}

/* So that a file is audited though the options are at fault. */
static void audit_anyway(const OptionParser *parse, const char *path)
{
    Script *script = parse->script;
    path = value_before(script, path, ";\"'");
    if (parse->is_checked && locate_existing(script, parse->run, path))
        use_rule_file(script, parse->run, path, 0);
}

static void set_rules(OptionParser *parse, const char *path, bool is_quoted)
{
    const char *first = parse->rules;
    if (first && *first && strcmp(first, path) != 0 && parse->is_checked) {
        Script *script = parse->script;
        audit_anyway(parse, first);
        if (parse->run->extent != EXTENT_GUESSED && value_is_known(first) && value_is_known(path) &&
            *path)
            add_fault(script, parse->run,
                      (WiringFault){TRAP_SILENCED, path_base(first), path_base(path),
                                    parse->run->tool, .subject = subject_of_path(script, first)});
    }
    parse->rules = path;
    parse->is_quoted = is_quoted;
}

static void parse_text(OptionParser *parse, const char *text);

static void include(OptionParser *parse, const char *path, bool is_optional)
{
    g_autofree char *text = use_options_file(parse->script, parse->run, path, is_optional);
    if (text && script_enter(parse->script)) {
        parse_text(parse, g_strdelimit(text, ALL_MARKS, '?'));
        script_leave(parse->script);
    }
}

static void set_option(OptionParser *parse, const char *name, const char *value, bool is_quoted)
{
    Script *script = parse->script;
    const char *option = value_printf(script, "%s=%s", name, value);
    /* What is unknown may end with a separator. */
    name = strrchr(name, *MARK_UNKNOWN) ? strrchr(name, *MARK_UNKNOWN) + 1 : name;
    const char *semicolon = is_quoted ? NULL : strchr(option, ';');
    if (semicolon && strchr(semicolon, '=') && strstr(option, "suppressions=")) {
        refuse(parse, TRAP_SEMICOLON, option);
        audit_anyway(parse, text_after(option, "suppressions="));
    } else if (strcmp(name, "suppressions") == 0) {
        set_rules(parse, value, is_quoted);
    } else if (words_hold("include include_if_exists", name)) {
        include(parse, value, strcmp(name, "include") != 0);
    } else if (text_matches("(?i)^(\\W*|\\w+SAN_OPTIONS=\\W*)sup+res+ions?(_file)?=", option)) {
        refuse(parse, *name == '"' || *name == '\'' ? TRAP_QUOTED_OPTION : TRAP_UNKNOWN_OPTION,
               name);
        audit_anyway(parse, value);
    }
    g_hash_table_insert(parse->settings, (char *)name, (char *)value);
}

/* The runtime stops at a word without '='. Mostly it is the rest of a path. */
static void refuse_word(OptionParser *parse, const char *word, const char *option,
                        const char *between)
{
    Script *script = parse->script;
    bool is_in_path = parse->rules && option && g_str_has_prefix(option, "suppressions=");
    refuse(parse, TRAP_NOT_AN_OPTION, word);
    audit_anyway(parse, word);
    if (is_in_path) {
        audit_anyway(parse, value_printf(script, "%s%s%s", parse->rules, between, word));
        if (!locate_existing(script, parse->run, parse->rules))
            parse->rules = NULL;
    }
}

static void parse_text(OptionParser *parse, const char *text)
{
    Script *script = parse->script;
    const char *option = NULL;
    for (const char *at = text, *end = text; *(at = end + strspn(end, SEPARATORS));) {
        const char *between = value_new(script, end, (size_t)(at - end));
        end = at + strcspn(at, SEPARATORS "=");
        const char *name = value_new(script, at, (size_t)(end - at));
        if (*end != '=') {
            /* A placeholder or a variable may yet become any options. */
            if (strpbrk(name, MARK_UNKNOWN "$@%{") || parse->run->extent == EXTENT_GUESSED)
                continue;
            refuse_word(parse, name, option, between);
            return;
        }
        const char *value = end + 1;
        bool is_quoted = *value == '"' || *value == '\'';
        end = is_quoted ? strchr(value + 1, *value) : value + strcspn(value, SEPARATORS);
        if (!end) {
            if (value_is_known(value))
                refuse(parse, TRAP_OPEN_QUOTE, at);
            return;
        }
        value += is_quoted;
        set_option(parse, name, value_new(script, value, (size_t)(end - value)), is_quoted);
        end += is_quoted;
        option = value_new(script, at, (size_t)(end - at));
    }
}

/* The part of the path above the checkout counts only for a script that runs here. */
static void check_folder(const OptionParser *parse, const RuleFile *file)
{
    Script *script = parse->script;
    g_autofree char *whole = g_canonicalize_filename(file->path, NULL);
    if (!parse->is_quoted && parse->run->extent != EXTENT_GUESSED &&
        strpbrk(parse->rules, FOLDER_MARKS) && is_in_checkout(script, whole) &&
        strpbrk(whole + (runs_here(script) ? 0 : strlen(script->neighbours->root)), SEPARATORS))
        add_fault(script, parse->run,
                  (WiringFault){TRAP_SEPARATOR_IN_FOLDER, file->path, .tool = parse->run->tool,
                                .subject = "separator"});
}

/* Settles where the program starts. False if it runs nothing of the project's, as mkdir. */
static bool place_run(Script *script, ToolRun *run)
{
    const char *program = g_steal_pointer(&run->program), *name = path_base(program);
    run->may_move = true;
    if (run->extent != EXTENT_WHOLE)
        return false;
    /* A script could go anywhere before it starts a program. */
    if (strchr(program, '/') && !syntax_of(program, NULL) && strcmp(name, "configure") != 0 &&
        !file_opens_with(locate_existing(script, run, program) ?: "", "#!")) {
        run->program = program;
        run->may_move = false;
    } else if (strcmp(name, "ctest") == 0 && !script->moves_tests &&
               !others_doing(script, DEED_NAMES, "WORKING_DIRECTORY")) {
        run->folder = MARK_BUILD_DIR;
        run->may_move = false;
    }
    return strpbrk(program, "/" MARK_UNKNOWN) || g_str_has_prefix(name, "python") ||
           words_hold("ctest make gmake ninja meson pytest tox cargo go sh bash perl prove", name);
}

void check_sanitizer_run(Script *script, const ToolRun *given)
{
    ToolRun placed = *given, *run = &placed;
    if (!text_matches("(?i)sup|include", run->options) ||
        (run->program && !place_run(script, run) && run->is_inherited))
        return;
    g_autoptr(GHashTable) settings = g_hash_table_new(g_str_hash, g_str_equal);
    ToolRun before = *run;
    before.extent = EXTENT_GUESSED;
    OptionParser parse = {script, &before, settings};
    const char *old_options = run->replaced ?: "";
    parse_text(&parse, old_options);
    const char *replaced = parse.rules;
    g_hash_table_remove_all(settings);
    parse_text(&parse, run->defaults ?: "");

    parse = (OptionParser){script, run, settings, .is_checked = true};
    /* Options that grow keep their file; only a new start can lose it. */
    if (replaced && !strstr(run->options, old_options) && strstr(run->options, "suppressions="))
        parse.rules = replaced;
    parse_text(&parse, run->options);
    const RuleFile *file = parse.rules ? use_rule_file(script, run, parse.rules, 0) : NULL;
    if (file) {
        check_folder(&parse, file);
        check_settings(script, run, settings, file);
    }
}
