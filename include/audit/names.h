/*
 * A function's name in C, C++, Fortran or Rust, mangled or shown: its parts, its family, and how it
 * stands to another name.
 */
#pragma once

#include "audit/c_text.h"
#include "audit/pattern.h"

enum {
    LONGEST_STEM = 255,
    FAMILY_KEY_SIZE = LONGEST_STEM + sizeof "::",
    MOST_WORDS = 24,
    MOST_NAME_PARTS = 24,
    LEAST_NAME_LIKENESS = 45, /* of a near name: with less, most of it is another name */
};

/* ---- The parsed name ---- */

typedef enum {
    PART_WORD,
    PART_ANONYMOUS,  /* a namespace */
    PART_DESTRUCTOR, /* its word is the class */
    PART_OPERATOR,
    PART_UNNAMED, /* a lambda, a closure or a type */

    /* Only of a name that was read as it is mangled. */
    PART_CODE, /* of a constructor, a destructor or an operator */
    PART_WILDCARD,
    PART_FRAGMENT, /* letters that follow a wildcard */
} PartKind;

/* A scope, or the function itself. */
typedef struct {
    PartKind kind;
    bool is_cut; /* it is shorter than its mangled length says */
    Word word;   /* may hold wildcards */
    Word abi_tag, arguments;
} NamePart;

/* Its Words point into the text that was read, or into `shown`. Any may be empty. */
typedef struct {
    Word prefix;      /* a return type; or what marks a thunk, a table or a local name */
    Word parameters;  /* with a "const" or "&" after them */
    Word hash;        /* of Rust's legacy mangling, with its 'h' */
    const char *rest; /* what was not read, such as all that is local to a function */
    unsigned count;   /* of the parts */
    bool is_mangled;
    bool is_closed;   /* the last part is known to be the last */
    bool is_internal; /* static, or in an anonymous namespace */
    bool is_standard; /* in std */
    bool is_template; /* or a member of one */

    /* From here on, only name_parse() fills in all but the parts. */
    Word base, clone, version; /* of the text: f, .part.0 and @@V1 */
    char *shown;               /* the base, demangled; NULL if it cannot be. Owned */
    bool is_operator;          /* of a class or a namespace, and `qualified` holds it whole */
    bool is_special;           /* a constructor or destructor, whose word is its class */

    NamePart parts[MOST_NAME_PARTS]; /* the outermost scope first */

    /* Ns::Box<*::get of `int Ns::Box<T>::get(int) const`: a star stands for what may vary. */
    char qualified[LONGEST_STEM + 1];
    char word[LONGEST_STEM + 1]; /* get; empty for an operator, and if the name cannot be read */
} ParsedName;

/* Of a symbol or of a name as a log shows it. It demangles, and `text` must outlive the name. */
ParsedName name_parse(const char *text);
void name_clear(ParsedName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ParsedName, name_clear)

/*
 * These read a symbol or a pattern as it stands, and allocate nothing. A mangled one may lack its
 * start, and is read only up to its first template arguments.
 */
void name_scan_shown(const char *text, ParsedName *name);
void name_scan_mangled(const char *text, ParsedName *name);

typedef struct {
    Word module, procedure; /* the module may be empty */
    bool is_exact;          /* no C function is named so, and the two are all of the name */
} FortranName;

/* Reads a symbol or a glob as gfortran's, Intel's or Flang's. False if it cannot be any. */
bool name_split_fortran(const char *text, FortranName *name);

/* Where a compiler's suffix such as .part.4 or .cold begins; NULL if there is none. */
const char *name_clone_suffix(const char *name);

/* Where the 16 digits of a Rust symbol's hash begin; NULL if there are none. */
const char *name_rust_hash(const char *name);

/* The length of a symbol without the suffix of a clone or a version. */
size_t symbol_base_length(const char *symbol);

/* ---- How one name stands to another ---- */

typedef enum {
    NAMES_OTHER,
    NAMES_SIBLING,   /* another function, which is named after this one */
    NAMES_OVERLOAD,  /* or another instance; or one of the names says too little to tell */
    NAMES_RESPELLED, /* the same function, unless the program has both */
    NAMES_SAME,      /* though one may be mangled and the other shown */
} NameRelationKind;

