/* Finds the logs, tells them from other files by their content, and streams them to the parser. */
#include "parser.h"
#include "unpack.h"

#include "audit/text_file.h"
#include "audit/words.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_LINE = 1 << 19, /* twice the longest name that is demangled; others are passed over */
    FEW_NULS_IN = 1000,     /* bytes: a program's own output may hold a NUL now and then */
    /* A file that has shown nothing but NULs and noise for so long is no log. */
    LONGEST_NOISE = 16 << 20,
    MOST_SHOWN = 5, /* of the files that a warning is about */
};

typedef struct {
    Logs *logs;
    GHashTable *runs;  /* of the files that others may repeat, as run_of() names them */
    GHashTable *seen;  /* "DEVICE INODE": a file that is reached twice counts once */
    GPtrArray *silent; /* char *: the files that tell nothing, of the path that is being read */
    char *buffer;
} LogLoader;

/* ---- One text, as it streams by ---- */

typedef struct {
    Parser parser;
    char *buffer;
    size_t held;      /* the start of a line, left from the last read */
    bool is_skipping; /* the rest of a line that is too long */
    bool is_utf16;    /* as PowerShell's > writes */
    uint64_t bytes, nuls;
} LogStream;

/* What a file that begins so is, if it is no log. */
static const char *foreign_format(const char *start, size_t length)
{
    if (length >= SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0)
        return "not a log: it is a program, a library or a core file";
    return length >= SARMAG && memcmp(start, ARMAG, SARMAG) == 0
               ? "not a log: it is a static library"
               : NULL;
}

static bool is_noise(const LogStream *stream)
{
    return stream->parser.logs->sightings == stream->parser.sightings_before &&
           stream->nuls * FEW_NULS_IN > stream->bytes;
}

/* Parses the whole lines among the `length` bytes that the buffer now holds. */
static void read_lines(LogStream *stream, size_t length)
{
    char *text = stream->buffer, *end = text + length;
    for (char *nul = text + stream->held; (nul = memchr(nul, '\0', (size_t)(end - nul)));) {
        *nul = ' ';
        stream->nuls++;
    }
    char *last = memrchr(text, '\n', length) ?: memrchr(text, '\r', length);
    if (!last) {
        stream->is_skipping |= length == LONGEST_LINE;
        stream->held = length % LONGEST_LINE;
        return;
    }
    char first_held = last[1];
    last[1] = '\0';
    for (char *line; (line = text_next_line(&text)); stream->is_skipping = false) {
        if (stream->is_skipping)
            *line = '\0';
        parser_read_line(&stream->parser, line);
    }
    last[1] = first_held;
    stream->held = (size_t)(end - last - 1);
    memmove(stream->buffer, last + 1, stream->held);
}

/* Leaves the ASCII of UTF-16, which is all that the runtimes' own words are made of. */
static size_t drop_nuls(char *text, size_t length)
{
    size_t kept = 0;
    for (size_t at = 0; at < length; at++)
        if (text[at] && (uint8_t)text[at] < 0xfe)
            text[kept++] = text[at];
    return kept;
}

/* Returns NULL, or why the text is of no use. */
static const char *read_stream(LogStream *stream, PackedText *text)
{
    for (ssize_t got; (got = packed_text_read(text, stream->buffer + stream->held,
                                              LONGEST_LINE - stream->held));) {
        if (got < 0)
            return packed_text_failure(text);
        const char *foreign = stream->bytes ? NULL : foreign_format(stream->buffer, (size_t)got);
        if (foreign)
            return foreign;
        stream->is_utf16 |= !stream->bytes && got >= 2 && text_is_utf16(stream->buffer);
        stream->bytes += (uint64_t)got;
        char *new = stream->buffer + stream->held;
        read_lines(stream,
                   stream->held + (stream->is_utf16 ? drop_nuls(new, (size_t)got) : (size_t)got));
        if (stream->bytes > LONGEST_NOISE && is_noise(stream))
            return NULL;
    }
    if (stream->held > 0) {
        stream->parser.is_partial = true;
        stream->buffer[stream->held] = '\n';
        read_lines(stream, stream->held + 1);
    }
    return NULL;
}

