/* Reads the input as the log of a run, replays rules on it, and writes a rule for each cause. */
#include "fuzz.h"

#include "../../audit/report/wording.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct {
    Tool tool;
    const char *text;
} files[] = {
    {TOOL_VALGRIND,
     "{\na\nMemcheck:Leak\nmatch-leak-kinds: "
     "reachable\nfun:malloc\nfun:pool_grow\nfun:pool_open\n}\n"
     "{\nb\nMemcheck:Leak\nfun:_Znwm\n...\nfun:_ZN4mesh4Grid5buildEi\nobj:*/libmesh.so.1\n}\n"
     "{\nc\nMemcheck:Addr4\nfun:pool_read\nsrc:pool.c:7\nfun:(below main)\n}\n"
     "{\nd\nMemcheck:Param\nwrite(buf)\n...\nfun:pool_*\n}\n"
     "{\ne\nHelgrind:Race\nfun:pool_bump\n}\n"},
    {TOOL_LSAN, "leak:^pool_grow$\nleak:libpool.so.1\nleak:mesh::Grid::build(long)\n"},
    {TOOL_ASAN, "interceptor_name:strlen\ninterceptor_via_fun:pool_read\nodr_violation:^pool\n"},
    {TOOL_TSAN, "race_top:pool_bump\nmutex:pool_total\ncalled_from_lib:libpool\n"},
    {TOOL_UBSAN, "vptr_check:N4mesh\nshift-base:pool.c\nvptr:mesh::\n"},
};

/* No text of a log may add a line to a rule, or spoil it. */
static void check_cause(Logs *logs, const CauseShare *share)
{
    logs_find_patterns(logs, share->reports);
    g_autofree char *words = share_in_words(share), *stack = report_stack(share->first);
    g_assert_null(strpbrk(words, "\n\r\033"));
    if (!share->first->pattern)
        return;
    g_autofree char *text = cause_rule(share, "name");
    g_autoptr(RuleFile) file =
        rule_file_parse("new", text, strlen(text), (RuleReading){share->first->tool});
    g_assert_cmpuint(file->rules->len, >=, 1);
    g_assert_cmpuint(file->rules->len, <=, share->reports->len);
    FOR_EACH (const Rule, rule, file->rules)
        g_assert_false(rule_has_flaw(rule, FLAW_REFUSED));
}

static void replay_rules(Logs *logs)
{
    g_autoptr(GPtrArray) parsed = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        RuleFile *file = rule_file_parse("rules", files[i].text, strlen(files[i].text),
                                         (RuleReading){files[i].tool});
        g_ptr_array_add(parsed, file);
        g_ptr_array_extend(rules, file->rules, NULL, NULL);
    }
    g_autoptr(LogReplay) replay = logs_replay(logs, rules, BATCH_AUDITED);
    for (unsigned i = 0; i < rules->len; i++) {
        const GArray *misses = log_replay_facts(replay, i)->near_misses;
        for (unsigned n = 0; n < misses->len; n++)
            g_free(miss_side_by_side(&g_array_index(misses, NearMiss, n)));
    }
    const GArray *uncovered = log_replay_uncovered(replay);
    for (unsigned i = 0; i < uncovered->len; i++)
        check_cause(logs, &g_array_index(uncovered, CauseShare, i));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("log", 0);
    g_assert_cmpint(write(fd, data, size), ==, size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scope) scope = scope_open(&(ScopeRequest){.jobs = 1}, NULL);
    g_autoptr(Logs) logs = logs_load((char *[]){path, NULL}, warnings, &error);
    close(fd);
    g_assert_true(!logs != !error);
    if (logs) {
        logs_complete(logs, &(LogContext){scope});
        replay_rules(logs);
    }
    return 0;
}
