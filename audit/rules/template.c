/* Rule files that the build fills in before a runtime reads them. */
#include "dialect.h"

#include <string.h>

/*
 * Of autoconf, CMake, Meson and Jinja. In `f@@GLIBC_@MINOR@` it is not known which '@' opens the
 * placeholder, so it takes in all that could.
 */
static const char placeholder[] =
    "@[A-Za-z_][\\w@]{0,200}@|\\$\\{[^}]{1,200}\\}|\\$<[^>]{1,200}>|\\{\\{.{1,200}?\\}\\}|"
    "\\{%.{1,200}?%\\}";

/* Among a file's endings, as in valgrind.supp.in. */
static const char template_ending[] =
    "\\.(in|j2|jinja2?|tmpl|tpl|template|m4|erb|mako)(\\.[^/]*)?$";

/* Could the build change more of the rule than its name and its patterns? */
static bool has_open_shape(const Rule *rule)
{
    const char *text = rule->file->text + rule->span.start;
    unsigned next_frame = 0;
    for (Line line = {0}; line_next(text, rule->span.end - rule->span.start, &line);) {
        unsigned number = rule->span.line + line.span.line - 1;
        if (next_frame < rule->frames->len && rule_frame(rule, next_frame)->line.line == number) {
            next_frame++;
            continue;
        }
        bool is_name = number == rule->name_line && number > rule->span.line;
        if (!is_name && !line_starts(line_trim_start(line, " \t"), "#") &&
            line_matches(line, placeholder))
            return true;
    }
    return false;
}

static void widen_frames(Rule *rule)
{
    FOR_EACH (Frame, frame, rule->frames) {
        g_autofree char *written = rule_file_slice(rule->file, frame->span);
        if (!text_matches(placeholder, written))
            continue;
        char *pattern =
            g_regex_replace_literal(regex_of(placeholder), written, -1, 0, "*", 0, NULL);
        /* The sanitizers never backtrack, so before a '$' a star matches less than a word would. */
        if (pattern && (frame->syntax == PATTERN_SUBSTRING || frame->kind == FRAME_SRC))
            pattern[strcspn(pattern, frame->kind == FRAME_SRC ? ":" : "$")] = '\0';
        rule_widen_frame(rule, frame, pattern ?: g_strdup("*"));
    }
}

void template_spare_placeholders(RuleFile *file)
{
    if (!text_matches(template_ending, file->path))
        return;
    FOR_EACH (Rule, rule, file->rules) {
        if (!has_open_shape(rule)) {
            widen_frames(rule);
            continue;
        }
        g_clear_pointer(&rule->flaws, g_array_unref);
        rule->depth = 0;
        rule->unchecked = "the build fills in part of it";
    }
}
