/* --add-rules: which file takes a tool's new rules, and the edit that puts them at its end. */
#include "fix_private.h"

#include "audit/new_rules.h"
#include "audit/words.h"

#include <string.h>

/* What makes one file likelier than another to be the one for the job, the least first. */
typedef enum {
    TARGET_IS_OF_TOOL = 1 << 0, /* and not merely empty */
    TARGET_WAS_USED = 1 << 1,
    TARGET_IN_PROJECT = 1 << 2, /* as a library's installed file is not */
    TARGET_CAN_TAKE_RULES = 1 << 3,
} TargetFit;

static bool is_in_project(const RuleFile *file)
{
    g_autofree char *path = realpath(file->path, NULL), *here = source_tree_top(".");
    here = here ?: realpath(".", NULL);
    return path && here && path_below(path, here);
}

static unsigned fit_of(const DraftedFile *drafted, Tool tool, GHashTable *used)
{
    const RuleFile *file = drafted->file;
    bool is_blank = file->reading.tool == TOOL_NONE && file->rules->len == 0 && !file->declined;
    if (drafted->draft->is_foreign || file->is_embedded || file->literals ||
        (file->reading.tool != tool && !is_blank))
        return 0;
    return TARGET_CAN_TAKE_RULES | (is_blank ? 0 : TARGET_IS_OF_TOOL) |
           (g_hash_table_contains(used, file) ? TARGET_WAS_USED : 0) |
           (is_in_project(file) ? TARGET_IN_PROJECT : 0);
}

static const DraftedFile *choose_file(const Report *report, const GArray *files, Tool tool,
                                      GError **error)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Result, result, report->results)
        if (result->facts->logs.uses > 0)
            g_hash_table_add(used, (void *)result->rule->file);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    unsigned best = TARGET_CAN_TAKE_RULES;
    const DraftedFile *chosen = NULL;
    FOR_EACH (const DraftedFile, drafted, files) {
        unsigned fit = fit_of(drafted, tool, used);
        if (fit < best)
            continue;
        g_ptr_array_set_size(paths, fit > best ? 0 : (int)paths->len);
        g_ptr_array_add(paths, drafted->file->path);
        best = fit;
        chosen = drafted;
    }
    if (paths->len == 1)
        return chosen;
    g_autofree char *names = paths->len ? words_listed(paths, paths->len, paths->len) : NULL;
    if (names)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                    "--add-rules: the logs do not tell which of %s should take %s's new rules; "
                    "name just one",
                    names, tool_title(tool));
    else
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                    "--add-rules: no file can take %s's new rules; name one, which may be empty",
                    tool_title(tool));
    return NULL;
}

/* `rules` ends in a newline, and is changed to the file's line endings. */
static void append_rules(const RuleFile *file, GString *rules, GArray **edits)
{
    const char *end = file->text + file->length;
    const char *newline = memrchr(file->text, '\n', file->length);
    bool is_crlf = newline && newline > file->text && newline[-1] == '\r';
    /* A sanitizer refuses a file with an empty line that ends in CRLF. */
    bool may_be_spaced = !is_crlf || tool_dialect(file->reading.tool)->has_blocks;
    if (!may_be_spaced)
        g_string_replace(rules, "\n\n", "\n", 0);
    if (file->length > 0 && may_be_spaced &&
        !g_str_has_suffix(file->text, is_crlf ? "\n\r\n" : "\n\n"))
        g_string_prepend_c(rules, '\n');
    if (file->length > 0 && end[-1] != '\n')
        g_string_prepend_c(rules, '\n');
    if (is_crlf)
        g_string_replace(rules, "\n", "\r\n", 0);
    edits_add(edits, file->length, file->length, rules->str);
}

bool add_new_rules(const Report *report, const GArray *files, GError **error)
{
    for (Tool tool = TOOL_NONE + 1; tool < (Tool)TOOL_COUNT; tool++) {
        unsigned count = 0;
        g_autoptr(GString) any = new_rules_for_others(report, tool, NULL, &count);
        if (count == 0)
            continue;
        const DraftedFile *chosen = choose_file(report, files, tool, error);
        if (!chosen)
            return false;
        Draft *draft = chosen->draft;
        if (draft->edits) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                        "--add-rules: %s's new rules need a file of their own", tool_title(tool));
            return false;
        }
        g_autoptr(GString) text =
            new_rules_for_others(report, tool, chosen->file, &draft->tally.added);
        append_rules(chosen->file, text, &draft->edits);
    }
    return true;
}
