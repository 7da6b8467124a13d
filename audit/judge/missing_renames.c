/* What a missing function may be called now, and whether that is sure enough to apply. */
#include "missing.h"

#include <string.h>

static const char REASON_NEAREST[] = "the nearest name is {name} in {object}";
static const char REASON_RIVAL[] = "{name} in {object} fits as well";
static const char REASON_NEAREST_IN_SOURCES[] =
    "the nearest name in the sources is {name}, at {other}:{count}";
static const char REASON_MOVED_ALIKE[] =
    "{object} has {name}, and the names of {count} other rules changed in the same way";
static const char REASON_IF_SAME_FUNCTION[] =
    "if {name} is its new name, write that; if not, delete the rule. A logged report of the fault "
    "(--log) would tell";
static const char REASON_NAME_IS_NOW[] = "{name} is called {other} in {object}";
static const char REASON_FAMILY_IS_NOW[] = "{name}* is {other}* in {object}";
static const char REASON_DEFINES_TWIN[] = "{object} defines {name}";

enum {
    FEWEST_WITNESSES = 3,    /* names that moved alike; two do so by chance in any large library */
    LEAST_TWIN_PERCENT = 10, /* of a family's missing names; among hundreds, three do too */
    CLEAR_LIKENESS = 70,     /* above it, a reader would want to look before deleting the rule */
};

bool family_has_moved(const Missing *missing)
{
    const Surroundings *surroundings = missing->surroundings;
    return surroundings->new_family && surroundings->twins >= FEWEST_WITNESSES &&
           surroundings->twins * 100 >= surroundings->missing_names * LEAST_TWIN_PERCENT &&
           !name_has_common_family(&missing->shape);
}

/* The pattern, with the near name in the place of its own; NULL if it cannot be. */
static char *with_stem_of(const Missing *missing, const Near *near)
{
    if (missing->lookup->pattern.syntax == PATTERN_GLOB && name_is_mangled(near->symbol))
        return any_signature(near);
    GString *repair = g_string_new(missing->frame->pattern);
    return g_string_free(repair, g_string_replace(repair, missing->shape.stem, near->stem, 1) == 0);
}

static void offer(const Missing *missing, const Absence *absence, const Near *near,
                  HideGround ground, Finding *finding)
{
    g_autofree char *repair = with_stem_of(missing, near);
    if (repair)
        finding_suggest_pattern(finding, missing->frame, repair, ground);
    if (repair && ground != HIDE_NONE) {
        reason_store(&finding->summary, REASON(REASON_NAME_IS_NOW, missing->shape.stem, near->stem,
                                               .object = near->object));
        return;
    }
    finding->is_mendable = true;
    bool do_witnesses_agree = finding->check == &check_likely_gone && absence->object &&
                              missing->in_sources == SOURCES_LACK_IT;
    if (finding->check == &check_gone || do_witnesses_agree)
        finding_help(finding, REASON(REASON_IF_SAME_FUNCTION, near->stem));
}

static void note_nearest(Finding *finding, const Near *near)
{
    finding_note(finding, REASON(REASON_NEAREST, near->stem, .object = near->object));
}

/* The one near name that others of the family have moved to alike; NULL if not just one. */
static const Near *moved_with_others(const Surroundings *surroundings)
{
    const Near *moved = NULL;
    for (const Near *near = surroundings_near(surroundings, NEAR_RENAME); near;
         near = surroundings_next(surroundings, near)) {
        if (near->moved_alike < FEWEST_WITNESSES)
            continue;
        if (moved)
            return NULL;
        moved = near;
    }
    return moved;
}

static bool is_close(const Missing *missing, const char *stem, unsigned likeness)
{
    return likeness > CLEAR_LIKENESS || g_str_has_prefix(stem, missing->shape.stem) ||
           g_str_has_prefix(missing->shape.stem, stem) ||
           names_are_alike(missing->shape.stem, stem);
}

/* A name with a further word, as read_async has, is another function unless others gained it too.
 */
static HideGround ground_for_alike(const Missing *missing, const Near *near)
{
    if (names_relate(missing->shape.stem, near->stem).kind >= NAMES_RESPELLED)
        return HIDE_RESPELLED;
    return near->moved_alike >= FEWEST_WITNESSES ? HIDE_RENAMED : HIDE_NONE;
}

