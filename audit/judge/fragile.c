#include "gate.h"

#include <string.h>

static const char REASON_FRAGILE[] = "'{pattern}' {cause}";
static const char REASON_MAKE_IT_LAST[] =
    "name a function, or a library's file, by the part that is the same everywhere";
static const char REASON_LUCKY[] = "can match only by luck: {name}";
static const char REASON_PINNED_VERSION[] =
    "is pinned to one version of the file, and stops matching at the next update";
static const char REASON_PINNED_DIRECTORY[] =
    "is pinned to a directory that other distributions do not use";
static const char REASON_PINNED_CLONE[] =
    "is pinned to a clone that the compiler may number otherwise, or not make";
static const char REASON_PINNED_HASH[] =
    "is pinned to a Rust hash, which changes with the compiler and the crate";
static const char REASON_EXAMPLE_MATCH[] = "it matches {example}";
static const char REASON_BARE_STATIC_NAME[] =
    "gcc's runtimes show a static function by its bare name, {name}";
static const char REASON_UNKNOWN_INLINED[] =
    "stops matching with Valgrind 3.26, which knows the function's name";
static const char REASON_NEEDS_DEBUG_FILE[] =
    "matches only while the debug file of {object} is installed";
static const char REASON_NAME_AN_EXPORT[] = "name an exported function, or the library";
static const char REASON_FRAMES_IGNORED[] = "Valgrind ignores the frames after the first {count}";
static const char REASON_TOO_MANY_FRAMES[] = "too many frames";
static const char REASON_SHORTEN_RULE[] =
    "shorten the rule; or, if Valgrind runs with --num-callers, give it here too";
static const char REASON_MATCHES_UNMANGLED[] =
    "is the plain name of a C++ function, and clang compares mangled names";
static const char REASON_WRITE_MANGLED[] =
    "write the function's symbol, as nm prints it; or put a '*' at each end";
static const char REASON_MATCHES_BASE_NAME[] =
    "is only the end of a path, and clang compares the whole path that it was given";

static Finding *fragile(Result *result, unsigned index, Reason cause, const char *help)
{
    Finding *finding = frame_finding(result, &check_fragile, index, REASON(REASON_FRAGILE));
    finding_cause(finding, cause);
    finding_help(finding, REASON(help));
    return finding;
}

/* `repair` may be NULL. */
static Finding *mendable(Result *result, unsigned index, const char *cause, const char *repair,
                         HideGround ground)
{
    Finding *finding =
        fragile(result, index, REASON(cause), repair ? REASON_NONE : REASON_MAKE_IT_LAST);
    if (repair)
        suggest_pattern(finding, finding->frame, repair, ground);
    return finding;
}

/* ---- Each test adds at most one finding for a frame, and returns it ---- */

static Finding *slipped(Result *result, unsigned index, const Frame *frame, const Lookup *lookup)
{
    const Slip *slip = &resolved_frame(result, index)->slip;
    if (!slip->cause || (lookup->answer.count > 0 && *frame->pattern != ' '))
        return NULL;
    Finding *finding = fragile(result, index, REASON(REASON_LUCKY, slip->cause),
                               slip->intended ? REASON_NONE : REASON_MAKE_IT_LAST);
    if (slip->intended)
        suggest_intended(finding, slip);
    return finding;
}

static bool pins_directory(const char *pattern)
{
    const char *file = path_base(pattern);
    g_autofree char *dir = g_strndup(pattern, (size_t)(file - pattern));
    return strstr(dir, "-linux-gnu") || strstr(dir, "/lib64/") ||
           words_hold("/lib/ /usr/lib/", dir + (*dir == '^'));
}

static Finding *pinned_library(Result *result, unsigned index, const Frame *frame,
                               const Lookup *lookup)
{
    const char *file = path_base(frame->pattern);
    if (!(lookup->sees & (SEES_OBJ | SEES_MODULE)) || !strstr(frame->pattern, "lib"))
        return NULL;
    if (library_is_pinned(file)) {
        const GArray *objects = lookup->answer.objects;
        const Object *object = objects ? scope_object(result->facts->scope, objects, 0) : NULL;
        g_autofree char *repair = unpinned_library(frame, frame->pattern, object);
        return mendable(result, index, REASON_PINNED_VERSION, repair,
                        ground_for_unpinned_library(frame, true));
    }
    if (!pins_directory(frame->pattern))
        return NULL;
    g_autofree char *repair = g_strconcat(frame->kind == FRAME_OBJ ? "*/" : "", file, NULL);
    return mendable(result, index, REASON_PINNED_DIRECTORY,
                    strstr(frame->pattern, ".so") ? repair : NULL,
                    ground_for_unpinned_library(frame, false));
}

