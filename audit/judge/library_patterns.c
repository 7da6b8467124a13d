/* Patterns for a library's file. Its soname is what makes two releases the same library. */
#include "common.h"

#include <string.h>

/* The 1.2.3 of libfoo.so.1.2.3, up to any wildcard; empty if there is none. The caller frees. */
static char *version_after_ending(const char *file)
{
    const char *version = strstr(file, ".so.");
    version = version ? version + strlen(".so.") : "";
    size_t length = strspn(version, "0123456789.");
    return g_strndup(version, length - (length > 0 && version[length - 1] == '.'));
}

/* The -2.17 of libc-2.17.so, and the -3 of libnl-3.so, with any wildcards. The caller frees. */
static char *version_before_ending(const char *file)
{
    file += strspn(file, "^*");
    g_autofree char *stem = library_stem(file);
    const char *version = file + MIN(strlen(stem ?: file), strlen(file));
    const char *ending = strstr(version, ".so");
    return g_strndup(version, ending ? (size_t)(ending - version) : strlen(version));
}

static bool begins_version(const char *start, const char *version)
{
    size_t length = strlen(start);
    return strncmp(start, version, length) == 0 && (!length || strchr(".", version[length]));
}

/* The 4 of libpfm4, which is the package of libpfm.so.4. The caller frees. */
static char *version_of_package(const char *package, const char *file)
{
    g_autofree char *name = library_stem(package), *stem = library_stem(file);
    return g_strdup(name && stem && strlen(name) > strlen(stem) ? name + strlen(stem) : "");
}

bool names_same_soname(const Frame *frame, const char *file)
{
    const char *old = path_base(frame->pattern);
    g_autofree char *old_after =
        strstr(old, ".so") ? version_after_ending(old) : version_of_package(old, file);
    g_autofree char *after = version_after_ending(file);
    g_autofree char *old_before = version_before_ending(old), *before = version_before_ending(file);
    /* libc-2.*.so leaves the release open, and libc-2.17.so or libc-2.3*.so chooses one. */
    const char *dot = strchr(old_before, '.');
    bool is_open = dot ? !g_ascii_isdigit(dot[1]) : !strpbrk(old_before, "0123456789");
    return (is_open || pattern_matches((Pattern){PATTERN_GLOB, old_before}, before, NULL)) &&
           (begins_version(after, old_after) || begins_version(old_after, after));
}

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
    g_autofree char *before = version_before_ending(file), *after = version_after_ending(file);
    g_string_append_printf(pattern, "%s.so", strchr(before, '.') ? "-*" : before);
    g_autofree char *pinned = version_after_ending(frame->pattern);
    g_autofree char *of_soname = version_after_ending(object ? object->name : "");
    if (!*of_soname || !begins_version(of_soname, after))
        after[strcspn(after, ".")] = '\0';
    else
        after[strlen(of_soname)] = '\0';
    if (*pinned && *after)
        g_string_append_printf(pattern, ".%s", after);
    return g_string_free(g_string_append(pattern, frame->kind == FRAME_OBJ ? "*" : ""), false);
}
