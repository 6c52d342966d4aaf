/* Jacobson, Baran, Kavan, Popovic and Sorkine, "Fast Automatic Skinning Transformations", 2012: the solve. */
#include "runtime/subspace.h"

#include "base/report.h"
#include "base/rotation.h"
#include "runtime/kernels.h"

struct sinew_subspace_state {
    sn_pool pool;
    const sinew_subspace *subspace;
    float *turns; /* [component][cluster] */
    float *inputs, *outputs;
    bool started;
};

void sinew_subspace_destroy(sinew_subspace *subspace) {
    if (subspace)
        sn_pool_release(&subspace->pool);
}

int sinew_subspace_handle_count(const sinew_subspace *subspace) {
    return subspace ? subspace->points[subspace->point_count - 1].handle + 1 : 0;
}

sinew_status sinew_subspace_state_create(const sinew_subspace *subspace, sinew_subspace_state **state,
                                         sinew_report *report) {
    if (!subspace || !state)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "a subspace and a place for its state are needed");
    sn_pool pool = sn_pool_make(&subspace->pool.allocator);
    sinew_subspace_state made = {.subspace = subspace};
    made.turns = SN_NEW(&pool, float, 4 * subspace->width);
    made.inputs = SN_NEW(&pool, float, 3 * subspace->input_count);
    made.outputs = SN_NEW(&pool, float, 3 * maxi(3 * subspace->width, subspace->map_width));
    *state = SN_NEW(&pool, sinew_subspace_state, 1);
    if (pool.failed) {
        sn_pool_release(&pool);
        *state = NULL;
        return SN_NO_MEMORY(report);
    }
    made.pool = pool;
    **state = made;
    return SINEW_OK;
}

void sinew_subspace_state_destroy(sinew_subspace_state *state) {
    if (state)
        sn_pool_release(&state->pool);
}

void sinew_subspace_state_reset(sinew_subspace_state *state) { state->started = false; }

static vec3 get_input(const sinew_subspace_state *state, int index) {
    int row = state->subspace->input_count;
    return v3(state->inputs[index], state->inputs[row + index], state->inputs[2 * row + index]);
}

static void set_input(sinew_subspace_state *state, int index, vec3 value) {
    for (int c = 0; c < 3; c++)
        state->inputs[c * state->subspace->input_count + index] = v3_at(value, c);
}

/* Every cluster starts from the turn that takes the handles nearest to their targets. */
static void start(sinew_subspace_state *state) {
    const sinew_subspace *s = state->subspace;
    vec3 middle = v3(0, 0, 0), columns[3] = {middle, middle, middle};
    for (int i = 0; i < s->point_count; i++)
        middle = v3_madd(middle, s->points[i].rest, 1 / (float)s->point_count);
    for (int a = 0; a < 3; a++) {
        columns[a] = v3_scale(v3_axis(a), 1e-4f); /* What the handles leave open stays unturned. */
        for (int i = 0; i < s->point_count; i++)
            columns[a] =
                v3_madd(columns[a], get_input(state, 3 * s->width + i), v3_at(v3_sub(s->points[i].rest, middle), a));
    }
    quat turn = sn_nearest_rotation(columns);
    for (int g = 0; g < s->width; g++) {
        state->turns[g] = turn.x;
        state->turns[s->width + g] = turn.y;
        state->turns[2 * s->width + g] = turn.z;
        state->turns[3 * s->width + g] = turn.w;
        for (int a = 0; a < 3; a++)
            set_input(state, a * s->width + g, quat_rotate(turn, v3_axis(a)));
    }
    state->started = true;
}

void sinew_subspace_state_solve(sinew_subspace_state *state, const sinew_matrix *targets, int iterations,
                                sinew_matrix *matrices) {
    const sinew_subspace *s = state->subspace;
    vec3 origin = affine_origin(&targets[0]);
    for (int i = 0; i < s->point_count; i++) {
        const affine *target = &targets[s->points[i].handle];
        vec3 point = v3_sub(affine_origin(target), origin);
        if (v3_length2(s->points[i].local) > 0)
            point = v3_add(point, affine_vector(target, s->points[i].local));
        set_input(state, 3 * s->width + i, v3_scale(point, 1 / s->size));
    }
    if (!state->started)
        start(state);
    sn_product product = {s->to_covariances, state->inputs, state->outputs, s->input_count, 3 * s->width};
    for (int i = 0; i < iterations; i++) {
        s->kernels->multiply_rows(&product);
        s->kernels->turn_clusters(s, state->outputs, state->turns, state->inputs);
    }
    product.matrix = s->to_maps;
    product.output_count = s->map_width;
    s->kernels->multiply_rows(&product);
    state->started = isfinite(state->outputs[0] + state->outputs[s->map_width] + state->outputs[2 * s->map_width]);

    for (const sn_subspace_joint *joint = s->joints; joint < s->joints + s->joint_count; joint++) {
        affine map;
        for (int c = 0; c < 3; c++) {
            for (int k = 0; k < 4; k++)
                map.m[c][k] = s->size * state->outputs[c * s->map_width + 4 * joint->bone + k];
            map.m[c][3] += v3_at(origin, c);
        }
        matrices[joint->joint] = affine_mul(&map, &joint->bind);
    }
}
