/* The shell's grammar: lists, branches, functions and here-documents. */
#include "shell.h"

/* What is open in a list of commands. */
#define OPEN_BLOCK 'b' /* an if, a case or a function, for which the script has a block */
#define OPEN_GROUP '{'
#define OPEN_GUARD '&' /* the commands after a test and && or after ||, which may not run */

typedef struct {
    Shell *shell;
    GString *open;
    bool is_function; /* the next group is a function's body */
    bool was_test;    /* the last command */
    bool was_simple;  /* likewise: it was no group, loop or choice */
} CommandList;

static void skip_blanks(Shell *shell)
{
    for (;;) {
        shell->at += strspn(shell->at, " \t");
        if (*shell->at == '#')
            shell->at += strcspn(shell->at, "\n");
        if (!g_str_has_prefix(shell->at, "\\\n"))
            return;
        shell->at += 2;
    }
}

/* A here-document may be commands for another shell, or prose. */
static void read_here_documents(Shell *shell)
{
    Script *script = shell->script;
    FOR_EACH (const char, word, shell->here_ends) {
        const char *start = shell->at, *end = start;
        for (bool is_end = false; *shell->at && !is_end;) {
            end = shell->at;
            const char *line = end + strspn(end, " \t");
            is_end = g_str_has_prefix(line, word) && strchr("\n", line[strlen(word)]);
            shell->at += strcspn(shell->at, "\n");
            shell->at += *shell->at != '\0';
        }
        g_autofree char *body = g_strndup(start, (size_t)(end - start));
        statement_begin(script, line_at(&shell->lines, start));
        script->doubt++;
        if (value_speaks_of_rules(body))
            read_foreign_script(script, body);
        script->doubt--;
    }
    g_ptr_array_set_size(shell->here_ends, 0);
}

static void skip_lines(Shell *shell)
{
    for (skip_blanks(shell); *shell->at == '\n'; skip_blanks(shell)) {
        shell->at++;
        read_here_documents(shell);
    }
}

/* True if its target is the file $GITHUB_ENV. */
static bool read_redirection(Shell *shell)
{
    Script *script = shell->script;
    const char *sign = shell->at + strspn(shell->at, G_CSET_DIGITS);
    size_t length = strspn(sign, "<>&");
    length += g_str_has_prefix(sign, ">|");
    bool is_here = length == 2 && g_str_has_prefix(sign, "<<");
    shell->at = sign + length + (is_here && sign[length] == '-');
    skip_blanks(shell);
    if (*shell->at == '(') {
        shell->at++;
        shell_read_list(shell, true);
        return false;
    }
    const char *written = shell->at, *target = shell_read_word(shell, false);
    if (is_here)
        g_ptr_array_add(shell->here_ends, (char *)target);
    else
        script_learn_file(script, *sign == '<' ? SCRIPT_HANDLES : SCRIPT_WRITES, target);
    if (*sign != '<' && !words_hold("1 2 /dev/null", target))
        script->output = target;
    return memmem(written, (size_t)(shell->at - written), "GITHUB_ENV", strlen("GITHUB_ENV"));
}

static bool is_at_redirection(const char *at)
{
    at += *at == '&' ? 1 : strspn(at, G_CSET_DIGITS);
    return *at == '<' || *at == '>';
}

/* From the '(' of NAME=(...), with MARK_ITEM around each element. */
static const char *read_array(Shell *shell)
{
    const char *elements = MARK_ITEM;
    for (shell->at++, skip_lines(shell); !strchr(");&|<>(", *shell->at) && !shell->script->is_cut;
         skip_lines(shell))
        elements =
            value_printf(shell->script, "%s%s" MARK_ITEM, elements, shell_read_word(shell, true));
    shell->at += *shell->at == ')';
    return elements;
}

/* Appends the words up to the end of the command. True if it prints into $GITHUB_ENV. */
static bool read_words(Shell *shell, GPtrArray *words, bool *only_assigns)
{
    Script *script = shell->script;
    bool is_to_github_env = false, declares = false;
    for (skip_blanks(shell); !script->is_cut; skip_blanks(shell)) {
        if (is_at_redirection(shell->at)) {
            is_to_github_env |= read_redirection(shell);
            continue;
        }
        if (strchr("\n;&|()", *shell->at))
            break;
        bool assigns = (*only_assigns || declares) && shell_assignment_length(shell->at);
        const char *word = shell_read_word(shell, !assigns);
        if (assigns && *shell->at == '(')
            word = value_printf(script, "%s%s", word, read_array(shell));
        declares |= *only_assigns && words_hold("export local readonly declare typeset", word);
        *only_assigns &= assigns;
        for (Words each = value_split(script, word, assigns ? "" : MARK_ITEM); *each; each++)
            g_ptr_array_add(words, (char *)*each);
    }
    g_ptr_array_add(words, NULL);
    return is_to_github_env;
}

