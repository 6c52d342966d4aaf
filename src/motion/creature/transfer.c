/* One creature's clip on another. Chains of any count meet by their shares of the way, and take the source's turns from
 * the neutral stance. A foot on the floor leaves its own stance as the source's does, at the scale of the legs, so it
 * is planted whenever that one is. A lifted foot goes with the body. */
#include "job/job.h"
#include "model/timing.h"
#include "motion/creature/record.h"

#define PLANTED_HEIGHT 0.05f /* Units over its lowest, under which a foot that keeps still is planted. */
#define PLANTED_SPEED 0.6f   /* Units a second, to which half of the floor's own speed is added. */
#define LIFTED_HEIGHT 0.35f  /* Units, from which a foot goes with the body alone. */

#define SOLE_MISS 0.12f     /* Units by which an animator's planted foot may miss the floor. */
#define FARTHEST_JOINT 1e7f /* Units. From there on, a float cannot tell one foot from the other. */
#define ON_THE_SPOT 0.15f   /* Units. A loop that ends nearer to its start goes nowhere. */

/* Loops. Differences between poses are in units. */
#define SAME_POSE 0.01f     /* A clip whose ends differ by less repeats as it is. */
#define NEARLY_CLOSED 0.03f /* One whose ends differ by less is closed without a cut. */
#define BETTER_CUT 0.8f     /* An earlier cut must leave less than this share of the difference, as it loses frames. */

#define TUCKED_LEG 0.7f       /* Of its standing reach, for a leg that has no partner to follow. */
#define FOOT_TURN_RATE 15     /* A second: how fast a lifted foot takes up the body's heading. */
#define CROUCH 0.08f          /* Units by which the body may come down before the steps are shortened. */
#define LEAST_SUPPLENESS 0.3f /* The thickest trunk still takes this share of a bend. */

enum {
    PROGRESS_FRAMES = 1024,
    STRIDE_SAMPLES = 200, /* Frames in which a stride is tried, at most. */
    PLANTED_A_MISS = 50   /* A stride fits if it misses at most one planted foot in so many. */
};

typedef struct link_pose {
    quat turn; /* From the neutral stance. */
    vec3 position;
} link_pose;

typedef struct transfer {
    sn_retargeting *job;
    sn_creature source, target;
    link_pose *poses;               /* The source's links, a frame after a frame. */
    sn_root_place *path;            /* Of the source, in its units. */
    bool *planted;                  /* For each of the source's legs, its frames. */
    float soles[SN_MOST_CHAINS];    /* The least height of each over its stance. */
    int partners[SN_MOST_CHAINS];   /* For each of the target's legs, the source's; or -1. */
    float headings[SN_MOST_CHAINS]; /* That each was put down with. */
    sn_foot_goal goals[SN_MOST_CHAINS];
    vec3 floor_motion;
    float scale, stride; /* Of the target's units, and the share of that which its legs can cover. */
    float suppleness;    /* The share of the source's bend that the target's trunk takes. */
    float hover;
    bool repeats, grounded;
} transfer;

static link_pose *pose_at(const transfer *t, int frame) {
    return t->poses + (size_t)frame * (size_t)t->source.hull.link_count;
}
static int source_side(const transfer *t, int side) {
    return side == SN_NO_SIDE ? side : side ^ t->job->options.mirror;
}
static vec3 seen(const transfer *t, vec3 point) { return t->job->options.mirror ? mirrored_point(point) : point; }
static quat seen_turn(const transfer *t, quat turn) { return t->job->options.mirror ? mirrored_turn(turn) : turn; }

static void show_frame(transfer *t, int frame) {
    for (int link = SN_HIPS_LINK; link < t->source.hull.link_count; link++) {
        t->source.hull.links[link].turn = quat_mul(pose_at(t, frame)[link].turn, t->source.shapes[link].neutral);
        t->source.hull.links[link].position = pose_at(t, frame)[link].position;
    }
}

