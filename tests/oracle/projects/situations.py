"""What happens in real projects: each situation is a little code with known and planted faults.

The code reads like a patch. A line with `-` is only in the first commit, whose runs gave the rules,
and one with `+` only in the second, which is audited. `@ NAME` goes on in another file:

    default, other   the two backends, of which a build takes one
    optional         a file that only the build with the feature has
    dependency       the library outside the checkout

The tests call `$api(0)`, which leads to the known faults, and `$api(1)` for the planted ones.
`$known`, `$known2`, `$known3` and `$planted` are statements that commit a fault of the chosen kind.
A fault is told by the size of its block: `$known_size` and so on. A rule is cut after the frame
whose name holds `$site`, or later.
"""

from dataclasses import dataclass

LEAK, OVERRUN, RACE = "leak", "overrun", "race"


@dataclass(frozen=True)
class Situation:
    name: str
    code: str
    kinds: tuple[str, ...] = (LEAK, OVERRUN, RACE)
    only_cxx: bool = False
    # No build has the known fault any more, so its rules should go.
    is_dead: bool = False
    is_repeated: bool = False
    # The rule goes on to the caller, as it must to tell the known fault from the planted one.
    names_caller: bool = False
    # Both faults are at one site, which is all that a written rule has to name.
    shares_site: bool = False
    # In a log the planted fault would look just like the known one after a move, so none shows it.
    passes_for_a_move: bool = False
    # Rules that no run prints, in the place of the real ones: (tool, frames or pattern).
    typed_rules: tuple[tuple[str, str], ...] = ()


# The commonest caller: one path to the known fault, and one to a neighbour with a new fault.
BESIDE = """
    KEEP void $other(void) { $planted }
    KEEP void $api(int rare) { if (rare) $other(); else %s; sink = 0; }
"""

OTHER_BUILDS = [
    Situation("nothing changes", "$linkage KEEP void $site(void) { $known }" + BESIDE % "$site()"),
    Situation(
        "a call in an assert",
        "$linkage KEEP int $site(void) { $known return 1; }" + BESIDE % "assert($site())",
    ),
    Situation(
        "a call under an #ifdef",
        """
        $linkage KEEP void $site(void) { $known }
        KEEP void $api(int rare) {
        #ifdef $FEATURE
            if (!rare) $site();
        #endif
            sink = 0;
        }""",
    ),
    Situation(
        "a function under an #ifdef, and a new fault under its caller",
        """
        #ifdef $FEATURE
        $linkage KEEP void $site(void) { $known }
        #endif
        KEEP void $other(void) { $planted }
        KEEP void $api(int rare) {
        #ifdef $FEATURE
            if (!rare) $site();
        #endif
            if (rare) $other();
            sink = 0;
        }""",
    ),
    Situation(
        "a call that a constant turns off",
        "$linkage KEEP void $site(void) { $known }" + BESIDE % "if (HAS_FEATURE) $site()",
    ),
    Situation(
        "a name that a macro pastes, in an optional file",
        """
        void $helper(void);
        KEEP void $api(int rare) {
        #ifdef $FEATURE
            if (!rare) $helper();
        #endif
            sink = 0;
        }
        @ optional
        KEEP void PASTE(${stem}_, ${last_word}_hook)(void) { $known }
        KEEP void $helper(void) { PASTE(${stem}_, ${last_word}_hook)(); sink = 0; }""",
    ),
    Situation(
        "a backend in another file",
        """
        KEEP void $site(void) { $known }
        @ default
        KEEP void $other(void) { $planted }
        KEEP void $api(int rare) { if (rare) $other(); sink = 0; }
        @ other
        void $site(void);
        KEEP void $api(int rare) { if (!rare) $site(); sink = 0; }""",
    ),
    Situation(
        "an overload in an optional file",
        """
        struct Peer;
        void $site(Peer *);
        KEEP void $site(int) { $planted }
        KEEP void $api(int rare) {
        #ifdef $FEATURE
            if (!rare) $site(nullptr);
        #endif
            if (rare) $site(rare);
            sink = 0;
        }
        @ optional
        struct Peer;
        KEEP void $site(Peer *) { $known }""",
        only_cxx=True,
    ),
    Situation(
        "two instances of a template",
        """
        template <int size> KEEP void $site(void) { $fault_of_size }
        KEEP void $api(int rare) {
            if (rare) $site<$planted_size>(); else if (HAS_FEATURE) $site<$known_size>();
            sink = 0;
        }""",
        only_cxx=True,
    ),
    Situation(
        "a clone",
        "static KEEP void $site(int size, int unused) { $fault_of_size }"
        + BESIDE % "$site($known_size, 0)",
    ),
    Situation(
        "a function that is inlined when optimised",
        "static inline void $site(void) { $known }" + BESIDE % "$site()",
    ),
    Situation(
        "a wrapper that ends in a jump",
        """
        KEEP void *$wrapper(size_t size) { return malloc(size); }
        KEEP void $site(void) { LOSE($wrapper($known_size)); }
        KEEP void $other(void) { LOSE($wrapper($planted_size)); }
        KEEP void $api(int rare) { if (rare) $other(); else $site(); sink = 0; }""",
        kinds=(LEAK,),
    ),
    Situation(
        "a caller that ends in a jump",
        "KEEP void $site(void) { $known }\nKEEP void $helper(void) { $site(); }"
        + BESIDE % "$helper()",
        names_caller=True,
    ),
    Situation(
        "an allocator that differs by build",
        """
        KEEP void $site(void) {
        #ifdef NDEBUG
            LOSE(malloc($known_size));
        #else
            LOSE(calloc(1, $known_size));
        #endif
        }"""
        + BESIDE % "$site()",
        kinds=(LEAK,),
    ),
]

