#include "repository.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    SHOWN_ID_DIGITS = 12 /* as the largest projects abbreviate theirs */
};

GPtrArray *repository_lines(const Repository *repository, const char *const *arguments)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    Git *git = git_start(repository->top, arguments);
    for (const char *line; (line = git_read_record(git, '\n'));)
        g_ptr_array_add(lines, g_strdup(line));
    git_finish(git, NULL);
    return lines;
}

static void commit_free(void *data)
{
    Commit *commit = data;
    g_free(commit->id);
    g_free(commit->date);
    g_free(commit->subject);
    g_free(commit);
}

/* NULL if there is none. The caller frees. */
static char *last_commit_of(const Repository *repository, const char *path)
{
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    if (!real)
        return NULL;
    g_autofree char *literal = g_strconcat(":(literal)", real, NULL);
    g_autoptr(GPtrArray) ids = repository_lines(
        repository, (const char *[]){"rev-list", "-1", "HEAD", "--", literal, NULL});
    return ids->len > 0 ? g_strdup(ids->pdata[0]) : NULL;
}

Repository *repository_open(const char *top, const char *baseline)
{
    Repository repository = {(char *)top};
    g_autoptr(GPtrArray) said =
        repository_lines(&repository, (const char *[]){"rev-parse", "--is-shallow-repository",
                                                       "--verify", "HEAD", NULL});
    if (said->len != 2)
        return NULL;
    const char *const first_parents[] = {"rev-list", "--first-parent", "HEAD", "--", NULL};
    const char *const diff_tree[] = {"diff-tree",
                                     "--stdin",
                                     "-r",
                                     "-z",
                                     "--no-commit-id",
                                     "--no-renames",
                                     "--ignore-submodules=none",
                                     NULL};
    repository = (Repository){
        .top = g_strdup(top),
        .lineage = repository_lines(&repository, first_parents),
        .objects = git_start(top, (const char *[]){"cat-file", "--batch", NULL}),
        .trees = git_start(top, diff_tree),
        .text = g_string_new(NULL),
        .commits = STRING_TABLE(commit_free),
        .baseline_commit = last_commit_of(&repository, baseline),
        .is_shallow = strcmp(said->pdata[0], "true") == 0,
    };
    g_ptr_array_insert(repository.lineage, 0, NULL);
    return g_memdup2(&repository, sizeof repository);
}

void repository_free(Repository *repository)
{
    g_clear_pointer(&repository->outlines, g_hash_table_unref);
    g_clear_pointer(&repository->revisions, g_hash_table_unref);
    g_ptr_array_unref(repository->lineage);
    git_finish(repository->objects, NULL);
    git_finish(repository->trees, NULL);
    g_string_free(repository->text, true);
    g_hash_table_unref(repository->commits);
    g_free(repository->baseline_commit);
    g_free(repository->top);
    g_free(repository);
}

/* ---- Objects ---- */

/* Its bytes last until the next read. NULL if it is not here, or is too large. */
static const char *read_object(Repository *repository, const char *id, size_t *length)
{
    git_write(repository->objects, id, strlen(id));
    git_write(repository->objects, "\n", 1);
    /* "ID TYPE SIZE", or "ID missing". */
    const char *head = git_read_record(repository->objects, '\n');
    const char *size = head ? strrchr(head, ' ') : NULL;
    if (!size || !g_ascii_isdigit(size[1])) {
        repository->misses++;
        return NULL;
    }
    *length = g_ascii_strtoull(size + 1, NULL, 10);
    repository->bytes_read += *length;
    const char *bytes = git_read_bytes(repository->objects, *length + 1);
    return *length <= LARGEST_SOURCE_FILE ? bytes : NULL;
}

const Commit *repository_commit(Repository *repository, const char *id)
{
    static const Commit uncommitted;
    const Commit *known = id ? g_hash_table_lookup(repository->commits, id) : &uncommitted;
    if (known)
        return known;
    g_autoptr(GPtrArray) lines = repository_lines(
        repository, (const char *[]){"rev-list", "-1", "--encoding=UTF-8",
                                     "--format=%cs%n%<(100,trunc)%s", id, "--", NULL});
    Commit *commit = g_new(Commit, 1);
    *commit =
        (Commit){g_strndup(id, SHOWN_ID_DIGITS), g_strdup(lines->len > 1 ? lines->pdata[1] : ""),
                 g_utf8_make_valid(lines->len > 2 ? g_strchomp(lines->pdata[2]) : "", -1)};
    const char *is_ancestor[] = {"merge-base", "--is-ancestor", id, repository->baseline_commit,
                                 NULL};
    commit->postdates_baseline = repository->baseline_commit &&
                                 git_finish(git_start(repository->top, is_ancestor), NULL) == 1;
    g_hash_table_insert(repository->commits, g_strdup(id), commit);
    return commit;
}