static vec3 centre_at(transfer *t, int frame) {
    show_frame(t, frame);
    return sn_creature_centre(&t->source);
}

static vec3 ankle_at(const transfer *t, int leg, int frame) {
    const sn_creature *c = &t->source;
    int link = c->legs[leg].ankle - 1;
    const link_pose *pose = &pose_at(t, frame)[link];
    if (link + 1 < c->legs[leg].chain->end)
        return pose[1].position;
    return v3_add(pose->position, quat_rotate(quat_mul(pose->turn, c->shapes[link].neutral), creature_bone(c, link)));
}

static sinew_status sample_source(transfer *t) {
    sn_retargeting *job = t->job;
    sn_creature *c = &t->source;
    sn_frame frame;
    t->poses = SN_NEW(&job->pool, link_pose, (size_t)job->grid.count * (size_t)c->hull.link_count);
    if (!t->poses || !sn_frame_make(job->source, &job->pool, &frame))
        return SN_NO_MEMORY(job->report);
    for (int f = 0; f < job->grid.count; f++) {
        if (f % PROGRESS_FRAMES == 0)
            SN_TRY(sn_progress(job->options.job, "retargeting", (float)f / (float)job->grid.count, job->report));
        sn_frame_sample(job->source, job->options.clip, (float)(job->result.start + (double)f * job->grid.step),
                        &frame);
        sn_creature_read(c, &frame);
        pose_at(t, f)[SN_ROOT_LINK].turn = quat_identity();
        for (int link = SN_HIPS_LINK; link < c->hull.link_count; link++) {
            pose_at(t, f)[link] = (link_pose){creature_turn(c, link), c->hull.links[link].position};
            if (!(v3_length(c->hull.links[link].position) < FARTHEST_JOINT * c->unit))
                return SN_FAIL(job->report, SINEW_ERROR_INPUT, "%s: frame %d: a joint is too far from the origin",
                               sn_model_label(job->source), f);
        }
    }
    return SINEW_OK;
}

/* The root mean square distance of the joints, in units, with the travel taken out. */
static float difference(const transfer *t, int first, int last) {
    const link_pose *a = pose_at(t, first);
    const link_pose *b = pose_at(t, last);
    vec3 travel = level(v3_sub(b[SN_HIPS_LINK].position, a[SN_HIPS_LINK].position));
    float sum = 0;
    for (int link = SN_HIPS_LINK; link < t->source.hull.link_count; link++)
        sum += v3_distance2(v3_add(a[link].position, travel), b[link].position);
    return sqrtf(sum / (float)t->source.hull.link_count) / t->source.unit;
}

/* Cuts the end where the start best comes again, and spreads over the clip what they still differ by. */
static void close_loop(transfer *t) {
    int end = t->job->grid.count - 1;
    int last = end;
    for (int frame = end - 1; frame > end / 3 && difference(t, 0, end) > NEARLY_CLOSED; frame--)
        last = difference(t, 0, frame) + difference(t, 1, frame + 1) <
                       BETTER_CUT * (difference(t, 0, last) + difference(t, 1, mini(last + 1, end)))
                   ? frame
                   : last;
    t->job->grid.count = last + 1;
    vec3 travel = level(v3_sub(pose_at(t, last)[SN_HIPS_LINK].position, pose_at(t, 0)[SN_HIPS_LINK].position));
    travel = v3_length(travel) < ON_THE_SPOT * t->source.unit ? v3(0, 0, 0) : travel;
    for (int link = SN_HIPS_LINK; link < t->source.hull.link_count; link++) {
        vec3 shift = v3_sub(v3_add(pose_at(t, 0)[link].position, travel), pose_at(t, last)[link].position);
        quat turn = quat_mul(pose_at(t, 0)[link].turn, quat_conjugate(pose_at(t, last)[link].turn));
        for (int f = 1; f <= last; f++) {
            link_pose *pose = &pose_at(t, f)[link];
            pose->position = v3_madd(pose->position, shift, (float)f / (float)last);
            pose->turn = quat_mul(quat_slerp(quat_identity(), turn, (float)f / (float)last), pose->turn);
        }
    }
}

