#include "io/solid/solid.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "io/limits.h"
#include "model/tetrahedra.h"

void sn_solid_locate(const sn_solid *s) {
    int line = 1;
    for (const char *at = s->start; !s->binary && at < s->rest.at; at++)
        line += *at == '\n';
    if (s->binary)
        sn_report_prefix(s->report, "byte %zu", (size_t)(s->rest.at - s->start));
    else
        sn_report_prefix(s->report, "line %d", line);
}

static sinew_status refuse_word(sn_solid *s, const char *expected) {
    sn_span word = sn_take_word(&s->rest);
    if (sn_span_size(word) == 0)
        return SN_SOLID_FAIL(s, "the file is cut short");
    return SN_SOLID_FAIL(s, "expected %s, but found \"%.*s\"", expected, SN_SPAN_ARGUMENTS(word));
}

static sinew_status take_bytes(sn_solid *s, void *value, size_t count) {
    if (sn_span_size(s->rest) < count)
        return SN_SOLID_FAIL(s, "the file is cut short");
    memcpy(value, s->rest.at, count);
    s->rest.at += count;
    return SINEW_OK;
}

sinew_status sn_solid_integer(sn_solid *s, int bytes, int64_t *value) {
    if (!s->binary)
        return sn_take_integer(&s->rest, value) ? SINEW_OK : refuse_word(s, "an integer");
    if (bytes == 8)
        return take_bytes(s, value, sizeof *value);
    int32_t narrow;
    SN_TRY(take_bytes(s, &narrow, sizeof narrow));
    *value = narrow;
    return SINEW_OK;
}

sinew_status sn_solid_count(sn_solid *s, int bytes, int64_t *count) {
    SN_TRY(sn_solid_integer(s, bytes, count));
    if (*count < 0 || (uint64_t)*count > sn_span_size(s->rest))
        return SN_SOLID_FAIL(s, "the file is cut short, or its count of %lld is wrong", (long long)*count);
    return SINEW_OK;
}

sinew_status sn_solid_real(sn_solid *s, double *value) {
    if (s->binary)
        SN_TRY(take_bytes(s, value, sizeof *value));
    else if (!sn_take_double(&s->rest, value))
        return refuse_word(s, "a finite number");
    return fabs(*value) <= FLT_MAX ? SINEW_OK : SN_SOLID_FAIL(s, "a coordinate is not finite");
}

sinew_status sn_solid_vertex(sn_solid *s, int dimension) {
    double at[3] = {0};
    for (int axis = 0; axis < dimension; axis++)
        SN_TRY(sn_solid_real(s, &at[axis]));
    if (s->vertex_count == SN_MOST_VERTICES)
        return SN_FAIL(s->report, SINEW_ERROR_LIMIT, "it has more than %d vertices", SN_MOST_VERTICES);
    if (!SN_RESERVE(s->source->scratch, s->positions, s->vertex_count + 1))
        return SN_NO_MEMORY(s->report);
    s->positions[s->vertex_count++] = v3((float)at[0], (float)at[1], (float)at[2]);
    return SINEW_OK;
}

sinew_status sn_solid_add(sn_solid *s, const uint32_t *corners, int corner_count) {
    uint32_t **cells = corner_count == 4 ? &s->tetrahedra : &s->triangles;
    int *count = corner_count == 4 ? &s->tetrahedron_count : &s->triangle_count;
    int most = corner_count == 4 ? SN_MOST_TETRAHEDRA : SN_MOST_INDICES / 3;
    if (*count == most)
        return SN_FAIL(s->report, SINEW_ERROR_LIMIT, "it has more than %d %s", most,
                       corner_count == 4 ? "tetrahedra" : "triangles");
    if (!SN_RESERVE(s->source->scratch, *cells, (*count + 1) * corner_count))
        return SN_NO_MEMORY(s->report);
    memcpy(*cells + (size_t)(*count)++ * (size_t)corner_count, corners, (size_t)corner_count * sizeof *corners);
    return SINEW_OK;
}

typedef struct face {
    uint32_t sorted[3], corners[3];
} face;

static int compare_faces(const void *first, const void *second) {
    const uint32_t *a = ((const face *)first)->sorted, *b = ((const face *)second)->sorted;
    int c = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[c] > b[c]) - (a[c] < b[c]);
}

/* The face across from one corner, turned away from it. */
static face face_across(const sn_solid *s, const uint32_t *corners, int apex) {
    uint32_t a = corners[(apex + 1) % 4], b = corners[(apex + 2) % 4], c = corners[(apex + 3) % 4];
    const vec3 *at = s->positions;
    vec3 normal = v3_cross(v3_unit(v3_sub(at[b], at[a])), v3_unit(v3_sub(at[c], at[a])));
    bool inward = v3_dot(normal, v3_sub(at[corners[apex]], at[a])) > 0;
    uint32_t least = (uint32_t)mini((int)a, mini((int)b, (int)c)), most = (uint32_t)maxi((int)a, maxi((int)b, (int)c));
    return (face){{least, a ^ b ^ c ^ least ^ most, most}, {a, inward ? c : b, inward ? b : c}};
}

static sinew_status find_boundary(sn_solid *s) {
    int count = 4 * s->tetrahedron_count;
    face *faces = SN_RAW(s->source->scratch, face, count);
    if (!faces)
        return SN_NO_MEMORY(s->report);
    for (int i = 0; i < count; i++)
        faces[i] = face_across(s, s->tetrahedra + (i - i % 4), i % 4);
    qsort(faces, (size_t)count, sizeof *faces, compare_faces);
    s->triangle_count = 0;
    for (int i = 0; i < count; i++)
        if ((i == 0 || compare_faces(&faces[i - 1], &faces[i])) &&
            (i == count - 1 || compare_faces(&faces[i], &faces[i + 1])))
            SN_TRY(sn_solid_add(s, faces[i].corners, 3));
    return SINEW_OK;
}

sinew_status sn_solid_to_model(sn_solid *s, sinew_model *model) {
    if (s->tetrahedron_count > 0)
        SN_TRY(find_boundary(s));
    if (s->triangle_count == 0)
        return SN_SOLID_FAIL(s, "the file has no tetrahedra and no triangles");
    if (s->dropped_count > 0)
        sn_warn_dropped(s->report, "%s: %d solid elements that are not tetrahedra were dropped", s->source->path,
                        s->dropped_count);

    sinew_model_mesh mesh = SINEW_MODEL_MESH_INIT;
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    mesh.name = node.name = "Solid";
    node.mesh = 0;
    primitive.vertex_count = s->vertex_count;
    primitive.positions.data = s->positions;
    primitive.index_count = 3 * s->triangle_count;
    primitive.indices = s->triangles;
    SN_TRY(sinew_model_add_mesh(model, &mesh, s->report));
    SN_TRY(sinew_model_add_primitive(model, 0, &primitive, s->report));
    SN_TRY(sinew_model_add_node(model, &node, s->report));
    if (s->tetrahedron_count > 0 &&
        !sn_primitive_set_tetrahedra(model->meshes[0].primitives, s->tetrahedra, s->tetrahedron_count))
        return SN_NO_MEMORY(s->report);
    return SINEW_OK;
}
