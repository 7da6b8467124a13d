/* A name that went without a successor: was its code deleted, or did that only leave the tree? */
#include "symtab/sieve.h"
#include "trace.h"

#include <string.h>

const SourceAnswer *ask_sources_for(Sources *sources, const Definition *definition)
{
    unsigned sees = SEES_FUN | (definition->kind & DEFINES_SCOPE ? SEES_TYPE_NAME : 0) |
                    (definition->kind == DEFINES_VARIABLE ? SEES_GLOBAL : 0);
    return sources_ask(sources, (Pattern){PATTERN_GLOB, definition->name}, sees);
}

static bool folder_has_code(Repository *repository, const char *id, const char *folder)
{
    g_autofree char *on_disk = g_build_filename(repository->top, folder, NULL);
    if (!id)
        return g_file_test(on_disk, G_FILE_TEST_IS_DIR);
    g_autoptr(GArray) files = repository_files(repository, id, folder);
    FOR_EACH (const FileVersion, file, files)
        if (file_version_is_own_code(file))
            return true;
    return false;
}

unsigned count_macro_users(const RevisionSide *side, const char *word)
{
    unsigned count = 0;
    FOR_EACH (const GPtrArray, definitions, side->outlines)
        count += definitions->len > 0 && definition_uses(definitions->pdata[0], word);
    return count;
}

/* Likewise for each run of the name's words, as `reef` of reef_get_size.
 */
static unsigned count_feeders(const RevisionSide *side, const char *name)
{
    NameShape shape;
    name_shape_of_symbol(name, &shape);
    unsigned count = 0;
    for (unsigned first = 0; first < shape.word_count; first++) {
        for (unsigned last = first; last < shape.word_count; last++) {
            g_autofree char *part = g_strndup(shape.stem + shape.words[first].start,
                                              shape.words[last].end - shape.words[first].start);
            count += count_macro_users(side, part);
        }
    }
    return count;
}

/* The sources know of something that could make the name. Did this commit set it to work? */
static bool feeds_maker(const Revision *revision, const Definition *old, SourcePlace maker)
{
    FOR_EACH (const FileVersion, file, revision->changes.after)
        if (g_str_has_suffix(maker.path, file->path) &&
            (kind_has_holes(file_kind(file->path)) || !file_version_is_own_code(file) ||
             !file_versions_find(revision->changes.before, file->path)))
            return true;
    return count_feeders(&revision->after, old->name) > count_feeders(&revision->before, old->name);
}

bool is_interposer(const Definition *definition)
{
    /* As MPI's and OpenSHMEM's profiling interfaces, and the linker's --wrap, call the real one. */
    static const char *const prefixes[] = {"P", "p", "__real_", "real_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *real = g_strconcat(prefixes[i], definition->word, NULL);
        if (!definition->is_static && definition_uses(definition, real))
            return true;
    }
    return !definition->is_static && definition_uses(definition, "RTLD_NEXT");
}

/* A mock, a shim or a hook bears the name of a library's function, and is for others to call. */
static bool may_be_stand_in(const Revision *revision, const PlacedDefinition *old,
                            const SourceAnswer *source)
{
    const Definition *definition = old->definition;
    bool is_c_symbol = definition->kind == DEFINES_FUNCTION && !definition->is_static &&
                       definition->word == definition->name;
    return is_c_symbol && !source->defines_family &&
           (path_is_auxiliary(old->path) || !revision_had_user(revision, definition));
}

bool may_give_up_borrowed_name(const Revision *revision, const PlacedDefinition *old,
                               const Definition *new, const SourceAnswer *source)
{
    g_auto(GStrv) old_words = name_words(old->definition->name), new_words = name_words(new->name);
    bool keeps_prefix = g_strcmp0(old_words[0], new_words[0]) == 0;
    return !keeps_prefix && may_be_stand_in(revision, old, source);
}

bool is_made_from(const Revision *revision, const Definition *old, const Definition *new,
                  const SourceAnswer *source)
{
    if (may_keep_its_scopes(revision, old, new))
        return true;
    if (new->is_macro_call)
        return !old->is_macro_call;
    bool may_be_made = source->maker.path && source->presence != SOURCE_NOT_THERE;
    return may_be_made && strcmp(old->word, new->word) != 0 && strstr(old->word, new->word);
}

