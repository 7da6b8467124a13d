#include "kept_files.h"
#include "reader_private.h"

#include <string.h>

bool reader_note_gap(Reader *reader, unsigned gaps, GError **error)
{
    object_note_gap(reader->object, gaps, (*error)->message);
    g_clear_error(error);
    return false;
}

const char *reader_keep_name(Reader *reader, const char *name)
{
    reader->names = reader->names ?: g_string_chunk_new(WINDOW_BYTES / 8);
    return g_string_chunk_insert(reader->names, name);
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
    g_clear_pointer(&reader->code, g_array_unref);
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

bool reader_each_stretch(Reader *reader, Bounds whole, size_t overlap, StretchVisitor visit,
                         void *data)
{
    uint64_t offset = 0, size = whole.end - whole.start;
    if (!elf_file_find_offset(reader->main, whole.start, size, &offset))
        return size == 0;
    g_autofree uint8_t *window = g_malloc(MIN(size, WINDOW_BYTES + overlap));
    for (uint64_t at = 0; at < size; at += WINDOW_BYTES) {
        size_t length = MIN(size - at, WINDOW_BYTES + overlap);
        if (!elf_file_read(reader->main, offset + at, length, window))
            return false;
        visit(window, (Bounds){whole.start + at, whole.start + at + length}, data);
    }
    return true;
}

typedef struct {
    Bytes wanted;
    bool is_found;
} ByteSearch;

static void search_bytes(const uint8_t *bytes, Bounds bounds, void *data)
{
    ByteSearch *search = data;
    search->is_found = search->is_found || memmem(bytes, bounds.end - bounds.start,
                                                  search->wanted.data, search->wanted.size);
}

/* Among the segments whose `mask` flags are `flags`. */
static bool segments_may_hold(Reader *reader, unsigned mask, unsigned flags, const void *bytes,
                              size_t length)
{
    const GArray *segments = reader->main->segments;
    FOR_EACH (const GElf_Phdr, segment, segments) {
        Bounds held = {segment->p_vaddr, segment->p_vaddr + segment->p_filesz};
        ByteSearch search = {{bytes, length}, false};
        if (segment->p_type == PT_LOAD && (segment->p_flags & mask) == flags &&
            (!reader_each_stretch(reader, held, length, search_bytes, &search) || search.is_found))
            return true;
    }
    return false;
}

bool reader_code_may_hold(Reader *reader, const uint8_t *bytes, size_t length)
{
    return segments_may_hold(reader, PF_X, PF_X, bytes, length);
}

bool reader_may_hold_string(Reader *reader, const char *text)
{
    return segments_may_hold(reader, PF_W, 0, text, strlen(text) + 1);
}

bool reader_has_clang_code(Reader *reader)
{
    Bytes comment;
    return elf_file_bytes(reader->debug ?: reader->main, ".comment", &comment, NULL) &&
           memmem(comment.data, comment.size, "clang", strlen("clang"));
}
