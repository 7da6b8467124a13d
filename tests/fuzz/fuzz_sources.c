/* Reads the input as a source file of each language, and its first line as a pattern to look for.
 */
#include "fuzz.h"

#include "audit/sources.h"

#include <glib/gstdio.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"a.c", "a.cc.in", "a.rs", "a.y",     "a.S",
                                        "a.F", "a.pyx",   "a.py", "a.proto", "a.xml"};
    const char *name = names[size % G_N_ELEMENTS(names)];
    g_assert_true(g_file_set_contents_full(name, size ? (const char *)data : "", (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autofree char *line = g_strndup(size ? (const char *)data : "", size);
    line[strcspn(line, "\n")] = '\0';

    g_autoptr(Project) project = project_new(1);
    g_assert_true(project_add_root(project, name, NULL));
    g_autoptr(Sources) sources = sources_new(project, &(SourceSettings){0});
    const char *patterns[] = {line, "kelp_frond_grow", "tide::Pool::drain", "__mesh_MOD_refine"};
    const SourceAnswer *answers[2 * G_N_ELEMENTS(patterns)];
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++)
        answers[i] = sources_ask(
            sources, (Pattern){i % 2 ? PATTERN_GLOB : PATTERN_SUBSTRING, patterns[i / 2]},
            i % 2 ? SEES_FUN : SEES_FUNCTION | SEES_SOURCE | SEES_GLOBAL);
    sources_run(sources);
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++) {
        g_assert_true((answers[i]->presence == SOURCE_FOUND) == (answers[i]->place.path != NULL));
        g_assert_true(answers[i]->place.line <= size + 1);
    }
    g_remove(name);
    return 0;
}
