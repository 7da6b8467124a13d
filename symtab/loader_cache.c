/* Reads /etc/ld.so.cache. */
#include "loader.h"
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

/* It begins with the Header, and a NUL follows it. */
GBytes *loader_cache_read(const char *sysroot)
{
    size_t size = 0;
    char *bytes = sysroot_read_file(sysroot, "/etc/ld.so.cache", LARGEST_CACHE_BYTES, &size);
    g_autoptr(GBytes) file = g_bytes_new_take(bytes, size);
    uint64_t start = 0;
    OldHeader old;
    if (size >= sizeof old && memcmp(bytes, OLD_MAGIC, strlen(OLD_MAGIC)) == 0) {
        memcpy(&old, bytes, sizeof old);
        /* ldconfig makes their number even, which aligns what follows. */
        start = sizeof old + (uint64_t)old.count * OLD_ENTRY_BYTES;
    }
    if (start + sizeof(Header) > size || memcmp(bytes + start, MAGIC, strlen(MAGIC)) != 0)
        return g_bytes_new(NULL, 0);
    return g_bytes_new_from_bytes(file, start, size - start);
}

void loader_cache_append_dirs(GBytes *cache, const char *name, GArray *dirs)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(cache, &size);
    Header header;
    if (size == 0)
        return;
    memcpy(&header, bytes, sizeof header);
    size_t count = MIN(number(&header, header.count), (size - sizeof header) / sizeof(CacheEntry));
    for (size_t i = 0; i < count; i++) {
        CacheEntry entry;
        memcpy(&entry, bytes + sizeof header + i * sizeof entry, sizeof entry);
        uint32_t key = number(&header, entry.name), path = number(&header, entry.path);
        if (key < size && path < size && bytes[path] == '/' && strcmp(bytes + key, name) == 0)
            g_array_append_val(dirs,
                               ((SearchDir){g_path_get_dirname(bytes + path), entry.hwcaps != 0}));
    }
}
