#include "sieve_vector.h"

#include <string.h>

enum {
    BUCKETS = 8,
    LANES = 32,
    WIDE_LANES = 64,
};

/* The higher, the more often the bytes occur in symbol names. */
static size_t commonness(const char *window)
{
    static const char rare_to_common[] = "hgfbSIpmudcNEl_sroniate";
    size_t sum = 0;
    for (size_t i = 0; i < VECTOR_WINDOW; i++) {
        const char *place = strchr(rare_to_common, window[i]);
        sum += place ? (size_t)(place - rare_to_common) + 1 : 0;
    }
    return sum;
}

void vector_set_add(VectorSet *set, SieveToken *token)
{
    const char *text = token->text;
    for (unsigned at = 1; at + VECTOR_WINDOW <= token->length; at++)
        if (commonness(text + at) < commonness(text + token->window))
            token->window = at;
    uint8_t bit = (uint8_t)(1U << set->count % BUCKETS);
    for (size_t i = 0; i < VECTOR_WINDOW; i++) {
        bool takes_any = i >= token->length;
        uint8_t byte = takes_any ? 0 : (uint8_t)text[token->window + i];
        for (unsigned half = 0; half < VECTOR_HALVES; half++) {
            set->low[i][half] |= takes_any || half == byte % VECTOR_HALVES ? bit : 0;
            set->high[i][half] |= takes_any || half == byte / VECTOR_HALVES ? bit : 0;
        }
        for (unsigned value = 0; value < VECTOR_BYTES; value++)
            set->whole[i][value] |= takes_any || value == byte % VECTOR_BYTES ? bit : 0;
    }
    set->tokens[set->count++] = token;
}

#ifdef __x86_64__
#include <immintrin.h>

bool vector_set_is_supported(void)
{
    return __builtin_cpu_supports("avx2");
}

/* `lanes` has a bit for each position from `first` on that has buckets in `by_lane`. */
static bool try_lanes(const VectorSet *set, uint64_t lanes, const uint8_t *by_lane, size_t first,
                      const TokenScan *scan)
{
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctzll(lanes);
        for (unsigned buckets = by_lane[lane]; buckets; buckets &= buckets - 1)
            for (unsigned i = (unsigned)__builtin_ctz(buckets); i < set->count; i += BUCKETS)
                if (!scan_try_token(scan, set->tokens[i], first + lane, set->tokens[i]->window))
                    return false;
    }
    return true;
}

/* NOLINTBEGIN(portability-simd-intrinsics): other machines use the sieve's own tiers. */

/* The positions before `end`, a multiple of WIDE_LANES that leaves room for a window. */
__attribute__((target("avx512bw,avx512vbmi"))) static bool
scan_wide(const VectorSet *set, const TokenScan *scan, size_t end)
{
    const char *text = scan->text;
    __m512i tables[VECTOR_WINDOW][2];
    memcpy(tables, set->whole, sizeof tables);
    for (size_t at = 0; at < end; at += WIDE_LANES) {
        __m512i buckets = _mm512_set1_epi8(-1);
#pragma GCC unroll 4
        for (size_t i = 0; i < VECTOR_WINDOW; i++)
            buckets &= _mm512_permutex2var_epi8(tables[i][0], _mm512_loadu_si512(text + at + i),
                                                tables[i][1]);
        uint64_t lanes = _mm512_test_epi8_mask(buckets, buckets);
        if (G_LIKELY(!lanes))
            continue;
        uint8_t by_lane[WIDE_LANES];
        _mm512_storeu_si512(by_lane, buckets);
        if (!try_lanes(set, lanes, by_lane, at, scan))
            return false;
    }
    return true;
}

__attribute__((target("avx2"))) static bool scan_from(const VectorSet *set, const TokenScan *scan,
                                                      size_t start)
{
    const char *text = scan->text;
    const size_t length = scan->length;
    const __m256i half = _mm256_set1_epi8(VECTOR_HALVES - 1);
    __m256i low[VECTOR_WINDOW], high[VECTOR_WINDOW];
    for (size_t i = 0; i < VECTOR_WINDOW; i++) {
        low[i] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)set->low[i]));
        high[i] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)set->high[i]));
    }
    char tail[LANES + VECTOR_WINDOW];
    for (size_t at = start; at < length; at += LANES) {
        const char *block = text + at;
        if (G_UNLIKELY(length - at < sizeof tail))
            block = memcpy(memset(tail, 0, sizeof tail), block, length - at);
        __m256i buckets = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
        for (size_t i = 0; i < VECTOR_WINDOW; i++) {
            __m256i bytes = _mm256_loadu_si256((const void *)(block + i));
            buckets &= _mm256_shuffle_epi8(low[i], bytes & half) &
                       _mm256_shuffle_epi8(high[i], _mm256_srli_epi16(bytes, 4) & half);
        }
        uint32_t lanes =
            ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(buckets, _mm256_setzero_si256()));
        if (G_LIKELY(!lanes))
            continue;
        uint8_t by_lane[LANES];
        _mm256_storeu_si256((void *)by_lane, buckets);
        if (!try_lanes(set, lanes, by_lane, at, scan))
            return false;
    }
    return true;
}
/* NOLINTEND(portability-simd-intrinsics) */

bool vector_set_scan(const VectorSet *set, const TokenScan *scan)
{
    bool is_wide =
        scan->length >= WIDE_LANES + VECTOR_WINDOW && __builtin_cpu_supports("avx512vbmi");
    size_t end = is_wide ? (scan->length - VECTOR_WINDOW) / WIDE_LANES * WIDE_LANES : 0;
    return (!is_wide || scan_wide(set, scan, end)) && scan_from(set, scan, end);
}

#else

bool vector_set_is_supported(void)
{
    return false;
}

bool vector_set_scan(const VectorSet *set G_GNUC_UNUSED, const TokenScan *scan G_GNUC_UNUSED)
{
    g_assert_not_reached();
}

#endif
