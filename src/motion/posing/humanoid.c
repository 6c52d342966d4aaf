/* A humanoid's joints, whatever its rig's axes and rest pose are.
 *
 * The body is first straightened, in thought, into a T: legs down, arms out, elbows bending forward. There every
 * joint's frame is the body's own (+X left, +Y up, +Z forward), so one table of limits on rotation vectors serves all
 * rigs. */
#include "motion/posing/anatomy.h"
#include "motion/roles/roles.h"

/* In degrees, for the left side; a healthy adult's, rounded. The arms are so supple that the body joins in only
 * as they near full stretch. */
typedef struct range {
    double lower[3], upper[3], stiffness;
} range;

static const range BACK = {{-30, -45, -35}, {75, 45, 35}, 2}, NECK = {{-55, -75, -40}, {55, 75, 40}, 1.5};
static const range FINGER = {{-10, -25, -90}, {10, 25, 20}, 0.2}, THUMB = {{-45, -45, -45}, {45, 45, 45}, 0.2};
static const range SHOULDER = {{0, -20, -10}, {0, 15, 30}, 2};
static const range ARM[] = {[SN_UPPER] = {{-90, -135, -105}, {90, 50, 90}, 0.04},
                            [SN_LOWER] = {{0, -150, 0}, {0, 0, 0}, 0.03},
                            [SN_END] = {{-90, -25, -75}, {90, 30, 70}, 0.2}};
static const range LEG[] = {[SN_UPPER] = {{-125, -40, -25}, {25, 45, 50}, 1},
                            [SN_LOWER] = {{0, 0, 0}, {150, 0, 0}, 0.5},
                            [SN_END] = {{-38, -20, -25}, {50, 20, 25}, 2},
                            [SN_TOES] = {{-60, 0, 0}, {30, 0, 0}, 4}};

typedef struct body {
    sn_poser_body *a;
    bool limits;
    dquat frame;     /* From the body's axes to the world's. */
    dquat *straight; /* A node each: the turn in the world that takes it into the T. */
} body;

static int role(const body *b, int which) { return sn_roles_joint(b->a->roles, which); }
static int arm_joint(const body *b, int side, int joint) { return role(b, role_limb(SN_ARMS + side, joint)); }
static int leg_joint(const body *b, int side, int joint) { return role(b, role_limb(SN_LEGS + side, joint)); }

static dvec3 between(const body *b, int from, int to) { return d3_sub(b->a->standing[to].p, b->a->standing[from].p); }

/* A body that stands nearly along an axis is taken to stand along it. */
static dvec3 snapped(dvec3 direction) {
    dvec3 u = d3_unit(direction), axis = d3(round(0.55 * u.x), round(0.55 * u.y), round(0.55 * u.z));
    return d3_length(axis) > 0 ? axis : u;
}

static dvec3 across(dvec3 v, dvec3 axis) { return d3_madd(v, axis, -d3_dot(v, axis)); }

static double angle_about(dvec3 axis, dvec3 from, dvec3 to) {
    return atan2(d3_dot(d3_cross(from, to), axis), d3_dot(across(from, axis), to));
}

static void find_frame(body *b, int top) {
    sn_poser_body *a = b->a;
    int left = leg_joint(b, SN_LEFT, SN_UPPER);
    int right = leg_joint(b, SN_RIGHT, SN_UPPER);
    dvec3 rising = d3_add(between(b, a->feet[0], top), between(b, a->feet[1], top));
    a->up = d3_length(rising) > 0 ? snapped(rising) : d3(0, 1, 0);
    dvec3 leftward = left >= 0 && right >= 0 ? between(b, right, left) : d3(0, 0, 0);
    leftward = d3_madd(leftward, between(b, a->feet[1], a->feet[0]), 1e-3);
    b->frame = dquat_between(d3(0, 1, 0), a->up);
    double turn = angle_about(a->up, dquat_rotate(b->frame, d3(1, 0, 0)), snapped(across(leftward, a->up)));
    b->frame = dquat_mul(dquat_axis_angle(a->up, turn), b->frame);
}

static void turn_branch(const body *b, int top, dquat turn) {
    for (int node = 0; node < b->a->node_count; node++)
        if (sn_anatomy_is_under(b->a, node, top))
            b->straight[node] = turn;
}

/* `along` and `bend` are where, in the T, the limb points and where its lower bone goes as it bends. */
static void straighten(const body *b, int upper, int lower, int end, dvec3 along, dvec3 bend) {
    if (upper < 0 || lower < 0)
        return;
    along = dquat_rotate(b->frame, along);
    bend = dquat_rotate(b->frame, bend);
    dquat turn = dquat_between(between(b, upper, lower), along);
    dvec3 shin = end < 0 ? along : d3_unit(dquat_rotate(turn, between(b, lower, end))), hinge = d3_cross(along, bend);
    /* A clear bend shows the hinge. A slight one may be the modeller's accident, and a backward one is a bird's. */
    if (d3_length(across(shin, along)) > 0.35 && d3_dot(d3_unit(across(shin, along)), bend) > -0.5) {
        dquat roll = dquat_axis_angle(along, angle_about(along, shin, bend));
        turn = dquat_mul(roll, turn);
        shin = dquat_rotate(roll, shin);
    }
    turn_branch(b, upper, turn);
    turn_branch(b, lower, dquat_mul(dquat_axis_angle(hinge, angle_about(hinge, shin, along)), turn));
}

