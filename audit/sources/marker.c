#include "marker.h"

#include "audit/names.h"
#include "symtab/sieve.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    FILTER_BITS = 17,
    OPENING_BITS = 16,
    OPENING_BYTES = 3,
    COUNTED_BITS = 5, /* of an opening's later bytes, so that "any byte" is few cases */
    BLOCK = 64,       /* bytes that are classified at once */
    CHUNK = 4096,
};

/* What the filter says of a word's head: its first byte, and the small letters and digits after. */
enum {
    HEAD_ANY = 1 << 0,
    HEAD_ARGUMENT = 1 << 1,
    HEAD_GOES_ON = 1 << 2,   /* it depends on the two bytes that follow */
    HEAD_WITH_NEXT = 1 << 3, /* said of a head with those two */
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

struct Marker {
    uint8_t openings[1 << OPENING_BITS]; /* may a word that matters begin with these three bytes? */
    uint8_t heads[1 << FILTER_BITS];
    uint8_t least_first; /* of those words' first bytes; it often rules out numbers and macros */
    Sieve *tokens, *starts;
    Sieve *leads; /* each word that the two tables are for holds one of these */
};

Marker *marker_new(void)
{
    Marker *marker = g_new0(Marker, 1);
    marker->least_first = '_';
    marker->tokens = sieve_new();
    marker->starts = sieve_new();
    marker->leads = sieve_new();
    return marker;
}

void marker_free(Marker *marker)
{
    sieve_free(marker->tokens);
    sieve_free(marker->starts);
    sieve_free(marker->leads);
    g_free(marker);
}

static inline uint64_t load(const char *at)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return GUINT64_FROM_LE(bytes);
}

static inline unsigned first_two(const char *at)
{
    return (uint16_t)load(at);
}

static inline size_t opening_slot(const char *at)
{
    const uint32_t low = (1U << COUNTED_BITS) - 1, counted = low << 16 | low << 8 | UINT8_MAX;
    return ((uint32_t)load(at) & counted) * UINT32_C(0x9e3779b1) >> (32 - OPENING_BITS);
}

/* The top bit of each byte that lies in the range; ASCII alone can. */
static inline uint64_t bytes_within(uint64_t bytes, char low, char high)
{
    uint64_t ascii = bytes & EACH_BYTE(0x7f);
    return (ascii + EACH_BYTE(0x80 - low)) & ~(ascii + EACH_BYTE(0x7f - high)) & ~bytes &
           EACH_BYTE(0x80);
}

/* Of the head, as far as eight bytes hold it. */
static inline unsigned head_length(uint64_t bytes)
{
    uint64_t others =
        ~(bytes_within(bytes, 'a', 'z') | bytes_within(bytes, '0', '9') | 0x80) & EACH_BYTE(0x80);
    return others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
}

static inline uint64_t head_hash(uint64_t bytes, unsigned length)
{
    return (bytes & (~UINT64_C(0) >> (64 - 8 * length))) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline size_t slot_of(uint64_t hash)
{
    return (size_t)(hash >> (64 - FILTER_BITS));
}

static inline size_t slot_with_next(uint64_t hash, const char *next)
{
    return slot_of((hash + first_two(next)) * UINT64_C(0xff51afd7ed558ccd));
}

/* Past the end of `word` any byte may follow. */
static void add_opening(Marker *marker, const char *word)
{
    const size_t known = MIN(strlen(word), OPENING_BYTES);
    for (unsigned rest = 0; rest < 1U << COUNTED_BITS * (OPENING_BYTES - known); rest++) {
        char opening[sizeof(uint64_t)] = {0, (char)(rest >> COUNTED_BITS), (char)rest};
        for (size_t i = 0; i < known; i++)
            opening[i] = word[i];
        marker->openings[opening_slot(opening)] = 1;
    }
}

/* `alone` is what to say of a start that is no more than a head. */
static void add_start(Marker *marker, const char *start, uint8_t alone)
{
    char padded[3 * sizeof(uint64_t)] = {0};
    start += strspn(start, "_");
    g_strlcpy(padded, start, sizeof padded);
    if (!*padded)
        return;
    sieve_add(marker->leads, start, NULL);
    const char underscored[] = {'_', '_', '_', padded[0], padded[1], '\0'};
    marker->least_first = MIN(marker->least_first, (uint8_t)*padded);
    add_opening(marker, padded);
    for (size_t i = 0; i < OPENING_BYTES; i++)
        add_opening(marker, underscored + i);
    unsigned length = head_length(load(padded));
    uint64_t hash = head_hash(load(padded), length);
    bool goes_on = padded[length] && padded[length + 1];
    marker->heads[slot_of(hash)] |= goes_on ? HEAD_GOES_ON : padded[length] ? HEAD_ANY : alone;
    marker->heads[slot_with_next(hash, padded + length)] |= goes_on ? HEAD_WITH_NEXT : 0;
}

void marker_add_start(Marker *marker, const char *start)
{
    add_start(marker, start, HEAD_ANY);
    if (strlen(start) >= SIEVE_SHORTEST_TOKEN)
        sieve_add(marker->starts, start, NULL);
}

void marker_add_argument(Marker *marker, const char *word)
{
    add_start(marker, word, HEAD_ARGUMENT);
}

void marker_add_token(Marker *marker, const char *token)
{
    sieve_add(marker->tokens, token, NULL);
}

void marker_seal(Marker *marker)
{
    sieve_seal(marker->tokens);
    sieve_seal(marker->starts);
    g_autoptr(Sieve) all_leads = marker->leads;
    sieve_seal(all_leads);
    marker->leads = sieve_union((const Sieve *[]){all_leads, NULL});
}

bool marker_is_empty(const Marker *marker)
{
    return sieve_is_empty(marker->leads) && sieve_is_empty(marker->tokens);
}

typedef uint8_t ByteVector __attribute__((vector_size(16)));

/* A bit for each byte that is set. */
static inline uint64_t bits_of(ByteVector flags)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)flags);
#else
    flags &= 1;
    /* The product gathers the lowest bits of eight bytes in its top one. */
    const uint64_t gather = UINT64_C(0x0102040810204080);
    return load((const char *)&flags) * gather >> 56 |
           load((const char *)&flags + 8) * gather >> 56 << 8;
