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
static const char REASON_HIDES_INSTALLED[] =
    "'{pattern}' hides every report in all that was installed below that directory";
static const char REASON_HIDES_BUILT[] =
    "'{pattern}' hides every report in all that was built below that directory";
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

static Finding *hides(Result *result, unsigned index, Level level, Reason reason)
{
    Finding *finding = frame_finding(result, &check_too_broad, index, reason);
    finding->level = level;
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
    bool is_dispatcher = known->role == ROLE_DISPATCHER;
    Level level = known->is_mild ? LEVEL_NOTE : is_dispatcher ? LEVEL_WARNING : LEVEL_ERROR;
    Finding *finding =
        hides(result, index, MIN(level, most), REASON(REASON_HIDES_KNOWN, known->reason));
    finding_help(finding, REASON(is_dispatcher    ? REASON_NAME_THE_CALLED
                                 : known->is_mild ? REASON_ADD_THE_CREATOR
                                                  : REASON_NAME_THE_FAULT));
    return finding;
}

static void report_known(Result *result, unsigned index, Level most)
{
    const FrameResolution *resolved = resolved_frame(result, index);
    const KnownCode *known = &resolved->known;
    Finding *finding = hides_known(result, index, known, most);
    const char *name = path_base(known->name);
    if (!strstr(resolved->lookup->pattern.text, name) && !strstr(known->reason, name) &&
        !(known->needs & SEES_MODULE))
        finding_note(finding, REASON(REASON_MATCHES_KNOWN, name));
    const GArray *callers = resolved->callers ? resolved->callers->answer.objects : NULL;
    if (callers)
        finding_note(finding,
                     REASON(callers->len == 1 ? REASON_ONE_OBJECT_CALLS : REASON_OBJECTS_CALL, name,
                            .count = callers->len));
    const Answer *answer = &resolved->lookup->answer;
    note_hits(finding, REASON_ALSO_MATCHES, mid_word(answer, HIT_FUNCTION));
}

/* ---- Sanitizer rules ---- */

static const Object *first_bin(const Scope *scope, const HitGroup *group)
{
    for (unsigned i = 0; group && group->objects && i < group->objects->len; i++)
        if (scope_object(scope, group->objects, i)->is_bin)
            return scope_object(scope, group->objects, i);
    return NULL;
}

static bool report_paths(Result *result, const Answer *answer)
{
    const HitGroup *module = answer_group(answer, HIT_MODULE, FIT_NAME);
    const HitGroup *installed = answer_group(answer, HIT_MODULE, FIT_BUILD_ROOT);
    const HitGroup *built = answer_group(answer, HIT_SOURCE, FIT_BUILD_ROOT);
    const Object *program = first_bin(result->facts->scope, module)
                                ?: first_bin(result->facts->scope, mid_word(answer, HIT_MODULE))
                                ?: first_bin(result->facts->scope, installed) ?: first_bin(result->facts->scope, built);
    /* A library is often built or installed in a directory of its own name. */
    bool names_project = module || answer_group(answer, HIT_FUNCTION, FIT_NAME);
    bool is_ours = built && scope_object(result->facts->scope, built->objects, 0)->is_requested;
    if (!program && (names_project || !(installed || is_ours)))
        return false;
    const char *sentence = program     ? REASON_HIDES_PROGRAM
                           : installed ? REASON_HIDES_INSTALLED
                                       : REASON_HIDES_BUILT;
    Finding *finding = hides(result, 0, LEVEL_ERROR, REASON(sentence, .object = program));
    finding_note(finding, REASON(REASON_WHOLE_PATHS));
    note_hits(finding, REASON_MATCHES, built ?: installed ?: module);
    finding_help(finding, REASON(REASON_NAME_A_FILE));
    return true;
}

static bool report_two_libraries(Result *result, const Answer *answer)
{
    if (!rule_allows_one_module(result->rule))
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool is_one_process = result->facts->scope->request.bins && !result->facts->scope->request.libs;
    for (unsigned i = 0; answer->objects && i < answer->objects->len; i++) {
        char *name = scope_object(result->facts->scope, answer->objects, i)->name;
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, name);
    }
    if (names->len <= MOST_MODULES)
        return false;
    Finding *finding = hides(result, 0, is_one_process ? LEVEL_ERROR : LEVEL_WARNING,
                             REASON(REASON_TWO_LIBRARIES, .count = names->len));
    finding_note(finding, REASON(REASON_MATCHES_LIBRARIES, .names = names, .count = names->len));
    finding_help(finding, REASON(REASON_ONE_RULE_EACH));
    return true;
}

