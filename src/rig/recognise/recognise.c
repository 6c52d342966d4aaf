/* Once the figure's axes and plan are settled, the network looks at it a few more times, at other patches and in a
 * mirror. Each look adds its weightiest votes for each landmark. */
#include "rig/recognise/recognise.h"

#include <assert.h>
#include <string.h>

#include "base/report.h"
#include "geometry/dense.h"
#include "job/job.h"
#include "rig/curve.h"
#include "rig/recognise/looks.h"

static_assert(SN_PART_SAMPLES % SN_PATCHES == 0 && SN_PART_SAMPLES <= SN_FINAL_VIEWS * SN_PATCHES,
              "the first looks label their patches");

sinew_template sn_known_plan(int plan) {
    assert(plan >= 0 && plan < SN_KNOWN_PLANS);
    return sn_body_plan_at(plan)->kind;
}

static void choose_plan(const sn_prior *prior, sn_recognition *recognition) {
    float total = 0, most = -1;
    for (int kind = 0; kind < SN_KINDS; kind++) {
        float chance = prior->possible[kind] ? recognition->kinds[kind] : 0;
        total += chance;
        if (kind < SN_KNOWN_PLANS && prior->possible[kind] && chance > most) {
            most = chance;
            recognition->plan = kind;
        }
    }
    assert(most >= 0);
    recognition->plan_chance = most / maxf(total, 1e-30f);
}

static void gather_votes(sn_look *look, float radius, const affine *to_figure, int seen, sn_vote *votes) {
    static const float LEAST_LOG_SPREAD = -5, MOST_LOG_SPREAD = 1; /* Of a spread in the survey's radii. */
    float *say = look->output.patches.say[seen], total = 0;
    float(*offsets)[SN_PATCHES] = look->output.patches.offsets[seen];
    sn_log_softmax(say, SN_PATCHES);
    for (sn_vote *vote = votes; vote < votes + SN_VOTES_A_VIEW; vote++) {
        int p = argmaxf(say, SN_PATCHES);
        vec3 offset = sn_look_vector(look, v3(offsets[0][p], offsets[1][p], offsets[2][p]));
        vote->place = affine_point(to_figure, v3_madd(look->places[p], offset, SN_OFFSET_UNIT * radius));
        vote->spread = radius * expf(clampf(look->output.patches.log_spread[seen][p] + SN_USUAL_LOG_SPREAD,
                                            LEAST_LOG_SPREAD, MOST_LOG_SPREAD));
        vote->share = expf(say[p]);
        total += vote->share;
        say[p] = -INFINITY;
    }
    for (sn_vote *vote = votes; vote < votes + SN_VOTES_A_VIEW; vote++)
        vote->share /= total * SN_FINAL_VIEWS;
}

static void gather_parts(const sn_look *look, const affine *to_figure, sn_part_sample *samples) {
    for (int p = 0; p < SN_PATCHES; p++) {
        float *chances = samples[p].chances;
        samples[p].place = affine_point(to_figure, look->places[p]);
        for (int part = 0; part < SN_SURFACE_PARTS; part++)
            chances[part] = look->output.patches.parts[look->mirrored ? part_twin(part) : part][p];
        sn_log_softmax(chances, SN_SURFACE_PARTS);
        for (int part = 0; part < SN_SURFACE_PARTS; part++)
            chances[part] = expf(chances[part]);
    }
}

static void look_and_gather(sn_looker *looker, sn_recognition *recognition) {
    for (int k = 0; k < SN_FINAL_VIEWS; k++) {
        looker->looks[k].frame = recognition->frame;
        looker->looks[k].mirrored = k % 2 == 1;
        looker->looks[k].plan = recognition->plan;
    }
    sn_looker_look(looker, SN_FINAL_VIEWS);
    memset(recognition->chains, 0, sizeof recognition->chains);
    affine to_figure;
    sn_affine_invert(&recognition->frame, &to_figure);
    recognition->chains[SN_MARKS_TRUNK] = 1;
    for (ptrdiff_t k = 0; k < SN_FINAL_VIEWS; k++) {
        sn_look *look = &looker->looks[k];
        for (int mark = 0; mark < SN_MARKS; mark++)
            gather_votes(look, looker->survey.radius, &to_figure, look->mirrored ? mark_twin(mark) : mark,
                         recognition->votes[mark] + k * SN_VOTES_A_VIEW);
        if (k * SN_PATCHES < SN_PART_SAMPLES)
            gather_parts(look, &to_figure, recognition->samples + k * SN_PATCHES);
        for (int chain = 1; chain < SN_MARK_CHAINS; chain++)
            recognition->chains[chain] += 1 / (1 + expf(-look->output.figure.chains[chain - 1])) / SN_FINAL_VIEWS;
    }
}