/* At a pipe: where it leads, as ToolRun's output. */
static const char *pipe_end(const Shell *shell)
{
    const char *next = shell->at + 1 + strspn(shell->at + 1, "&" BLANKS);
    if (!g_str_has_prefix(next, "tee "))
        return MARK_UNKNOWN;
    const char *tee = value_new(shell->script, next, strcspn(next, "\n;&"));
    return strpbrk(tee, "|$`\"'") ? MARK_UNKNOWN : strrchr(tee, ' ') + 1;
}

static void read_command(CommandList *list)
{
    Shell *shell = list->shell;
    Script *script = shell->script;
    g_autoptr(GPtrArray) array = g_ptr_array_new();
    const char *outer_output = script->output;
    bool only_assigns = true, is_to_github_env = read_words(shell, array, &only_assigns);
    Words words = (Words)array->pdata;
    list->was_test = *words && words_hold("[ [[ test grep", *words);
    if (*shell->at == '(' && shell->at[1 + strspn(shell->at + 1, " ")] == ')') {
        shell->at = strchr(shell->at, ')') + 1;
        list->is_function = true;
        script_learn(script, SCRIPT_DEFINES, *words ?: "");
        script->output = outer_output;
        return;
    }
    if (*shell->at == '|' && shell->at[1] != '|' && script->output == outer_output)
        script->output = pipe_end(shell);
    /* A redirection with no words is that of the group before it. */
    script->takes_output |=
        script->output != outer_output &&
        (!*words || strcmp(*words, "exec") == 0 || script_does(script, SCRIPT_DEFINES, *words));
    /* LSAN_OPTIONS=a=1 suppressions=x sets two variables, and was meant to set one. */
    bool is_parted = false;
    for (Words word = words; only_assigns && *word; word++) {
        is_parted |= word != words && g_str_has_prefix(*word, "suppressions=");
        shell_assign(script, *word);
    }
    script->drops_status = g_str_has_prefix(shell->at, "|| true");
    if (*words && (!only_assigns || is_parted))
        shell->output = shell_run(script, words, is_to_github_env);
    script->drops_status = false;
    script->output = outer_output;
}

static bool take_word(Shell *shell, const char *word)
{
    bool is_there =
        g_str_has_prefix(shell->at, word) && strchr(BLANKS ";&|()<>", shell->at[strlen(word)]);
    shell->at += is_there ? strlen(word) : 0;
    return is_there;
}

static void push(CommandList *list, char kind, BlockKind block)
{
    g_string_append_c(list->open, kind);
    if (kind != OPEN_GROUP)
        block_open(list->shell->script, block);
}

static char innermost(const CommandList *list)
{
    return list->open->len > 0 ? list->open->str[list->open->len - 1] : '\0';
}

static void pop(CommandList *list)
{
    if (innermost(list) == OPEN_BLOCK || innermost(list) == OPEN_GUARD)
        block_close(list->shell->script);
    g_string_truncate(list->open, MAX(list->open->len, 1) - 1);
}

static void end_guards(CommandList *list)
{
    while (innermost(list) == OPEN_GUARD)
        pop(list);
}

/* The label of a case. */
static void read_label(CommandList *list, bool is_first)
{
    Shell *shell = list->shell;
    skip_lines(shell);
    if (take_word(shell, "esac")) {
        pop(list);
        return;
    }
    if (!is_first && innermost(list) == OPEN_BLOCK)
        block_next_branch(shell->script, take_word(shell, "*"));
    shell->at += strcspn(shell->at, ")\n");
    shell->at += *shell->at == ')';
}

static void read_loop_head(Shell *shell)
{
    skip_blanks(shell);
    const char *name = shell_read_word(shell, false);
    skip_blanks(shell);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    take_word(shell, "in");
    read_words(shell, values, &(bool){false});
    loop_open(shell->script, name, (Words)values->pdata);
}

