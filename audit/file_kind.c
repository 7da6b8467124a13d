#include "audit/file_kind.h"

#include "audit/c_text.h"
#include "symtab/scope.h"

/* Endings with their dot, and whole names. */
static const struct {
    FileKind kind;
    const char *names;
} table[] = {
    {{LANGUAGE_C}, ".c .h .inl .ec .pgc .cl .ispc .upc .xs"},
    {{LANGUAGE_C, .is_loose = true}, ".inc .incl .def .impl .body .tbl"},
    {{LANGUAGE_CXX},
     ".cc .cpp .cxx .c++ .cp .C .CC .CPP .hh .hpp .hxx .h++ .H .HPP .tcc .tpp .txx .ipp .icc .ixx "
     ".ii .cppm .ccm .cxxm .moc .ino .cu .cuh .hip .sycl .m .mm"},
    {{LANGUAGE_RUST}, ".rs"},
    {{LANGUAGE_GRAMMAR},
     ".y .yy .ypp .yxx .y++ .l .ll .lpp .lxx .l++ .lex .lemon .re .rl .gperf .leg .peg"},
    {{LANGUAGE_ASSEMBLY}, ".s .S .sx .asm .ASM .nasm"},
    {{LANGUAGE_FORTRAN},
     ".f .for .ftn .f77 .f90 .f95 .f03 .f08 .f18 .F .FOR .FTN .F77 .F90 .F95 .F03 .F08 .F18 .fpp "
     ".FPP .fh .fi .cuf .CUF .fypp"},
    {{LANGUAGE_CYTHON}, ".pyx .pxd .pxi"},
    {{LANGUAGE_SCRIPT},
     ".py .pl .pm .rb .sh .bash .awk .lua .tcl .m4 .cmake .mk .am .bzl .td .i .swg Makefile "
     "GNUmakefile makefile CMakeLists.txt meson.build BUILD BUILD.bazel"},
    /* Other languages that define native functions. */
    {{LANGUAGE_SCRIPT, .derives_names = true}, ".go .zig .vala .nim .adb .ads .pas .swift"},
    {{LANGUAGE_SCRIPT, .is_loose = true}, ".tmpl .template .tpl .jinja .jinja2 .j2 .mako"},
    {{LANGUAGE_SCHEMA}, ".proto .thrift .fbs .capnp .idl .x"},
    {{LANGUAGE_SCHEMA, .is_loose = true}, ".xml"},
    {{LANGUAGE_DATA}, ".json .yml .yaml .toml .conf .exp .js"},
    {{LANGUAGE_RULES}, ".supp .sup .suppr .suppressions"},
    /* Prose. */
    {{LANGUAGE_NONE},
     ".md .markdown .rst .adoc .asciidoc .html .htm .tex .texi .sgml .pod .dox .man .po .pot .svg "
     "OWNERS MAINTAINERS"},
    /* Patches, logs and reports, and lists that tools keep of what there once was. */
    {{LANGUAGE_NONE},
     ".patch .diff .orig .rej .bak .swp .log .out .trs .sarif .gcov tags TAGS .gitignore "
     ".gitkeep .suppaudit.conf"},
    /* Binaries that there are many of. Others are told by their bytes. */
    {{LANGUAGE_NONE}, ".o .a .so .dwo .gcno .gcda .pyc .png .jpg .gif .pdf .gz .xz .zip"},
};

static const char template_endings[] = ".in .cmake .cmakein .meson .tmpl .template .tpl .tp .src "
                                       ".erb .jinja .jinja2 .j2 .mako .m4 .em .pump";
/* These are prose by their names, or all that lies in them is, unless an ending says otherwise. */
static const char prose_names[] = "readme news changelog changes history todo notes releasenotes "
                                  "relnotes authors license copying doc docs documentation man";

static void *index_table(void *unused G_GNUC_UNUSED)
{
    GHashTable *kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autofree char **names = g_strsplit(table[i].names, " ", -1);
        for (char **name = names; *name; name++)
            g_hash_table_insert(kinds, *name, (void *)&table[i].kind);
    }
    return kinds;
}

static FileKind kind_by_table(const char *name)
{
    static GOnce once = G_ONCE_INIT;
    GHashTable *kinds = g_once(&once, index_table, NULL);
    const FileKind *kind =
        g_hash_table_lookup(kinds, name) ?: g_hash_table_lookup(kinds, strrchr(name, '.') ?: "");
    return kind ? *kind : (FileKind){LANGUAGE_UNKNOWN};
}

