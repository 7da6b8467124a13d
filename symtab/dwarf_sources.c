/* The source files that DWARF gives to code. A header that only declares things is not one. */
#include "reader_private.h"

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
        lines = g_array_new(false, false, sizeof(unsigned));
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
static void collect_call_file(Reader *reader G_GNUC_UNUSED, Dwarf_Die *die,
                              unsigned depth G_GNUC_UNUSED, void *data)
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

static bool passes(const Sieve *sieve, const char *text)
{
    return text && (!sieve || sieve_passes(sieve, text, strlen(text)));
}

static void visit_unit(Reader *reader, Dwarf_Die *unit, Dwarf_Die *entries, void *data)
{
    const SourceWalk *walk = data;
    if (!dwarf_hasattr(unit, DW_AT_stmt_list) || dwarf_tag(unit) == DW_TAG_partial_unit)
        return;
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) in_code =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    UnitFiles files = {.wanted = wanted, .in_code = in_code};
    if (dwarf_getsrcfiles(unit, &files.table, &files.count) != 0) {
        reader_note_dwarf_error(reader);
        return;
    }
    const char *compile_dir = reader_die_string(reader, unit, DW_AT_comp_dir);
    bool wants_all = passes(walk->sieve, compile_dir);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = dwarf_filesrc(files.table, i, NULL, NULL);
        if (path && (wants_all || passes(walk->sieve, path)))
            g_hash_table_add(wanted, (void *)path);
    }
    if (g_hash_table_size(wanted) == 0)
        return;
    if (!collect_lines(unit, &files))
        reader_note_dwarf_error(reader);
    if (g_hash_table_size(in_code) < g_hash_table_size(wanted))
        reader_each_code_die(reader, entries, collect_call_file, &files);

    const char *producer = reader_die_string(reader, entries, DW_AT_producer) ?: "";
    for (size_t i = 0; i < files.count; i++) {
        DwarfSource source = {.path = dwarf_filesrc(files.table, i, NULL, NULL),
                              .compile_dir = compile_dir,
                              .from_gcc = g_str_has_prefix(producer, "GNU ")};
        source.lines = g_hash_table_lookup(in_code, source.path);
        if (source.lines) {
            source.file_name = after_longest_dir(files.table, source.path);
            walk->visit(&source, walk->data);
        }
    }
}

void reader_each_source(Reader *reader, const Sieve *sieve, SourceVisitor visit, void *data)
{
    reader_each_unit(reader, visit_unit, &(SourceWalk){sieve, visit, data});
}
