/* Spring bones in motion. Each tail is a mass, tied to the one above by a spring that pulls both ways, so that a long
 * chain cannot pump itself up. The springs are integrated implicitly, in one pass up the tree and one down. */
#include <string.h>

#include "base/report.h"
#include "runtime/secondary/drive.h"
#include "runtime/secondary/springs.h"
#include "runtime/skeleton.h"

/* A bone or a capsule, in world space. */
typedef struct segment {
    vec3 start, along;
    float radius;
} segment;

typedef struct swing {
    segment animated;
    vec3 head, direction; /* As simulated. */
    vec3 bend;            /* Its tail's offset, less that of the tail above. */
    quat turn;
    vec3 force;
    float diagonal, coupling;
} swing;

struct sinew_spring_state {
    sn_pool pool;
    const sinew_springs *springs;
    sn_drive drive;
    affine *worlds;                  /* A joint each. */
    segment *before, *now, *between; /* The bones, then the colliders. */
    swing *swings;
};

sinew_status sinew_spring_state_create(const sinew_springs *springs, sinew_spring_state **state, sinew_report *report) {
    if (!springs || !state)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "springs and a place for their state are needed");
    sn_pool pool = sn_pool_make(&springs->pool.allocator);
    sinew_spring_state made = {.springs = springs};
    int segments = springs->spring_count + springs->collider_count;
    made.worlds = SN_NEW(&pool, affine, springs->joint_count);
    made.before = SN_NEW(&pool, segment, segments);
    made.now = SN_NEW(&pool, segment, segments);
    made.between = SN_NEW(&pool, segment, segments);
    made.swings = SN_NEW(&pool, swing, springs->spring_count);
    *state = SN_NEW(&pool, sinew_spring_state, 1);
    if (!sn_drive_init(&made.drive, springs->spring_count, &pool)) {
        sn_pool_release(&pool);
        *state = NULL;
        return SN_NO_MEMORY(report);
    }
    made.pool = pool;
    **state = made;
    return SINEW_OK;
}

void sinew_spring_state_destroy(sinew_spring_state *state) {
    if (state)
        sn_pool_release(&state->pool);
}

void sinew_spring_state_reset(sinew_spring_state *state) { state->drive.started = false; }

static const affine *parent_world(const sinew_spring_state *state, int joint, const affine *placement) {
    return state->springs->parents[joint] < 0 ? placement : &state->worlds[state->springs->parents[joint]];
}

static void place_joint(sinew_spring_state *state, int joint, transform local, const affine *placement) {
    affine matrix = affine_from_transform(local);
    state->worlds[joint] = affine_mul(parent_world(state, joint, placement), &matrix);
}

static segment place_segment(const affine *world, vec3 start, vec3 end, float radius) {
    return (segment){affine_point(world, start), affine_vector(world, v3_sub(end, start)),
                     radius * affine_mean_scale(world)};
}

static void read_animation(sinew_spring_state *state, const sinew_pose *pose, const affine *placement) {
    const sinew_springs *s = state->springs;
    segment *now = state->before;
    state->before = state->now;
    state->now = now;
    vec3 *tails = sn_drive_next(&state->drive);
    for (int i = 0; i < s->order_count; i++)
        place_joint(state, s->order[i], rows_get_joint(pose->floats, s->order[i]), placement);
    for (int k = 0; k < s->spring_count; k++) {
        const sinew_spring *spring = &s->springs[k];
        now[k] = place_segment(&state->worlds[spring->joint], v3(0, 0, 0), spring->tail, spring->radius);
        tails[k] = v3_add(now[k].start, now[k].along);
    }
    for (int i = 0; i < s->collider_count; i++) {
        const sinew_collider *c = &s->colliders[i];
        now[s->spring_count + i] = place_segment(&state->worlds[c->joint], c->start, c->end, c->radius);
    }
}

/* A step of backward Euler for the rates and the offsets. */
static void integrate(sinew_spring_state *state, float h) {
    const sinew_springs *s = state->springs;
    vec3 *offsets = state->drive.offsets, *rates = state->drive.rates;
    for (int k = 0; k < s->spring_count; k++) {
        const sn_spring_link *link = &s->links[k];
        swing *w = &state->swings[k];
        w->force = v3_scale(rates[k], link->mass);
        w->force.y -= h * link->mass * link->gravity * v3_length(state->now[k].along);
        w->coupling = h * link->stiffness * (h + link->lag);
        w->diagonal = link->mass;
    }
    for (int k = s->spring_count - 1; k >= 0; k--) {
        const sn_spring_link *link = &s->links[k];
        swing *w = &state->swings[k];
        vec3 pull =
            v3_scale(link->above < 0 ? offsets[k] : v3_sub(offsets[k], offsets[link->above]), h * link->stiffness);
        w->force = v3_sub(w->force, pull);
        if (link->above < 0)
            continue;
        swing *above = &state->swings[link->above];
        float share = w->coupling / (w->diagonal + w->coupling);
        above->force = v3_madd(v3_add(above->force, pull), w->force, share);
        above->diagonal += w->diagonal * share;
    }
    for (int k = 0; k < s->spring_count; k++) {
        const swing *w = &state->swings[k];
        vec3 force = s->links[k].above < 0 ? w->force : v3_madd(w->force, rates[s->links[k].above], w->coupling);
        rates[k] = v3_scale(force, 1 / (w->diagonal + w->coupling));
        offsets[k] = v3_madd(offsets[k], rates[k], h);
    }
}

