/* What a missing function may be called now, and whether that is sure enough to apply. */
#include "gate.h"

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
        return glob_for_any_signature(near->symbol);
    GString *repair = g_string_new(missing->frame->pattern);
    return g_string_free(repair, g_string_replace(repair, missing->shape.stem, near->stem, 1) == 0);
}

static void offer(const Missing *missing, const Near *near, Finding *finding)
{
    /* A name that only the sources have cannot be tried. */
    HideGround ground = near->object ? ground_for_near(missing, near) : HIDE_NONE;
    g_autofree char *repair = with_stem_of(missing, near);
    if (repair)
        suggest_pattern(finding, missing->frame, repair, ground);
    if (repair && ground != HIDE_NONE) {
        reason_store(&finding->summary, REASON(REASON_NAME_IS_NOW, missing->shape.stem, near->stem,
                                               .object = near->object));
        return;
    }
    finding->is_mendable = true;
    bool do_witnesses_agree = finding->check == &check_likely_gone && missing->absence.object &&
                              missing->in_sources == SOURCES_LACK_IT;
    if (finding->check == &check_gone || do_witnesses_agree)
        finding_help(finding, REASON(REASON_IF_SAME_FUNCTION, near->stem));
}

static void note_nearest(Finding *finding, const Near *near)
{
    finding_note(finding, REASON(REASON_NEAREST, near->stem, .object = near->object));
}

const Near *moved_with_others(const Surroundings *surroundings, NearKind kind)
{
    const Near *moved = NULL;
    for (const Near *near = surroundings_near(surroundings, kind); near;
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

/* False if the binaries have nothing worth showing. */
static bool suggest_from_binaries(const Missing *missing, Finding *finding)
{
    const Surroundings *surroundings = missing->surroundings;
    const Near *near = surroundings_near(surroundings, NEAR_RESPELT);
    if (near) {
        const Near *rival = surroundings_next(surroundings, near);
        note_nearest(finding, near);
        if (rival)
            finding_note(finding, REASON(REASON_RIVAL, rival->stem, .object = rival->object));
        offer(missing, near, finding);
        return true;
    }
    if ((near = moved_with_others(surroundings, NEAR_RENAME))) {
        finding_note(finding, REASON(REASON_MOVED_ALIKE, near->stem, .count = near->moved_alike - 1,
                                     .object = near->object));
        offer(missing, near, finding);
        return true;
    }
    const Near *twin = surroundings_winner(surroundings, NEAR_TWIN);
    near = surroundings_near(surroundings, NEAR_RENAME);
    bool is_likely = near && (is_close(missing, near->stem, near->likeness) ||
                              near->moved_alike >= FEWEST_WITNESSES);
    if (!is_likely && twin &&
        (twin->object == missing->absence.object || missing->absence.kind == ABSENCE_UNPLACED)) {
        near = twin;
        is_likely = true;
    }
    if (is_likely || (near && missing->absence.kind <= ABSENCE_IN_DOUBT))
        note_nearest(finding, near);
    if (is_likely)
        offer(missing, near, finding);
    return is_likely;
}

static void suggest_from_sources(const Missing *missing, Finding *finding)
{
    const SourceNear *near = &missing->source->near;
    if (!near->name || !is_close(missing, near->name, near->likeness))
        return;
    finding_note(finding,
                 REASON(REASON_NEAREST_IN_SOURCES, near->name, near->place.path, near->place.line));
    offer(missing, &(Near){.symbol = near->name, .stem = near->name}, finding);
}

static void note_new_family(const Missing *missing, const Near *twin, Finding *finding)
{
    const Surroundings *surroundings = missing->surroundings;
    const char *c_joint = missing->shape.stem[strlen(surroundings->family)] == '_' ? "_" : "";
    const char *joint = missing->shape.is_scoped ? "::" : c_joint;
    g_autofree char *old = g_strconcat(surroundings->family, joint, NULL);
    g_autofree char *new = g_strconcat(surroundings->new_family, joint, NULL);
    reason_store(&finding->summary, REASON(REASON_FAMILY_IS_NOW, old, new, .object = twin->object));
}

void suggest_rename(const Missing *missing, Finding *finding)
{
    const Near *twin =
        missing->absence.kind == ABSENCE_RENAMED ? surroundings_twin(missing->surroundings) : NULL;
    if (twin) {
        finding_note(finding, REASON(REASON_DEFINES_TWIN, twin->stem, .object = twin->object));
        offer(missing, twin, finding);
        note_new_family(missing, twin, finding);
        finding_help(finding, REASON(REASON_NONE));
        reason_store(&finding->step, missing->absence.help);
    }
    if (missing->absence.kind == ABSENCE_RENAMED || missing->shape.is_open)
        return;
    /* A stripped library's exports are a poor guide to what its static functions are called. */
    if (missing->absence.kind == ABSENCE_STRIPPED || !suggest_from_binaries(missing, finding))
        suggest_from_sources(missing, finding);
}