/* False if no keyword is next. */
static bool read_keyword(CommandList *list)
{
    Shell *shell = list->shell;
    bool is_else = take_word(shell, "else");
    if (is_else || take_word(shell, "elif")) {
        if (innermost(list) == OPEN_BLOCK)
            block_next_branch(shell->script, is_else);
    } else if (take_word(shell, "if")) {
        push(list, OPEN_BLOCK, BLOCK_CHOICE);
    } else if (take_word(shell, "case")) {
        skip_blanks(shell);
        shell_read_word(shell, false);
        skip_lines(shell);
        take_word(shell, "in");
        push(list, OPEN_BLOCK, BLOCK_CHOICE);
        read_label(list, true);
    } else if (take_word(shell, "fi") || take_word(shell, "esac") || take_word(shell, "}")) {
        pop(list);
    } else if (take_word(shell, "{")) {
        push(list, list->is_function ? OPEN_BLOCK : OPEN_GROUP, BLOCK_MACRO);
        list->is_function = false;
    } else if (take_word(shell, "function")) {
        skip_blanks(shell);
        script_learn(shell->script, SCRIPT_DEFINES, shell_read_word(shell, false));
        shell->at += strcspn(shell->at, "{\n");
        list->is_function = true;
    } else if (take_word(shell, "for") || take_word(shell, "select")) {
        read_loop_head(shell);
    } else if (take_word(shell, "while") || take_word(shell, "until")) {
        loop_open(shell->script, NULL, NULL);
    } else if (take_word(shell, "done")) {
        loop_close(shell->script);
    } else {
        return take_word(shell, "then") || take_word(shell, "do") || take_word(shell, "!");
    }
    return true;
}

static void read_separator(CommandList *list)
{
    Shell *shell = list->shell;
    char sign = *shell->at;
    bool is_double = shell->at[1] == sign || (sign == ';' && shell->at[1] == '&');
    shell->at += 1 + (is_double && sign != '\n');
    shell->script->takes_output |= sign == '|' && !is_double && !list->was_simple;
    if (sign == '\n')
        read_here_documents(shell);
    if (sign == '\n' || sign == ';' || (sign == '&' && !is_double))
        end_guards(list);
    else
        skip_lines(shell);
    if (is_double && sign == ';')
        read_label(list, false);
    else if (is_double && sign == '|' && innermost(list) == OPEN_GUARD)
        block_next_branch(shell->script, true);
    else if (is_double && (sign == '|' || (sign == '&' && list->was_test)))
        push(list, OPEN_GUARD, BLOCK_CHOICE);
}

void shell_read_list(Shell *shell, bool is_subshell)
{
    Script *script = shell->script;
    shell->output = MARK_UNKNOWN;
    if (!script_enter(script))
        return;
    unsigned depth = block_depth(script), line = script->line;
    BranchNeed condition = statement_condition(script);
    if (is_subshell)
        block_open(script, BLOCK_LOCAL);
    g_autoptr(GString) open = g_string_new(NULL);
    CommandList list = {shell, open};
    for (skip_blanks(shell); *shell->at && !script->is_cut; skip_blanks(shell)) {
        /* Commands within a command need what that one needs, and it needs what they do. */
        statement_begin(script, line_at(&shell->lines, shell->at));
        statement_depend(script, condition);
        bool is_simple = false;
        if (*shell->at == ')') {
            shell->at++;
            if (is_subshell)
                break;
        } else if (g_str_has_prefix(shell->at, "((")) {
            shell->at = closing_bracket(script, shell->at);
            shell->at += *shell->at != '\0';
        } else if (*shell->at == '(') {
            shell->at++;
            shell_read_list(shell, true);
        } else if (strchr("\n;&|", *shell->at) && !is_at_redirection(shell->at)) {
            read_separator(&list);
        } else if (!read_keyword(&list)) {
            read_command(&list);
            is_simple = true;
            condition = is_subshell && open->len == 0 ? statement_condition(script) : condition;
        }
        list.was_simple = is_simple;
    }
    blocks_close_to(script, depth);
    statement_resume(script, line, condition);
    script_leave(script);
}

const char *shell_read_text(Script *script, const char *text)
{
    g_autoptr(GPtrArray) here_ends = g_ptr_array_new();
    Shell shell = {script, text, {text, script->line}, here_ends};
    shell_read_list(&shell, false);
    return shell.output;
}

const char *shell_output_of(Script *script, const char *commands)
{
    const char *outer_output = script->output;
    script->output = MARK_UNKNOWN;
    block_open(script, BLOCK_LOCAL);
    const char *output = shell_read_text(script, commands);
    block_close(script);
    script->output = outer_output;
    return output;
}

void read_shell_commands(Script *script, const char *text)
{
    block_open(script, BLOCK_LOCAL);
    shell_read_text(script, text);
    block_close(script);
}

void read_shell_script(Script *script, const char *text)
{
    variables_preset(script, "0 BASH_SOURCE",
                     value_printf(script, MARK_SCRIPT_DIR "/%s", script->name));
    script->runs_in_order = true;
    shell_read_text(script, text);
}

/* Line by line, since the quotes of another language need not pair up as the shell's do. */
void read_foreign_script(Script *script, const char *text)
{
    LineCounter lines = {text, script->line};
    for (const char *line; (line = statement_next_line(script, &lines));)
        if (*line != '#' && !g_str_has_prefix(line, "//") && !g_str_has_prefix(line, "dnl "))
            script_scan(script, line);
}