static void straighten(transfer *t) {
    vec3 start = level(centre_at(t, 0));
    vec3 travel = v3_scale(v3_sub(centre_at(t, t->job->grid.count - 1), start), 1 / t->source.unit);
    quat turn = quat_axis_angle(SN_UPWARD, sn_travel_straightening(travel));
    for (link_pose *pose = t->poses; pose < pose_at(t, t->job->grid.count); pose++)
        *pose =
            (link_pose){quat_mul(turn, pose->turn), v3_add(start, quat_rotate(turn, v3_sub(pose->position, start)))};
}

static float clearance(const transfer *t, int leg, int frame) {
    return (ankle_at(t, leg, frame).y - t->source.legs[leg].stance.y) / t->source.unit - t->soles[leg];
}

static vec3 foot_move(const transfer *t, int leg, int frame) {
    int from = mini(frame, maxi(t->job->grid.count - 2, 0));
    int to = mini(from + 1, t->job->grid.count - 1);
    return v3_scale(level(v3_sub(ankle_at(t, leg, to), ankle_at(t, leg, from))), 1 / t->source.unit);
}

static bool find_contacts(transfer *t) {
    sn_frame_grid grid = t->job->grid;
    size_t entries = (size_t)t->source.leg_count * (size_t)grid.count;
    vec3 *moves = SN_NEW(&t->job->pool, vec3, entries);
    t->planted = SN_NEW(&t->job->pool, bool, entries);
    if (!moves || !t->planted)
        return false;
    int count = 0;
    for (int leg = 0; leg < t->source.leg_count; leg++) {
        float least = INFINITY;
        for (int f = 0; f < grid.count; f++)
            least = minf(least, clearance(t, leg, f));
        t->soles[leg] = fabsf(least) < SOLE_MISS ? least : 0;
        for (int f = 0; f < grid.count; f++)
            if (clearance(t, leg, f) < PLANTED_HEIGHT)
                moves[count++] = foot_move(t, leg, f);
    }
    float travel = v3_length(level(v3_sub(centre_at(t, grid.count - 1), centre_at(t, 0)))) / t->source.unit;
    t->floor_motion = sn_travel_floor_motion(moves, count, grid.step, (float)grid.count * grid.step, travel);
    t->grounded = count > 0 || t->target.plan == SINEW_TEMPLATE_SERPENT;
    float fastest =
        (PLANTED_SPEED + travel / (2 * (float)grid.count * grid.step)) * grid.step + v3_length(t->floor_motion) / 2;
    for (int leg = 0; leg < t->source.leg_count; leg++)
        for (int f = 0; f < grid.count; f++)
            t->planted[(size_t)leg * (size_t)grid.count + (size_t)f] =
                clearance(t, leg, f) < PLANTED_HEIGHT && v3_distance(foot_move(t, leg, f), t->floor_motion) < fastest;
    return true;
}

static bool find_path(transfer *t) {
    sn_frame_grid grid = t->job->grid;
    t->path = SN_NEW(&t->job->pool, sn_root_place, grid.count);
    for (int f = 0; t->path && f < grid.count; f++) {
        quat hips = pose_at(t, f)[SN_HIPS_LINK].turn;
        t->path[f].travel = v3_scale(v3_sub(centre_at(t, f), t->source.centre), 1 / t->source.unit);
        t->path[f].heading = t->source.leg_count > 0 && !t->repeats ? heading_of(quat_rotate(hips, SN_LEFTWARD)) : 0;
    }
    if (!t->path)
        return false;
    vec3 cycle = level(v3_sub(t->path[grid.count - 1].travel, t->path[0].travel));
    for (int f = 0; t->repeats && f < grid.count; f++)
        t->path[f].travel = v3_scale(cycle, (float)f / (float)(grid.count - 1));
    return t->repeats || sn_travel_smooth(t->path, grid.count, grid.step, 0, grid.count - 1, &t->job->pool);
}

