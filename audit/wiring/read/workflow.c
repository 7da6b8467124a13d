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

static const YamlNode *child_at(const YamlNode *node, unsigned index)
{
    return node && index < node->children->len ? node->children->pdata[index] : NULL;
}

static const char *value_of_expression(const Workflow *workflow, const char *name)
{
    if (strcmp(name, "github.workspace") == 0)
        return workflow->workspace;
    if (strcmp(name, "github.action_path") == 0)
        return MARK_SCRIPT_DIR;
    if (g_str_has_prefix(name, "env."))
        return variable_value(workflow->script, name + strlen("env."));
    return g_str_has_prefix(name, "matrix.") ? variable_value(workflow->script, name)
                                             : MARK_UNKNOWN;
}

/* Is it sure that some row of the matrix lacks the key? A sanitizer takes an empty path for none.
 */
static bool is_not_in_matrix(const Workflow *workflow, const char *key, bool is_for_valgrind)
{
    const YamlNode *matrix = workflow->matrix, *rows = yaml_child(matrix, "include");
    if (!matrix || matrix->text || (rows && rows->text) || yaml_child(matrix, key))
        return false;
    unsigned giving = 0, count = 0;
    for (; child_at(rows, count); count++)
        giving += yaml_child(child_at(rows, count), key) || child_at(rows, count)->text;
    /* Beside other keys, a row may add to all combinations. */
    return giving == 0 || (giving < count && matrix->children->len == 1 && is_for_valgrind);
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
        /* The runner turns the host's path into the container's only where a value begins with it.
         */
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
    FOR_EACH (const YamlNode, entry, node->children) {
        const YamlNode *scalar = entry->text ? entry : yaml_child(entry, "value");
        if (!scalar || !scalar->text)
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
        script_scan(script, !tool_of_variable(key)
                                ? value
                                : value_printf(script, strpbrk(value, BLANKS) ? "%s='%s'" : "%s=%s",
                                               key, value));
        variable_put(script, name, value);
    }
    if (child_at(node, 0) && !child_at(node, 0)->key) {
        read_choices(workflow, name, node);
        return;
    }
    FOR_EACH (const YamlNode, child, node->children)
        set_matrix_value(workflow, *name ? value_printf(script, "%s.%s", name, child->key ?: "") : child->key ?: "", child);
}

static void read_choices(const Workflow *workflow, const char *name, const YamlNode *choices)
{
    bool has_choice = child_at(choices, 1);
    if (has_choice)
        block_open(workflow->script, BLOCK_CHOICE);
    for (unsigned i = 0; child_at(choices, i); i++) {
        if (i > 0)
            block_next_branch(workflow->script, true);
        set_matrix_value(workflow, name, child_at(choices, i));
    }
    if (has_choice)
        block_close(workflow->script);
}

