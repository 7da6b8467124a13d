/* Judges a name that the scope holds in another form: shadowed, moved, cloned or overloaded. */
#include "gate.h"

#include <string.h>

static const char REASON_SHADOWED[] = "{no match}; {object} has it, but {name}";
static const char REASON_SHADOWED_BY_DEBUG_FILE[] =
    "it would match if the debug file of {object} were not installed";
static const char REASON_LIBRARY_IS_AT[] = "here it is {name}";
static const char REASON_NEAREST_FILE[] = "the nearest file is {name}";
static const char REASON_GIVE_SYSROOT[] =
    "if the tree is an unpacked image, give its top with --sysroot";
static const char REASON_NOT_THE_PACKAGE[] =
    "a pattern is compared with the name of the file, not with that of its package";
static const char REASON_OLD_GLIBC_FILE[] = "since glibc 2.34 that code is in {object}";
static const char REASON_IF_OLD_GLIBC_IS_OUT[] =
    "keep the rule for as long as you support such a release of glibc";
static const char REASON_OTHER_RELEASE[] =
    "the rule was written for another version of the library";
static const char REASON_FILE_IS[] = "'{pattern}' does not match the file of {name}";
static const char REASON_FORM_IS[] = "{pattern} is called {name} in {object}";
static const char REASON_SHOWN_OTHERWISE[] = "{object} has {pattern}, but {name}";
static const char REASON_VARIANT[] = "{no match}; {object} has it as {name}";
static const char REASON_DEMANGLED[] = "that is {name}";
static const char REASON_OTHER_OVERLOADS[] =
    "it has several overloads: name the one that was meant, or give the log of a run with --log";

/* Is `object` where this rule's name belongs, and not a stranger that shares a common word? */
static bool belongs_to(const Missing *missing, const Object *object)
{
    const NameShape *shape = &missing->shape;
    /* What the project defines is not in the C library, nor by a mere guess in a dependency. */
    bool is_own = missing->source->is_defined && !missing->source->is_vendored;
    if (is_own && is_system_library(object))
        return false;
    FOR_EACH (const Provider, provider, missing->surroundings->providers)
        if (provider->object == object)
            return true;
    bool is_anywhere =
        object->is_program && any_object_may_have(missing->result, missing->index, object);
    if (missing->result->policy->complete || (object->is_bin && !is_anywhere))
        return true;
    if (shape->is_generic)
        return false;
    for (unsigned i = 0; i < missing->result->rule->depth; i++) {
        const Answer *answer = frame_answer(missing->result, i);
        if (answer && !answer->own_kinds && !resolved_frame(missing->result, i)->is_known &&
            answer_holds(answer, object) && answer->objects->len == 1)
            return true;
    }
    if (is_anywhere || (is_own && !object->is_requested))
        return false;
    return name_is_distinctive(shape, 0) ||
           (shape->word_count > 1 && !name_has_common_family(shape));
}

Finding *judge_shadowed(const Missing *missing)
{
    const Answer *answer = &missing->lookup->answer;
    const HitGroup *group = answer_group(answer, HIT_SHADOWED, FIT_NAME);
    const Hit *hit = group ? group_first(group) : NULL;
    if (!hit || !(answer->shadowed_by_debug_file || belongs_to(missing, hit->object)))
        return NULL;
    /* Another build may have it out of line, or have other aliases. */
    const Check *check = hit->instead ? &check_likely_gone : &check_gone;
    Finding *finding =
        missing_finding(missing, answer->shadowed_by_debug_file ? &check_hidden : check,
                        REASON(REASON_SHADOWED, hit->detail, .object = hit->object));
    finding->is_mendable = true;
    if (answer->shadowed_by_debug_file)
        finding_note(finding, REASON(REASON_SHADOWED_BY_DEBUG_FILE, .object = hit->object));
    if (!hit->instead)
        return finding;
    suggest_pattern(finding, missing->frame, hit->instead,
                    ground_for_shown_name(missing, hit->instead));
    reason_store(&finding->summary,
                 REASON(REASON_SHOWN_OTHERWISE, hit->detail, .object = hit->object));
    return finding;
}

