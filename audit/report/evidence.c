/* What each witness saw of a rule, whatever the judge made of it. */
#include "wording.h"

enum {
    KEPT_MATCHES = 6,
    FEW = 3,
    MANY = 12,
};

G_GNUC_PRINTF(2, 3)
static void add_line(GPtrArray *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(lines, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void describe_matches(GPtrArray *lines, const char *label, const Answer *answer,
                             unsigned most)
{
    static const char *const kinds[] = {[HIT_MODULE] = "object",
                                        [HIT_FUNCTION] = "function",
                                        [HIT_INLINED] = "inlined function",
                                        [HIT_SOURCE] = "source file",
                                        [HIT_GLOBAL] = "variable",
                                        [HIT_RECORD] = "recorded name",
                                        [HIT_RUNTIME] = "runtime frame",
                                        [HIT_IMPORT] = "import",
                                        [HIT_SHADOWED] = "unusable name"};
    static const char *const fits[] = {"", " by the inside of a word", " by the end of a word",
                                       " by a directory", " by a directory"};
    FOR_EACH (const HitGroup, group, answer->groups) {
        g_autofree char *hits = group_description(group, most);
        add_line(lines, "%s matches %u %s%s%s: %s", label, group->count, kinds[group->kind],
                 plural(group->count), fits[group->fit], hits);
    }
}

GPtrArray *rule_matches(const Facts *facts)
{
    GPtrArray *matches = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < facts->rule->depth; i++) {
        g_autoptr(GPtrArray) groups = facts_counted_groups(facts, i);
        FOR_EACH (const HitGroup, group, groups) {
            unsigned count = facts->rule->depth == 1 ? group->examples->len : 1;
            for (unsigned k = 0; k < count && matches->len < KEPT_MATCHES; k++) {
                const Hit *hit = &g_array_index(group->examples, Hit, k);
                g_ptr_array_add(matches, group->kind == HIT_MODULE
                                             ? g_strdup(hit->object->name)
                                             : hit_description(hit, group->kind));
            }
        }
    }
    return matches;
}

GPtrArray *rule_used_in(const Facts *facts)
{
    GPtrArray *paths = g_ptr_array_new();
    FOR_EACH (const JobUses, uses, facts->logs.used_in)
        g_ptr_array_add(paths, (void *)uses->job->path);
    return paths;
}

static void describe_absence(const Report *report, GPtrArray *lines, const char *label,
                             const Lookup *lookup)
{
    static const char *const kinds[] = {"another form",   "another spelling", "with another prefix",
                                        "a similar name", "the same library", "a similar library"};
    unsigned objects = report->scope->objects->len;
    add_line(lines, "%s matches no %s in %u object%s", label, sees_description(lookup->sees),
             objects, plural(objects));
    const Surroundings *surroundings = lookup->surroundings;
    if (!surroundings)
        return;
    FOR_EACH (const Provider, provider, surroundings->providers)
        add_line(lines, "%s has %u function%s with the prefix %s", provider->object->real_path,
                 provider->members, plural(provider->members), surroundings->family);
    if (!surroundings->providers && surroundings->family)
        add_line(lines, "the prefix %s points to no single audited library", surroundings->family);
    FOR_EACH (const Near, near, surroundings->near)
        add_line(lines, "%s: %s in %s", kinds[near->kind], near->symbol, near->object->name);
}

static void describe_source(GPtrArray *lines, const char *label, const SourceAnswer *source)
{
    if (source->presence == SOURCE_NOT_THERE)
        add_line(lines, "%s is in no source file; the sources define %u function%s of its prefix",
                 label, source->members, plural(source->members));
    if (source->presence != SOURCE_FOUND)
        return;
    g_autofree char *place = source_place_text(source);
    add_line(lines, "%s is in the sources at %s", label, place);
}

static void describe_owner(GPtrArray *lines, const char *label, const Owner *owner)
{
    if (owner->origin == ORIGIN_OWN)
        add_line(lines, "%s is the project's own", label);
    else if (owner->origin != ORIGIN_UNKNOWN)
        add_line(lines, "%s belongs to %s", label, owner->name);
}

static void describe_link(GPtrArray *lines, const char *label, const FrameLink *resolved)
{
    if (resolved->link == LINK_CAN)
        add_line(lines, "%s can call the frame above it", label);
    else if (resolved->link == LINK_CANNOT)
        add_line(lines, "%s cannot call the frame above it", label);
    else if (resolved->calls->doubt)
        add_line(lines, "not all that %s calls is known: %s", label, resolved->calls->doubt);
}

static void describe_sites(GPtrArray *lines, const GArray *groups)
{
    unsigned total = 0;
    FOR_EACH (const SiteGroup, group, groups)
        total += group->count;
    add_line(lines, "it covers at least %u allocation site%s, in %u object%s", total, plural(total),
             groups->len, plural(groups->len));
    FOR_EACH (const SiteGroup, group, groups) {
        g_autofree char *examples =
            words_listed(group->examples, KEPT_MATCHES, group->examples->len);
        add_line(lines, "%6u in %s: %s", group->count, group->object->name, examples);
    }
}

GPtrArray *rule_evidence(const Report *report, const Facts *facts)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const Rule *rule = facts->rule;
    bool is_focus = report->witnesses.settings.focus == rule;
    for (unsigned i = 0; i < rule->depth && facts_have_binaries(facts); i++) {
        const Lookup *lookup = facts->resolution->frames[i].lookup;
        if (!lookup)
            continue;
        g_autofree char *label = rule_file_slice(rule->file, rule_frame(rule, i)->line);
        describe_matches(lines, label, &lookup->answer, is_focus ? MANY : FEW);
        if (lookup->answer.count == 0)
            describe_absence(report, lines, label, lookup);
        if (facts->frames[i].source)
            describe_source(lines, label, facts->frames[i].source);
        if (is_focus)
            describe_owner(lines, label, &facts->frames[i].owner);
        if (facts->links->frames[i].calls)
            describe_link(lines, label, &facts->links->frames[i]);
    }
    if (rule->unchecked)
        add_line(lines, "it is not checked: %s", rule->unchecked);
    if (is_focus && report->sites)
        describe_sites(lines, report->sites);
    if (facts->elsewhere)
        add_line(lines, "it is %s in %s", verdict_id(facts->elsewhere->verdict),
                 facts->elsewhere->report);
    if (facts->logs.reports > 0)
        add_line(lines, "it matches %" G_GUINT64_FORMAT " logged report%s", facts->logs.reports,
                 plural(facts->logs.reports));
    if (facts->logs.may_match_more)
        add_line(lines, "the logs show too little of some reports to tell whether it matches them");
    if (has_uses(facts))
        add_line(lines, "the logs show %" G_GUINT64_FORMAT " use%s", facts->logs.uses,
                 plural(facts->logs.uses));
    return lines;
}
