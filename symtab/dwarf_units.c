/* Shares an object's units among the workers, in batches. */
#include "dwarf_private.h"
#include "symtab/parallel.h"
#include "sysroot.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <pthread.h>
#include <string.h>

enum {
    SMALLEST_BATCH_BYTES = 512 << 10, /* a few milliseconds of work */
    MOST_BATCHES = 64,                /* a batch of many units evens out their sizes */
    /*
     * A handle keeps all that it has decoded, so it is replaced after this many bytes of units.
     * But a new one reads the headers of all the units before its own.
     */
    BYTES_OF_HANDLE = 8 << 20,
};

/* A handle on its way through the units. */
typedef struct {
    DwarfHandle *handle;
    Dwarf_CU *passed; /* the last unit that it has gone by; may be NULL */
    size_t batches;   /* that it has served */
    unsigned last;    /* the last of them */
    bool owns_names;  /* of split DWARF, which were delivered */
} UnitCursor;

typedef struct {
    Reader *reader;
    const UnitWalk *walk;
    DwarfImages images;
    size_t batch_bytes;

    pthread_mutex_t lock;
    pthread_cond_t turned;
    unsigned turn;                  /* the batch that may deliver */
    bool is_done[MOST_BATCHES + 1]; /* the last stays false, and stops the turn */
    GArray *idle;                   /* UnitCursor */
} Batches;

/* Would libdw come to harm by opening this path? It would wait for ever on a FIFO. */
static bool check_split_candidate(const char *path, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(ElfFile) file = elf_file_open(path, &failure);
    if (!file && failure->code != ELF_FILE_ABSENT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!file)
        return true;
    FOR_EACH (const Section, section, file->sections)
        if (!elf_file_check_inflation(file, section, error))
            return false;
    Bytes strings;
    return elf_file_bytes(file, ".debug_str.dwo", &strings, error) &&
           (bytes_end_in_nul(strings) || elf_file_fail(file, error, "damaged .debug_str.dwo"));
}

static bool fail_for_split(const ElfFile *file, const char *name, const char *beside,
                           const char *as_built, const char *package, GError **error)
{
    bool is_beside = g_file_test(beside, G_FILE_TEST_EXISTS);
    if (is_beside || g_file_test(as_built, G_FILE_TEST_EXISTS))
        return elf_file_fail(file, error, "its split DWARF %s is damaged, or from another build",
                             is_beside ? beside : as_built);
    if (!g_file_test(package, G_FILE_TEST_EXISTS))
        return elf_file_fail(file, error, "its split DWARF %s is missing", name);
    return elf_file_fail(file, error, "its split DWARF %s %s", package,
                         strverscmp(dwfl_version(NULL), "0.191") < 0
                             ? "is a package, which libdw reads only from elfutils 0.191 on"
                             : "is damaged, or from another build");
}

static bool find_split_entries(Unit *unit, GError **error)
{
    const ElfFile *file = unit->images->own.file;
    const char *name = unit_string(unit, &unit->skeleton, DW_AT_dwo_name)
                           ?: unit_string(unit, &unit->skeleton, DW_AT_GNU_dwo_name) ?: "";
    const char *compile_dir = unit_string(unit, &unit->skeleton, DW_AT_comp_dir) ?: ".";
    g_autofree char *real = sysroot_real_path("", file->path);
    g_autofree char *dir = g_path_get_dirname(real ?: file->path);
    g_autofree char *build_dir = g_canonicalize_filename(compile_dir, dir);
    g_autofree char *beside = g_canonicalize_filename(name, dir);
    g_autofree char *as_built = g_canonicalize_filename(name, build_dir);
    g_autofree char *package = g_strconcat(real ?: file->path, ".dwp", NULL);
    if (!check_split_candidate(beside, error) || !check_split_candidate(as_built, error) ||
        !check_split_candidate(package, error))
        return false;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->skeleton.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) != 0 ||
        !split.addr)
        return fail_for_split(file, name, beside, as_built, package, error);
    unit->entries = split;
    return true;
}

