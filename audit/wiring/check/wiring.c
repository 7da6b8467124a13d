/* Puts each run of a script to its check. */
#include "check.h"

#include "audit/text_file.h"

#define ANY_FILE ""

struct WiringReader {
    Project *project;
    const char *sysroot;
    GHashTable *neighbours; /* by their roots */
    GHashTable *scripts;    /* the absolute paths of those that were read */
    GHashTable *depths;     /* a rule file's real path, or ANY_FILE, to the least that they give */
    bool has_all_depths;
};

WiringReader *wiring_reader_new(Project *project, const char *sysroot)
{
    WiringReader *reader = g_new(WiringReader, 1);
    *reader = (WiringReader){
        project, sysroot,
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)neighbours_free),
        STRING_TABLE(NULL), STRING_TABLE(NULL)};
    return reader;
}

void wiring_reader_free(WiringReader *reader)
{
    g_hash_table_unref(reader->depths);
    g_hash_table_unref(reader->scripts);
    g_hash_table_unref(reader->neighbours);
    g_free(reader);
}

Neighbours *wiring_neighbours(WiringReader *reader, const char *root)
{
    g_autofree char *whole = g_canonicalize_filename(root, NULL);
    Neighbours *neighbours = g_hash_table_lookup(reader->neighbours, whole);
    if (!neighbours) {
        neighbours = neighbours_new(reader->project, whole);
        g_hash_table_insert(reader->neighbours, (char *)neighbours->root, neighbours);
    }
    return neighbours;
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

static unsigned depth_of(const WiringReader *reader, const char *file)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(reader->depths, file));
}

static void lower_depth(WiringReader *reader, const char *file, unsigned depth)
{
    depth = least_depth(depth, depth_of(reader, file));
    g_hash_table_insert(reader->depths, g_strdup(file), GUINT_TO_POINTER(depth));
}

Wiring *wiring_read(WiringReader *reader, const char *path, const char *text, ScriptOrigin origin)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL), *dir = g_path_get_dirname(whole);
    g_autofree char *root = root_above(dir);
    g_autoptr(Script) script = script_new(path, text, origin, wiring_neighbours(reader, root));
    script->draft = wiring_draft_new(path, reader->sysroot);
    check_saved_text(script, text);
    while (script_read_next(script)) {
        for (unsigned i = 0; i < script->runs->len && !script->is_cut; i++)
            check_run(script, &g_array_index(script->runs, ToolRun, i));
        if (script->is_cut)
            add_doubt(script, (WiringFault){TRAP_CUT_SHORT, .subject = "cut short"});
    }
    Wiring *wiring = wiring_draft_finish(script->draft, script->num_callers);
    wiring->has_withheld = script->has_withheld;
    g_hash_table_add(reader->scripts, g_strdup(whole));
    lower_depth(reader, ANY_FILE, script->num_callers);
    FOR_EACH (const WiredFile, file, wiring->files) {
        g_autofree char *real = realpath(file->path, NULL);
        lower_depth(reader, real ?: file->path, file->reading.num_callers);
    }
    return wiring;
}

static void read_scripts_with_depths(WiringReader *reader, const char *root)
{
    FOR_EACH (const ScriptFile, file, neighbours_scripts(wiring_neighbours(reader, root)))
        if (file->text && !file->is_vendored && strstr(file->text, "num-callers=") &&
            !g_hash_table_contains(reader->scripts, file->path))
            wiring_free(wiring_read(reader, file->path, file->text, SCRIPT_FOUND));
}

unsigned wiring_least_depth(WiringReader *reader, const char *path)
{
    for (Words root = project_roots(reader->project); *root && !reader->has_all_depths; root++)
        if (g_file_test(*root, G_FILE_TEST_IS_DIR))
            read_scripts_with_depths(reader, *root);
    reader->has_all_depths = true;

    g_autofree char *real = realpath(path, NULL), *beside = g_path_get_dirname(path);
    unsigned least = least_depth(depth_of(reader, ANY_FILE), depth_of(reader, real ?: path));
    const char *const folders[] = {beside, ".", g_get_home_dir()};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *options_path = g_build_filename(folders[i], ".valgrindrc", NULL);
        g_autofree char *options = typed_text_read(options_path);
        least = least_depth(least, depth_given(options ?: ""));
    }
    return least_depth(least, depth_given(g_getenv("VALGRIND_OPTS") ?: ""));
}
