/* Reads one script, pass by pass, and keeps what it learns. */
#include "reader.h"

#include "audit/text_file.h"

enum {
    MOST_PASSES = 24, /* enough for the matrices and case statements that people write */
    MOST_SPENT_IN_ALL = 256 << 20, /* bytes, after which no pass but the first two begins */
};

/* With the lines that an editor shows, and with no byte that a value uses as a mark. */
static char *clean_text(const char *text)
{
    g_autofree char *copy = g_strdelimit(g_strdup(text), ALL_MARKS, ' ');
    GString *clean = g_string_new(NULL);
    for (char *rest = copy, *line; (line = text_next_line(&rest));)
        g_string_append_c(g_string_append(clean, g_strchomp(line)), '\n');
    return g_string_free(clean, false);
}

Script *script_new(const char *path, const char *text, ScriptOrigin origin, Neighbours *neighbours)
{
    Script *script = g_new(Script, 1);
    *script = (Script){.path = g_canonicalize_filename(path, NULL),
                       .text = clean_text(text),
                       .lines = g_ptr_array_new(),
                       .origin = origin,
                       .neighbours = neighbours,
                       .last_pass = 1,
                       .runs = ARRAY_OF(ToolRun, NULL),
                       .values = g_string_chunk_new(BUFSIZ),
                       .owned = g_ptr_array_new_with_free_func(g_free)};
    script->dir = g_path_get_dirname(script->path);
    script->name = path_base(script->path);
    script->syntax = syntax_of_script(path, script->text);
    g_ptr_array_add(script->lines, script->text);
    for (char *at = script->text; (at = strchr(at, '\n'));)
        g_ptr_array_add(script->lines, ++at);
    for (unsigned act = 0; act < SCRIPT_ACT_COUNT; act++)
        script->acts[act] = STRING_TABLE(NULL);
    return script;
}

void script_free(Script *script)
{
    for (unsigned act = 0; act < SCRIPT_ACT_COUNT; act++)
        g_hash_table_unref(script->acts[act]);
    g_array_unref(script->runs);
    g_string_chunk_free(script->values);
    g_ptr_array_unref(script->owned);
    g_ptr_array_unref(script->lines);
    g_free(script->text);
    g_free(script->dir);
    g_free(script->path);
    g_free(script);
}

void script_learn(Script *script, ScriptAct act, const char *name)
{
    if (!script_does(script, act, name))
        g_hash_table_add(script->acts[act], g_strdup(name));
}

void script_learn_file(Script *script, ScriptAct act, const char *path)
{
    if (*path && !strstr(path, "suppressions="))
        g_hash_table_add(script->acts[act], g_path_get_basename(path));
}

bool script_does(const Script *script, ScriptAct act, const char *name)
{
    return g_hash_table_size(script->acts[act]) > 0 &&
           g_hash_table_contains(script->acts[act], name);
}

/* Gives the next piece of work its own allowance. */
static void renew_limits(Script *script)
{
    script->spent_in_all += script->spent + strlen(script->text);
    script->spent = 0;
    script->is_cut = false;
}

static void read_pass(Script *script)
{
    g_array_set_size(script->runs, 0);
    g_ptr_array_set_size(script->owned, 0);
    g_string_chunk_clear(script->values);
    script->passed_on = ARRAY_OF(Variable, NULL);
    script->commands = script->include_line = script->open_loops = script->loop_nests = 0;
    block_open(script, BLOCK_LOCAL);
    if (script->syntax->traits & SYNTAX_IS_FOREIGN)
        block_doubt(script);
    statement_begin(script, 1);
    folder_start(script, MARK_SOME_DIR);
    /* What the caller preloads is the caller's business. */
    variables_preset(script, "LD_PRELOAD", "");
    variables_preset(script, "GITHUB_WORKSPACE CI_PROJECT_DIR", MARK_CHECKOUT);
    variables_preset(script, "WORKSPACE", MARK_SOME_DIR);

    script->syntax->read(script, script->text);
    static const WiringFault cut = {TRAP_CUT_SHORT, .subject = "cut short"};
    if (script->is_cut)
        script_add_run(script, (ToolRun){RUN_SPOILT, .line = script->line, .fault = &cut});
    blocks_close_to(script, 0);
    g_array_unref(script->passed_on);
    renew_limits(script);
    script->pass++;
}

bool script_read_next(Script *script)
{
    renew_limits(script);
    if (script->pass == 0)
        read_pass(script);
    else if (script->pass > MIN(script->last_pass, MOST_PASSES) ||
             script->spent_in_all > MOST_SPENT_IN_ALL)
        return false;
    read_pass(script);
    return true;
}
