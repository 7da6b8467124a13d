/* Reads the input as an object, in every way that a round can. */
#include "fuzz.h"

#include "symtab/code.h"
#include "symtab/demangle.h"

#include <string.h>

/* An insertion would shift every offset in the file, so change a few bytes where they stand. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed)
{
    enum {
        WINDOW = 24,
        RESIZE_ONE_IN = 50
    };
    if (size <= WINDOW || seed % RESIZE_ONE_IN == 0)
        return LLVMFuzzerMutate(data, size, limit);
    LLVMFuzzerMutate(data + seed / RESIZE_ONE_IN % (size - WINDOW + 1), WINDOW, WINDOW);
    return size;
}

static void touch_text(const char *text, void *data)
{
    g_string_assign(data, text ?: "");
}

static void touch_function(const DwarfFunction *function, void *data)
{
    g_assert_true(function->name || function->linkage_name);
    touch_text(function->name, data);
    demangle(function->linkage_name ?: "", data);
}

static void touch_inlining(const GArray *ranges, void *data)
{
    for (unsigned i = 0; i < ranges->len; i++)
        touch_text(g_array_index(ranges, InlinedRange, i).name, data);
}

static void touch_source(const DwarfSource *source, void *data)
{
    g_assert_true(g_str_has_suffix(source->path, source->file_name));
    touch_text(source->compile_dir, data);
}

static bool refuse_name(const char *text, void *data)
{
    touch_text(text, data);
    return false;
}

static void read_symbols(Reader *reader, const Sieve *sieve, GString *scratch)
{
    g_autoptr(GArray) all = reader_symbols(reader, NULL);
    g_autoptr(GArray) sifted = reader_symbols(reader, sieve);
    g_autoptr(GArray) aliases = reader_aliases(reader, sifted);
    unsigned passing = 0;
    for (unsigned i = 0; i < all->len; i++) {
        const Symbol *symbol = &g_array_index(all, Symbol, i);
        passing += sieve_passes(sieve, symbol->name, strlen(symbol->name));
        demangle(symbol->name, scratch);
        const uint8_t *code = reader_bytes(reader, symbol->address, symbol->size);
        if (code)
            g_string_append_len(scratch, (const char *)code, (gssize)symbol->size);
    }
    g_assert_cmpuint(sifted->len, ==, passing);
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    for (unsigned i = 0; i < all->len; i++)
        g_array_append_val(addresses, g_array_index(all, Symbol, i).address);
    g_ptr_array_unref(reader_functions_at(reader, addresses, true));
    if (all->len > 0)
        g_free(reader_source_at(reader, g_array_index(all, Symbol, all->len / 2).address));
    reader_dwarf_describes(reader, 0);
    reader_count_functions(reader);
}

static void read_code(Reader *reader)
{
    g_autoptr(Code) code = code_open(reader);
    g_autoptr(GArray) functions = code_all_functions(code, UINT_MAX);
    g_autoptr(GArray) branches = ARRAY_OF(Branch, NULL);
    FOR_EACH (const Bounds, function, functions) {
        code_read_branches(code, *function, branches);
        code_pointer_may_reach(code, *function);
    }
    code_refers_to_loader_tables(code);
    g_hash_table_unref(code_symbols_pointed_to(code));
    g_hash_table_unref(code_imports_jumped_to(code));
}

static void read_object(Reader *reader)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(Sieve) sieve = sieve_new();
    sieve_add(sieve, "ledger", NULL);
    sieve_seal(sieve);

    read_symbols(reader, sieve, scratch);
    reader_each_inlining_of(reader, &(NameSearch){sieve, refuse_name, scratch}, touch_inlining,
                            scratch);
    reader_each_source(reader, sieve, touch_source, scratch);
    reader_each_function(reader, NULL, touch_function, scratch);
    reader_each_inlining_in(reader, NULL, touch_inlining, scratch);
    reader_each_source(reader, NULL, touch_source, scratch);
    reader_each_recorded_string(reader, touch_text, scratch);
    reader_each_string_end(reader, sieve, touch_text, scratch);
    reader_code_may_hold(reader, (const uint8_t *)"ledger", strlen("ledger"));
    reader_may_hold_string(reader, "ledger");
    reader_has_clang_code(reader);
    read_code(reader);
}

static bool read_path(const char *path)
{
    char *libs[] = {(char *)path, NULL};
    g_autoptr(Scope) scope =
        scope_open(&(ScopeRequest){.libs = libs, .sysroot = ".", .jobs = 1}, NULL);
    g_autoptr(Reader) reader = scope ? reader_open(scope, scope->objects->pdata[0]) : NULL;
    if (reader)
        read_object(reader);
    return scope != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The working directory is the sysroot: it holds the seeds' dwz and .dwo files, and no libc. */
    g_assert_true(g_file_set_contents_full("input.so", (const char *)data, (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    /* What is no module may be the .dwo file or the dwz file of one. */
    if (!read_path("/input.so")) {
        read_path("/needs-dwo");
        read_path("/needs-dwz");
    }
    return 0;
}
