#include "loader_cache.h"

#include "loader_path.h"
#include "sysroot.h"

#include <string.h>

/* Before glibc 2.32 the file begins with a table in an older format, of the same libraries. */
#define OLD_MAGIC "ld.so-1.7.0"
#define MAGIC "glibc-ld.so.cache1.1"

typedef struct {
    char magic[sizeof OLD_MAGIC];
    uint32_t count;
} OldHeader;

typedef struct {
    char magic[sizeof MAGIC - 1];
    uint32_t count, string_bytes;
    uint8_t byte_order, unused[19];
} Header;

typedef struct {
    uint32_t flags, name, path, kernel; /* strings are counted from the Header */
    uint64_t hwcaps;
} CacheEntry;

enum {
    OLD_ENTRY_BYTES = 12,
    ORDER_MASK = 3,
    ORDER_LITTLE = 2,
    ORDER_BIG = 3,
    LARGEST_CACHE_BYTES = 64 << 20, /* a full desktop's has 200 kB */
};

struct LoaderCache {
    char *bytes;
    GHashTable *by_name; /* to a GArray of Copy */
};

typedef struct {
    const char *path;
    bool is_conditional;
} Copy;

static uint32_t number(const Header *header, uint32_t stored)
{
    switch (header->byte_order & ORDER_MASK) {
    case ORDER_LITTLE:
        return GUINT32_FROM_LE(stored);
    case ORDER_BIG:
        return GUINT32_FROM_BE(stored);
    default:
        return stored;
    }
}

/* A NUL follows the `size` bytes. */
static void index_entries(LoaderCache *cache, const char *bytes, size_t size)
{
    Header header;
    if (size < sizeof header || memcmp(bytes, MAGIC, sizeof header.magic) != 0)
        return;
    memcpy(&header, bytes, sizeof header);
    size_t count = MIN(number(&header, header.count), (size - sizeof header) / sizeof(CacheEntry));
    for (size_t i = 0; i < count; i++) {
        CacheEntry entry;
        memcpy(&entry, bytes + sizeof header + i * sizeof entry, sizeof entry);
        uint32_t name = number(&header, entry.name), path = number(&header, entry.path);
        if (name >= size || path >= size || bytes[path] != '/')
            continue;
        GArray *copies = g_hash_table_lookup(cache->by_name, bytes + name);
        if (!copies) {
            copies = ARRAY_OF(Copy, NULL);
            g_hash_table_insert(cache->by_name, (void *)(bytes + name), copies);
        }
        g_array_append_val(copies, ((Copy){bytes + path, entry.hwcaps != 0}));
    }
}

LoaderCache *loader_cache_read(const char *sysroot)
{
    LoaderCache *cache = g_new0(LoaderCache, 1);
    cache->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    size_t size = 0;
    cache->bytes = sysroot_read_file(sysroot, "/etc/ld.so.cache", LARGEST_CACHE_BYTES, &size);
    if (!cache->bytes)
        return cache;
    uint64_t start = 0;
    OldHeader old;
    if (size >= sizeof old && memcmp(cache->bytes, OLD_MAGIC, strlen(OLD_MAGIC)) == 0) {
        memcpy(&old, cache->bytes, sizeof old);
        /* ldconfig makes their number even, which aligns what follows. */
        start = sizeof old + (uint64_t)old.count * OLD_ENTRY_BYTES;
    }
    if (start < size)
        index_entries(cache, cache->bytes + start, size - start);
    return cache;
}

void loader_cache_free(LoaderCache *cache)
{
    g_hash_table_unref(cache->by_name);
    g_free(cache->bytes);
    g_free(cache);
}

void loader_cache_append_dirs(const LoaderCache *cache, const char *name, GArray *dirs)
{
    const GArray *copies = g_hash_table_lookup(cache->by_name, name);
    FOR_EACH (const Copy, copy, copies) {
        g_array_append_val(dirs,
                           ((SearchDir){g_path_get_dirname(copy->path), copy->is_conditional}));
    }
}
