/* What a maintainer would call the library that a pattern is about, whether or not it is here. */
#include "subjects.h"

#include "audit/words.h"

#include <string.h>

#define GLIBC "glibc"

enum {
    LONGEST_ABBREVIATION = 3, /* a namespace such as tim:: is not what its library is called */
    SHORTEST_SUITE =
        3, /* two letters begin the names of unrelated libraries: libcurl is not cu's */
};

/* The libraries whose code moved into libc.so.6 in glibc 2.34. */
static const char merged_into_libc[] =
    "libpthread libdl librt libutil libanl libnss_files libnss_dns";

/* Its other files, apart from the loader. */
static const char other_glibc_files[] =
    "libc libm libmvec libresolv libnss_compat libnss_hesiod libthread_db";

/* They begin names that the compiler or its headers put into any object. */
static const char compilers_words[] = "cxx GLOBAL gnu_cxx static std";

/* Libraries whose file's name does not tell the prefixes of their functions. */
static const struct {
    const char *library, *prefixes;
} prefixes_of[] = {
    {GLIBC, "_dl_ dl_open_worker __libc_ __GI_ _IO_ __nptl_ __pthread_ _nl_ __resolv_ __nss_ "
            "_nss_files_ _nss_dns_ "
            "nss_parse_service nss_load_library"},
    {"libasound", "snd _snd"},
    {"libfabric", "fi_ ofi_"},
    {"libfontconfig", "Fc"},
    {"libibverbs", "ibv_ __ibv_ ibverbs_ verbs_"},
    {"libnl", "nl_ __nl_ rtnl_ genl_"},
    {"libomp", "__kmp_ __kmpc_"},
    {"librdmacm", "rdma_ ucma_"},
    {"libcuda", "cu"},
    {"Python", "Py _Py python"},
    {"Ruby", "rb_"},
};

/* A prefix that ends in a letter must end a word: cu is one of cuInit, and not of curl_init. */
static bool has_prefix_of(const char *name, const char *prefixes)
{
    for (size_t length; (length = strcspn(prefixes, " ")) > 0;
         prefixes += length + (prefixes[length] == ' ')) {
        if (strncmp(name, prefixes, length) == 0 &&
            (prefixes[length - 1] == '_' || !g_ascii_islower(name[length])))
            return true;
    }
    return false;
}

static bool is_loader(const char *stem)
{
    return words_hold("ld ld64", stem) || g_str_has_prefix(stem, "ld-linux");
}

static bool is_glibc_file(const char *stem)
{
    return is_loader(stem) || words_hold(merged_into_libc, stem) ||
           words_hold(other_glibc_files, stem);
}

bool is_glibc(const Object *object)
{
    g_autofree char *stem = library_stem(object->name);
    return stem && is_glibc_file(stem);
}

/* libIlmImf of libIlmImf-2_5.so, and of each other release. May be NULL. The caller frees. */
static char *library_name(const char *path)
{
    char *stem = library_stem(path);
    for (char *dash = stem; dash && (dash = strchr(dash, '-')); dash++) {
        size_t digits = strspn(dash + 1, G_CSET_DIGITS);
        if (digits > 0 && (dash[1 + digits] == '.' || dash[1 + digits] == '_')) {
            *dash = '\0';
            break;
        }
    }
    return stem;
}

/* By its library_name(). The loader's is "ld", whatever the machine. */
static const Object *find_library(const Scope *scope, const char *name)
{
    FOR_EACH (const Object, object, scope->objects) {
        g_autofree char *own =
            g_str_has_prefix(object->name, name) ? library_name(object->name) : NULL;
        if (own && (strcmp(own, name) == 0 || (is_loader(own) && is_loader(name))))
            return object;
    }
    return NULL;
}

bool scope_has_library_like(const Scope *scope, const char *start)
{
    FOR_EACH (const Object, object, scope->objects)
        if (g_str_has_prefix(object->name, start))
            return true;
    return false;
}

const Object *glibc_successor(const Lookup *lookup, const Scope *scope)
{
    g_autofree char *stem =
        lookup_names_library(lookup) ? library_stem(lookup->pattern.text) : NULL;
    if (!stem || !(strcmp(stem, "ld") == 0 || words_hold(merged_into_libc, stem)))
        return NULL;
    /* Before 2.34, libc.so.6 was a link to a file such as libc-2.28.so. */
    const Object *libc = find_library(scope, "libc");
    if (!libc || strcmp(path_base(libc->real_path), "libc.so.6") != 0)
        return NULL;
    return is_loader(stem) ? find_library(scope, "ld") : libc;
}

bool means_library(const char *word)
{
    return g_str_has_prefix(word, "lib") && !words_hold("lib libs library libraries", word);
}

/* The first run of what a name is made of, so that it can stand in a glob and in a list. */
static void copy_name(char name[static LONGEST_STEM + 1], const char *text)
{
    static const char letters[] = ALPHANUMERIC "_:.+-";
    text += strcspn(text, letters);
    size_t length = MIN(strspn(text, letters), LONGEST_STEM);
    while (length > 0 && strchr("_:.-", text[length - 1]))
        length--;
    g_strlcpy(name, text, length + 1);
}

/* A file of glibc that is merely not loaded here stands for itself, unless `joins_glibc`. */
static void name_by_file(RuleSubject *subject, const char *path, bool joins_glibc)
{
    g_autofree char *stem = library_name(path);
    g_autofree char *file = g_strdup(stem ?: path);
    /* A pattern for all files of a folder is about that folder. */
    for (size_t end = strlen(file); end > 0 && strchr("/*$", file[end - 1]);)
        file[--end] = '\0';
    copy_name(subject->name, joins_glibc && stem && is_glibc_file(stem) ? GLIBC : path_base(file));
}

