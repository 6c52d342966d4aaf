/* The edits. Each proposes a point's new weights; `settle` then restores the locks, the limit and the sum. */
#include "base/sized.h"
#include "weights/edit/editor.h"

static sn_blend neighbours_mean(const sn_skinned *s, int point) {
    sn_blend mean = {0};
    for (int i = s->adjacency.starts[point]; i < s->adjacency.starts[point + 1]; i++)
        sn_skinned_add_vertex(s, s->first_twin[s->adjacency.neighbors[i]], 1, &mean);
    sn_blend_fit(&mean, SN_BLEND_CAPACITY, 1);
    return mean;
}

static sn_blend unlocked_part(const sinew_weight_editor *editor, const sn_blend *blend, int except) {
    sn_blend part = {0};
    for (int i = 0; i < blend->count; i++)
        if (!editor->locked[blend->nodes[i]] && blend->nodes[i] != except)
            sn_blend_add(&part, blend->nodes[i], blend->weights[i]);
    return part;
}

/* Who takes the weight that a joint gives up where it is alone: the neighbours' joints, an ancestor, or a child. */
static sn_blend heirs_of(const sinew_weight_editor *editor, int point, int joint) {
    const sn_skinned *s = &editor->skinned;
    const sn_skin_table *skin = &s->skins[s->vertex_skins[s->first_twin[point]]];
    sn_blend around = neighbours_mean(s, point), recipients = unlocked_part(editor, &around, joint);
    for (int node = s->parents[joint]; node >= 0 && recipients.count == 0; node = s->parents[node])
        if (skin->joint_of[node] >= 0 && !editor->locked[node])
            sn_blend_add(&recipients, node, 1);
    for (int j = 0; j < skin->joint_count && recipients.count == 0; j++)
        if (s->parents[skin->nodes[j]] == joint && !editor->locked[skin->nodes[j]])
            sn_blend_add(&recipients, skin->nodes[j], 1);
    return recipients;
}

/* The locked weights of `old`, and the rest shared as `proposed` has it. `joint`, unless -1, gets exactly `weight`,
 * and a slot even where it is the lightest: a soft brush could otherwise never bring it in. */
static sn_blend settle(const sinew_weight_editor *editor, int point, const sn_blend *old, const sn_blend *proposed,
                       int joint, float weight, int limit) {
    sn_blend settled = {0}, others = unlocked_part(editor, proposed, joint);
    for (int i = 0; i < old->count; i++)
        if (editor->locked[old->nodes[i]])
            sn_blend_add(&settled, old->nodes[i], old->weights[i]);
    float room = 1 - sn_blend_total(&settled);
    weight = joint < 0 ? 0 : clampf(weight, 0, room);
    if (joint >= 0 && others.count == 0)
        others = heirs_of(editor, point, joint);
    if (joint >= 0 && limit == settled.count + 1) /* One slot: the heavier takes all. */
        weight = weight >= room / 2 ? room : 0;
    sn_blend_add(&settled, joint, weight);
    sn_blend_fit(&others, limit - settled.count, room - weight);
    sn_blend_add_all(&settled, &others, 1);
    bool whole = fabsf(sn_blend_total(&settled) - 1) < 1e-4f && settled.count <= maxi(limit, old->count);
    return whole ? settled : *old;
}

static sn_blend mixed(const sn_blend *from, const sn_blend *to, float share) {
    sn_blend mix = {0};
    sn_blend_add_all(&mix, from, 1 - share);
    sn_blend_add_all(&mix, to, share);
    return mix;
}

static sn_blend reflected(const sinew_weight_editor *editor, int point) {
    const sn_reflection *reflection = &editor->reflections[point];
    sn_blend image = {0};
    for (int k = 0; k < 3; k++)
        sn_skinned_add_vertex(&editor->skinned, editor->skinned.first_twin[reflection->points[k]],
                              reflection->shares[k] > 1e-4f ? reflection->shares[k] : 0, &image);
    for (int i = 0; i < image.count; i++)
        image.nodes[i] = editor->partners[image.nodes[i]];
    return image;
}

