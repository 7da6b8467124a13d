/* Rule files that the build fills in before a runtime reads them. */
#include "template.h"

#include "dialect.h"

#include <string.h>

/*
 * Of autoconf, CMake, Meson and Jinja. In `f@@GLIBC_@MINOR@` it is not known which '@' opens the
 * placeholder, so it takes in all that could.
 */
#define PLACEHOLDER                                                                         \
    "@[A-Za-z_][\\w@]{0,200}@|\\$\\{[^}]{1,200}\\}|\\$<[^>]{1,200}>|\\{\\{.{1,200}?\\}\\}|" \
    "\\{%.{1,200}?%\\}"

/* Is it named as one, like valgrind.supp.in? */
static bool file_is_template(const RuleFile *file)
{
    g_autofree char *name = g_path_get_basename(file->path);
    g_auto(GStrv) parts = g_strsplit(name, ".", -1);
    for (char **part = parts + 1; *part; part++)
        if (words_hold("in j2 jinja jinja2 tmpl tpl template m4 erb mako", *part))
            return true;
    return false;
}

static bool holds_placeholder(const GRegex *placeholder, const char *text, size_t length)
{
    return g_regex_match_full(placeholder, text, (gssize)length, 0, 0, NULL, NULL);
}

/* Could the build change more of the rule than its name and its patterns? */
static bool has_open_shape(const Rule *rule, const GRegex *placeholder)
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
            holds_placeholder(placeholder, line.text, line.length))
            return true;
    }
    return false;
}

static void widen_frames(Rule *rule, const GRegex *placeholder)
{
    FOR_EACH (Frame, frame, rule->frames) {
        g_autofree char *written = rule_file_slice(rule->file, frame->span);
        if (!holds_placeholder(placeholder, written, strlen(written)))
            continue;
        char *pattern = g_regex_replace_literal(placeholder, written, -1, 0, "*", 0, NULL);
        /* The sanitizers never backtrack, so before a '$' a star matches less than a word would. */
        if (pattern && (frame->syntax == PATTERN_SUBSTRING || frame->kind == FRAME_SRC))
            pattern[strcspn(pattern, frame->kind == FRAME_SRC ? ":" : "$")] = '\0';
        rule_widen_frame(rule, frame, pattern ?: g_strdup("*"));
    }
}

void template_spare_placeholders(RuleFile *file)
{
    if (!file_is_template(file))
        return;
    g_autoptr(GRegex) placeholder = g_regex_new(PLACEHOLDER, G_REGEX_RAW, 0, NULL);
    FOR_EACH (Rule, rule, file->rules) {
        if (!has_open_shape(rule, placeholder)) {
            widen_frames(rule, placeholder);
            continue;
        }
        g_clear_pointer(&rule->flaws, g_array_unref);
        rule->depth = 0;
        rule->unchecked = "the build fills in part of it";
    }
}