/* A directory that holds the C library, or a runtime, is as broad as that library's name. */
static bool report_known_directory(Result *result, const Lookup *lookup)
{
    const HitGroup *group = answer_group(&lookup->answer, HIT_MODULE, FIT_DIRECTORY);
    for (unsigned i = 0; group && (lookup->sees & SEES_WHOLE_STACK) && i < group->objects->len;
         i++) {
        const Object *object = scope_object(result->facts->scope, group->objects, i);
        KnownCode known;
        if (known_library_find(result->rule, object->name, &known) && known.role == ROLE_BOTTOM) {
            finding_note(hides_known(result, 0, &known, LEVEL_ERROR),
                         REASON(REASON_MATCHES_OBJECT, .object = object));
            return true;
        }
    }
    return false;
}

/* So is a source file that defines an allocator. Its directory may be meant for a whole library. */
static bool report_allocator_source(Result *result, const Lookup *lookup)
{
    const BuildFacts *build = &result->facts->build;
    if (!build->allocator || answer_group(&lookup->answer, HIT_MODULE, FIT_NAME))
        return false;
    bool names_file = name_is_source_file(lookup->pattern.text);
    Finding *finding = hides(result, 0, names_file ? LEVEL_ERROR : LEVEL_WARNING,
                             REASON(REASON_HIDES_ALLOCATOR, build->allocator));
    finding_note(finding,
                 REASON(REASON_DEFINES_ALLOCATOR, build->allocator, build->allocator_source));
    finding_help(finding, REASON(REASON_NAME_THE_CALLER));
    return true;
}

static bool report_accident(Result *result, const Answer *answer)
{
    const Frame *frame = rule_frame(result->rule, 0);
    const HitGroup *modules = answer_group(answer, HIT_MODULE, FIT_NAME);
    const Hit *source = strstr(frame->pattern, "lib") && answer->foreign_source.name
                            ? &answer->foreign_source
                            : NULL;
    const HitGroup *stray = mid_word(answer, HIT_FUNCTION) ?: mid_word(answer, HIT_MODULE);
    if (!source && !(stray && (modules || answer_group(answer, HIT_FUNCTION, FIT_NAME))))
        return false;
    Finding *finding = hides(result, 0, LEVEL_WARNING, REASON(REASON_ACCIDENT));
    if (source) {
        finding_note(finding,
                     REASON(REASON_FOREIGN_SOURCE, source->name, .object = source->object));
        g_autofree char *repair =
            modules->count == 1
                ? unpinned_library(
                      frame, scope_object(result->facts->scope, modules->objects, 0)->name, NULL)
                : NULL;
        if (repair) {
            suggest_pattern(finding, frame, repair, HIDE_SLIP);
            finding->drop = DROP_NARROWED;
        }
    } else {
        note_hits(finding, REASON_MID_WORD, stray);
        finding_help(finding, REASON(REASON_ANCHOR_IT));
    }
    return true;
}

/* A project's own wrapper shows in its name, as foo_malloc does. */
static bool report_likely_wrapper(Result *result, unsigned index)
{
    NameShape shape;
    name_shape_of_pattern(frame_pattern(rule_frame(result->rule, index)), &shape);
    if (!rule_is_leak(result->rule) || shape.is_open || shape.word_count != WRAPPER_WORDS ||
        !words_hold("malloc calloc realloc zalloc strdup xmalloc",
                    shape.stem + shape.words[WRAPPER_WORDS - 1].start))
        return false;
    finding_help(hides(result, index, LEVEL_WARNING, REASON(REASON_HIDES_WRAPPED)),
                 REASON(REASON_NAME_THE_CALLER));
    return true;
}

static void check_sanitizer_rule(Result *result)
{
    const FrameResolution *resolved = resolved_frame(result, 0);
    const Answer *answer = &resolved->lookup->answer;
    if (pattern_matches_everything(resolved->lookup->pattern)) {
        finding_help(hides(result, 0, LEVEL_ERROR, REASON(REASON_HIDES_ALL_OF_TYPE)),
                     REASON(REASON_NAME_SOMETHING));
        return;
    }
    bool is_grave = resolved->is_known && resolved->known.role != ROLE_DISPATCHER;
    if (!is_grave && (report_two_libraries(result, answer) || report_paths(result, answer)))
        return;
    if (resolved->is_known)
        report_known(result, 0, LEVEL_ERROR);
    else if (!report_known_directory(result, resolved->lookup) &&
             !report_allocator_source(result, resolved->lookup) && !report_accident(result, answer))
        report_likely_wrapper(result, 0);
}

