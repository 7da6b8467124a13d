/* Rules that hide reports which they were not written for. */
#include "common.h"

#include <string.h>

static const char REASON_HIDES_KNOWN[] = "'{pattern}' hides {name}";
static const char REASON_MATCHES_KNOWN[] = "it matches {name}";
static const char REASON_ONE_OBJECT_CALLS[] = "1 audited object calls {name}";
static const char REASON_OBJECTS_CALL[] = "{count} audited objects call {name}";
static const char REASON_ALSO_MATCHES[] = "it also matches {hits}";
static const char REASON_NAME_THE_CALLED[] =
    "name the function that is at fault, rather than the one that calls it";
static const char REASON_ADD_THE_CREATOR[] =
    "go on to the frame of the function that starts the thread";
static const char REASON_NAME_THE_FAULT[] =
    "name the function that is at fault; --why lists what the rule covers";
static const char REASON_HIDES_PROGRAM[] =
    "'{pattern}' hides every report that has a frame in the program {object}";
static const char REASON_HIDES_BELOW[] =
    "'{pattern}' hides every report in all that was {name} below that directory";
static const char REASON_WHOLE_PATHS[] =
    "a pattern is compared with whole paths, their directories too";
static const char REASON_MATCHES[] = "it matches {hits}";
static const char REASON_NAME_A_FILE[] = "name a function, or a library by its file: libfoo.so";
static const char REASON_TWO_LIBRARIES[] =
    "'{pattern}' matches {count} libraries, and TSan kills a process that loads two";
static const char REASON_MATCHES_LIBRARIES[] = "it matches {names}";
static const char REASON_ONE_RULE_EACH[] = "write one rule for each library, with its whole name";
static const char REASON_ACCIDENT[] = "'{pattern}' also matches unrelated code by accident";
static const char REASON_FOREIGN_SOURCE[] =
    "it names a library, but also matches the source file {name} of {object}";
static const char REASON_MID_WORD[] = "it matches in the middle of a word in {hits}";
static const char REASON_ANCHOR_IT[] = "anchor it with '^', or write more of the name";
static const char REASON_HIDES_WRAPPED[] = "'{pattern}' hides every leak that comes through it, if "
                                           "it is the allocator that it seems to be";
static const char REASON_NAME_THE_CALLER[] = "name the function that calls it";
static const char REASON_HIDES_ALL_OF_TYPE[] = "'{pattern}' hides every report of its type";
static const char REASON_NAME_SOMETHING[] = "name the function or library that is at fault";
static const char REASON_HIDES_NAMELESS[] =
    "'{pattern}' hides what goes wrong in any code that Valgrind cannot name";
static const char REASON_ADD_A_FUNCTION[] = "add the frame of a real function";
static const char REASON_HIDES_ALL_OF_KIND[] = "'{pattern}' hides every report of its kind";
static const char REASON_ADD_A_FRAME[] = "add a frame that names something";
static const char REASON_MATCHES_OBJECT[] = "it matches the path of {object}";
static const char REASON_HIDES_ALLOCATOR[] =
    "'{pattern}' hides every leak whose block came from {name}";
static const char REASON_DEFINES_ALLOCATOR[] = "it matches {other}, which defines {name}";
static const char REASON_HIDES_OWN_FAULT[] =
    "'{pattern}' names other people's code, and hides a fault of the program's own";
static const char REASON_EXEMPTS_ALL[] =
    "'{pattern}' exempts everything from the checks of its section";
static const char REASON_NAME_EXEMPT_CODE[] = "name the code that is at fault; or, if the checks "
                                              "are not wanted, take them out of -fsanitize=";

enum {
    MOST_MODULES = 1,  /* that TSan lets a called_from_lib rule match */
    WRAPPER_WORDS = 2, /* foo_malloc is an allocator; foo_table_malloc allocates one thing */
};

static Finding *hides(Result *result, unsigned index, Level level, Reason reason, const char *help)
{
    Finding *finding = frame_finding(result, &check_too_broad, index, reason);
    finding->level = level;
    finding_help(finding, REASON(help));
    return finding;
}

