/* The shell's grammar: lists, branches, functions and here-documents. */
#include "shell.h"

/* What is open in a list of commands. The script has a block for each. */
#define OPEN_BLOCK 'b' /* an if, a case, a loop, a group or a function */
#define OPEN_PIPE '|'  /* the command after one */
#define OPEN_GUARD '&' /* the commands after a test and && or after ||, which may not run */

typedef struct {
    Script *script;
    Cursor *in;
    GString *open;
    GPtrArray *here_ends; /* values: the words that end the here-documents of this line */
    const char *folder;   /* after the last command that was ended by ; or a newline */
    bool is_function;     /* the next group is a function's body */

    /* Of the last command. */
    const char *printed;
    bool was_test;
    bool was_simple; /* it was no group, loop or choice */
} CommandList;

/* A simple command, as far as it has been read. */
typedef struct {
    bool has_program;
    bool is_to_github_env;
    const char *output; /* as in ToolRun */
} SimpleCommand;

static const char *read_list(Cursor *in, bool is_subshell);

static void skip_blanks(Cursor *in)
{
    cursor_skip_space(in, " \t");
}

/* A here-document may be commands for another shell, or prose. */
static void read_here_documents(CommandList *list)
{
    Cursor *in = list->in;
    FOR_EACH (const char, word, list->here_ends) {
        const char *start = in->at, *end = start;
        cursor_begin(in);
        for (bool is_end = false; *in->at && !is_end;) {
            end = in->at;
            cursor_skip(in, " \t");
            is_end = g_str_has_prefix(in->at, word) && strchr("\n", in->at[strlen(word)]);
            in->at = strchrnul(in->at, '\n');
            cursor_take(in, "\n");
        }
        g_autofree char *body = g_strndup(start, (size_t)(end - start));
        if (value_speaks_of_rules(body))
            read_foreign_script(list->script, body);
    }
    g_ptr_array_set_size(list->here_ends, 0);
}

static void skip_lines(CommandList *list)
{
    for (skip_blanks(list->in); cursor_take(list->in, "\n"); skip_blanks(list->in))
        read_here_documents(list);
}

static bool is_at_redirection(const char *at)
{
    at += *at == '&' ? 1 : strspn(at, G_CSET_DIGITS);
    return *at == '<' || *at == '>';
}

static void read_redirection(CommandList *list, SimpleCommand *command)
{
    Cursor *in = list->in;
    cursor_skip(in, G_CSET_DIGITS);
    bool is_input = *in->at == '<';
    bool is_here = !cursor_sees(in, "<<<") && (cursor_take(in, "<<-") || cursor_take(in, "<<"));
    if (!cursor_take(in, ">|"))
        cursor_skip(in, "<>&");
    skip_blanks(in);
    if (cursor_take(in, "(")) {
        read_list(in, true);
        return;
    }
    const char *written = in->at, *target = shell_read_word(in, false);
    if (is_here)
        g_ptr_array_add(list->here_ends, (char *)target);
    else
        script_learn_file(list->script, is_input ? SCRIPT_HANDLES : SCRIPT_WRITES, target);
    if (!is_input && !words_hold("1 2 /dev/null", target))
        command->output = target;
    command->is_to_github_env |= g_strstr_len(written, in->at - written, "GITHUB_ENV") != NULL;
}

/* From after the '(' of NAME=(...), with MARK_ITEM around each element. */
static const char *read_array(CommandList *list)
{
    const char *elements = MARK_ITEM;
    for (skip_lines(list); cursor_is_before(list->in, ");&|<>("); skip_lines(list))
        elements =
            value_printf(list->script, "%s%s" MARK_ITEM, elements, shell_read_word(list->in, true));
    cursor_take(list->in, ")");
    return elements;
}

/* Up to the end of the command. */
static Words read_words(CommandList *list, SimpleCommand *command)
{
    Cursor *in = list->in;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    bool declares = false;
    for (skip_blanks(in); cursor_is_before(in, "\n;&|()") || cursor_sees(in, "&>");
         skip_blanks(in)) {
        if (is_at_redirection(in->at)) {
            read_redirection(list, command);
            continue;
        }
        bool assigns = (!command->has_program || declares) && shell_assignment_length(in->at);
        const char *word = shell_read_word(in, !assigns);
        if (assigns && cursor_take(in, "("))
            word = value_printf(list->script, "%s%s", word, read_array(list));
        declares |= !command->has_program && words_hold(DECLARING_COMMANDS, word);
        command->has_program |= !assigns;
        if (assigns || (*word && !strchr(word, *MARK_ITEM)))
            g_ptr_array_add(words, (char *)word);
        else
            for (Words each = value_items(list->script, word); *each; each++)
                g_ptr_array_add(words, (char *)*each);
    }
    return words_of(list->script, words);
}

