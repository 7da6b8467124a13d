/* The readers take a script as an editor shows it. Here is where its own tool does not. */
#include "check.h"

#define NO_BREAK_SPACE "\xc2\xa0"

static void report(Script *script, Trap trap, unsigned line, const char *subject)
{
    script->line = line;
    if (!(script->syntax->traits & SYNTAX_IS_FOREIGN))
        add_doubt(script, (WiringFault){trap, .subject = subject});
}

static bool is_carriage_return_kept(const Script *script, const char *end)
{
    return *end == '\r' &&
           (script->syntax->traits & (end[1] == '\n' ? SYNTAX_KEEPS_CRLF : SYNTAX_KEEPS_LONE_CR));
}

/* Does `line`, with those that a backslash joins to it, hand rules to a tool? */
static bool is_in_command_with_rules(Script *script, unsigned line)
{
    const char *const *starts = (const char *const *)script->lines->pdata;
    unsigned first = line - 1, last = line; /* places of starts, around the command */
    if (last >= script->lines->len || !script_search(script))
        return false;
    while (first > 0 && starts[first] - starts[first - 1] > 1 && starts[first][-2] == '\\')
        first--;
    while (last + 1 < script->lines->len && starts[last] - starts[last - 1] > 1 &&
           starts[last][-2] == '\\')
        last++;
    g_autofree char *command = g_strndup(starts[first], (size_t)(starts[last] - starts[first]));
    return text_says(command, "suppressions=", "^[^#]*suppressions=");
}

void check_saved_text(Script *script, const char *saved)
{
    if (!strcasestr(saved, "suppressions"))
        return;
    bool joins_lines = script->syntax->traits & SYNTAX_HAS_SHELL_LINES;
    unsigned number = 1;
    for (const char *at = saved; *at && !script->is_cut; number++) {
        const char *end = at + strcspn(at, "\r\n");
        g_autofree char *line = g_strndup(at, (size_t)(end - at));
        if (is_carriage_return_kept(script, end))
            report(script, TRAP_CARRIAGE_RETURN, number, "line ends");
        if (joins_lines && text_matches("^[^#]*(?<!\\\\)\\\\[ \\t]+$", line) &&
            is_in_command_with_rules(script, number))
            report(script, TRAP_SPACE_AFTER_BACKSLASH, number, "backslash");
        if (strstr(line, NO_BREAK_SPACE) && text_matches("^[^#]*" NO_BREAK_SPACE, line) &&
            is_in_command_with_rules(script, number))
            report(script, TRAP_NO_BREAK_SPACE, number, "no-break space");
        size_t returns = strspn(end, "\r");
        at = end + (end[returns] == '\n' ? returns + 1 : returns > 0);
    }
}