/* Is one of the pieces between `separators` among the `words`, in any case? */
static bool has_piece(const char *path, const char *separators, const char *words)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (const char *at = lower; *at; at += *at != '\0') {
        Word piece = {at, strcspn(at, separators)};
        if (word_is_among(piece, words))
            return true;
        at = word_end(piece);
    }
    return false;
}

FileKind file_kind(const char *inside)
{
    const char *name = path_base(inside), *ending = strrchr(name, '.');
    /* Editors' locks and copies, and macOS's resource forks, are named after source files. */
    if (g_str_has_prefix(name, ".#") || g_str_has_prefix(name, "._") || g_str_has_suffix(name, "~"))
        return (FileKind){LANGUAGE_NONE};
    FileKind kind = kind_by_table(name);
    if (language_is_compiled(kind.language))
        return kind;
    if (ending && word_is_among(word_of(ending), template_endings)) {
        g_autofree char *made_name = g_strndup(name, (size_t)(ending - name));
        FileKind made = kind_by_table(made_name);
        if (made.language != LANGUAGE_NONE && made.language != LANGUAGE_UNKNOWN)
            return (FileKind){made.language, true, made.is_loose, made.derives_names};
    }
    if (kind.language != LANGUAGE_UNKNOWN)
        return kind;
    /* C++ headers may go without an ending, as the standard library's do. */
    if (!ending && (g_str_has_prefix(inside, "include/") || strstr(inside, "/include/")))
        return (FileKind){LANGUAGE_CXX, .is_loose = true};
    bool is_plain = !ending || strcmp(ending, ".txt") == 0 || g_ascii_isdigit(ending[1]);
    if (!is_plain || !has_piece(inside, "/.", prose_names))
        return kind;
    return ending || has_piece(name, ".", prose_names)
               ? (FileKind){LANGUAGE_NONE}
               : (FileKind){LANGUAGE_UNKNOWN, .may_be_prose = true};
}

bool path_names_code(const char *path)
{
    FileKind kind = file_kind(path);
    return language_is_witness(kind.language) && !kind_may_be_anything(kind);
}

bool path_is_auxiliary(const char *inside)
{
    return has_piece(inside, "/_-.",
                     "test tests testing testsuite unittest unittests gtest selftests mock mocks "
                     "stub stubs fake fakes shim shims compat example examples demo demos sample "
                     "samples");
}

bool path_is_vendored(const char *inside)
{
    /* Without what only parts words, so that third_party, Third-Party and _deps need no rows. */
    g_autoptr(GString) folders = g_string_new(NULL);
    for (const char *at = inside, *name = path_base(inside); at < name; at++)
        if (!strchr("-_. ", *at))
            g_string_append_c(folders, *at);
    return strcasestr(folders->str, "thirdpart") || strcasestr(folders->str, "3rdpart") ||
           has_piece(folders->str, "/",
                     "vendor vendors vendored bundled extern external externals deps dependencies "
                     "subprojects submodules sitepackages nodemodules vcpkginstalled conan2 "
                     "cmakefiles mesonprivate");
}

bool path_is_installed(const char *inside)
{
    return g_str_has_prefix(inside, "node_modules/") || strstr(inside, "/node_modules/");
}

static void *compile_record_marks(void *unused G_GNUC_UNUSED)
{
    return g_regex_new(
        /* A patch. */
        "^(\\e\\[\\d*m)?@@ -\\d[\\d,]* \\+\\d"
        /* The logs of Valgrind, the sanitizers and test runners. */
        "|(==|--)\\d+(==|--)|#\\d+ (0x[0-9a-f]+ |.*\\+0x[0-9a-f]+\\))|: runtime error: "
        "|<valgrindoutput>|<frame>|<testsuites?[ >]|<Site Build"
        /* What a compiler or an audit says, in any format, and the headers that an object needs. */
        "|\\A\\S+\\.l?o:"
        "|:\\d+:\\S* \\S*(error|warning|note):|\\bsuppaudit: |<title>Suppression audit<"
        "|\\A\\W*schema\": *\\d|\"check_name\": |\"ruleId\": |^::(error|warning|notice) ",
        G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
}

bool text_is_record(const char *text, size_t length)
{
    static GOnce once = G_ONCE_INIT;
    return g_regex_match_full(g_once(&once, compile_record_marks, NULL), text, (gssize)length, 0, 0,
                              NULL, NULL);
}