#endif
}

/* A bit for each byte of a block. */
typedef struct {
    uint64_t in_word, may_be_first;
} BlockBits;

static inline BlockBits classify(const char *block, uint8_t least_first)
{
    BlockBits bits = {0};
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK; at += sizeof(ByteVector)) {
        ByteVector bytes;
        memcpy(&bytes, block + at, sizeof bytes);
        ByteVector letters = (bytes | 0x20) - 'a', digits = bytes - '0';
        bits.in_word |=
            bits_of((ByteVector)((letters <= 'z' - 'a') | (digits <= 9) | (bytes == '_'))) << at;
        bits.may_be_first |= bits_of((ByteVector)(bytes >= least_first)) << at;
    }
    return bits;
}

static inline bool head_matters(const Marker *marker, const char *word)
{
    const char *at = word;
    while (*at == '_')
        at++;
    unsigned length = head_length(load(at));
    uint64_t hash = head_hash(load(at), length);
    uint8_t says = marker->heads[slot_of(hash)];
    if (!says)
        return false;
    return (says & HEAD_ANY) ||
           ((says & HEAD_GOES_ON) &&
            (marker->heads[slot_with_next(hash, at + length)] & HEAD_WITH_NEXT)) ||
           ((says & HEAD_ARGUMENT) && !c_is_word_byte(at[length + (at[length] == '_')]) &&
            (word[-1] == '(' || strchr(")_\r\n", at[length]))) ||
           ((says & HEAD_ARGUMENT) && length == sizeof(uint64_t));
}

/* In two steps, of which the first takes no branch that depends on a word. */
static void mark_starts(const Marker *marker, const Marks *marks)
{
    const char *text = marks->text;
    const size_t length = marks->length;
    G_STATIC_ASSERT(SOURCE_PADDING >= BLOCK + 2 * sizeof(uint64_t));
    uint64_t carry = 0;
    uint16_t candidates[CHUNK / 2 + 1] = {0};
    for (size_t chunk = 0; chunk < length; chunk += CHUNK) {
        unsigned count = 0;
        for (size_t block = 0; block < CHUNK && chunk + block < length; block += BLOCK) {
            const char *at = text + chunk + block;
            BlockBits bits = classify(at, marker->least_first);
            uint64_t starts = bits.in_word & ~(bits.in_word << 1 | carry) & bits.may_be_first;
            for (; starts; starts &= starts - 1) {
                unsigned start = (unsigned)__builtin_ctzll(starts);
                candidates[count] = (uint16_t)(block + start);
                count += marker->openings[opening_slot(at + start)];
            }
            carry = bits.in_word >> 63;
        }
        for (unsigned i = 0; i < count; i++) {
            const char *start = text + chunk + candidates[i];
            if (head_matters(marker, start))
                marks_set(marks, start, true);
        }
    }
}

typedef struct {
    const Marks *marks;
    const Marker *filter; /* whose tables must pass the word too; may be NULL */
} Marking;

static bool mark_word_around(size_t offset, void *data)
{
    const Marking *marking = data;
    const char *start = marking->marks->text + offset;
    for (int left = LONGEST_STEM; left > 0 && c_is_word_byte(start[-1]); left--)
        start--;
    if (!c_is_word_byte(start[-1]) && (!marking->filter || head_matters(marking->filter, start)))
        marks_set(marking->marks, start, true);
    return true;
}

static void mark_holders(const Sieve *sieve, const Marks *marks, const Marker *filter)
{
    sieve_scan(sieve, marks->text, marks->length, mark_word_around, &(Marking){marks, filter});
}

Marks marker_mark(const Marker *marker, const SourceText *source, bool has_holes)
{
    Marks marks = marks_new(source);
    if (sieve_is_one_pass(marker->leads))
        mark_holders(marker->leads, &marks, marker);
    else
        mark_starts(marker, &marks);
    mark_holders(marker->tokens, &marks, NULL);
    if (has_holes)
        mark_holders(marker->starts, &marks, NULL);
    return marks;
}
