/*
 * Variables, through the branches of a script. No condition is evaluated. Every branch is read,
 * each from the state before its choice, and each pass goes on with what another one has set.
 */
#include "reader.h"

#define FOLDER "<folder>"
#define LIST_SEPARATORS BLANKS MARK_ITEM ";:,"

enum {
    DEEPEST_BLOCKS = 256,
    BRANCH_BYTES = 512,   /* about what an empty one takes */
    DEEPEST_COMBINED = 2, /* choices nested this deep still get all their combinations */
};

/* Only a choice has more than one. It lasts for the pass, and its containers for the block. */
typedef struct ScriptBranch {
    BlockKind kind;
    struct ScriptBranch *outer;
    unsigned depth, choices; /* how many blocks are open, and how many of them are choices */
    GPtrArray *siblings;     /* all of its block's */
    GHashTable *variables;   /* a name to its Variable */
    const char *outer_output;
    const char *loop_variable; /* may be NULL */
    unsigned line;             /* where its block begins */
    BranchNeed need;
    bool is_in_macro, is_last, exits, is_isolated;
} ScriptBranch;

/* No branch holds this one, nor does it hold any. */
static const ScriptBranch doubt;

static BranchNeed both(BranchNeed a, BranchNeed b)
{
    if (!a || !b)
        return a ?: b;
    BranchNeed inner = a->depth > b->depth ? a : b, outer = inner == a ? b : a, at = inner;
    while (at && at->depth > outer->depth)
        at = at->outer;
    return at == outer ? inner : &doubt;
}

/* ---- Statements ---- */

void statement_begin(Script *script, unsigned line)
{
    script->line = line;
    script->need = script->branch->need;
}

void statement_resume(Script *script, const Variable *variable)
{
    script->line = variable->line;
    script->need = variable->need;
}

void statement_depend(Script *script, BranchNeed need)
{
    script->need = both(script->need, need);
}

void statement_doubt(Script *script)
{
    script->need = &doubt;
}

/* Does it need more than the branch that it stands in? */
static bool statement_is_chosen(const Script *script)
{
    return script->need != script->branch->need || script->need == &doubt;
}

ToolRun run_new(Script *script, RunKind kind, Tool tool, RunExtent extent, const char *options)
{
    return (ToolRun){kind,
                     tool,
                     extent,
                     options,
                     .folder = folder_get(script),
                     .line = script->line,
                     .output = script->output,
                     .may_move = extent != EXTENT_WHOLE,
                     .drops_status = script->drops_status,
                     .is_chosen = statement_is_chosen(script),
                     .is_doubtful = script->need == &doubt};
}

/* ---- Variables ---- */

static bool carries(const Script *script, const ScriptBranch *loop, const char *name)
{
    g_autofree char *key = g_strdup_printf("%u %s", loop->line, name);
    return script_does(script, SCRIPT_CARRIES, key);
}

/* `is_stale` tells whether the variable may have changed by the time that the statement runs. */
static const Variable *look_up(const Script *script, const char *name, bool *is_stale)
{
    for (const ScriptBranch *branch = script->branch; branch; branch = branch->outer) {
        const Variable *variable = g_hash_table_lookup(branch->variables, name);
        if (variable) {
            *is_stale |= !branch->is_in_macro && script_does(script, SCRIPT_MAY_SET, name);
            return variable->value ? variable : NULL;
        }
        if (branch->kind >= BLOCK_FUNCTION)
            *is_stale = script_does(script, SCRIPT_RESETS, name);
        else if (branch->kind == BLOCK_LOOP)
            *is_stale |= carries(script, branch, name);
    }
    return NULL;
}

const Variable *variable_find(const Script *script, const char *name)
{
    return look_up(script, name, &(bool){false});
}

/* Is it the path of a rule file, which a file that is read in later may set anew? */
static bool may_be_overwritten(Script *script, const Variable *variable)
{
    return variable->line < script->include_line && !strchr(variable->value, '=') &&
           strstr(variable->value, "sup") && script_search(script) &&
           others_doing(script, DEED_SETS, text_after(variable->name, ":") ?: variable->name);
}

const char *variable_get(Script *script, const char *name)
{
    bool is_stale = false;
    const Variable *variable = look_up(script, name, &is_stale);
    if (!variable)
        return NULL;
    statement_depend(script,
                     is_stale || may_be_overwritten(script, variable) ? &doubt : variable->need);
    script_spend(script, strlen(variable->value));
    return variable->value;
}

const char *variable_value(Script *script, const char *name)
{
    const char *value = variable_get(script, name);
    /* Another file sets it to the program, perhaps with options. */
    if (!value &&
        words_hold("VALGRIND VALGRIND_CMD VALGRIND_COMMAND VALGRIND_EXECUTABLE VALGRIND_PROGRAM",
                   text_after(name, ":") ?: name))
        return "valgrind" MARK_ITEM MARK_UNKNOWN;
    return value ?: MARK_UNKNOWN;
}

