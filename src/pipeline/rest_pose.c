/* A humanoid's standard pose, as a rigid move for each node.
 *
 * The trunk is squared, and then each limb is aimed bone by bone from the trunk outward. A bent elbow or knee shows
 * which way its limb is twisted, the knuckles show the palm, and the mesh shows the sole. The head keeps its attitude,
 * which the skeleton does not tell. A figure that has the pose already is not moved. */
#include <sinew/motion.h>
#include <sinew/rest_pose.h>

#include "base/sized.h"
#include "model/rebind.h"
#include "model/subtree.h"
#include "motion/roles/roles.h"

/* Degrees. */
#define A_POSE_DROP 45
#define MOST_LEAN 15       /* Forward or back. Up to this, a trunk's lean is the figure's build and not its stance. */
#define MOST_TOE_OUT 10    /* A foot that points further aside is turned in to this. */
#define MOST_LIMB_TWIST 95 /* What a shoulder or a hip can turn; a joint that bends the wrong way asks for more. */
#define FLAT_ENOUGH 6      /* A sole this near to level is left alone, since soles are rounded. */
#define AXIS_SNAP 30       /* A figure this near to the axes is taken to stand on them. */
#define SLIGHT_BEND 15     /* An elbow or a knee that is bent less does not show the limb's twist, */
#define CLEAR_BEND 40      /* and from this on it is trusted in full. */
#define DOUBTFUL_TWIST 130 /* A joint that asks for more twist may be bent backward, */
#define BACKWARD_TWIST 160 /* and from this on it is. */

enum { MOST_SOLE_POINTS = 2000 };

typedef struct posing {
    const sinew_model *model;
    const sinew_roles *roles;
    sn_frame bind;
    sn_surface surface;
    vec3 up, left, forward;
    transform *moves; /* A node each, in world space. */
    bool *aimed;      /* A node each: its move is set. The others take that of the nearest such node above. */
    /* Scratch. */
    bool *flags;
    float *shares;
    vec3 *sole;
} posing;

static int role(const posing *p, int which) { return sn_roles_joint(p->roles, which); }
static int limb_joint(const posing *p, int limb, int joint) { return role(p, role_limb(limb, joint)); }
static int finger_joint(const posing *p, int side, int finger, int joint) {
    return role(p, role_finger(side, finger, joint));
}

static vec3 place(const posing *p, int node) { return affine_origin(&p->bind.worlds[node]); }
static vec3 way(const posing *p, int from, int to) { return v3_sub(place(p, to), place(p, from)); }
static vec3 outward(const posing *p, int side) { return side ? v3_neg(p->left) : p->left; }

/* `pair` is SN_ARMS or SN_LEGS. */
static vec3 pair_middle(const posing *p, int pair, int joint) {
    return v3_lerp(place(p, limb_joint(p, pair + SN_LEFT, joint)), place(p, limb_joint(p, pair + SN_RIGHT, joint)),
                   0.5f);
}

static vec3 pair_across(const posing *p, int pair) {
    return v3_unit(way(p, limb_joint(p, pair + SN_RIGHT, SN_UPPER), limb_joint(p, pair + SN_LEFT, SN_UPPER)));
}

static int aimed_above(const posing *p, int node) {
    while (node >= 0 && !p->aimed[node])
        node = p->model->nodes[node].parent;
    return node;
}

/* The move that brings a joint along. `carrier` is for one that hangs from the root, as some rigs' feet do. */
static transform inherited(const posing *p, int node, int carrier) {
    int above = aimed_above(p, p->model->nodes[node].parent);
    if (carrier >= 0 && (above < 0 || !sn_node_is_under(p->model, above, carrier)))
        above = carrier;
    return above < 0 ? transform_identity() : p->moves[above];
}

/* Gives a joint a turn from its bind pose, about the place to which it is brought. */
static void turn_joint(posing *p, int node, int carrier, quat turn) {
    vec3 pivot = transform_point(inherited(p, node, carrier), place(p, node));
    turn = quat_unit(turn);
    p->moves[node] = (transform){v3_sub(pivot, quat_rotate(turn, place(p, node))), turn, {1, 1, 1}};
    p->aimed[node] = true;
}