static int pair_count(const sn_creature *c) {
    int count = 1;
    for (const sn_leg *leg = c->legs; leg < c->legs + c->leg_count; leg++)
        count = maxi(count, leg->chain->repeat + 1);
    return count;
}

/* The leg at the same place in the row, among those that step at the same time. A foreleg that the source lacks steps
 * with the opposite hind leg, as in a trot. */
static void pair_legs(transfer *t) {
    float ratio = (float)(pair_count(&t->source) - 1) / (float)maxi(pair_count(&t->target) - 1, 1);
    for (int i = 0; i < t->target.leg_count; i++) {
        const sn_link_chain *ours = t->target.legs[i].chain;
        float least = INFINITY;
        t->partners[i] = -1;
        for (int k = 0; k < t->source.leg_count; k++) {
            const sn_link_chain *theirs = t->source.legs[k].chain;
            bool crossed = theirs->kind != ours->kind;
            float cost = fabsf((float)theirs->repeat - ratio * (float)ours->repeat) +
                         (float)(2 * ((theirs->repeat ^ ours->repeat) & 1) + 100 * crossed);
            if (theirs->side == (source_side(t, ours->side) ^ crossed) && cost < least) {
                least = cost;
                t->partners[i] = k;
            }
        }
    }
}

/* The source's turn at a share of the way along a chain. */
static quat chain_turn(const transfer *t, const link_pose *pose, const sn_link_chain *chain, float share) {
    const sn_link_shape *shapes = t->source.shapes;
    int link = chain->first;
    while (link + 2 < chain->end && shapes[link + 1].share < share)
        link++;
    int next = mini(link + 1, chain->end - 1);
    float span = shapes[next].share - shapes[link].share;
    return quat_slerp(pose[link].turn, pose[next].turn,
                      span > 0 ? clampf((share - shapes[link].share) / span, 0, 1) : 0);
}

/* The same along the whole of a body without legs, whose hips may be anywhere. */
static quat body_length_turn(const transfer *t, const link_pose *pose, float way_back) {
    const sn_creature *c = &t->source;
    int nearest[2] = {-1, -1};
    float gaps[2] = {INFINITY, INFINITY};
    for (const sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++) {
        for (int link = chain->first; chain_kind_is_axial(chain->kind) && link < chain->end; link++) {
            float gap = sn_creature_way_back(c, chain, link) - way_back;
            if (fabsf(gap) < gaps[gap > 0]) {
                gaps[gap > 0] = fabsf(gap);
                nearest[gap > 0] = link;
            }
        }
    }
    if (nearest[0] < 0 || nearest[1] < 0)
        return pose[maxi(maxi(nearest[0], nearest[1]), SN_HIPS_LINK)].turn;
    return quat_slerp(pose[nearest[0]].turn, pose[nearest[1]].turn, gaps[0] / (gaps[0] + gaps[1]));
}

static const sn_link_chain *partner_chain(const transfer *t, const sn_link_chain *chain) {
    const sn_link_chain *found = sn_creature_chain(&t->source, chain->kind, source_side(t, chain->side), chain->repeat);
    return found ? found : sn_creature_chain(&t->source, chain->kind, source_side(t, chain->side), 0);
}

/* The spine's length over the depth of its flesh; 0 without any. */
static float slenderness(const sn_creature *c) {
    float depth = 0;
    for (int link = c->chains[0].first; link < c->chains[0].end; link++)
        depth = maxf(depth, sn_hull_extent(&c->hull, link, c->centre, SN_UPWARD) +
                                sn_hull_extent(&c->hull, link, c->centre, v3(0, -1, 0)));
    return depth > 0 ? c->chains[0].length / depth : 0;
}

