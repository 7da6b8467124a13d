#include "symtab/listing.h"

#include "symtab/parallel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const char *dir;
    const ListingRules *rules;
    GPtrArray *directories; /* DirectoryEntry *, borrowed */
} Descent;

static void list_below(unsigned index, void *data)
{
    const Descent *descent = data;
    DirectoryEntry *entry = descent->directories->pdata[index];
    g_autofree char *path = g_build_filename(descent->dir, entry->name, NULL);
    entry->below = listing_read(path, descent->rules);
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const DirectoryEntry *)a)->name, ((const DirectoryEntry *)b)->name);
}

static EntryKind kind_of_entry(DIR *dir, const struct dirent *entry)
{
    unsigned type = entry->d_type;
    struct stat status;
    /* Not every file system says. */
    if (type == DT_UNKNOWN && fstatat(dirfd(dir), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        type = IFTODT(status.st_mode);
    switch (type) {
    case DT_REG:
        return ENTRY_FILE;
    case DT_DIR:
        return ENTRY_DIRECTORY;
    case DT_LNK:
        return ENTRY_LINK;
    default:
        return ENTRY_OTHER;
    }
}

/* Returns errno, or 0 if all were read. */
static int read_entries(DIR *dir, GArray *entries)
{
    for (const struct dirent *found; errno = 0, (found = readdir(dir));) {
        if (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0)
            continue;
        DirectoryEntry entry = {g_strdup(found->d_name), kind_of_entry(dir, found)};
        g_array_append_val(entries, entry);
    }
    return errno;
}

static void entry_clear(void *data)
{
    DirectoryEntry *entry = data;
    g_free(entry->name);
    g_clear_pointer(&entry->below, listing_free);
}

Listing *listing_read(const char *dir, const ListingRules *rules)
{
    if (!rules->enters(dir, rules->data))
        return NULL;
    Listing *listing = g_new0(Listing, 1);
    GArray *entries = listing->entries = ARRAY_OF(DirectoryEntry, entry_clear);
    DIR *stream = opendir(dir);
    listing->failure = stream ? read_entries(stream, entries) : errno;
    if (!stream)
        return listing;
    rules->sift(entries, dirfd(stream), rules->data);
    closedir(stream); /* before going down, so that a deep tree does not use up descriptors */
    g_array_sort(entries, compare_entries);

    g_autoptr(GPtrArray) directories = g_ptr_array_new();
    FOR_EACH (DirectoryEntry, entry, entries)
        if (entry->kind == ENTRY_DIRECTORY)
            g_ptr_array_add(directories, entry);
    parallel_for(directories->len, rules->jobs, list_below, &(Descent){dir, rules, directories});
    return listing;
}

void listing_free(Listing *listing)
{
    g_array_unref(listing->entries);
    g_free(listing);
}
