/* Rules that are compiled into a program. */
#include "audit/wiring.h"

#include "audit/names.h"
#include "audit/runtime.h"
#include "audit/text_file.h"
#include "symtab/code.h"

#include <string.h>

/* Instrumented code mentions other strings too, such as the names of its variables. */
static bool may_be_rules(const char *text)
{
    return (strchr(text, ':') || *text == '#') && text_looks_like_rules(text, strlen(text));
}

/* The tool whose hook this is, as C or as C++ names it; TOOL_NONE for any other symbol. */
static Tool tool_of_symbol(const Symbol *symbol)
{
    NameShape shape;
    name_shape_of_symbol(symbol->name, &shape);
    bool is_plain = !name_is_mangled(symbol->name);
    /* A part that the compiler split off, or a variable inside the hook, is not the hook. */
    if (symbol->kind != SYMBOL_FUNCTION || strchr(symbol->name, '.'))
        return TOOL_NONE;
    const char *scope = strrchr(shape.stem, ':');
    return tool_from_hook(is_plain ? symbol->name : scope ? scope + 1 : shape.stem);
}

typedef struct {
    const Scope *scope;
    const Sieve *sieve; /* for the names of hooks */
    GPtrArray *files, *warnings;
} ObjectHookSearch;

/* What a shared runtime, needed or preloaded, makes of a hook in a program. */
static HookState state_under(const ObjectHookSearch *search, Object *runtime, const Symbol *hook,
                             Tool tool)
{
    g_autoptr(Reader) reader = reader_open(search->scope, runtime);
    g_autoptr(GArray) known = reader ? reader_exports(reader, search->sieve) : NULL;
    FOR_EACH (const Symbol, symbol, known)
        if (strcmp(symbol->name, hook->name) == 0)
            return hook->tables & TABLE_DYNSYM ? HOOK_CALLED : HOOK_NOT_EXPORTED;
    return known && strstr(runtime->name, tool_id(tool)) ? HOOK_UNCALLED : HOOK_CALLED;
}

static HookState state_of_hook(const ObjectHookSearch *search, const Object *program,
                               const Symbol *hook, Tool tool)
{
    if (name_is_mangled(hook->name))
        return HOOK_MANGLED;
    HookState state = HOOK_CALLED;
    for (unsigned i = 0; i < search->scope->objects->len && state == HOOK_CALLED; i++) {
        Object *object = search->scope->objects->pdata[i];
        if ((object->is_bin || g_ptr_array_find(program->needs, object, NULL)) &&
            object != program && library_is(object->name, SANITIZER_RUNTIME))
            state = state_under(search, object, hook, tool);
    }
    return state;
}

/* What the hook returns; NULL for nothing, which `*is_known` may vouch for. The caller frees. */
static char *read_hook(Code *code, const Symbol *hook, bool *is_known)
{
    Bounds bounds = {hook->address, hook->address + hook->size};
    g_autoptr(GPtrArray) strings = code_read_strings(code, bounds);
    g_autoptr(GArray) branches = ARRAY_OF(Branch, NULL);
    bool is_simple = !code_read_branches(code, bounds, branches) && branches->len == 0;
    const char *rules = NULL;
    bool may_be_empty = false;
    for (unsigned i = 0; i < strings->len; i++) {
        const char *text = strings->pdata[i];
        may_be_empty |= !*text;
        /* A lone string is the result, however far from a rule it is. */
        if (!may_be_rules(text) && (!is_simple || strings->len > 1 || !*text))
            continue;
        if (rules && strcmp(rules, text) != 0)
            return NULL;
        rules = text;
    }
    *is_known = rules || (is_simple && (may_be_empty || strings->len == 0));
    return g_strdup(rules);
}

static void add_hook(const ObjectHookSearch *search, const Object *program, Code *code,
                     const Symbol *hook, Tool tool)
{
    g_autofree char *path = path_for_reports(program->host_path);
    const char *function = tool_dialect(tool)->hook;
    bool is_known = false;
    g_autofree char *rules = read_hook(code, hook, &is_known);
    if (!is_known)
        g_ptr_array_add(
            search->warnings,
            g_strdup_printf("%s: cannot tell what %s() returns, so its rules are not audited", path,
                            function));
    if (!rules)
        return;
    g_autofree char *name = g_strdup_printf("%s(%s)", path, function);
    RuleFile *file = rule_file_parse(name, rules, strlen(rules), (RuleReading){tool});
    file->is_embedded = true;
    file->hook_state = state_of_hook(search, program, hook, tool);
    g_ptr_array_add(search->files, file);
}

void find_embedded_rules(const Scope *scope, GPtrArray *files, GPtrArray *warnings)
{
    g_autoptr(Sieve) sieve = SIEVE_OF("san_default_suppressions");
    ObjectHookSearch search = {scope, sieve, files, warnings};
    FOR_EACH (Object, object, scope->objects) {
        g_autoptr(Reader) reader = object->is_bin ? reader_open(scope, object) : NULL;
        g_autoptr(GArray) hooks = reader ? reader_symbols(reader, sieve) : NULL;
        g_autoptr(Code) code = hooks && hooks->len > 0 ? code_open(reader) : NULL;
        for (unsigned n = 0; code && n < hooks->len; n++) {
            const Symbol *hook = &g_array_index(hooks, Symbol, n);
            Tool tool = tool_of_symbol(hook);
            if (tool)
                add_hook(&search, object, code, hook, tool);
        }
    }
}
