/* A robot's controller with the runtime alone: a tip traces a circle that leaves the workspace, with a bound on the
 * work and on the joints' speed in each tick. With a pack, the mechanism would be sinew_pack_mechanism(pack). */
#include <math.h>
#include <stdio.h>

#include <sinew/runtime.h>

int main(void) {
    /* A turntable, a shoulder and an elbow, which reach 0.7 m. */
    static const double offsets[4][3] = {{0, 0, 0}, {0, 0, 0.2}, {0.4, 0, 0}, {0.3, 0, 0}};
    sinew_link links[4];
    for (int i = 0; i < 4; i++) {
        links[i] = (sinew_link)SINEW_LINK_INIT;
        links[i].parent = i - 1;
        links[i].type = i < 3 ? SINEW_JOINT_REVOLUTE : SINEW_JOINT_FIXED;
        links[i].lower[0] = i == 2 ? 0 : -2.5;
        links[i].upper[0] = 2.5;
        for (int axis = 0; axis < 3; axis++) {
            links[i].origin.position[axis] = offsets[i][axis];
            links[i].axis[axis] = axis == (i == 0 ? 2 : 1);
        }
    }
    sinew_mechanism *arm;
    sinew_ik *ik;
    if (sinew_mechanism_create(links, 4, NULL, &arm, NULL) != SINEW_OK ||
        sinew_ik_create(arm, 1, &ik, NULL) != SINEW_OK)
        return 1;

    sinew_ik_target target = SINEW_IK_TARGET_INIT;
    target.link = 3;
    target.orientation_weight = 0;
    sinew_ik_options options = SINEW_IK_OPTIONS_INIT;
    options.max_restarts = 0;
    options.max_iterations = 10;
    options.max_change = 0.04; /* 4 rad/s at 100 ticks a second. */
    sinew_ik_result result = SINEW_IK_RESULT_INIT;
    double values[3] = {0, -0.8, 1.9};
    for (int tick = 0; tick <= 600; tick++) {
        double angle = tick * 6.283185307179586 / 600;
        target.place = (sinew_rigid){{0.6 - 0.2 * cos(angle), 0.2 * sin(angle), 0.2}, {0, 0, 0, 1}};
        if (sinew_ik_solve(ik, &target, 1, &options, values, &result, NULL) != SINEW_OK)
            break;
        if (tick % 100 == 0)
            printf("%.0f s: joints %6.3f %6.3f %6.3f, %6.2f mm off\n", tick / 100.0, values[0], values[1], values[2],
                   1000 * result.position_error);
    }
    sinew_ik_destroy(ik);
    sinew_mechanism_destroy(arm);
    return result.reached ? 0 : 1;
}