bool file_version_is_own_code(const FileVersion *version)
{
    return language_is_compiled(file_kind(version->path).language) &&
           !path_is_vendored(version->path);
}

void repository_read(Repository *repository, const FileVersion *version, SourceTextVisitor visit,
                     void *data)
{
    g_autofree char *path = g_build_filename(repository->top, version->path, NULL);
    ProjectFile file = {path, version->path, file_kind(version->path)};
    if (!version->blob) {
        source_files_read(&file, 1, 1, visit, data);
        return;
    }
    SourceText source = {&file};
    const char *bytes = read_object(repository, version->blob, &source.length);
    if (!bytes)
        return;
    g_string_set_size(repository->text, SOURCE_PADDING + source.length + SOURCE_PADDING);
    source.text = memcpy(repository->text->str + SOURCE_PADDING, bytes, source.length);
    source_text_clean(&source);
    visit(&source, data);
}

void repository_read_present(Repository *repository, bool only_code, SourceTextVisitor visit,
                             void *data)
{
    g_autoptr(GArray) files = repository_files(repository, "HEAD", ".");
    FOR_EACH (const FileVersion, file, files)
        if (!only_code || language_is_compiled(file_kind(file->path).language))
            repository_read(repository, &(FileVersion){file->path}, visit, data);
}

static void keep_definitions(const SourceText *source, void *definitions)
{
    if (!source->fault)
        *(GPtrArray **)definitions = definitions_read(source);
}

GPtrArray *repository_definitions(Repository *repository, const FileVersion *version)
{
    GPtrArray *definitions = NULL;
    repository_read(repository, version, keep_definitions, (void *)&definitions);
    return definitions ?: g_ptr_array_new();
}

/* ---- Trees ---- */

static void file_version_clear(void *data)
{
    g_free(((FileVersion *)data)->path);
    g_free(((FileVersion *)data)->blob);
}

GArray *file_versions_new(void)
{
    return ARRAY_OF(FileVersion, file_version_clear);
}

static void file_versions_add(GArray *versions, const char *path, const char *blob)
{
    FileVersion version = {g_strdup(path), g_strdup(blob)};
    g_array_append_val(versions, version);
}

const FileVersion *file_versions_find(const GArray *versions, const char *path)
{
    const FileVersion *all = (const FileVersion *)versions->data;
    unsigned at = BISECT(i, versions->len, strcmp(all[i].path, path) < 0);
    return at < versions->len && strcmp(all[at].path, path) == 0 ? &all[at] : NULL;
}

static bool is_regular(const char *mode)
{
    return g_str_has_prefix(mode, "100");
}

GArray *repository_files(Repository *repository, const char *commit, const char *path)
{
    GArray *files = file_versions_new();
    g_autofree char *literal = g_strconcat(":(literal)", path, NULL);
    Git *git = git_start(repository->top,
                         (const char *[]){"ls-tree", "-r", "-z", commit, "--", literal, NULL});
    /* "MODE TYPE ID\tPATH" */
    for (char *record, *tab;
         (record = git_read_record(git, '\0')) && (tab = strchr(record, '\t'));) {
        *tab = '\0';
        if (is_regular(record))
            file_versions_add(files, tab + 1, strrchr(record, ' ') + 1);
    }
    repository->misses += git_finish(git, NULL) != 0;
    return files;
}