/* `share` is this joint's part of the range. A mirror keeps turns about X, and reverses those about Y and Z. */
static void set_joint(const body *b, int node, const range *r, int side, double share) {
    if (node < 0 || node == b->a->hips || b->a->links[node].parent < 0)
        return;
    sinew_link *link = &b->a->links[node];
    dquat parent = dquat_mul(b->straight[link->parent], b->a->standing[link->parent].q);
    dquat own = dquat_mul(b->straight[node], b->a->standing[node].q);
    link->type = SINEW_JOINT_BALL;
    link->stiffness = r->stiffness / share;
    link->origin = rigid_store((rigid){d3_load(link->origin.position), dquat_mul(dquat_conjugate(parent), b->frame)});
    link->offset = rigid_store(rigid_turn(dquat_mul(dquat_conjugate(b->frame), own)));
    for (int k = 0; k < 3; k++) {
        bool reversed = side == SN_RIGHT && k > 0;
        link->lower[k] = b->limits ? (reversed ? -r->upper[k] : r->lower[k]) * share * SN_PI / 180 : -HUGE_VAL;
        link->upper[k] = b->limits ? (reversed ? -r->lower[k] : r->upper[k]) * share * SN_PI / 180 : HUGE_VAL;
    }
}

/* The links from `last` up to, but without, `above` share one range. */
static void set_column(const body *b, int above, int last, const range *r) {
    const sinew_link *links = b->a->links;
    if (above < 0 || !sn_anatomy_is_under(b->a, last, above))
        return;
    int count = 0;
    for (int node = last; node != above; node = links[node].parent)
        count++;
    for (int node = last; node != above; node = links[node].parent)
        set_joint(b, node, r, SN_LEFT, 1.0 / count);
}

static void set_side(const body *b, int side) {
    int foot = leg_joint(b, side, SN_END);
    int hand = arm_joint(b, side, SN_END);
    int thumb = role(b, role_finger(side, SN_THUMB, 0));
    thumb = thumb >= 0 ? thumb : role(b, role_finger(side, SN_THUMB, 1));
    dvec3 outward = d3(side == SN_LEFT ? 1 : -1, 0, 0);
    straighten(b, arm_joint(b, side, SN_UPPER), arm_joint(b, side, SN_LOWER), hand, outward, d3(0, 0, 1));
    straighten(b, leg_joint(b, side, SN_UPPER), leg_joint(b, side, SN_LOWER), foot, d3(0, -1, 0), d3(0, 0, -1));
    if (foot >= 0)
        turn_branch(b, foot, dquat_identity()); /* It stands flat already. */
    set_joint(b, role(b, role_shoulder(side)), &SHOULDER, side, 1);
    for (int joint = 0; joint < SN_COUNT(ARM); joint++)
        set_joint(b, arm_joint(b, side, joint), &ARM[joint], side, 1);
    for (int joint = 0; joint < SN_COUNT(LEG); joint++)
        set_joint(b, leg_joint(b, side, joint), &LEG[joint], side, 1);
    for (int node = 0; hand >= 0 && node < b->a->node_count; node++)
        if (node != hand && sn_anatomy_is_under(b->a, node, hand))
            set_joint(b, node, thumb >= 0 && sn_anatomy_is_under(b->a, node, thumb) ? &THUMB : &FINGER, side, 1);
}

/* What has no role but lies between the hips and a hand or foot, such as a twist bone, keeps its place. */
static void stiffen_helpers(const body *b) {
    sn_poser_body *a = b->a;
    for (int i = 0; i < a->effector_count; i++)
        for (int node = a->effectors[i]; node >= 0 && node != a->hips; node = a->links[node].parent)
            a->links[node].type = SINEW_JOINT_FIXED;
}

bool sn_anatomy_humanise(sn_poser_body *anatomy, bool limits, sn_pool *pool) {
    sn_poser_body *a = anatomy;
    body b = {a, limits, dquat_identity(), SN_NEW(pool, dquat, a->node_count)};
    if (!b.straight)
        return false;
    for (int node = 0; node < a->node_count; node++)
        b.straight[node] = dquat_identity();

    /* The back ends where the arms hang. */
    int head = role(&b, SN_HEAD) >= 0 ? role(&b, SN_HEAD) : role(&b, SN_NECK);
    int chest = arm_joint(&b, SN_LEFT, SN_UPPER);
    int other = arm_joint(&b, SN_RIGHT, SN_UPPER);
    while (chest >= 0 && !sn_anatomy_is_under(a, other, chest))
        chest = a->links[chest].parent;
    chest = sn_anatomy_is_under(a, chest, a->hips) ? chest : a->hips;
    int top = head >= 0 ? head : chest;
    find_frame(&b, top);
    stiffen_helpers(&b);
    set_column(&b, a->hips, chest, &BACK);
    set_column(&b, chest, head, &NECK);
    set_side(&b, SN_LEFT);
    set_side(&b, SN_RIGHT);

    /* As the trunk bends, the centre of mass goes with a point a third of the way up it. */
    a->trunk = chest;
    while (a->trunk != a->hips && a->links[a->trunk].parent != a->hips)
        a->trunk = a->links[a->trunk].parent;
    dvec3 centre = d3_madd(a->standing[a->hips].p, between(&b, a->hips, top), 0.35);
    a->centre = rigid_point(rigid_invert(a->standing[a->trunk]), centre);
    return true;
}
