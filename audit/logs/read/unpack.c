#include "unpack.h"

#include "audit/text_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 64 << 10,
    FREE_BYTES = 64 << 20, /* are read within a second, so their ratio does not matter */
    HEADER_BYTES = 512,    /* what a member costs even if it is empty */
    MOST_WRAPPINGS = 4,    /* a compressed log, in a tar file, in an artifact, in a download */
};

/* A file, and all that is packed in it. */
typedef struct {
    const TextVisitor *visitor;
    struct archive *outermost;
    uint64_t inflated;
    char *refusal; /* why no more of it is read; may be NULL */
} PackedFile;

struct PackedText {
    PackedFile *file;
    struct archive *archive;
    const void *block; /* libarchive's */
    size_t unread;     /* of its bytes */
};

typedef struct archive ArchiveReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveReader, archive_read_free)

/* For a compression that it was built without, libarchive would start a program. */
static struct archive *inflater_new(void)
{
    struct archive *archive = archive_read_new();
    if (archive_zlib_version())
        archive_read_support_filter_gzip(archive);
    if (archive_bzlib_version())
        archive_read_support_filter_bzip2(archive);
    if (archive_liblzma_version())
        archive_read_support_filter_xz(archive);
    if (archive_libzstd_version())
        archive_read_support_filter_zstd(archive);
    return archive;
}