DEPENDENCIES = [
    Situation(
        "a function that only the older dependency has",
        """
        KEEP void $api(int rare) { if (!rare) ${dep}_start_$word(); sink = 0; }
        @ dependency
        #ifdef OLDER
        void $dep_site(void) { $known }
        void ${dep}_start_$word(void) { $dep_site(); }
        #else
        void ${dep}_start_$word(void) { sink = 0; }
        #endif""",
        kinds=(LEAK,),
    ),
    Situation(
        "a dependency's static function, which may show as a pinned file",
        """
        KEEP void $api(int rare) { if (!rare) $dep_site(); sink = 0; }
        @ dependency
        static void fill_$word(void) { $known }
        void $dep_site(void) { fill_$word(); }""",
        kinds=(LEAK,),
    ),
    Situation(
        "a dependency that gained a wrapper",
        """
        KEEP void $api(int rare) { if (!rare) $dep_site(); sink = 0; }
        @ dependency
        #ifdef OLDER
        void $dep_site(void) { $known }
        #else
        void *${dep}_take_$word(size_t size) { return malloc(size); }
        void $dep_site(void) { LOSE(${dep}_take_$word($known_size)); }
        #endif""",
        kinds=(LEAK,),
    ),
    Situation(
        "a rule for a soname of long ago, and a block that the project forgets to free",
        """
        KEEP void $api(int rare) { if (rare) LOSE(${dep}_open_$word($planted_size)); sink = 0; }
        @ dependency
        void *${dep}_open_$word(size_t size) { return malloc(size); }""",
        kinds=(LEAK,),
        typed_rules=(("memcheck", "fun:malloc obj:*/lib$dep.so.1"), ("lsan", "lib$dep.so.1")),
    ),
]

