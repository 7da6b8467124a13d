#include "audit/new_rules.h"

#include "audit/output_file.h"
#include "audit/text_file.h"
#include "logged.h"

#include <string.h>

#define STACKS_NEEDED "a run with print_stacktrace=1 gives a rule for the function alone"

enum {
    MOST_REMARKS = 5,   /* on causes without a rule; the file's comments list them all */
    MOST_COMPARED = 50, /* rules for one function, of which the widest come first */
};

static const CauseShare *share_at(const Report *report, unsigned index)
{
    return &g_array_index(report->uncovered, CauseShare, index);
}

static Tool choose_tool(const unsigned *causes, const char *path)
{
    g_autofree char *name = g_ascii_strdown(path_base(path), -1);
    Tool best = TOOL_NONE;
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++) {
        if (causes[tool] > 0 && strstr(name, tool_id((Tool)tool)))
            return (Tool)tool;
        best = causes[tool] > causes[best] ? (Tool)tool : best;
    }
    return best;
}

/* "libpool: leak in grow", with a number if an earlier rule has that name. The caller frees. */
static char *rule_name(const LoggedReport *report, GHashTable *taken)
{
    const LogFrame *site = report->cause->site;
    g_autofree char *library =
        log_frame_library(site) ? library_stem(log_frame_library(site)) : NULL;
    const LogFrame *landmark = report_landmark(report);
    const char *function = landmark ? log_frame_name(landmark) : "unnamed code";
    const char *anonymous = g_strrstr(function, "(anonymous namespace)::");
    if (anonymous && anonymous == strchr(function, '('))
        function = strchr(anonymous, ')') + strlen(")::");
    function = *function ? function : "unnamed code";
    char *name = g_strdup_printf("%s%s%s %s %.*s", library ?: "", library ? ": " : "",
                                 report->leak_kind ? "leak" : report->title,
                                 landmark && landmark != site ? "under" : "in",
                                 (int)MIN(strcspn(function + 1, "(.") + 1, LONGEST_STEM), function);
    /* Valgrind would take a name that begins so for a comment, or for the end of the rule. */
    if (!g_ascii_isalnum(*name))
        *name = '_';
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name)) + 1;
    char *numbered = number > 1 ? g_strdup_printf("%s (%u)", name, number) : g_strdup(name);
    g_hash_table_insert(taken, name, GUINT_TO_POINTER(number));
    return numbered;
}

static bool covers_whole_file(const LoggedReport *report)
{
    return tool_dialect(report->tool)->reports_checks && report->depth == 0 && report->pattern;
}

static void append_cause(GString *text, CauseShare share, GHashTable *names)
{
    const LoggedReport *report = share.first;
    g_autofree char *words = share_in_words(&share);
    g_string_append_printf(text, "%s# %s\n", text->len ? "\n" : "", words);
    if (!report->pattern) {
        g_string_append_printf(text, "# It has no rule: %s.\n", report_obstacle(report));
        return;
    }
    if (covers_whole_file(report))
        g_string_append(text, "# It covers the whole file: " STACKS_NEEDED ".\n");
    g_autofree char *name =
        tool_dialect(report->tool)->has_blocks ? rule_name(report, names) : NULL;
    share.leak_kinds = leak_kinds_in_any_run(share.leak_kinds);
    g_autofree char *rule = cause_rule(&share, name);
    g_string_append(text, rule);
}

static RuleFile *parse_rule(CauseShare share)
{
    share.leak_kinds = leak_kinds_in_any_run(share.leak_kinds);
    g_autofree char *text = cause_rule(&share, "name");
    return rule_file_parse("", text, strlen(text), (RuleReading){share.first->tool});
}

/* Does the rule of an earlier cause in the same function cover this one's? If not, it is noted. */
static bool is_redundant(const CauseShare *share, GHashTable *by_function)
{
    const LogFrame *landmark = report_landmark(share->first);
    const char *function = landmark ? log_frame_name(landmark) : share->first->pattern;
    GPtrArray *earlier = g_hash_table_lookup(by_function, function);
    if (!earlier) {
        earlier = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
        g_hash_table_insert(by_function, (void *)function, earlier);
    }
    g_autoptr(RuleFile) file = parse_rule(*share);
    for (unsigned i = 0; i < MIN(earlier->len, MOST_COMPARED); i++)
        if (rule_covers(((const RuleFile *)earlier->pdata[i])->rules->pdata[0],
                        file->rules->pdata[0]))
            return true;
    g_ptr_array_add(earlier, g_steal_pointer(&file));
    return false;
}

static size_t length_without_ellipses(const CauseShare *share)
{
    const char *pattern = share->first->pattern;
    size_t length = strlen(pattern);
    /* One less again, as a rule with one is wider than the same without. */
    for (const char *at = pattern; (at = strstr(at, "\n...\n")); at++)
        length -= strlen("...\n") + 1;
    return length;
}