Variable variable_new(const Script *script, const char *name, const char *value)
{
    return (Variable){name, value, script->line, script->commands, script->need};
}

static void store(Script *script, Variable variable)
{
    const Variable *old = g_hash_table_lookup(script->branch->variables, variable.name);
    variable.is_local |= old && old->is_local;
    variable.name = g_string_chunk_insert_const(script->values, variable.name);
    g_hash_table_insert(script->branch->variables, (char *)variable.name,
                        g_memdup2(&variable, sizeof variable));
}

/* The names of files that a value gives whole. */
static void learn_spelling(Script *script, const char *value)
{
    if (script->pass == 0 && value && !statement_is_chosen(script))
        for (Words name = value_split(script, value, BLANKS MARK_ITEM "/;:,=\"'"); *name; name++)
            script_learn(script, SCRIPT_SPELLS, *name);
}

/* A loop's body is read once. That holds for every round only if it just adds to a list. */
static void learn_carrying(Script *script, const char *name, const char *value)
{
    const Variable *old = variable_find(script, name);
    if (!old ||
        (value && g_str_has_prefix(value, old->value) &&
         strchr(*old->value ? LIST_SEPARATORS : LIST_SEPARATORS "-", value[strlen(old->value)])))
        return;
    for (const ScriptBranch *branch = script->branch; branch->kind < BLOCK_LOCAL;
         branch = branch->outer)
        if (branch->kind == BLOCK_LOOP)
            script_learn(script, SCRIPT_CARRIES, value_printf(script, "%u %s", branch->line, name));
}

void variable_put(Script *script, const char *name, const char *value)
{
    if (script->open_loops > 0)
        learn_carrying(script, name, value);
    if (script->pass == 0)
        script_learn(script, script_does(script, SCRIPT_SETS, name) ? SCRIPT_RESETS : SCRIPT_SETS,
                     name);
    learn_spelling(script, value);
    store(script, variable_new(script, name, value));
}

void variables_preset(Script *script, const char *names, const char *value)
{
    for (Words name = value_split(script, names, " "); *name; name++)
        store(script, (Variable){*name, value, .is_local = true});
}

/* ---- Loops ---- */

static const char *nest_name(Script *script)
{
    return value_printf(script, "%u", script->loop_nests);
}

void loop_open(Script *script, const char *name, Words values)
{
    script->loop_nests += script->open_loops++ == 0;
    block_open(script, BLOCK_LOOP);
    if (!name)
        return;
    script->branch->loop_variable = name;
    if (!values[0] || !values[1]) {
        variable_put(script, name, values[0] ?: MARK_UNKNOWN);
        return;
    }
    for (Words value = values; *value; value++)
        learn_spelling(script, *value);
    if (script_does(script, SCRIPT_SKIPS_IN, nest_name(script)))
        statement_doubt(script);
    block_open(script, BLOCK_CHOICE);
    for (Words value = values; *value; value++) {
        if (value != values)
            block_next_branch(script, true);
        store(script, variable_new(script, name, *value));
    }
    block_close(script);
}

void loop_skip(Script *script)
{
    if (script->open_loops > 0)
        script_learn(script, SCRIPT_SKIPS_IN, nest_name(script));
}

/* ---- The folder ---- */

/* One that hangs on a choice is merely unknown, since it has no bearing on an absolute path. */
const char *folder_get(Script *script)
{
    bool is_stale = false;
    const Variable *folder = look_up(script, FOLDER, &is_stale);
    bool is_sure = !is_stale && both(script->need, folder->need) == script->need;
    return is_sure ? folder->value : MARK_UNKNOWN;
}

const char *folder_join(Script *script, const char *path)
{
    return value_join_path(script, folder_get(script), path);
}

void folder_start(Script *script, const char *folder)
{
    store(script, (Variable){FOLDER, folder, .need = script->need});
}

void folder_change(Script *script, const char *path)
{
    script->changes_folder = true;
    script_learn(script, SCRIPT_RESETS, FOLDER);
    variable_put(script, FOLDER, folder_join(script, path));
}

/* ---- Blocks ---- */

unsigned block_depth(const Script *script)
{
    return script->branch ? script->branch->depth : 0;
}

static void branch_clear(void *branch)
{
    g_hash_table_unref(((ScriptBranch *)branch)->variables);
}

/* `model` has what all the branches of its block share. */
static void add_branch(Script *script, const ScriptBranch *model)
{
    script_spend(script, BRANCH_BYTES);
    ScriptBranch *branch = script->branch = script_keep(script, model, sizeof *model);
    branch->variables = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    branch->exits = false;
    branch->need = branch->outer ? branch->outer->need : NULL;
    branch->is_in_macro =
        branch->kind >= BLOCK_SETTER || (branch->outer && branch->outer->is_in_macro);
    if (branch->kind == BLOCK_CHOICE && branch->need != &doubt)
        branch->need = branch;
    g_ptr_array_add(branch->siblings, branch);
}

