/* Asks each witness in turn, and keeps the answers as facts. */
#include "batch.h"

#include "audit/names.h"
#include "symtab/parallel.h"

#include <string.h>

enum {
    ID_DIGITS = 16
};

static void facts_free(void *data)
{
    Facts *facts = data;
    if (facts->trial)
        g_ptr_array_unref(facts->trial->facts);
    g_free(facts->trial);
    g_free(facts->frames);
    g_free(facts->meaning);
    g_free(facts->id);
    g_free(facts);
}

void batch_free(Batch *batch)
{
    g_hash_table_unref(batch->indexes);
    g_ptr_array_unref(batch->facts);
    g_clear_pointer(&batch->replay, log_replay_free);
    g_free(batch->object_facts);
    links_free(batch->links);
    builds_free(batch->builds);
    resolver_free(batch->resolver);
    g_ptr_array_unref(batch->files);
    g_free(batch);
}

/* A frame that the runtime reads, and that names something. */
typedef struct {
    const Batch *batch;
    const Facts *rule;
    unsigned index;
    const Lookup *lookup;
    FrameFacts *facts;
} AskedFrame;

static void ask_of_each_frame(const Batch *batch, void (*ask)(const AskedFrame *frame))
{
    FOR_EACH (Facts, facts, batch->facts)
        for (unsigned n = 0; n < facts->rule->depth; n++) {
            const Lookup *lookup = facts->resolution->frames[n].lookup;
            if (lookup)
                ask(&(AskedFrame){batch, facts, n, lookup, &facts->frames[n]});
        }
}

static void ask_binaries(Batch *batch)
{
    const Witnesses *witnesses = &batch->witnesses;
    ResolveSettings settings = witnesses->settings;
    settings.has_logs = witnesses->logs != NULL;
    if (batch->is_trial)
        settings.focus = NULL;
    batch->resolver = resolver_new(witnesses->scope, &settings);
    g_autoptr(GPtrArray) resolutions = g_ptr_array_new();
    FOR_EACH (Facts, facts, batch->facts)
        g_ptr_array_add(resolutions, resolver_add_rule(batch->resolver, facts->rule));
    resolver_run(batch->resolver);
    batch->links = links_new(batch->resolver, resolutions);
    if (!witnesses->are_rules_from_logs)
        links_find(batch->links);
    batch->builds = builds_find(batch->resolver, resolutions);
    batch->object_facts = resolver_object_facts(batch->resolver);
    for (unsigned i = 0; i < batch->facts->len; i++) {
        Facts *facts = batch->facts->pdata[i];
        facts->scope = witnesses->scope;
        facts->resolution = resolutions->pdata[i];
        facts->links = &batch->links->rules[i];
        facts->build = builds_facts(batch->builds, facts->resolution);
        facts->object_facts = batch->object_facts;
    }
}

static bool may_lose_call(const Facts *facts, unsigned index)
{
    const FrameLink *link = &facts->links->frames[index];
    FOR_EACH (const NearMiss, miss, facts->logs.has_log ? facts->logs.near_misses : NULL)
        if ((miss->in_rule.start == index || miss->in_rule.end == index) &&
            miss->kind != MISS_SPELLING)
            return true;
    return link->path.frames || link[-1].is_bridged;
}

/* A star that is put in for a function's clones may fit a function of another build. */
static const SourceAnswer *ask_about_longer_name(const Lookup *lookup, Sources *sources)
{
    const char *text = lookup->pattern.text;
    size_t length = strcspn(text, "*?.");
    if (!(lookup->sees & SEES_FUN) || length == 0 || strcmp(text + length, "*") != 0 ||
        name_is_mangled(text) || lookup->answer.longest_stem > length)
        return NULL;
    g_autofree char *longer = g_strdup_printf("%.*s_*", (int)length, text);
    return sources_ask(sources, (Pattern){PATTERN_GLOB, longer}, lookup->sees);
}

/* Mostly for the names that the binaries lack, which are all if there are none. */
static void ask_sources(const AskedFrame *asked)
{
    Sources *sources = asked->batch->witnesses.sources;
    const Lookup *lookup = asked->lookup;
    const Frame *frame = rule_frame(asked->rule->rule, asked->index);
    if (lookup->surroundings || frame_awaits_binaries(asked->rule, asked->index))
        asked->facts->source = sources_ask(sources, lookup->pattern, lookup->sees);
    if (lookup->surroundings)
        owners_ask_sources(sources, lookup->surroundings);
    if (name_rust_hash(lookup->pattern.text))
        asked->facts->hashed = sources_ask(sources, lookup->pattern, lookup->sees);
    if (asked->rule->is_proposed)
        asked->facts->longer = ask_about_longer_name(lookup, sources);
    if (asked->index > 0 && frame->kind == FRAME_FUN && frame[-1].kind == FRAME_FUN &&
        may_lose_call(asked->rule, asked->index))
        asked->facts->call =
            sources_ask_call(sources, frame_pattern(frame), frame_pattern(frame - 1));
}

