/*
 * The subjects of faults. Users' baselines store them, so how they are cut from a script must not
 * follow the readers as those learn more: it is the same for every syntax, and stays as it is.
 */
#include "check.h"

#include "audit/text_file.h"

const char *subject_of_path(Script *script, const char *path)
{
    return path_base(value_before(script, path, ":,;)]<>&"));
}

/* Does `next` belong to the line so far: in CMake's set(), or in the block of a YAML variable? */
static bool is_continued(const GString *line, const char *next, bool is_block)
{
    const char *start = line->str + strspn(line->str, " \t");
    if (g_ascii_strncasecmp(start, "set(", strlen("set(")) == 0)
        return !strchr(start, ')');
    return is_block && strspn(next, " ") > (size_t)(start - line->str);
}

/* The line at `at`, without comments and with those that continue it. */
static const char *whole_line(Script *script, const char *at)
{
    enum {
        MOST_JOINED = 256 /* lines */
    };
    g_autoptr(GString) joined = g_string_new(NULL);
    bool is_block = false;
    for (unsigned count = 0; *at && count < MOST_JOINED; count++) {
        g_autofree char *line = g_strndup(at, strcspn(at, "\n"));
        at += strlen(line) + (at[strlen(line)] != '\0');
        text_cut_comment(line);
        char *value = text_after(g_strchomp(line), "SAN_OPTIONS: ");
        if (value && words_hold("> >- | |-", value)) {
            is_block = true;
            *value = '\0';
        }
        bool is_escaped = g_str_has_suffix(line, "\\");
        g_string_append_len(joined, line, (gssize)strlen(line) - is_escaped);
        if (!is_escaped && !is_continued(joined, at, is_block))
            break;
        g_string_append(joined, is_escaped ? "" : " ");
    }
    return value_new(script, joined->str, joined->len);
}

/* Where the first command of the text ends. */
static const char *command_end(const char *at)
{
    unsigned depth = 0;
    for (char quote = '\0'; *at; at++) {
        if (strchr("\"'`", *at) && (!quote || quote == *at))
            quote = quote ? '\0' : *at;
        if (quote)
            continue;
        depth += (*at == '(' || *at == '{') - (depth > 0 && (*at == ')' || *at == '}'));
        if (depth == 0 && (*at == ';' || *at == '|' || (*at == '&' && at[1] == '&')))
            break;
    }
    return at;
}

/* Without a keyword or the label of a case before it. */
static const char *bare_command(Script *script, const char *command)
{
    const char *start = command + strspn(command, " \t");
    const char *word = value_new(script, start, strspn(start, G_CSET_a_2_z));
    if (words_hold("if else elif elseif then do", word) && strchr(" \t(", start[strlen(word)]))
        start += strlen(word);
    const char *label_end = start + strcspn(start, "()=");
    return value_take(script, g_strstrip(g_strdup(*label_end == ')' ? label_end + 1 : start)));
}

static const char *command_with(Script *script, const char *line, const char *word)
{
    for (const char *at = line;;) {
        const char *end = command_end(at), *command = value_new(script, at, (size_t)(end - at));
        at = end + strspn(end, ";|&");
        if (strstr(command, word) || !at[strspn(at, " \t")])
            return bare_command(script, command);
    }
}

static const char *line_start(const Script *script, unsigned line)
{
    return script->lines->pdata[CLAMP(line, 1, script->lines->len) - 1];
}

unsigned line_with(const Script *script, const char *word)
{
    enum {
        LONGEST_STATEMENT = 1 << 12 /* bytes that are searched */
    };
    const char *start = line_start(script, script->line);
    bool has_brackets = script->syntax->traits & SYNTAX_HAS_BRACKETS;
    LineCounter lines = {start, script->line};
    int depth = 0;
    for (const char *at = start; *at && at < start + LONGEST_STATEMENT; at++) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (*at == '\n' && (!has_brackets || depth <= 0) && (at == start || at[-1] != '\\'))
            break;
        if (*at == *word && strncmp(at, word, strlen(word)) == 0)
            return line_at(&lines, at);
    }
    return 0;
}

const char *subject_of_command(Script *script, const char *word)
{
    const char *start = line_start(script, script->line);
    if (!strstr(whole_line(script, start), word))
        start = line_start(script, line_with(script, word) ?: script->line);
    return command_with(script, whole_line(script, start), word);
}

/* Up to its current line. */
static bool has_changed_folder(Script *script)
{
    const char **first = &script->draft->first_move;
    if (!*first) {
        const GRegex *move = regex_of(
            "(?m)^(?![ \\t]*#).*((^|[;&|@ \\t])(cd|pushd) |working-directory|WORKING_DIRECTORY)");
        g_autoptr(GMatchInfo) match = NULL;
        int offset = (int)strlen(script->text);
        if (g_regex_match(move, script->text, 0, &match))
            g_match_info_fetch_pos(match, 0, &offset, NULL);
        *first = script->text + offset;
    }
    return *first <= line_start(script, script->line);
}

const char *subject_of_lost_path(Script *script, const char *path, const char *word)
{
    bool is_relative = !value_is_absolute(path) || *path == *MARK_SOME_DIR;
    return !value_is_known(without_placeholders(script, path)) ||
                   script_touches(script, path_base(path)) ||
                   (is_relative && has_changed_folder(script))
               ? subject_of_command(script, word)
               : subject_of_path(script, path);
}
