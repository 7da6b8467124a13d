/* What valgrind.h leaves in a program: client requests, wrappers and replacements. */
#include "audit/runtime.h"
#include "audit/words.h"

#include <string.h>

const char *const valgrind_redirection_marks[] = {"_vgw", "_vgr", NULL};

/* The symbol is MARK, five digits, ZU or ZZ, and then _LIBRARY_FUNCTION; ZZ encodes the function.
 */
char *valgrind_redirected_name(const char *symbol)
{
    static const char codes[] = "acduhspADLPRSZ", decoded[] = "*:._- +@$(%)/Z";
    if (!g_str_has_prefix(symbol, "_vg") || !text_matches("^_vg[wr]\\d{5}Z[UZ]_[^_]*_.", symbol))
        return NULL;
    const char *library = strchr(symbol + 1, '_') + 1;
    bool is_encoded = library[-2] == 'Z';
    GString *name = g_string_new(NULL);
    for (const char *at = strchr(library, '_') + 1; *at; at++) {
        const char *code = is_encoded && *at == 'Z' && at[1] ? strchr(codes, at[1]) : NULL;
        g_string_append_c(name, code ? decoded[code - codes] : *at);
        at += code != NULL;
    }
    return g_string_free(name, false);
}

const uint8_t *valgrind_request_preamble(const Object *object, size_t *length)
{
    enum {
        MACHINE_386 = 3,
        MACHINE_X86_64 = 62,
        MACHINE_AARCH64 = 183
    };
    /* The first two of four rotations that come to nothing, which no compiler would emit. */
    static const uint8_t x86_64[] = {0x48, 0xc1, 0xc7, 0x03, 0x48, 0xc1, 0xc7, 0x0d};
    static const uint8_t x86[] = {0xc1, 0xc7, 0x03, 0xc1, 0xc7, 0x0d};
    static const uint8_t aarch64[] = {0x8c, 0x0d, 0xcc, 0x93, 0x8c, 0x35, 0xcc, 0x93};
    *length = object->machine == MACHINE_386 ? sizeof x86 : sizeof x86_64;
    switch (object->machine) {
    case MACHINE_386:
        return x86;
    case MACHINE_X86_64:
        return x86_64;
    case MACHINE_AARCH64:
        return aarch64;
    default:
        return NULL;
    }
}
