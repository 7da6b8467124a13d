/* What the functions of Python and Meson do to paths, strings, lists and the environment. */
#include "expression.h"

/* All the arguments' items, in one row. */
static Words flatten(Script *script, Words arguments)
{
    return value_items(script, value_join(script, arguments, MARK_ITEM));
}

static const char *join_paths(Script *script, const char *path, Words parts)
{
    for (; *parts; parts++)
        path = value_join_path(script, path, *parts);
    return path;
}

/* Of f(path), module.f(path) or path.f(). Any other argument may change the result. */
static const char *subject_of(const ExpressionParser *parser, const ScriptCall *call)
{
    const char *receiver = call->receiver ?: MARK_UNKNOWN;
    if (!call->arguments[0])
        return receiver;
    bool is_method = strcmp(receiver, MARK_UNKNOWN) != 0;
    return is_method || (call->arguments[1] && !parser->is_meson) ? MARK_UNKNOWN
                                                                  : call->arguments[0];
}

/* NULL if the function is none of those that work out a path. */
static const char *path_result(ExpressionParser *parser, const ScriptCall *call)
{
    Script *script = parser->in.script;
    const char *name = call->name, *first = call->arguments[0];
    const char *subject = subject_of(parser, call);
    if (words_hold("Path PurePath PosixPath join_paths", name) ||
        (strcmp(name, "join") == 0 && text_matches("path$|^osp$", call->owner ?: "")))
        return join_paths(script, "", flatten(script, call->arguments));
    if (strcmp(name, "joinpath") == 0 && call->receiver)
        return join_paths(script, call->receiver, call->arguments);
    if (strcmp(name, "with_name") == 0 && call->receiver)
        return join_paths(script, value_dirname(script, call->receiver), call->arguments);
    if (words_hold("dirname parent", name))
        return value_dirname(script, subject);
    if (words_hold("abspath realpath resolve absolute", name))
        return folder_join(script, subject);
    if (words_hold("str fspath normpath as_posix full_path which find_program", name))
        return subject;
    /* These leave a plain word as it is. */
    if (words_hold("quote strip", name))
        return strpbrk(subject, BLANKS "\"'$") ? MARK_UNKNOWN : subject;
    if (words_hold("getcwd cwd", name))
        return folder_get(script);
    if (!parser->is_meson)
        return NULL;
    if (strcmp(name, "files") == 0 && first && !call->arguments[1] && !value_is_list(first))
        return value_join_path(script, MARK_SCRIPT_DIR, first);
    if (strcmp(name, "current_source_dir") == 0)
        return MARK_SCRIPT_DIR;
    return words_hold("source_root project_source_root global_source_root", name) ? MARK_SOURCE_DIR
                                                                                  : NULL;
}

/* NULL if the function is none of those that work on strings and lists. */
static const char *text_result(ExpressionParser *parser, const ScriptCall *call)
{
    Script *script = parser->in.script;
    const char *name = call->name, *receiver = call->receiver, *first = call->arguments[0];
    if (!receiver)
        return NULL;
    if (strcmp(name, "format") == 0)
        return string_format(parser, receiver, call->arguments, call->keywords);
    if (strcmp(name, "join") == 0 && value_is_known(receiver))
        return value_join(script, flatten(script, call->arguments), receiver);
    bool is_shlex = g_strcmp0(call->owner, "shlex") == 0;
    const char *parted = is_shlex ? first : receiver;
    if (strcmp(name, "split") == 0 && is_shlex == (first != NULL) && !strpbrk(parted, "\"'"))
        return list_of(script, value_split(script, parted, BLANKS));
    if (words_hold("append extend insert", name) && call->owner && first && !parser->is_meson) {
        /* Where an item is inserted is not followed. */
        const char *items = value_join(script, call->arguments + (*name == 'i'), MARK_ITEM);
        const char *list = value_printf(script, "%s" MARK_ITEM "%s" MARK_ITEM, receiver, items);
        script_scan(script, list);
        variable_put(script, call->owner, *name == 'i' ? MARK_UNKNOWN : list);
        return MARK_UNKNOWN;
    }
    if (words_hold("remove pop clear reverse sort", name) && call->owner && value_is_list(receiver))
        variable_put(script, call->owner, MARK_UNKNOWN);
    return NULL;
}

void set_environment_variable(ExpressionParser *parser, const char *name, const char *value)
{
    Script *script = parser->in.script;
    const char *words[] = {value_printf(script, "%s=%s", name, value), SOME_TEST, NULL};
    /* Meson runs its tests itself, so their folder is known. */
    script_run(script, words, parser->is_meson ? EXTENT_WHOLE : EXTENT_PART);
}

