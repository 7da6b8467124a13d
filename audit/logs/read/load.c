/* Finds the logs, tells them from other files by their content, and streams them to the parser. */
#include "parser.h"

#include "audit/text_file.h"
#include "audit/words.h"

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
};

typedef struct {
    Logs *logs;
    GPtrArray *warnings;
    GHashTable *seen; /* "DEVICE INODE": a file that is reached twice counts once */
} LogLoader;

/* One file, as it streams by. */
typedef struct {
    Parser parser;
    char *buffer;
    size_t held;      /* the start of a line, left from the last read */
    bool is_skipping; /* the rest of a line that is too long */
    uint64_t bytes, nuls, sightings_before;
} LogStream;

/* What a file that begins so is, if it is no log. */
static const char *foreign_format(const char *start, size_t length)
{
    static const char compressed[] = "a compressed log cannot be read; unpack it";
    static const struct {
        const char *magic, *cause;
    } formats[] = {
        {"\177ELF", "not a log: it is a program, a library or a core file"},
        {"!<arch>\n", "not a log: it is a static library"},
        {"\x1f\x8b", compressed},
        {"\xfd"
         "7zXZ",
         compressed},
        {"BZh91AY", compressed},
        {"\x28\xb5\x2f\xfd", compressed},
        {"PK\3\4", compressed},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        size_t size = strlen(formats[i].magic);
        if (length >= size && memcmp(start, formats[i].magic, size) == 0)
            return formats[i].cause;
    }
    return NULL;
}

static bool is_noise(const LogStream *reading)
{
    return reading->parser.logs->sightings == reading->sightings_before &&
           reading->nuls * FEW_NULS_IN > reading->bytes;
}

/* Parses the whole lines among the `length` bytes that the buffer now holds. */
static void read_lines(LogStream *reading, size_t length)
{
    char *text = reading->buffer, *end = text + length;
    for (char *nul = text + reading->held; (nul = memchr(nul, '\0', (size_t)(end - nul)));) {
        *nul = ' ';
        reading->nuls++;
    }
    char *last = memrchr(text, '\n', length) ?: memrchr(text, '\r', length);
    if (!last) {
        reading->is_skipping |= length == LONGEST_LINE;
        reading->held = length % LONGEST_LINE;
        return;
    }
    char first_held = last[1];
    last[1] = '\0';
    for (char *line; (line = text_next_line(&text)); reading->is_skipping = false) {
        if (reading->is_skipping)
            *line = '\0';
        parser_read_line(&reading->parser, line);
    }
    last[1] = first_held;
    reading->held = (size_t)(end - last - 1);
    memmove(reading->buffer, last + 1, reading->held);
}

/* Returns NULL, or why the file is of no use. */
static const char *read_stream(LogStream *reading, int fd)
{
    for (ssize_t got;
         (got = read(fd, reading->buffer + reading->held, LONGEST_LINE - reading->held));) {
        if (got < 0)
            return g_strerror(errno);
        const char *foreign = reading->bytes ? NULL : foreign_format(reading->buffer, (size_t)got);
        if (foreign)
            return foreign;
        reading->bytes += (uint64_t)got;
        read_lines(reading, reading->held + (size_t)got);
        if (reading->bytes > LONGEST_NOISE && is_noise(reading))
            return NULL;
    }
    if (reading->held > 0) {
        reading->parser.is_partial = true;
        reading->buffer[reading->held] = '\n';
        read_lines(reading, reading->held + 1);
    }
    return NULL;
}

static bool read_log(LogLoader *loader, const char *path, int fd, GError **error)
{
    g_autofree char *buffer = g_malloc(LONGEST_LINE + 1);
    LogStream reading = {.buffer = buffer, .sightings_before = loader->logs->sightings};
    parser_start(&reading.parser, loader->logs, path);
    const char *failure = read_stream(&reading, fd);
    parser_finish(&reading.parser);
    if (failure)
        return file_error(error, path, "%s", failure);
    if (is_noise(&reading))
        return file_error(error, path,
                          "not a log: it holds NUL bytes, as a binary or a UTF-16 file does");
    unsigned tangled = reading.parser.tangled;
    if (tangled > 0)
        g_ptr_array_add(loader->warnings,
                        g_strdup_printf("%s: left out %u report%s whose lines are mixed with "
                                        "another process's; log_path= gives each a file of its own",
                                        path, tangled, plural(tangled)));
    return !reading.parser.cut_list ||
           file_error(error, path, "the log is cut short in %s", reading.parser.cut_list);
}

static bool open_log(LogLoader *loader, const char *path, GError **error)
{
    /* A pipe from the shell is welcome, but opening one that has no writer must not wait. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    bool is_read = true;
    if (fd < 0 || fstat(fd, &status) != 0 || fcntl(fd, F_SETFL, 0) != 0) {
        is_read = file_error(error, path, "%s", g_strerror(errno));
    } else if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode) &&
               strcmp(path, "/dev/null") != 0) {
        is_read = file_error(error, path, "not a regular file");
    } else if (g_hash_table_add(loader->seen, g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev,
                                                              (uintmax_t)status.st_ino))) {
        Logs *logs = loader->logs;
        g_ptr_array_add(logs->files, g_strdup(path));
        int64_t modified_ns = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
        unsigned reports = logs->reports->len;
        is_read = read_log(loader, path, fd, error);
        if (logs->reports->len > reports)
            logs->oldest_ns = MIN(logs->oldest_ns, modified_ns);
    }
    if (fd >= 0)
        close(fd);
    return is_read;
}

/* A directory of results holds core files and archives too. None of them stops the audit. */
static bool read_directory(LogLoader *loader, const char *dir, GError **error)
{
    g_autoptr(GPtrArray) names = directory_names(dir, error);
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);
        g_autoptr(GError) failure = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            open_log(loader, path, &failure);
        else if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
                 !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            read_directory(loader, path, &failure);
        if (failure)
            g_ptr_array_add(loader->warnings, g_strdup(failure->message));
    }
    return names != NULL;
}

Logs *logs_load(char *const *paths, GPtrArray *warnings, GError **error)
{
    g_autoptr(Logs) logs = logs_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LogLoader loader = {logs, warnings, seen};
    for (; paths && *paths; paths++) {
        uint64_t sightings = logs->sightings;
        unsigned files = logs->files->len;
        bool is_directory = g_file_test(*paths, G_FILE_TEST_IS_DIR);
        if (!(is_directory ? read_directory : open_log)(&loader, *paths, error))
            return NULL;
        if (logs->sightings == sightings && (is_directory || logs->files->len > files))
            g_ptr_array_add(warnings,
                            g_strdup_printf("%s: no list of used rules is in it, and no report; "
                                            "Valgrind needs -s, and TSan print_suppressions=1",
                                            *paths));
    }
    return g_steal_pointer(&logs);
}