/* NULL if the pattern's form does not tell. */
static const char *known_library(const Lookup *lookup)
{
    const char *text = lookup->pattern.text + (*lookup->pattern.text == '^');
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes_of); i++)
        if (has_prefix_of(text, prefixes_of[i].prefixes))
            return prefixes_of[i].library;
    return strstr(text, "@GLIBC_") ? GLIBC : NULL;
}

/* std::vector<tern::Wing>::push_back is there for tern's sake. Else the pattern itself. */
static const char *first_argument_outside_std(const char *pattern)
{
    const char *name = pattern + strspn(pattern, "^*");
    while (name && g_str_has_prefix(name, "std::") && (name = strchr(name, '<')))
        name++;
    return name && text_matches("^\\w+::", name) ? name : pattern;
}

static void name_by_function(RuleSubject *subject, const Lookup *lookup)
{
    Lookup telling = *lookup;
    telling.pattern.text = first_argument_outside_std(lookup->pattern.text);
    NameShape shape;
    lookup_shape(&telling, &shape);
    g_autofree char *function = name_for_reader(&shape);
    char prefix[LONGEST_STEM + 1];
    name_key(&shape, name_library_length(&shape), prefix);
    bool is_lone_word = shape.word_count == 1 && !shape.is_open;
    if (!*prefix || words_hold(compilers_words, prefix) ||
        (is_lone_word && !(lookup->sees & SEES_MODULE))) {
        copy_name(subject->name, *function ? function : lookup->pattern.text);
        subject->form = SUBJECT_NAME;
        return;
    }
    copy_name(subject->name, prefix);
    /* The prefix of libdeflate_alloc is no guess. */
    if (is_lone_word || means_library(prefix))
        return;
    copy_name(subject->function, function);
    size_t letters = shape.words[0].end - shape.words[0].start;
    /* One letter, as in g_hash_table_new, is the prefix of too many libraries. */
    if (letters == 1)
        subject->form = SUBJECT_NAME;
    else if (!shape.is_scoped || letters <= LONGEST_ABBREVIATION)
        subject->form = SUBJECT_PREFIX;
}

/*
 * A suite's modules share its prefix and add their own, and are too many to ask about one by one.
 * `holder` is no guess at one of them if it is of the suite itself, or has the symbols to tell.
 */
static bool name_by_suite(RuleSubject *subject, const Lookup *lookup, const Object *holder,
                          const Scope *scope)
{
    NameShape shape;
    lookup_shape(lookup, &shape);
    size_t joint = name_family_length(&shape);
    char suite[LONGEST_STEM + 1];
    name_key(&shape, joint, suite);
    if (strlen(suite) < SHORTEST_SUITE || shape.stem[joint] != '_' ||
        name_library_length(&shape) <= joint)
        return false;
    g_autofree char *file = g_strconcat("lib", suite, NULL);
    if ((holder && (holder->has_symtab || g_str_has_prefix(holder->name, file))) ||
        !scope_has_library_like(scope, file))
        return false;
    *subject = (RuleSubject){.form = SUBJECT_SUITE};
    copy_name(subject->name, suite);
    return true;
}

/* 2.17 of libc-2.17.so, and GLIBC_2.1 of dlopen@@GLIBC_2.1. */
static Word pinned_release(const Lookup *lookup)
{
    const char *file = path_base(lookup->pattern.text), *at = strrchr(file, '@');
    if (!lookup_names_library(lookup))
        return (Word){at ? at + 1 : file, at && !strchr(at, '*') ? strcspn(at + 1, "$") : 0};
    /* The 3 of libnl-3.so is part of its name. */
    Word release = library_release(file);
    bool is_pinned = strstr(file, ".so") && g_ascii_isdigit(*release.start) &&
                     memchr(release.start, '.', release.length);
    return is_pinned ? release : (Word){file, 0};
}

RuleSubject subject_of(const Lookup *lookup, const Object *holder, const Scope *scope)
{
    const char *text = lookup->pattern.text;
    RuleSubject subject = {
        .form = SUBJECT_LIBRARY, lookup_names_library(lookup), holder, pinned_release(lookup)};
    const char *known = subject.is_file ? NULL : known_library(lookup);
    if (!subject.is_file && !known && !name_is_source_file(text) &&
        name_by_suite(&subject, lookup, holder, scope))
        return subject;
    /* A stripped plug-in of glibc's is only a guess at the holder of its names. */
    if (holder && !holder->has_symtab && g_strcmp0(known, GLIBC) == 0)
        holder = NULL;
    if (holder)
        name_by_file(&subject, holder->name, true);
    else if (known)
        copy_name(subject.name, known);
    else if (subject.is_file)
        name_by_file(&subject, text, subject.release.length || glibc_successor(lookup, scope));
    else if (name_is_source_file(text))
        copy_name(subject.name, path_base(text));
    else
        name_by_function(&subject, lookup);
    if (!holder && *subject.name)
        subject.object =
            find_library(scope, strcmp(subject.name, GLIBC) == 0 ? "libc" : subject.name);
    if (!*subject.name)
        copy_name(subject.name, "unnamed");
    return subject;
}

RuleSubject subject_of_file(const char *path)
{
    RuleSubject subject = {.form = SUBJECT_LIBRARY};
    name_by_file(&subject, path, true);
    return subject;
}

char *subject_key(const char *name)
{
    return g_ascii_strdown(library_without_lib(name), -1);
}
