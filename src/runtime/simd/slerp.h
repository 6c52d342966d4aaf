/* Slerp with no trigonometry, root or division, after Eberly, "A Fast and Accurate Algorithm for Computing SLERP"
 * (2011), https://doi.org/10.1080/2151237X.2011.610255.
 *
 * With the angle h between two quaternions, the second has the weight sin(t h) / sin h, and the first the same at 1 -
 * t. That is a polynomial in the gap 1 - cos h, whose coefficients depend on t alone, and so serve every joint. They
 * are a minimax fit, good to 3e-7 up to a half turn, and exact where t is 0 or 1 or the gap is 0. */
#ifndef SN_RUNTIME_SIMD_SLERP_H
#define SN_RUNTIME_SIMD_SLERP_H

#include "runtime/simd/math.h"

enum { SLERP_TERMS = 8 };

typedef struct slerp_terms {
    _Alignas(32) float of[2][SLERP_TERMS]; /* The first quaternion and the second, by powers of the gap. */
} slerp_terms;

SN_INLINE void make_slerp_terms(float fraction, slerp_terms *terms) {
    /* By powers of t squared. Each is a factor of t (1 - t^2). */
    static const float fit[4][SLERP_TERMS] = {
        {0, 0.333352953f, 0.132733077f, 0.0627327487f, 0.00225916645f, 0.0596653335f, -0.0451203361f, 0.0251718909f},
        {0, -3.19711362e-05f, -0.0324890614f, -0.0275432616f, 0.0150373783f, -0.0536585711f, 0.042304039f,
         -0.0187797602f},
        {0, 4.51977212e-05f, -0.00105874892f, 0.00945334975f, -0.0265019555f, 0.049395524f, -0.0398046821f,
         0.0129754189f},
        {0, -6.17503531e-07f, -0.000103367114f, 0.00106822269f, -0.00219320715f, 0.000401277648f, 0.00127298443f,
         -0.000577919476f}};
    static const float linear[SLERP_TERMS] = {1};
    EACH (side, 2) {
        float t = side ? fraction : 1 - fraction, square = t * t, bulge = t * (1 - square);
        for (int k = 0; k < SLERP_TERMS; k++)
            terms->of[side][k] = t * linear[k] + bulge * ((fit[0][k] + square * fit[1][k]) +
                                                          square * square * (fit[2][k] + square * fit[3][k]));
    }
}

/* `gap` is from 0 to 1. Estrin's scheme keeps the chain of operations short. */
SN_INLINE void slerp_weights(const slerp_terms *terms, vf gap, vf weights[2]) {
    vf square = gap * gap, fourth = square * square;
    EACH (side, 2) {
        vf pairs[SLERP_TERMS / 2];
        EACH (k, SLERP_TERMS / 2)
            pairs[k] = v_madd(v_splat(terms->of[side][2 * k + 1]), gap, v_splat(terms->of[side][2 * k]));
        weights[side] = v_madd(v_madd(pairs[3], square, pairs[2]), fourth, v_madd(pairs[1], square, pairs[0]));
    }
}

#endif