static void note_hits(Finding *finding, const char *sentence, const HitGroup *group)
{
    if (group)
        finding_note(finding, REASON(sentence, .hits = group));
}

static const HitGroup *mid_word(const Answer *answer, HitKind kind)
{
    return answer_group(answer, kind, FIT_INSIDE_WORD) ?: answer_group(answer, kind, FIT_MID_WORD);
}

/* Code that only calls other people's, or that can hide no definite fault, is the lesser evil. */
static Finding *hides_known(Result *result, unsigned index, const KnownCode *known, Level most)
{
    Reason reason = {REASON_HIDES_KNOWN, known->reason};
    if (known->role == ROLE_DISPATCHER)
        return hides(result, index, known->is_mild ? LEVEL_NOTE : LEVEL_WARNING, reason,
                     REASON_NAME_THE_CALLED);
    if (known->is_mild)
        return hides(result, index, LEVEL_NOTE, reason, REASON_ADD_THE_CREATOR);
    return hides(result, index, most, reason, REASON_NAME_THE_FAULT);
}

static Finding *report_known(Result *result, unsigned index, Level most)
{
    const FrameResolution *resolved = resolved_frame(result, index);
    const KnownCode *known = &resolved->known;
    Finding *finding = hides_known(result, index, known, most);
    const char *name = path_base(known->name);
    bool is_named = strstr(resolved->lookup->pattern.text, name) || strstr(known->reason, name);
    if (!is_named && !(known->needs & SEES_MODULE))
        finding_note(finding, REASON(REASON_MATCHES_KNOWN, name));
    const GArray *callers = resolved->callers ? resolved->callers->answer.objects : NULL;
    if (callers)
        finding_note(finding,
                     REASON(callers->len == 1 ? REASON_ONE_OBJECT_CALLS : REASON_OBJECTS_CALL, name,
                            .count = callers->len));
    note_hits(finding, REASON_ALSO_MATCHES, mid_word(&resolved->lookup->answer, HIT_FUNCTION));
    return finding;
}

/* A project's own wrapper shows in its name, as foo_malloc does. */
static Finding *report_likely_wrapper(Result *result, unsigned index)
{
    NameShape shape;
    name_shape_of_pattern(frame_pattern(rule_frame(result->rule, index)), &shape);
    if (!rule_is_leak(result->rule) || shape.is_open || shape.word_count != WRAPPER_WORDS ||
        !words_hold("malloc calloc realloc zalloc strdup xmalloc",
                    shape.stem + shape.words[WRAPPER_WORDS - 1].start))
        return NULL;
    return hides(result, index, LEVEL_WARNING, REASON(REASON_HIDES_WRAPPED),
                 REASON_NAME_THE_CALLER);
}

/* ---- Sanitizer rules. Each test adds at most one finding, and returns it. ---- */

static Finding *report_everything(Result *result, const Lookup *lookup)
{
    if (!pattern_matches_everything(lookup->pattern))
        return NULL;
    return hides(result, 0, LEVEL_ERROR, REASON(REASON_HIDES_ALL_OF_TYPE), REASON_NAME_SOMETHING);
}

static Finding *report_two_libraries(Result *result, const Lookup *lookup)
{
    const Scope *scope = result->facts->scope;
    if (!rule_allows_one_module(result->rule))
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const unsigned, index, lookup->answer.objects) {
        const Object *object = scope->objects->pdata[*index];
        if (!g_ptr_array_find_with_equal_func(names, object->name, g_str_equal, NULL))
            g_ptr_array_add(names, object->name);
    }
    if (names->len <= MOST_MODULES)
        return NULL;
    bool is_one_process = scope->request.bins && !scope->request.libs;
    Finding *finding =
        hides(result, 0, is_one_process ? LEVEL_ERROR : LEVEL_WARNING,
              REASON(REASON_TWO_LIBRARIES, .count = names->len), REASON_ONE_RULE_EACH);
    finding_note(finding, REASON(REASON_MATCHES_LIBRARIES, .names = names, .count = names->len));
    return finding;
}