static sn_blend mirror(const sinew_weight_editor *editor, int point, const sn_blend *old, const sinew_weight_edit *edit,
                       float amount) {
    float side = v3_dot(editor->plane.normal, editor->skinned.points.mesh.positions[point]) - editor->plane.offset;
    sn_blend image = reflected(editor, point);
    bool on_plane = fabsf(side) < 1e-4f * editor->skinned.size, is_source = (side > 0) != edit->reverse;
    return mixed(old, &image, on_plane ? amount / 2 : is_source ? 0 : amount);
}

static sn_blend edited(const sinew_weight_editor *editor, int point, const sn_blend *old, const sinew_weight_edit *edit,
                       int joint, float strength) {
    float amount = edit->amount * strength, weight = sn_blend_weight(old, joint);
    sn_blend proposed = *old;
    if (joint >= 0 && editor->locked[joint])
        return *old;
    switch (edit->operation) {
    case SINEW_WEIGHTS_ADD: weight = old->count ? weight + amount : 1; break;
    case SINEW_WEIGHTS_SUBTRACT: weight -= amount; break;
    case SINEW_WEIGHTS_BLUR: {
        sn_blend around = neighbours_mean(&editor->skinned, point);
        /* Halfway at most: all the way, a chequered pattern would flip for ever and not fade. */
        around = mixed(old, &around, around.count ? amount / 2 : 0);
        weight = sn_blend_weight(&around, joint);
        proposed = joint < 0 ? around : *old;
        break;
    }
    case SINEW_WEIGHTS_MIRROR: proposed = mirror(editor, point, old, edit, amount); break;
    case SINEW_WEIGHTS_PRUNE:
        sn_blend_fit(&proposed, SN_BLEND_CAPACITY, 1);
        while (proposed.count > 1 && proposed.weights[proposed.count - 1] < edit->amount)
            proposed.count--;
        break;
    default: break;
    }
    if (joint >= 0 && weight == sn_blend_weight(old, joint))
        return *old;
    return settle(editor, point, old, &proposed, joint, weight, edit->max_influences);
}

static float falloff(const sinew_weight_edit *edit, vec3 at) {
    if (edit->radius == 0)
        return 1;
    float distance2 = v3_distance2(at, edit->center);
    return distance2 < squaref(edit->radius) ? 1 - smoothstepf(0, edit->radius, sqrtf(distance2)) : 0;
}

static float mirrored_falloff(const sinew_weight_editor *editor, const sinew_weight_edit *edit, int point) {
    const sn_reflection *reflection = &editor->reflections[point];
    vec3 at = v3(0, 0, 0);
    for (int k = 0; k < 3; k++)
        at = v3_madd(at, editor->posed[reflection->points[k]], reflection->shares[k]);
    return reflection->shares[0] + reflection->shares[1] + reflection->shares[2] > 0 ? falloff(edit, at) : 0;
}

static void commit_point(sinew_weight_editor *editor, int point, const sn_blend *blend) {
    sn_skinned_set_point(&editor->skinned, point, blend);
    sn_editor_pose_point(editor, point);
}

/* Stages a patch's points after the `count` that are staged, and returns the new count. */
static int stage_patch(sinew_weight_editor *editor, const sinew_weight_edit *edit, int patch, int count) {
    const sn_patch_lists *points = &editor->patches.points;
    int joint = edit->joint, partner = joint < 0 ? -1 : editor->partners[joint];
    for (int i = points->starts[patch]; i < points->starts[patch + 1]; i++) {
        int p = points->items[i];
        float here = falloff(edit, editor->posed[p]), there = edit->mirrored ? mirrored_falloff(editor, edit, p) : 0;
        if (partner == joint) { /* Where the two brushes overlap, the point is painted once. */
            here = maxf(here, there);
            there = 0;
        }
        if (here == 0 && there == 0)
            continue;
        sn_blend blend = sn_skinned_point(&editor->skinned, p);
        if (here > 0)
            blend = edited(editor, p, &blend, edit, joint, here);
        if (there > 0)
            blend = edited(editor, p, &blend, edit, partner, there);
        editor->touched[count] = p;
        editor->staged[count++] = blend;
    }
    return count;
}