static quat swung(quat turn, vec3 bone, vec3 aim) { return quat_mul(quat_between(quat_rotate(turn, bone), aim), turn); }

/* The turn about a unit axis that takes `from` nearest to `to`. */
static float angle_about(vec3 axis, vec3 from, vec3 to) {
    from = v3_reject(from, axis);
    to = v3_reject(to, axis);
    return atan2f(v3_dot(v3_cross(from, to), axis), v3_dot(from, to));
}

static quat twisted(quat turn, vec3 axis, float angle) { return quat_mul(quat_axis_angle(axis, angle), turn); }

/* What is left of an angle beyond a tolerance in degrees. */
static float excess(float angle, float tolerance) {
    return angle - clampf(angle, -radiansf(tolerance), radiansf(tolerance));
}

static void find_axes(posing *p) {
    vec3 trunk = v3_sub(pair_middle(p, SN_ARMS, SN_UPPER), pair_middle(p, SN_LEGS, SN_UPPER));
    vec3 rise = v3_sub(pair_middle(p, SN_ARMS, SN_UPPER), pair_middle(p, SN_LEGS, SN_END));
    vec3 across = v3_add(pair_across(p, SN_LEGS), pair_across(p, SN_ARMS));
    p->up = v3_unit_or(sn_snap_to_axis(v3_add(trunk, rise), 1.5f * AXIS_SNAP), v3(0, 1, 0));
    p->left =
        v3_unit_or(v3_reject(sn_snap_to_axis(v3_reject(across, p->up), AXIS_SNAP), p->up), v3_perpendicular(p->up));
    p->forward = v3_cross(p->left, p->up);
}

/* The line of the hips and that of the shoulders both come to run to the left, and the spine shares the difference. */
static void square_trunk(posing *p) {
    static const int spine[] = {SN_HIPS, SN_SPINE, SN_CHEST, SN_UPPER_CHEST};
    vec3 trunk = v3_sub(pair_middle(p, SN_ARMS, SN_UPPER), pair_middle(p, SN_LEGS, SN_UPPER));
    float pitch = excess(angle_about(p->left, trunk, p->up), MOST_LEAN);
    quat pelvis = twisted(quat_between(pair_across(p, SN_LEGS), p->left), p->left, pitch);
    quat chest = twisted(quat_between(pair_across(p, SN_ARMS), p->left), p->left, pitch);
    int joints[SN_COUNT(spine)];
    int count = 0;
    for (int i = 0; i < SN_COUNT(spine); i++)
        if (role(p, spine[i]) >= 0)
            joints[count++] = role(p, spine[i]);
    for (int i = 0; i < count; i++)
        turn_joint(p, joints[i], i ? joints[i - 1] : -1,
                   quat_slerp(pelvis, chest, (float)i / (float)maxi(count - 1, 1)));
    if (role(p, SN_HEAD) >= 0)
        turn_joint(p, role(p, SN_HEAD), -1, quat_identity());
}

/* Lays both bones of a limb along `aim`, so that its middle joint would bend towards `fold`. Without an end joint, the
 * lower bone stays as it is to the upper. */
static void straighten_limb(posing *p, const int joints[3], vec3 aim, vec3 fold) {
    int carrier = aimed_above(p, joints[0]) < 0 ? role(p, SN_HIPS) : -1;
    vec3 upper = way(p, joints[0], joints[1]);
    vec3 lower = joints[2] < 0 ? upper : way(p, joints[1], joints[2]);
    quat turn = swung(inherited(p, joints[0], carrier).rotation, upper, aim);
    float twist = angle_about(aim, quat_rotate(turn, lower), fold);
    float trust = smoothstepf(radiansf(SLIGHT_BEND), radiansf(CLEAR_BEND), v3_angle(upper, lower)) *
                  (1 - smoothstepf(radiansf(DOUBTFUL_TWIST), radiansf(BACKWARD_TWIST), fabsf(twist)));
    turn = twisted(turn, aim, trust * (twist - excess(twist, MOST_LIMB_TWIST)));
    turn_joint(p, joints[0], carrier, turn);
    turn_joint(p, joints[1], joints[0], swung(turn, lower, aim));
}

