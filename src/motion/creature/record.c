#include "motion/creature/record.h"

#include "motion/footfalls.h"
#include "motion/roles/roles.h"

bool sn_recording_start(sn_recording *r, sn_creature *creature, sn_retargeting *job) {
    size_t feet = (size_t)creature->leg_count * (size_t)job->grid.count;
    *r = (sn_recording){creature, job, SN_NEW(&job->pool, transform *, job->model->node_count),
                        SN_NEW(&job->pool, bool, feet), SN_NEW(&job->pool, float, feet)};
    for (int node = 0; r->keys && node < job->model->node_count; node++) {
        job->driven[node] = sn_creature_drives(creature, node);
        if (job->driven[node])
            r->keys[node] = SN_RAW(&job->pool, transform, job->grid.count);
    }
    return !job->pool.failed;
}

void sn_recording_note_foot(sn_recording *r, int frame, int leg, bool planted, vec3 goal) {
    size_t at = (size_t)leg * (size_t)r->job->grid.count + (size_t)frame;
    r->planted[at] = planted;
    r->misses[at] = v3_length(level(v3_sub(leg_ankle(r->creature, &r->creature->legs[leg]), goal)));
}

void sn_recording_add(sn_recording *r, int frame, sn_root_place root) {
    sn_creature_place_root(r->creature, r->job->options.root_motion, root);
    for (int node = 0; node < r->job->model->node_count; node++)
        if (r->keys[node])
            r->keys[node][frame] = sn_creature_local(r->creature, node);
}

static void measure_drift(const sn_recording *r) {
    sinew_retarget_result *result = &r->job->result;
    int count = r->job->grid.count;
    for (int leg = 0; leg < r->creature->leg_count; leg++) {
        const bool *planted = r->planted + (size_t)leg * (size_t)count;
        float worst = 0;
        for (int frame = 0; frame < count; frame++) {
            worst = planted[frame] ? maxf(worst, r->misses[(size_t)leg * (size_t)count + (size_t)frame]) : 0;
            if (planted[frame] && (frame + 1 == count || !planted[frame + 1])) {
                result->contact_count++;
                result->drift += worst / r->creature->legs[leg].length;
            }
        }
    }
    result->drift /= (float)maxi(result->contact_count, 1);
}

static bool add_footfalls(const sn_recording *r, bool repeats) {
    const sn_creature *c = r->creature;
    const sn_layout *layout = r->job->options.target_roles->layout;
    sn_footfalls feet[SN_MOST_CHAINS];
    bool led = false;
    for (int i = 0; i < c->leg_count; i++) {
        const sn_link_chain *chain = c->legs[i].chain;
        feet[i] = (sn_footfalls){.planted = r->planted + (size_t)i * (size_t)r->job->grid.count,
                                 .leads = !led && chain->kind == SN_CHAIN_LEG && chain->side == SN_LEFT};
        led |= feet[i].leads;
        /* Every leg's third joint is its foot, by name. */
        if (!sn_layout_name(layout, &layout->chains[chain - c->chains], SN_END, feet[i].name))
            feet[i].name[0] = 0;
    }
    return sn_footfalls_mark(r->job->model, feet, c->leg_count, r->job->grid, repeats);
}

sinew_status sn_recording_finish(sn_recording *r, bool repeats) {
    sn_retargeting *job = r->job;
    bool added = sn_model_new_clip(job->model, job->options.name) != NULL;
    for (int node = 0; added && node < job->model->node_count; node++) {
        if (r->keys[node] && !sn_keys_are_finite(r->keys[node], (size_t)job->grid.count))
            return SN_FAIL(job->report, SINEW_ERROR_INPUT,
                           "%s: it cannot be posed: a joint has no scale, or one too large",
                           sn_model_label(job->model));
        bool moves = r->keys[node] && r->creature->carriers[node] >= SN_HIPS_LINK;
        added =
            sn_keys_add(job->model, node, r->keys[node] ? r->keys[node] : &r->creature->bind.locals[node],
                        !r->keys[node], job->grid, moves, r->keys[node] && r->creature->carriers[node] <= SN_HIPS_LINK);
    }
    measure_drift(r);
    return added && add_footfalls(r, repeats) ? SINEW_OK : SN_NO_MEMORY(job->report);
}
