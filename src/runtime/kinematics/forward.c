/* Forward kinematics and Jacobians. Both climb from the tip, so they need no list of joints and no scratch memory. */
#include <string.h>

#include "runtime/kinematics/mechanism.h"

/* A joint's frame in that of the joint above. */
static inline rigid joint_local(const sn_link_joint *joint, const double *values) {
    const double *own = values + joint->value;
    rigid local = joint->origin;
    if (joint->type == SINEW_JOINT_REVOLUTE) {
        local.q = dquat_mul_z(local.q, z_turn_of(joint->multiplier * *own + joint->shift));
    } else if (joint->type == SINEW_JOINT_PRISMATIC) {
        local.p = d3_madd(local.p, dquat_z_axis(local.q), joint->multiplier * *own + joint->shift);
    } else {
        if (joint->type == SINEW_JOINT_FLOATING) {
            local.p = rigid_point(local, d3_load(own));
            own += 3;
        }
        double angle = d3_length(d3_load(own));
        z_turn turn = z_turn_of(angle);
        dvec3 v = d3_scale(d3_load(own), angle > 0 ? turn.z / angle : 0);
        local.q = dquat_mul(local.q, (dquat){v.x, v.y, v.z, turn.w});
    }
    return local;
}

/* From a joint's frame up to that of `top`. A run of hinges has its sines found together first, as vector code. */
static rigid climb(const sinew_mechanism *m, const double *values, const sn_mount *from, int top) {
    enum { RUN = 8 };
    rigid place = from->place;
    for (int j = from->joint; j != top;) {
        const sn_link_joint *run[RUN];
        double angles[RUN] = {0}, z[RUN], w[RUN];
        int count = 0;
        for (; count < RUN && j != top && m->joints[j].type == SINEW_JOINT_REVOLUTE; j = run[count++]->parent) {
            const sn_link_joint *joint = run[count] = &m->joints[j];
            double angle = joint->multiplier * values[joint->value] + joint->shift;
            if (!is_tame(angle))
                break;
            angles[count] = angle;
        }
        if (count == 0) {
            place = rigid_mul(joint_local(&m->joints[j], values), place);
            j = m->joints[j].parent;
            continue;
        }
        for (int k = 0; k < RUN; k++) {
            z_turn turn = z_turn_of_tame(angles[k]);
            z[k] = turn.z;
            w[k] = turn.w;
        }
        for (int k = 0; k < count; k++)
            place = rigid_mul((rigid){run[k]->origin.p, dquat_mul_z(run[k]->origin.q, (z_turn){z[k], w[k]})}, place);
    }
    return place;
}

rigid sn_mechanism_locate(const sinew_mechanism *mechanism, const double *values, const sn_mount *base,
                          const sn_mount *tip) {
    int top = mechanism_common_joint(mechanism, base->joint, tip->joint);
    return rigid_relative(climb(mechanism, values, base, top), climb(mechanism, values, tip, top));
}

void sinew_mechanism_locate(const sinew_mechanism *mechanism, const double *values, int base, int link,
                            sinew_rigid *place) {
    sn_mount from = mechanism_mount(mechanism, base), tip = mechanism_mount(mechanism, link);
    *place = rigid_store(base < 0 ? climb(mechanism, values, &tip, -1)
                                  : sn_mechanism_locate(mechanism, values, &from, &tip));
}

void sn_mechanism_frames(const sinew_mechanism *mechanism, const double *values, rigid *frames) {
    for (int j = 0; j < mechanism->joint_count; j++) {
        const sn_link_joint *joint = &mechanism->joints[j];
        rigid local = joint_local(joint, values);
        frames[j] = joint->parent < 0 ? local : rigid_mul(frames[joint->parent], local);
    }
}

rigid sn_link_local(const sinew_mechanism *mechanism, int link, const double *values) {
    const sinew_link *own = &mechanism->links[link];
    if (own->type == SINEW_JOINT_FIXED)
        return rigid_mul(rigid_load(&own->origin), rigid_load(&own->offset));
    sn_mount parent = mechanism_mount(mechanism, own->parent);
    return rigid_relative(parent.place, climb(mechanism, values, &mechanism->mounts[link], parent.joint));
}

void sinew_mechanism_locate_all(const sinew_mechanism *mechanism, const double *values, sinew_rigid *places) {
    for (int n = 0; n < mechanism->link_count; n++) {
        int link = mechanism->order[n], parent = mechanism->links[link].parent;
        rigid local = sn_link_local(mechanism, link, values);
        places[link] = rigid_store(parent < 0 ? local : rigid_mul(rigid_load(&places[parent]), local));
    }
}

