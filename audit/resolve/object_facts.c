/* How much of each object DWARF describes, and what else could hold a name that it lacks. */
#include "census.h"

/* An object that was built without -g still has the DWARF of its start-up code. */
static void measure_dwarf(Reader *reader, const Object *object, void *data)
{
    if (!object->has_dwarf)
        return;
    g_autoptr(GArray) symbols = reader_symbols(reader, NULL);
    uint64_t all = 0, described = 0;
    FOR_EACH (const Symbol, symbol, symbols) {
        /* Every program has a _start, which no compiler described. */
        bool counts = symbol->kind == SYMBOL_FUNCTION && symbol->size > 0 &&
                      strcmp(symbol->name, "_start") != 0;
        all += counts;
        described += counts && reader_dwarf_describes(reader, symbol->address);
    }
    ((ScopeNotes *)data)->is_described[object->index] = dwarf_covers_object(described, all);
}

void resolver_measure_dwarf(Resolver *resolver, const GArray *set)
{
    resolver_round_on_set(resolver, set, measure_dwarf, resolver->notes);
}

/* Marks `start`, and all that `edges` (a GPtrArray of Object * for each object) lead to from it. */
static void spread(const MissingLibrary **marks, GPtrArray *const *edges, const Object *start,
                   const MissingLibrary *library)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, (void *)start);
    while (stack->len > 0) {
        const Object *object = g_ptr_array_steal_index_fast(stack, stack->len - 1);
        if (marks[object->index])
            continue;
        marks[object->index] = library;
        g_ptr_array_extend(stack, edges[object->index], NULL, NULL);
    }
}

static void find_lacking(const Scope *scope, ObjectFacts *object_facts)
{
    unsigned count = scope->objects->len;
    g_autofree GPtrArray **needs = g_new(GPtrArray *, count);
    g_autoptr(GPtrArray) clients = g_ptr_array_new_full(count, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(clients, g_ptr_array_new());
    for (unsigned i = 0; i < count; i++) {
        needs[i] = ((const Object *)scope->objects->pdata[i])->needs;
        FOR_EACH (const Object, object, needs[i])
            g_ptr_array_add(clients->pdata[object->index], scope->objects->pdata[i]);
    }
    g_autofree const MissingLibrary **needing = g_new0(const MissingLibrary *, count);
    g_autofree const MissingLibrary **beside = g_new0(const MissingLibrary *, count);
    FOR_EACH (const MissingLibrary, library, scope->missing) {
        spread(needing, (GPtrArray *const *)clients->pdata, library->needed_by, library);
        spread(beside, needs, library->needed_by, library);
    }
    for (unsigned i = 0; i < count; i++)
        object_facts[i].lacking = needing[i] ?: beside[i];
}

/* A plug-in may build on an object through another library. The nearest client is named. */
static void find_stripped_clients(const GPtrArray *objects, ObjectFacts *object_facts)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    FOR_EACH (Object, object, objects)
        if (!object->has_symtab)
            g_ptr_array_add(queue, object);
    FOR_EACH (const Object, user, queue) {
        FOR_EACH (Object, object, user->needs) {
            ObjectFacts *around = &object_facts[object->index];
            if (around->stripped_client)
                continue;
            around->stripped_client =
                user->has_symtab ? object_facts[user->index].stripped_client : user;
            g_ptr_array_add(queue, object);
        }
    }
}

ObjectFacts *resolver_object_facts(const Resolver *resolver)
{
    const GPtrArray *objects = resolver->scope->objects;
    ObjectFacts *object_facts = g_new0(ObjectFacts, objects->len);
    for (unsigned i = 0; i < objects->len; i++)
        object_facts[i].is_described = resolver->notes->is_described[i];
    find_stripped_clients(objects, object_facts);
    if (resolver->scope->missing->len > 0)
        find_lacking(resolver->scope, object_facts);
    return object_facts;
}