static struct archive *reader_new(void)
{
    struct archive *archive = inflater_new();
    archive_read_support_format_zip(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

static bool is_too_inflated(uint64_t inflated, uint64_t packed)
{
    return inflated > FREE_BYTES && inflated / (packed + 1) > MOST_INFLATION;
}

static bool may_inflate(PackedFile *file, uint64_t bytes)
{
    uint64_t packed = (uint64_t)archive_filter_bytes(file->outermost, -1);
    file->inflated += bytes;
    if (!file->refusal && is_too_inflated(file->inflated, packed))
        file->refusal = g_strdup_printf(
            "it inflates to more than %d times its size; if it is a log, unpack it first",
            MOST_INFLATION);
    return !file->refusal;
}

static const char *failure_of(const PackedFile *file, struct archive *archive)
{
    return file->refusal ?: archive_error_string(archive) ?: "it is damaged or cut short";
}

/* Returns how many bytes are ready: 0 at the end, and -1 on failure. */
static ssize_t fill_block(PackedText *text)
{
    int status = ARCHIVE_OK;
    for (la_int64_t offset; text->unread == 0 && status == ARCHIVE_OK;)
        status = archive_read_data_block(text->archive, &text->block, &text->unread, &offset);
    return status < ARCHIVE_OK ? -1 : (ssize_t)text->unread;
}

ssize_t packed_text_read(PackedText *text, char *buffer, size_t size)
{
    ssize_t ready = fill_block(text);
    if (ready <= 0)
        return ready;
    size = MIN(size, text->unread);
    memcpy(buffer, text->block, size);
    text->block = (const char *)text->block + size;
    text->unread -= size;
    return may_inflate(text->file, size) ? (ssize_t)size : -1;
}

const char *packed_text_failure(const PackedText *text)
{
    return failure_of(text->file, text->archive);
}

static bool is_format(struct archive *archive, int format)
{
    return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == format;
}

static char *member_path(const char *path, struct archive_entry *entry)
{
    const char *name = archive_entry_pathname_utf8(entry) ?: archive_entry_pathname(entry) ?: "?";
    return g_strconcat(path, "/", name + (g_str_has_prefix(name, "./") ? 2 : 0), NULL);
}

/* A warning is about a name or a time, and the member can still be read. */
static int next_member(struct archive *archive, struct archive_entry **entry)
{
    int status = archive_read_next_header(archive, entry);
    return status == ARCHIVE_WARN ? ARCHIVE_OK : status;
}

static la_ssize_t read_block(struct archive *inner, void *data, const void **block)
{
    PackedText *text = data;
    ssize_t ready = fill_block(text);
    if (ready < 0)
        archive_set_error(inner, EIO, "%s", packed_text_failure(text));
    *block = text->block;
    text->unread = 0;
    return ready;
}

static bool visit_texts(PackedFile *file, struct archive *archive, const char *path, unsigned depth,
                        GError **error);

/* Has the `inner` reader unpack the text. */
static bool visit_within(PackedText *text, struct archive *inner, const char *path, unsigned depth,
                         GError **error)
{
    return archive_read_open(inner, text, NULL, read_block, NULL) == ARCHIVE_OK
               ? visit_texts(text->file, inner, path, depth, error)
               : file_error(error, path, "%s", failure_of(text->file, inner));
}

/* libarchive would take any text that begins with NULs, as a rotated log may, for an empty tar. */
static bool visit_text_or_tar(PackedText *text, const char *path, unsigned depth, GError **error)
{
    ssize_t ready = fill_block(text);
    if (ready < 0)
        return file_error(error, path, "%s", packed_text_failure(text));
    static const size_t magic_at = 257;
    const char *magic = ready >= HEADER_BYTES ? (const char *)text->block + magic_at : NULL;
    if (!magic || (strncmp(magic, "ustar", sizeof "ustar") != 0 &&
                   strncmp(magic, "ustar  ", sizeof "ustar  ") != 0))
        return text->file->visitor->read(path, depth > 0, text, text->file->visitor->data, error);
    g_autoptr(ArchiveReader) tar = archive_read_new();
    archive_read_support_format_tar(tar);
    return visit_within(text, tar, path, depth, error);
}

static bool visit_member(PackedText *member, const char *path, unsigned depth, GError **error)
{
    if (depth > MOST_WRAPPINGS)
        return file_error(error, path, "archives are nested more than %d deep", MOST_WRAPPINGS);
    member->file->visitor->note(path, member->file->visitor->data);
    g_autoptr(ArchiveReader) inner = reader_new();
    if (!visit_within(member, inner, path, depth, error))
        return false;
    /* Only a zip file that is not itself packed can pass over a member without inflating it. */
    bool can_skip = depth == 1 && is_format(member->archive, ARCHIVE_FORMAT_ZIP);
    while (!can_skip && fill_block(member) > 0 && may_inflate(member->file, member->unread))
        member->unread = 0;
    return true;
}

static bool visit_texts(PackedFile *file, struct archive *archive, const char *path, unsigned depth,
                        GError **error)
{
    struct archive_entry *entry = NULL;
    int status = ARCHIVE_OK;
    while (may_inflate(file, HEADER_BYTES) &&
           (status = next_member(archive, &entry)) == ARCHIVE_OK) {
        PackedText text = {file, archive};
        if (is_format(archive, ARCHIVE_FORMAT_RAW))
            return visit_text_or_tar(&text, path, depth, error);
        g_autofree char *member = member_path(path, entry);
        if (archive_entry_filetype(entry) == AE_IFREG &&
            !visit_member(&text, member, depth + 1, error))
            return false;
    }
    return status == ARCHIVE_EOF || file_error(error, path, "%s", failure_of(file, archive));
}

/* A zip file ends in a list of its members. A tar file is read through, if it inflates little. */
static void note_members(const char *path, int fd, const TextVisitor *visitor)
{
    off_t size = lseek(fd, 0, SEEK_END);
    if (size < 0 || lseek(fd, 0, SEEK_SET) != 0)
        return;
    g_autoptr(ArchiveReader) archive = inflater_new();
    archive_read_support_format_zip_seekable(archive);
    archive_read_support_format_tar(archive);
    bool is_open = archive_read_open_fd(archive, fd, BLOCK_BYTES) == ARCHIVE_OK;
    uint64_t inflated = 0;
    for (struct archive_entry *entry; is_open && !is_too_inflated(inflated, (uint64_t)size) &&
                                      next_member(archive, &entry) == ARCHIVE_OK;) {
        g_autofree char *member = member_path(path, entry);
        visitor->note(member, visitor->data);
        inflated += HEADER_BYTES + (uint64_t)archive_entry_size(entry);
    }
    lseek(fd, 0, SEEK_SET);
}

bool unpack_file(const char *path, int fd, const TextVisitor *visitor, GError **error)
{
    /* libarchive drops a member's name that the locale cannot spell. */
    static locale_t utf8;
    utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    note_members(path, fd, visitor);
    g_autoptr(ArchiveReader) archive = reader_new();
    PackedFile file = {visitor, archive};
    bool is_read = archive_read_open_fd(archive, fd, BLOCK_BYTES) == ARCHIVE_OK
                       ? visit_texts(&file, archive, path, 0, error)
                       : file_error(error, path, "%s", failure_of(&file, archive));
    g_free(file.refusal);
    uselocale(before);
    return is_read;
}