typedef enum {
    DIFFERS_IN_CLONE = 1 << 0,
    DIFFERS_IN_VERSION = 1 << 1, /* of the symbol */
    DIFFERS_IN_ABI_TAG = 1 << 2,
    DIFFERS_IN_MANGLING = 1 << 3,  /* C1 and C2, linkage, a crate's hash, the Fortran compiler */
    DIFFERS_IN_CASE = 1 << 4,      /* or in the underscores between its words */
    DIFFERS_BY_SLIP = 1 << 5,      /* two letters swapped, or a letter doubled */
    DIFFERS_BY_SUCCESSOR = 1 << 6, /* f2, f_v2, f_ex */

    /* Each makes an overload. */
    DIFFERS_IN_PARAMETERS = 1 << 7,
    DIFFERS_IN_ARGUMENTS = 1 << 8,
    DIFFERS_IN_HASH = 1 << 9,         /* another build, or another instance of a generic function */
    DIFFERS_BY_ADDED_SCOPE = 1 << 10, /* the old name is shown without it, as inlined calls are */
    DIFFERS_BY_DROPPED_SCOPE = 1 << 11,

    /* This makes a sibling: f_locked, f_async, __f, loader for load. */
    DIFFERS_BY_QUALIFIER = 1 << 12,
} NameDifference;

typedef struct {
    NameRelationKind kind; /* that the gravest difference makes */
    unsigned differences;  /* NameDifference bits; none for NAMES_OTHER */
} NameRelation;

/* It is not symmetric: f_v2 succeeds f. A name with a wildcard is akin only to its own text. */
NameRelation name_relation(const ParsedName *old, const ParsedName *new);
NameRelation names_relate(const char *old, const char *new);

/* Are they one C++ function, but for its standard library's ABI and the widths of size_t and
 * int64_t? */
bool names_differ_by_abi(const char *old, const char *new);

/* Do they differ in nothing but their clones and versions? This parses neither. */
bool symbols_share_base(const char *a, const char *b);

/* Are they related, in one scope and build of it, so that a reader would take one for the other? */
bool names_are_alike(const char *old, const char *new);

/* A stem, and the end of it that follows its family. */
typedef struct {
    const char *stem, *tail;
} FamilyName;

typedef struct {
    bool is_near;      /* a reader who misses the old one would want to see the new */
    bool is_alike;     /* names_are_alike() */
    unsigned likeness; /* of their tails */
} Nearness;

/* Of two names of one family. It is cheap where they are not near. */
Nearness name_nearness(FamilyName old, FamilyName new);

/* The family of a symbol or a stem, as that spells it; "" for none. The caller frees. */
char *name_family(const char *symbol);

/* Are half of their letters the same, as in orte and prte, or mlx4 and mlx5? */
bool families_are_alike(const char *a, const char *b);

/*
 * In percent, how much of the longer name is left when the one differing stretch is taken out.
 * After that stretch only whole words count, since `unlock` is no new name for `lock`.
 */
unsigned name_likeness(const char *a, const char *b);

/*
 * Of two stems, the words that were dropped or replaced, as "pool>arena"; NULL if that makes it
 * another operation, as open>close does, or leaves only the family. The caller frees.
 */
char *name_change(const char *old, const char *new);

/* Its words in lower case, each between underscores: "_pool_grow_". The caller frees. */
char *name_in_words(const char *stem);

/* Do two of `names`, a set of name_in_words(), differ by just that name_change()? */
bool change_parts_two_of(const char *change, GHashTable *names);

/* ---- Its words, which tell where it belongs. No demangler is needed. ---- */

typedef struct {
    /* The qualified name alone: opal_dss_pack, ns::Pool::grow. Empty if there is none to be had. */
    char stem[LONGEST_STEM + 1];
    size_t length;

    /* Parted by "::", '_' and changes of case. A scope counts as one word. */
    Extent words[MOST_WORDS];
    unsigned word_count;

    bool is_scoped;
    bool is_generic;  /* of the standard library, or a template: any program may hold it */
    bool is_internal; /* static, or in an anonymous namespace */
    bool has_code;    /* its last word is a PART_CODE, as in Pool::C */
    bool is_open;     /* a pattern that may go on, as opal_* and Kokkos:: do */
} NameShape;