/* The shorter of two rules is the wider, and so is tried first. */
static int compare_breadth(const void *a, const void *b)
{
    size_t left = length_without_ellipses(*(CauseShare *const *)a),
           right = length_without_ellipses(*(CauseShare *const *)b);
    return (left > right) - (left < right);
}

static GString *draft_rules(const Report *report, Tool tool)
{
    g_autoptr(GPtrArray) ruled = g_ptr_array_new();
    for (unsigned i = 0; i < report->uncovered->len; i++)
        if (share_at(report, i)->first->tool == tool && share_at(report, i)->first->pattern)
            g_ptr_array_add(ruled, (void *)share_at(report, i));
    g_ptr_array_sort(ruled, compare_breadth);
    g_autoptr(GHashTable) by_function =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) redundant = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < ruled->len; i++)
        if (is_redundant(ruled->pdata[i], by_function))
            g_hash_table_add(redundant, ruled->pdata[i]);

    GString *text = g_string_new(NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < report->uncovered->len; i++)
        if (share_at(report, i)->first->tool == tool &&
            !g_hash_table_contains(redundant, share_at(report, i)))
            append_cause(text, *share_at(report, i), names);
    return text;
}

/* The rules are replayed as any others, so the counts are of what they really match. */
static void remark_on_cover(const Report *report, const RuleFile *file, GPtrArray *remarks)
{
    g_autoptr(LogReplay) replay = logs_replay(report->witnesses.logs, file->rules, BATCH_REPAIRS);
    const GArray *left = log_replay_uncovered(replay);
    g_autoptr(GHashTable) left_by_cause = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < left->len; i++)
        g_hash_table_insert(left_by_cause, (void *)g_array_index(left, CauseShare, i).first->cause,
                            &g_array_index(left, CauseShare, i));
    uint64_t total = 0, covered = 0;
    bool has_file_rule = false;
    for (unsigned i = 0, remarked = 0; i < report->uncovered->len; i++) {
        const CauseShare *share = share_at(report, i);
        const CauseShare *rest = g_hash_table_lookup(left_by_cause, share->first->cause);
        if (share->first->tool != file->reading.tool)
            continue;
        total += share->count;
        covered += share->count - (rest ? MIN(rest->count, share->count) : 0);
        g_autofree char *words = rest ? report_in_words(share->first) : NULL;
        if (rest && remarked++ < MOST_REMARKS)
            g_ptr_array_add(remarks, g_strdup_printf("warning: no rule for %s: %s", words,
                                                     report_obstacle(share->first)));
        has_file_rule |= covers_whole_file(share->first);
    }
    if (has_file_rule)
        g_ptr_array_add(remarks,
                        g_strdup("warning: a rule covers a whole source file: " STACKS_NEEDED));
    g_ptr_array_add(remarks, g_strdup_printf("%s: %u rule%s for %" G_GUINT64_FORMAT
                                             " of %" G_GUINT64_FORMAT " report%s",
                                             file->path, file->rules->len, plural(file->rules->len),
                                             covered, total, plural(total)));
}

static bool check_replaceable(const char *path, const GString *text, GError **error)
{
    size_t length = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *old = text_file_read(path, LARGEST_RULE_FILE, &length, error);
    if (!old)
        return false;
    bool is_replaceable = strlen(old) == length;
    if (is_replaceable && strcmp(old, text->str) == 0)
        return true;
    for (char *rest = old, *line; (line = text_next_line(&rest));)
        is_replaceable &= strchr("#", *g_strchug(line)) != NULL;
    return is_replaceable || file_error(error, path,
                                        "--write-rules will not overwrite what it holds; name a "
                                        "new file, and append that to this one");
}

static void write_text(FILE *out, void *text)
{
    fputs(((GString *)text)->str, out);
}

bool new_rules_write(const Report *report, const char *path, Tool tool, GPtrArray *remarks,
                     GError **error)
{
    unsigned causes[TOOL_COUNT] = {0};
    for (unsigned i = 0; i < report->uncovered->len; i++)
        causes[share_at(report, i)->first->tool]++;
    tool = tool ?: choose_tool(causes, path);
    g_autoptr(GString) text = draft_rules(report, tool);
    if (!check_replaceable(path, text, error) || !file_replace(path, write_text, text, error))
        return false;
    for (unsigned other = 0; other < TOOL_COUNT; other++)
        if (other != tool && causes[other] > 0)
            g_ptr_array_add(remarks,
                            g_strdup_printf("warning: %s's reports need a file of their own; "
                                            "run again with --tool %s",
                                            tool_title((Tool)other), tool_id((Tool)other)));
    g_autoptr(RuleFile) file = rule_file_parse(path, text->str, text->len, (RuleReading){tool});
    remark_on_cover(report, file, remarks);
    return true;
}
