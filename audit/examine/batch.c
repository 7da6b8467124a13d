/* Asks each witness in turn, and keeps the answers as facts. */
#include "batch.h"

#include "audit/names.h"

#include <string.h>

static void facts_free(void *data)
{
    Facts *facts = data;
    if (facts->trial)
        g_ptr_array_unref(facts->trial->facts);
    g_free(facts->trial);
    g_free(facts->frames);
    g_free(facts->id);
    g_free(facts);
}

void batch_free(Batch *batch)
{
    g_ptr_array_unref(batch->facts);
    g_clear_pointer(&batch->replay, log_replay_free);
    g_free(batch->object_facts);
    links_free(batch->links);
    builds_free(batch->builds);
    resolver_free(batch->resolver);
    g_ptr_array_unref(batch->files);
    g_free(batch);
}

static void ask_binaries(Batch *batch, const Witnesses *witnesses, bool is_trial)
{
    ResolveSettings settings = witnesses->settings;
    settings.has_logs = witnesses->logs != NULL;
    if (is_trial)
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
        for (unsigned n = 0; n < facts->rule->depth; n++) {
            const Lookup *lookup = facts->resolution->frames[n].lookup;
            if (lookup && lookup->answer.count == 0)
                facts->frames[n].gap = resolver_gap(batch->resolver, lookup);
        }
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

static void ask_about_calls(Facts *facts, Sources *sources)
{
    for (unsigned n = 1; n < facts->rule->depth; n++) {
        const Frame *frame = rule_frame(facts->rule, n);
        if (frame->kind == FRAME_FUN && frame[-1].kind == FRAME_FUN && may_lose_call(facts, n))
            facts->frames[n].call =
                sources_ask_call(sources, frame_pattern(frame), frame_pattern(frame - 1));
    }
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

/* Only for the names that the binaries lack, which are all if there are none. */
static void ask_sources(const Batch *batch, Sources *sources)
{
    FOR_EACH (Facts, facts, batch->facts) {
        for (unsigned n = 0; n < facts->rule->depth; n++) {
            const Lookup *lookup = facts->resolution->frames[n].lookup;
            if (lookup && (lookup->surroundings || frame_awaits_binaries(facts, n)))
                facts->frames[n].source = sources_ask(sources, lookup->pattern, lookup->sees);
            if (lookup && lookup->surroundings)
                owners_ask_sources(sources, lookup->surroundings);
            if (lookup && name_rust_hash(lookup->pattern.text))
                facts->frames[n].hashed = sources_ask(sources, lookup->pattern, lookup->sees);
            if (lookup && facts->is_proposed)
                facts->frames[n].longer = ask_about_longer_name(lookup, sources);
        }
        ask_about_calls(facts, sources);
    }
    sources_run(sources);
}

static void ask_history(const Batch *batch, History *history)
{
    FOR_EACH (Facts, facts, batch->facts) {
        for (unsigned n = 0; n < facts->rule->depth; n++) {
            const FrameResolution *resolved = &facts->resolution->frames[n];
            FrameFacts *frame = &facts->frames[n];
            if (frame->source && !resolved->is_known)
                frame->history = history_ask(history, resolved->lookup->pattern,
                                             resolved->lookup->sees, facts->rule->file);
        }
    }
    history_run(history);
}

static bool has_common_past(const Facts *facts, unsigned index)
{
    const HistoryAnswer *history = index < facts->rule->depth ? facts->frames[index].history : NULL;
    return history && history->commit && history->is_common;
}

/* Only the sources tell that what a stripped library exports is the project's. */
static void ask_about_neighbours(const Batch *batch, Sources *sources)
{
    FOR_EACH (Facts, facts, batch->facts) {
        for (unsigned n = 0; n < facts->rule->depth; n++) {
            const Lookup *lookup = facts->resolution->frames[n].lookup;
            if (lookup &&
                ((n > 0 && has_common_past(facts, n - 1)) || has_common_past(facts, n + 1)))
                facts->frames[n].as_neighbour = sources_ask(sources, lookup->pattern, lookup->sees);
        }
    }
    sources_run(sources);
}

static void find_owners(const Batch *batch, Sources *sources)
{
    FOR_EACH (Facts, facts, batch->facts) {
        for (unsigned n = 0; n < facts->rule->depth; n++) {
            const Lookup *lookup = facts->resolution->frames[n].lookup;
            FrameFacts *frame = &facts->frames[n];
            if (lookup && lookup->surroundings)
                frame->owner = owner_of_missing_name(lookup, frame->source, sources);
            else if (lookup)
                frame->owner =
                    owner_of_matches(&lookup->answer, facts->scope,
                                     sources ? (char *const *)sources_roots(sources) : NULL);
        }
    }
}

Batch *batch_gather(const GPtrArray *rules, const Witnesses *witnesses, bool is_trial)
{
    Batch *batch = g_new0(Batch, 1);
    batch->facts = g_ptr_array_new_full(rules->len, facts_free);
    batch->files = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    if (witnesses->logs)
        batch->replay =
            logs_replay(witnesses->logs, rules, is_trial ? BATCH_REPAIRS : BATCH_AUDITED);
    for (unsigned i = 0; i < rules->len; i++) {
        Facts *facts = g_new0(Facts, 1);
        facts->rule = rules->pdata[i];
        facts->is_proposed = is_trial;
        facts->frames = g_new0(FrameFacts, facts->rule->frames->len);
        if (batch->replay)
            facts->logs = *log_replay_facts(batch->replay, i);
        g_ptr_array_add(batch->facts, facts);
    }
    ask_binaries(batch, witnesses, is_trial);
    if (witnesses->sources)
        ask_sources(batch, witnesses->sources);
    if (witnesses->history) {
        ask_history(batch, witnesses->history);
        ask_about_neighbours(batch, witnesses->sources);
    }
    find_owners(batch, witnesses->sources);
    return batch;
}
