#include "audit/source_text.h"

#include "audit/text_file.h"
#include "symtab/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* The readers divide this. A file that is too large for a share gets a buffer of its own. */
    READERS_BUFFERS = 4 << 20,
    /* Such files are read side by side only as far as they fit in this. */
    LARGE_FILES_AT_ONCE = 24 << 20,
    /* Of a larger file that may be anything, this much says whether the rest is worth reading. */
    TELLING_HEAD = 64 << 10,
    /* A smaller log is cheaper to read than to recognise, and is recognised if it has a name. */
    LARGE_RECORD = 1 << 20,
};

typedef struct {
    const ProjectFile *files;
    unsigned count;
    size_t buffer_size;
    atomic_uint next;
    SourceTextVisitor visit;
    void *data;

    size_t large_bytes; /* of the files that have a buffer of their own now */
    pthread_mutex_t lock;
    pthread_cond_t has_room;
} FileStream;

/* Keeps the ASCII of UTF-16, which is all that names are made of. */
static size_t narrow(char *text, size_t length)
{
    size_t low = *text == '\xfe', kept = 0;
    for (size_t at = 2; at + 1 < length; at += 2)
        text[kept++] = text[at + !low] || (text[at + low] & 0x80) ? ' ' : text[at + low];
    return kept;
}

static void replace_all(char *text, size_t length, char old, char new)
{
    for (char *at = memchr(text, old, length); at && at < text + length; at++)
        *at = *at == old ? new : *at;
}

static bool is_binary(const char *text, size_t length)
{
    return memchr(text, '\0', length) && (length < 2 || !text_is_utf16(text));
}

static bool begins_as_no_witness(int fd, off_t size, char *buffer)
{
    ssize_t got = pread(fd, buffer, TELLING_HEAD, 0);
    return got > 0 && (is_binary(buffer, (size_t)got) ||
                       (size > LARGE_RECORD && text_is_record(buffer, (size_t)got)));
}

void source_text_clean(SourceText *source)
{
    char *text = source->text;
    memset(text - SOURCE_PADDING, '\n', SOURCE_PADDING);
    memset(text + source->length, 0, SOURCE_PADDING);
    if (text_is_utf16(text)) {
        source->length = narrow(text, source->length);
        memset(text + source->length, 0, SOURCE_PADDING);
    } else if (memcmp(text, UTF8_BOM, strlen(UTF8_BOM)) == 0) {
        memset(text, ' ', strlen(UTF8_BOM));
    }
    replace_all(text, source->length, '\0', ' ');
    if (!memchr(text, '\n', source->length))
        replace_all(text, source->length, '\r', '\n');
}

static void read_and_visit(const FileStream *stream, SourceText source, int fd, size_t size)
{
    ssize_t got = 0;
    while (source.length < size &&
           (got = read(fd, source.text + source.length, size - source.length)) > 0)
        source.length += (size_t)got;
    source.fault = got < 0 ? g_strerror(errno) : NULL;
    static const char encrypted[] = "\0GITCRYPT";
    if (!kind_may_be_anything(source.file->kind) && source.length >= sizeof encrypted &&
        memcmp(source.text, encrypted, sizeof encrypted) == 0)
        source.fault = "encrypted by git-crypt";
    if (kind_may_be_anything(source.file->kind) && is_binary(source.text, source.length))
        source.length = 0;
    source_text_clean(&source);
    if (!kind_may_be_anything(source.file->kind) &&
        g_str_has_prefix(source.text, "version https://git-lfs."))
        source.fault = "a pointer of Git LFS, whose file was not fetched";
    stream->visit(&source, stream->data);
}

static void reserve_room(FileStream *stream, size_t size)
{
    pthread_mutex_lock(&stream->lock);
    while (stream->large_bytes > 0 && stream->large_bytes + size > LARGE_FILES_AT_ONCE)
        pthread_cond_wait(&stream->has_room, &stream->lock);
    stream->large_bytes += size;
    pthread_mutex_unlock(&stream->lock);
}

static void release_room(FileStream *stream, size_t size)
{
    pthread_mutex_lock(&stream->lock);
    stream->large_bytes -= size;
    pthread_cond_broadcast(&stream->has_room);
    pthread_mutex_unlock(&stream->lock);
}

/* malloc() would keep such a buffer for each thread that once had one. */
static void read_large(FileStream *stream, SourceText source, int fd, size_t size)
{
    size_t padded = SOURCE_PADDING + size + SOURCE_PADDING;
    reserve_room(stream, size);
    char *buffer = mmap(NULL, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED) {
        source.fault = g_strerror(errno);
        stream->visit(&source, stream->data);
    } else {
        madvise(buffer, padded, MADV_HUGEPAGE);
        source.text = buffer + SOURCE_PADDING;
        read_and_visit(stream, source, fd, size);
        munmap(buffer, padded);
    }
    release_room(stream, size);
}

static void visit_file(FileStream *stream, SourceText source)
{
    G_STATIC_ASSERT(LARGEST_SOURCE_FILE == 32 << 20);
    G_STATIC_ASSERT(READERS_BUFFERS / MOST_SOURCE_READERS >= TELLING_HEAD);
    int fd = open(source.file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        source.fault = g_strerror(errno);
        stream->visit(&source, stream->data);
    } else if (status.st_size > TELLING_HEAD && kind_may_be_anything(source.file->kind) &&
               begins_as_no_witness(fd, status.st_size, source.text)) {
        read_and_visit(stream, source, fd, 0);
    } else if (status.st_size > LARGEST_SOURCE_FILE) {
        source.fault = "larger than the limit of 32 MiB";
        stream->visit(&source, stream->data);
    } else if ((size_t)status.st_size > stream->buffer_size) {
        read_large(stream, source, fd, (size_t)status.st_size);
    } else {
        read_and_visit(stream, source, fd, (size_t)status.st_size);
    }
    if (fd >= 0)
        close(fd);
}

static void run_reader(unsigned reader, void *data)
{
    FileStream *stream = data;
    g_autofree char *buffer = g_malloc(SOURCE_PADDING + stream->buffer_size + SOURCE_PADDING);
    for (unsigned i; (i = atomic_fetch_add(&stream->next, 1)) < stream->count;)
        visit_file(stream,
                   (SourceText){&stream->files[i], reader, .text = buffer + SOURCE_PADDING});
}

void source_files_read(const ProjectFile *files, unsigned count, unsigned jobs,
                       SourceTextVisitor visit, void *data)
{
    unsigned most = CLAMP(jobs, 1, MOST_SOURCE_READERS), readers = MIN(most, count);
    FileStream stream = {files,
                         count,
                         READERS_BUFFERS / most,
                         .visit = visit,
                         .data = data,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .has_room = PTHREAD_COND_INITIALIZER};
    parallel_for(readers, readers, run_reader, &stream);
}
