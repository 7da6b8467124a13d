/* The gate's grounds for putting another name of a function or a library in a rule. */
#include "gate.h"

#include <string.h>

bool names_other_overload(const Frame *frame, const char *function)
{
    g_autofree char *old = pattern_without_anchors(frame->pattern);
    return (name_is_mangled(old) || strpbrk(old, "(<")) &&
           (names_relate(old, function).differences &
            (DIFFERS_IN_PARAMETERS | DIFFERS_IN_ARGUMENTS)) &&
           !names_differ_by_abi(old, function);
}

/* A release that stands before the .so is a choice, and no part of a soname. */
HideGround ground_for_unpinned_library(const Frame *frame, bool drops_version)
{
    return spells_out_library(frame->pattern, drops_version ? ".so." : ".so") ? HIDE_MOVED_LIBRARY
                                                                              : HIDE_NONE;
}

/*
 * The binaries show what else a star would fit, and whether a hash tells the instances of a generic
 * function apart. For a C name the sources will do.
 */
HideGround ground_for_unpinned_function(const Result *result, unsigned index, const char *pattern)
{
    const char *old = rule_frame(result->rule, index)->pattern;
    const SourceAnswer *source = frame_facts(result, index)->source;
    bool fits_longer_names = resolved_frame(result, index)->unpinned &&
                             g_str_has_suffix(pattern, "*") && !g_str_has_suffix(pattern, ".*");
    bool is_c_function = source && source->is_defined && !name_is_mangled(old);
    bool needs_binaries = name_rust_hash(old) || (fits_longer_names && !is_c_function);
    return needs_binaries && !facts_have_binaries(result->facts) ? HIDE_NONE : HIDE_RESPELLED;
}

/* An inlined function's bare name may be any class's, unless it is rare or has its caller. */
HideGround ground_for_shown_name(const Missing *missing, const char *shown)
{
    NameShape bare;
    name_shape_of_symbol(shown, &bare);
    bool has_caller =
        missing->index + 1 < missing->result->rule->depth && missing->frame[1].kind == FRAME_FUN;
    return !name_is_mangled(missing->frame->pattern) || name_is_distinctive(&bare, 0) || has_caller
               ? HIDE_RESPELLED
               : HIDE_NONE;
}

static HideGround ground_for_library(const Missing *missing, const Near *near)
{
    if (!sonames_agree(missing->frame->pattern, near->object->name))
        return HIDE_NONE;
    bool is_named_so = near->kind == NEAR_LIBRARY && strstr(near->symbol, near->stem);
    return is_named_so ? HIDE_MOVED_LIBRARY : HIDE_SLIP;
}

/* Could the old function have met another fate than a new name? */
static bool has_other_explanation(const Missing *missing)
{
    bool may_be_inlined_wrapper = frame_link(missing->result, missing->index)->is_bridged;
    return may_be_inlined_wrapper || missing->source->maker.path ||
           missing->surroundings->is_search_cut || missing->absence.kind > ABSENCE_IN_DOUBT;
}

/* A further word, as read_async has, makes another function unless others gained it too. */
static HideGround ground_for_new_name(const Missing *missing, const Near *near)
{
    const Surroundings *surroundings = missing->surroundings;
    bool is_respelt = near->kind == NEAR_RESPELT;
    if (has_other_explanation(missing) || (is_respelt && surroundings_next(surroundings, near)))
        return HIDE_NONE;
    if (is_respelt && names_relate(missing->shape.stem, near->stem).kind >= NAMES_RESPELLED)
        return HIDE_RESPELLED;
    return near == moved_with_others(surroundings, near->kind) ? HIDE_RENAMED : HIDE_NONE;
}

HideGround ground_for_near(const Missing *missing, const Near *near)
{
    switch (near->kind) {
    case NEAR_LIBRARY:
    case NEAR_PACKAGE:
        return ground_for_library(missing, near);
    case NEAR_VARIANT:
        return names_other_overload(missing->frame, near->symbol) ? HIDE_NONE : HIDE_RESPELLED;
    case NEAR_TWIN:
        return missing->absence.kind == ABSENCE_RENAMED ? HIDE_RENAMED : HIDE_NONE;
    default:
        return ground_for_new_name(missing, near);
    }
}

HideGround ground_for_committed_name(const Missing *missing)
{
    return missing->history->has_namesake ? HIDE_NONE : HIDE_COMMITTED;
}
