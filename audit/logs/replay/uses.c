/* What the logs' lists of used rules say of each rule. */
#include "replay.h"

#include <string.h>

/* ---- Which logs can tell ---- */

static const ToolRuns *runs_for(const LoggedJob *job, const Rule *rule)
{
    static const ToolRuns none;
    bool is_other_tool = rule->valgrind_tools && job->valgrind_tools &&
                         !(rule->valgrind_tools & (job->valgrind_tools | VALGRIND_CORE));
    return is_other_tool ? &none : &job->runs[rule->file->reading.tool];
}

bool job_can_tell(const LoggedJob *job, const Rule *rule)
{
    const ToolRuns *runs = runs_for(job, rule);
    if (!runs->lists_uses || runs->hides_uses || rule->depth == 0 ||
        !rule_is_listed_when_used(rule))
        return false;
    /* The core's errors need --track-fds, of which a log shows no sign. */
    return !rule_dialect(rule)->has_blocks || ((rule->valgrind_tools & job->listing_tools) &&
                                               (!rule_is_leak(rule) || job->lists_leaks));
}

static LogFacts describe_jobs(const Logs *logs, const Rule *rule)
{
    LogFacts facts = {0};
    bool may_be_used_unlisted = false;
    FOR_EACH (const LoggedJob, job, logs->jobs) {
        const ToolRuns *runs = runs_for(job, rule);
        facts.has_log |= runs->is_logged;
        facts.may_match_more |= runs->unread_reports > 0;
        facts.telling_logs += job_can_tell(job, rule);
        may_be_used_unlisted |= runs->hides_uses;
    }
    facts.is_listed = facts.telling_logs > 0 && !may_be_used_unlisted;
    return facts;
}

void describe_runs(const Logs *logs, const GPtrArray *rules, LogFacts *facts)
{
    /* The answer is the same for all rules of a kind, and a job may have thousands of ranks. */
    g_autoptr(GHashTable) by_kind = STRING_TABLE(NULL);
    for (unsigned i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        char *kind =
            g_strdup_printf("%u %u %d %d", rule->file->reading.tool, rule->valgrind_tools,
                            rule_is_leak(rule), rule->depth > 0 && rule_is_listed_when_used(rule));
        const LogFacts *known = g_hash_table_lookup(by_kind, kind);
        facts[i] = known ? *known : describe_jobs(logs, rule);
        g_hash_table_insert(by_kind, kind, &facts[i]);
    }
}

/* ---- Whose uses they are ---- */

/* The rules that have one name, or one name in one place. */
typedef struct {
    unsigned rules;
    GArray *uses; /* JobUses, by job */
} Creditor;

static void creditor_free(void *creditor)
{
    g_array_unref(((Creditor *)creditor)->uses);
    g_free(creditor);
}

/* Creditor *, by a name and as much of a place as is given: `file` may be NULL, and `line` 0. */
typedef GHashTable Creditors;

static char *creditor_key(Tool tool, const char *name, const char *file, unsigned line)
{
    return g_strdup_printf("%u\n%s\n%s\n%u", tool, name, file ? path_base(file) : "", line);
}

static Creditor *find_creditor(Creditors *creditors, Tool tool, const char *name, const char *file,
                               unsigned line)
{
    g_autofree char *key = creditor_key(tool, name, file, line);
    return g_hash_table_lookup(creditors, key);
}

static Creditor *add_creditor(Creditors *creditors, const Rule *rule, const char *file,
                              unsigned line)
{
    Tool tool = rule->file->reading.tool;
    Creditor *creditor = find_creditor(creditors, tool, rule_logged_name(rule), file, line);
    if (!creditor) {
        creditor = g_new(Creditor, 1);
        *creditor = (Creditor){.uses = ARRAY_OF(JobUses, NULL)};
        g_hash_table_insert(creditors, creditor_key(tool, rule_logged_name(rule), file, line),
                            creditor);
    }
    creditor->rules++;
    return creditor;
}

/*
 * Valgrind's names repeat. A use goes to the rule that stands where the log says; if lines have
 * moved since the run, it goes to every rule of that name. A space parts the name from the path,
 * and both may hold spaces. So each is tried, from the last, for which the rest can be a path.
 */
static Creditor *creditor_of(Creditors *creditors, const ListedUse *use)
{
    if (use->line == 0)
        return find_creditor(creditors, use->tool, use->text, NULL, 0);
    g_autofree char *name = g_strdup(use->text);
    bool is_last = true;
    for (char *space; (space = strrchr(name, ' ')); is_last = false) {
        const char *file = use->text + (space + 1 - name);
        *space = '\0';
        Creditor *named = find_creditor(creditors, use->tool, g_strchomp(name), NULL, 0);
        if (named &&
            (is_last || *file == '/' || find_creditor(creditors, use->tool, name, file, 0)))
            return find_creditor(creditors, use->tool, name, file, use->line) ?: named;
        if (*file == '/')
            break;
    }
    return NULL;
}

static void add_uses(GArray *list, JobUses uses)
{
    JobUses *last = list->len ? &g_array_index(list, JobUses, list->len - 1) : NULL;
    if (last && last->job == uses.job)
        *last = (JobUses){uses.job, last->count + uses.count, last->bytes + uses.bytes};
    else
        g_array_append_val(list, uses);
}

static int compare_jobs(const void *left, const void *right)
{
    unsigned a = ((const JobUses *)left)->job->index, b = ((const JobUses *)right)->job->index;
    return COMPARE(a, b);
}

static void credit_rule(LogFacts *facts, const Rule *rule, const Creditor *named,
                        const Creditor *placed)
{
    if (named->uses->len + placed->uses->len == 0)
        return;
    g_autoptr(GArray) both = g_array_copy(named->uses);
    g_array_sort(g_array_append_vals(both, placed->uses->data, placed->uses->len), compare_jobs);
    facts->used_in = ARRAY_OF(JobUses, NULL);
    FOR_EACH (const JobUses, uses, both) {
        add_uses(facts->used_in, *uses);
        facts->uses += uses->count;
        facts->used_bytes += uses->bytes;
    }
    /* Whatever else a log lacks, it tells of a rule that it credits. */
    FOR_EACH (const JobUses, uses, facts->used_in)
        facts->telling_logs += !job_can_tell(uses->job, rule);
    facts->are_uses_shared = rule->valgrind_tools && placed->uses->len == 0 && named->rules > 1;
}

void credit_uses(const Logs *logs, const GPtrArray *rules, LogFacts *facts)
{
    g_autoptr(GHashTable) creditors = STRING_TABLE(creditor_free);
    g_autofree Creditor **named = g_new0(Creditor *, rules->len),
                        **placed = g_new0(Creditor *, rules->len);
    for (unsigned i = 0; i < rules->len && logs->uses->len > 0; i++) {
        const Rule *rule = rules->pdata[i];
        if (rule->depth == 0)
            continue;
        named[i] = add_creditor(creditors, rule, NULL, 0);
        add_creditor(creditors, rule, rule->file->path, 0);
        placed[i] = add_creditor(creditors, rule, rule->file->path, rule->name_line);
    }
    FOR_EACH (const ListedUse, use, logs->uses) {
        const Creditor *creditor = creditor_of(creditors, use);
        if (creditor)
            add_uses(creditor->uses, use->uses);
    }
    for (unsigned i = 0; i < rules->len; i++)
        if (named[i])
            credit_rule(&facts[i], rules->pdata[i], named[i], placed[i]);
}
