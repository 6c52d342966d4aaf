#include "handles.h"

#include <math.h>
#include <string.h>

enum { ITERATIONS = 2000 };

void cli_handles_prepare(cli_context *cli, sinew_model *model) {
    if (!cli_flag(cli, "handle") && (cli_flag(cli, "extra-weights") || cli_flag(cli, "clusters")))
        cli_fail(cli, CLI_USAGE, "--extra-weights and --clusters go with --handle");
    int count = cli_integer(cli, "extra-weights", 0, 0, 256);
    if (count > 0)
        cli_check(cli, sinew_model_add_extra_weights(model, count, cli->report));
}

/* Replaces the matrix's rotation, and keeps its scale. */
static void set_rotation(cli_context *cli, sinew_matrix *matrix, const double *q) {
    double length2 = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
    if (!(length2 > 1e-12))
        cli_fail(cli, CLI_USAGE, "--handle: a quaternion cannot be zero");
    for (int c = 0; c < 3; c++) {
        int next = (c + 1) % 3, last = (c + 2) % 3;
        double scale = hypotf(hypotf(matrix->m[0][c], matrix->m[1][c]), matrix->m[2][c]), twice = 2 * scale / length2;
        matrix->m[c][c] = (float)(scale - twice * (q[next] * q[next] + q[last] * q[last]));
        matrix->m[next][c] = (float)(twice * (q[c] * q[next] + q[last] * q[3]));
        matrix->m[last][c] = (float)(twice * (q[c] * q[last] - q[next] * q[3]));
    }
}

static sinew_handle read_handle(cli_context *cli, const sinew_model *model, const char *text,
                                const sinew_matrix *matrices, sinew_matrix *target) {
    const char *name = text, *numbers = strchr(text, '=') ? cli_pair(cli, "handle", text, &name) : NULL;
    sinew_handle handle = {cli_node(cli, model, name), SINEW_HANDLE_TRANSFORM};
    *target = matrices[handle.joint];
    if (!numbers)
        return handle;
    int commas = 0;
    for (const char *at = numbers; *at; at++)
        commas += *at == ',';
    double values[7];
    cli_numbers(cli, "handle", numbers, values, commas > 3 ? 7 : 3);
    for (int axis = 0; axis < 3; axis++)
        target->m[axis][3] = (float)values[axis];
    if (commas > 3)
        set_rotation(cli, target, values + 3);
    else
        handle.kind = SINEW_HANDLE_POSITION;
    return handle;
}

const sinew_matrix *cli_handles_solve(cli_context *cli, const sinew_model *model, const sinew_pose *pose) {
    int count = cli_count(cli, "handle");
    if (count == 0)
        return NULL;
    sinew_matrix *matrices = cli_allocate(cli, sinew_model_node_count(model), sizeof *matrices);
    sinew_matrix *targets = cli_allocate(cli, count, sizeof *targets);
    sinew_handle *handles = cli_allocate(cli, count, sizeof *handles);
    sinew_pose_to_matrices(pose, matrices);
    for (int i = 0; i < count; i++)
        handles[i] = read_handle(cli, model, cli_text_at(cli, "handle", i), matrices, &targets[i]);

    sinew_subspace_options options = SINEW_SUBSPACE_OPTIONS_INIT;
    options.handles.data = handles;
    options.handle_count = count;
    options.job = cli->job;
    options.cluster_count = cli_integer(cli, "clusters", 64, 1, 256);
    sinew_subspace *subspace;
    sinew_subspace_state *state;
    cli_check(cli, sinew_subspace_from_model(model, &options, &subspace, cli->report));
    cli_check(cli, sinew_subspace_state_create(subspace, &state, cli->report));
    sinew_subspace_state_solve(state, targets, ITERATIONS, matrices);
    sinew_subspace_state_destroy(state);
    sinew_subspace_destroy(subspace);
    return matrices;
}
