/*
 * Variables, through the branches of a script. No condition is evaluated. Every branch is read,
 * each from the state before its choice, and each pass goes on with what another one has set.
 */
#include "reader.h"

#define FOLDER "<folder>"
#define IN_DOUBT G_MAXUINT

enum {
    DEEPEST_BLOCKS = 256,
    BRANCH_BYTES = 512,   /* about what an empty one takes */
    DEEPEST_COMBINED = 2, /* choices nested this deep still get all their combinations */
};

typedef struct {
    GHashTable *variables; /* a name to its Variable */
    BranchNeed condition;
    bool exits;
} ScriptBranch;

typedef struct {
    BlockKind kind;
    GArray *branches; /* ScriptBranch; the last is the one being read */
    bool is_exhaustive;
} ScriptBlock;

struct Variables {
    GArray *blocks;  /* ScriptBlock; the first is the script itself */
    GArray *parents; /* for each BranchNeed, that of the branch around it */
    BranchNeed condition;
    GArray *loops; /* the numbers of those that are open */
    unsigned loop_count;
};

static ScriptBlock *block_at(const Variables *variables, unsigned depth)
{
    return &g_array_index(variables->blocks, ScriptBlock, depth);
}

static ScriptBranch *branch_at(const Variables *variables, unsigned depth)
{
    GArray *branches = block_at(variables, depth)->branches;
    return &g_array_index(branches, ScriptBranch, branches->len - 1);
}

static void add_branch(Variables *variables, ScriptBlock *block, BranchNeed parent)
{
    ScriptBranch branch = {g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free), parent};
    if (block->kind == BLOCK_CHOICE) {
        branch.condition = variables->parents->len;
        g_array_append_val(variables->parents, parent);
    }
    g_array_append_val(block->branches, branch);
}

static void branch_clear(void *branch)
{
    g_hash_table_unref(((ScriptBranch *)branch)->variables);
}

static void block_clear(void *block)
{
    g_array_unref(((ScriptBlock *)block)->branches);
}

static void add_block(Variables *variables, BlockKind kind, BranchNeed parent)
{
    ScriptBlock block = {kind, ARRAY_OF(ScriptBranch, branch_clear)};
    add_branch(variables, &block, parent);
    g_array_append_val(variables->blocks, block);
}

Variables *variables_new(void)
{
    Variables *variables = g_new0(Variables, 1);
    variables->blocks = ARRAY_OF(ScriptBlock, block_clear);
    variables->parents = g_array_set_size(g_array_new(false, true, sizeof(BranchNeed)), 1);
    variables->loops = ARRAY_OF(unsigned, NULL);
    add_block(variables, BLOCK_LOCAL, 0);
    return variables;
}

void variables_free(Variables *variables)
{
    g_array_unref(variables->blocks);
    g_array_unref(variables->parents);
    g_array_unref(variables->loops);
    g_free(variables);
}

/* A branch has a higher number than those around it. */
static BranchNeed both(const Variables *variables, BranchNeed a, BranchNeed b)
{
    BranchNeed inner = MAX(a, b), at = inner;
    while (inner != IN_DOUBT && at > MIN(a, b))
        at = g_array_index(variables->parents, BranchNeed, at);
    return at == MIN(a, b) ? inner : IN_DOUBT;
}

void statement_begin(Script *script, unsigned line)
{
    statement_resume(script, line, branch_at(script->variables, block_depth(script))->condition);
}

const char *statement_next_line(Script *script, LineCounter *lines)
{
    const char *line = lines->counted + strspn(lines->counted, BLANKS),
               *end = strchrnul(line, '\n');
    if (!*line || script->is_cut)
        return NULL;
    statement_begin(script, line_at(lines, end));
    return value_new(script, line, (size_t)(end - line));
}

BranchNeed statement_condition(const Script *script)
{
    return script->doubt ? IN_DOUBT : script->variables->condition;
}

void statement_resume(Script *script, unsigned line, BranchNeed condition)
{
    script->line = line;
    script->variables->condition = condition;
}

void statement_depend(Script *script, BranchNeed condition)
{
    script->variables->condition = both(script->variables, script->variables->condition, condition);
}

/* Does it need more than the branch that it stands in? */
static bool statement_is_chosen(const Script *script)
{
    return statement_condition(script) !=
           branch_at(script->variables, block_depth(script))->condition;
}

ToolRun run_new(Script *script, RunKind kind, Tool tool, RunExtent extent, const char *options)
{
    return (ToolRun){kind,
                     tool,
                     extent,
                     script->line,
                     options,
                     folder_get(script),
                     .output = script->output,
                     .may_move = extent != EXTENT_WHOLE,
                     .drops_status = script->drops_status,
                     .is_chosen = statement_is_chosen(script),
                     .is_doubtful = statement_condition(script) == IN_DOUBT};
}

