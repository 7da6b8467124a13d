#include "kept_files.h"
#include "reader_private.h"

#include <string.h>

bool reader_note_gap(Reader *reader, unsigned gaps, GError **error)
{
    object_note_gap(reader->object, gaps, (*error)->message);
    g_clear_error(error);
    return false;
}

bool reader_note_damage(Reader *reader, const ElfFile *file, unsigned gaps, const char *cause)
{
    g_autofree char *trouble = g_strdup_printf("%s: %s", file->path, cause);
    object_note_gap(reader->object, gaps, trouble);
    return false;
}

static ElfFile *reopen(Reader *reader, const char *path, const FileStamp *stamp, unsigned gaps)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ElfFile) file =
        kept_files_take(reader->scope->kept, stamp) ?: elf_file_open_regular(path, &error);
    if (file && (stamp_equal(&file->stamp, stamp) ||
                 elf_file_fail(file, &error, "changed during the scan")))
        return g_steal_pointer(&file);
    reader_note_gap(reader, gaps, &error);
    return NULL;
}

Reader *reader_open(const Scope *scope, Object *object)
{
    if (!object->machine)
        return NULL;
    g_autoptr(Reader) reader = g_new0(Reader, 1);
    reader->scope = scope;
    reader->object = object;
    reader->main = reopen(reader, object->host_path, &object->stamp, GAP_CONTENTS);
    if (!reader->main)
        return NULL;
    if (object->debug_host_path)
        reader->debug =
            reopen(reader, object->debug_host_path, &object->debug_stamp, GAP_DEBUG_FILE);
    return g_steal_pointer(&reader);
}

/* What was read from a file that was rewritten meanwhile proves nothing. */
static void close_checked(Reader *reader, ElfFile *file)
{
    g_autoptr(GError) error = NULL;
    if (!file)
        return;
    if (elf_file_check_unchanged(file, &error)) {
        kept_files_offer(reader->scope->kept, file);
        return;
    }
    reader_note_gap(reader, file == reader->main ? GAP_CONTENTS : GAP_DEBUG_FILE, &error);
    elf_file_close(file);
}

void reader_close(Reader *reader)
{
    g_clear_pointer(&reader->handles, g_ptr_array_unref);
    g_clear_pointer(&reader->names, g_string_chunk_free);
    g_clear_pointer(&reader->tables, g_array_unref);
    g_clear_pointer(&reader->mini, elf_file_close);
    close_checked(reader, reader->common);
    close_checked(reader, reader->debug);
    close_checked(reader, reader->main);
    g_free(reader);
}

const uint8_t *reader_bytes(Reader *reader, uint64_t address, uint64_t size)
{
    return elf_file_bytes_at(reader->main, address, size);
}

bool reader_each_stretch(Reader *reader, const Section *section, size_t overlap,
                         StretchVisitor visit, void *data)
{
    g_autofree uint8_t *window = g_malloc(MIN(section->size, WINDOW_BYTES + overlap));
    for (uint64_t at = 0; at < section->size; at += WINDOW_BYTES) {
        size_t length = MIN(section->size - at, WINDOW_BYTES + overlap);
        uint64_t start = section->bounds.start + at;
        if (!elf_file_read(reader->main, section->offset + at, length, window) ||
            !visit(window, (Bounds){start, start + length}, data))
            return false;
    }
    return true;
}

static bool lacks_bytes(const uint8_t *bytes, Bounds bounds, void *data)
{
    const Bytes *wanted = data;
    return !memmem(bytes, bounds.end - bounds.start, wanted->data, wanted->size);
}

bool reader_code_may_hold(Reader *reader, const uint8_t *bytes, size_t length)
{
    Bytes wanted = {(const char *)bytes, length};
    FOR_EACH (const Section, section, reader->main->sections)
        if (section->is_code && !reader_each_stretch(reader, section, length, lacks_bytes, &wanted))
            return true;
    return false;
}

bool reader_may_hold_string(Reader *reader, const char *text)
{
    Bytes wanted = {text, strlen(text) + 1};
    FOR_EACH (const Section, section, reader->main->sections)
        if (section->is_data &&
            !reader_each_stretch(reader, section, wanted.size, lacks_bytes, &wanted))
            return true;
    return false;
}

typedef struct {
    const Sieve *sieve;
    StringVisitor visit;
    void *data;
    Bytes window;
} StringEndSearch;

static bool visit_string_end(size_t offset, void *data)
{
    enum {
        LONGEST_NAME = 4096 /* keeps the search linear in a text without ends */
    };
    const StringEndSearch *search = data;
    if (memchr(search->window.data + offset, 0, MIN(search->window.size - offset, LONGEST_NAME)))
        search->visit(search->window.data + offset, search->data);
    return true;
}

static bool search_string_ends(Bytes window, uint64_t offset G_GNUC_UNUSED, void *data)
{
    StringEndSearch *search = data;
    search->window = window;
    return sieve_scan(search->sieve, window.data, window.size, visit_string_end, search);
}

void reader_each_string_end(Reader *reader, const Sieve *sieve, StringVisitor visit, void *data)
{
    const ElfFile *file = reader->main;
    FOR_EACH (const Section, section, file->sections)
        if (g_str_has_prefix(section->name, ".rodata") || g_str_equal(section->name, ".data") ||
            !elf_file_has_section_headers(file))
            elf_file_each_window(file, section, search_string_ends,
                                 &(StringEndSearch){sieve, visit, data}, NULL);
}

bool reader_has_clang_code(Reader *reader)
{
    Bytes comment;
    return elf_file_bytes(reader->debug ?: reader->main, ".comment", &comment, NULL) &&
           memmem(comment.data, comment.size, "clang", strlen("clang"));
}
