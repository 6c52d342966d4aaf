/* The figures of the body plans beyond four limbs. Each is about a metre long. */
#include "pipeline/figure/builder.h"

enum { DARK = 0x1E1A1A, CREAM = 0xF2E8D5, SLATE = 0x4A6FA5, NAVY = 0x2E4468, AMBER = 0xE9A23B };
enum { PLUM = 0x5B3A6B, CORAL = 0xE76F51, MOSS = 0x5C9A4A, LIME = 0xC5D86D };

/* Metres over which each kind of shape merges with those before it. */
#define BONE_MELT 0.012f
#define VANE_MELT 0.014f
#define EYE_MELT 0.001f
#define VANE_TAPER 0.75f /* A ray's radius at its tip, over that at its root. */

/* A bone, with its flesh. */
static int bone(sn_figure_builder *b, const char *name, int parent, const vec3 ends[2], const float radii[2],
                uint32_t color) {
    int made = joint(b, name, parent, ends[0]);
    shape(b, made, ends[0], radii[0], ends[1], radii[1], BONE_MELT, color);
    return made;
}

/* Bones that are numbered from 1 after `stem`, through `count` + 1 points. Returns the last. */
static int numbered_bones(sn_figure_builder *b, const char *stem, int parent, const vec3 *at, const float *radii,
                          int count, uint32_t color) {
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%.8s%d", stem, (i + 1) % 100);
        parent = bone(b, name, parent, at + i, radii + i, color);
    }
    return parent;
}

/* A thin sheet between two edges, as rays that melt together. */
static void vane(sn_figure_builder *b, int carrier, const vec3 roots[2], const vec3 tips[2], int rays, float radius,
                 uint32_t color) {
    assert(rays >= 2);
    for (int i = 0; i < rays; i++) {
        float t = (float)i / (float)(rays - 1);
        shape(b, carrier, v3_lerp(roots[0], roots[1], t), radius, v3_lerp(tips[0], tips[1], t), VANE_TAPER * radius,
              VANE_MELT, color);
    }
}

static void add_eye(sn_figure_builder *b, int head, vec3 place, float radius) {
    shape(b, head, place, radius, place, radius, EYE_MELT, DARK);
}

void sn_figure_bird(sn_figure_builder *b) {
    const vec3 trunk[] = {{0, 0.3f, -0.08f}, {0, 0.315f, -0.01f}, {0, 0.335f, 0.06f},
                          {0, 0.38f, 0.13f}, {0, 0.49f, 0.18f},   {0, 0.5f, 0.21f}};
    const float girths[] = {0.075f, 0.092f, 0.092f, 0.056f, 0.044f, 0.046f};
    int root = joint(b, "Root", -1, v3(0, 0, 0));
    int hips = bone(b, "Hips", root, trunk, girths, CREAM);
    int chest = bone(b, "Chest", bone(b, "Spine", hips, trunk + 1, girths + 1, CREAM), trunk + 2, girths + 2, CREAM);
    int head = bone(b, "Head", bone(b, "Neck", chest, trunk + 3, girths + 3, CREAM), trunk + 4, girths + 4, SLATE);
    shape(b, head, v3(0, 0.495f, 0.25f), 0.02f, v3(0, 0.48f, 0.325f), 0.009f, 0.005f, AMBER);
    const vec3 tail[] = {{0, 0.3f, -0.14f}, {0, 0.305f, -0.22f}};
    int tail_joint = numbered_bones(b, "Tail", hips, tail, (const float[]){0.045f, 0.022f}, 1, SLATE);
    vane(b, joint(b, "Tail2", tail_joint, tail[1]), (const vec3[]){{-0.02f, 0.305f, -0.22f}, {0.02f, 0.305f, -0.22f}},
         (const vec3[]){{-0.06f, 0.305f, -0.36f}, {0.06f, 0.305f, -0.36f}}, 6, 0.016f, NAVY);
    for (int side = 0; side < 2; side++) {
        choose_side(b, side);
        add_eye(b, head, v3(0.036f, 0.515f, 0.225f), 0.011f);
        const vec3 edge[] = {
            {0.075f, 0.375f, 0.07f}, {0.21f, 0.39f, 0.09f}, {0.37f, 0.4f, 0.11f}, {0.56f, 0.39f, 0.04f}};
        const vec3 trailing[] = {
            {0.085f, 0.365f, -0.07f}, {0.23f, 0.38f, -0.09f}, {0.41f, 0.39f, -0.07f}, {0.6f, 0.385f, -0.01f}};
        const float thickness[] = {0.032f, 0.024f, 0.02f, 0.014f};
        for (int i = 0, parent = chest; i < 3; i++) {
            parent = bone(b, (const char *[]){"Wing1", "Wing2", "Wing3"}[i], parent, edge + i, thickness + i, SLATE);
            vane(b, parent, edge + i, trailing + i, 8, 0.017f, i == 2 ? NAVY : SLATE);
        }
        const vec3 leg[] = {{0.05f, 0.27f, -0.04f},
                            {0.058f, 0.2f, 0.005f},
                            {0.058f, 0.12f, -0.045f},
                            {0.058f, 0.016f, -0.015f},
                            {0.058f, 0.013f, 0.06f}};
        const float legs[] = {0.04f, 0.028f, 0.015f, 0.015f, 0.012f};
        int toes = hips;
        for (int i = 0; i < 4; i++)
            toes = bone(b, (const char *[]){"UpperLeg", "LowerLeg", "Foot", "Toes"}[i], toes, leg + i, legs + i,
                        i < 2 ? CREAM : AMBER);
        shape(b, toes, leg[3], 0.014f, v3(0.092f, 0.013f, 0.045f), 0.012f, 0.004f, AMBER);
        shape(b, toes, leg[3], 0.014f, v3(0.028f, 0.013f, 0.045f), 0.012f, 0.004f, AMBER);
    }
}

