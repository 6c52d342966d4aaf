/* What each path includes first. A path then defines LANES, the vector `vf` with + - * /, and:
 *
 *     v_splat, v_load, v_store, v_madd (a * b + c), v_nmadd (c - a * b), v_max, v_sqrt
 *     v_flip           the first argument, negated where the second is negative
 *     v_load_weights   from uint16_t
 *     v_columns_at     a `v_columns`: how to unpack a vector of a compressed clip's columns, from their marks
 *     v_unpack         those columns of a row, from the first one's window and the next
 *     v_put3, v_put4   a vertex a lane, at a stride
 *     v_put_packed     the same with no gaps
 *     v_put_matrices   a matrix a lane; and v_get_matrices
 *     matrix_product   of two single matrices; the result may be the second */
#ifndef SN_RUNTIME_SIMD_COMMON_H
#define SN_RUNTIME_SIMD_COMMON_H

#include <string.h>

#include "runtime/kernels.h"

/* Arrays of vectors stay in registers only if every loop over them is unrolled and every helper inlined. Clang unrolls
 * before it inlines, when `count` is not yet known, so it gets a loop of fixed length. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#if defined(__clang__)
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < 16; i++) if (i < (count))
#elif defined(__GNUC__)
#define EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)
#else
#define EACH(i, count) for (int i = 0; i < (count); i++)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#if defined(__GNUC__)
#define SN_INLINE static inline __attribute__((always_inline))
#define SN_PREFETCH(address) __builtin_prefetch(address)
#else
#define SN_INLINE static inline
#define SN_PREFETCH(address) ((void)0)
#endif

#endif