static bool read_log(LogLoader *loader, const char *path, PackedText *text, GError **error)
{
    LogStream stream = {.buffer = loader->buffer};
    Parser *parser = &stream.parser;
    parser_start(parser, loader->logs, path);
    const char *failure = read_stream(&stream, text);
    parser_finish(parser, failure == NULL);
    if (failure)
        return file_error(error, path, "%s", failure);
    if (is_noise(&stream))
        return file_error(error, path, "not a log: it holds NUL bytes, as a binary does");
    return !parser->cut_list ||
           file_error(error, path, "the log is cut short in %s", parser->cut_list);
}

/* ---- Some systems save one run's output in several files. It must count once ---- */

/* Two paths are of one run if the groups of their patterns, joined, are equal. */
static const struct {
    const char *original, *copy;
} layouts[] = {
    /* GitHub's archive has a file for each job, and a folder with a file for each of its steps. */
    {"^(.*/)-?\\d+_([^/]+)\\.txt$", "^(.*)/\\d+_[^/]+\\.txt$"},
    /* CTest repeats its checker's logs for the dashboard, and may shorten them there. */
    {"^(.*/)Temporary/MemoryChecker\\.[^/]+$", "^(.*/)[^/]+/DynamicAnalysis[^/]*\\.xml$"},
    /* Meson writes three formats. */
    {"^(.*/testlog[^/]*)\\.txt$", "^(.*/testlog[^/]*)\\.(?:json|junit\\.xml)$"},
};

/* NULL if the path does not fit. The caller frees. */
static char *run_of(const char *pattern, const char *path)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex_of(pattern), path, 0, &match)
               ? g_match_info_expand_references(match, "\\1\\2", NULL)
               : NULL;
}

/* Notes a file that is going to be read. */
static void note_original(GHashTable *runs, const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        char *run = run_of(layouts[i].original, path);
        if (run)
            g_hash_table_add(runs, run);
    }
}

/* Does this one only repeat what such a file holds? */
static bool is_copy(GHashTable *runs, const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autofree char *run = run_of(layouts[i].copy, path);
        if (run && g_hash_table_contains(runs, run))
            return true;
    }
    return false;
}

/* ---- Files and directories ---- */

/* As in a directory, one odd member of an archive does not stop the audit. */
static bool read_text(const char *path, bool is_member, PackedText *text, void *data,
                      GError **error)
{
    LogLoader *loader = data;
    if (!is_member)
        return read_log(loader, path, text, error);
    g_autoptr(GError) failure = NULL;
    if (!is_copy(loader->runs, path) && !read_log(loader, path, text, &failure))
        logs_warn(loader->logs, "%s", failure->message);
    return true;
}

static void note_member(const char *path, void *loader)
{
    note_original(((LogLoader *)loader)->runs, path);
}

static bool read_file(LogLoader *loader, const char *path, int fd, const struct stat *status,
                      GError **error)
{
    Logs *logs = loader->logs;
    unsigned reports = logs->reports->len, warnings = logs->warnings->len;
    uint64_t sightings = logs->sightings;
    g_ptr_array_add(logs->files, g_strdup(path));
    bool is_read = unpack_file(path, fd, &(TextVisitor){note_member, read_text, loader}, error);
    if (logs->reports->len > reports)
        logs->oldest_ns = MIN(logs->oldest_ns, status->st_mtim.tv_sec * INT64_C(1000000000) +
                                                   status->st_mtim.tv_nsec);
    if (is_read && logs->sightings == sightings && logs->warnings->len == warnings)
        g_ptr_array_add(loader->silent, g_strdup(path));
    return is_read;
}

