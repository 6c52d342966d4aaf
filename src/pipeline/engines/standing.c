/* Which way up, how large and where a T-posed humanoid is. */
#include "model/subtree.h"
#include "pipeline/engines/conform.h"

/* Metres. A figure outside this range is in another unit. */
#define LEAST_HEIGHT 0.1f
#define MOST_HEIGHT 12.0f
#define USUAL_HEIGHT 1.7f
/* Shares of the figure's height. */
#define ON_FLOOR 0.003f   /* Soles this near to the floor stay where they are. */
#define JOINT_DEPTH 0.08f /* Without a mesh: how far above the floor a foot's lowest joint may be. */
#define AT_ORIGIN 0.1f    /* Hips this near to the origin, seen from above, stay where they are. */
#define SAME_FLOOR 0.12f  /* Ankles whose heights differ by less stand on one floor. */
#define SAME_AXIS 0.1f    /* Degrees. */

static int foot(int side) { return role_limb(SN_LEGS + side, SN_END); }

static vec3 place(const sn_frame *frame, const sinew_roles *roles, int role) {
    return affine_origin(&frame->worlds[sn_roles_joint(roles, role)]);
}

/* In a T pose the arms and the legs lie exactly along the figure's axes. */
static quat find_turn(const sn_frame *bind, const sinew_roles *roles) {
    vec3 thigh = v3_sub(place(bind, roles, role_limb(SN_LEGS + SN_LEFT, SN_UPPER)), place(bind, roles, foot(SN_LEFT)));
    vec3 arm = v3_sub(place(bind, roles, role_limb(SN_ARMS + SN_LEFT, SN_END)),
                      place(bind, roles, role_limb(SN_ARMS + SN_LEFT, SN_UPPER)));
    vec3 up = v3_unit_or(sn_snap_to_axis(thigh, SAME_AXIS), v3(0, 1, 0));
    vec3 left = v3_unit_or(v3_reject(sn_snap_to_axis(arm, SAME_AXIS), up), v3_perpendicular(up));
    return quat_conjugate(sn_quat_from_axes(left, up, v3_cross(left, up)));
}

/* The levels of the soles and of the top, along `up`. A cloak or a staff may reach lower than the soles. */
static sinew_status measure(const sinew_model *model, const sn_frame *bind, const sinew_roles *roles, vec3 up,
                            sn_pool *pool, float levels[2], sinew_report *report) {
    sn_surface surface;
    sn_surface_scope scope = model->skin_count > 0 ? SN_SURFACE_SKINNED : SN_SURFACE_SCENE;
    SN_TRY(sn_surface_gather(model, bind, scope, pool, &surface, report));
    bool *feet = SN_NEW(pool, bool, model->node_count);
    float *shares = SN_NEW(pool, float, surface.vertex_count);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    feet[sn_roles_joint(roles, foot(SN_LEFT))] = true;
    feet[sn_roles_joint(roles, foot(SN_RIGHT))] = true;
    sn_flag_descendants(model, bind, feet);
    sn_surface_carried(model, &surface, feet, shares);
    float soles = INFINITY;
    float lowest = INFINITY;
    levels[1] = v3_dot(place(bind, roles, SN_HEAD), up);
    for (int v = 0; v < surface.vertex_count; v++) {
        float level = v3_dot(surface.positions[v], up);
        soles = shares[v] > 0.5f ? minf(soles, level) : soles;
        lowest = minf(lowest, level);
        levels[1] = maxf(levels[1], level);
    }
    for (int node = 0; surface.vertex_count == 0 && node < model->node_count; node++)
        lowest = feet[node] ? minf(lowest, v3_dot(affine_origin(&bind->worlds[node]), up)) : lowest;
    levels[0] = soles < INFINITY ? soles : lowest;
    float above = surface.vertex_count > 0 ? ON_FLOOR : JOINT_DEPTH;
    float height = levels[1] - levels[0];
    if (levels[0] > -ON_FLOOR * height && levels[0] < above * height)
        levels[0] = 0;
    return SINEW_OK;
}

static float find_scale(const sinew_model *model, float height, float wanted, sinew_report *report) {
    if (wanted > 0)
        return wanted / height;
    if (height >= LEAST_HEIGHT && height <= MOST_HEIGHT)
        return 1;
    int power = (int)lroundf(log10f(USUAL_HEIGHT / height));
    sn_warn_repaired(report, "%s: no person is of its size in metres, so it is scaled by 1e%d, to a height of %d cm",
                     sn_model_label(model), power, (int)lroundf(100 * height * powf(10, (float)power)));
    return powf(10, (float)power);
}

static float ankle_level(const sn_frame *frame, const sinew_roles *roles, vec3 up) {
    return minf(v3_dot(place(frame, roles, foot(SN_LEFT)), up), v3_dot(place(frame, roles, foot(SN_RIGHT)), up));
}

/* A bind pose has its meshes' origin, which may be anywhere, while the clips stand on the floor all the same. */
static bool clips_stand_apart(const sinew_model *model, const sinew_roles *roles, vec3 up, const float levels[2],
                              sn_frame *frame) {
    float bound = ankle_level(frame, roles, up);
    float tolerance = SAME_FLOOR * (levels[1] - levels[0]);
    bool on_floor = false;
    for (int clip = 0; clip < model->clip_count; clip++) {
        sn_frame_sample(model, clip, 0, frame);
        float level = ankle_level(frame, roles, up);
        if (fabsf(level - bound) < tolerance)
            return false;
        on_floor |= fabsf(level - (bound - levels[0])) < tolerance;
    }
    return on_floor;
}

sinew_status sn_find_standing(const sinew_model *model, const sn_frame *bind, const sinew_roles *roles, float height,
                              sn_pool *pool, sn_standing *standing, sinew_report *report) {
    quat turn = find_turn(bind, roles);
    vec3 up = quat_unrotate(turn, v3(0, 1, 0));
    float levels[2];
    sn_frame frame;
    SN_TRY(measure(model, bind, roles, up, pool, levels, report));
    if (!sn_frame_make(model, pool, &frame))
        return SN_NO_MEMORY(report);
    float size = levels[1] - levels[0];
    if (!isnormal(size) || size < 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: its head is not above its feet", sn_model_label(model));
    float scale = find_scale(model, size, height, report);
    vec3 hips = quat_rotate(turn, place(bind, roles, SN_HIPS));
    vec3 origin = hypotf(hips.x, hips.z) < AT_ORIGIN * size ? v3(0, levels[0], 0) : v3(hips.x, levels[0], hips.z);
    standing->bind = (transform){v3_scale(origin, -scale), turn, {scale, scale, scale}};
    standing->clips = standing->bind;
    if (clips_stand_apart(model, roles, up, levels, &frame))
        standing->clips.translation = v3(0, 0, 0);
    standing->hips_height = scale * (hips.y - levels[0]);
    return SINEW_OK;
}