/* Would the pattern match if the tree were installed, rather than unpacked in a directory? */
static bool matches_below_root(const Missing *missing, const char *path)
{
    for (; *missing->frame->pattern && (path = strchr(path + 1, '/'));)
        if (pattern_matches(missing->lookup->pattern, path, NULL))
            return !g_str_has_prefix(path, "/lib");
    return false;
}

/* Could the version that the rule names be one that was not found, or not opened? */
static bool may_be_unseen(const Scope *scope, const Near *same)
{
    FOR_EACH (const MissingLibrary, library, scope->missing) {
        g_autofree char *stem = library_stem(library->name);
        if (g_strcmp0(stem, same->stem) == 0)
            return true;
    }
    return scope->unopened->len > 0;
}

Finding *judge_moved_library(const Missing *missing)
{
    const Near *same = surroundings_near(missing->surroundings, NEAR_LIBRARY);
    const Near *near = same ?: surroundings_near(missing->surroundings, NEAR_PACKAGE);
    if (!near)
        return NULL;
    bool is_unpacked = same && matches_below_root(missing, near->symbol);
    bool is_sure = same && !is_unpacked && !may_be_unseen(missing->result->facts->scope, same);
    Finding *finding =
        missing_because(missing, is_sure ? &check_moved : &check_likely_gone,
                        REASON(same ? REASON_LIBRARY_IS_AT : REASON_NEAREST_FILE, near->symbol));
    finding->is_mendable = true;
    if (is_unpacked)
        finding_help(finding, REASON(REASON_GIVE_SYSROOT));
    else if (!same)
        finding_note(finding, REASON(REASON_NOT_THE_PACKAGE));
    g_autofree char *repair = unpinned_library(
        missing->frame, missing->frame->kind == FRAME_OBJ ? near->symbol : near->object->name,
        near->object);
    bool is_same_soname = sonames_agree(missing->frame->pattern, near->object->name);
    if (repair)
        suggest_pattern(finding, missing->frame, repair, ground_for_near(missing, near));
    if (!is_same_soname)
        finding_note(finding, REASON(REASON_OTHER_RELEASE));
    /* As for the files that glibc no longer has: which releases count is a question. */
    if (!is_same_soname && is_glibc(near->object) && !missing->result->policy->complete)
        finding->level = LEVEL_WARNING;
    reason_store(&finding->summary, REASON(REASON_FILE_IS, near->object->name));
    return finding;
}

Finding *judge_old_glibc_file(const Missing *missing)
{
    const Object *successor = glibc_successor(missing->lookup, missing->result->facts->scope);
    if (!successor)
        return NULL;
    Finding *finding = missing_because(missing, &check_likely_gone,
                                       REASON(REASON_OLD_GLIBC_FILE, .object = successor));
    finding->exceeds_binaries = finding->is_mendable = true;
    finding_help(finding, REASON(REASON_IF_OLD_GLIBC_IS_OUT));
    return finding;
}

static bool has_other_signature(const Missing *missing, const Near *near)
{
    return name_is_mangled(near->symbol) && !name_rust_hash(near->symbol) &&
           !symbols_share_base(missing->frame->pattern, near->symbol);
}

/* A constructor is compiled under two names, C1 and C2, which are no overloads. */
static bool read_alike(const Near *one, const Near *other)
{
    return names_relate(one->symbol, other->symbol).differences == DIFFERS_IN_MANGLING;
}

/* The glob for the variants, if they are all one function and its clones; else NULL. */
static char *glob_for_variants(const Missing *missing, const Near *first)
{
    const char *pattern = missing->frame->pattern, *hash = name_rust_hash(pattern);
    if (hash)
        return g_strdup_printf("%.*s*", (int)(hash - pattern), pattern);
    size_t length = symbol_base_length(first->symbol);
    bool has_bare = false, has_clone = false, has_version = false;
    for (const Near *near = first; near; near = surroundings_next(missing->surroundings, near)) {
        if (symbol_base_length(near->symbol) != length ||
            (strncmp(near->symbol, first->symbol, length) != 0 &&
             !(has_other_signature(missing, first) && read_alike(near, first))))
            return NULL;
        const char *rest = near->symbol + length;
        has_bare |= !*rest;
        has_version |= *rest == '@';
        has_clone |= *rest == '.' && (strcmp(rest, ".cold") != 0 || name_clone_suffix(pattern));
    }
    if (missing->surroundings->has_more_variants)
        return NULL;
    if (has_other_signature(missing, first))
        return glob_for_any_signature(first->symbol);
    if (!has_version && resolved_frame(missing->result, missing->index)->unpinned &&
        star_fits_one_function(missing->result, missing->index))
        return g_strdup_printf("%.*s*", (int)length, first->symbol);
    /* The audit of a rule for one clone shows whether a star would fit other functions too. */
    if (!has_version && !has_bare && !name_clone_suffix(pattern))
        return g_strdup(first->symbol);
    if (has_version || (has_bare && has_clone))
        return g_strdup_printf("%.*s*", (int)length, first->symbol);
    return g_strdup_printf("%.*s%s", (int)length, first->symbol, has_bare ? "" : ".*");
}