/* At a pipe: where it leads, as ToolRun's output. */
static const char *pipe_end(Cursor ahead)
{
    cursor_skip(&ahead, "|&" BLANKS);
    if (!cursor_sees(&ahead, "tee "))
        return MARK_UNKNOWN;
    const char *tee = cursor_through(&ahead, "\n;&");
    return strpbrk(tee, "|$`\"'" MARK_UNKNOWN) ? MARK_UNKNOWN : strrchr(tee, ' ') + 1;
}

/* At a command's end: does a pipe or an & follow its redirections, and give it a shell of its own?
 */
static bool runs_apart(Cursor ahead)
{
    const char *rest = value_before(ahead.script, ahead.at, "\n;#(){}`");
    return strpbrk(rest, "|&") && text_matches("^(?>[<>]&|&>|[^|&])*+([|&])(?!\\1)", rest);
}

static void read_command(CommandList *list)
{
    Script *script = list->script;
    Cursor *in = list->in;
    SimpleCommand command = {0};
    Words words = read_words(list, &command);
    list->was_test = words_fit(words, "[|[[|test|grep");
    if (*in->at == '(' && in->at[1 + strspn(in->at + 1, " ")] == ')') {
        cursor_through(in, ")");
        list->is_function = true;
        script_learn(script, SCRIPT_DEFINES, *words ?: "");
        return;
    }
    bool is_piped = *in->at == '|' && !cursor_sees(in, "||");
    if (is_piped && !command.output)
        command.output = pipe_end(*in);
    /* A redirection with no words is that of the group before it. */
    script->takes_output |= command.output && (!*words || words_fit(words, "exec") ||
                                               script_does(script, SCRIPT_DEFINES, *words));
    const char *outer_output = script->output;
    script->output = command.output ?: outer_output;
    script->drops_status = cursor_sees(in, "|| true");
    bool is_apart = is_piped || (*in->at == '&' && !cursor_sees(in, "&&"));
    if (is_apart)
        block_open(script, BLOCK_LOCAL);
    if (!command.has_program)
        shell_assign(script, words);
    else if (*words)
        list->printed = shell_run(script, words, command.is_to_github_env);
    if (is_apart)
        block_close(script);
    script->drops_status = false;
    script->output = outer_output;
}

static bool take_word(Cursor *in, const char *word)
{
    return cursor_sees(in, word) && strchr(BLANKS ";&|()<>", in->at[strlen(word)]) &&
           cursor_take(in, word);
}

static const char *next_word(Cursor *in)
{
    skip_blanks(in);
    return shell_read_word(in, false);
}

static void push(CommandList *list, char kind, BlockKind block)
{
    g_string_append_c(list->open, kind);
    block_open(list->script, block);
}

static char innermost(const CommandList *list)
{
    return list->open->len > 0 ? list->open->str[list->open->len - 1] : '\0';
}

static void pop(CommandList *list)
{
    if (innermost(list))
        block_close(list->script);
    g_string_truncate(list->open, MAX(list->open->len, 1) - 1);
}

/* The label of a case. */
static void read_label(CommandList *list, bool is_first)
{
    skip_lines(list);
    if (take_word(list->in, "esac")) {
        pop(list);
        return;
    }
    if (!is_first && innermost(list) == OPEN_BLOCK)
        block_next_branch(list->script, take_word(list->in, "*"));
    list->in->at += strcspn(list->in->at, ")\n");
    cursor_take(list->in, ")");
}

/* False if no keyword is next. */
static bool read_keyword(CommandList *list)
{
    Script *script = list->script;
    Cursor *in = list->in;
    bool is_else = take_word(in, "else");
    if (is_else || take_word(in, "elif")) {
        if (innermost(list) == OPEN_BLOCK)
            block_next_branch(script, is_else);
        if (!is_else)
            block_test(script, in->at);
    } else if (take_word(in, "if")) {
        push(list, OPEN_BLOCK, BLOCK_CHOICE);
        block_test(script, in->at);
    } else if (take_word(in, "case")) {
        next_word(in);
        skip_lines(list);
        take_word(in, "in");
        push(list, OPEN_BLOCK, BLOCK_CHOICE);
        read_label(list, true);
    } else if (take_word(in, "fi") || take_word(in, "esac") || take_word(in, "}") ||
               take_word(in, "done")) {
        if (innermost(list) && runs_apart(*in))
            block_isolate(script);
        pop(list);
    } else if (take_word(in, "{")) {
        push(list, OPEN_BLOCK, list->is_function ? BLOCK_MACRO : BLOCK_GROUP);
        list->is_function = false;
    } else if (take_word(in, "function")) {
        script_learn(script, SCRIPT_DEFINES, next_word(in));
        in->at += strcspn(in->at, "{\n");
        list->is_function = true;
    } else if (take_word(in, "for") || take_word(in, "select")) {
        const char *name = next_word(in);
        Words words = read_words(list, &(SimpleCommand){.has_program = true});
        loop_open(script, name, words + words_fit(words, "in"));
        g_string_append_c(list->open, OPEN_BLOCK);
    } else if (take_word(in, "while") || take_word(in, "until")) {
        loop_open(script, NULL, NULL);
        g_string_append_c(list->open, OPEN_BLOCK);
    } else {
        return take_word(in, "then") || take_word(in, "do") || take_word(in, "!");
    }
    return true;
}

