/* What GLib's containers lack: loops, a search of sorted items, and lists by key. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare what they are given. */

/*
 * Runs the statement after it with `type *item` as each pointer of a GPtrArray, or pointing to each
 * element of a GArray. The array is evaluated once. It may be NULL, and may grow meanwhile.
 */
#define FOR_EACH(type, item, array)                                                         \
    for (ArrayLoop item##_loop = {array}; !item##_loop.is_over; item##_loop.is_over = true) \
        for (type *item = NULL;                                                             \
             ARRAY_STEP(array)(&item##_loop, sizeof(type)) && (item = item##_loop.current, true);)

/* Likewise for a GHashTable, which must not change meanwhile. */
#define FOR_EACH_ENTRY(key_type, key, value_type, value, table)                    \
    TABLE_LOOP (key, table)                                                        \
        for (key_type *key = NULL; !key##_loop.is_over; key##_loop.is_over = true) \
            for (value_type *value = NULL;                                         \
                 TABLE_STEP(key) && (key = key##_loop.key_at, value = key##_loop.value_at, true);)
#define FOR_EACH_KEY(type, key, table) \
    TABLE_LOOP (key, table)            \
        for (type *key = NULL; TABLE_STEP(key) && (key = key##_loop.key_at, true);)
#define FOR_EACH_VALUE(type, value, table) \
    TABLE_LOOP (value, table)              \
        for (type *value = NULL; TABLE_STEP(value) && (value = value##_loop.value_at, true);)

/*
 * Of `count` sorted items, the first index at which `is_before` is false, or else `count`. That is
 * an expression of `index`.
 */
#define BISECT(index, count, is_before)                                      \
    ({                                                                       \
        unsigned index##_low = 0;                                            \
        for (unsigned index##_high = count; index##_low < index##_high;) {   \
            unsigned index = index##_low + (index##_high - index##_low) / 2; \
            if (is_before)                                                   \
                index##_low = index + 1;                                     \
            else                                                             \
                index##_high = index;                                        \
        }                                                                    \
        index##_low;                                                         \
    })

/* NOLINTEND(bugprone-macro-parentheses) */

/* An order of two numbers, as strcmp() gives one of strings. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* An empty GArray. `clear` frees what an element owns, and may be NULL. */
#define ARRAY_OF(type, clear) array_new(sizeof(type), clear)

static inline GArray *array_new(unsigned size, GDestroyNotify clear)
{
    GArray *array = g_array_new(false, false, size);
    g_array_set_clear_func(array, clear);
    return array;
}

/* An empty table that owns the strings that are its keys. `free_value` may be NULL. */
#define STRING_TABLE(free_value) \
    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)(free_value))

/* An empty table from a pointer to a list of pointers, for lists_add(). */
static inline GHashTable *lists_by_pointer(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

/* Appends to the GPtrArray of `key`, which is made on first use. A table that owns keys takes it.
 */
static inline void lists_add(GHashTable *lists, const void *key, const void *item)
{
    GPtrArray *list = g_hash_table_lookup(lists, key);
    list = list ? g_ptr_array_ref(list) : g_ptr_array_new();
    g_ptr_array_add(list, (void *)item);
    g_hash_table_insert(lists, (void *)key, list);
}

/* ---- What the loops are made of. The outer `for` runs once, so that `break` ends them. ---- */

typedef struct {
    const void *all;
    unsigned next;
    void *current;
    bool is_over;
} ArrayLoop;

/* clang-format off */
#define ARRAY_STEP(array) \
    _Generic(array, GArray *: next_element, const GArray *: next_element, \
             GPtrArray *: next_pointer, const GPtrArray *: next_pointer)
/* clang-format on */

static inline bool next_element(ArrayLoop *loop, size_t size)
{
    const GArray *array = loop->all;
    if (!array || loop->next >= array->len)
        return false;
    loop->current = array->data + size * loop->next++;
    return true;
}

static inline bool next_pointer(ArrayLoop *loop, size_t size G_GNUC_UNUSED)
{
    const GPtrArray *array = loop->all;
    if (!array || loop->next >= array->len)
        return false;
    loop->current = array->pdata[loop->next++];
    return true;
}

typedef struct {
    GHashTableIter each;
    void *key_at, *value_at;
    bool is_over;
} TableLoop;

#define TABLE_LOOP(name, table)                                                            \
    for (TableLoop name##_loop = {0};                                                      \
         !name##_loop.is_over && (g_hash_table_iter_init(&name##_loop.each, table), true); \
         name##_loop.is_over = true)
#define TABLE_STEP(name) \
    g_hash_table_iter_next(&name##_loop.each, &name##_loop.key_at, &name##_loop.value_at)