/* A thick trunk would crumple if it bent as a slim one does, so it keeps nearer to the turn of the whole. */
static quat trunk_turn(const transfer *t, const link_pose *pose, float share) {
    const sn_link_chain *spine = &t->source.chains[0];
    quat sum = {0, 0, 0, 0};
    for (int link = spine->first; link < spine->end; link++)
        sum = quat_add(sum, quat_scale(quat_align(pose[link].turn, sum), v3_length(creature_bone(&t->source, link))));
    return quat_slerp(quat_unit(sum), chain_turn(t, pose, spine, share), t->suppleness);
}

static void turn_chain(transfer *t, const link_pose *pose, const sn_link_chain *chain) {
    sn_creature *c = &t->target;
    const sn_link_chain *theirs = partner_chain(t, chain);
    const sn_link_chain *head = sn_creature_chain(&t->source, SN_CHAIN_HEAD, SN_NO_SIDE, 0);
    quat carrier = creature_turn(c, c->hull.links[chain->first].anchor);
    for (int link = chain->first; link < chain->end; link++) {
        const sn_link_shape *shape = &c->shapes[link];
        quat turn = carrier;
        if (chain_kind_is_axial(chain->kind) && c->leg_count == 0 && c->plan != SINEW_TEMPLATE_BIRD)
            turn = seen_turn(
                t, body_length_turn(t, pose, chain->kind == SN_CHAIN_HEAD ? 0 : sn_creature_way_back(c, chain, link)));
        else if (chain->kind == SN_CHAIN_SPINE)
            turn = seen_turn(t, trunk_turn(t, pose, shape->share));
        else if (theirs && chain_kind_is_axial(chain->kind))
            turn = seen_turn(t, chain_turn(t, pose, theirs, shape->share));
        else if (theirs)
            turn = quat_mul(carrier,
                            seen_turn(t, quat_mul(quat_conjugate(pose[t->source.hull.links[theirs->first].anchor].turn),
                                                  chain_turn(t, pose, theirs, shape->share))));
        else if (chain->kind == SN_CHAIN_NECK && head)
            turn = quat_slerp(carrier, seen_turn(t, pose[head->first].turn), shape->share);
        c->hull.links[link].turn =
            quat_mul(turn, chain->kind == SN_CHAIN_WING && !theirs ? shape->folded : shape->neutral);
    }
}

static sn_foot_goal foot_goal(transfer *t, int index, int frame) {
    const sn_leg *leg = &t->target.legs[index];
    const sn_driven_link *top = &t->target.hull.links[leg->chain->first];
    quat carrier = t->target.hull.links[top->anchor].turn;
    vec3 stance = v3_sub(leg->stance, v3_add(top->rest, t->target.settle));
    int partner = t->partners[index];
    if (partner < 0)
        return (sn_foot_goal){v3_add(top->position, quat_rotate(carrier, v3_scale(stance, TUCKED_LEG))), carrier, 0, 1};
    const sn_leg *theirs = &t->source.legs[partner];
    const link_pose *pose = pose_at(t, frame);
    const sn_driven_link *their_top = &t->source.hull.links[theirs->chain->first];
    float height = clearance(t, partner, frame);
    sn_foot_goal goal = {.carried = smoothstepf(PLANTED_HEIGHT, LIFTED_HEIGHT, height)};

    /* In the air the leg reaches as the source's does, for its length. */
    vec3 their_stance = v3_sub(theirs->stance, v3_add(their_top->rest, t->source.settle));
    vec3 reach = quat_unrotate(pose[their_top->anchor].turn,
                               v3_sub(ankle_at(t, partner, frame), pose[theirs->chain->first].position));
    reach = v3_madd(stance, seen(t, v3_sub(reach, their_stance)), leg->length / theirs->length);
    vec3 lifted = v3_add(top->position, quat_rotate(carrier, reach));

    /* The stances differ by an offset, which turns with the body but not under a planted foot. */
    float scale = t->scale * t->stride;
    float heading = t->job->options.mirror ? -t->path[frame].heading : t->path[frame].heading;
    bool planted = t->planted[(size_t)partner * (size_t)t->job->grid.count + (size_t)frame];
    t->headings[index] = lerpf(t->headings[index], heading,
                               frame == 0 ? 1
                               : planted  ? 0
                                          : minf(FOOT_TURN_RATE * t->job->grid.step, 1));
    vec3 offset =
        v3_madd(v3_sub(leg->stance, t->target.centre), seen(t, v3_sub(theirs->stance, t->source.centre)), -scale);
    vec3 placed = v3_madd(t->target.centre, seen(t, v3_sub(ankle_at(t, partner, frame), t->source.centre)), scale);
    placed = v3_add(placed, quat_rotate(quat_axis_angle(SN_UPWARD, t->headings[index]), offset));
    placed.y = leg->stance.y + maxf(height, 0) * t->target.unit;

    goal.ankle = v3_lerp(placed, lifted, goal.carried);
    goal.turn = seen_turn(t, pose[mini(theirs->ankle, theirs->chain->end - 1)].turn);
    if (theirs->ankle == theirs->chain->end)
        goal.turn = quat_slerp(quat_axis_angle(SN_UPWARD, t->headings[index]), goal.turn, goal.carried);
    if (theirs->ankle - theirs->chain->first > 2)
        goal.curl = maxf(
            quat_to_rotvec(quat_mul(quat_conjugate(pose[theirs->ankle - 2].turn), pose[theirs->ankle - 1].turn)).x, 0);
    return goal;
}

