/* Judges a name that nothing matches, by the object that would hold it and by the sources. */
#include "gate.h"

static const char REASON_NO_MATCH[] = "{no match}; {cause}";
static const char REASON_MAY_BE_IN_DAMAGED[] =
    "it may be in {path}, which could not be read in full";
static const char REASON_REINSTALL[] = "reinstall {path}, or leave it out of --libs";
static const char REASON_MAY_BE_IN_LACKING[] = "it may be in {name}, which was not found";
static const char REASON_MAY_BE_DEVICE_CODE[] =
    "it may be in the GPU code of {object}, which is compressed or not compiled yet";
static const char REASON_UNPACK_DEVICE_CODE[] =
    "keep the entry if the sources have the name; a build of {object} with uncompressed HIP code "
    "would tell";
static const char REASON_MAY_BE_FETCHED[] =
    "DEBUGINFOD_URLS is set, so the runtime may fetch debug files that show the name";
static const char REASON_GIVE_DEBUGINFOD[] =
    "give --debuginfod to fetch them too, or unset DEBUGINFOD_URLS";
static const char REASON_FOR_ANOTHER_BUILD[] =
    "audit a build that compiles the rule's {name}, and delete the rule if it is stale there";
static const char REASON_ADD_HOLDER[] =
    "add the program or library that has '{name}' with --bin or --libs";
static const char REASON_IN_SOURCE[] = "{no match} in this build; the sources have it at {aside}";
static const char REASON_SOURCES_STILL_HAVE[] = "the sources have it";
static const char REASON_SOURCES_HAVE[] = "the sources have it at {source}";
static const char REASON_SOURCE_PLACE[] = "{source}";
static const char REASON_GONE_FROM_SOURCES[] = "it is not in the sources either";
static const char REASON_GONE_FROM_BOTH[] = "{name} is gone from the sources, and from {object}";
static const char REASON_SOURCES_LACK[] =
    "the sources define {count} function{s} with the prefix {name}, but not this one";
static const char REASON_ADD_ITS_BINARY[] =
    "build the program or library that had it with -g, and add it with --bin or --libs";
static const char REASON_GONE_OR_UNBUILT[] =
    "it is gone from {object}, or another configuration has it";
static const char REASON_SOURCES_MAY_MAKE[] =
    "a macro or a generator could make the name, at {name}:{count}";
static const char REASON_LOOK_AT_MAKER[] =
    "delete the rule, unless some build still makes the name with a macro or a generator";
static const char REASON_SOURCE_UNREAD[] =
    "the sources may have it in {name}, which could not be read";

/* clang-format off */
static const Check *const table[SOURCES_SHOW_COUNT][ABSENCE_KINDS] = {
    /* The binaries:         proven              in doubt            stripped            renamed             unplaced */
    [SOURCES_HAVE_IT]     = {&check_in_source,   &check_in_source,   &check_in_source,   &check_in_source,   &check_in_source},
    [SOURCES_LACK_IT]     = {&check_gone,        &check_likely_gone, &check_likely_gone, &check_likely_gone, &check_likely_gone},
    [SOURCES_MAY_MAKE_IT] = {&check_likely_gone, &check_likely_gone, &check_likely_gone, &check_likely_gone, &check_likely_gone},
    [SOURCES_IN_DOUBT]    = {&check_likely_gone, &check_likely_gone, &check_hidden,      &check_likely_gone, &check_absent},
    [SOURCES_NOT_WHOLE]   = {&check_likely_gone, &check_likely_gone, &check_hidden,      &check_likely_gone, &check_absent},
    [SOURCES_SILENT]      = {&check_gone,        &check_likely_gone, &check_hidden,      &check_likely_gone, &check_absent},
};
/* clang-format on */

/* Why a rule may go whose name is gone by that table. With --complete the sources do no more. */
static const DropGround claims[SOURCES_SHOW_COUNT] = {
    [SOURCES_LACK_IT] = DROP_OWN_NAME_GONE, [SOURCES_SILENT] = DROP_COMPLETE};

