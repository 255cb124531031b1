/* Casts between float and the 16-bit floats with AVX2 and F16C, if the processor that runs us has them. */
#include "ir/bulk_cast_vector.h"

#if defined(__x86_64__) && defined(__GNUC__)

#include <immintrin.h>
#include <math.h>

#define VECTORISED __attribute__((target("avx2,f16c")))

enum {
    LANES = 8
};

/* F16C came before AVX2, and not every compiler can ask for it by name. */
static bool has_vectors(void)
{
    return __builtin_cpu_supports("avx2");
}

/* 0 for NaN and infinity. */
VECTORISED static inline __m256 finite_magnitudes(__m256 numbers)
{
    __m256 magnitudes = _mm256_andnot_ps(_mm256_set1_ps(-0.0F), numbers);
    return _mm256_and_ps(magnitudes, _mm256_cmp_ps(magnitudes, _mm256_set1_ps(INFINITY), _CMP_LT_OQ));
}

VECTORISED static inline __m256 load_clamped(const float *in, __m256 limit)
{
    __m256 numbers = _mm256_loadu_ps(in);
    __m256 signed_limit = _mm256_or_ps(limit, _mm256_and_ps(numbers, _mm256_set1_ps(-0.0F)));
    return _mm256_blendv_ps(numbers, signed_limit, _mm256_cmp_ps(finite_magnitudes(numbers), limit, _CMP_GT_OQ));
}

VECTORISED static void float_to_float16(__m128i *out, const float *in, size_t vectors, float limit)
{
    for (size_t i = 0; i < vectors; i++) {
        __m256 numbers = load_clamped(in + i * LANES, _mm256_set1_ps(limit));
        _mm_storeu_si128(out + i, _mm256_cvtps_ph(numbers, _MM_FROUND_TO_NEAREST_INT));
    }
}

VECTORISED static void float_to_bfloat16(__m128i *out, const float *in, size_t vectors, float limit)
{
    for (size_t i = 0; i < vectors; i++) {
        __m256 numbers = load_clamped(in + i * LANES, _mm256_set1_ps(limit));
        __m256i bits = _mm256_castps_si256(numbers);
        __m256i odd = _mm256_and_si256(_mm256_srli_epi32(bits, 16), _mm256_set1_epi32(1));
        __m256i rounded = _mm256_add_epi32(bits, _mm256_add_epi32(odd, _mm256_set1_epi32(0x7fff)));
        __m256i quiet = _mm256_or_si256(bits, _mm256_set1_epi32(0x400000));
        __m256i is_nan = _mm256_castps_si256(_mm256_cmp_ps(numbers, numbers, _CMP_UNORD_Q));
        __m256i upper = _mm256_srli_epi32(_mm256_blendv_epi8(rounded, quiet, is_nan), 16);
        _mm_storeu_si128(out + i, _mm_packus_epi32(_mm256_castsi256_si128(upper), _mm256_extracti128_si256(upper, 1)));
    }
}

VECTORISED static void float16_to_float(float *out, const __m128i *in, size_t vectors)
{
    for (size_t i = 0; i < vectors; i++) {
        _mm256_storeu_ps(out + i * LANES, _mm256_cvtph_ps(_mm_loadu_si128(in + i)));
    }
}

VECTORISED static void bfloat16_to_float(float *out, const __m128i *in, size_t vectors)
{
    for (size_t i = 0; i < vectors; i++) {
        __m256i bits = _mm256_slli_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128(in + i)), 16);
        _mm256_storeu_ps(out + i * LANES, _mm256_castsi256_ps(bits));
    }
}

VECTORISED static float largest_magnitude(const float *in, size_t vectors)
{
    __m256 largest = _mm256_setzero_ps();
    for (size_t i = 0; i < vectors; i++) {
        largest = _mm256_max_ps(largest, finite_magnitudes(_mm256_loadu_ps(in + i * LANES)));
    }
    float lanes[LANES];
    _mm256_storeu_ps(lanes, largest);
    for (size_t i = 1; i < LANES; i++) {
        lanes[0] = fmaxf(lanes[0], lanes[i]);
    }
    return lanes[0];
}

size_t orw_vector_cast(void *out, const void *in, size_t count, orw_cast cast)
{
    size_t vectors = count / LANES;
    float limit = cast.limit > 0 ? (float)cast.limit : INFINITY;
    bool widens = cast.to == ORW_FLOAT && cast.limit == 0;
    if (!has_vectors()) {
        return 0;
    }
    if (cast.from == ORW_FLOAT && cast.to == ORW_FLOAT16) {
        float_to_float16(out, in, vectors, limit);
    } else if (cast.from == ORW_FLOAT && cast.to == ORW_BFLOAT16) {
        float_to_bfloat16(out, in, vectors, limit);
    } else if (widens && cast.from == ORW_FLOAT16) {
        float16_to_float(out, in, vectors);
    } else if (widens && cast.from == ORW_BFLOAT16) {
        bfloat16_to_float(out, in, vectors);
    } else {
        return 0;
    }
    return vectors * LANES;
}

size_t orw_vector_magnitude(float *out, const float *in, size_t count)
{
    if (!has_vectors()) {
        return 0;
    }
    *out = largest_magnitude(in, count / LANES);
    return count - count % LANES;
}

#else

size_t orw_vector_cast(void *out, const void *in, size_t count, orw_cast cast)
{
    (void)out, (void)in, (void)count, (void)cast;
    return 0;
}

size_t orw_vector_magnitude(float *out, const float *in, size_t count)
{
    (void)out, (void)in, (void)count;
    return 0;
}

#endif
