/* Which functions on the stack of a leak return a pointer, by their DWARF. */
#include "complete.h"

#include <string.h>

enum {
    MOST_HANDS = 8 /* frames from the top; a block is seldom passed further down */
};

/* The frames to be looked up in one object. */
typedef struct {
    GPtrArray *frames; /* LogFrame * */
    GArray *addresses; /* uint64_t */
} ReturnerSearch;

static void lookup_free(void *data)
{
    ReturnerSearch *lookup = data;
    g_ptr_array_unref(lookup->frames);
    g_array_unref(lookup->addresses);
    g_free(lookup);
}

static void add_frame(GHashTable *lookups, const Logs *logs, const LogFrame *frame,
                      const LogFrame *host)
{
    uint64_t start = frame_detail(logs, host)->address;
    if (!start || !host->object->has_dwarf)
        return;
    ReturnerSearch *lookup = g_hash_table_lookup(lookups, host->object);
    if (!lookup) {
        lookup = g_memdup2(
            &(ReturnerSearch){g_ptr_array_new(), g_array_new(false, false, sizeof(uint64_t))},
            sizeof *lookup);
        g_hash_table_insert(lookups, (void *)host->object, lookup);
    }
    uint64_t address = start + (frame == host ? 0 : (frame->page_offset - start) & PAGE_MASK);
    g_ptr_array_add(lookup->frames, (void *)frame);
    g_array_append_val(lookup->addresses, address);
}

static void look_up(Logs *logs, Object *object, const ReturnerSearch *lookup)
{
    g_autoptr(Reader) reader = reader_open(logs->context.scope, object);
    g_autoptr(GPtrArray) found = reader ? reader_functions_at(reader, lookup->addresses) : NULL;
    for (unsigned i = 0; found && i < found->len; i++) {
        const LogFrame *frame = lookup->frames->pdata[i];
        const GArray *functions = found->pdata[i];
        for (unsigned n = 0; n < functions->len; n++) {
            const DwarfFunction *function = &g_array_index(functions, DwarfFunction, n);
            if (frame->is_inlined ? function->name && strstr(frame->function, function->name)
                                  : !function->is_inlined) {
                frame_detail(logs, frame)->returns_pointer = function->returns_pointer;
                frame_detail(logs, frame)->returns_other = !function->returns_pointer;
            }
        }
    }
}

void find_returned_blocks(Logs *logs)
{
    g_autoptr(GHashTable) lookups = g_hash_table_new_full(NULL, NULL, NULL, lookup_free);
    g_autofree bool *is_seen = g_new0(bool, logs->frames->len);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        for (unsigned n = 1; report_is_leak(report) && n < MIN(report->depth, MOST_HANDS); n++) {
            const LogFrame *frame = report->frames[n];
            if (is_seen[frame->index] || !frame->function || frame->origin == ORIGIN_RUNTIME ||
                frame->origin == ORIGIN_SYSTEM)
                continue;
            is_seen[frame->index] = true;

            add_frame(lookups, logs, frame, report_host(report, n));
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, lookups);
    for (void *object, *lookup; g_hash_table_iter_next(&each, &object, &lookup);)
        look_up(logs, object, lookup);
}