/* `is_stale` tells whether the variable may have changed by the time that the statement runs. */
static const Variable *look_up(const Script *script, const char *name, bool *is_stale)
{
    for (unsigned depth = block_depth(script) + 1; depth-- > 0;) {
        const Variable *variable =
            g_hash_table_lookup(branch_at(script->variables, depth)->variables, name);
        if (variable)
            return variable->value ? variable : NULL;
        BlockKind kind = block_at(script->variables, depth)->kind;
        if (kind == BLOCK_FUNCTION || kind == BLOCK_MACRO)
            *is_stale = script_does(script, SCRIPT_RESETS, name);
    }
    return NULL;
}

const Variable *variable_find(const Script *script, const char *name)
{
    return look_up(script, name, &(bool){false});
}

/* Is it the path of a rule file, which a file that is read in later may set anew? */
static bool may_be_overwritten(Script *script, const char *name, const Variable *variable)
{
    if (variable->line >= script->include_line || strchr(variable->value, '=') ||
        !strstr(variable->value, "sup"))
        return false;
    name = strchr(name, ':') ? strchr(name, ':') + 1 : name;
    return script_search(script) && others_doing(script, DEED_SETS, name);
}

const char *variable_get(Script *script, const char *name)
{
    bool is_stale = false;
    const Variable *variable = look_up(script, name, &is_stale);
    if (!variable)
        return NULL;
    is_stale = is_stale || may_be_overwritten(script, name, variable);
    statement_depend(script, is_stale ? IN_DOUBT : variable->condition);
    script_spend(script, strlen(variable->value));
    return variable->value;
}

const char *variable_value(Script *script, const char *name)
{
    const char *value = variable_get(script, name);
    if (value || !strstr(name, "VALGRIND"))
        return value ?: MARK_UNKNOWN;
    /* Another file sets it to the program, perhaps with options. */
    return words_hold("VALGRIND VALGRIND_CMD VALGRIND_COMMAND VALGRIND_EXECUTABLE VALGRIND_PROGRAM",
                      strchr(name, ':') ? strchr(name, ':') + 1 : name)
               ? "valgrind" MARK_ITEM MARK_UNKNOWN
               : MARK_UNKNOWN;
}

static void store(Script *script, const char *name, Variable variable)
{
    g_hash_table_insert(branch_at(script->variables, block_depth(script))->variables,
                        g_string_chunk_insert_const(script->values, name),
                        g_memdup2(&variable, sizeof variable));
}

/* The names of files that a value gives whole. */
static void learn_spelling(Script *script, const char *value)
{
    if (script->pass == 0 && value && !statement_is_chosen(script))
        for (Words name = value_split(script, value, BLANKS MARK_ITEM "/;:,=\"'"); *name; name++)
            script_learn(script, SCRIPT_SPELLS, *name);
}

void variable_put(Script *script, const char *name, const char *value)
{
    if (script->pass == 0)
        script_learn(script, script_does(script, SCRIPT_SETS, name) ? SCRIPT_RESETS : SCRIPT_SETS,
                     name);
    learn_spelling(script, value);
    store(script, name,
          (Variable){value, script->line, script->commands, statement_condition(script)});
}

void variable_hide(Script *script, const char *name)
{
    store(script, name, (Variable){0});
}

void variables_preset(Script *script, const char *names, const char *value)
{
    for (Words name = value_split(script, names, " "); *name; name++)
        store(script, *name, (Variable){value});
}

static const char *loop_name(Script *script, unsigned number)
{
    return value_printf(script, "%u", number);
}

void loop_open(Script *script, const char *name, Words values)
{
    unsigned number = script->variables->loop_count++;
    g_array_append_val(script->variables->loops, number);
    if (!name)
        return;
    BranchNeed condition = script_does(script, SCRIPT_SKIPS_IN, loop_name(script, number))
                               ? IN_DOUBT
                               : statement_condition(script);
    if (!values[0] || !values[1]) {
        variable_put(script, name, values[0] ?: MARK_UNKNOWN);
        return;
    }
    block_open(script, BLOCK_CHOICE);
    for (Words value = values; *value; value++) {
        if (value != values)
            block_next_branch(script, true);
        store(script, name, (Variable){*value, script->line, script->commands, condition});
    }
    block_close(script);
    for (Words value = values; *value; value++)
        learn_spelling(script, *value);
}

void loop_close(Script *script)
{
    g_array_set_size(script->variables->loops, MAX(script->variables->loops->len, 1) - 1);
}

void loop_skip(Script *script)
{
    FOR_EACH (const unsigned, number, script->variables->loops)
        script_learn(script, SCRIPT_SKIPS_IN, loop_name(script, *number));
}

