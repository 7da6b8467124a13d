/* The least --num-callers at which Valgrind may be run with a rule file. */
#include "check.h"

static unsigned depth_of(const WiringReader *reader, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return GPOINTER_TO_UINT(g_hash_table_lookup(reader->depths, real ?: path));
}

void note_depth(WiringReader *reader, const char *path, unsigned depth)
{
    g_hash_table_insert(reader->depths, realpath(path, NULL) ?: g_strdup(path),
                        GUINT_TO_POINTER(least_depth(depth, depth_of(reader, path))));
}

static const char depth_option[] = "num-callers=";

/* Any run may have the default depth, and a value that is no number may be anything. */
static bool may_run_below(const char *text, unsigned depth)
{
    for (const char *at = text; (at = strstr(at, depth_option)); at++)
        if (MIN(depth_of_value(at + strlen(depth_option)), DEFAULT_NUM_CALLERS) < depth)
            return true;
    return false;
}

static void read_scripts_below(WiringReader *reader, const char *root, unsigned depth)
{
    g_autoptr(GArray) scripts =
        neighbours_scripts_holding(wiring_neighbours(reader, root), depth_option);
    FOR_EACH (const ScriptFile, file, scripts)
        if (file->text && !file->is_vendored && may_run_below(file->text, depth) &&
            !g_hash_table_contains(reader->scripts, file->path))
            wiring_free(wiring_read(reader, file->path, file->text, SCRIPT_FOUND));
}

/* A depth that stands apart from any rule file is for those that its checkout holds, or
 * that a script there gives to an option or a variable for suppressions. */
static bool is_for_file(Neighbours *neighbours, const char *path)
{
    g_autofree char *top = checkout_top(neighbours->root) ?: realpath(neighbours->root, NULL);
    g_autofree char *real = realpath(path, NULL);
    if (top && real && path_is_within(real, top))
        return true;
    FOR_EACH (const ScriptFile, file, neighbours_scripts(neighbours))
        if (file->text && text_says(file->text, path_base(path), "(?i)sup\\w*\\s*[:+?]?="))
            return true;
    return false;
}

unsigned wiring_least_depth(WiringReader *reader, const char *path, unsigned known)
{
    for (Words root = project_roots(reader->project); *root && reader->has_depths_below < known;
         root++)
        if (g_file_test(*root, G_FILE_TEST_IS_DIR))
            read_scripts_below(reader, *root, known);
    reader->has_depths_below = MAX(reader->has_depths_below, known);

    unsigned least = least_depth(depth_of(reader, ANY_RULE_FILE), depth_of(reader, path));
    FOR_EACH_VALUE (Neighbours, neighbours, reader->neighbours)
        if (neighbours->num_callers && is_for_file(neighbours, path))
            least = least_depth(least, neighbours->num_callers);
    g_autofree char *beside = g_path_get_dirname(path);
    for (Words folder = (const char *[]){beside, ".", g_get_home_dir(), NULL}; *folder; folder++) {
        g_autofree char *options_path = g_build_filename(*folder, ".valgrindrc", NULL);
        g_autofree char *options = typed_text_read(options_path);
        least = least_depth(least, depth_given(options ?: ""));
    }
    return least_depth(least, depth_given(g_getenv("VALGRIND_OPTS") ?: ""));
}
