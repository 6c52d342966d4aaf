#include "motion/posing/anatomy.h"

#include "anatomy/robot_names.h"
#include "base/tree.h"
#include "model/frame.h"
#include "model/helper.h"
#include "motion/roles/roles.h"

static int role(const sn_poser_body *a, int which) { return sn_roles_joint(a->roles, which); }

bool sn_anatomy_is_under(const sn_poser_body *anatomy, int link, int ancestor) {
    return tree_is_under(SN_PARENTS(anatomy->links), link, ancestor);
}

static void add_node(int *list, int *count, int most, int node) {
    for (int i = 0; i < *count; i++)
        if (list[i] == node)
            return;
    if (node >= 0 && *count < most)
        list[(*count)++] = node;
}

static void add_effector(sn_poser_body *a, int node) {
    add_node(a->effectors, &a->effector_count, SN_MOST_EFFECTORS, node);
}

static void set_ball(sinew_link *link, double limit, double stiffness) {
    link->type = SINEW_JOINT_BALL;
    link->stiffness = stiffness;
    for (int k = 0; k < 6; k++) {
        link->lower[k] = -limit;
        link->upper[k] = limit;
    }
}

/* Each link is hung on the last one before it in its line, unless it is under that one already. The line is
 * of roles, and ends with -1. */
static void mend_line(sn_poser_body *a, const int *line) {
    for (int above = -1; *line >= 0; line++) {
        int node = role(a, *line);
        if (node >= 0 && above >= 0 && !sn_anatomy_is_under(a, node, above) && !sn_anatomy_is_under(a, above, node)) {
            a->links[node].parent = above;
            a->links[node].origin = rigid_store(rigid_relative(a->standing[above], a->standing[node]));
            a->links[node].offset = (sinew_rigid)SINEW_RIGID_IDENTITY;
        }
        above = node >= 0 ? node : above;
    }
}

static void mend_parents(sn_poser_body *a) {
    mend_line(a, (const int[]){SN_HIPS, SN_SPINE, SN_CHEST, SN_UPPER_CHEST, SN_NECK, SN_HEAD, -1});
    for (int leg = SN_LEGS; leg < SN_ARMS; leg++)
        mend_line(a, (const int[]){SN_HIPS, role_limb(leg, SN_UPPER), role_limb(leg, SN_LOWER), role_limb(leg, SN_END),
                                   role_limb(leg, SN_TOES), -1});
    for (int arm = SN_ARMS; arm < SN_LIMBS; arm++)
        mend_line(a, (const int[]){SN_HIPS, SN_SPINE, role_shoulder(arm & 1), role_limb(arm, SN_UPPER),
                                   role_limb(arm, SN_LOWER), role_limb(arm, SN_END), -1});
}

/* A skin's joints are balls; with no skin, all nodes are. One that carries much is stiff, so that a drag moves the near
 * joints most. `weights` is scratch memory. */
static void make_balls(const sinew_model *model, sn_poser_body *a, double limit, int *weights) {
    for (int s = 0; s < model->skin_count; s++)
        for (int j = 0; j < model->skins[s].joint_count; j++)
            weights[model->skins[s].joints[j]] = !sn_node_is_helper(model, model->skins[s].joints[j]);
    for (int node = 0; node < a->node_count; node++)
        if (weights[node] || (model->skin_count == 0 && model->nodes[node].mesh < 0))
            set_ball(&a->links[node], limit, weights[node] = 1);
    for (int n = a->node_count - 1; n >= 0; n--) {
        int node = a->order[n], parent = a->parents[node];
        a->links[node].stiffness = maxi(weights[node], 1);
        if (parent >= 0)
            weights[parent] += weights[node];
    }
    int total = 0;
    for (int node = 0; node < a->node_count; node++)
        total = maxi(total, weights[node]);
    for (int node = 0; node < a->node_count; node++) {
        int parent = a->parents[node];
        if (a->hips >= 0 && !sn_anatomy_is_under(a, node, a->hips))
            a->links[node].type = SINEW_JOINT_FIXED;
        /* A fork that carries most of the model is its trunk. */
        bool forks = parent >= 0 && weights[node] > 0 && weights[parent] > weights[node] + 1;
        for (int above = parent; a->hips < 0 && forks && 4 * weights[parent] > 3 * total && above >= 0;
             above = a->parents[above])
            a->links[above].type = SINEW_JOINT_FIXED;
    }
}