static const Object *first_bin(const Scope *scope, const HitGroup *const *groups, size_t count)
{
    for (size_t i = 0; i < count; i++)
        FOR_EACH (const unsigned, index, groups[i] ? groups[i]->objects : NULL)
            if (((const Object *)scope->objects->pdata[*index])->is_bin)
                return scope->objects->pdata[*index];
    return NULL;
}

static Finding *report_paths(Result *result, const Lookup *lookup)
{
    const Scope *scope = result->facts->scope;
    const Answer *answer = &lookup->answer;
    const HitGroup *module = answer_group(answer, HIT_MODULE, FIT_NAME);
    const HitGroup *installed = answer_group(answer, HIT_MODULE, FIT_BUILD_ROOT);
    const HitGroup *built = answer_group(answer, HIT_SOURCE, FIT_BUILD_ROOT);
    const HitGroup *paths[] = {module, mid_word(answer, HIT_MODULE), installed, built};
    const Object *program = first_bin(scope, paths, G_N_ELEMENTS(paths));
    /* A library is often built or installed in a directory of its own name. */
    bool names_project = module || answer_group(answer, HIT_FUNCTION, FIT_NAME);
    bool is_ours = built && scope_object(scope, built->objects, 0)->is_requested;
    if (!program && (names_project || !(installed || is_ours)))
        return NULL;
    Reason reason = program ? REASON(REASON_HIDES_PROGRAM, .object = program)
                            : REASON(REASON_HIDES_BELOW, installed ? "installed" : "built");
    Finding *finding = hides(result, 0, LEVEL_ERROR, reason, REASON_NAME_A_FILE);
    finding_note(finding, REASON(REASON_WHOLE_PATHS));
    note_hits(finding, REASON_MATCHES, built ?: installed ?: module);
    return finding;
}

/* A directory that holds the C library, or a runtime, is as broad as that library's name. */
static Finding *report_known_directory(Result *result, const Lookup *lookup)
{
    const HitGroup *group = answer_group(&lookup->answer, HIT_MODULE, FIT_DIRECTORY);
    FOR_EACH (const unsigned, index,
              group && (lookup->sees & SEES_WHOLE_STACK) ? group->objects : NULL) {
        const Object *object = result->facts->scope->objects->pdata[*index];
        KnownCode known;
        if (known_library_find(result->rule, object->name, &known) && known.role == ROLE_BOTTOM) {
            Finding *finding = hides_known(result, 0, &known, LEVEL_ERROR);
            finding_note(finding, REASON(REASON_MATCHES_OBJECT, .object = object));
            return finding;
        }
    }
    return NULL;
}

/* So is a source file that defines an allocator. Its directory may be meant for a whole library. */
static Finding *report_allocator_source(Result *result, const Lookup *lookup)
{
    const BuildFacts *build = &result->facts->build;
    if (!build->allocator || answer_group(&lookup->answer, HIT_MODULE, FIT_NAME))
        return NULL;
    Level level = name_is_source_file(lookup->pattern.text) ? LEVEL_ERROR : LEVEL_WARNING;
    Finding *finding = hides(result, 0, level, REASON(REASON_HIDES_ALLOCATOR, build->allocator),
                             REASON_NAME_THE_CALLER);
    finding_note(finding,
                 REASON(REASON_DEFINES_ALLOCATOR, build->allocator, build->allocator_source));
    return finding;
}

static Finding *report_foreign_source(Result *result, const Lookup *lookup)
{
    const HitGroup *modules = answer_group(&lookup->answer, HIT_MODULE, FIT_NAME);
    const Hit *source = &lookup->answer.foreign_source;
    if (!source->name || !strstr(lookup->pattern.text, "lib"))
        return NULL;
    Finding *finding = hides(result, 0, LEVEL_WARNING, REASON(REASON_ACCIDENT), REASON_NONE);
    finding_note(finding, REASON(REASON_FOREIGN_SOURCE, source->name, .object = source->object));
    const Object *library = scope_object(result->facts->scope, modules->objects, 0);
    g_autofree char *repair = unpinned_library(finding->frame, library->name, NULL);
    if (repair && modules->count == 1) {
        suggest_pattern(finding, finding->frame, repair, HIDE_SLIP);
        finding->drop = DROP_NARROWED;
    }
    return finding;
}