static int only_child(const sinew_model *model, int node) {
    int child = -1;
    int count = 0;
    for (int i = 0; i < model->node_count; i++) {
        if (model->nodes[i].parent == node && model->nodes[i].mesh < 0) {
            child = i;
            count++;
        }
    }
    return count == 1 ? child : -1;
}

/* Each finger is uncurled into the palm's plane, and keeps its spread, so that neighbours do not cross. */
static void straighten_fingers(posing *p, int side, vec3 along) {
    for (int f = SN_INDEX; f < SN_FINGERS; f++) {
        vec3 aim = along;
        for (int k = 0; k < SN_FINGER_JOINTS; k++) {
            int joint = finger_joint(p, side, f, k);
            int next = joint < 0 ? -1 : only_child(p->model, joint);
            if (next < 0)
                break;
            quat turn = inherited(p, joint, -1).rotation;
            vec3 bone = way(p, joint, next);
            float spread = v3_dot(quat_rotate(turn, v3_unit(bone)), p->forward);
            if (k == 0)
                aim = v3_madd(v3_scale(along, sqrtf(maxf(1 - spread * spread, 0))), p->forward, spread);
            turn_joint(p, joint, -1, swung(turn, bone, aim));
        }
    }
}

/* From the wrist to the knuckles, and across the palm towards the thumb. Either is zero where no joints show it. */
static void measure_hand(const posing *p, int side, int hand, vec3 *along, vec3 *across) {
    int first = -1;
    int last = -1;
    *along = v3(0, 0, 0);
    for (int f = SN_INDEX; f < SN_FINGERS; f++) {
        int knuckle = finger_joint(p, side, f, 0);
        if (knuckle < 0)
            continue;
        *along = v3_add(*along, way(p, hand, knuckle));
        first = first < 0 ? knuckle : first;
        last = knuckle;
    }
    int thumb = finger_joint(p, side, SN_THUMB, 1);
    *across = first != last ? way(p, last, first) : thumb >= 0 && first >= 0 ? way(p, first, thumb) : v3(0, 0, 0);
}

static void pose_arm(posing *p, int side, sinew_rest_pose pose) {
    const int joints[3] = {limb_joint(p, SN_ARMS + side, SN_UPPER), limb_joint(p, SN_ARMS + side, SN_LOWER),
                           limb_joint(p, SN_ARMS + side, SN_END)};
    float drop = pose == SINEW_REST_A ? radiansf(A_POSE_DROP) : 0;
    vec3 aim = v3_madd(v3_scale(outward(p, side), cosf(drop)), p->up, -sinf(drop));
    straighten_limb(p, joints, aim, p->forward);
    if (joints[2] < 0)
        return;
    vec3 along, across;
    measure_hand(p, side, joints[2], &along, &across);
    quat forearm = p->moves[joints[1]].rotation;
    quat turn = v3_length2(along) > 0 ? swung(forearm, along, aim) : forearm;
    float twist = v3_length2(across) > 0 ? angle_about(aim, quat_rotate(turn, across), p->forward) : 0;
    /* The elbow and the wrist share the twist, so that neither is wrung. */
    turn_joint(p, joints[1], joints[0], twisted(forearm, aim, twist / 2));
    turn_joint(p, joints[2], joints[1], twisted(turn, aim, twist));
    straighten_fingers(p, side, aim);
}

/* Fills `sole` with vertices that the foot carries, in the bind pose, and returns how many. */
static int gather_foot(const posing *p, int foot) {
    for (int node = 0; node < p->model->node_count; node++)
        p->flags[node] = node == foot;
    sn_flag_descendants(p->model, &p->bind, p->flags);
    sn_surface_carried(p->model, &p->surface, p->flags, p->shares);
    int total = 0;
    int count = 0;
    for (int v = 0; v < p->surface.vertex_count; v++)
        total += p->shares[v] > 0.5f;
    for (int v = 0, seen = 0; v < p->surface.vertex_count; v++)
        if (p->shares[v] > 0.5f && seen++ % (1 + total / MOST_SOLE_POINTS) == 0)
            p->sole[count++] = p->surface.positions[v];
    return count;
}

static float reach_along(const vec3 *points, int count, vec3 origin, vec3 direction) {
    float reach = -INFINITY;
    for (int i = 0; i < count; i++)
        reach = maxf(reach, v3_dot(v3_sub(points[i], origin), direction));
    return reach;
}