static void compare_commits(Repository *repository, const char *before, const char *after,
                            TreeChanges *changes)
{
    /* A line that names no commit comes back as it is, and so marks the end. */
    g_autofree char *request = g_strdup_printf("%s %s\nend\n", after, before);
    Git *git = repository->trees;
    git_write(git, request, strlen(request));
    /* ":MODE MODE ID ID STATUS\0PATH\0" */
    for (const char *mark; (mark = git_read_bytes(git, 1)) && *mark == ':';) {
        g_auto(GStrv) fields = g_strsplit(git_read_record(git, '\0') ?: "", " ", -1);
        const char *path = git_read_record(git, '\0');
        if (!path || g_strv_length(fields) < 4)
            break;
        if (is_regular(fields[0]))
            file_versions_add(changes->before, path, fields[2]);
        if (is_regular(fields[1]))
            file_versions_add(changes->after, path, fields[3]);
        changes->adds_submodule |=
            strcmp(fields[1], "160000") == 0 && strcmp(fields[0], fields[1]) != 0;
    }
    repository->misses += !git_read_record(git, '\n');
}

/* ---- The working tree. Git's own comparison would run the checkout's filters. ---- */

/* Reads the five lines that --debug adds to an entry. Has the file changed since it was staged? */
static bool is_touched(Git *git, const struct stat *status)
{
    g_autofree char *time = g_strdup_printf("  mtime: %lld:%ld", (long long)status->st_mtim.tv_sec,
                                            status->st_mtim.tv_nsec);
    g_autofree char *size = g_strdup_printf("  size: %lld\t", (long long)status->st_size);
    bool has_time = false;
    const char *line;
    while ((line = git_read_record(git, '\n')) && !g_str_has_prefix(line, "  size: "))
        has_time |= strcmp(line, time) == 0;
    return !line || !has_time || !g_str_has_prefix(line, size);
}

/* Takes out of `committed` (a path, to its blob) what the working tree has unchanged. */
static void compare_index(const Repository *repository, GHashTable *committed, TreeChanges *changes)
{
    Git *git =
        git_start(repository->top, (const char *[]){"ls-files", "-z", "--stage", "--debug", NULL});
    /* "MODE ID STAGE\tPATH" */
    for (const char *record; (record = git_read_record(git, '\0')) && strchr(record, '\t');) {
        g_autofree char *path = g_strdup(strchr(record, '\t') + 1);
        g_auto(GStrv) fields = g_strsplit(record, " ", 3);
        g_autofree char *on_disk = g_build_filename(repository->top, path, NULL);
        struct stat status = {0};
        bool is_there = lstat(on_disk, &status) == 0;
        bool is_changed = is_touched(git, &status) ||
                          g_strcmp0(g_hash_table_lookup(committed, path), fields[1]) != 0;
        /* A tracked file that is not there is a gap in the sources, and no removal. */
        if (!is_there || !is_changed)
            g_hash_table_remove(committed, path);
        else if (S_ISREG(status.st_mode))
            file_versions_add(changes->after, path, NULL);
    }
    if (git_finish(git, NULL) != 0)
        g_hash_table_remove_all(committed);
}

static int compare_file_paths(const void *a, const void *b)
{
    return strcmp(((const FileVersion *)a)->path, ((const FileVersion *)b)->path);
}

static void add_untracked(const Repository *repository, GArray *files)
{
    Git *git = git_start(repository->top, (const char *[]){"ls-files", "-z", "--others",
                                                           "--exclude-standard", NULL});
    for (const char *path; (path = git_read_record(git, '\0'));)
        file_versions_add(files, path, NULL);
    git_finish(git, NULL);
    g_array_sort(files, compare_file_paths);
}

static void compare_working_tree(Repository *repository, TreeChanges *changes)
{
    g_autoptr(GArray) files = repository_files(repository, "HEAD", ".");
    g_autoptr(GHashTable) committed = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const FileVersion, file, files)
        g_hash_table_insert(committed, file->path, file->blob);
    compare_index(repository, committed, changes);
    add_untracked(repository, changes->after);
    FOR_EACH (const FileVersion, file, files) {
        if (g_hash_table_contains(committed, file->path))
            file_versions_add(changes->before, file->path, file->blob);
    }
}

TreeChanges repository_changes(Repository *repository, const char *before, const char *after)
{
    TreeChanges changes = {file_versions_new(), file_versions_new()};
    if (after)
        compare_commits(repository, before, after, &changes);
    else
        compare_working_tree(repository, &changes);
    return changes;
}

void tree_changes_clear(TreeChanges *changes)
{
    g_array_unref(changes->before);
    g_array_unref(changes->after);
}