static SourcesShow sources_show(const Missing *missing, const Owner *owner)
{
    const SourceAnswer *source = missing->source;
    if (source->presence == SOURCE_FOUND)
        return SOURCES_HAVE_IT;
    if (missing->history->fate == FATE_MOVED_OUT)
        return SOURCES_SILENT;
    if (missing->history->fate == FATE_GENERATED)
        return SOURCES_IN_DOUBT;
    if (source->presence == SOURCE_NOT_THERE && owner->origin == ORIGIN_OWN)
        return source->maker.path ? SOURCES_MAY_MAKE_IT : SOURCES_LACK_IT;
    if (source->maker.path)
        return SOURCES_IN_DOUBT;
    return source->unreadable ? SOURCES_NOT_WHOLE : SOURCES_SILENT;
}

Finding *missing_finding(const Missing *missing, const Check *check, Reason reason)
{
    Finding *finding = frame_finding(missing->result, check, missing->index, reason);
    if (missing->result->policy->complete && check != &check_unreadable) {
        finding->level = LEVEL_ERROR;
        finding->verdict = VERDICT_STALE;
    }
    if (check == &check_gone || check == &check_moved)
        finding->drop = ground_to_drop(missing->result, missing->index, DROP_COMPLETE);
    return finding;
}

Finding *missing_because(const Missing *missing, const Check *check, Reason cause)
{
    Finding *finding = missing_finding(missing, check, REASON(REASON_NO_MATCH));
    finding_cause(finding, cause);
    return finding;
}

/* What could not be read, or with --complete was not found, may hold any name. */
static Finding *judge_unreadable(const Missing *missing)
{
    const Result *result = missing->result;
    const Object *damaged = frame_facts(result, missing->index)->gap;
    const Object *packed = missing->lookup->answer.packed_device_code;
    const GArray *lacking = result->facts->scope->missing;
    Finding *finding = NULL;
    if (damaged) {
        finding = missing_because(missing, &check_unreadable,
                                  REASON(REASON_MAY_BE_IN_DAMAGED, .object = damaged));
        finding_note(finding, REASON(REASON_AS_GIVEN, damaged->trouble));
        finding_help(finding, REASON(REASON_REINSTALL, .object = damaged));
    } else if (result->policy->complete && lacking->len > 0) {
        const MissingLibrary *library = &g_array_index(lacking, MissingLibrary, 0);
        finding = missing_because(missing, &check_unreadable,
                                  REASON(REASON_MAY_BE_IN_LACKING, library->name));
        finding_note(finding,
                     REASON(REASON_NEEDED_BY, library->name, .object = library->needed_by));
        finding_help(finding, REASON(REASON_ADD_ITS_DIRECTORY, library->name));
    } else if (packed) {
        finding = missing_because(missing, &check_unreadable,
                                  REASON(REASON_MAY_BE_DEVICE_CODE, .object = packed));
        finding_help(finding, REASON(REASON_UNPACK_DEVICE_CODE, .object = packed));
    }
    return finding;
}

/* What the sources say; none if they are silent. */
static Reason sources_say(const Missing *missing)
{
    const SourceAnswer *source = missing->source;
    switch (missing->in_sources) {
    case SOURCES_HAVE_IT:
        return REASON(REASON_SOURCES_HAVE, .source = source);
    case SOURCES_LACK_IT:
        return REASON(REASON_SOURCES_LACK, source->family, .count = source->members);
    case SOURCES_SILENT:
        return REASON(REASON_NONE);
    case SOURCES_NOT_WHOLE:
        return REASON(REASON_SOURCE_UNREAD, source->unreadable);
    default:
        return REASON(REASON_SOURCES_MAY_MAKE, source->maker.path, .count = source->maker.line);
    }
}

static Finding *report_in_source(const Missing *missing)
{
    Finding *finding = missing_finding(missing, &check_in_source, REASON(REASON_IN_SOURCE));
    finding_cause(finding, REASON(REASON_SOURCES_STILL_HAVE));
    reason_store(&finding->aside, REASON(REASON_SOURCE_PLACE, .source = missing->source));
    return finding;
}