static void sweep(sinew_weight_editor *editor, const sinew_weight_edit *edit) {
    int count = 0;
    for (int patch = 0; patch < editor->patches.count; patch++)
        if (sn_patch_is_near(&editor->patches, patch, edit))
            count = stage_patch(editor, edit, patch, count);
    for (int i = 0; i < count; i++)
        commit_point(editor, editor->touched[i], &editor->staged[i]);
}

static bool is_weighted(const sn_skinned *s, int point) {
    return s->weights[(size_t)s->first_twin[point] * s->slots] > 0;
}

static sn_blend nearest_joint(const sn_skinned *s, int point) {
    const sn_skin_table *skin = &s->skins[s->vertex_skins[s->first_twin[point]]];
    sn_blend blend = {0, {0}, {1}};
    float least = INFINITY;
    for (int j = 0; j < skin->joint_count; j++) {
        float distance2 =
            v3_distance2(s->points.mesh.positions[point], affine_origin(&s->frame.worlds[skin->nodes[j]]));
        if (distance2 < least) {
            least = distance2;
            blend.count = 1;
            blend.nodes[0] = skin->nodes[j];
        }
    }
    return blend;
}

/* Spreads weights outwards from where there are some. A piece with none at all follows its nearest joint. */
static void fill_unweighted(sinew_weight_editor *editor, const sinew_weight_edit *edit) {
    const sn_skinned *s = &editor->skinned;
    int count = s->points.mesh.vertex_count, *queue = editor->touched, head = 0, tail = 0, unseen = 0;
    for (int p = 0; p < count; p++)
        if ((editor->queued[p] = is_weighted(s, p)))
            queue[tail++] = p;
    while (head < count) {
        if (head == tail) {
            while (editor->queued[unseen])
                unseen++;
            editor->queued[queue[tail++] = unseen] = true;
        }
        int p = queue[head++];
        if (!is_weighted(s, p) && falloff(edit, editor->posed[p]) > 0) {
            sn_blend blend = neighbours_mean(s, p);
            blend = blend.count ? blend : nearest_joint(s, p);
            sn_blend_fit(&blend, edit->max_influences, 1);
            commit_point(editor, p, &blend);
        }
        for (int i = s->adjacency.starts[p]; i < s->adjacency.starts[p + 1]; i++)
            if (!editor->queued[s->adjacency.neighbors[i]])
                editor->queued[queue[tail++] = s->adjacency.neighbors[i]] = true;
    }
}

static bool is_joint(const sn_skinned *s, int node) {
    for (int i = 0; node >= 0 && node < s->node_count && i < s->skin_count; i++)
        if (s->skins[i].joint_of[node] >= 0)
            return true;
    return false;
}

sinew_status sinew_weight_editor_apply(sinew_weight_editor *editor, const sinew_weight_edit *edit,
                                       sinew_report *report) {
    sinew_weight_edit e = SINEW_WEIGHT_EDIT_INIT;
    sized_copy(&e, edit);
    if (!editor || (unsigned)e.operation > SINEW_WEIGHTS_NORMALIZE || !(e.amount >= 0 && e.amount <= 1) ||
        !(e.radius >= 0) || !v3_is_finite(e.center) || e.max_influences < 0 || e.max_influences > 8)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT,
                       "an edit needs a known operation, an amount from 0 to 1, a finite brush and up to 8 influences");
    if (e.operation > SINEW_WEIGHTS_BLUR)
        e.joint = -1;
    else if (!is_joint(&editor->skinned, e.joint) && !(e.operation == SINEW_WEIGHTS_BLUR && e.joint == -1))
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "node %d is no joint of a skin", e.joint);
    if (e.max_influences == 0)
        e.max_influences = e.operation == SINEW_WEIGHTS_LIMIT ? 4 : maxi(4, editor->skinned.most_influences);
    sweep(editor, &e);
    if (e.operation == SINEW_WEIGHTS_NORMALIZE)
        fill_unweighted(editor, &e);
    return SINEW_OK;
}