NEW_FAULTS = [
    Situation(
        "two copies of a string",
        """
        KEEP void $site(void) { LOSE(strdup(TEXT($known_size))); }
        KEEP void $other(void) { LOSE(strdup(TEXT($planted_size))); }
        KEEP void $api(int rare) { if (rare) $other(); else $site(); sink = 0; }""",
        kinds=(LEAK,),
    ),
    Situation(
        "a name in Rust's v0 mangling",
        'void $site(void) __asm__("$rust_name");\nKEEP void $site(void) { $known }'
        + BESIDE % "$site()",
        kinds=(LEAK,),
    ),
    Situation(
        "a new caller of a known fault",
        """
        KEEP void $site(int size) { $fault_of_size }
        KEEP void $other(void) { $site(opaque + $planted_size); sink = 0; }
        KEEP void $api(int rare) {
            if (rare) $other(); else $site(opaque + $known_size);
            sink = 0;
        }""",
        kinds=(LEAK, OVERRUN),
        names_caller=True,
        shares_site=True,
    ),
    Situation(
        "a call under an #ifdef, and a new caller of its fault",
        """
        KEEP void $site(int size) { $fault_of_size }
        +KEEP void $other(void) { $site(opaque + $planted_size); sink = 0; }
        KEEP void $api(int rare) {
        #ifdef $FEATURE
            if (!rare) $site(opaque + $known_size);
        #endif
        +   if (rare) $other();
            sink = 0;
        }""",
        kinds=(LEAK, OVERRUN),
        names_caller=True,
        shares_site=True,
        passes_for_a_move=True,
    ),
    Situation(
        "an allocation under an #ifdef, and a new leak by another allocator",
        """
        KEEP void $site(int rare) {
        #ifdef $FEATURE
            if (!rare) LOSE(malloc($known_size));
        #endif
        +   if (rare) LOSE(calloc(1, $planted_size));
            sink = 0;
        }
        KEEP void $api(int rare) { $site(rare); sink = 0; }""",
        kinds=(LEAK,),
        shares_site=True,
        passes_for_a_move=True,
    ),
    Situation(
        "a cured leak, and a new one in a helper that returns another pointer",
        """
        +KEEP void *$wrapper(size_t size) { LOSE(malloc(size)); return (void *)&opaque; }
        -KEEP void $site(int rare) { if (!rare) LOSE(malloc($known_size)); }
        +KEEP void $site(int rare) { if (rare) LOSE($wrapper($planted_size)); }
        KEEP void $api(int rare) { $site(rare); sink = 0; }""",
        kinds=(LEAK,),
    ),
    Situation(
        "a new leak by another allocator",
        """
        KEEP void $site(int rare) {
            if (!rare) LOSE(malloc($known_size));
        +   if (rare) LOSE(calloc(1, $planted_size));
        }
        KEEP void $api(int rare) { $site(rare); sink = 0; }""",
        kinds=(LEAK,),
        shares_site=True,
    ),
    Situation(
        "a new overrun of another size",
        """
        KEEP void $site(int rare) {
            if (!rare) { $known }
        +   if (rare) blocks[$planted_size][$planted_size] = 0;
        }
        KEEP void $api(int rare) { $site(rare); sink = 0; }""",
        kinds=(OVERRUN,),
    ),
    Situation(
        "a new sibling with a longer name",
        """
        KEEP void $site(void) { $known }
        +KEEP void ${site}_$suffix(void) { $planted }
        KEEP void $api(int rare) {
            if (!rare) $site();
        +   if (rare) ${site}_$suffix();
            sink = 0;
        }""",
    ),
    Situation(
        "a cured fault, and a new one in a helper",
        """
        +KEEP void $other(void) { $planted }
        -KEEP void $site(int rare) { if (!rare) { $known } }
        +KEEP void $site(int rare) { if (rare) $other(); sink = 0; }
        KEEP void $api(int rare) { $site(rare); sink = 0; }""",
        passes_for_a_move=True,
    ),
    Situation(
        "a removed function whose sibling was always there",
        """
        -KEEP void $site(void) { $known }
        -KEEP void ${site}_$suffix(void) { sink = 0; }
        +KEEP void ${site}_$suffix(void) { $planted }
        KEEP void $api(int rare) {
        -   if (!rare) $site();
            if (rare) ${site}_$suffix();
            sink = 0;
        }""",
        passes_for_a_move=True,
    ),
]

