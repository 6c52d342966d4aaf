#include "base/vec.h"

#include "base/dvec.h"

quat sn_quat_from_axes(vec3 x, vec3 y, vec3 z) {
    /* Build on the largest component, so that nothing is divided by a small number. */
    if (x.x + y.y + z.z > 0)
        return quat_unit((quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z)
        return quat_unit((quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
    if (y.y >= z.z)
        return quat_unit((quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return quat_unit((quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

/* The rows of the inverse, times the determinant that is returned. In doubles, as it is a cube of the scale. */
static double cofactors(const affine *a, dvec3 rows[3]) {
    dvec3 x = d3_from(affine_column(a, 0)), y = d3_from(affine_column(a, 1)), z = d3_from(affine_column(a, 2));
    rows[0] = d3_cross(y, z);
    rows[1] = d3_cross(z, x);
    rows[2] = d3_cross(x, y);
    return d3_dot(x, rows[0]);
}

bool sn_affine_invert(const affine *a, affine *inverse) {
    dvec3 rows[3], origin = d3_from(affine_origin(a));
    double determinant = cofactors(a, rows);
    affine result = affine_identity();
    for (int r = 0; r < 3 && determinant != 0; r++) {
        dvec3 row = d3_scale(rows[r], 1 / determinant);
        v3_store(result.m[r], d3_to(row));
        result.m[r][3] = (float)-d3_dot(row, origin);
    }
    bool regular = determinant != 0 && sn_affine_is_finite(&result);
    *inverse = regular ? result : affine_identity();
    return regular;
}

vec3 sn_affine_normal(const affine *a, vec3 normal) {
    dvec3 rows[3], n = d3_from(normal);
    double sign = cofactors(a, rows) < 0 ? -1 : 1;
    return d3_to(d3_scale(d3_unit(d3_madd(d3_madd(d3_scale(rows[0], n.x), rows[1], n.y), rows[2], n.z)), sign));
}

transform sn_affine_to_transform(const affine *a) {
    dvec3 rows[3];
    vec3 x = affine_column(a, 0), y = affine_column(a, 1), z = affine_column(a, 2);
    vec3 scale = v3(v3_length(x), v3_length(y), v3_length(z));
    if (cofactors(a, rows) < 0) {
        scale.x = -scale.x;
        x = v3_neg(x);
    }

    /* A flattened axis takes its direction from the other two. */
    x = v3_unit_or(x, v3_unit_or(v3_cross(y, z), v3_perpendicular(v3_add(y, z))));
    y = v3_unit_or(v3_reject(y, x), v3_unit_or(v3_cross(z, x), v3_perpendicular(x)));
    return (transform){affine_origin(a), sn_quat_from_axes(x, y, v3_cross(x, y)), scale};
}

bool sn_affine_is_finite(const affine *a) {
    for (int c = 0; c < 4; c++)
        if (!v3_is_finite(affine_column(a, c)))
            return false;
    return true;
}
