/* What the first line of a Valgrind error says of the rule that would hide it. */
#include "parser.h"

#include "symtab/sieve.h"

#include <string.h>

typedef struct {
    const char *mark; /* somewhere in the line */
    unsigned tool;
    const char *type, *title; /* NULL for what has a stack and is no error */
    unsigned since; /* the version that made it an error of this type, if older ones print it too */
} ErrorKind;

/* The first row that fits counts. A mark that ends in "size " is followed by the type's number. */
static const ErrorKind kinds[] = {
    {"Conditional jump or move", VALGRIND_MEMCHECK, "Cond", "jump on an uninitialised value"},
    {"Invalid read of size ", VALGRIND_MEMCHECK, "Addr", "invalid read"},
    {"Invalid write of size ", VALGRIND_MEMCHECK, "Addr", "invalid write"},
    {"uninitialised value of size ", VALGRIND_MEMCHECK, "Value", "use of an uninitialised value"},
    {"Syscall param ", VALGRIND_MEMCHECK, "Param", "bad argument of a system call"},
    {"Jump to the invalid address", VALGRIND_MEMCHECK, "Jump", "jump to an invalid address"},
    {"Invalid free()", VALGRIND_MEMCHECK, "Free", "invalid free"},
    {"Mismatched free()", VALGRIND_MEMCHECK, "Free", "mismatched free"},
    {"Source and destination overlap", VALGRIND_MEMCHECK, "Overlap", "overlapping copy"},
    {"Illegal memory pool", VALGRIND_MEMCHECK, "Mempool", "illegal memory pool"},
    {"during client check request", VALGRIND_MEMCHECK, "User", "failed client check"},
    {" has a fishy ", VALGRIND_MEMCHECK, "FishyValue", "fishy argument"},
    {"() with size 0", VALGRIND_MEMCHECK, "ReallocZero", "realloc of size 0"},
    {"Invalid alignment value", VALGRIND_MEMCHECK, "BadAlign", "invalid alignment"},
    {"Invalid size value", VALGRIND_MEMCHECK, "BadAlign", "invalid alignment"},
    {" invalid size value", VALGRIND_MEMCHECK, "BadSize", "allocation of size 0"},
    {"Unsafe allocation with size", VALGRIND_MEMCHECK, "BadSize", "allocation of size 0"},
    {" alignment alloc value", VALGRIND_MEMCHECK, "AlignMismatch", "mismatched alignment"},
    {" size value: ", VALGRIND_MEMCHECK, "SizeMismatch", "mismatched size"},

    {"This conflicts with a previous", VALGRIND_HELGRIND},
    {"Required order was established", VALGRIND_HELGRIND},
    {"Observed (incorrect) order", VALGRIND_HELGRIND},
    {" was created", VALGRIND_HELGRIND},
    {"Possible data race during", VALGRIND_HELGRIND, "Race", "data race"},
    {" unlocked a not-locked lock", VALGRIND_HELGRIND, "UnlockUnlocked", "unlock of a free lock"},
    {" currently held by thread", VALGRIND_HELGRIND, "UnlockForeign", "unlock by another thread"},
    {" unlocked an invalid lock", VALGRIND_HELGRIND, "UnlockBogus", "unlock of an invalid lock"},
    {"'s call to ", VALGRIND_HELGRIND, "PthAPIerror", "failed pthread call"},
    {": lock order \"", VALGRIND_HELGRIND, "LockOrder", "lock order violated"},
    {": dubious: ", VALGRIND_HELGRIND, "Dubious", "dubious pthread call", 21},

    {"Conflicting load by", VALGRIND_DRD, "ConflictingAccess", "conflicting load"},
    {"Conflicting store by", VALGRIND_DRD, "ConflictingAccess", "conflicting store"},
    {"Probably a race condition: cond", VALGRIND_DRD, "CondRaceErr", "race on a condition"},
    {", mutexes 0x", VALGRIND_DRD, "CondWaitErr", "wait with two mutexes"},
    {" locked by thread ", VALGRIND_DRD, "CondDestrErr", "condition destroyed while in use"},
    {": cond 0x", VALGRIND_DRD, "CondErr", "misuse of a condition"},
    {": mutex 0x", VALGRIND_DRD, "MutexErr", "misuse of a mutex"},
    {" is not a mutex", VALGRIND_DRD, "MutexErr", "misuse of a mutex"},
    {": semaphore 0x", VALGRIND_DRD, "SemaphoreErr", "misuse of a semaphore"},
    {": barrier 0x", VALGRIND_DRD, "BarrierErr", "misuse of a barrier"},
    {": rwlock 0x", VALGRIND_DRD, "RwlockErr", "misuse of a reader-writer lock"},
    {" was held during ", VALGRIND_DRD, "HoldtimeErr", "lock held too long"},
    {": invalid thread ID", VALGRIND_DRD, "InvalidThreadId", "invalid thread id"},
    {" in <valgrind/helgrind.h>", VALGRIND_DRD, "UnimpHgClReq", "unimplemented annotation"},
    {" in <valgrind/drd.h>", VALGRIND_DRD, "UnimpDrdClReq", "unimplemented annotation"},

    {" is already closed", VALGRIND_CORE, "FdBadClose", "descriptor closed twice"},
    {" was closed already", VALGRIND_CORE, "FdBadUse", "use of a bad descriptor"},
    {" was never created", VALGRIND_CORE, "FdBadUse", "use of a bad descriptor"},
    {"Invalid file descriptor", VALGRIND_CORE, "FdBadUse", "use of a bad descriptor"},
    {"Open ", VALGRIND_CORE, "FdNotClosed", "descriptor left open", 23},
    {"Open ", VALGRIND_CORE},
    {" was first observed", VALGRIND_CORE},
    {"Process terminating ", VALGRIND_CORE},
    {"Warning: ", VALGRIND_CORE},
};