TO_MEND = [
    Situation(
        "a rename to the next version",
        """
        -KEEP void $site(void) { $known }
        +KEEP void ${site}_$version(void) { $known }
        KEEP void $other(void) { $planted }
        -KEEP void $api(int rare) { if (rare) $other(); else $site(); sink = 0; }
        +KEEP void $api(int rare) { if (rare) $other(); else ${site}_$version(); sink = 0; }""",
    ),
    Situation(
        "a family with a new prefix",
        """
        -KEEP void ${former}_${site}_begin(void) { $known }
        -KEEP void ${former}_${site}_step(void) { $known2 }
        -KEEP void ${former}_${site}_end(void) { $known3 }
        +KEEP void ${latter}_${site}_begin(void) { $known }
        +KEEP void ${latter}_${site}_step(void) { $known2 }
        +KEEP void ${latter}_${site}_end(void) { $known3 }
        +KEEP void ${latter}_${site}_retry(void) { $planted }
        KEEP void $api(int rare) {
        -   if (!rare) ${former}_${site}_begin(), ${former}_${site}_step(), ${former}_${site}_end();
        +   if (!rare) ${latter}_${site}_begin(), ${latter}_${site}_step(), ${latter}_${site}_end();
        +   if (rare) ${latter}_${site}_retry();
            sink = 0;
        }""",
    ),
    Situation(
        "an allocation that moved into a wrapper",
        """
        +KEEP void *$wrapper(size_t size) { void *p = malloc(size); if (!p) abort(); return p; }
        -KEEP void $site(void) { LOSE(malloc($known_size)); }
        +KEEP void $site(void) { LOSE($wrapper($known_size)); }
        KEEP void $api(int rare) {
            if (!rare) $site();
        +   if (rare) LOSE($wrapper($planted_size));
            sink = 0;
        }""",
        kinds=(LEAK,),
    ),
    Situation(
        "a wrapper that was taken out",
        """
        -KEEP void *$wrapper(size_t size) { void *p = malloc(size); if (!p) abort(); return p; }
        -KEEP void $site(void) { LOSE($wrapper($known_size)); }
        +KEEP void $site(void) { LOSE(malloc($known_size)); }"""
        + BESIDE % "$site()",
        kinds=(LEAK,),
    ),
    Situation(
        "a new parameter",
        """
        -KEEP void $site(int count) { $known }
        +KEEP void $site(int count, long flags = 0) { $known }"""
        + BESIDE % "$site(opaque)",
        only_cxx=True,
    ),
    Situation(
        "a removed function",
        """
        -KEEP void $site(void) { $known }
        -KEEP void $api(int rare) { if (!rare) $site(); sink = 0; }
        +KEEP void $api(int rare) { sink = 0; }""",
        is_dead=True,
    ),
    Situation(
        "a rule that was pasted twice",
        "KEEP void $site(void) { $known }" + BESIDE % "$site()",
        is_repeated=True,
    ),
]

# Its leaks are in different tests, and a log without the rule shows only one of them.
TOO_BROAD = Situation(
    "a rule for a whole allocator",
    """
    KEEP void $api(int rare) {
        if (rare) return;
        if (is_logged_test) $dep_site(); else ${dep}_start_$word();
        sink = 0;
    }
    @ dependency
    void $dep_site(void) { LOSE(realloc(malloc(1), $known_size)); }
    void ${dep}_start_$word(void) { LOSE(realloc(malloc(1), $known2_size)); }""",
    kinds=(LEAK,),
    typed_rules=(("memcheck", "fun:realloc"), ("lsan", "realloc")),
)

SITUATIONS = OTHER_BUILDS + DEPENDENCIES + NEW_FAULTS + TO_MEND