static vec3 limit_angle(vec3 direction, vec3 animated, float max_angle) {
    if (max_angle >= SN_PIF || v3_dot(direction, animated) >= cosf(max_angle))
        return direction;
    vec3 across = v3_unit_or(v3_reject(direction, animated), v3_perpendicular(animated));
    return v3_madd(v3_scale(animated, cosf(max_angle)), across, sinf(max_angle));
}

/* Turns the bone just enough to bring its tail to the plane that touches each capsule that it is in. */
static vec3 avoid_colliders(const sinew_spring_state *state, const swing *w, vec3 direction, float length) {
    const segment *capsules = state->between + state->springs->spring_count;
    for (int round = 0, touched = 1; touched && round < 3; round++) {
        touched = 0;
        for (const segment *c = capsules; c < capsules + state->springs->collider_count; c++) {
            vec3 tail = v3_madd(w->head, direction, length);
            vec3 nearest = segment_nearest(tail, c->start, v3_add(c->start, c->along));
            float clearance = c->radius + w->animated.radius;
            if (v3_distance2(tail, nearest) >= squaref(0.9999f * clearance))
                continue;
            vec3 normal = v3_unit_or(v3_sub(tail, nearest), v3_perpendicular(direction));
            float rise = clampf((clearance - v3_dot(v3_sub(w->head, nearest), normal)) / length, -1, 1);
            vec3 across = v3_unit_or(v3_reject(direction, normal), v3_perpendicular(normal));
            direction = v3_madd(v3_scale(normal, rise), across, sqrtf(1 - rise * rise));
            touched = 1;
        }
    }
    return direction;
}

/* Gives each bone its length, its limit and its clearance, from the top down, at `share` of the way through the frame.
 */
static void constrain(sinew_spring_state *state, float share) {
    const sinew_springs *s = state->springs;
    vec3 *offsets = state->drive.offsets, *rates = state->drive.rates, zero = v3(0, 0, 0);
    for (int i = 0; i < s->spring_count + s->collider_count; i++) {
        segment from = state->before[i], to = state->now[i];
        if (share < 1) {
            to.start = v3_lerp(from.start, to.start, share);
            to.along = v3_lerp(from.along, to.along, share);
        }
        state->between[i] = to;
    }
    for (int k = 0; k < s->spring_count; k++)
        state->swings[k].bend = v3_sub(offsets[k], s->links[k].above < 0 ? zero : offsets[s->links[k].above]);
    for (int k = 0; k < s->spring_count; k++) {
        int above = s->links[k].above;
        swing *w = &state->swings[k];
        w->animated = state->between[k];
        w->head = w->animated.start;
        if (above >= 0) {
            const swing *up = &state->swings[above];
            w->head = v3_add(up->head, quat_rotate(up->turn, v3_sub(w->head, up->animated.start)));
        }
        float length = v3_length(w->animated.along);
        vec3 animated = v3_unit_or(w->animated.along, v3(0, 1, 0));
        vec3 free = v3_unit_or(v3_add(w->animated.along, w->bend), animated);
        w->direction = limit_angle(free, animated, s->springs[k].max_angle);
        if (length > 0)
            w->direction = avoid_colliders(state, w, w->direction, length);
        w->turn = quat_between(animated, w->direction);

        /* What pushed the tail also stops it, but never throws it back. */
        vec3 push = v3_unit(v3_sub(w->direction, free)), carried = above < 0 ? zero : rates[above];
        vec3 rate = v3_madd(rates[k], push, -minf(v3_dot(rates[k], push), 0));
        rates[k] = v3_add(carried, v3_reject(v3_sub(rate, carried), w->direction));
        offsets[k] = v3_madd(above < 0 ? zero : offsets[above], v3_sub(w->direction, animated), length);
    }
}

static void write_pose(sinew_spring_state *state, sinew_pose *pose, const affine *placement) {
    const sinew_springs *s = state->springs;
    for (int i = 0; i < s->order_count; i++) {
        int joint = s->order[i], k = s->spring_of[joint];
        transform local = rows_get_joint(pose->floats, joint);
        affine back;
        if (k >= 0 && sn_affine_invert(parent_world(state, joint, placement), &back)) {
            vec3 from = quat_rotate(local.rotation, v3_mul(local.scale, s->springs[k].tail));
            quat turn = quat_between(from, affine_vector(&back, state->swings[k].direction));
            local.rotation = quat_unit(quat_mul(turn, local.rotation));
            rows_set_joint(pose->floats, joint, &local);
        }
        place_joint(state, joint, local, placement);
    }
}

void sinew_spring_state_step(sinew_spring_state *state, sinew_pose *pose, const sinew_matrix *placement,
                             float seconds) {
    const sinew_springs *s = state->springs;
    if (pose->skeleton->joint_count != s->joint_count)
        return;
    affine world = placement ? *placement : affine_identity();
    read_animation(state, pose, &world);
    sn_substeps steps = sn_drive_stir(&state->drive, s->size * affine_mean_scale(&world), seconds);
    for (int i = 0; steps.settle && i < 60; i++) {
        integrate(state, 0.05f);
        constrain(state, 1);
        memset(state->drive.rates, 0, (size_t)s->spring_count * sizeof(vec3));
    }
    for (int i = 1; i <= steps.count; i++) {
        integrate(state, steps.seconds);
        constrain(state, steps.jumped ? 1 : (float)i / (float)steps.count);
    }
    if (steps.count == 0)
        constrain(state, 1);
    sn_drive_check(&state->drive);
    if (state->drive.started)
        write_pose(state, pose, &world);
}