static Finding *pinned_clone(Result *result, unsigned index, const Frame *frame,
                             const Lookup *lookup)
{
    const char *suffix = name_clone_suffix(frame->pattern), *ending = "";
    if (!suffix || !strpbrk(suffix, "0123456789") || !(lookup->sees & (SEES_FUN | SEES_FUNCTION)))
        return NULL;
    if (resolved_frame(result, index)->unpinned)
        ending = star_fits_one_function(result, index) ? "*" : ".*";
    g_autofree char *repair =
        strpbrk(frame->pattern, "( ")
            ? spelling_portable(frame->pattern)
            : g_strdup_printf("%.*s%s", (int)(suffix - frame->pattern), frame->pattern, ending);
    return mendable(result, index, REASON_PINNED_CLONE, repair,
                    ground_for_unpinned_function(result, index, repair ?: ""));
}

static Finding *pinned_hash(Result *result, unsigned index, const Frame *frame,
                            const Lookup *lookup G_GNUC_UNUSED)
{
    const char *hash = name_rust_hash(frame->pattern);
    if (!hash)
        return NULL;
    g_autofree char *repair = g_strdup_printf("%.*s%s", (int)(hash - frame->pattern),
                                              frame->pattern, frame->kind == FRAME_FUN ? "*" : "");
    return mendable(result, index, REASON_PINNED_HASH, repair,
                    ground_for_unpinned_function(result, index, repair));
}

/* The compiler knows one name for a thing. Any other that matches is only a symbolizer's. */
static Finding *not_the_compilers_name(Result *result, unsigned index, const Frame *frame,
                                       const Lookup *lookup)
{
    if (!rule_dialect(result->rule)->is_compile_time || lookup->answer.shown != SHOWN_BY_OPTION)
        return NULL;
    if (lookup->sees & SEES_FUNCTION)
        return fragile(result, index, REASON(REASON_MATCHES_UNMANGLED), REASON_WRITE_MANGLED);
    g_autofree char *repair = g_strconcat("*/", frame->pattern, NULL);
    return mendable(result, index, REASON_MATCHES_BASE_NAME, repair, HIDE_SLIP);
}

