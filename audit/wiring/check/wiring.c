/* Puts each run of a script to its check. */
#include "check.h"

#include "audit/text_file.h"

WiringReader *wiring_reader_new(Project *project, const char *sysroot)
{
    WiringReader *reader = g_new(WiringReader, 1);
    *reader = (WiringReader){project, sysroot, .neighbours = STRING_TABLE(neighbours_free),
                             .scripts = STRING_TABLE(NULL), .depths = STRING_TABLE(NULL)};
    return reader;
}

void wiring_reader_free(WiringReader *reader)
{
    g_hash_table_unref(reader->depths);
    g_hash_table_unref(reader->scripts);
    g_hash_table_unref(reader->neighbours);
    g_free(reader);
}

static Neighbours *find_neighbours(WiringReader *reader, Project *project, const char *root)
{
    g_autofree char *key = g_strdup_printf("%s%s", project ? "" : "unlisted ", root);
    if (!g_hash_table_contains(reader->neighbours, key))
        g_hash_table_insert(reader->neighbours, g_strdup(key), neighbours_new(project, root));
    return g_hash_table_lookup(reader->neighbours, key);
}

Neighbours *wiring_neighbours(WiringReader *reader, const char *root)
{
    g_autofree char *whole = g_canonicalize_filename(root, NULL);
    return find_neighbours(reader, reader->project, whole);
}

/* Where nothing marks a top, the current folder is one, and so is the one that holds .github. */
char *root_above(const char *dir)
{
    g_autofree char *top = source_tree_top(dir) ?: realpath(".", NULL);
    for (g_autofree char *at = g_strdup(dir); at[0] && at[1]; *strrchr(at, '/') = '\0') {
        g_autofree char *real = realpath(at, NULL);
        if (g_strcmp0(real, top) == 0)
            return g_steal_pointer(&at);
    }
    const char *github = strstr(dir, "/.github/");
    return g_strndup(dir, github && github > dir ? (size_t)(github - dir) : strlen(dir));
}

/* What else lies in /tmp or at home is a stranger's to a script there, and may be a great deal. */
static Neighbours *neighbours_of_script(WiringReader *reader, const char *path, ScriptOrigin origin)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL), *dir = g_path_get_dirname(whole);
    g_autofree char *root = root_above(dir), *top = checkout_top(root);
    const char *const shared[] = {"/", "/tmp", g_get_tmp_dir(), g_get_home_dir(), NULL};
    bool is_alone = origin == SCRIPT_NAMED && !top && g_strv_contains(shared, root);
    return find_neighbours(reader, is_alone ? NULL : reader->project, root);
}

static void check_run(Script *script, const ToolRun *run)
{
    script->line = run->line;
    switch (run->kind) {
    case RUN_OF_SANITIZER:
        check_sanitizer_run(script, run);
        break;
    case RUN_OF_VALGRIND:
        check_valgrind_run(script, run);
        break;
    case RUN_WITH_RULES:
        use_rule_file(script, run, run->options, 0);
        break;
    case RUN_OF_COMPILER:
        check_ignore_list(script, run);
        break;
    case RUN_WITH_PRELOADS:
        check_preloads(script, run);
        break;
    case RUN_OF_MORE_TESTS:
        if (g_file_test(run->options, G_FILE_TEST_IS_REGULAR)) {
            g_autofree char *shown = path_for_reports(run->options);
            add_listed(script, script->draft->wiring->parts, shown);
        }
        break;
    case RUN_SPOILT:
        add_fault(script, run, *run->fault);
        break;
    }
}

static int compare_lines(const void *a, const void *b)
{
    return COMPARE(((const WiringFault *)a)->line, ((const WiringFault *)b)->line);
}

Wiring *wiring_read(WiringReader *reader, const char *path, const char *text, ScriptOrigin origin)
{
    g_autoptr(Script) script =
        script_new(path, text, origin, neighbours_of_script(reader, path, origin));
    g_autoptr(GHashTable) by_key = STRING_TABLE(NULL), facts = STRING_TABLE(NULL);
    g_autoptr(GHashTable) rules = STRING_TABLE(rule_file_free);
    Wiring *wiring = wiring_new(path);
    script->draft = &(WiringDraft){reader, wiring, by_key, facts, rules};
    check_saved_text(script, text);
    while (script_read_next(script)) {
        FOR_EACH (const ToolRun, run, script->runs)
            if (!script->is_cut)
                check_run(script, run);
        if (script->is_cut)
            add_doubt(script, (WiringFault){TRAP_CUT_SHORT, .subject = "cut short"});
    }
    g_autoptr(GArray) found = wiring->faults;
    wiring->faults = ARRAY_OF(WiringFault, NULL);
    FOR_EACH (const WiringFault, fault, found)
        if (!g_hash_table_contains(facts, fault->unless ?: ""))
            g_array_append_val(wiring->faults, *fault);
    g_array_sort(wiring->faults, compare_lines);
    wiring->has_withheld = script->has_withheld;
    FOR_EACH (WiredFile, file, wiring->files)
        file->reading.num_callers = file->reading.num_callers ?: script->num_callers;
    script->neighbours->num_callers =
        least_depth(script->neighbours->num_callers, script->num_callers);
    g_hash_table_add(reader->scripts, g_strdup(script->path));
    return wiring;
}