/* The KEY=VALUE of a dictionary, or of keyword arguments. */
static void set_environment(ExpressionParser *parser, Words pairs)
{
    for (; *pairs; pairs++) {
        size_t length = strspn(*pairs, G_CSET_A_2_Z "_");
        if (length > 0 && (*pairs)[length] == '=')
            set_environment_variable(parser, value_new(parser->in.script, *pairs, length),
                                     *pairs + length + 1);
    }
}

/* Of Meson's test(NAME, PROGRAM, args: ...) and add_test_setup(NAME, exe_wrapper: ...). */
static const char *test_command(Script *script, const ScriptCall *call)
{
    const char *program = words_fit(call->arguments, "_ _") ? call->arguments[1] : "";
    return value_printf(script, "%s" MARK_ITEM "%s" MARK_ITEM "%s",
                        keyword_value(call->keywords, "exe_wrapper") ?: program,
                        keyword_value(call->keywords, "args") ?: "",
                        strcmp(call->name, "add_test_setup") == 0 ? SOME_TEST : "");
}

/* `command` is a list of words, or a text for a shell. */
static void run_command(ExpressionParser *parser, const char *command, Words keywords)
{
    Script *script = parser->in.script;
    const char *folder = keyword_value(keywords, "cwd") ?: keyword_value(keywords, "workdir");
    block_open(script, BLOCK_LOCAL);
    if (folder)
        folder_start(script, folder_join(script, folder));
    if (keyword_value(keywords, "stderr") || keyword_value(keywords, "capture_output"))
        script->output = MARK_UNKNOWN;
    set_environment(parser, value_items(script, keyword_value(keywords, "env") ?: ""));
    if (strchr(command, *MARK_ITEM))
        script_command(script, value_items(script, command));
    else
        read_shell_commands(script, command);
    block_close(script);
}

/* False if the function is none of those that run a command or set its environment. */
static bool make_run(ExpressionParser *parser, const ScriptCall *call)
{
    Script *script = parser->in.script;
    const char *name = call->name, *first = call->arguments[0];
    /* A bare run() or call() is more often the script's own. */
    bool is_subprocess =
        call->owner ? words_hold("subprocess os", call->owner) : !words_hold("run call", name);
    if (parser->is_meson && words_hold("test benchmark add_test_setup", name)) {
        run_command(parser, test_command(script, call), call->keywords);
    } else if (!parser->is_meson && is_subprocess &&
               words_hold("run call check_call check_output Popen system", name)) {
        run_command(parser, first ?: "", call->keywords);
    } else if (words_hold("set append prepend setdefault putenv setenv", name) &&
               words_fit(call->arguments, "_ _")) {
        const char *separator = keyword_value(call->keywords, "separator") ?: ":";
        set_environment_variable(
            parser, first, value_join(script, flatten(script, call->arguments + 1), separator));
    } else if (words_hold("update environment add_devenv", name)) {
        set_environment(parser, flatten(script, call->arguments));
        set_environment(parser, call->keywords);
    } else if (strcmp(name, "chdir") == 0) {
        folder_change(script, first ?: MARK_UNKNOWN);
    } else if (words_hold("exit error subdir_done", name) &&
               (!call->receiver || g_strcmp0(call->owner, "sys") == 0)) {
        /* Within an expression it may not be reached. */
        if (parser->statement && g_str_has_prefix(parser->statement, call->owner ?: name))
            block_exit(script);
    } else {
        return false;
    }
    return true;
}

const char *make_call(ExpressionParser *parser, const ScriptCall *call)
{
    Script *script = parser->in.script;
    script->moves_tests |= keyword_value(call->keywords, "workdir") != NULL;
    const char *result = path_result(parser, call) ?: text_result(parser, call);
    if (result)
        return result;
    if (strcmp(call->name, "dict") == 0)
        return value_printf(script, MARK_ITEM MARK_UNKNOWN MARK_ITEM "%s" MARK_ITEM,
                            value_join(script, call->keywords, MARK_ITEM));
    if (make_run(parser, call) ||
        words_hold("print message warning summary info debug add_argument", call->name))
        return MARK_UNKNOWN;
    /* Any other function may write or test the files that it is given, or run the words. */
    const char *all = value_printf(script, "%s" MARK_ITEM "%s" MARK_ITEM "%s", call->receiver ?: "",
                                   value_join(script, call->arguments, MARK_ITEM),
                                   value_join(script, call->keywords, MARK_ITEM));
    for (Words word = value_items(script, all); *word; word++)
        script_learn_file(script, SCRIPT_HANDLES,
                          strrchr(*word, '=') && !strstr(*word, "suppressions=")
                              ? strrchr(*word, '=') + 1
                              : *word);
    /* A program of Python's may only be writing the words down; Meson has no such functions. */
    script_scan_each(script, value_items(script, all), !parser->is_meson);
    return MARK_UNKNOWN;
}