/* Tilts `*normal` along each of the axes in turn so that the points' reach is least, and returns that reach. The reach
 * is convex in the tilts, so a nested ternary search finds it. */
static float least_reach(const vec3 *points, int count, vec3 origin, const vec3 *axes, int axis_count, vec3 *normal) {
    enum { STEPS = 14 }; /* To a fifth of a degree. */
    if (axis_count == 0)
        return reach_along(points, count, origin, *normal);
    float low = -1;
    float high = 1;
    for (int step = 0; step < STEPS; step++) {
        float tilts[2] = {lerpf(low, high, 0.4f), lerpf(low, high, 0.6f)};
        float reaches[2];
        for (int k = 0; k < 2; k++) {
            vec3 tried = v3_madd(*normal, axes[0], tilts[k]);
            reaches[k] = least_reach(points, count, origin, axes + 1, axis_count - 1, &tried);
        }
        if (reaches[0] < reaches[1])
            high = tilts[1];
        else
            low = tilts[0];
    }
    *normal = v3_madd(*normal, axes[0], (low + high) / 2);
    return least_reach(points, count, origin, axes + 1, axis_count - 1, normal);
}

/* The outward normal of the face of the foot's convex hull that lies under its middle, seen along `down`. It spans
 * from heel to ball, so a high heel stands as it should. */
static vec3 sole_normal(const vec3 *points, int count, vec3 down, vec3 toes) {
    vec3 axes[2] = {v3_unit_or(v3_reject(toes, down), v3_perpendicular(down))};
    axes[1] = v3_cross(down, axes[0]);
    vec3 middle = points[0];
    for (int k = 0; k < 2; k++) {
        float ahead = reach_along(points, count, middle, axes[k]);
        float behind = reach_along(points, count, middle, v3_neg(axes[k]));
        middle = v3_madd(middle, axes[k], (ahead - behind) / 2);
    }
    least_reach(points, count, middle, axes, 2, &down);
    return v3_unit(down);
}

/* Widens `floors` by the foot's depth along the down axis, before and after its move. */
static void pose_leg(posing *p, int side, float floors[2]) {
    const int joints[3] = {limb_joint(p, SN_LEGS + side, SN_UPPER), limb_joint(p, SN_LEGS + side, SN_LOWER),
                           limb_joint(p, SN_LEGS + side, SN_END)};
    vec3 down = v3_neg(p->up);
    straighten_limb(p, joints, down, v3_neg(p->forward));
    int count = gather_foot(p, joints[2]);
    int ball = limb_joint(p, SN_LEGS + side, SN_TOES);
    vec3 shin = v3_unit_or(way(p, joints[1], joints[2]), down);
    vec3 toes = ball >= 0 ? way(p, joints[2], ball) : v3(0, 0, 0);
    quat leg = p->moves[joints[1]].rotation;
    vec3 heading = quat_unrotate(leg, p->forward);
    vec3 normal = v3_angle(shin, down) < radiansf(AXIS_SNAP) ? down : shin;
    /* A rounded sole rocks before it settles. */
    for (int round = 0; count >= 4 && round < 3; round++)
        normal = sole_normal(p->sole, count, normal, heading);
    if (count == 0)
        p->sole[count++] = place(p, joints[2]);
    normal = v3_angle(normal, down) < radiansf(FLAT_ENOUGH) ? down : normal;

    quat turn = quat_between(normal, down);
    bool pointed = v3_length(v3_reject(toes, normal)) > 0.5f * v3_length(toes);
    float yaw = angle_about(p->up, quat_rotate(turn, pointed ? toes : heading), p->forward);
    turn_joint(p, joints[2], joints[1], twisted(turn, p->up, excess(yaw, MOST_TOE_OUT)));
    for (int i = 0; i < count; i++) {
        floors[0] = maxf(floors[0], v3_dot(p->sole[i], down));
        floors[1] = maxf(floors[1], v3_dot(transform_point(p->moves[joints[2]], p->sole[i]), down));
    }
}

