/* Vectors, quaternions and matrices with one in each lane, as arrays of their components. */
#ifndef SN_RUNTIME_SIMD_MATH_H
#define SN_RUNTIME_SIMD_MATH_H

SN_INLINE vf lanes_lerp(vf a, vf b, vf t) { return v_madd(b - a, t, a); }

SN_INLINE vf lanes_dot(const vf *a, const vf *b, int count) {
    vf sum = a[0] * b[0];
    EACH (c, count - 1)
        sum = v_madd(a[c + 1], b[c + 1], sum);
    return sum;
}

/* Zero stays zero. A true root and division, unlike the estimates, give the same bits on every processor. */
SN_INLINE void lanes_normalise(vf *a, int count) {
    vf scale = v_splat(1) / v_sqrt(v_max(lanes_dot(a, a, count), v_splat(1e-37f)));
    EACH (c, count)
        a[c] = a[c] * scale;
}

/* sum += a x b */
SN_INLINE void lanes_add_cross(vf sum[3], const vf a[3], const vf b[3]) {
    EACH (c, 3)
        sum[c] = v_nmadd(a[(c + 2) % 3], b[(c + 1) % 3], v_madd(a[(c + 1) % 3], b[(c + 2) % 3], sum[c]));
}

SN_INLINE void lanes_cross(vf result[3], const vf a[3], const vf b[3]) {
    EACH (c, 3)
        result[c] = v_nmadd(a[(c + 2) % 3], b[(c + 1) % 3], a[(c + 1) % 3] * b[(c + 2) % 3]);
}

SN_INLINE void lanes_quat_mul(vf result[4], const vf a[4], const vf b[4]) {
    EACH (c, 3)
        result[c] = v_madd(a[3], b[c], a[c] * b[3]);
    lanes_add_cross(result, a, b);
    result[3] = a[3] * b[3] - lanes_dot(a, b, 3);
}

/* The first three columns of a matrix of three rows of four. `twice` is 2 / (q . q). */
SN_INLINE void lanes_rotation(vf m[12], const vf q[4], vf twice) {
    vf x = q[0] * twice, y = q[1] * twice, z = q[2] * twice, xw = x * q[3], yw = y * q[3], zw = z * q[3];
    vf less_xx = v_nmadd(x, q[0], v_splat(1)), less_yy = v_nmadd(y, q[1], v_splat(1));
    m[0] = v_nmadd(z, q[2], less_yy);
    m[1] = v_madd(x, q[1], -zw);
    m[2] = v_madd(x, q[2], yw);
    m[4] = v_madd(x, q[1], zw);
    m[5] = v_nmadd(z, q[2], less_xx);
    m[6] = v_madd(y, q[2], -xw);
    m[8] = v_madd(x, q[2], -yw);
    m[9] = v_madd(y, q[2], xw);
    m[10] = v_nmadd(y, q[1], less_xx);
}

SN_INLINE void lanes_carry_vector(vf result[3], const vf m[12], const vf v[3]) {
    EACH (r, 3)
        result[r] = lanes_dot(m + 4 * r, v, 3);
}

SN_INLINE void lanes_carry_point(vf result[3], const vf m[12], const vf p[3]) {
    EACH (r, 3)
        result[r] = v_madd(m[4 * r + 2], p[2], v_madd(m[4 * r + 1], p[1], v_madd(m[4 * r], p[0], m[4 * r + 3])));
}

SN_INLINE void lanes_load(vf *to, const float *from, int count, int stride) {
    EACH (c, count)
        to[c] = v_load(from + c * stride);
}
SN_INLINE void lanes_store(float *to, const vf *from, int count, int stride) {
    EACH (c, count)
        v_store(to + c * stride, from[c]);
}

#endif