/* A matrix is expanded before there is a runner, and so before there is a workspace. */
static void read_matrix(const Workflow *workflow, const YamlNode *matrix)
{
    Workflow early = {workflow->script, workflow->is_github, MARK_NO_WORKSPACE};
    FOR_EACH (const YamlNode, axis, yaml_children(matrix)) {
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
    FOR_EACH (const YamlNode, child, node->children)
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
    FOR_EACH (const YamlNode, child, node->children)
        if (words_hold(ENVIRONMENT_KEYS, child->key ?: "?"))
            read_environment(workflow, child);
    if (folder && folder->text)
        folder_start(script, value_join_path(script, workflow->workspace,
                                             value_of_text(workflow, folder->text)));
}

static void take_passed_on(Script *script)
{
    FOR_EACH (const PassedOn, each, script->passed_on) {
        statement_resume(script, each->line, each->condition);
        variable_put(script, value_new(script, each->text, strcspn(each->text, "=")),
                     strchr(each->text, '=') + 1);
    }
    g_array_set_size(script->passed_on, 0);
}

static void read_node(const Workflow *outer, const YamlNode *node)
{
    Workflow own = *outer, *workflow = &own;
    Script *script = workflow->script;
    own.matrix = yaml_child(yaml_child(node, "strategy"), "matrix")
                     ?: yaml_child(node, "if") ? NULL
                                               : outer->matrix;
    const YamlNode *container = yaml_child(node, "container");
    if (container && own.is_github && yaml_child(node, "steps"))
        own.is_in_container = !yaml_child(container, "volumes") &&
                              !yaml_child(container, "options") &&
                              !strstr(container->text ?: "", "${{");
    const YamlNode *shell = yaml_child(node, "shell"), *child = NULL;
    /* An action may run what it is given anywhere, and another shell has another grammar. */
    bool is_foreign =
        g_strcmp0(node->key, "with") == 0 ||
        (shell && shell->text && !strstr(shell->text, "bash") && strcmp(shell->text, "sh") != 0);
    unsigned depth = block_depth(script);
    /* The folder does not depend on the branches that the step before has taken. */
    statement_begin(script, node->line);
    const char *folder = folder_get(script);
    /* A job of GitLab's may be extended by another, with other variables. */
    block_open(script, workflow->is_github ? BLOCK_LOCAL : BLOCK_FUNCTION);
    folder_start(script, folder);
    /* A step may be for some of a matrix's values only. */
    if (yaml_child(node, "if") && !yaml_child(node, "steps"))
        block_open(script, BLOCK_CHOICE);
    script->doubt += is_foreign;
    read_settings(workflow, node);
    for (unsigned i = 0; (child = child_at(node, i)) && !script->is_cut; i++) {
        const char *key = child->key ?: "?";
        if (words_hold(COMMAND_KEYS, key)) {
            /* It has a shell of its own. */
            if (strcmp(key, "after_script") == 0)
                folder_start(script, MARK_SOME_DIR);
            read_commands(workflow, child);
        } else if (words_hold(ENVIRONMENT_KEYS " " PROSE_KEYS, key)) {
            continue;
        } else if (!child->text) {
            read_node(workflow, child);
        } else {
            statement_begin(script, child->line);
            script->doubt++;
            const char *value = value_of_text(workflow, child->text);
            if (strcmp(key, "path") == 0)
                script_learn_file(script, SCRIPT_MAY_MAKE, value);
            script_assign(script, key, value);
            script->doubt--;
        }
        if (!child->key)
            take_passed_on(script);
    }
    script->doubt -= is_foreign;
    blocks_close_to(script, depth);
}

static bool is_step_of(const YamlNode *node, const char *action)
{
    const YamlNode *uses = yaml_child(node, "uses");
    return uses && uses->text && strstr(uses->text, action);
}

/* Does it put a checkout anywhere but at the top of the workspace, or another one there? */
static bool moves_checkout(const YamlNode *node)
{
    const YamlNode *with = yaml_child(node, "with");
    return is_step_of(node, "checkout") &&
           (yaml_child(with, "path") || yaml_child(with, "repository"));
}

static bool brings_artifacts(const YamlNode *node)
{
    return is_step_of(node, "download-artifact");
}

static bool is_github_job(const YamlNode *node)
{
    return yaml_child(node, "runs-on");
}

static bool any_node(const YamlNode *node, bool (*is_wanted)(const YamlNode *))
{
    FOR_EACH (const YamlNode, child, node->children)
        if (any_node(child, is_wanted))
            return true;
    return is_wanted(node);
}

void read_workflow(Script *script, const char *text)
{
    WiringFault error = {0};
    g_autoptr(YamlNode) root = yaml_tree_parse(text, &error);
    bool is_action = g_str_has_prefix(script->name, "action.");
    bool is_github =
        strstr(script->dir, "/.github") || is_action || (root && any_node(root, is_github_job));
    bool is_gitlab = strstr(script->name, "gitlab") || strstr(script->dir, "/.gitlab");
    /* A file that was merely found may be anything, such as the description of a container. */
    bool is_stray = !is_github && !is_gitlab && script->origin == SCRIPT_FOUND;
    script->has_withheld |= is_stray;
    script->doubt += is_stray;
    if (!root) {
        statement_begin(script, error.line);
        script_fault(script, error);
        statement_begin(script, 1);
        script->doubt++;
        read_foreign_script(script, text);
        return;
    }
    /* An action runs in its user's workspace, and artifacts bring files to other places. */
    Workflow workflow = {script, is_github,
                         any_node(root, moves_checkout)                  ? MARK_UNKNOWN
                         : is_action || any_node(root, brings_artifacts) ? MARK_SOME_DIR
                                                                         : MARK_CHECKOUT};
    variables_preset(script, "GITHUB_WORKSPACE", workflow.workspace);
    variables_preset(script, "GITHUB_ACTION_PATH", MARK_SCRIPT_DIR);
    /* In GitLab a job goes on in the folder where the scripts that it inherits have left it. */
    if (is_github || (is_gitlab && !yaml_child(root, "include") && !script_changes_folder(script)))
        folder_start(script, workflow.workspace);
    read_node(&workflow, root);
}