/* Columns add up, as a value may drive several joints. */
static void add_column(const sn_jacobian *jacobian, int value, dvec3 linear, dvec3 angular) {
    int column = jacobian->columns ? jacobian->columns[value] : value;
    const double entries[6] = {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
    for (int row = 0; row < 6 && column >= 0; row++)
        jacobian->rows[(size_t)row * (size_t)jacobian->width + (size_t)column] += entries[row];
}

static dvec3 unit_axis(int k) { return d3(k == 0, k == 1, k == 2); }

/* The angular velocity, in the turned frame, for each component of a rotation vector: SO(3)'s right Jacobian. */
static void ball_rates(dvec3 v, dvec3 rates[3]) {
    double angle2 = d3_dot(v, v), first = 0.5 - angle2 / 24, second = 1.0 / 6 - angle2 / 120;
    if (angle2 > 1e-6) {
        double angle = sqrt(angle2);
        z_turn half = z_turn_of(angle);
        first = 2 * half.z * half.z / angle2;
        second = (angle - 2 * half.z * half.w) / (angle2 * angle);
    }
    for (int k = 0; k < 3; k++) {
        dvec3 across = d3_cross(v, unit_axis(k));
        rates[k] = d3_madd(d3_madd(unit_axis(k), across, -first), d3_cross(v, across), second);
    }
}

/* `tip` is in the joint's frame, and `outward` turns that frame's vectors into the base's. */
static void add_joint(const sn_link_joint *joint, const double *values, dvec3 tip, dquat outward, double sign,
                      const sn_jacobian *jacobian) {
    dvec3 arm = dquat_rotate(outward, tip), none = d3(0, 0, 0);
    if (joint->type == SINEW_JOINT_REVOLUTE || joint->type == SINEW_JOINT_PRISMATIC) {
        dvec3 axis = d3_scale(dquat_z_axis(outward), sign * joint->multiplier);
        if (joint->type == SINEW_JOINT_REVOLUTE)
            add_column(jacobian, joint->value, d3_cross(axis, arm), axis);
        else
            add_column(jacobian, joint->value, axis, none);
        return;
    }
    int first = joint->value + (joint->type == SINEW_JOINT_FLOATING ? 3 : 0);
    dvec3 turn = d3_load(values + first), rates[3];
    ball_rates(turn, rates);
    for (int k = 0; k < 3; k++) {
        dvec3 axis = d3_scale(dquat_rotate(outward, rates[k]), sign);
        add_column(jacobian, first + k, d3_cross(axis, arm), axis);
    }
    if (joint->type == SINEW_JOINT_FLOATING) {
        dquat unturned = dquat_mul(outward, dquat_conjugate(dquat_from_rotvec(turn)));
        for (int k = 0; k < 3; k++)
            add_column(jacobian, joint->value + k, d3_scale(dquat_rotate(unturned, unit_axis(k)), sign), none);
    }
}

/* `from` holds the tip's place in the frame of the first joint to climb from. */
static void add_side(const sinew_mechanism *m, const double *values, sn_mount from, int top, dquat tip_in_base,
                     double sign, const sn_jacobian *jacobian) {
    for (int j = from.joint; j != top; j = m->joints[j].parent) {
        dquat outward = dquat_mul(tip_in_base, dquat_conjugate(from.place.q));
        add_joint(&m->joints[j], values, from.place.p, outward, sign, jacobian);
        from.place = rigid_mul(joint_local(&m->joints[j], values), from.place);
    }
}

void sn_mechanism_jacobian(const sinew_mechanism *mechanism, const double *values, const sn_mount *base,
                           const sn_mount *tip, rigid place, const sn_jacobian *jacobian) {
    if (jacobian->width == 0)
        return;
    memset(jacobian->rows, 0, 6 * (size_t)jacobian->width * sizeof(double));
    int top = mechanism_common_joint(mechanism, base->joint, tip->joint);
    add_side(mechanism, values, *tip, top, place.q, 1, jacobian);
    /* A joint that carries the base moves the tip the other way, as the base sees it. */
    add_side(mechanism, values, (sn_mount){rigid_mul(base->place, place), base->joint}, top, place.q, -1, jacobian);
}

void sinew_mechanism_jacobian(const sinew_mechanism *mechanism, const double *values, int base, int link,
                              double *jacobian) {
    sn_mount from = mechanism_mount(mechanism, base), tip = mechanism_mount(mechanism, link);
    sn_mechanism_jacobian(mechanism, values, &from, &tip, sn_mechanism_locate(mechanism, values, &from, &tip),
                          &(sn_jacobian){jacobian, mechanism->value_count, NULL});
}