/* A folder that hangs on a choice is merely unknown, since it has no bearing on an absolute path.
 */
const char *folder_get(Script *script)
{
    BranchNeed before = script->variables->condition;
    const char *folder = variable_value(script, FOLDER);
    bool is_chosen = script->variables->condition != before;
    script->variables->condition = before;
    return is_chosen ? MARK_UNKNOWN : folder;
}

void folder_start(Script *script, const char *folder)
{
    store(script, FOLDER, (Variable){folder, .condition = statement_condition(script)});
}

void folder_change(Script *script, const char *path)
{
    script_learn(script, SCRIPT_RESETS, FOLDER);
    variable_put(script, FOLDER, value_join_path(script, folder_get(script), path));
}

bool script_changes_folder(const Script *script)
{
    return script_does(script, SCRIPT_RESETS, FOLDER);
}

unsigned block_depth(const Script *script)
{
    return script->variables->blocks->len - 1;
}

void block_open(Script *script, BlockKind kind)
{
    script->is_cut |= block_depth(script) >= DEEPEST_BLOCKS;
    script_spend(script, BRANCH_BYTES);
    add_block(script->variables, kind,
              branch_at(script->variables, block_depth(script))->condition);
}

void block_next_branch(Script *script, bool is_last)
{
    unsigned depth = block_depth(script);
    ScriptBlock *block = block_at(script->variables, depth);
    if (block->kind != BLOCK_CHOICE)
        return;
    block->is_exhaustive |= is_last;
    script_spend(script, BRANCH_BYTES);
    add_branch(script->variables, block, branch_at(script->variables, depth - 1)->condition);
}

void block_exit(Script *script)
{
    branch_at(script->variables, block_depth(script))->exits = true;
}

/* The branch that this pass goes on with; NULL if none comes back. */
static const ScriptBranch *choose(Script *script, const GArray *branches)
{
    g_autoptr(GPtrArray) returning = g_ptr_array_new();
    unsigned sets = 0, depth = 0;
    FOR_EACH (ScriptBranch, branch, branches) {
        /* A default value comes before those that replace it. */
        if (!branch->exits)
            g_ptr_array_insert(returning, g_hash_table_size(branch->variables) > 0 ? -1 : 0,
                               branch);
        sets += branch->exits ? 0 : g_hash_table_size(branch->variables);
    }
    if (sets == 0)
        return NULL;
    for (unsigned i = 0; i <= block_depth(script) && depth < DEEPEST_COMBINED; i++)
        depth += block_at(script->variables, i)->kind == BLOCK_CHOICE;
    script->last_pass = MAX(script->last_pass, returning->len << depth);
    return returning->pdata[((MAX(script->pass, 1) - 1) >> depth) % returning->len];
}

/* What another branch sets depends on the choice too, though it keeps its old value. */
static void merge_choice(Script *script, const GArray *branches)
{
    const ScriptBranch *chosen = choose(script, branches);
    for (unsigned i = 0; chosen && i < branches->len; i++) {
        const ScriptBranch *branch = &g_array_index(branches, ScriptBranch, i);
        if (branch->exits)
            continue;
        FOR_EACH_KEY (const char, name, branch->variables) {
            const Variable *kept =
                g_hash_table_lookup(chosen->variables, name) ?: variable_find(script, name);
            Variable merged = kept ? *kept : (Variable){0};
            merged.condition = both(script->variables, merged.condition, chosen->condition);
            store(script, name, merged);
        }
    }
}

/* Whether and when it is called is not known, so what it changes is in doubt. */
static void merge_macro(Script *script, const ScriptBranch *body)
{
    FOR_EACH_ENTRY (const char, name, const Variable, variable, body->variables) {
        Variable merged = *variable;
        if (script_does(script, SCRIPT_RESETS, name))
            merged.condition = IN_DOUBT;
        /* What has no line is a parameter, or was preset for the body. */
        if (merged.line > 0)
            store(script, name, merged);
    }
}

void block_close(Script *script)
{
    unsigned depth = block_depth(script);
    if (depth == 0)
        return;
    if (!block_at(script->variables, depth)->is_exhaustive)
        block_next_branch(script, true);
    BlockKind kind = block_at(script->variables, depth)->kind;
    g_autoptr(GArray) branches = g_array_ref(block_at(script->variables, depth)->branches);
    g_array_set_size(script->variables->blocks, depth);
    if (kind == BLOCK_CHOICE)
        merge_choice(script, branches);
    else if (kind == BLOCK_MACRO)
        merge_macro(script, &g_array_index(branches, ScriptBranch, 0));
}

void blocks_close_to(Script *script, unsigned depth)
{
    while (block_depth(script) > depth)
        block_close(script);
}