void name_shape_of_symbol(const char *symbol, NameShape *shape);
void name_shape_of_pattern(Pattern pattern, NameShape *shape);

/* drain, of tide::Pool::drain. */
const char *name_last_word(const char *name);

/* The stem, without the code of a constructor, destructor or operator. The caller frees. */
char *name_for_reader(const NameShape *shape);

/* The words of a stem, in lower case. The caller frees. */
char **name_words(const char *stem);

/* How much of the stem is the family (opal, ns) and the sub-family (opal_dss); 0 if it has none. */
size_t name_family_length(const NameShape *shape);
size_t name_subfamily_length(const NameShape *shape);

/* The first `length` bytes, without leading underscores. `key` fits any stem. */
void name_key(const NameShape *shape, size_t length, char key[static LONGEST_STEM + 1]);
/* The same, with "::" after scopes, since ns::f is no kin of ns_f. False if `length` is 0. */
bool name_family_key(const NameShape *shape, size_t length, char key[static FAMILY_KEY_SIZE]);

/* Is the family a word that any project may use, or a prefix that many libraries share? */
bool name_has_common_family(const NameShape *shape);

/*
 * How much of the stem tells its library: the family, or more where a suite shares that, as in
 * gst_audio. 0 if it begins with a word that any project may use.
 */
size_t name_library_length(const NameShape *shape);

/* How many of its words, from word `first` on, are not such words. */
unsigned name_count_rare_words(const NameShape *shape, unsigned first);

/* Would another project be unlikely to use the same words, from word `first` on? */
bool name_is_distinctive(const NameShape *shape, unsigned first);

/* ---- Names in patterns. The caller frees each result. ---- */

/* Without a sanitizer's '^' and '$'. */
char *pattern_without_anchors(const char *pattern);

/* Does the pattern match longer names too, at its start or at its end? */
bool pattern_is_open(Pattern pattern, bool at_end);

/* For the function of a mangled symbol, whatever its parameters; and of a pattern in any spelling.
 */
char *glob_for_any_signature(const char *symbol);
char *pattern_for_any_signature(const char *pattern);

/* Spells `new` for `old`, of which the pattern has the end, `written`. NULL if it cannot. */
char *pattern_with_new_name(const char *pattern, const char *written, const char *old,
                            const char *new);

/* ---- The names of files. A `path` may be a pattern for one. ---- */

/* Does it end as the name of a source file does? */
bool name_is_source_file(const char *name);

/* Its last component, without the anchor or the stars before that. */
const char *pattern_file_name(const char *path);

/* libfoo of /lib/libfoo-1.2.so.3; NULL if wildcards make that unclear. The caller frees. */
char *library_stem(const char *path);

/* 1.2 of the same; empty if there is none. */
Word library_release(const char *path);

/* 3 of the same, up to any wildcard; empty if there is none. */
Word library_version(const char *path);

/* Is `start` the first numbers of `version`, as 1.2 is of 1.2.3? An empty one is. */
bool version_begins(Word start, Word version);

/* Does a pattern for this library name the file's soname, or leave the version open? */
bool sonames_agree(const char *pattern, const char *file);

/* Does it name more of a version than the soname has, so that the next release will not match? */
bool library_is_pinned(const char *pattern);

/* Its first word in lower case, without "lib": foo of libFoo-core.so.1. The caller frees. */
char *library_first_word(const char *path);

typedef enum {
    LIBRARY_UNRELATED,
    LIBRARY_OF_SUITE,  /* libgasnet-smp, to gasnet_init */
    LIBRARY_OF_FAMILY, /* libgasnet and libgasnet2 */
} LibraryKinship;

/* Is the library named after the name's family? */
LibraryKinship library_kinship(const char *path, const NameShape *name);

/* foo of libfoo. */
const char *library_without_lib(const char *name);
