/* The code for GPUs that HIP, CUDA and OpenMP embed in a section of a host's object. */
#include "reader_private.h"

#include <string.h>

typedef struct {
    const Sieve *sieve;
    StringVisitor visit;
    void *data;
    bool has_elf, has_packed;
} DeviceScan;

static bool holds(Bytes window, const char *mark)
{
    return memmem(window.data, window.size, mark, strlen(mark)) != NULL;
}

static bool scan_window(Bytes window, uint64_t offset G_GNUC_UNUSED, void *data)
{
    DeviceScan *scan = data;
    scan->has_elf = scan->has_elf || holds(window, ELFMAG);
    /* A compressed bundle, and LLVM's bitcode. */
    scan->has_packed = scan->has_packed || holds(window, "CCOB") || holds(window, "BC\xc0\xde");
    const char *end = memrchr(window.data, '\0', window.size);
    if (!end)
        return true;
    g_autoptr(GArray) found =
        sieve_find_strings(scan->sieve, window.data, (size_t)(end + 1 - window.data));
    FOR_EACH (const FoundString, string, found)
        scan->visit(window.data + string->start, scan->data);
    return true;
}

bool reader_each_device_string(Reader *reader, const Sieve *sieve, StringVisitor visit, void *data)
{
    static const struct {
        const char *name;
        bool may_be_whole; /* NVIDIA's compress some images without a mark that could be sought */
    } kinds[] = {{".hip_fatbin", true},
                 {".llvm.offloading", true},
                 {".nv_fatbin", false},
                 {"__nv_relfatbin", false}};
    bool is_whole = true;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const Section *section = elf_file_section(reader->main, kinds[i].name);
        if (!section)
            continue;
        DeviceScan scan = {sieve, visit, data};
        g_autoptr(GError) error = NULL;
        if (!elf_file_each_window(reader->main, section, scan_window, &scan, &error))
            reader_note_gap(reader, GAP_SYMBOLS, &error);
        is_whole &= kinds[i].may_be_whole && scan.has_elf && !scan.has_packed;
    }
    return is_whole;
}
