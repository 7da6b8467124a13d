/* The source files that DWARF gives to code. A header that only declares things is not one. */
#include "dwarf_private.h"

#include <dwarf.h>
#include <string.h>

typedef struct {
    const Sieve *sieve;
    SourceVisitor visit;
    void *data;
} SourceWalk;

/* The files of one unit that pass the sieve. */
typedef struct {
    Dwarf_Files *table;
    size_t count;
    GHashTable *wanted;  /* paths, which belong to libdw */
    GHashTable *in_code; /* those that have code, to their lines */
} UnitFiles;

static GArray *lines_of(const UnitFiles *files, const char *path)
{
    if (!path || !g_hash_table_contains(files->wanted, path))
        return NULL;
    GArray *lines = g_hash_table_lookup(files->in_code, path);
    if (!lines) {
        lines = ARRAY_OF(unsigned, NULL);
        g_hash_table_insert(files->in_code, (void *)path, lines);
    }
    return lines;
}

static bool collect_lines(Dwarf_Die *unit, const UnitFiles *files)
{
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        GArray *lines = lines_of(files, dwarf_linesrc(row, NULL, NULL));
        int line = 0;
        if (lines && dwarf_lineno(row, &line) == 0)
            g_array_append_val(lines, line);
    }
    return true;
}

/* A frame that only calls an inlined function shows a file that may have no row of its own. */
static void collect_call_file(const Unit *unit G_GNUC_UNUSED, Dwarf_Die *die,
                              unsigned depth G_GNUC_UNUSED, bool is_dropped G_GNUC_UNUSED,
                              void *data)
{
    const UnitFiles *files = data;
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    if (dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attribute), &index) == 0 &&
        index < files->count)
        lines_of(files, dwarf_filesrc(files->table, index, NULL, NULL));
}

static const char *after_longest_dir(Dwarf_Files *table, const char *path)
{
    const char *const *dirs = NULL;
    size_t count = 0, longest = 0;
    dwarf_getsrcdirs(table, &dirs, &count);
    for (size_t i = 0; i < count; i++) {
        size_t length = dirs[i] ? strlen(dirs[i]) : 0;
        if (length >= longest && length > 0 && strncmp(path, dirs[i], length) == 0 &&
            path[length] == '/')
            longest = length + 1;
    }
    return path + longest;
}

static void source_clear(void *source)
{
    g_array_unref((GArray *)((DwarfSource *)source)->lines);
}

/* In the order of the table. */
static void add_sources(Unit *unit, const UnitFiles *files, const char *compile_dir,
                        GArray *sources)
{
    const char *producer = unit_string(unit, &unit->entries, DW_AT_producer) ?: "";
    for (size_t i = 0; i < files->count; i++) {
        const char *path = dwarf_filesrc(files->table, i, NULL, NULL);
        GArray *lines = g_hash_table_lookup(files->in_code, path);
        if (!lines)
            continue;
        DwarfSource source = {path, compile_dir, after_longest_dir(files->table, path),
                              g_str_has_prefix(producer, "GNU "), g_array_ref(lines)};
        g_array_append_val(sources, source);
    }
}

static void gather_sources(Unit *unit, const void *data, GArray *sources)
{
    const Sieve *sieve = ((const SourceWalk *)data)->sieve;
    Dwarf_Die *top = &unit->skeleton;
    if (!dwarf_hasattr(top, DW_AT_stmt_list) || dwarf_tag(top) == DW_TAG_partial_unit)
        return;
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) in_code =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    UnitFiles files = {.wanted = wanted, .in_code = in_code};
    if (dwarf_getsrcfiles(top, &files.table, &files.count) != 0) {
        reader_note_dwarf_error(unit->reader);
        return;
    }
    const char *compile_dir = unit_string(unit, top, DW_AT_comp_dir);
    bool wants_all = sieve_passes_name(sieve, compile_dir);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = dwarf_filesrc(files.table, i, NULL, NULL);
        if (sieve_passes_name(wants_all ? NULL : sieve, path))
            g_hash_table_add(wanted, (void *)path);
    }
    if (g_hash_table_size(wanted) == 0)
        return;
    if (!collect_lines(top, &files))
        reader_note_dwarf_error(unit->reader);
    if (g_hash_table_size(in_code) < g_hash_table_size(wanted))
        unit_each_code_die(unit, collect_call_file, &files);
    add_sources(unit, &files, compile_dir, sources);
}

static void deliver_sources(GArray *sources, void *data)
{
    const SourceWalk *walk = data;
    FOR_EACH (const DwarfSource, source, sources)
        walk->visit(source, walk->data);
}

void reader_each_source(Reader *reader, const Sieve *sieve, SourceVisitor visit, void *data)
{
    if (!sieve || reader_may_name_source(reader, sieve))
        reader_each_unit(reader, &(UnitWalk){gather_sources, sizeof(DwarfSource), deliver_sources,
                                             &(SourceWalk){sieve, visit, data}, source_clear,
                                             .needs_lines = true});
}

typedef struct {
    GArray *address; /* Bounds: a set of one byte */
    char *path;
} LineSearch;

static void gather_path(Unit *unit, const void *data, GArray *found)
{
    const GArray *address = ((const LineSearch *)data)->address;
    if (!unit_may_overlap(unit, address) || dwarf_tag(&unit->skeleton) == DW_TAG_partial_unit)
        return;
    Dwarf_Line *row = dwarf_getsrc_die(&unit->skeleton, g_array_index(address, Bounds, 0).start);
    char *path = unit_whole_path(unit, dwarf_linesrc(row, NULL, NULL));
    if (path)
        g_array_append_val(found, path);
}

static void deliver_path(GArray *found, void *data)
{
    LineSearch *search = data;
    if (search->path)
        g_free(g_array_index(found, char *, 0));
    else
        search->path = g_array_index(found, char *, 0);
}

char *reader_source_at(Reader *reader, uint64_t address)
{
    g_autoptr(GArray) byte = ARRAY_OF(Bounds, NULL);
    LineSearch search = {g_array_append_val(byte, ((Bounds){address, address + 1})), NULL};
    reader_each_unit(reader, &(UnitWalk){gather_path, sizeof(char *), deliver_path, &search,
                                         .needs_lines = true});
    return search.path;
}
