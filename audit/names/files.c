/* The names of source files and libraries, as they stand in paths and in patterns. */
#include "audit/names.h"

#include "audit/file_kind.h"
#include "symtab/scope.h"

enum {
    SHORTEST_LENGTHENED_NAME = 4, /* that a family may add a letter to, as gasnete does */
};

bool name_is_source_file(const char *name)
{
    const char *dot = strrchr(name, '.');
    g_autofree char *ending = dot ? g_strndup(dot, strcspn(dot, "$*")) : NULL;
    return ending && language_is_compiled(file_kind(ending).language);
}

const char *pattern_file_name(const char *path)
{
    const char *name = path_base(path);
    return name + strspn(name, "^*");
}

/* The name without its ending: libfoo-1.2 of libfoo-1.2.so.3. */
static Word before_ending(const char *name)
{
    const char *ending = strstr(name, ".so");
    return (Word){name, ending ? (size_t)(ending - name) : strcspn(name, "$")};
}

Word library_release(const char *path)
{
    Word name = before_ending(pattern_file_name(path));
    const char *end = word_end(name), *start = end;
    while (start > name.start && strchr(G_CSET_DIGITS ".*?", start[-1]))
        start--;
    bool follows_dash = start > name.start && start[-1] == '-';
    return follows_dash ? (Word){start, (size_t)(end - start)} : (Word){end, 0};
}

char *library_stem(const char *path)
{
    Word stem = before_ending(pattern_file_name(path)), release = library_release(path);
    if (release.length > 0)
        stem.length -= strlen("-") + release.length;
    while (stem.length > 0 && word_end(stem)[-1] == '*')
        stem.length--;
    bool is_plain = stem.length > 0 && strcspn(stem.start, "*?") >= stem.length;
    return is_plain ? word_dup(stem) : NULL;
}

const char *library_without_lib(const char *name)
{
    return name + (g_str_has_prefix(name, "lib") ? strlen("lib") : 0);
}

char *library_first_word(const char *path)
{
    g_autofree char *stem = library_stem(path) ?: g_strdup("");
    const char *name = library_without_lib(stem);
    return g_ascii_strdown(name, (gssize)strcspn(name, "-_."));
}

LibraryKinship library_kinship(const char *path, const NameShape *name)
{
    g_autofree char *stem = library_stem(path);
    if (!stem)
        return LIBRARY_UNRELATED;
    const char *library = library_without_lib(stem);
    const char *family = name->stem + name->words[0].start;
    size_t length = strcspn(library, "-_.");
    size_t family_length = name->words[0].end - name->words[0].start;
    bool has_same_length =
        length >= family_length
            ? family_length + strspn(library + family_length, G_CSET_DIGITS) == length
            : length >= SHORTEST_LENGTHENED_NAME && length + 1 == family_length;
    if (!has_same_length || g_ascii_strncasecmp(library, family, MIN(length, family_length)) != 0)
        return LIBRARY_UNRELATED;
    return library[length] ? LIBRARY_OF_SUITE : LIBRARY_OF_FAMILY;
}

Word library_version(const char *path)
{
    const char *ending = strstr(path_base(path), ".so.");
    const char *start = ending ? ending + strlen(".so.") : "";
    size_t length = strspn(start, G_CSET_DIGITS ".");
    return (Word){start, length - (length > 0 && start[length - 1] == '.')};
}

bool version_begins(Word start, Word version)
{
    return start.length <= version.length &&
           memcmp(start.start, version.start, start.length) == 0 &&
           (start.length == 0 || start.length == version.length ||
            version.start[start.length] == '.');
}

/* libc-2.*.so leaves the release open, and libc-2.17.so or libc-2.3*.so chooses one. */
static bool releases_agree(const char *pattern, const char *file)
{
    g_autofree char *wanted = word_dup(library_release(pattern));
    g_autofree char *found = word_dup(library_release(file));
    const char *dot = strchr(wanted, '.');
    bool is_open = dot ? !g_ascii_isdigit(dot[1]) : !strpbrk(wanted, G_CSET_DIGITS);
    return is_open || pattern_matches((Pattern){PATTERN_GLOB, wanted}, found, NULL);
}

bool sonames_agree(const char *pattern, const char *file)
{
    Word wanted = library_version(pattern), found = library_version(file);
    g_autofree char *package = library_stem(pattern), *stem = library_stem(file);
    /* libpfm4 is the package of libpfm.so.4. */
    if (!strstr(path_base(pattern), ".so") && package && stem && strlen(package) > strlen(stem))
        wanted = word_of(package + strlen(stem));
    return releases_agree(pattern, file) &&
           (version_begins(found, wanted) || version_begins(wanted, found));
}

bool library_is_pinned(const char *pattern)
{
    const char *file = path_base(pattern), *ending = strstr(file, ".so");
    if (!ending || strpbrk(file + (*file == '*'), "*?"))
        return false;
    /* One number is the soname. A release before the .so is part of it, unless nothing follows. */
    const char *rest = ending + strlen(".so");
    if (*rest == '.')
        return strchr(rest + 1, '.');
    g_autofree char *release = word_dup(library_release(file));
    return (!*rest || *rest == '$') && strchr(release, '.') && !g_str_has_suffix(release, ".0");
}