static void place_frame(transfer *t, int frame) {
    sn_creature *c = &t->target;
    for (const sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++)
        turn_chain(t, pose_at(t, frame), chain);
    vec3 moved = seen(t, v3_sub(centre_at(t, frame), v3_add(t->source.centre, t->source.settle)));
    moved = v3_mul(moved, v3(t->scale * t->stride, t->scale, t->scale * t->stride));
    moved.y += t->hover;
    sn_creature_place(c, v3_add(v3_add(c->centre, c->settle), moved));
    for (int i = 0; i < c->leg_count; i++)
        t->goals[i] = foot_goal(t, i, frame);
}

static bool is_planted(const transfer *t, int leg, int frame) {
    return t->partners[leg] >= 0 && t->planted[(size_t)t->partners[leg] * (size_t)t->job->grid.count + (size_t)frame];
}

/* Shortens the steps until the planted feet can be reached, with the body a little lower. */
static void fit_stride(transfer *t) {
    const sn_creature *c = &t->target;
    for (int tenths = 10; tenths >= 5; tenths--) {
        t->stride = (float)tenths / 10;
        int planted = 0;
        int missed = 0;
        for (int frame = 0; frame < t->job->grid.count; frame += t->job->grid.count / STRIDE_SAMPLES + 1) {
            place_frame(t, frame);
            for (int i = 0; i < c->leg_count; i++) {
                vec3 chord = v3_sub(c->hull.links[c->legs[i].chain->first].position, t->goals[i].ankle);
                chord.y = maxf(chord.y - CROUCH * c->unit, 0);
                planted += is_planted(t, i, frame);
                missed += is_planted(t, i, frame) && v3_length(chord) > c->legs[i].length;
            }
        }
        if (PLANTED_A_MISS * missed <= planted)
            return;
    }
}

/* A clip that never touches the floor keeps its shape, and is lifted as a whole. */
static void find_hover(transfer *t) {
    float lowest = 0;
    for (int frame = 0; frame < t->job->grid.count; frame++) {
        place_frame(t, frame);
        for (int i = 0; i < t->target.leg_count; i++)
            sn_leg_reach(&t->target, &t->target.legs[i], &t->goals[i]);
        lowest = minf(lowest, sn_hull_lowest(&t->target.hull, SN_HIPS_LINK, t->target.hull.link_count).y);
    }
    t->hover = -lowest;
}