void block_open(Script *script, BlockKind kind)
{
    script->is_cut |= block_depth(script) > DEEPEST_BLOCKS;
    unsigned choices = script->branch ? script->branch->choices : 0;
    add_branch(script,
               &(ScriptBranch){kind, .outer = script->branch, .depth = block_depth(script) + 1,
                               .choices = choices + (kind == BLOCK_CHOICE),
                               .siblings = g_ptr_array_new_with_free_func(branch_clear),
                               .outer_output = script->output, .line = script->line});
}

void block_next_branch(Script *script, bool is_last)
{
    if (script->branch->kind != BLOCK_CHOICE)
        return;
    add_branch(script, script->branch);
    script->branch->is_last |= is_last;
}

void block_exit(Script *script)
{
    script->branch->exits = true;
    script->branch->need = &doubt;
}

void block_test(Script *script, const char *condition)
{
    if (text_matches("(?i)^[ (${]*(0|false|off)[ )}]*($|[:;#]|&&|and )",
                     value_before(script, condition, "\n")))
        block_doubt(script);
}

void block_isolate(Script *script)
{
    script->branch->is_isolated = true;
}

void block_doubt(Script *script)
{
    script->need = script->branch->need = &doubt;
}

/* Goes on with one of the branches that come back, and in each pass with another. */
static void merge_choice(Script *script, const GPtrArray *branches)
{
    g_autoptr(GPtrArray) returning = g_ptr_array_new();
    bool sets_any = false;
    FOR_EACH (ScriptBranch, branch, branches) {
        bool sets = g_hash_table_size(branch->variables) > 0;
        /* A default value comes before those that replace it. */
        if (!branch->exits)
            g_ptr_array_insert(returning, sets ? -1 : 0, branch);
        sets_any |= sets && !branch->exits;
    }
    if (!sets_any)
        return;
    unsigned depth = MIN(script->branch->choices, DEEPEST_COMBINED);
    script->last_pass = MAX(script->last_pass, returning->len << depth);
    const ScriptBranch *chosen =
        returning->pdata[((MAX(script->pass, 1) - 1) >> depth) % returning->len];
    /* What another branch sets depends on the choice too, though it keeps its old value. */
    FOR_EACH (const ScriptBranch, branch, returning)
        FOR_EACH_KEY (const char, name, branch->variables) {
            const Variable *kept =
                g_hash_table_lookup(chosen->variables, name) ?: variable_find(script, name);
            Variable merged = kept ? *kept : (Variable){name};
            merged.is_local = false;
            merged.need = both(merged.need, chosen->need);
            store(script, merged);
        }
}

/* What a loop leaves in its own variable differs by language, and by where it ends. */
static void merge_body(Script *script, const ScriptBranch *body)
{
    FOR_EACH_VALUE (Variable, variable, body->variables) {
        if (body->kind == BLOCK_PIPE_END || g_strcmp0(variable->name, body->loop_variable) == 0)
            variable->need = &doubt;
        store(script, *variable);
    }
    if (body->exits && body->kind == BLOCK_GROUP)
        block_exit(script);
}

/* Whether and when it is called is not known, so what it changes is in doubt. */
static void merge_macro(Script *script, const ScriptBranch *body)
{
    FOR_EACH_VALUE (Variable, variable, body->variables) {
        if (variable->is_local || variable->line == 0)
            continue;
        if (script_does(script, SCRIPT_RESETS, variable->name))
            variable->need = &doubt;
        if (variable->need == &doubt && body->kind == BLOCK_MACRO)
            script_learn(script, SCRIPT_MAY_SET, variable->name);
        store(script, *variable);
    }
}

void blocks_close_to(Script *script, unsigned depth)
{
    while (block_depth(script) > depth) {
        bool is_isolated = script->branch->is_isolated;
        if (!script->branch->is_last)
            block_next_branch(script, true);
        const ScriptBranch *last = script->branch;
        script->branch = last->outer;
        script->output = last->outer_output;
        script->open_loops -= last->kind == BLOCK_LOOP;
        BlockKind kind = is_isolated ? BLOCK_LOCAL : last->kind;
        if (kind == BLOCK_CHOICE)
            merge_choice(script, last->siblings);
        else if (kind < BLOCK_LOCAL)
            merge_body(script, last);
        else if (kind >= BLOCK_SETTER)
            merge_macro(script, last);
        g_ptr_array_unref(last->siblings);
    }
}

void block_close(Script *script)
{
    blocks_close_to(script, MAX(block_depth(script) - 1, 1));
}
