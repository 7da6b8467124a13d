#include "unpack.h"

#include "audit/text_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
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
    char *block; /* for the archive that it may be itself */
};

typedef struct archive ArchiveReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveReader, archive_read_free)

/* For a compression that it was built without, libarchive would start a program. */
static struct archive *reader_new(void)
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
    archive_read_support_format_zip(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

static bool may_inflate(PackedFile *file, uint64_t bytes)
{
    uint64_t packed = (uint64_t)archive_filter_bytes(file->outermost, -1) + 1;
    file->inflated += bytes;
    if (!file->refusal && file->inflated > FREE_BYTES && file->inflated / packed > MOST_INFLATION)
        file->refusal = g_strdup_printf(
            "it inflates to more than %d times its size; if it is a log, unpack it first",
            MOST_INFLATION);
    return !file->refusal;
}

static const char *failure_of(const PackedFile *file, struct archive *archive)
{
    return file->refusal ?: archive_error_string(archive) ?: "it is damaged or cut short";
}

ssize_t packed_text_read(PackedText *text, char *buffer, size_t size)
{
    ssize_t got = archive_read_data(text->archive, buffer, size);
    return got >= 0 && may_inflate(text->file, (uint64_t)got) ? got : -1;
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
    PackedText *member = data;
    ssize_t got = archive_read_data(member->archive, member->block, BLOCK_BYTES);
    if (got < 0)
        archive_set_error(inner, EIO, "%s", packed_text_failure(member));
    *block = member->block;
    return got;
}

static bool visit_texts(PackedFile *file, struct archive *archive, const char *path, unsigned depth,
                        GError **error);

static bool visit_member(PackedFile *file, struct archive *archive, const char *path,
                         unsigned depth, GError **error)
{
    if (depth > MOST_WRAPPINGS)
        return file_error(error, path, "archives are nested more than %d deep", MOST_WRAPPINGS);
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    PackedText member = {file, archive, block};
    g_autoptr(ArchiveReader) inner = reader_new();
    file->visitor->note(path, file->visitor->data);
    if (archive_read_open(inner, &member, NULL, read_block, NULL) != ARCHIVE_OK)
        return file_error(error, path, "%s", failure_of(file, inner));
    if (!visit_texts(file, inner, path, depth, error))
        return false;
    /* Only a zip file on disk can pass over the rest of a member without inflating it. */
    bool can_skip = depth == 1 && is_format(archive, ARCHIVE_FORMAT_ZIP);
    while (!can_skip && packed_text_read(&member, block, BLOCK_BYTES) > 0)
        continue;
    return true;
}

static bool visit_texts(PackedFile *file, struct archive *archive, const char *path, unsigned depth,
                        GError **error)
{
    struct archive_entry *entry = NULL;
    int status = ARCHIVE_OK;
    while (may_inflate(file, HEADER_BYTES) &&
           (status = next_member(archive, &entry)) == ARCHIVE_OK) {
        if (is_format(archive, ARCHIVE_FORMAT_RAW))
            return file->visitor->read(path, depth > 0, &(PackedText){file, archive},
                                       file->visitor->data, error);
        g_autofree char *member = member_path(path, entry);
        if (archive_entry_filetype(entry) == AE_IFREG &&
            !visit_member(file, archive, member, depth + 1, error))
            return false;
    }
    return status == ARCHIVE_EOF || file_error(error, path, "%s", failure_of(file, archive));
}

/* Such a file ends in a list of its members, so this costs little. */
static void note_zip_members(const char *path, int fd, const TextVisitor *visitor)
{
    if (lseek(fd, 0, SEEK_SET) != 0)
        return;
    g_autoptr(ArchiveReader) archive = archive_read_new();
    archive_read_support_format_zip_seekable(archive);
    bool is_open = archive_read_open_fd(archive, fd, BLOCK_BYTES) == ARCHIVE_OK;
    for (struct archive_entry *entry; is_open && next_member(archive, &entry) == ARCHIVE_OK;) {
        g_autofree char *member = member_path(path, entry);
        visitor->note(member, visitor->data);
    }
    lseek(fd, 0, SEEK_SET);
}

bool unpack_file(const char *path, int fd, const TextVisitor *visitor, GError **error)
{
    note_zip_members(path, fd, visitor);
    g_autoptr(ArchiveReader) archive = reader_new();
    PackedFile file = {visitor, archive};
    bool is_read = archive_read_open_fd(archive, fd, BLOCK_BYTES) == ARCHIVE_OK
                       ? visit_texts(&file, archive, path, 0, error)
                       : file_error(error, path, "%s", failure_of(&file, archive));
    g_free(file.refusal);
    return is_read;
}
