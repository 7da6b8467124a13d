#include "walk.h"

#include "audit/git.h"
#include "audit/text_file.h"
#include "audit/words.h"
#include "symtab/listing.h"
#include "symtab/scope.h"
#include "tops.h"

#include <malloc.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MOST_FILES = 2000000, /* more than the largest checkouts have; a home folder may not end */
    LARGEST_GIT_LIST = 1 << 20,
};

const char help_make_readable[] = "make it readable";
static const char help_fill_submodule[] = "run 'git submodule update --init --recursive'";

/* quilt keeps the files as they were before its patches in .pc. */
static const char version_control[] = ".git .hg .svn .bzr .jj .pc";

typedef struct {
    ListedFolder *listed;
    GString *path;                    /* of the entry at hand */
    size_t root_length;               /* of that path */
    bool is_in_checkout, is_vendored; /* of the folder at hand */
} FolderWalk;

static void add_gap(const FolderWalk *walk, const char *inside, const char *cause, const char *help)
{
    g_autofree char *path =
        g_strdup_printf("%.*s%s", (int)walk->root_length, walk->path->str, inside);
    if (g_str_has_suffix(path, "/") && path[1])
        *strrchr(path, '/') = '\0';
    ProjectGap gap = {g_string_chunk_insert(walk->listed->strings, *path ? path : "."),
                      g_string_chunk_insert_const(walk->listed->strings, cause), help};
    g_array_append_val(walk->listed->list.gaps, gap);
}

static void add_file(const FolderWalk *walk, FileType type)
{
    const char *path = g_string_chunk_insert(walk->listed->strings, walk->path->str);
    ProjectFile file = {path, path + walk->root_length, file_kind(path + walk->root_length), type,
                        walk->is_vendored};
    g_array_append_val(walk->listed->list.files, file);
}

/* `is_tracked`: git vouches for it. A line in .gitmodules may have outlived its folder. */
static void check_submodule(const FolderWalk *walk, const char *inside, bool is_tracked)
{
    g_autofree char *path = g_build_filename(walk->listed->real, inside, NULL);
    g_autoptr(GPtrArray) names = directory_names(path, NULL);
    if (names ? names->len <= folder_has(path, ".git") : is_tracked)
        add_gap(walk, inside, "a submodule that is not checked out", help_fill_submodule);
}

/* An archive of a checkout has this file too, and empty folders for the submodules. */
static void read_gitmodules(const FolderWalk *walk)
{
    const char *inside = walk->path->str + walk->root_length;
    size_t length = 0;
    g_autofree char *text = text_file_read(walk->path->str, LARGEST_GIT_LIST, &length, NULL);
    for (char *rest = text, *line; rest && (line = text_next_line(&rest));) {
        g_auto(GStrv) setting = g_strsplit(line, "=", 2);
        if (g_strv_length(setting) != 2 || strcmp(g_strstrip(setting[0]), "path") != 0)
            continue;
        g_autofree char *path = g_strdup_printf("%.*s%s", (int)(path_base(inside) - inside), inside,
                                                g_strstrip(g_strdelimit(setting[1], "\"", ' ')));
        check_submodule(walk, path, false);
    }
}

/* An archive lacks what is marked export-ignore, which is often the tests. */
static void read_gitattributes(const FolderWalk *walk)
{
    const char *inside = walk->path->str + walk->root_length;
    size_t length = 0;
    g_autofree char *text = text_file_read(walk->path->str, LARGEST_GIT_LIST, &length, NULL);
    for (char *rest = text, *line; rest && (line = text_next_line(&rest));) {
        line += *line == '/';
        if (!text_matches("^[^#.\\s]\\S*\\s(.*\\s)?export-ignore", line))
            continue;
        g_autofree char *path = g_strdup_printf("%.*s%.*s", (int)(path_base(inside) - inside),
                                                inside, (int)strcspn(line, " \t"), line);
        FileKind kind = file_kind(path);
        bool may_be_folder = kind.language == LANGUAGE_UNKNOWN && !strchr(path_base(path), '.');
        if ((may_be_folder || language_is_compiled(kind.language)) && !kind.may_be_prose &&
            !folder_has(walk->listed->real, path))
            add_gap(walk, path, "left out of this archive by export-ignore", "audit a git clone");
    }
}