static bool open_leak(Parser *parser, DraftReport *draft, const char *text)
{
    static const struct {
        const char *title;
        LeakKind kind;
    } leaks[] = {{"definitely lost", LEAK_DEFINITE},
                 {"indirectly lost", LEAK_INDIRECT},
                 {"possibly lost", LEAK_POSSIBLE},
                 {"still reachable", LEAK_REACHABLE}};
    const char *state = strstr(text, " in loss record ") ? text_after(text, " blocks are ") : NULL;
    for (size_t i = 0; state && i < G_N_ELEMENTS(leaks); i++) {
        if (!g_str_has_prefix(state, leaks[i].title))
            continue;
        draft_open(parser, draft, TOOL_VALGRIND, "Leak", leaks[i].title);
        const char *direct = strstr(text, " direct, ") ? text_after(text, "(") : NULL;
        draft->head->valgrind_tool = VALGRIND_MEMCHECK;
        draft->head->leak_kind = leaks[i].kind;
        draft->head->bytes = read_count(direct ?: text);
        draft->head->blocks = read_count(text_after(text, "bytes in ") ?: "");
        return true;
    }
    return false;
}

/* The line that a rule needs after its kind; NULL if it needs none. The caller frees. */
static char *extra_line(const char *type, const char *text)
{
    if (strcmp(type, "Param") == 0) {
        const char *name = text_after(text, "Syscall param ");
        const char *end = strstr(name, " points to ") ?: strstr(name, " contains ");
        return end ? g_strndup(name, (size_t)(end - name)) : NULL;
    }
    const char *argument = text_after(text, "Argument '");
    const char *function = text_after(text, "' of function ");
    if (strcmp(type, "FishyValue") != 0 || !argument || !function)
        return NULL;
    return g_strdup_printf("%.*s(%.*s)", (int)strcspn(function, " "), function,
                           (int)strcspn(argument, "'"), argument);
}

static const Sieve *error_marks(void)
{
    static Sieve *marks;
    if (marks)
        return marks;
    marks = sieve_new();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        sieve_add(marks, kinds[i].mark, (void *)&kinds[i]);
    sieve_seal(marks);
    return marks;
}