static void find_moves(posing *p, sinew_rest_pose pose) {
    float floors[2] = {-INFINITY, -INFINITY};
    find_axes(p);
    square_trunk(p);
    for (int side = 0; side < 2; side++) {
        pose_arm(p, side, pose);
        pose_leg(p, side, floors);
    }
    /* Straight legs lift the figure, which stays on its floor. */
    for (int i = 0; i < p->model->node_count; i++) {
        int node = p->bind.order[i];
        int parent = p->model->nodes[node].parent;
        if (p->aimed[node])
            p->moves[node].translation = v3_madd(p->moves[node].translation, p->up, floors[1] - floors[0]);
        else
            p->moves[node] = parent < 0 ? transform_identity() : p->moves[parent];
    }
}

static sinew_status check_humanoid(const posing *p, sinew_report *report) {
    static const struct {
        int pair, joint;
    } needed[] = {
        {SN_ARMS, SN_UPPER}, {SN_ARMS, SN_LOWER}, {SN_LEGS, SN_UPPER}, {SN_LEGS, SN_LOWER}, {SN_LEGS, SN_END}};
    if (sinew_roles_body(p->roles) != SINEW_BODY_HUMANOID || role(p, SN_HIPS) < 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: only a humanoid has a T pose or an A pose, and this is none",
                       sn_model_label(p->model));
    for (int i = 0; i < SN_COUNT(needed); i++)
        for (int side = 0; side < 2; side++)
            if (limb_joint(p, needed[i].pair + side, needed[i].joint) < 0)
                return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it cannot take a standard pose, as no joint is its %s",
                               sn_model_label(p->model),
                               sn_role_name(role_limb(needed[i].pair + side, needed[i].joint)));
    int count;
    const sinew_role *list = sinew_roles_list(p->roles, &count);
    for (int i = 0; i < count; i++)
        if (list[i].joint >= p->model->node_count)
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "%s: the roles are another model's", sn_model_label(p->model));
    return SINEW_OK;
}

static sinew_status set_pose(sinew_model *draft, const sinew_roles *roles, sinew_rest_pose pose, sn_pool *pool,
                             sinew_report *report) {
    posing p = {.model = draft, .roles = roles};
    SN_TRY(check_humanoid(&p, report));
    if (!sn_frame_bind(draft, pool, &p.bind))
        return SN_NO_MEMORY(report);
    SN_TRY(sn_surface_gather(draft, &p.bind, SN_SURFACE_SKINNED, pool, &p.surface, report));
    p.moves = SN_NEW(pool, transform, draft->node_count);
    p.aimed = SN_NEW(pool, bool, draft->node_count);
    p.flags = SN_NEW(pool, bool, draft->node_count);
    p.shares = SN_RAW(pool, float, p.surface.vertex_count);
    p.sole = SN_RAW(pool, vec3, MOST_SOLE_POINTS + 1);
    if (pool->failed)
        return SN_NO_MEMORY(report);
    find_moves(&p, pose);
    return sn_model_rebind(draft, &p.bind, p.moves, pool, report);
}

sinew_status sinew_model_set_rest_pose(sinew_model *model, const sinew_rest_pose_options *given, sinew_report *report) {
    sinew_rest_pose_options options = SINEW_REST_POSE_OPTIONS_INIT;
    sized_copy(&options, given);
    if (!model || (unsigned)options.pose > SINEW_REST_A)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a model and a rest pose that this release knows are needed");
    if (options.pose == SINEW_REST_KEEP)
        return SINEW_OK;
    if (model->skin_count == 0 && model->mesh_count > 0 && model->clip_count == 0)
        return SN_FAIL(report, SINEW_ERROR_INPUT, "%s: it has no rig; `sinew rig --rest-pose` makes one in that pose",
                       sn_model_label(model));
    sinew_roles *found = NULL;
    if (!options.roles)
        SN_TRY(sinew_roles_from_model(model, NULL, &found, report));
    sinew_model *draft;
    sinew_status status = sinew_model_clone(model, &draft, report);
    if (status == SINEW_OK) {
        sn_pool pool = sn_model_scratch(model);
        status = set_pose(draft, found ? found : options.roles, options.pose, &pool, report);
        sn_pool_release(&pool);
        status = sn_model_commit(model, draft, status);
    }
    sinew_roles_destroy(found);
    return status;
}