/* A robot that walks has two feet or more, and says so in their names. */
static void find_robot_feet(sn_poser_body *a) {
    for (int w = 0; w < SN_ROBOT_PART_WORDS && a->foot_count < 2; w++) {
        a->foot_count = 0;
        for (int n = a->node_count - 1; n >= 0; n--) {
            int node = a->order[n], carrier = node;
            while (carrier >= 0 && a->links[carrier].type == SINEW_JOINT_FIXED)
                carrier = a->parents[carrier];
            bool is_new = carrier >= 0 && sn_link_name_has(a->links[node].name, SN_ROBOT_FOOT, w);
            for (int f = 0; f < a->foot_count; f++)
                is_new = is_new && !sn_anatomy_is_under(a, a->feet[f], carrier);
            if (is_new)
                add_node(a->feet, &a->foot_count, SN_MOST_FEET, carrier);
        }
    }
    a->foot_count = a->foot_count < 2 ? 0 : a->foot_count;
}

/* Its root link travels, unless it has a floating joint of its own. */
static void free_robot(const sinew_model *model, sn_poser_body *a) {
    find_robot_feet(a);
    for (int node = a->foot_count ? a->feet[0] : -1; sn_node_is_link(model, node); node = a->parents[node]) {
        a->hips = node;
        if (a->links[node].type == SINEW_JOINT_FLOATING)
            break;
    }
    if (a->hips < 0)
        return;
    /* Its masses are not known. A point a little above the root link stands for their centre. */
    rigid root = a->standing[a->hips];
    a->links[a->hips].stiffness = 5;
    a->trunk = a->hips;
    a->up = dquat_z_axis(root.q);
    a->centre = d3(0, 0, 0.25 * d3_dot(d3_sub(root.p, a->standing[a->feet[0]].p), a->up));
}

/* A robot's wrist or ankle is several links, of which the last is the hand or the foot. It ends where fingers fork. */
static int last_link(const sn_poser_body *a, int link) {
    for (;;) {
        int next = -1, count = 0;
        for (int node = 0; node < a->node_count; node++) {
            int above = a->links[node].type == SINEW_JOINT_FIXED ? -1 : a->parents[node];
            while (above >= 0 && above != link && a->links[above].type == SINEW_JOINT_FIXED)
                above = a->parents[above];
            if (above == link) {
                next = node;
                count++;
            }
        }
        if (count != 1)
            return link;
        link = next;
    }
}

/* The ends are the head, the hands and then the feet. */
static int limb_of_end(int index) { return index <= 2 ? SN_ARMS + index - 1 : SN_LEGS + index - 3; }

int sn_end_role(int index) { return index == 0 ? SN_HEAD : role_limb(limb_of_end(index), SN_END); }

static void find_limbs(sn_poser_body *a, sinew_body body) {
    for (int i = 0; i < SN_ENDS; i++) {
        int middle = i == 0 ? SN_NECK : role_limb(limb_of_end(i), SN_LOWER);
        int end = role(a, sn_end_role(i)) >= 0 ? role(a, sn_end_role(i)) : role(a, middle);
        end = a->is_robot && end >= 0 ? last_link(a, end) : end;
        a->ends[i] = end;
        add_effector(a, end);
        if (!a->is_robot && i >= (body == SINEW_BODY_QUADRUPED ? 1 : 3))
            add_node(a->feet, &a->foot_count, SN_MOST_FEET, end);
    }
    for (int limb = 0; limb < SN_LIMBS; limb++)
        a->knees[limb] = role(a, role_limb(limb, SN_LOWER));
    if (!a->is_robot && a->foot_count >= 2)
        a->hips = role(a, SN_HIPS);
}