static const ErrorKind *find_kind(const ValgrindRun *run, const char *text)
{
    static const ErrorKind misuse = {NULL, VALGRIND_HELGRIND, "Misc", "misuse of pthreads"};
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    FOR_EACH (const ErrorKind, kind, sieve_items(error_marks(), text, found)) {
        bool is_of_run = !run->tool || kind->tool == run->tool || kind->tool == VALGRIND_CORE;
        /* With -q the version is not known. Old ones skip the core's rules, but refuse others. */
        bool is_of_version = run->version ? run->version >= kind->since
                                          : !kind->since || kind->tool == VALGRIND_CORE;
        if (is_of_run && is_of_version)
            return kind;
    }
    const char *thread = g_str_has_prefix(text, "Thread #") ? text + strlen("Thread #") : "";
    return g_str_has_prefix(thread + strspn(thread, "0123456789"), ": ") ? &misuse : NULL;
}

ValgrindHead valgrind_open_report(Parser *parser, DraftReport *draft, ValgrindRun *run,
                                  const char *text)
{
    if (open_leak(parser, draft, text)) {
        run->tool = VALGRIND_MEMCHECK;
        run->checks_leaks = true;
        return HEAD_OF_ERROR;
    }
    const ErrorKind *kind = find_kind(run, text);
    if (!kind || !kind->type)
        return kind ? HEAD_OF_NO_ERROR : HEAD_UNKNOWN;
    char sized[sizeof "Value" + 20];
    bool has_size = kind->mark && g_str_has_suffix(kind->mark, "size ");
    if (has_size)
        g_snprintf(sized, sizeof sized, "%s%" G_GUINT64_FORMAT, kind->type,
                   read_count(text_after(text, kind->mark)));
    g_autofree char *extra = extra_line(kind->type, text);
    draft_open(parser, draft, TOOL_VALGRIND, has_size ? sized : kind->type, kind->title);
    draft->head->valgrind_tool = kind->tool;
    draft->head->extra = logs_string(parser->logs, extra);
    return HEAD_OF_ERROR;
}

/* DRD has one type for all that it says in free words. */
void valgrind_open_unknown(Parser *parser, DraftReport *draft, const ValgrindRun *run,
                           const char *text)
{
    g_autofree char *title = message_as_title(text);
    draft_open(parser, draft, TOOL_VALGRIND, run->tool == VALGRIND_DRD ? "GenericErr" : "", title);
    draft->head->valgrind_tool = run->tool ?: VALGRIND_CORE;
}

bool valgrind_open_block(DraftReport *draft, const char *text)
{
    if (g_str_has_suffix(text, " alloc'd"))
        return draft_begin_block(draft, BLOCK_ALLOCATED);
    if (g_str_has_suffix(text, " free'd") && !strstr(text, "not stack'd"))
        return draft_begin_block(draft, BLOCK_FREED);
    return strstr(text, " value was created by ") && draft_begin_block(draft, BLOCK_LEFT_UNSET);
}

unsigned valgrind_tool_named(const char *name)
{
    for (unsigned tool = VALGRIND_MEMCHECK; tool <= VALGRIND_CORE; tool <<= 1)
        if (!g_ascii_strncasecmp(name, valgrind_tool_name(tool), strlen(valgrind_tool_name(tool))))
            return tool;
    return 0;
}

bool valgrind_read_banner(ValgrindRun *run, const char *text)
{
    if (g_str_has_prefix(text, "Using Valgrind-3."))
        run->version = (unsigned)MIN(read_count(text + strlen("Using Valgrind-3.")), G_MAXUINT);
    if (!g_str_has_suffix(text, " error detector"))
        return false;
    run->tool = valgrind_tool_named(text);
    return run->tool != 0;
}

void valgrind_run_end(Parser *parser, const ValgrindRun *run)
{
    LoggedJob *job = parser->job;
    job->valgrind_tools |= run->tool;
    if (!run->has_list)
        return;
    logs_note_list(parser->logs, TOOL_VALGRIND);
    job->listing_tools |= run->tool;
    job->lists_leaks |= run->checks_leaks;
}
