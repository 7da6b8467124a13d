/* The workflows of GitHub and GitLab. Those of other services have the same keys, or like ones. */
#include "shell.h"
#include "yaml_tree.h"

#define ENVIRONMENT_KEYS "env variables environment"
#define COMMAND_KEYS "run script before_script after_script command commands bash"
#define PROSE_KEYS "name description if displayName strategy parallel"

typedef struct {
    Script *script;
    bool is_github;
    const char *workspace;  /* what ${{ github.workspace }} stands for here */
    const YamlNode *matrix; /* of the job, unless the step is for some of its rows only */
    bool is_in_container; /* the job, and the container does not mount folders of its own choice */
} Workflow;

static const char *value_of_expression(const Workflow *workflow, const char *name)
{
    if (strcmp(name, "github.workspace") == 0)
        return workflow->workspace;
    if (strcmp(name, "github.action_path") == 0)
        return MARK_SCRIPT_DIR;
    if (g_str_has_prefix(name, "env."))
        return variable_value(workflow->script, text_after(name, "."));
    return g_str_has_prefix(name, "matrix.") ? variable_value(workflow->script, name)
                                             : MARK_UNKNOWN;
}

/* Does some row of the matrix surely lack the key? A sanitizer takes an empty path for none. */
static bool is_not_in_matrix(const Workflow *workflow, const char *key, bool is_for_valgrind)
{
    const YamlNode *matrix = workflow->matrix, *rows = yaml_child(matrix, "include");
    if (!matrix || matrix->text || (rows && rows->text) || yaml_child(matrix, key))
        return false;
    bool some_give = false, some_lack = false;
    FOR_EACH_CHILD (row, rows) {
        bool gives = yaml_child(row, key) || row->text;
        some_give |= gives;
        some_lack |= !gives;
    }
    /* Beside other keys, a row may add to all combinations. */
    return !some_give || (some_lack && matrix->first == matrix->last && is_for_valgrind);
}

/* `before` is the text up to ${{ `name` }}. */
static void check_matrix_key(const Workflow *workflow, const char *before, const char *name)
{
    const char *word = strchr(before, '\0');
    script_spend(workflow->script, (size_t)(word - before));
    while (word > before && !g_ascii_isspace(word[-1]))
        word--;
    const char *key = g_str_has_prefix(name, "matrix.") ? name + strlen("matrix.") : "";
    if (*key && !key[strspn(key, NAME_BYTES "-")] && text_matches("suppressions=[^:,]*$", word) &&
        is_not_in_matrix(workflow, key, *word == '-' && !strchr(before, '\n')))
        script_fault(workflow->script, (WiringFault){TRAP_NOT_IN_MATRIX, name, .subject = name});
}

/* With each ${{ ... }} filled in, as GitHub does before a shell sees the text. The caller frees. */
static char *fill_in(const Workflow *workflow, const char *text, bool is_variable)
{
    GString *filled = g_string_new(NULL);
    for (const char *at, *end;
         (at = strstr(text, "${{")) && (end = strstr(at, "}}")) && !workflow->script->is_cut;
         text = end + 2) {
        const char *name =
            value_take(workflow->script, g_strstrip(g_strndup(at + 3, (size_t)(end - at - 3))));
        check_matrix_key(workflow, g_string_append_len(filled, text, at - text)->str, name);
        const char *value = value_of_expression(workflow, name);
        /* The runner turns the host's path into the container's only at a value's start. */
        bool is_hosts = workflow->is_in_container && strcmp(name, "github.workspace") == 0 &&
                        *value == *MARK_CHECKOUT && (!is_variable || filled->len > 0);
        g_string_append(filled, is_hosts ? MARK_HOST_WORKSPACE : value);
    }
    return g_string_free(g_string_append(filled, text), false);
}

/* GitLab expands $NAME in a variable's value. GitHub leaves it as it is. */
static const char *value_of_text(const Workflow *workflow, const char *text)
{
    Script *script = workflow->script;
    const char *value = value_take(script, fill_in(workflow, text, true));
    if (workflow->is_github || !strchr(value, '$'))
        return value;
    /* Azure's $(NAME) is no command. */
    value = value_replace(script, value_replace(script, value, "\"", "\\\""), "$(", "$(: ");
    return shell_output_of(script, value_printf(script, "echo \"%s\"", value));
}

static void read_environment(const Workflow *workflow, const YamlNode *node)
{
    Script *script = workflow->script;
    FOR_EACH_CHILD (entry, node) {
        const YamlNode *scalar = yaml_child(entry, "value") ?: entry;
        if (!scalar->text)
            continue;
        statement_begin(script, scalar->line);
        const char *value = value_of_text(workflow, scalar->text);
        if (entry->key)
            script_assign(script, entry->key, value);
        else
            script_scan(script, value);
    }
}