/* Of the units that begin in the batch's bytes. */
static void gather_batch(const Batches *batches, unsigned index, UnitCursor *cursor,
                         GPtrArray *found)
{
    Unit unit = {batches->reader, &batches->images};
    uint8_t type = 0;
    int result = 0;
    for (Dwarf_CU *next = NULL;
         (result = dwarf_get_units(cursor->handle->own, cursor->passed, &next, NULL, &type,
                                   &unit.skeleton, NULL)) == 0;
         cursor->passed = next) {
        uint64_t batch =
            unit.skeleton.addr ? dwarf_dieoffset(&unit.skeleton) / batches->batch_bytes : index;
        if (batch > index)
            break;
        if (batch < index)
            continue;
        if (!unit.skeleton.addr || dwarf_tag(&unit.skeleton) == DW_TAG_invalid) {
            reader_note_dwarf_error(unit.reader);
            continue;
        }
        if (type != DW_UT_compile && type != DW_UT_partial && type != DW_UT_skeleton)
            continue;
        /* -fsplit-dwarf-inlining leaves the inlined calls in the skeleton too. */
        g_autoptr(GError) error = NULL;
        unit.entries = unit.skeleton;
        unit.lacks_entries = type == DW_UT_skeleton && !find_split_entries(&unit, &error);
        if (unit.lacks_entries)
            reader_note_gap(unit.reader, GAP_SPLIT_DWARF, &error);
        const UnitWalk *walk = batches->walk;
        g_autoptr(GArray) items = array_new(walk->item_bytes, walk->clear_item);
        walk->gather(&unit, walk->data, items);
        cursor->owns_names |= items->len > 0 && type == DW_UT_skeleton;
        if (items->len > 0)
            g_ptr_array_add(found, g_steal_pointer(&items));
    }
    if (result < 0)
        reader_note_dwarf_error(unit.reader);
}

/* Names that were handed out must last as long as the reader. */
static void retire(Reader *reader, UnitCursor cursor)
{
    if (!cursor.owns_names) {
        dwarf_handle_close(cursor.handle);
        return;
    }
    reader->handles =
        reader->handles ?: g_ptr_array_new_with_free_func((GDestroyNotify)dwarf_handle_close);
    g_ptr_array_add(reader->handles, cursor.handle);
}

/* A cursor only goes forward. */
static UnitCursor take_cursor(Batches *batches, unsigned index)
{
    UnitCursor cursor = {0};
    pthread_mutex_lock(&batches->lock);
    for (unsigned i = batches->idle->len; !cursor.handle && i-- > 0;) {
        if (g_array_index(batches->idle, UnitCursor, i).last < index) {
            cursor = g_array_index(batches->idle, UnitCursor, i);
            g_array_remove_index(batches->idle, i);
        }
    }
    pthread_mutex_unlock(&batches->lock);
    cursor.handle = cursor.handle ?: dwarf_handle_open(&batches->images);
    cursor.last = index;
    return cursor;
}

static void run_batch(unsigned index, void *data)
{
    Batches *batches = data;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    UnitCursor cursor = take_cursor(batches, index);
    if (cursor.handle)
        gather_batch(batches, index, &cursor, found);
    else
        reader_note_dwarf_error(batches->reader);

    pthread_mutex_lock(&batches->lock);
    /* One that has found nothing need not wait for a slow one before it. */
    while (found->len > 0 && batches->turn != index)
        pthread_cond_wait(&batches->turned, &batches->lock);
    FOR_EACH (GArray, items, found)
        batches->walk->deliver(items, batches->walk->data);
    if (cursor.handle && ++cursor.batches * batches->batch_bytes < BYTES_OF_HANDLE)
        g_array_append_val(batches->idle, cursor);
    else if (cursor.handle)
        retire(batches->reader, cursor);
    batches->is_done[index] = true;
    while (batches->is_done[batches->turn])
        batches->turn++;
    pthread_cond_broadcast(&batches->turned);
    pthread_mutex_unlock(&batches->lock);
}

void reader_each_unit(Reader *reader, const UnitWalk *walk)
{
    g_autoptr(GArray) idle = ARRAY_OF(UnitCursor, NULL);
    Batches batches = {reader, walk, .lock = PTHREAD_MUTEX_INITIALIZER,
                       .turned = PTHREAD_COND_INITIALIZER, .idle = idle};
    if (!reader_load_dwarf(reader, walk->needs_lines, &batches.images))
        return;
    size_t bytes = batches.images.own.contents[DEBUG_INFO].size;
    batches.batch_bytes = MAX(SMALLEST_BATCH_BYTES, bytes / MOST_BATCHES + 1);
    parallel_for((unsigned)(bytes / batches.batch_bytes) + 1, reader->scope->request.jobs,
                 run_batch, &batches);
    FOR_EACH (const UnitCursor, cursor, idle)
        retire(reader, *cursor);
}

bool unit_may_overlap(Unit *unit, const GArray *bounds)
{
    DieRanges ranges = {&unit->skeleton};
    bool has_ranges = false;
    for (; ranges_next(&ranges); has_ranges = true)
        if (bounds_overlap(bounds, ranges.bounds))
            return true;
    return ranges.next < 0 || !has_ranges;
}

GArray *bounds_of_addresses(const GArray *addresses)
{
    GArray *bytes = ARRAY_OF(Bounds, NULL);
    FOR_EACH (const uint64_t, address, addresses)
        g_array_append_val(bytes, ((Bounds){*address, *address + 1}));
    bounds_merge(bytes);
    return bytes;
}
