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

/* Marks the object that needs the library, and all that `edges` lead to from that. */
static void spread(const MissingLibrary **marks, GHashTable *edges, const MissingLibrary *library)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, (void *)library->needed_by);
    FOR_EACH (const Object, object, queue) {
        GPtrArray *next = marks[object->index] ? NULL : g_hash_table_lookup(edges, object);
        marks[object->index] = marks[object->index] ?: library;
        if (next)
            g_ptr_array_extend(queue, next, NULL, NULL);
    }
}

static void find_lacking(const Scope *scope, ObjectFacts *object_facts)
{
    g_autoptr(GHashTable) needs = lists_by_pointer(), clients = lists_by_pointer();
    FOR_EACH (const Object, client, scope->objects) {
        FOR_EACH (const Object, needed, client->needs) {
            lists_add(needs, client, needed);
            lists_add(clients, needed, client);
        }
    }
    unsigned count = scope->objects->len;
    g_autofree const MissingLibrary **needing = g_new0(const MissingLibrary *, count);
    g_autofree const MissingLibrary **beside = g_new0(const MissingLibrary *, count);
    FOR_EACH (const MissingLibrary, library, scope->missing) {
        spread(needing, clients, library);
        spread(beside, needs, library);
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