static void ask_history(const AskedFrame *asked)
{
    if (asked->facts->source && !asked->rule->resolution->frames[asked->index].is_known)
        asked->facts->history = history_ask(asked->batch->witnesses.history, asked->lookup->pattern,
                                            asked->lookup->sees, asked->rule->rule->file);
}

static bool has_common_past(const Facts *facts, unsigned index)
{
    const HistoryAnswer *history = index < facts->rule->depth ? facts->frames[index].history : NULL;
    return history && history->commit && history->is_common;
}

/* Only the sources tell that what a stripped library exports is the project's. */
static void ask_as_neighbour(const AskedFrame *asked)
{
    unsigned index = asked->index;
    if ((index > 0 && has_common_past(asked->rule, index - 1)) ||
        has_common_past(asked->rule, index + 1))
        asked->facts->as_neighbour = sources_ask(asked->batch->witnesses.sources,
                                                 asked->lookup->pattern, asked->lookup->sees);
}

static void find_owner_and_gap(const AskedFrame *asked)
{
    Sources *sources = asked->batch->witnesses.sources;
    const Lookup *lookup = asked->lookup;
    char *const *roots = sources ? (char *const *)sources_roots(sources) : NULL;
    asked->facts->owner = lookup->surroundings
                              ? owner_of_missing_name(lookup, asked->facts->source, sources)
                              : owner_of_matches(&lookup->answer, asked->rule->scope, roots);
    if (lookup->answer.count == 0)
        asked->facts->gap = resolver_gap(asked->batch->resolver, lookup);
}

/* Rules that mean the same are told apart by their order. `seen` counts them. */
static char *rule_id(char *meaning, GHashTable *seen)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, meaning, -1);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, meaning)) + 1;
    g_hash_table_insert(seen, meaning, GUINT_TO_POINTER(count));
    return count > 1 ? g_strdup_printf("%.*s-%u", ID_DIGITS, digest, count)
                     : g_strndup(digest, ID_DIGITS);
}

/* What is known of the user's rules alone, and not of repairs: their file and other runs. */
static void add_file_facts(Batch *batch, Facts *const *all, const Evidence *evidence)
{
    const RuleFile *file = all[0]->rule->file;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < file->rules->len; i++) {
        Facts *facts = all[i];
        facts->id = rule_id(facts->meaning, seen);
        facts->earlier = evidence_earlier(evidence, facts->id);
        facts->elsewhere = evidence_elsewhere(evidence, facts->id, &facts->is_in_all_others);
    }
    g_hash_table_insert(batch->indexes, (void *)file, rule_index_new(all, file->rules->len));
}

static void read_meanings(Batch *batch)
{
    Facts *const *all = (Facts *const *)batch->facts->pdata;
    FOR_EACH (Facts, facts, batch->facts)
        facts->meaning = rule_meaning(facts->rule);
    for (unsigned i = 0; i < batch->facts->len && !batch->is_trial;
         i += all[i]->rule->file->rules->len)
        add_file_facts(batch, all + i, batch->witnesses.evidence);
}

/* Both are slow for many rules, and neither needs the other. */
static void (*const first_steps[])(Batch *batch) = {ask_binaries, read_meanings};

static void take_first_step(unsigned index, void *batch)
{
    first_steps[index](batch);
}

Batch *batch_gather(const GPtrArray *rules, const Witnesses *witnesses, bool is_trial)
{
    Batch *batch = g_new0(Batch, 1);
    batch->witnesses = *witnesses;
    batch->is_trial = is_trial;
    batch->facts = g_ptr_array_new_full(rules->len, facts_free);
    batch->files = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    batch->indexes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)rule_index_free);
    if (witnesses->logs)
        batch->replay =
            logs_replay(witnesses->logs, rules, is_trial ? BATCH_REPAIRS : BATCH_AUDITED);
    FOR_EACH (const Rule, rule, rules) {
        Facts *facts = g_new0(Facts, 1);
        facts->rule = rule;
        facts->is_proposed = is_trial;
        facts->frames = g_new0(FrameFacts, rule->frames->len);
        if (batch->replay)
            facts->logs = *log_replay_facts(batch->replay, batch->facts->len);
        g_ptr_array_add(batch->facts, facts);
    }
    unsigned jobs = witnesses->scope->request.jobs;
    parallel_for(G_N_ELEMENTS(first_steps), jobs, take_first_step, batch);
    FOR_EACH_VALUE (RuleIndex, index, batch->indexes)
        rule_index_find_covered(index, jobs);
    if (witnesses->sources) {
        ask_of_each_frame(batch, ask_sources);
        sources_run(witnesses->sources);
    }
    if (witnesses->history) {
        ask_of_each_frame(batch, ask_history);
        history_run(witnesses->history);
        ask_of_each_frame(batch, ask_as_neighbour);
        sources_run(witnesses->sources);
    }
    ask_of_each_frame(batch, find_owner_and_gap);
    return batch;
}
