/* Eyes are a mirrored pair of balls in the front of the head. They are too small for the proxy, so they are found on
 * the whole mesh, and pinned. */
#include <string.h>

#include "weights/extra/outfit.h"

/* Of the skull's radius. */
#define MIRROR_SLACK 0.2f
#define SMALLEST_EYE 0.04f
#define LARGEST_EYE 0.55f
#define LEAST_AHEAD 0.15f /* From the skull's middle. A pair farther back is earrings. */
#define FARTHEST_EYE 1.4f

/* Of the eye's radius. */
#define WORST_MISFIT 0.3f  /* The mean distance from the sphere. */
#define CORNEA_REACH 1.15f /* A part within this is the eye's iris or cornea. */

#define FLATTEST 0.9f /* The length of the mean normal: 0 for a whole ball, and 1 for a disc, which cannot turn. */

/* A part, and the sphere that fits its points and normals best. The means are by area. */
typedef struct sphere_fit {
    float area;
    vec3 middle, normal;
    float bulge; /* The mean of (point - middle) . normal. */
    vec3 centre;
    float radius, misfit;
} sphere_fit;

static void fit_spheres(const sn_trimesh *mesh, const int *parts, sphere_fit *spheres) {
    for (int pass = 0; pass < 3; pass++)
        for (int t = 0; t < mesh->triangle_count; t++) {
            const uint32_t *corners = mesh->triangles[t];
            sphere_fit *own = &spheres[parts[corners[0]]];
            vec3 cross = trimesh_cross(mesh, t);
            vec3 normal = v3_unit(cross);
            vec3 point = v3_lerp(v3_lerp(mesh->positions[corners[0]], mesh->positions[corners[1]], 0.5f),
                                 mesh->positions[corners[2]], 1 / 3.0f);
            float area = v3_length(cross) + 1e-20f;
            if (pass == 0) {
                own->area += area;
                own->middle = v3_lerp(own->middle, point, area / own->area);
                own->normal = v3_lerp(own->normal, normal, area / own->area);
            } else if (pass == 1) {
                own->bulge += area / own->area * v3_dot(v3_sub(point, own->middle), normal);
                own->radius = own->bulge / maxf(1 - v3_length2(own->normal), 1e-3f);
                own->centre = v3_madd(own->middle, own->normal, -own->radius);
            } else {
                own->misfit += area / own->area * v3_distance(point, v3_madd(own->centre, normal, own->radius));
            }
        }
}

static bool is_eye(const sn_outfit *o, const sphere_fit *own) {
    vec3 out = v3_scale(v3_sub(own->centre, o->skull), 1 / o->skull_radius);
    return own->radius > SMALLEST_EYE * o->skull_radius && own->radius < LARGEST_EYE * o->skull_radius &&
           own->misfit < WORST_MISFIT * own->radius && v3_length(own->normal) < FLATTEST &&
           v3_dot(out, o->forward) > LEAST_AHEAD && v3_length(out) < FARTHEST_EYE;
}

/* Pins the part, and an iris or a cornea that is a part of its own, unless the caller has. */
static bool pin_eye(sn_binding *b, const int *parts, int part_count, int part, const sphere_fit *eye, int bone) {
    int count = b->mesh.vertex_count;
    bool *outside = SN_NEW(b->pool, bool, part_count);
    if (!b->pin_groups && (b->pin_groups = SN_RAW(b->pool, int, count)))
        memset(b->pin_groups, SN_NO_PIN, (size_t)count * sizeof *b->pin_groups);
    if (b->pool->failed || !SN_RESERVE(b->pool, b->pin_bones, b->pin_group_count + 1))
        return false;
    for (int v = 0; v < count; v++)
        outside[parts[v]] |=
            parts[v] != part && v3_distance(b->mesh.positions[v], eye->centre) > CORNEA_REACH * eye->radius;
    for (int v = 0; v < count; v++)
        if (!outside[parts[v]] && b->pin_groups[v] == SN_NO_PIN)
            b->pin_groups[v] = b->pin_group_count;
    b->pin_bones[b->pin_group_count++] = bone;
    return true;
}

bool sn_outfit_add_eyes(sn_outfit *o) {
    if (sn_outfit_has_bone(o, "LeftEye", 0) || sn_outfit_has_bone(o, "RightEye", 0))
        return true;
    sn_binding *b = o->binding;
    int part_count;
    int *parts = sn_trimesh_parts(&b->mesh, b->pool, &part_count);
    sphere_fit *spheres = parts ? SN_NEW(b->pool, sphere_fit, part_count) : NULL;
    if (!spheres)
        return false;
    fit_spheres(&b->mesh, parts, spheres);
    sn_pair pair = {{-1, -1}, {0, 0}, {{0, 0, 0}}};
    for (int part = 0; part < part_count; part++)
        if (is_eye(o, &spheres[part]))
            sn_pair_offer(o, &pair, part, spheres[part].area, spheres[part].centre);
    for (int side = 0; side < 2 && sn_pair_is_mirrored(o, &pair, MIRROR_SLACK); side++) {
        const sphere_fit *eye = &spheres[pair.members[side]];
        int bone = sn_outfit_add_bone(o, side ? "RightEye" : "LeftEye", 0, o->head, eye->centre);
        if (bone < 0 || !pin_eye(b, parts, part_count, pair.members[side], eye, bone))
            return false;
    }
    return true;
}