static void read_choices(const Workflow *workflow, const char *name, const YamlNode *choices);

/* One value of a matrix, which may be a mapping. */
static void set_matrix_value(const Workflow *workflow, const char *name, const YamlNode *node)
{
    Script *script = workflow->script;
    if (node->text) {
        statement_begin(script, node->line);
        const char *value = value_of_text(workflow, node->text), *key = node->key ?: "";
        /* A shell may yet get the value, and expand it. */
        if (tool_of_variable(key) && !strpbrk(value, BLANKS))
            script_scan(script, value_printf(script, "%s=%s", key, value));
        else
            script_scan_variable(script, key, value);
        variable_put(script, name, value);
    }
    if (node->first && !node->first->key) {
        read_choices(workflow, name, node);
        return;
    }
    FOR_EACH_CHILD (child, node)
        set_matrix_value(workflow,
                         value_printf(script, "%s%s%s", name, *name ? "." : "", child->key ?: ""),
                         child);
}

static void read_choices(const Workflow *workflow, const char *name, const YamlNode *choices)
{
    bool has_choice = choices->first != choices->last;
    if (has_choice)
        block_open(workflow->script, BLOCK_CHOICE);
    FOR_EACH_CHILD (choice, choices) {
        if (choice != choices->first)
            block_next_branch(workflow->script, true);
        set_matrix_value(workflow, name, choice);
    }
    if (has_choice)
        block_close(workflow->script);
}

/* A matrix is expanded before there is a runner, and so before there is a workspace. */
static void read_matrix(const Workflow *workflow, const YamlNode *matrix)
{
    Workflow early = {workflow->script, workflow->is_github, MARK_NO_WORKSPACE};
    FOR_EACH_CHILD (axis, matrix) {
        const char *key = axis->key ?: "exclude";
        if (strcmp(key, "include") == 0)
            read_choices(&early, "matrix", axis);
        else if (strcmp(key, "exclude") != 0)
            read_choices(&early, value_printf(workflow->script, "matrix.%s", key), axis);
    }
}

static void read_commands(const Workflow *workflow, const YamlNode *node)
{
    Script *script = workflow->script;
    if (node->text) {
        statement_begin(script, node->line);
        g_autofree char *commands = fill_in(workflow, node->text, false);
        shell_read_text(script, commands);
    }
    FOR_EACH_CHILD (child, node)
        if (!child->key || words_hold(COMMAND_KEYS, child->key))
            read_commands(workflow, child);
}

/* What holds for all within a workflow, a job or a step, wherever it stands in it. */
static void read_settings(const Workflow *workflow, const YamlNode *node)
{
    Script *script = workflow->script;
    read_matrix(workflow, yaml_child(yaml_child(node, "strategy"), "matrix"));
    const YamlNode *parallel = yaml_child(yaml_child(node, "parallel"), "matrix");
    if (parallel)
        read_choices(workflow, "", parallel);
    const YamlNode *defaults = yaml_child(yaml_child(node, "defaults"), "run");
    const YamlNode *folder =
        yaml_child(node, "working-directory") ?: yaml_child(defaults, "working-directory");
    FOR_EACH_CHILD (child, node)
        if (words_hold(ENVIRONMENT_KEYS, child->key ?: ""))
            read_environment(workflow, child);
    if (folder && folder->text)
        folder_start(script, value_join_path(script, workflow->workspace,
                                             value_of_text(workflow, folder->text)));
}

static void take_passed_on(Script *script)
{
    FOR_EACH (const Variable, each, script->passed_on) {
        statement_resume(script, each);
        variable_put(script, each->name, each->value);
    }
    g_array_set_size(script->passed_on, 0);
}

/* Does the job run in a container that mounts no folders of its own choice? */
static bool has_plain_container(const YamlNode *job)
{
    const YamlNode *container = yaml_child(job, "container");
    return container && !yaml_child(container, "volumes") && !yaml_child(container, "options") &&
           !text_matches("^(null|~|)$|\\$\\{\\{", container->text ?: "a mapping");
}

/* An action may run what it is given anywhere, and another shell has another grammar. */
static bool is_foreign(const YamlNode *node)
{
    const char *shell = yaml_text(node, "shell") ?: "sh";
    return g_strcmp0(node->key, "with") == 0 ||
           (!strstr(shell, "bash") && strcmp(shell, "sh") != 0);
}