/* A clone has no index until its first checkout has succeeded. */
static bool has_committed_files(const char *top)
{
    Git *git = git_start(top, (const char *[]){"ls-tree", "-z", "HEAD", NULL});
    bool has_any = git_read_record(git, '\0') != NULL;
    git_finish(git, NULL);
    return has_any;
}

/* Gaps for what git tracks below `folder`, a way that is empty or ends in a slash. */
static void check_tracked(const FolderWalk *walk, const char *top, const char *folder,
                          unsigned first_file)
{
    if (!has_repository(top))
        return;
    g_autofree char *real = g_build_filename(walk->listed->real, folder, NULL);
    g_autofree char *way = path_relative_to(top, real);
    g_autofree char *pathspec = g_strconcat(":(literal)", way, NULL);
    size_t way_length = strcmp(way, ".") == 0 ? 0 : strlen(way) + 1;
    Git *git = git_start(top, (const char *[]){"ls-files", "-z", "-t", "--stage", "--",
                                               way_length ? pathspec : NULL, NULL});
    const GArray *files = walk->listed->list.files;
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = first_file; i < files->len; i++)
        g_hash_table_add(present,
                         (char *)g_array_index(files, ProjectFile, i).inside + strlen(folder));

    bool tracks_any = false;
    /* A record is "S 100644 OBJECT 0\tPATH", with S for a file that a sparse checkout leaves out.
     */
    for (const char *record; (record = git_read_record(git, '\0'));) {
        tracks_any = true;
        const char *tab = strchr(record, '\t');
        const char *name = tab && strlen(tab + 1) > way_length ? tab + 1 + way_length : NULL;
        if (!name || g_hash_table_contains(present, name))
            continue;
        g_autofree char *inside = g_strconcat(folder, name, NULL);
        if (g_str_has_prefix(record + 1, " 160000 "))
            check_submodule(walk, inside, true);
        else if (!language_is_witness(file_kind(inside).language) || folder_has(real, name))
            continue;
        else if (*record == 'S')
            add_gap(walk, inside, "left out by a sparse checkout",
                    "run 'git sparse-checkout disable'");
        else
            add_gap(walk, inside, "git tracks it, but it is not there",
                    "restore it, or stage its removal");
    }
    g_autoptr(GError) error = NULL;
    if (git_finish(git, &error) != 0)
        add_gap(walk, folder, error ? error->message : "git failed",
                "make 'git ls-files' work there; a checkout of another user's needs "
                "'git config --global --add safe.directory DIR'");
    else if (!tracks_any && way_length == 0 && has_committed_files(top))
        add_gap(walk, folder, "its files were never checked out in full", "run 'git reset'");
}

static void walk_folder(const FolderWalk *walk, const Listing *listing);

static void walk_entry(const FolderWalk *walk, const DirectoryEntry *entry)
{
    static const FileType types[] = {
        [ENTRY_FILE] = FILE_REGULAR, [ENTRY_LINK] = FILE_LINK, [ENTRY_OTHER] = FILE_SPECIAL};
    GString *path = walk->path;
    size_t folder_length = path->len;
    g_string_append(path, entry->name);
    if (entry->below) {
        g_string_append_c(path, '/');
        walk_folder(walk, entry->below);
    } else if (entry->kind != ENTRY_DIRECTORY) {
        add_file(walk, types[entry->kind]);
    }
    if (entry->kind == ENTRY_FILE && strcmp(entry->name, ".gitmodules") == 0)
        read_gitmodules(walk);
    if (entry->kind == ENTRY_FILE && strcmp(entry->name, ".gitattributes") == 0 &&
        !walk->is_in_checkout && !walk->is_vendored)
        read_gitattributes(walk);
    g_string_truncate(path, folder_length);
}

