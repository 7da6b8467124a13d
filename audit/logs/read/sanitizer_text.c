/*
 * The sanitizers' reports. Their lines do not say which process wrote them, so mixed processes are
 * parted by what CTest or mpirun puts before each line, and else checked by the frames' numbers.
 */
#include "parser.h"

#include <string.h>

/* The lines that have one prefix. */
typedef struct {
    DraftReport draft;
    unsigned stacks_left; /* of those that rules see */
    bool takes_frames;
    unsigned next_number;
    unsigned owed_leaks; /* whose heads came one after another, before any of their stacks */
    uint64_t last_frame_line;
} Stream;

typedef struct SanitizerText {
    GHashTable *streams; /* by the hash of the prefix */
    Stream *latest;      /* may be NULL */
} SanitizerText;

SanitizerText *sanitizer_text_new(void)
{
    SanitizerText *text = g_new0(SanitizerText, 1);
    text->streams = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return text;
}

/* Leaves out spaces, "==ID==", and numbers with a ':', '.' or '-' inside, as times and dates are.
 */
static void *prefix_key(const char *line, const char *end)
{
    unsigned hash = 0;
    for (const char *at = line; at < end;) {
        const char *start = at;
        bool is_noise = *at == ' ' || *at == '\t' || *at == '=';
        at += *at == '=' ? strspn(at, "=0123456789") : 1;
        while (g_ascii_isdigit(*start) && at < end &&
               (g_ascii_isdigit(*at) || (strchr(":.-T", *at) && g_ascii_isdigit(at[1]))))
            is_noise |= !g_ascii_isdigit(*at++);
        for (; !is_noise && start < at; start++)
            hash = hash * 33 + (unsigned char)*start;
    }
    return GUINT_TO_POINTER(hash);
}

/* A program's unfinished line can stand before a head, and give it a prefix of its own. */
static Stream *find_stream(Parser *parser, const char *line, const char *end)
{
    SanitizerText *text = parser->sanitizer;
    Stream *stream = g_hash_table_lookup(text->streams, prefix_key(line, end));
    stream = stream && stream->draft.head ? stream : text->latest;
    return stream && stream->draft.head ? stream : NULL;
}

/* A runtime ends each stack with an empty line. */
static void note_stack_end(const Parser *parser, Stream *stream)
{
    stream->draft.is_mid_stack &= stream->last_frame_line + 1 >= parser->line;
}

static void end_streams(Parser *parser)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, parser->sanitizer->streams);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        Stream *stream = value;
        const LoggedReport *head = stream->draft.head;
        /* Only its summary shows that a report of TSan's has nothing more to come. */
        stream->draft.is_mid_stack =
            (head && head->tool == TOOL_TSAN) ||
            (stream->takes_frames && stream->last_frame_line == parser->line);
        draft_finish(parser, &stream->draft);
    }
    g_hash_table_remove_all(parser->sanitizer->streams);
    parser->sanitizer->latest = NULL;
}

static Stream *open_report(Parser *parser, void *key, Tool tool, SanitizerKind kind)
{
    SanitizerText *text = parser->sanitizer;
    Stream *stream = g_hash_table_lookup(text->streams, key);
    if (!stream) {
        if (g_hash_table_size(text->streams) >= MOST_OPEN_PROCESSES)
            end_streams(parser);
        stream = g_new0(Stream, 1);
        g_hash_table_insert(text->streams, key, stream);
    }
    const DraftReport *last = &stream->draft;
    bool owes = tool == TOOL_LSAN && last->head && last->head->tool == tool && !last->frames->len;
    stream->owed_leaks += owes;
    note_stack_end(parser, stream);
    draft_open(parser, &stream->draft, tool, kind.type, kind.title);
    stream->stacks_left = kind.stacks;
    stream->takes_frames = false;
    return text->latest = stream;
}

static void begin_stack(Parser *parser, Stream *stream)
{
    DraftReport *draft = &stream->draft;
    note_stack_end(parser, stream);
    if (stream->stacks_left == 0 && stream->owed_leaks > 0 && draft->head->tool == TOOL_LSAN) {
        unsigned leak_kind = draft->head->leak_kind;
        draft_open(parser, draft, TOOL_LSAN, draft->head->type, draft->head->title);
        draft->head->leak_kind = leak_kind;
        stream->owed_leaks--;
        stream->stacks_left = 1;
    }
    draft->head->depth = draft->head->depth ?: draft->frames->len;
    stream->takes_frames = stream->stacks_left > 0;
    stream->stacks_left -= stream->takes_frames;
    stream->next_number = 0;
}

static bool read_frame(Parser *parser, char *line)
{
    char *hash = line;
    while ((hash = strchr(hash, '#')) &&
           !(g_ascii_isdigit(hash[1]) && hash > line && hash[-1] == ' '))
        hash++;
    char *text = hash ? hash + 1 + strspn(hash + 1, "0123456789") : NULL;
    Stream *stream = text && *text == ' ' ? find_stream(parser, line, hash) : NULL;
    if (!stream)
        return false;
    uint64_t number = read_count(hash + 1);
    if (number == 0)
        begin_stack(parser, stream);
    if (!stream->takes_frames)
        return true;
    if (number != stream->next_number++) {
        parser->tangled++;
        draft_discard(&stream->draft);
        return true;
    }
    stream->last_frame_line = parser->line;
    if (!parser->is_partial) {
        DraftFrame frame;
        read_sanitizer_frame(parser->logs, text + 1, &frame);
        draft_add_frame(&stream->draft, &frame);
    }
    return true;
}

/* ---- The lines that begin a report. `mark` is where it was found, and `rest` what follows ---- */