static Finding *report_mid_word(Result *result, const Lookup *lookup)
{
    const Answer *answer = &lookup->answer;
    const HitGroup *stray = mid_word(answer, HIT_FUNCTION) ?: mid_word(answer, HIT_MODULE);
    if (!stray || !(answer_group(answer, HIT_MODULE, FIT_NAME) ||
                    answer_group(answer, HIT_FUNCTION, FIT_NAME)))
        return NULL;
    Finding *finding = hides(result, 0, LEVEL_WARNING, REASON(REASON_ACCIDENT), REASON_ANCHOR_IT);
    note_hits(finding, REASON_MID_WORD, stray);
    return finding;
}

/* From the gravest. */
static Finding *check_sanitizer_rule(Result *result)
{
    const FrameResolution *resolved = resolved_frame(result, 0);
    const Lookup *lookup = resolved->lookup;
    bool is_grave = resolved->is_known && resolved->known.role != ROLE_DISPATCHER;
    Finding *finding = report_everything(result, lookup);
    if (!finding && !is_grave)
        finding = report_two_libraries(result, lookup) ?: report_paths(result, lookup);
    if (finding || resolved->is_known)
        return finding ?: report_known(result, 0, LEVEL_ERROR);
    static Finding *(*const tests[])(Result *, const Lookup *) = {
        report_known_directory, report_allocator_source, report_foreign_source, report_mid_word};
    for (size_t i = 0; i < G_N_ELEMENTS(tests) && !finding; i++)
        finding = tests[i](result, lookup);
    return finding ?: report_likely_wrapper(result, 0);
}

/* ---- Valgrind rules: broad when no frame tells one report from another ---- */

/* How far a frame narrows the rule, from the least. */
typedef enum {
    TELLS_NOTHING, /* "..." */
    TELLS_ANY_FRAME,
    TELLS_COMMON_CODE, /* an allocator, or what stands below every stack */
    TELLS_NAMELESS_CODE,
    TELLS_DISPATCHER,
    TELLS_A_PLACE,
} Telling;

/* `is_loose`: other people's frames may stand above this one. */
static Telling telling_of(const Result *result, unsigned index, bool is_loose)
{
    const Frame *frame = rule_frame(result->rule, index);
    const FrameResolution *resolved = resolved_frame(result, index);
    if (frame->kind == FRAME_ELLIPSIS)
        return TELLS_NOTHING;
    if (pattern_matches_everything(frame_pattern(frame)) && !frame->source_line)
        return TELLS_ANY_FRAME;
    if (words_hold("??? UnknownInlinedFun", frame->pattern) && frame->kind != FRAME_SRC)
        return TELLS_NAMELESS_CODE;
    Role role = resolved->known.role;
    bool is_c_library =
        role == ROLE_BOTTOM && frame->kind == FRAME_OBJ && rule_is_leak(result->rule);
    if (!resolved->is_known || !(role <= ROLE_WRAPPER || is_loose || is_c_library))
        return TELLS_A_PLACE;
    return role == ROLE_DISPATCHER ? TELLS_DISPATCHER : TELLS_COMMON_CODE;
}

/* For the still-reachable blocks that a library allocates itself, or has the C library allocate. */
static bool is_for_library_state(const Result *result)
{
    const Rule *rule = result->rule;
    if (!rule_is_leak(rule) || rule->leak_kinds != LEAK_REACHABLE)
        return false;
    for (unsigned i = rule->depth - 1; i > 0 && rule_frame(rule, i)->kind == FRAME_OBJ; i--) {
        const FrameResolution *resolved = resolved_frame(result, i);
        if (strstr(rule_frame(rule, i)->pattern, ".so") &&
            rule_frame(rule, i - 1)->kind != FRAME_ELLIPSIS &&
            (!resolved->is_known || resolved->known.role == ROLE_DISPATCHER))
            return true;
    }
    return false;
}

