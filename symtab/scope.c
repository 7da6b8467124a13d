#include "symtab/scope.h"

#include "debuginfod.h"
#include "discover.h"
#include "elf_file.h"
#include "kept_files.h"
#include "object.h"
#include "sysroot.h"

#include <libelf.h>
#include <string.h>

static void missing_clear(void *data)
{
    g_free(((MissingLibrary *)data)->name);
}

static bool check_directory(const char *option, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOTDIR, "%s '%s': no such directory", option,
                path);
    return false;
}

static bool check_request(const ScopeRequest *request, GError **error)
{
    for (char **dir = request->debug_dirs; dir && *dir; dir++)
        if (!check_directory("--debug-dir", *dir, error))
            return false;
    return (!request->sysroot || check_directory("--sysroot", request->sysroot, error)) &&
           (!request->debuginfod || debuginfod_check(error));
}

Scope *scope_open(const ScopeRequest *request, GError **error)
{
    if (!check_request(request, error))
        return NULL;
    elf_version(EV_CURRENT);
    /* GLib makes the lock behind GError on first use, with atomics that ThreadSanitizer cannot see.
     * Let that happen before there are workers. */
    g_error_free(g_error_new_literal(ELF_FILE_ERROR, ELF_FILE_ABSENT, ""));

    g_autoptr(Scope) scope = g_new0(Scope, 1);
    scope->request = *request;
    scope->sysroot = sysroot_prefix(request->sysroot);
    scope->roots = g_ptr_array_new_with_free_func(g_free);
    scope->objects = g_ptr_array_new_with_free_func((GDestroyNotify)module_free);
    scope->warnings = g_ptr_array_new_with_free_func(g_free);
    scope->kept = kept_files_new();
    scope->unopened = g_ptr_array_new_with_free_func(g_free);
    scope->missing = ARRAY_OF(MissingLibrary, missing_clear);
    scope->disowned = ARRAY_OF(MissingLibrary, missing_clear);

    if (!discover_requested(scope, error))
        return NULL;
    if (scope->objects->len > 0)
        discover_needed(scope);
    FOR_EACH (const Object, object, scope->objects)
        scope->may_fetch_debug_files |= object_may_get_debug_file(scope, object);
    return g_steal_pointer(&scope);
}

void scope_free(Scope *scope)
{
    kept_files_free(scope->kept);
    g_free(scope->sysroot);
    g_ptr_array_unref(scope->roots);
    g_ptr_array_unref(scope->objects);
    g_ptr_array_unref(scope->warnings);
    g_ptr_array_unref(scope->unopened);
    g_array_unref(scope->missing);
    g_array_unref(scope->disowned);
    g_free(scope);
}

bool scope_check_readable(const Scope *scope, GError **error)
{
    const Object *first = NULL;
    FOR_EACH (const Object, object, scope->objects) {
        if (object->is_requested && !(object->gaps & GAP_OWN_SYMBOLS))
            return true;
        first = first ?: object;
    }
    if (first)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO,
                    "nothing was audited, since no object that was given could be read: %s",
                    first->trouble);
    return !first;
}

bool object_may_get_debug_file(const Scope *scope, const Object *object)
{
    return !scope->request.debuginfod && debuginfod_has_servers() && object->build_id &&
           !object->has_dwarf;
}