static bool is_other_form(const Missing *missing, const Near *near)
{
    /* The very name, which the runtime does not show. */
    if (pattern_matches(missing->lookup->pattern, near->symbol, NULL))
        return false;
    /* Only a library that exports a name gives it a version, however common the name is. */
    return strchr(missing->frame->pattern, '@') || belongs_to(missing, near->object);
}

/* Clones and OpenMP regions are local symbols: a stripped object shows only their function. */
static Finding *report_hidden_clone(const Missing *missing, const Object *object)
{
    Absence absence = absence_from_object(missing, object);
    Finding *finding = missing_because(missing, &check_hidden, absence.cause);
    finding_note(finding, absence.note);
    finding_help(finding, absence.help);
    return finding;
}

Finding *judge_variant(const Missing *missing)
{
    const Near *near = surroundings_near(missing->surroundings, NEAR_VARIANT);
    const char *pattern = missing->frame->pattern;
    bool is_versioned = strchr(pattern, '@');
    while (near && !is_other_form(missing, near))
        near = surroundings_next(missing->surroundings, near);
    if (!near || missing->shape.is_open)
        return NULL;
    bool is_made_by_compiler = pattern[strcspn(pattern, ".@")] == '.';
    if (is_made_by_compiler && !near->object->has_symtab)
        return missing->in_sources == SOURCES_HAVE_IT ? NULL
                                                      : report_hidden_clone(missing, near->object);
    /* One that has the name without a version only wraps the library that is meant. */
    for (const Near *other = near; is_versioned && other && !strchr(near->symbol, '@');
         other = surroundings_next(missing->surroundings, other))
        near = strchr(other->symbol, '@') ? other : near;
    /* An overload that only another configuration compiles is not this one. */
    if (missing->source->is_defined && missing->source->condition &&
        has_other_signature(missing, near) && !missing->result->policy->complete)
        return NULL;
    g_autoptr(GString) spelt = g_string_new(NULL);
    bool is_glob = missing->frame->kind == FRAME_FUN;
    bool is_demangled = demangle(near->symbol, spelt) >= DEMANGLE_PLAIN;
    Reason reason = {REASON_VARIANT, is_demangled && !is_glob ? spelt->str : near->symbol,
                     .object = near->object};
    /* Without DWARF the old form may still be there, inlined or unnamed. */
    bool is_its_holder = belongs_to(missing, near->object);
    bool is_sure =
        is_its_holder && (absence_from_object(missing, near->object).kind == ABSENCE_PROVEN ||
                          (near->object->has_symtab && name_clone_suffix(missing->frame->pattern)));
    Finding *finding = missing_finding(missing, is_sure ? &check_gone : &check_likely_gone, reason);
    finding->is_mendable = true;
    finding->exceeds_binaries = !is_its_holder;
    if (is_demangled && is_glob)
        finding_note(finding, REASON(REASON_DEMANGLED, spelt->str));
    g_autofree char *repair =
        is_glob ? glob_for_variants(missing, near)
                : g_strconcat(*missing->frame->pattern == '^' ? "^" : "", near->stem,
                              is_demangled && !name_rust_hash(near->symbol) ? "(" : "", NULL);
    reason_store(&finding->summary, REASON(REASON_FORM_IS, reason.name, .object = near->object));
    if (repair)
        suggest_pattern(finding, missing->frame, repair, ground_for_near(missing, near));
    else
        finding_help(finding, REASON(REASON_OTHER_OVERLOADS));
    return finding;
}