/* What a key of no known meaning is given may still reach a command. */
static void read_other_key(const Workflow *workflow, const char *key, const YamlNode *scalar)
{
    Script *script = workflow->script;
    statement_begin(script, scalar->line);
    statement_doubt(script);
    const char *value = value_of_text(workflow, scalar->text);
    if (strcmp(key, "path") == 0)
        script_learn_file(script, SCRIPT_MAY_MAKE, value);
    script_assign(script, key, value);
}

/* A workflow, a job, a step, or a part of one. */
static void read_node(Workflow workflow, const YamlNode *node)
{
    Script *script = workflow.script;
    bool has_condition = yaml_child(node, "if"), is_job = yaml_child(node, "steps");
    workflow.matrix = yaml_child(yaml_child(node, "strategy"), "matrix")
                          ?: (has_condition ? NULL : workflow.matrix);
    workflow.is_in_container |= workflow.is_github && is_job && has_plain_container(node);
    unsigned depth = block_depth(script);
    /* The folder does not depend on the branches that the step before has taken. */
    statement_begin(script, node->line);
    const char *folder = folder_get(script);
    /* A job of GitLab's may be extended by another, with other variables. */
    block_open(script, workflow.is_github ? BLOCK_LOCAL : BLOCK_FUNCTION);
    folder_start(script, folder);
    /* A step may be for some of a matrix's values only. */
    if (has_condition && !is_job)
        block_open(script, BLOCK_CHOICE);
    block_test(script, yaml_text(node, "if") ?: "");
    if (is_foreign(node))
        block_doubt(script);
    read_settings(&workflow, node);
    FOR_EACH_CHILD (child, node) {
        const char *key = child->key ?: "";
        if (script->is_cut || words_hold(ENVIRONMENT_KEYS " " PROSE_KEYS, key))
            continue;
        /* It has a shell of its own. */
        if (strcmp(key, "after_script") == 0)
            folder_start(script, MARK_SOME_DIR);
        if (words_hold(COMMAND_KEYS, key))
            read_commands(&workflow, child);
        else if (child->text)
            read_other_key(&workflow, key, child);
        else
            read_node(workflow, child);
        if (!child->key)
            take_passed_on(script);
    }
    blocks_close_to(script, depth);
}

/* What some job or step of a file does. */
typedef struct {
    bool names_runner;
    bool moves_checkout; /* to anywhere but the top of the workspace, or puts another one there */
    bool brings_artifacts;
} WorkflowSurvey;

static void survey(const YamlNode *node, WorkflowSurvey *seen)
{
    const char *action = yaml_text(node, "uses") ?: "";
    const YamlNode *with = yaml_child(node, "with");
    seen->names_runner |= yaml_child(node, "runs-on") != NULL;
    seen->moves_checkout |=
        strstr(action, "checkout") && (yaml_child(with, "path") || yaml_child(with, "repository"));
    seen->brings_artifacts |= strstr(action, "download-artifact") != NULL;
    FOR_EACH_CHILD (child, node)
        survey(child, seen);
}

void read_workflow(Script *script, const char *text)
{
    WiringFault error = {0};
    const YamlNode *root = yaml_tree_parse(script, text, &error);
    WorkflowSurvey seen = {0};
    if (root)
        survey(root, &seen);
    bool is_action = g_str_has_prefix(script->name, "action.");
    bool is_github = strstr(script->dir, "/.github") || is_action || seen.names_runner;
    bool is_gitlab = strstr(script->name, "gitlab") || strstr(script->dir, "/.gitlab");
    /* A file that was merely found may be anything, such as the description of a container. */
    if (!is_github && !is_gitlab && script->origin == SCRIPT_FOUND) {
        script->has_withheld = true;
        block_doubt(script);
    }
    if (!root) {
        statement_begin(script, error.line);
        script_fault(script, error);
        statement_begin(script, 1);
        read_foreign_script(script, text);
        return;
    }
    /* An action runs in its user's workspace, and artifacts bring files to other places. */
    const char *usual = is_action || seen.brings_artifacts ? MARK_SOME_DIR : MARK_CHECKOUT;
    Workflow workflow = {script, is_github, seen.moves_checkout ? MARK_UNKNOWN : usual};
    variables_preset(script, "GITHUB_WORKSPACE", workflow.workspace);
    variables_preset(script, "GITHUB_ACTION_PATH", MARK_SCRIPT_DIR);
    /* In GitLab a job goes on in the folder where the scripts that it inherits have left it. */
    if (is_github || (is_gitlab && !yaml_child(root, "include") && !script->changes_folder))
        folder_start(script, workflow.workspace);
    read_node(workflow, root);
}