static void read_leak(Parser *parser, char *line, char *mark, char *rest)
{
    bool is_direct = *mark == 'D';
    SanitizerKind kind = {"leak", is_direct ? "direct leak" : "indirect leak", 1};
    LoggedReport *head = open_report(parser, prefix_key(line, mark), TOOL_LSAN, kind)->draft.head;
    head->leak_kind = is_direct ? LEAK_DEFINITE : LEAK_INDIRECT;
    head->bytes = read_count(rest);
    head->blocks = read_count(text_after(rest, " in ") ?: "");
}

static void read_asan(Parser *parser, char *line, char *mark, char *rest)
{
    open_report(parser, prefix_key(line, mark), TOOL_ASAN, asan_kind(rest));
}

static void read_tsan(Parser *parser, char *line, char *mark, char *rest)
{
    open_report(parser, prefix_key(line, mark), TOOL_TSAN, tsan_kind(rest));
}

static void read_ubsan(Parser *parser, char *line, char *mark, char *rest)
{
    LogFrame check = {0};
    *mark = '\0';
    char *place = line + strlen(line);
    if (!read_sanitizer_module(parser->logs, line, &check)) {
        /* The file is the last word, which mpirun's tag may touch. */
        while (place > line && place[-1] != ' ' &&
               !(place > line + 1 && !strncmp(place - 2, ">:", 2)))
            place--;
        check.line = cut_line_number(place);
        check.source = logs_string(parser->logs, place);
        if (check.line == 0)
            return;
    }
    void *key = prefix_key(line, MIN(place, line + strlen(line)));
    open_report(parser, key, TOOL_UBSAN, ubsan_kind(rest))->draft.global = check;
}

/* ---- Lines within a report ---- */

static void read_global(Parser *parser, Stream *stream, char *rest)
{
    char *name = text_after(rest, "'"), *end = name ? strrchr(name, '\'') : NULL;
    if (!end || stream->draft.global.function)
        return;
    if (stream->draft.head->tool == TOOL_TSAN)
        read_sanitizer_module(parser->logs, end + 1, &stream->draft.global);
    *end = '\0';
    stream->draft.global.offset = 0;
    stream->draft.global.function = strcmp(name, "<null>") ? logs_string(parser->logs, name) : NULL;
}

/* A vptr_check rule sees the type's mangled name, which for a plain class is easily had. */
static void read_dynamic_type(Parser *parser, Stream *stream, char *rest)
{
    read_global(parser, stream, rest);
    const char *name = stream->draft.global.function;
    if (!name || strpbrk(name, "<({[ ") || g_str_has_prefix(name, "std::"))
        return;
    g_auto(GStrv) parts = g_strsplit(name, "::", -1);
    bool is_nested = g_strv_length(parts) > 1;
    g_autoptr(GString) mangled = g_string_new(is_nested ? "N" : "");
    for (char **part = parts; *part; part++)
        g_string_append_printf(mangled, "%zu%s", strlen(*part), *part);
    g_string_append(mangled, is_nested ? "E" : "");
    stream->draft.global.symbol = logs_string(parser->logs, mangled->str);
}

static void skip_stack(Parser *parser G_GNUC_UNUSED, Stream *stream, char *rest G_GNUC_UNUSED)
{
    stream->stacks_left -= stream->stacks_left > 0;
}

/* Where a thread was created matters only if the thread is what leaked. */
static void read_thread(Parser *parser G_GNUC_UNUSED, Stream *stream, char *rest)
{
    if (strstr(rest, " created by ") && strcmp(stream->draft.head->type, "thread") != 0)
        stream->stacks_left = 0;
}

static void end_report(Parser *parser, Stream *stream, char *rest G_GNUC_UNUSED)
{
    stream->draft.is_mid_stack = false;
    if (stream->owed_leaks == 0)
        draft_keep(parser, &stream->draft);
}

bool sanitizer_text_read(Parser *parser, char *line)
{
    static const struct {
        const char *mark;
        void (*read)(Parser *parser, char *line, char *mark, char *rest);
    } heads[] = {{"Direct leak of ", read_leak},
                 {"Indirect leak of ", read_leak},
                 {"ERROR: AddressSanitizer: ", read_asan},
                 {"WARNING: ThreadSanitizer: ", read_tsan},
                 {": runtime error: ", read_ubsan}};
    static const struct {
        const char *mark;
        Tool tool; /* TOOL_NONE: any */
        void (*read)(Parser *parser, Stream *stream, char *rest);
    } details[] = {{"SUMMARY: ", TOOL_NONE, end_report},
                   {"Location is global ", TOOL_TSAN, read_global},
                   {"[failed to restore the stack]", TOOL_TSAN, skip_stack},
                   {"Thread T", TOOL_TSAN, read_thread},
                   {"[1] size=", TOOL_ASAN, read_global},
                   {"vptr for ", TOOL_UBSAN, read_dynamic_type}};
    if (parser->sanitizer->latest && read_frame(parser, line))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++) {
        char *mark = find_labelled(line, heads[i].mark);
        if (mark) {
            heads[i].read(parser, line, mark, mark + strlen(heads[i].mark));
            return true;
        }
    }
    for (size_t i = 0; parser->sanitizer->latest && i < G_N_ELEMENTS(details); i++) {
        char *mark = strstr(line, details[i].mark);
        Stream *stream = mark ? find_stream(parser, line, mark) : NULL;
        if (stream && (!details[i].tool || details[i].tool == stream->draft.head->tool)) {
            details[i].read(parser, stream, mark + strlen(details[i].mark));
            return true;
        }
    }
    return false;
}

void sanitizer_text_finish(Parser *parser)
{
    end_streams(parser);
    g_hash_table_unref(parser->sanitizer->streams);
    g_free(parser->sanitizer);
}