/* 1 where the source's trunk lies on the floor. A body that does so in its bind pose, as a spider's may, does not. */
static float resting(transfer *t, int frame) {
    const sn_creature *c = &t->source;
    show_frame(t, frame);
    float height = sn_hull_lowest(&c->hull, SN_HIPS_LINK, c->chains[0].end).y / c->unit;
    if (t->target.plan == SINEW_TEMPLATE_SERPENT)
        return c->plan != SINEW_TEMPLATE_SERPENT || !c->hull.any ? 1 : 1 - smoothstepf(0.05f, 0.2f, height);
    float sunk = 1 - sn_creature_centre(c).y / (c->centre.y + c->settle.y);
    return c->leg_count == 0 ? 0 : (1 - smoothstepf(0.02f, 0.15f, height)) * smoothstepf(0.3f, 0.5f, sunk);
}

static void note_used(const transfer *t) {
    const sn_creature *c = &t->source;
    for (const sn_link_chain *chain = c->chains; chain < c->chains + c->chain_count; chain++) {
        bool used =
            chain->kind <= SN_CHAIN_HEAD || sn_creature_chain(&t->target, chain->kind, source_side(t, chain->side), 0);
        for (int link = chain->first; used && link < chain->end; link++)
            t->job->used[c->hull.links[link].joint] = true;
    }
}

static sinew_status record(transfer *t) {
    sn_retargeting *job = t->job;
    sn_recording recording;
    if (!sn_recording_start(&recording, &t->target, job))
        return SN_NO_MEMORY(job->report);
    float unit = t->source.unit * t->scale * t->stride;
    for (int frame = 0; frame < job->grid.count; frame++) {
        place_frame(t, frame);
        sn_creature_settle(&t->target, t->goals, resting(t, frame));
        for (int i = 0; i < t->target.leg_count; i++)
            sn_recording_note_foot(&recording, frame, i, is_planted(t, i, frame), t->goals[i].ankle);
        sn_root_place root = {v3_scale(seen(t, t->path[frame].travel), unit),
                              t->path[frame].heading * (job->options.mirror ? -1.0f : 1)};
        if (job->options.root_motion == SINEW_TRAVEL_ON_ROOT) {
            vec3 gained = v3_scale(seen(t, t->floor_motion), -unit * (float)frame);
            sn_hull_shift(&t->target.hull, gained);
            root.travel = v3_add(root.travel, gained);
        }
        sn_recording_add(&recording, frame, root);
    }
    SN_TRY(sn_progress(job->options.job, "retargeting", 1, job->report));
    return sn_recording_finish(&recording, t->repeats);
}

sinew_status sn_retarget_creature(sn_retargeting *job) {
    transfer *t = SN_NEW(&job->pool, transfer, 1);
    if (!t)
        return SN_NO_MEMORY(job->report);
    t->job = job;
    const sn_animation *clip = &job->source->clips[job->options.clip];
    SN_TRY(sn_retargeting_choose_frames(job, sn_clip_duration(clip), sn_clip_frame_rate(clip)));
    SN_TRY(sn_creature_measure(&t->source, job->source, job->options.source_roles, -1, &job->pool, job->report));
    SN_TRY(sn_creature_measure(&t->target, job->model, job->options.target_roles, job->root, &job->pool, job->report));
    SN_TRY(sample_source(t));
    if (job->options.close_loop)
        close_loop(t);
    if (job->options.straighten)
        straighten(t);
    t->repeats = job->grid.count > 3 && difference(t, 0, job->grid.count - 1) < SAME_POSE;
    bool legged = t->source.leg_count > 0 && t->target.leg_count > 0;
    t->scale = job->result.scale = legged ? t->target.unit / t->source.unit : t->target.length / t->source.length;
    float theirs = slenderness(&t->source);
    float ours = slenderness(&t->target);
    t->suppleness = ours > 0 && theirs > 0 ? clampf(squaref(ours / theirs), LEAST_SUPPLENESS, 1) : 1;
    pair_legs(t);
    if (!find_contacts(t) || !find_path(t))
        return SN_NO_MEMORY(job->report);
    fit_stride(t);
    if (!t->grounded)
        find_hover(t);
    note_used(t);
    return record(t);
}