/* The sources have made the finding graver than the binaries alone would, or milder. */
static Finding *report_by_sources(const Missing *missing)
{
    const Absence *absence = &missing->absence;
    const SourceAnswer *source = missing->source;
    bool is_graver = absence->kind != ABSENCE_PROVEN;
    Finding *finding =
        missing_because(missing, &check_likely_gone,
                        is_graver ? REASON(REASON_GONE_FROM_SOURCES)
                                  : REASON(REASON_GONE_OR_UNBUILT, .object = absence->object));
    finding->exceeds_binaries = is_graver;
    if (absence->kind == ABSENCE_STRIPPED)
        finding_note(finding, absence->cause);
    if (absence->kind == ABSENCE_STRIPPED && missing->in_sources == SOURCES_LACK_IT)
        reason_store(&finding->step, REASON(REASON_GET_DWARF, .object = absence->object));
    if (source->maker.path)
        finding_help(finding, REASON(REASON_LOOK_AT_MAKER));
    else if (missing->in_sources == SOURCES_NOT_WHOLE)
        finding_help(finding, REASON(REASON_MAKE_READABLE, source->unreadable));
    else
        finding_help(finding, absence->object
                                  ? REASON(REASON_DELETE_OR_PROVE, .object = absence->object)
                                  : REASON(REASON_ADD_ITS_BINARY));
    return finding;
}

static Finding *report_by_binaries(const Missing *missing, const Check *check)
{
    const Absence *absence = &missing->absence;
    Finding *finding = missing_because(missing, check, absence->cause);
    finding_note(finding, absence->note);
    bool do_sources_agree =
        absence->kind == ABSENCE_IN_DOUBT && missing->in_sources == SOURCES_LACK_IT;
    finding_help(finding, do_sources_agree ? REASON(REASON_DELETE_UNLESS_OLD) : absence->help);
    if (absence->kind == ABSENCE_UNPLACED && !missing->result->policy->complete)
        reason_store(&finding->step, REASON(REASON_ADD_HOLDER, missing->frame->pattern));
    return finding;
}

/* Valgrind and llvm-symbolizer fetch debug files unasked, and may see what this audit cannot. */
static void allow_for_fetching(const Missing *missing, Finding *finding)
{
    const Absence *absence = &missing->absence;
    const Scope *scope = missing->result->facts->scope;
    bool may_see_more =
        absence->object
            ? object_may_get_debug_file(scope, absence->stripped_client ?: absence->object)
            : scope->may_fetch_debug_files && absence->kind == ABSENCE_UNPLACED &&
                  missing_names_code(missing);
    if (!may_see_more || absence->kind == ABSENCE_PROVEN)
        return;
    finding->verdict = VERDICT_UNKNOWN;
    finding->level = finding->check->level;
    if (finding->check == &check_in_source)
        return;
    finding_note(finding, REASON(REASON_MAY_BE_FETCHED));
    finding_help(finding, REASON(REASON_GIVE_DEBUGINFOD));
    reason_clear(&finding->step);
}

static Finding *report_absence(const Missing *missing, const Check *check, const Check *by_binaries)
{
    const Absence *absence = &missing->absence;
    Finding *finding =
        check == by_binaries ? report_by_binaries(missing, check) : report_by_sources(missing);
    finding_note(finding, absence->basis);
    finding_note(finding, sources_say(missing));
    if (missing->in_sources == SOURCES_HAVE_IT)
        finding_help(finding, REASON(REASON_DROP_COMPLETE));
    else if (!missing->history->commit)
        suggest_rename(missing, finding);
    if (check == &check_gone)
        finding->drop =
            ground_to_drop(missing->result, missing->index, claims[missing->in_sources]);
    bool has_stem = missing->shape.length && !missing->shape.is_open;
    if (finding->drop == DROP_OWN_NAME_GONE && !finding->suggestion)
        reason_store(&finding->summary,
                     REASON(REASON_GONE_FROM_BOTH,
                            has_stem ? missing->shape.stem : missing->frame->pattern,
                            .object = absence->object));
    return finding;
}

static Finding *judge_by_table(const Missing *missing)
{
    const Check *by_binaries = table[SOURCES_SILENT][missing->absence.kind];
    const Check *check = missing->result->policy->complete
                             ? by_binaries
                             : table[missing->in_sources][missing->absence.kind];
    Finding *finding = check == &check_in_source ? report_in_source(missing)
                                                 : report_absence(missing, check, by_binaries);
    finding->is_stale_in_binaries = by_binaries->verdict == VERDICT_STALE;
    note_history(missing, finding);
    allow_for_fetching(missing, finding);
    return finding;
}