static bool open_log(LogLoader *loader, const char *path, GError **error)
{
    /* A pipe from the shell is welcome, but opening one that has no writer must not wait. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    bool is_read = true;
    if (fd < 0 || fstat(fd, &status) != 0 || fcntl(fd, F_SETFL, 0) != 0)
        is_read = file_error(error, path, "%s", g_strerror(errno));
    else if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode) &&
             strcmp(path, "/dev/null") != 0)
        is_read = file_error(error, path, "not a regular file");
    else if (g_hash_table_add(loader->seen, g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev,
                                                            (uintmax_t)status.st_ino)))
        is_read = read_file(loader, path, fd, &status, error);
    if (fd >= 0)
        close(fd);
    return is_read;
}

/* Appends the paths (char *) of the files below it. */
static bool list_directory(LogLoader *loader, const char *dir, GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) names = directory_names(dir, error);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(dir, name, NULL);
        g_autoptr(GError) failure = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            note_original(loader->runs, path);
            g_ptr_array_add(paths, g_steal_pointer(&path));
        } else if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
                   !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                   !list_directory(loader, path, paths, &failure)) {
            logs_warn(loader->logs, "%s", failure->message);
        }
    }
    return names != NULL;
}

/* A directory of results holds core files too. None of them stops the audit. */
static bool read_directory(LogLoader *loader, const char *dir, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!list_directory(loader, dir, paths, error))
        return false;
    if (paths->len == 0)
        g_ptr_array_add(loader->silent, g_strdup(dir));
    FOR_EACH (const char, path, paths) {
        g_autoptr(GError) failure = NULL;
        if (is_copy(loader->runs, path))
            g_ptr_array_add(loader->logs->files, g_strdup(path));
        else if (!open_log(loader, path, &failure))
            logs_warn(loader->logs, "%s", failure->message);
    }
    return true;
}

static void warn_of_silent(LogLoader *loader, bool do_others_tell)
{
    GPtrArray *silent = loader->silent;
    if (silent->len == 0)
        return;
    g_autofree char *paths = words_listed(silent, MOST_SHOWN, silent->len);
    logs_warn(loader->logs, "%s: no list of used rules is in %s, and no report; %s", paths,
              silent->len == 1 ? "it" : "them",
              do_others_tell ? "only the other files count"
                             : "Valgrind needs -s, and TSan print_suppressions=1");
    g_ptr_array_set_size(silent, 0);
}

/* Such logs keep those that do list their used rules from showing any to be unused. */
static void warn_of_unlisted_uses(const Logs *logs)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    bool has_list = false;
    FOR_EACH (const LoggedJob, job, logs->jobs) {
        has_list |= job->runs[TOOL_VALGRIND].lists_uses;
        if (job->runs[TOOL_VALGRIND].hides_uses)
            g_ptr_array_add(paths, (void *)job->path);
    }
    if (!has_list || paths->len == 0)
        return;
    g_autofree char *listed = words_listed(paths, MOST_SHOWN, paths->len);
    logs_warn(logs,
              "%s: Valgrind used rules that are not listed there, so none is "
              "called unused; run it with -s, and give the whole log",
              listed);
}

Logs *logs_load(char *const *paths, GPtrArray *warnings, GError **error)
{
    g_autoptr(Logs) logs = logs_new(warnings);
    g_autoptr(GHashTable) runs = STRING_TABLE(NULL);
    g_autoptr(GHashTable) seen = STRING_TABLE(NULL);
    g_autoptr(GPtrArray) silent = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *buffer = g_malloc(LONGEST_LINE + 1);
    LogLoader loader = {logs, runs, seen, silent, buffer};
    for (; paths && *paths; paths++) {
        uint64_t sightings = logs->sightings;
        bool is_directory = g_file_test(*paths, G_FILE_TEST_IS_DIR);
        if (!(is_directory ? read_directory : open_log)(&loader, *paths, error))
            return NULL;
        warn_of_silent(&loader, logs->sightings > sightings);
    }
    warn_of_unlisted_uses(logs);
    return g_steal_pointer(&logs);
}
