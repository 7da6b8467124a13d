/* Which symbol Valgrind names a frame after. */
#include "audit/runtime.h"

#include <string.h>

bool valgrind_reads_symbol(const Symbol *symbol)
{
    return symbol->in_code && symbol->size > 0 && symbol->tables != TABLE_MINI_DEBUG &&
           (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_DATA);
}

static bool is_profiling_twin(const char *name, const char *plain)
{
    return g_str_has_prefix(name, "PMPI_") && strcmp(name + 1, plain) == 0;
}

static bool beats(const char *name, const char *other)
{
    if (is_profiling_twin(name, other) || is_profiling_twin(other, name))
        return is_profiling_twin(name, other);
    size_t length = strcspn(name, "@"), other_length = strcspn(other, "@");
    if (length != other_length)
        return length < other_length;
    if (!name[length] != !other[length])
        return name[length] == '@';
    return strcmp(name, other) < 0;
}

const Symbol *valgrind_preferred_alias(const Symbol *symbol, const GArray *aliases, unsigned tables)
{
    const Symbol *best = symbol;
    unsigned rivals = 0;
    bool has_profiling_name = false;
    for (unsigned i = symbols_first_at(aliases, symbol->address); i < aliases->len; i++) {
        const Symbol *alias = &g_array_index(aliases, Symbol, i);
        if (alias->address != symbol->address)
            break;
        if (alias->size != symbol->size || !(alias->tables & tables) ||
            !valgrind_reads_symbol(alias))
            continue;
        rivals++;
        has_profiling_name |= g_str_has_prefix(alias->name, "PMPI_");
        best = beats(alias->name, best->name) ? alias : best;
    }
    /* With a third name the MPI rule can make a circle, and Valgrind's sorting picks the winner. */
    return best == symbol || (has_profiling_name && rivals > 2) ? NULL : best;
}