static void read_separator(CommandList *list)
{
    Cursor *in = list->in;
    if (innermost(list) == OPEN_PIPE)
        pop(list);
    if (cursor_take(in, "||")) {
        skip_lines(list);
        if (innermost(list) == OPEN_GUARD)
            block_next_branch(list->script, true);
        else
            push(list, OPEN_GUARD, BLOCK_CHOICE);
    } else if (cursor_take(in, "&&")) {
        skip_lines(list);
        /* Other commands are taken to succeed, unless the script might end on that. */
        Cursor ahead = *in;
        if (list->was_test || *in->at == '{' || words_hold("exit return exec", cursor_name(&ahead)))
            push(list, OPEN_GUARD, BLOCK_CHOICE);
    } else if (cursor_take(in, "|&") || cursor_take(in, "|")) {
        list->script->takes_output |= !list->was_simple;
        skip_lines(list);
        push(list, OPEN_PIPE, BLOCK_PIPE_END);
    } else {
        bool ends_case = cursor_take(in, ";;") || cursor_take(in, ";&");
        bool is_background = *in->at == '&' && !ends_case;
        if (!ends_case && *in->at++ == '\n')
            read_here_documents(list);
        while (innermost(list) == OPEN_GUARD)
            pop(list);
        /* What runs in the background has a shell of its own. */
        if (is_background && strcmp(folder_get(list->script), list->folder) != 0)
            folder_change(list->script, MARK_UNKNOWN);
        list->folder = folder_get(list->script);
        if (ends_case)
            read_label(list, false);
    }
}

/* Up to the end of the text, or past the ')' that ends a subshell. Returns what it prints. */
static const char *read_list(Cursor *in, bool is_subshell)
{
    Script *script = in->script;
    if (!script_enter(script))
        return MARK_UNKNOWN;
    unsigned depth = block_depth(script), line = script->line;
    BranchNeed need = script->need;
    if (is_subshell)
        block_open(script, BLOCK_LOCAL);
    g_autoptr(GString) open = g_string_new(NULL);
    g_autoptr(GPtrArray) here_ends = g_ptr_array_new();
    CommandList list = {script, in, open, here_ends, folder_get(script), .printed = MARK_UNKNOWN};
    for (skip_blanks(in); cursor_is_before(in, is_subshell ? ")" : ""); skip_blanks(in)) {
        /* Commands within a command need what that one needs, and it needs what they do. */
        cursor_begin(in);
        statement_depend(script, need);
        bool is_simple = false;
        if (cursor_sees(in, "((")) {
            shell_run(script, (const char *[]){"let", cursor_bracketed(in), NULL}, false);
        } else if (cursor_take(in, "(")) {
            list.printed = read_list(in, true);
        } else if (strchr("\n;&|", *in->at) && !cursor_sees(in, "&>")) {
            read_separator(&list);
        } else if (!cursor_take(in, ")") && !read_keyword(&list)) {
            read_command(&list);
            is_simple = true;
            need = is_subshell && open->len == 0 ? script->need : need;
        }
        list.was_simple = is_simple;
    }
    cursor_take(in, ")");
    blocks_close_to(script, depth);
    script->line = line;
    script->need = need;
    script_leave(script);
    return list.printed;
}

const char *shell_read_text(Script *script, const char *text)
{
    Cursor in = cursor_new(script, text);
    return read_list(&in, false);
}

/* What the commands print is taken, and so not known to go unread. */
static const char *read_output(Cursor *in, bool is_subshell)
{
    block_open(in->script, BLOCK_LOCAL);
    in->script->output = MARK_UNKNOWN;
    const char *printed = read_list(in, is_subshell);
    block_close(in->script);
    return printed;
}

const char *shell_substitute(Cursor *in)
{
    return read_output(in, true);
}

const char *shell_output_of(Script *script, const char *commands)
{
    Cursor in = cursor_new(script, commands);
    return read_output(&in, false);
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
    shell_read_text(script, text);
}
