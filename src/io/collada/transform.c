/* A node's transform is the product of its elements, in their order. */
#include "io/collada/reader.h"

enum { MATRIX, TRANSLATE, ROTATE, SCALE, LOOK_AT, KIND_COUNT, MOST_NUMBERS = 16, MOST_TRANSFORMS = 256 };

static const struct {
    const char *name;
    int count;
} kinds[KIND_COUNT] = {{"matrix", 16}, {"translate", 3}, {"rotate", 4}, {"scale", 3}, {"lookat", 9}};

sinew_status sn_dae_read_transforms(dae_document *d, sn_xml *node) {
    dae_values *last = NULL;
    int count = 0;
    for (sn_xml *element = node->made ? NULL : node->first; element; element = element->next) {
        int kind = 0;
        while (kind < KIND_COUNT && !sn_same_word(element->text, kinds[kind].name))
            kind++;
        if (sn_same_word(element->text, "skew"))
            DAE_WARN(d, "the shear in the transforms of nodes is dropped");
        if (kind == KIND_COUNT)
            continue;
        if (++count > MOST_TRANSFORMS)
            return DAE_FAIL(d, SINEW_ERROR_LIMIT, node, "it has more transforms than the limit of %d", MOST_TRANSFORMS);
        dae_values *values = SN_NEW(d->pool, dae_values, 1);
        float *rest = SN_NEW(d->pool, float, kinds[kind].count);
        if (!values || !rest)
            return SN_NO_MEMORY(d->report);
        if (sn_dae_floats(element, rest, kinds[kind].count) < kinds[kind].count)
            return DAE_BAD(d, element, "it needs %d numbers", kinds[kind].count);
        *values = (dae_values){element, kind, kinds[kind].count, rest, NULL, 0, NULL};
        if (last)
            last->next = values;
        else
            node->made = values;
        last = values;
    }
    return SINEW_OK;
}

void sn_dae_values_at(const dae_reader *r, const dae_values *values, double time, float *numbers) {
    for (int i = 0; i < values->count; i++)
        numbers[i] = dae_is_driven(r, values) && values->curves[i] ? (float)sn_spline_at(values->curves[i], time)
                                                                   : values->rest[i];
}

affine sn_dae_matrix(const float *numbers) {
    affine map;
    memcpy(&map, numbers, sizeof map);
    return map;
}

/* From the eye, with -Z toward the point of interest. */
static affine look_at(vec3 eye, vec3 interest, vec3 up) {
    vec3 back = v3_unit_or(v3_sub(eye, interest), v3(0, 0, 1));
    vec3 right = v3_unit_or(v3_cross(up, back), v3_perpendicular(back));
    return affine_from_columns(right, v3_cross(back, right), back, eye);
}

static affine matrix_of(int kind, const float *n) {
    transform plain = transform_identity();
    if (kind == MATRIX)
        return sn_dae_matrix(n);
    if (kind == LOOK_AT)
        return look_at(v3_load(n), v3_load(n + 3), v3_load(n + 6));
    if (kind == ROTATE)
        plain.rotation = dquat_to(dquat_unit(dquat_axis_angle(d3_unit(d3_from(v3_load(n))), n[3] * (SN_PI / 180))));
    else
        *(kind == SCALE ? &plain.scale : &plain.translation) = v3_load(n);
    return affine_from_transform(plain);
}

affine sn_dae_node_matrix(const dae_reader *r, int node, double time) {
    affine product = affine_identity();
    for (const dae_values *values = r->nodes[node].element->made; values; values = values->next) {
        float numbers[MOST_NUMBERS] = {0};
        sn_dae_values_at(r, values, time, numbers);
        affine factor = matrix_of(values->kind, numbers);
        product = affine_mul(&product, &factor);
    }
    return product;
}

transform sn_dae_node_transform(const dae_reader *r, int node, double time) {
    affine matrix = sn_dae_node_matrix(r, node, time);
    transform local = sn_affine_to_transform(&matrix);
    bool is_top = r->model->nodes[node].parent < 0;
    return (transform){d3_to(sn_axes_translation(&r->axes, is_top, d3_from(local.translation))),
                       dquat_to(sn_axes_rotation(&r->axes, is_top, dquat_from(local.rotation))),
                       v3_scale(local.scale, is_top ? (float)r->axes.top_scale : 1)};
}