static void check_ignore_list_entry(Result *result)
{
    if (!result->rule->is_qualified &&
        pattern_matches_everything(frame_pattern(rule_frame(result->rule, 0))))
        finding_help(hides(result, 0, LEVEL_ERROR, REASON(REASON_EXEMPTS_ALL)),
                     REASON(REASON_NAME_EXEMPT_CODE));
}

/* ---- Valgrind rules: broad when no frame tells one report from another ---- */

static bool is_nameless(const Frame *frame)
{
    return words_hold("??? UnknownInlinedFun", frame->pattern) && frame->kind != FRAME_SRC;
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

static void check_valgrind_rule(Result *result)
{
    const Rule *rule = result->rule;
    if (is_for_library_state(result))
        return;
    int generic = -1, nameless = -1, any = -1, specific = -1;
    bool is_loose = false; /* other people's frames may stand above this one */
    for (unsigned i = 0; i < rule->depth; i++) {
        const Frame *frame = rule_frame(rule, i);
        const FrameResolution *resolved = resolved_frame(result, i);
        if (frame->is_widened)
            return;
        if (frame->kind == FRAME_ELLIPSIS ||
            (pattern_matches_everything(frame_pattern(frame)) && !frame->source_line)) {
            is_loose = true;
            any = frame->kind == FRAME_ELLIPSIS ? any : (int)i;
        } else if (is_nameless(frame)) {
            nameless = (int)i;
        } else if (resolved->is_known && (resolved->known.role <= ROLE_WRAPPER || is_loose ||
                                          (resolved->known.role == ROLE_BOTTOM &&
                                           frame->kind == FRAME_OBJ && rule_is_leak(rule)))) {
            /* A dispatcher is the narrowest of these, and so is what the rule comes to. */
            if (generic < 0 || resolved_frame(result, generic)->known.role != ROLE_DISPATCHER)
                generic = (int)i;
        } else if (specific >= 0 || !rule_is_leak(rule)) {
            return;
        } else {
            specific = (int)i;
        }
    }
    /* A rule for one system call's argument, or for blocks that are not lost, risks less. */
    bool is_narrowed = rule->extra || (rule_is_leak(rule) &&
                                       !(rule->leak_kinds & (LEAK_DEFINITE | LEAK_INDIRECT)));
    /* So does one that is cut short: a run with a higher --num-callers reads the rest. */
    Level most = is_narrowed || rule->depth < rule->frames->len ? LEVEL_WARNING : LEVEL_ERROR;
    if (specific >= 0) {
        if ((unsigned)specific + 1 == rule->depth)
            report_likely_wrapper(result, specific);
    } else if (nameless >= 0 &&
               (generic < 0 || resolved_frame(result, generic)->known.role != ROLE_DISPATCHER)) {
        finding_help(hides(result, nameless, LEVEL_WARNING, REASON(REASON_HIDES_NAMELESS)),
                     REASON(REASON_ADD_A_FUNCTION));
    } else if (generic >= 0) {
        report_known(result, generic, most);
    } else if (any >= 0) {
        finding_help(hides(result, any, most, REASON(REASON_HIDES_ALL_OF_KIND)),
                     REASON(REASON_ADD_A_FRAME));
    }
}

/* No table knows every function that runs its caller's code, or hands it a block. The logs tell. */
static void check_against_logs(Result *result)
{
    unsigned last = result->rule->depth - 1;
    while (last > 0 && rule_frame(result->rule, last)->kind == FRAME_ELLIPSIS)
        last--;
    if (result->facts->logs.hides_own_unnamed)
        hides(result, last, LEVEL_WARNING, REASON(REASON_HIDES_OWN_FAULT));
}

static void judge(Result *result)
{
    const Rule *rule = result->rule;
    if (rule->depth == 0 || rule_has_flaw(rule, FLAW_DEAD))
        return;
    if (rule_dialect(rule)->has_blocks)
        check_valgrind_rule(result);
    else if (rule_dialect(rule)->is_compile_time)
        check_ignore_list_entry(result);
    else if (!rule_frame(rule, 0)->is_widened)
        check_sanitizer_rule(result);
    if (result->findings->len == 0)
        check_against_logs(result);
    Finding *broad = result_finding(result, &check_too_broad);
    if (broad && !rule_dialect(rule)->is_compile_time)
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