/* False if the binaries have nothing worth showing. */
static bool suggest_from_binaries(const Missing *missing, const Absence *absence, Finding *finding)
{
    const Surroundings *surroundings = missing->surroundings;
    /* It may have been a wrapper, if the frames around it now call each other; or a macro may make
     * it in another build. */
    bool may_apply = !frame_link(missing->result, missing->index)->is_bridged &&
                     !missing->source->maker.path && !surroundings->is_search_cut &&
                     absence->kind <= ABSENCE_IN_DOUBT;
    const Near *near = surroundings_near(surroundings, NEAR_RESPELT);
    if (near) {
        const Near *rival = surroundings_next(surroundings, near);
        note_nearest(finding, near);
        if (rival)
            finding_note(finding, REASON(REASON_RIVAL, rival->stem, .object = rival->object));
        offer(missing, absence, near,
              may_apply && !rival ? ground_for_alike(missing, near) : HIDE_NONE, finding);
        return true;
    }
    if ((near = moved_with_others(surroundings))) {
        finding_note(finding, REASON(REASON_MOVED_ALIKE, near->stem, .count = near->moved_alike - 1,
                                     .object = near->object));
        offer(missing, absence, near, may_apply ? HIDE_RENAMED : HIDE_NONE, finding);
        return true;
    }
    const Near *twin = surroundings_winner(surroundings, NEAR_TWIN);
    near = surroundings_near(surroundings, NEAR_RENAME);
    bool is_likely = near && (is_close(missing, near->stem, near->likeness) ||
                              near->moved_alike >= FEWEST_WITNESSES);
    if (!is_likely && twin &&
        (twin->object == absence->object || absence->kind == ABSENCE_UNPLACED)) {
        near = twin;
        is_likely = true;
    }
    if (is_likely || (near && absence->kind <= ABSENCE_IN_DOUBT))
        note_nearest(finding, near);
    if (is_likely)
        offer(missing, absence, near, HIDE_NONE, finding);
    return is_likely;
}

/* No binary here has such a name, so a rule for it cannot be tried, and is only shown. */
static void suggest_from_sources(const Missing *missing, const Absence *absence, Finding *finding)
{
    const GArray *all = missing->source->near;
    const SourceNear *near = all && all->len > 0 ? &g_array_index(all, SourceNear, 0) : NULL;
    if (!near || !is_close(missing, near->name, near->likeness))
        return;
    finding_note(finding,
                 REASON(REASON_NEAREST_IN_SOURCES, near->name, near->place.path, near->place.line));
    offer(missing, absence, &(Near){.symbol = near->name, .stem = near->name}, HIDE_NONE, finding);
}

static void note_new_family(const Missing *missing, const Near *twin, Finding *finding)
{
    const Surroundings *surroundings = missing->surroundings;
    const char *joint = missing->shape.is_scoped                                   ? "::"
                        : missing->shape.stem[strlen(surroundings->family)] == '_' ? "_"
                                                                                   : "";
    g_autofree char *old = g_strconcat(surroundings->family, joint, NULL);
    g_autofree char *new = g_strconcat(surroundings->new_family, joint, NULL);
    reason_store(&finding->summary, REASON(REASON_FAMILY_IS_NOW, old, new, .object = twin->object));
}

void suggest_rename(const Missing *missing, const Absence *absence, Finding *finding)
{
    const Near *twin =
        absence->kind == ABSENCE_RENAMED ? surroundings_twin(missing->surroundings) : NULL;
    if (twin) {
        finding_note(finding, REASON(REASON_DEFINES_TWIN, twin->stem, .object = twin->object));
        offer(missing, absence, twin, HIDE_RENAMED, finding);
        note_new_family(missing, twin, finding);
        finding_help(finding, REASON(REASON_NONE));
        reason_store(&finding->step, absence->help);
    }
    if (absence->kind == ABSENCE_RENAMED || missing->shape.is_open)
        return;
    /* A stripped library's exports are a poor guide to what its static functions are called. */
    if (absence->kind == ABSENCE_STRIPPED || !suggest_from_binaries(missing, absence, finding))
        suggest_from_sources(missing, absence, finding);
}
