/* Patterns for a library's file. Its soname is what makes two releases the same library. */
#include "common.h"

#include <string.h>

bool spells_out_library(const char *pattern, const char *ending)
{
    const char *file = pattern_file_name(pattern);
    const char *end = strstr(file, ending);
    return end && end > file && file + strcspn(file, "*?") > end;
}

char *unpinned_library(const Frame *frame, const char *path, const Object *object)
{
    g_autofree char *stem = library_stem(path);
    if (!stem)
        return NULL;
    const char *file = path_base(path);
    GString *pattern = g_string_append(g_string_new(frame->kind == FRAME_OBJ ? "*/" : ""), stem);
    if (!strstr(file, ".so"))
        return g_string_free(pattern, false);

    /* The 3 of libnl-3.so is part of its name; the 2.17 of libc-2.17.so is not. */
    g_autofree char *release = word_dup(library_release(file));
    g_string_append_printf(pattern, "%s%s.so", *release ? "-" : "",
                           strchr(release, '.') ? "*" : release);
    Word version = library_version(file), kept = library_version(object ? object->name : "");
    if (kept.length == 0 || !version_begins(kept, version))
        kept = (Word){version.start, MIN(version.length, strcspn(version.start, "."))};
    if (library_version(frame->pattern).length > 0 && kept.length > 0)
        g_string_append_printf(pattern, ".%.*s", (int)kept.length, kept.start);
    return g_string_free(g_string_append(pattern, frame->kind == FRAME_OBJ ? "*" : ""), false);
}