static void walk_entries(const FolderWalk *walk, const GArray *entries)
{
    const char *inside =
        g_string_chunk_insert(walk->listed->strings, walk->path->str + walk->root_length);
    bool has_git = false;
    FOR_EACH (const DirectoryEntry, entry, entries)
        has_git |= strcmp(entry->name, ".git") == 0;
    /* A worktree below a checkout is another branch, which git keeps apart. */
    bool is_nested = has_git && walk->is_in_checkout;
    if (is_nested && is_linked_worktree(walk->path->str))
        return;
    g_autofree char *real = g_canonicalize_filename(inside, walk->listed->real);
    g_autofree char *top = has_git || !*inside ? nearest_checkout(real) : NULL;
    FolderWalk inner = *walk;
    inner.is_in_checkout |= top != NULL;
    inner.is_vendored |= is_nested || path_is_vendored(inside);
    unsigned first_file = walk->listed->list.files->len;
    g_hash_table_add(walk->listed->folders, (char *)inside);
    FOR_EACH (const DirectoryEntry, entry, entries)
        if (!words_hold(version_control, entry->name))
            walk_entry(&inner, entry);
    if (top)
        check_tracked(walk, top, inside, first_file);
}

/* The path at hand is empty or ends in a slash. */
static void walk_folder(const FolderWalk *walk, const Listing *listing)
{
    if (!listing->failure) {
        walk_entries(walk, listing->entries);
        return;
    }
    add_gap(walk, walk->path->str + walk->root_length, g_strerror(listing->failure),
            help_make_readable);
    if (walk->path->len > walk->root_length) {
        g_string_truncate(walk->path, walk->path->len - 1);
        add_file(walk, FILE_CLOSED_FOLDER);
    }
}

typedef struct {
    const char *root;
    atomic_uint entries; /* so far */
} ListingTally;

static bool is_entered(const char *folder, void *data)
{
    ListingTally *tally = data;
    return strcmp(folder, tally->root) == 0 ||
           (!words_hold(version_control, path_base(folder)) && tally->entries < MOST_FILES);
}

static void count_entries(GArray *entries, int fd G_GNUC_UNUSED, void *data)
{
    ((ListingTally *)data)->entries += entries->len;
}

ListedFolder *folder_list(const char *shown, const char *real, unsigned jobs)
{
    G_STATIC_ASSERT(MOST_FILES == 2000000);
    ListedFolder *listed = g_new(ListedFolder, 1);
    *listed = (ListedFolder){{ARRAY_OF(ProjectFile, NULL), ARRAY_OF(ProjectGap, NULL)},
                             g_strdup(real),
                             g_hash_table_new(g_str_hash, g_str_equal),
                             g_string_chunk_new(1 << 12)};
    g_autoptr(GString) path = g_string_new(strcmp(shown, ".") == 0 ? "" : shown);
    if (g_file_test(real, G_FILE_TEST_IS_REGULAR)) {
        add_file(&(FolderWalk){listed, path, (size_t)(path_base(shown) - shown)}, FILE_REGULAR);
        return listed;
    }
    if (path->len && !g_str_has_suffix(shown, "/"))
        g_string_append_c(path, '/');
    FolderWalk walk = {listed, path, path->len};
    ListingTally tally = {shown};
    Listing *listing =
        listing_read(shown, &(ListingRules){jobs, is_entered, count_entries, &tally});
    walk_folder(&walk, listing);
    listing_free(listing);
    malloc_trim(0); /* or its many small blocks would add to the peak of reading the files */
    if (tally.entries >= MOST_FILES)
        add_gap(&walk, "", "more files than the limit of 2,000,000",
                "run the audit in the project's own folder");
    return listed;
}

void listed_folder_free(ListedFolder *listed)
{
    g_array_unref(listed->list.files);
    g_array_unref(listed->list.gaps);
    g_hash_table_unref(listed->folders);
    g_string_chunk_free(listed->strings);
    g_free(listed->real);
    g_free(listed);
}