static Finding *check_valgrind_rule(Result *result)
{
    const Rule *rule = result->rule;
    if (is_for_library_state(result))
        return NULL;
    Telling most_telling = TELLS_NOTHING;
    unsigned index = 0;
    bool is_loose = false;
    for (unsigned i = 0; i < rule->depth; i++) {
        Telling telling = telling_of(result, i, is_loose);
        if (rule_frame(rule, i)->is_widened || most_telling == TELLS_A_PLACE)
            return NULL;
        is_loose |= telling <= TELLS_ANY_FRAME;
        if (telling > most_telling || (telling == most_telling && telling != TELLS_DISPATCHER)) {
            most_telling = telling;
            index = i;
        }
    }
    /* A rule for one system call's argument, or for blocks that are not lost, risks less. */
    bool is_narrowed = rule->extra || (rule_is_leak(rule) &&
                                       !(rule->leak_kinds & (LEAK_DEFINITE | LEAK_INDIRECT)));
    /* So does one that is cut short: a run with a higher --num-callers reads the rest. */
    Level most = is_narrowed || rule->depth < rule->frames->len ? LEVEL_WARNING : LEVEL_ERROR;
    switch (most_telling) {
    case TELLS_NOTHING:
        return NULL;
    case TELLS_ANY_FRAME:
        return hides(result, index, most, REASON(REASON_HIDES_ALL_OF_KIND), REASON_ADD_A_FRAME);
    case TELLS_NAMELESS_CODE:
        return hides(result, index, LEVEL_WARNING, REASON(REASON_HIDES_NAMELESS),
                     REASON_ADD_A_FUNCTION);
    case TELLS_A_PLACE:
        return report_likely_wrapper(result, index);
    default:
        return report_known(result, index, most);
    }
}

/* No table knows every function that runs its caller's code, or hands it a block. The logs tell. */
static Finding *check_against_logs(Result *result)
{
    if (!result->facts->logs.hides_own_unnamed)
        return NULL;
    unsigned last = result->rule->depth - 1;
    while (last > 0 && rule_frame(result->rule, last)->kind == FRAME_ELLIPSIS)
        last--;
    return hides(result, last, LEVEL_WARNING, REASON(REASON_HIDES_OWN_FAULT), REASON_NONE);
}

static void judge(Result *result)
{
    const Rule *rule = result->rule;
    if (rule->depth == 0 || rule_has_flaw(rule, FLAW_DEAD))
        return;
    if (rule_dialect(rule)->is_compile_time) {
        if (!rule->is_qualified && pattern_matches_everything(frame_pattern(rule_frame(rule, 0))))
            hides(result, 0, LEVEL_ERROR, REASON(REASON_EXEMPTS_ALL), REASON_NAME_EXEMPT_CODE);
        return;
    }
    Finding *broad = NULL;
    if (rule_dialect(rule)->has_blocks)
        broad = check_valgrind_rule(result);
    else if (!rule_frame(rule, 0)->is_widened)
        broad = check_sanitizer_rule(result);
    broad = broad ?: check_against_logs(result);
    if (broad)
        narrow_from_logs(result, broad);
}

const Check check_too_broad = {
    .id = "too-broad",
    .level = LEVEL_ERROR,
    .needs = INPUT_BINARIES,
    .summary = "The rule hides reports that it was not written for.",
    .example = "leak:realloc",
    .why = "New faults pass unseen. It is an error if the rule hides every report, or every use of "
           "an allocator such as realloc. It is a warning if it names code that calls other "
           "people's (dlopen, an event loop), also matches unrelated names, or hides a fault of "
           "yours that a --log shows.",
    .mend = "Name the function that is at fault. --why FILE:LINE lists the allocation sites that "
            "a leak rule covers.",
    .judge = judge,
};