static bool is_now_vendored(const Revision *revision, const char *path)
{
    FOR_EACH (const FileVersion, file, revision->changes.after)
        if (path_is_vendored(file->path) && strcmp(path_base(file->path), path_base(path)) == 0)
            return true;
    return false;
}

Fate fate_by_commit(Repository *repository, const Revision *revision, const PlacedDefinition *old,
                    const SourceAnswer *source)
{
    /* The first is as PROFILED(int, name, ...) { ... }, which cannot be followed further. */
    if (count_macro_users(&revision->after, old->definition->word) > 0 ||
        (source->maker.path && feeds_maker(revision, old->definition, source->maker)))
        return FATE_GENERATED;
    if (revision->is_incomplete || may_be_stand_in(revision, old, source))
        return FATE_DROPPED;
    if (file_versions_find(revision->changes.after, old->path))
        return FATE_REMOVED;
    /* A file that git now ignores is made by the build. */
    g_autofree char *on_disk = g_build_filename(repository->top, old->path, NULL);
    if (revision->changes.adds_submodule || is_now_vendored(revision, old->path) ||
        checkout_may_ignore(on_disk))
        return FATE_MOVED_OUT;
    g_autofree char *folder = g_path_get_dirname(old->path);
    return folder_has_code(repository, revision->id, folder) ? FATE_REMOVED : FATE_DROPPED;
}

void companions_free(Companions *companions)
{
    g_ptr_array_unref(companions->answers);
    g_free(companions);
}

Companions *ask_about_companions(Sources *sources, const Revision *revision,
                                 const PlacedDefinition *old)
{
    bool is_file_deleted = !file_versions_find(revision->changes.after, old->path);
    const char *key = is_file_deleted ? "" : old->path;
    Companions *companions = g_hash_table_lookup(revision->companions, key);
    if (companions)
        return companions;
    companions = g_new(Companions, 1);
    *companions = (Companions){revision->id, g_ptr_array_new()};
    g_hash_table_insert(revision->companions, g_strdup(key), companions);

    const char *path = NULL;
    bool is_companion = false, is_header = false;
    FOR_EACH (const PlacedDefinition, other, revision->before.all) {
        if (other->path != path) {
            is_companion =
                other->path == old->path ||
                (is_file_deleted && !file_versions_find(revision->changes.after, other->path));
            is_header = strchr(strrchr(other->path, '.') ?: "", 'h');
        }
        path = other->path;
        const Definition *definition = other->definition;
        if (is_companion && definition->kind == DEFINES_FUNCTION &&
            (is_header || !definition->is_static) && !other->is_kept)
            g_ptr_array_add(companions->answers, (void *)ask_sources_for(sources, definition));
    }
    return companions;
}

typedef struct {
    Sieve *words; /* each is its own item */
    bool is_used;
} UseSearch;

static void find_use(const SourceText *source, void *data)
{
    UseSearch *search = data;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    sieve_items(search->words, source->text, words);
    g_autoptr(GPtrArray) definitions = words->len > 0 ? definitions_read(source) : NULL;
    FOR_EACH (const Definition, definition, definitions)
        FOR_EACH (const char, word, words)
            search->is_used |= definition_uses(definition, word);
}

static bool is_any_used(Repository *repository, const Companions *companions)
{
    g_autoptr(Sieve) words = sieve_new();
    FOR_EACH (const SourceAnswer, answer, companions->answers) {
        if (answer->presence != SOURCE_FOUND || !answer->name)
            continue;
        if (answer->is_defined && answer->is_vendored)
            return true;
        if (!answer->is_defined)
            sieve_add(words, name_last_word(answer->name), (void *)name_last_word(answer->name));
    }
    sieve_seal(words);
    if (sieve_is_empty(words) || !companions->commit)
        return !sieve_is_empty(words);
    /* If nothing used them just after the commit, today's are namesakes that came later. */
    UseSearch search = {words};
    unsigned misses = repository->misses;
    g_autoptr(GArray) files = repository_files(repository, companions->commit, ".");
    FOR_EACH (const FileVersion, file, files)
        if (!search.is_used && language_is_compiled(file_kind(file->path).language))
            repository_read(repository, file, find_use, &search);
    return search.is_used || repository->misses > misses;
}

bool is_used_from_elsewhere(Repository *repository, Companions *companions)
{
    if (!companions->is_weighed)
        companions->is_used = is_any_used(repository, companions);
    companions->is_weighed = true;
    return companions->is_used;
}