static const char *shown_only(unsigned shown)
{
    static const struct {
        unsigned shown;
        const char *why;
    } rows[] = {
        {SHOWN_LIBBACKTRACE | SHOWN_LLVM_14, "is not how llvm-symbolizer 19 spells it"},
        {SHOWN_LLVM, "matches only under llvm-symbolizer, and not under gcc's runtimes"},
        {SHOWN_LIBBACKTRACE, "matches only under gcc's runtimes, and not under llvm-symbolizer"},
        {SHOWN_LLVM_19, "matches only under a recent llvm-symbolizer"},
        {SHOWN_LLVM_14, "matches only under an older llvm-symbolizer"},
        {SHOWN_ADDR2LINE, "matches only when addr2line is the symbolizer"},
        {SHOWN_BY_LOADER, "matches only if the library is loaded by just that path"},
        {SHOWN_PERHAPS, "may match a name that each symbolizer spells in its own way"},
        {SHOWN_BY_OPTION, "matches only under an option such as demangle=0"},
        {SHOWN_BY_CHANCE,
         "matches only a variable, which is on no stack unless the unwinder goes wrong"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if ((shown & rows[i].shown) == rows[i].shown)
            return rows[i].why;
    return "is spelt as only some symbolizers spell it";
}

static Finding *one_spelling(Result *result, unsigned index, const Frame *frame,
                             const Lookup *lookup)
{
    const Answer *answer = &lookup->answer;
    if (frame->syntax != PATTERN_SUBSTRING || (answer->shown & SHOWN_ALWAYS) == SHOWN_ALWAYS)
        return NULL;
    g_autofree char *portable = spelling_portable(frame->pattern);
    if (!portable && answer->count == 0)
        return NULL;
    Finding *finding = mendable(result, index, shown_only(answer->shown), portable, HIDE_RESPELLED);
    HitKind kind = HIT_FUNCTION;
    if (answer_example(answer, &kind))
        finding_note(finding, REASON(REASON_EXAMPLE_MATCH, .answer = answer));
    NameShape shape;
    name_shape_of_pattern(frame_pattern(frame), &shape);
    if (!portable && shape.is_scoped && (answer->shown & SHOWN_ALWAYS) == SHOWN_LLVM &&
        kind == HIT_FUNCTION)
        finding_help(finding, REASON(REASON_BARE_STATIC_NAME, name_last_word(shape.stem)));
    return finding;
}

static Finding *unknown_inlined(Result *result, unsigned index, const Frame *frame,
                                const Lookup *lookup G_GNUC_UNUSED)
{
    if (frame->kind != FRAME_FUN || strcmp(frame->pattern, "UnknownInlinedFun") != 0)
        return NULL;
    return mendable(result, index, REASON_UNKNOWN_INLINED, "*", HIDE_NONE);
}

/* Valgrind does not start without the loader's symbols, so those are always there. */
static Finding *needs_debug_file(Result *result, unsigned index, const Frame *frame,
                                 const Lookup *lookup)
{
    const Answer *answer = &lookup->answer;
    const Scope *scope = result->facts->scope;
    if (!answer->needs_debug_file || !answer->objects ||
        rule_dialect(result->rule)->is_compile_time)
        return NULL;
    for (unsigned i = 0; frame->kind == FRAME_FUN && i < answer->objects->len; i++)
        if (library_is(scope_object(scope, answer->objects, i)->name, SYSTEM_LOADER))
            return NULL;
    return fragile(
        result, index,
        REASON(REASON_NEEDS_DEBUG_FILE, .object = scope_object(scope, answer->objects, 0)),
        REASON_NAME_AN_EXPORT);
}

static void judge_frame(Result *result, unsigned index)
{
    static Finding *(*const tests[])(Result *, unsigned, const Frame *, const Lookup *) = {
        slipped,      pinned_library,  pinned_clone,    pinned_hash, not_the_compilers_name,
        one_spelling, unknown_inlined, needs_debug_file};
    const Frame *frame = rule_frame(result->rule, index);
    const Lookup *lookup = resolved_frame(result, index)->lookup;
    for (size_t n = 0; lookup && !frame->is_widened && n < G_N_ELEMENTS(tests); n++)
        if (tests[n](result, index, frame, lookup))
            return;
}

static void judge(Result *result)
{
    const Rule *rule = result->rule;
    report_flaws(result, FLAW_FRAGILE, &check_fragile);
    if (!result->policy->complete)
        report_flaws(result, FLAW_FOREIGN, &check_fragile);
    judge_conditions(result);
    for (unsigned i = 0; i < rule->depth; i++)
        judge_frame(result, i);
    unsigned read = MAX(rule->depth, rule->file->reading.script_depth);
    if (rule->frames->len > read && rule->depth > 0 && rule->valgrind_tools) {
        Finding *finding = span_finding(result, &check_fragile, rule_frame(rule, read)->line,
                                        REASON(REASON_FRAMES_IGNORED, .count = read));
        finding->frame = rule_frame(rule, read);
        finding_cause(finding, REASON(REASON_TOO_MANY_FRAMES));
        finding_help(finding, REASON(REASON_SHORTEN_RULE));
    }
}

const Check check_fragile = {
    .id = "fragile",
    .level = LEVEL_WARNING,
    .needs = INPUT_BINARIES,
    .summary = "The rule works by luck, or only in some builds or versions.",
    .example = "{\n   table\n   Memcheck:Leak\n   fun:malloc\n   fun:cache_grow.part.4\n}",
    .why = "It depends on a file's version or directory, a clone's number, a Rust hash, one "
           "symbolizer's spelling or a debug package, or has frames that Valgrind does not read. "
           "Or the audited build defeats it: -fno-sanitize-recover, a library that is not "
           "instrumented, a hook that is not exported, an older runtime.",
    .mend = "Take the suggestion, which matches wherever the present pattern does. A rule that "
            "only this build defeats may be needed by another, and is never removed.",
    .judge = judge,
};