void sn_figure_spider(sn_figure_builder *b) {
    const vec3 trunk[] = {{0, 0.17f, -0.03f}, {0, 0.17f, 0.04f}, {0, 0.175f, 0.12f}, {0, 0.17f, 0.16f}};
    const float girths[] = {0.062f, 0.072f, 0.05f, 0.046f};
    int root = joint(b, "Root", -1, v3(0, 0, 0));
    int hips = bone(b, "Hips", root, trunk, girths, PLUM);
    int head = bone(b, "Head", bone(b, "Chest", hips, trunk + 1, girths + 1, PLUM), trunk + 2, girths + 2, PLUM);
    const vec3 abdomen[] = {{0, 0.185f, -0.09f}, {0, 0.225f, -0.21f}, {0, 0.22f, -0.27f}};
    int rear = numbered_bones(b, "Tail", hips, abdomen, (const float[]){0.04f, 0.112f, 0.098f}, 2, PLUM);
    shape(b, rear, v3(0, 0.305f, -0.19f), 0.036f, v3(0, 0.29f, -0.28f), 0.034f, 0.002f, CORAL);
    for (int side = 0; side < 2; side++) {
        choose_side(b, side);
        add_eye(b, head, v3(0.02f, 0.195f, 0.19f), 0.014f);
        for (int pair = 0; pair < 4; pair++) {
            float angle = radiansf(52 - 34 * (float)pair);
            vec3 out = v3(cosf(angle), 0, sinf(angle));
            vec3 top = v3(0.058f, 0.165f, 0.085f - 0.045f * (float)pair);
            const vec3 leg[] = {top, v3_add(v3_madd(top, out, 0.17f), v3(0, 0.13f, 0)),
                                v3_add(v3_madd(top, out, 0.32f), v3(0, 0.02f, 0)),
                                v3_add(v3_madd(top, out, 0.4f), v3(0, -0.154f, 0))};
            const char stem[] = {'L', 'e', 'g', (char)('A' + pair), 0};
            numbered_bones(b, stem, hips, leg, (const float[]){0.019f, 0.019f, 0.016f, 0.012f}, 3, PLUM);
            shape(b, b->anatomy->joint_count - 2, leg[1], 0.022f, leg[1], 0.022f, 0.002f, CORAL);
        }
    }
}

