#include "commands.h"

#include "audit/text_file.h"
#include "audit/words.h"
#include "variables.h"

#include <string.h>

typedef struct {
    GArray *commands;
    GArray *branches; /* unsigned: for each open if or case, the branch that is being read */
    unsigned line;
} Cutter;

static unsigned *open_branch(const Cutter *cutter)
{
    return &g_array_index(cutter->branches, unsigned, cutter->branches->len - 1);
}

/* Notes a keyword at the start of a command, and returns what follows it. */
static const char *take_keyword(const Cutter *cutter, const char *text)
{
    const char *start = text + strspn(text, " \t");
    g_autofree char *word = g_strndup(start, strspn(start, G_CSET_a_2_z));
    const char *rest = start + strlen(word);
    if (!strchr(" \t(", *rest))
        return text;
    if (words_hold("if case ifeq ifneq ifdef ifndef", word))
        g_array_append_val(cutter->branches, (unsigned){1});
    else if (words_hold("else elif elseif", word))
        *open_branch(cutter) += cutter->branches->len > 1;
    else if (words_hold("fi esac endif", word))
        g_array_set_size(cutter->branches, MAX(cutter->branches->len - 1, 1));
    else if (!words_hold("then do", word))
        return text;
    return rest;
}

static void add_command(const Cutter *cutter, const char *start, size_t length)
{
    g_autofree char *whole = g_strndup(start, length);
    const char *text = take_keyword(cutter, whole), *label_end = text + strcspn(text, "()=");
    /* The label of a case stands before its first command. */
    text = cutter->branches->len > 1 && *label_end == ')' ? label_end + 1 : text;
    Command command = {g_strdup(text), cutter->line, *open_branch(cutter)};
    g_array_append_val(cutter->commands, command);
}

static void cut_at_separators(const Cutter *cutter, const char *line)
{
    const char *start = line, *at = line;
    unsigned depth = 0;
    for (char quote = '\0'; *at; at++) {
        if (strchr("\"'`", *at) && (!quote || quote == *at))
            quote = quote ? '\0' : *at;
        if (quote)
            continue;
        depth += (*at == '(' || *at == '{') - (depth > 0 && (*at == ')' || *at == '}'));
        if (depth == 0 && (*at == ';' || *at == '|' || (*at == '&' && at[1] == '&'))) {
            add_command(cutter, start, (size_t)(at - start));
            *open_branch(cutter) += *at == ';' && at[1] == ';' && cutter->branches->len > 1;
            at += at[1] == *at;
            start = at + 1;
        }
    }
    add_command(cutter, start, (size_t)(at - start));
}

/* Does `next` belong to the line so far: in CMake's set(), or in the block of a YAML variable? */
static bool is_continued(const GString *line, const char *next, bool is_block)
{
    const char *start = line->str + strspn(line->str, " \t");
    if (g_ascii_strncasecmp(start, "set(", strlen("set(")) == 0)
        return !strchr(start, ')');
    return is_block && strspn(next, " ") > (size_t)(start - line->str);
}

static void command_clear(void *command)
{
    g_free(((Command *)command)->text);
}

GArray *commands_of(const char *text)
{
    enum {
        LONGEST_LINE = 1 << 16 /* that further ones are joined to */
    };
    g_autoptr(GArray) branches = g_array_set_size(g_array_new(false, true, sizeof(unsigned)), 1);
    Cutter cutter = {g_array_new(false, false, sizeof(Command)), branches};
    g_array_set_clear_func(cutter.commands, command_clear);
    g_autofree char *copy =
        g_strdelimit(g_strdup(text), MARK_UNKNOWN MARK_SCRIPT_DIR MARK_PROJECT_DIR, ' ');
    g_autoptr(GString) joined = g_string_new(NULL);
    bool is_block = false;
    unsigned number = 0;
    for (char *rest = copy, *line; (line = text_next_line(&rest));) {
        number++;
        cutter.line = joined->len > 0 ? cutter.line : number;
        text_cut_comment(line);
        char *mark = strstr(g_strchomp(line), "SAN_OPTIONS: ");
        mark = mark ? mark + strlen("SAN_OPTIONS: ") : NULL;
        if (mark && words_hold("> >- | |-", mark)) {
            is_block = true;
            *mark = '\0';
        }
        bool is_escaped = g_str_has_suffix(line, "\\");
        g_string_append_len(joined, line, (gssize)strlen(line) - is_escaped);
        if (*rest && joined->len < LONGEST_LINE &&
            (is_escaped || is_continued(joined, rest, is_block))) {
            g_string_append(joined, is_escaped ? "" : " ");
            continue;
        }
        cut_at_separators(&cutter, joined->str);
        g_string_truncate(joined, 0);
        is_block = false;
    }
    return cutter.commands;
}