/* A robot's tool by its usual names; else the leaves that some joint moves, the deepest first. */
static void find_ends(const sinew_model *model, sn_poser_body *a, int *depths) {
    for (int n = 0; n < a->node_count; n++) {
        int node = a->order[n], parent = a->parents[node];
        depths[node] = (parent < 0 ? 0 : depths[parent]) + (a->links[node].type != SINEW_JOINT_FIXED);
    }
    for (int w = 0; a->is_robot && w < SN_ROBOT_PART_WORDS && a->effector_count == 0; w++)
        for (int node = 0; node < a->node_count; node++)
            if (depths[node] > 0 && sn_link_name_has(a->links[node].name, SN_ROBOT_TOOL, w))
                add_effector(a, node);
    if (a->effector_count > 0)
        return;
    for (int node = 0; node < a->node_count; node++) {
        if (sn_node_is_helper(model, node))
            depths[node] = 0;
        else if (a->parents[node] >= 0 && model->nodes[node].mesh < 0)
            depths[a->parents[node]] = 0;
    }
    while (a->effector_count < SN_MOST_EFFECTORS) {
        int deepest = 0;
        for (int node = 1; node < a->node_count; node++)
            deepest = depths[node] > depths[deepest] ? node : deepest;
        if (depths[deepest] == 0)
            break;
        depths[deepest] = 0;
        add_effector(a, deepest);
    }
}

static void stand(const sn_frame *frame, sn_poser_body *a) {
    for (int n = 0; n < a->node_count; n++) {
        int node = a->order[n], parent = a->parents[node];
        a->standing[node] =
            node_as_link(parent < 0 ? NULL : &a->standing[parent], frame->locals[node], &frame->worlds[node]);
    }
}

static double measure(const sn_poser_body *a) {
    vec3 low = v3(HUGE_VALF, HUGE_VALF, HUGE_VALF), high = v3_neg(low);
    for (int node = 0; node < a->node_count; node++) {
        int parent = a->parents[node];
        if (a->links[node].type != SINEW_JOINT_FIXED || (parent >= 0 && a->links[parent].type != SINEW_JOINT_FIXED)) {
            low = v3_min(low, d3_to(a->standing[node].p));
            high = v3_max(high, d3_to(a->standing[node].p));
        }
    }
    double size = v3_distance(low, high);
    return isfinite(size) && size > 0 ? size : 1;
}

sinew_status sn_anatomy_find(const sinew_model *model, bool limits, sn_pool *pool, sn_poser_body *anatomy,
                             sinew_report *report) {
    sn_poser_body *a = anatomy;
    *a = (sn_poser_body){.node_count = model->node_count,
                         .hips = -1,
                         .ends = {-1, -1, -1, -1, -1},
                         .knees = {-1, -1, -1, -1},
                         .trunk = -1};
    a->is_robot = sinew_model_is_robot(model);
    SN_TRY(sn_model_links(model, pool, &a->links, report));
    SN_TRY(sinew_roles_from_model(model, NULL, &a->roles, report));
    sn_frame frame;
    int *scratch = SN_NEW(pool, int, a->node_count);
    a->parents = SN_NEW(pool, int, a->node_count);
    a->standing = SN_NEW(pool, rigid, a->node_count);
    if (pool->failed || !sn_frame_bind(model, pool, &frame))
        return SN_NO_MEMORY(report);
    a->order = frame.order;
    for (int node = 0; node < a->node_count; node++)
        a->parents[node] = model->nodes[node].parent;
    stand(&frame, a);

    sinew_body body = sinew_roles_body(a->roles);
    if (a->is_robot)
        free_robot(model, a);
    if (body != SINEW_BODY_OTHER && (!a->is_robot || a->foot_count > 0))
        find_limbs(a, body);
    if (!a->is_robot) {
        if (body != SINEW_BODY_OTHER)
            mend_parents(a);
        make_balls(model, a, limits && body == SINEW_BODY_QUADRUPED ? 1.2 : HUGE_VAL, scratch);
        if (a->hips >= 0) {
            set_ball(&a->links[a->hips], HUGE_VAL, 10);
            a->links[a->hips].type = SINEW_JOINT_FLOATING;
        }
        if (body == SINEW_BODY_HUMANOID && a->hips >= 0 && !sn_anatomy_humanise(a, limits, pool))
            return SN_NO_MEMORY(report);
    }
    if (a->effector_count == 0)
        find_ends(model, a, scratch);
    a->size = measure(a);
    return SINEW_OK;
}
