/* Patterns against the paths of source files. Where a build compiles them is not known. */
#include "inquiry.h"

#include "symtab/sieve.h"

/* The file's name without what the build takes off it, and a slash before. The caller frees. */
static char *compiled_path(const ProjectFile *file, FileKind kind)
{
    char *path = g_strconcat("/", file->inside, NULL);
    if (kind.is_template)
        *strrchr(path, '.') = '\0';
    return path;
}

static bool matches_path(const Inquiry *inquiry, const char *path)
{
    Pattern pattern = inquiry->pattern;
    if (pattern_matches(pattern, path, NULL) || pattern_matches(pattern, path + 1, NULL))
        return true;
    if (pattern.syntax == PATTERN_GLOB || !strchr(pattern.text, '/'))
        return pattern_matches(pattern, path_base(path), NULL);
    /* The pattern may begin above the root, as ../src/pool.c and /build/kelp/src/pool.c do. */
    const char *inside = strstr(pattern.text, path);
    return inside && strchr("$*", inside[strlen(path)]);
}

/* As far as the first dot of the last component: pool, of src/pool.pb.cc. */
static Word first_name(const char *path)
{
    const char *name = path_base(path) + strspn(path_base(path), "^*");
    return (Word){name, strcspn(name, ".")};
}

static void match_file(Inquiry *inquiry, const ProjectFile *file)
{
    FileKind kind = file->kind;
    g_autofree char *path = compiled_path(file, kind);
    bool generates = language_generates(kind.language);
    /* A file of any name may be included, but a bare word in a rule hardly means that. */
    bool may_be_included = kind.language == LANGUAGE_UNKNOWN && strchr(inquiry->pattern.text, '.');
    if ((!generates || may_be_included) && matches_path(inquiry, path)) {
        inquiry->sure = (Sighting){inquiry->names_file ? RANK_DEFINITION : RANK_PATH, file};
    } else if (inquiry->names_file) {
        Pattern last = {inquiry->pattern.syntax, path_base(inquiry->pattern.text)};
        inquiry->has_namesake_file |= !generates && pattern_matches(last, path_base(path), NULL);
        if (((generates && kind.language != LANGUAGE_UNKNOWN) ||
             kind.language == LANGUAGE_GRAMMAR || kind.language == LANGUAGE_CYTHON) &&
            word_hash(first_name(path), 0) == word_hash(first_name(last.text), 0))
            maker_note(&inquiry->maker, file, 0);
    }
}

/* The longest literal of a part of a pattern, between any of the `breaks`. The caller frees. */
static char *token_of(Word part, const char *breaks)
{
    g_autofree char *glob = g_strdelimit(g_strndup(part.start, part.length), breaks, '*');
    return glob_literal(glob);
}

/* src/pool, of kelp/src/pool.pb.cc. */
static Word folder_and_first_name(const char *path)
{
    const char *start = path_base(path);
    for (start -= start > path; start > path && start[-1] != '/';)
        start--;
    return (Word){start, (size_t)(word_end(first_name(path)) - start)};
}

/* Thousands of folders may have a file of one name. Only the first says more than its path does. */
static bool is_later_namesake(GHashTable *names, const ProjectFile *file)
{
    uint64_t name = word_hash(word_of(path_base(file->inside)), file->kind.language);
    return !g_hash_table_add(names, GSIZE_TO_POINTER(name)) && strchr(file->inside, '/');
}

void paths_search(const GPtrArray *inquiries, const GArray *files)
{
    g_autoptr(Sieve) by_name = sieve_new(), by_folder = sieve_new();
    FOR_EACH (Inquiry, inquiry, inquiries) {
        const char *text = inquiry->pattern.text;
        bool names_file = inquiry->names_file;
        g_autofree char *token =
            token_of(names_file ? first_name(text) : word_of(text + (*text == '^')), "$/");
        if (!names_file && (!(inquiry->sees & SEES_SOURCE) || strlen(token) < SIEVE_SHORTEST_TOKEN))
            continue;
        g_autofree char *placed = names_file ? token_of(folder_and_first_name(text), "^$") : NULL;
        sieve_add(by_name, token, inquiry);
        sieve_add(by_folder, placed ?: token, inquiry);
    }
    sieve_seal(by_name);
    sieve_seal(by_folder);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < files->len && !sieve_is_empty(by_name); i++) {
        const ProjectFile *file = &g_array_index(files, ProjectFile, i);
        const Sieve *sieve = is_later_namesake(names, file) ? by_folder : by_name;
        FOR_EACH (Inquiry, inquiry, sieve_items(sieve, file->inside, candidates))
            if (inquiry->sure.rank == RANK_NONE)
                match_file(inquiry, file);
    }
}