void sn_figure_fish(sn_figure_builder *b) {
    const vec3 front[] = {
        {0, 0.16f, 0.04f}, {0, 0.16f, 0.13f}, {0, 0.16f, 0.22f}, {0, 0.16f, 0.3f}, {0, 0.148f, 0.41f}};
    const vec3 back[] = {
        {0, 0.16f, 0.02f}, {0, 0.16f, -0.09f}, {0, 0.16f, -0.19f}, {0, 0.16f, -0.28f}, {0, 0.16f, -0.35f}};
    const float front_girths[] = {0.086f, 0.09f, 0.086f, 0.072f, 0.034f};
    const float back_girths[] = {0.084f, 0.07f, 0.05f, 0.032f, 0.022f};
    const char *const names[] = {"Hips", "Spine", "Chest", "Head"};
    const float end_sags[] = {1, 1, 0.7f, 0.2f}; /* The belly rises toward the mouth. */
    int joints[4];
    int parent = joint(b, "Root", -1, v3(0, 0, 0));
    for (int i = 0; i < 4; i++) {
        parent = joints[i] = bone(b, names[i], parent, front + i, front_girths + i, CORAL);
        vec3 sag = v3(0, i < 3 ? -0.066f : -0.045f, 0);
        shape(b, parent, v3_add(front[i], sag), 0.85f * front_girths[i], v3_madd(front[i + 1], sag, end_sags[i]),
              0.85f * front_girths[i + 1], 0.04f, CREAM);
    }
    int tail = numbered_bones(b, "Tail", joints[0], back, back_girths, 4, CORAL);
    shape(b, joints[3] + 1, v3(0, 0.095f, 0.02f), 0.07f, v3(0, 0.125f, -0.1f), 0.05f, 0.04f, CREAM);
    int fin = joint(b, "Tail5", tail, back[4]);
    vane(b, fin, (const vec3[]){back[4], back[4]}, (const vec3[]){{0, 0.29f, -0.52f}, {0, 0.16f, -0.45f}}, 6, 0.017f,
         AMBER);
    vane(b, fin, (const vec3[]){back[4], back[4]}, (const vec3[]){{0, 0.02f, -0.52f}, {0, 0.16f, -0.45f}}, 6, 0.017f,
         AMBER);
    vane(b, joint(b, "DorsalFin1", joints[0], v3(0, 0.24f, 0.08f)),
         (const vec3[]){{0, 0.24f, 0.17f}, {0, 0.23f, 0.01f}}, (const vec3[]){{0, 0.35f, 0.06f}, {0, 0.28f, -0.03f}}, 7,
         0.017f, AMBER);
    for (int side = 0; side < 2; side++) {
        choose_side(b, side);
        add_eye(b, joints[3], v3(0.048f, 0.18f, 0.35f), 0.016f);
        vane(b, joint(b, "Fin1", joints[2], v3(0.075f, 0.11f, 0.22f)),
             (const vec3[]){{0.075f, 0.11f, 0.24f}, {0.075f, 0.11f, 0.2f}},
             (const vec3[]){{0.21f, 0.06f, 0.16f}, {0.15f, 0.07f, 0.1f}}, 5, 0.016f, AMBER);
    }
}

void sn_figure_snake(sn_figure_builder *b) {
    enum { FRONT = 6, TAIL = 16, STATIONS = FRONT + TAIL + 2 };
    static const char *const names[FRONT] = {"Hips", "Spine", "Chest", "UpperChest", "Neck", "Head"};
    static const float head_radii[] = {0.026f, 0.04f};
    /* From the nose to the tip of the tail, in a gentle curve. */
    vec3 at[STATIONS];
    float radii[STATIONS];
    for (int i = 0; i < STATIONS; i++) {
        float back = (float)i / (STATIONS - 1);
        float body_radius = lerpf(0.028f, 0.038f, smoothstepf(0.1f, 0.3f, back)) - 0.026f * smoothstepf(0.5f, 1, back);
        radii[i] = i < SN_COUNT(head_radii) ? head_radii[i] : body_radius;
        at[i] = v3(0.08f * sinf(3 * SN_PIF * back) * smoothstepf(0, 0.3f, back), radii[i] - 0.001f, 0.7f - 1.4f * back);
    }
    int parent = joint(b, "Root", -1, v3(0, 0, 0));
    for (int i = 0; i < FRONT; i++)
        parent = bone(b, names[i], parent, (const vec3[]){at[FRONT - i], at[FRONT - i - 1]},
                      (const float[]){radii[FRONT - i], radii[FRONT - i - 1]}, MOSS);
    int hips = parent - FRONT + 1;
    shape(b, hips, at[FRONT], radii[FRONT], at[FRONT + 1], radii[FRONT + 1], BONE_MELT, MOSS);
    int first = b->anatomy->shape_count;
    numbered_bones(b, "Tail", hips, at + FRONT + 1, radii + FRONT + 1, TAIL, MOSS);
    for (int i = first; i < b->anatomy->shape_count; i += 3)
        b->anatomy->shapes[i].color = LIME;
    for (int side = 0; side < 2; side++) {
        choose_side(b, side);
        add_eye(b, parent, v3(0.022f, 0.054f, 0.672f), 0.009f);
    }
}