vec3 sn_weighted_votes(const sn_vote *votes, int count) {
    vec3 sum = v3(0, 0, 0);
    for (const sn_vote *vote = votes; vote < votes + count; vote++)
        sum = v3_madd(sum, vote->place, vote->share);
    return sum;
}

static vec3 between_sides(const sn_recognition *recognition, int mark) {
    return v3_lerp(sn_weighted_votes(recognition->votes[mark], SN_VOTES),
                   sn_weighted_votes(recognition->votes[mark_twin(mark)], SN_VOTES), 0.5f);
}

/* In the figure's space. A person's head is over its feet, and an animal's four feet are level. */
static vec3 voted_up(const sn_recognition *recognition) {
    /* Of the way from the balls of the feet to the ankles: the point under the head. */
    static const float BALANCE = 0.6f;
    sinew_template kind = sn_known_plan(recognition->plan);
    vec3 feet = between_sides(recognition, SN_MARK_LEG + SN_LIMB_BALL);
    if (kind == SINEW_TEMPLATE_HUMANOID) {
        feet = v3_lerp(feet, between_sides(recognition, SN_MARK_LEG + SN_LIMB_END), BALANCE);
        return on_midplane(v3_sub(sn_weighted_votes(recognition->votes[SN_MARK_HEAD], SN_VOTES), feet));
    }
    if (kind != SINEW_TEMPLATE_QUADRUPED)
        return v3(0, 1, 0);
    return v3_cross(v3_sub(between_sides(recognition, SN_MARK_ARM + SN_LIMB_BALL), feet), v3(1, 0, 0));
}

/* A person faces across its hips and shoulders, and an animal along its spine. */
static vec3 voted_forward(const sn_recognition *recognition) {
    static const float RISE_WEIGHT = 0.5f; /* A steep spine says less, so its rise counts for the present forward. */
    vec3 left = v3(0, 0, 0);
    if (sn_known_plan(recognition->plan) != SINEW_TEMPLATE_HUMANOID) {
        vec3 spine = v3_sub(sn_weighted_votes(recognition->votes[SN_MARK_NECK], SN_VOTES),
                            sn_weighted_votes(recognition->votes[SN_MARK_PELVIS], SN_VOTES));
        return v3(spine.x, 0, maxf(spine.z, 0) + RISE_WEIGHT * fabsf(spine.y));
    }
    for (int mark = SN_MARK_ARM; mark <= SN_MARK_LEG; mark += SN_MARK_LEG - SN_MARK_ARM)
        left = v3_add(left, v3_sub(sn_weighted_votes(recognition->votes[mark], SN_VOTES),
                                   sn_weighted_votes(recognition->votes[mark_twin(mark)], SN_VOTES)));
    return v3_cross(left, v3(0, 1, 0));
}

/* The candidates lie a quarter turn apart, and the figure may lie between them. A file's own up is kept, and so is its
 * forward unless the figure is well off that: a stance may twist. Returns whether it is worth looking again. */
static bool straighten_frame(const sn_prior *prior, sn_recognition *recognition) {
    static const float KEPT_TWIST = 0.45f, NOTABLE_TURN = 0.03f; /* In radians. */
    affine *frame = &recognition->frame;
    vec3 file_up = affine_column(frame, 1), up = v3(0, 1, 0), forward = v3(0, 0, 1);
    if (v3_length2(prior->up) + v3_length2(prior->forward) == 0 && nearest_axis_cosine(file_up) < SN_SQUARE_COSINE)
        up = v3_unit_or(voted_up(recognition), up);
    if (v3_length2(prior->forward) == 0 && recognition->symmetry == 0 &&
        v3_angle(voted_forward(recognition), forward) > KEPT_TWIST)
        forward = voted_forward(recognition);
    if (v3_angle(up, v3(0, 1, 0)) + v3_angle(forward, v3(0, 0, 1)) < NOTABLE_TURN)
        return false;
    affine turn = sn_upright_frame(up, forward);
    *frame = affine_mul(frame, &turn);
    return true;
}

sinew_status sn_recognise(const sn_shape *shape, sn_plane plane, const sn_prior *prior, const sinew_job *job,
                          sn_pool *pool, sn_recognition *recognition, sinew_report *report) {
    memset(recognition, 0, sizeof *recognition);
    sn_looker *looker = sn_looker_make(shape, prior, job, pool);
    if (!looker)
        return SN_NO_MEMORY(report);
    SN_TRY(sn_progress(job, "fitting", 0.3f, report));
    sn_find_orientation(looker, shape, plane, recognition);
    choose_plan(prior, recognition);
    SN_TRY(sn_progress(job, "fitting", 0.5f, report));
    look_and_gather(looker, recognition);
    if (straighten_frame(prior, recognition))
        look_and_gather(looker, recognition);
    return SINEW_OK;
}