static Finding *judge_frame(const Missing *missing)
{
    static Finding *(*const before_table[])(const Missing *) = {
        judge_unreadable,     judge_shadowed, judge_moved_library,
        judge_old_glibc_file, judge_variant,  judge_by_history};
    Finding *finding = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(before_table) && !finding; i++)
        finding = before_table[i](missing);
    if (finding)
        finding->is_stale_in_binaries =
            finding->check->verdict == VERDICT_STALE && !finding->exceeds_binaries;
    else
        finding = judge_by_table(missing);
    bool is_sure = finding->check->verdict == VERDICT_STALE && finding->verdict == VERDICT_STALE;
    if (is_sure && finding->hide == HIDE_NONE && !finding->exceeds_binaries &&
        frame_link(missing->result, missing->index)->is_bridged)
        suggest_dropping(finding, missing->result, missing->index);
    return finding;
}

static bool is_doubt(const Finding *finding)
{
    return finding->check->verdict != VERDICT_STALE;
}

/* One name that nothing vouches for leaves the rule in doubt, whatever the others are. */
static bool outweighs(const Finding *doubt, const Finding *other)
{
    return doubt->verdict != other->verdict
               ? doubt->verdict > other->verdict
               : other->check == &check_in_source && doubt->check != &check_in_source;
}

/* Of the frames that are only in doubt one is named, and none beside a stale one. */
static void drop_lesser_doubts(GPtrArray *findings)
{
    Finding *doubt = NULL;
    bool has_stale = false, is_stale_in_binaries = false;
    FOR_EACH (Finding, finding, findings) {
        has_stale |= !is_doubt(finding);
        is_stale_in_binaries |= finding->is_stale_in_binaries;
        if (is_doubt(finding) && (!doubt || outweighs(finding, doubt)))
            doubt = finding;
    }
    if (doubt)
        doubt->is_stale_in_binaries = is_stale_in_binaries;
    for (unsigned i = findings->len; i-- > 0;)
        if (is_doubt(findings->pdata[i]) && (has_stale || findings->pdata[i] != doubt))
            finding_free(g_ptr_array_steal_index(findings, i));
}

void check_missing_frames(Result *result)
{
    static const SourceAnswer no_sources;
    for (unsigned i = 0; i < result->rule->depth; i++) {
        const Lookup *lookup = resolved_frame(result, i)->lookup;
        const FrameFacts *facts = frame_facts(result, i);
        if (!lookup || !(lookup->surroundings || facts->history) || frame_is_dead(result, i))
            continue;
        Missing missing = {.result = result,
                           .index = i,
                           .frame = rule_frame(result->rule, i),
                           .lookup = lookup,
                           .surroundings = lookup->surroundings,
                           .source = facts->source ?: &no_sources,
                           .history = history_of_frame(result, i)};
        missing.in_sources = sources_show(&missing, &facts->owner);
        lookup_shape(lookup, &missing.shape);
        missing.absence =
            lookup->surroundings ? find_absence(&missing) : (Absence){ABSENCE_UNPLACED};
        Finding *finding =
            lookup->surroundings ? judge_frame(&missing) : judge_by_history(&missing);
        if (finding && finding->verdict == VERDICT_STALE && result->rule->condition)
            finding_help(finding, REASON(REASON_FOR_ANOTHER_BUILD, result->rule->condition));
    }
    drop_lesser_doubts(result->findings);
}

void heed_sources(Result *result)
{
    unsigned missing = 0, found = 0;
    for (unsigned i = 0; i < result->rule->depth; i++) {
        const Lookup *lookup = resolved_frame(result, i)->lookup;
        missing += (lookup && lookup->surroundings) || frame_awaits_binaries(result->facts, i);
        found += source_has_it(frame_facts(result, i)->source);
    }
    result->is_needed |= missing > 0 && found == missing && !result->policy->complete &&
                         result->verdict < VERDICT_STALE;
}
