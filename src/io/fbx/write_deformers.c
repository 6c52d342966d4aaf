/* Skins, their bind pose, and blend shapes. */
#include "io/dropped.h"
#include "io/fbx/writer.h"

static void put_matrix(fbx_writer *w, const char *name, const affine *map) {
    double columns[16] = {[15] = 1};
    for (int c = 0; c < 4; c++)
        d3_store(columns + 4 * c, d3_from(affine_column(map, c)));
    sn_fbx_put_array(w->out, name, 'd', columns, 16);
}

/* From a node's space to the world's in the bind pose, both in centimetres. */
static affine bind_world(const fbx_writer *w, int node) {
    affine outer = affine_even_scale(FBX_CENTIMETRES);
    affine inner = affine_even_scale(1 / w->places[node].unit);
    affine world = affine_mul(&w->bind.worlds[node], &inner);
    return affine_mul(&outer, &world);
}

/* The influences of a mesh by joint: those of joint j are at starts[j] and on, up to starts[j + 1]. */
typedef struct clusters {
    size_t *starts;
    int32_t *vertices;
    double *weights;
} clusters;

/* With no room for vertices yet, it counts them instead. */
static void add_influence(clusters *c, int joint, int vertex, double weight) {
    if (!c->vertices) {
        c->starts[joint + 2]++;
        return;
    }
    size_t at = c->starts[joint + 1]++;
    c->vertices[at] = vertex;
    c->weights[at] = weight;
}

static void add_influences(const fbx_shape *shape, int joint_count, clusters *c) {
    for (int p = 0; p < shape->mesh->primitive_count; p++) {
        const sn_primitive *primitive = &shape->mesh->primitives[p];
        for (int v = 0; shape->first_vertices[p] >= 0 && v < primitive->vertex_count; v++) {
            size_t first = (size_t)v * primitive->influence_count;
            size_t end = first + primitive->influence_count;
            bool weighted = false;
            for (size_t slot = first; slot < end; slot++) {
                if (!(primitive->weights[slot] > 0) || primitive->joints[slot] >= joint_count)
                    continue;
                add_influence(c, primitive->joints[slot], shape->first_vertices[p] + v, primitive->weights[slot]);
                weighted = true;
            }
            if (!weighted) /* It follows the first joint, as it does when Sinew poses it. */
                add_influence(c, 0, shape->first_vertices[p] + v, 1);
        }
    }
}

/* A counting sort. */
static bool sort_by_joint(const fbx_shape *shape, int joint_count, clusters *c) {
    *c = (clusters){SN_NEW(shape->pool, size_t, joint_count + 2), NULL, NULL};
    if (!c->starts)
        return false;
    add_influences(shape, joint_count, c);
    for (int j = 0; j < joint_count; j++)
        c->starts[j + 2] += c->starts[j + 1];
    c->vertices = SN_RAW(shape->pool, int32_t, c->starts[joint_count + 1]);
    c->weights = SN_RAW(shape->pool, double, c->starts[joint_count + 1]);
    if (!c->vertices || !c->weights)
        return false;
    add_influences(shape, joint_count, c);
    return true;
}

/* From the bone's space to the world's, when the mesh was bound. A joint that moves none of this mesh may have a mere
 * placeholder for its inverse bind matrix. */
static affine cluster_link(const fbx_writer *w, const fbx_shape *shape, const sn_skin *skin, int j, bool weighted) {
    affine bind;
    affine inner = affine_even_scale(1 / w->places[skin->joints[j]].unit);
    if (!weighted || !sn_affine_invert(&skin->inverse_binds[j], &bind))
        return bind_world(w, skin->joints[j]);
    bind = affine_mul(&bind, &inner);
    return affine_mul(&shape->map, &bind);
}

void sn_fbx_write_skin(fbx_writer *w, const fbx_shape *shape, int64_t geometry) {
    const sn_skin *skin = sn_fbx_skin_of(w->model, shape->node);
    clusters c;
    if (!skin || !sort_by_joint(shape, skin->joint_count, &c))
        return;
    fbx_encoder *out = w->out;
    int64_t deformer = sn_fbx_open_object(w, FBX_DEFORMER, skin->name, NULL, "Skin");
    sn_fbx_put(out, "Version", "I", 101);
    sn_fbx_put(out, "Link_DeformAcuracy", "D", 50.0);
    sn_fbx_put(out, "SkinningType", "S", "Linear");
    sn_fbx_close(out);
    sn_fbx_connect(w, deformer, geometry, NULL);
    for (int j = 0; j < skin->joint_count; j++) {
        const fbx_place *bone = &w->places[skin->joints[j]];
        size_t count = c.starts[j + 1] - c.starts[j];
        affine link = cluster_link(w, shape, skin, j, count > 0);
        affine inverse;
        sn_affine_invert(&link, &inverse);
        int64_t cluster = sn_fbx_open_object(w, FBX_DEFORMER, bone->name, "SubDeformer", "Cluster");
        sn_fbx_put(out, "Version", "I", 100);
        sn_fbx_put(out, "UserData", "SS", "", "");
        if (count > 0) {
            sn_fbx_put_array(out, "Indexes", 'i', c.vertices + c.starts[j], count);
            sn_fbx_put_array(out, "Weights", 'd', c.weights + c.starts[j], count);
        }
        put_matrix(w, "Transform", &inverse); /* In the file it leads to the bone's space, not the world's. */
        put_matrix(w, "TransformLink", &link);
        sn_fbx_close(out);
        sn_fbx_connect(w, cluster, deformer, NULL);
        sn_fbx_connect(w, bone->id, cluster, NULL);
    }
}

static void put_pose_node(fbx_writer *w, int64_t id, affine world) {
    sn_fbx_open(w->out, "PoseNode", "");
    sn_fbx_put(w->out, "Node", "L", id);
    put_matrix(w, "Matrix", &world);
    sn_fbx_close(w->out);
}

/* Autodesk's SDK takes a bind pose for valid if it has the skinned meshes, the bones and all their ancestors. */
void sn_fbx_write_bind_pose(fbx_writer *w) {
    const sinew_model *model = w->model;
    bool *listed = SN_NEW(w->pool, bool, model->node_count);
    int count = 0;
    int mesh_count = 0;
    for (int i = model->node_count - 1; listed && i >= 0; i--) {
        int node = w->rest.order[i];
        int parent = model->nodes[node].parent;
        listed[node] |= w->places[node].is_bone;
        if (parent >= 0)
            listed[parent] |= listed[node];
        count += listed[node];
        mesh_count += w->places[node].shows_mesh && sn_fbx_skin_of(model, node);
    }
    if (mesh_count == 0)
        return;
    sn_fbx_open_object(w, FBX_POSE, "BindPose", NULL, "BindPose");
    sn_fbx_put(w->out, "Type", "S", "BindPose");
    sn_fbx_put(w->out, "Version", "I", 100);
    sn_fbx_put(w->out, "NbPoseNodes", "I", count + mesh_count);
    for (int node = 0; node < model->node_count; node++) {
        if (listed[node])
            put_pose_node(w, w->places[node].id, bind_world(w, node));
        if (w->places[node].shows_mesh && sn_fbx_skin_of(model, node))
            put_pose_node(w, w->places[node].mesh_id, affine_identity());
    }
    sn_fbx_close(w->out);
}

/* The vertices that a morph target changes, with their offsets. */
typedef struct offsets {
    int32_t *vertices;
    double *positions, *normals;
    size_t count;
} offsets;

static void gather_offsets(const fbx_shape *shape, int t, offsets *o) {
    o->count = 0;
    for (int p = 0; p < shape->mesh->primitive_count; p++) {
        const sn_primitive *primitive = &shape->mesh->primitives[p];
        const sn_target *target = &primitive->targets[t];
        bool turns = target->normals && primitive->normals;
        for (int v = 0; shape->first_vertices[p] >= 0 && (target->positions || turns) && v < primitive->vertex_count;
             v++) {
            vec3 move = target->positions ? affine_vector(&shape->map, target->positions[v]) : v3(0, 0, 0);
            vec3 turn = turns ? v3_sub(sn_affine_normal(&shape->map, v3_add(primitive->normals[v], target->normals[v])),
                                       sn_affine_normal(&shape->map, primitive->normals[v]))
                              : v3(0, 0, 0);
            if (v3_length2(move) == 0 && v3_length2(turn) == 0)
                continue;
            o->vertices[o->count] = shape->first_vertices[p] + v;
            d3_store(o->positions + 3 * o->count, d3_from(move));
            d3_store(o->normals + 3 * o->count++, d3_from(turn));
        }
    }
    if (o->count == 0) { /* Importers drop a shape without vertices, which would shift the others. */
        o->vertices[o->count++] = 0;
        d3_store(o->positions, d3(0, 0, 0));
        d3_store(o->normals, d3(0, 0, 0));
    }
}

static int64_t write_channel(fbx_writer *w, const char *name, double percent, const offsets *o) {
    fbx_encoder *out = w->out;
    int64_t channel = sn_fbx_open_object(w, FBX_DEFORMER, name, "SubDeformer", "BlendShapeChannel");
    sn_fbx_put(out, "Version", "I", 100);
    sn_fbx_open(out, "Properties70", "");
    sn_fbx_put_number(w, "DeformPercent", percent);
    sn_fbx_close(out);
    sn_fbx_put(out, "DeformPercent", "D", percent);
    sn_fbx_put_array(out, "FullWeights", 'd', (const double[]){100}, 1);
    sn_fbx_close(out);

    int64_t target = sn_fbx_open_object(w, FBX_GEOMETRY, name, NULL, "Shape");
    sn_fbx_put(out, "Version", "I", 100);
    sn_fbx_put_array(out, "Indexes", 'i', o->vertices, o->count);
    sn_fbx_put_array(out, "Vertices", 'd', o->positions, 3 * o->count);
    sn_fbx_put_array(out, "Normals", 'd', o->normals, 3 * o->count);
    sn_fbx_close(out);
    sn_fbx_connect(w, target, channel, NULL);
    return channel;
}

/* An FBX shape has the offsets of positions and of normals, and no others. */
static void warn_of_lost_offsets(const fbx_writer *w, const fbx_shape *shape) {
    sn_dropped dropped = {0};
    for (int p = 0; p < shape->mesh->primitive_count; p++) {
        const sn_primitive *primitive = &shape->mesh->primitives[p];
        for (int t = 0; shape->first_vertices[p] >= 0 && t < shape->mesh->target_count; t++) {
            const sn_target *target = &primitive->targets[t];
            sn_dropped_add_if(&dropped, target->tangents, "TANGENT");
            for (int i = 0; i < target->attribute_count; i++)
                sn_dropped_add(&dropped, "%s", target->attributes[i].name);
        }
    }
    sn_dropped_warn(&dropped, w->path, "FBX does not hold these attributes of morph targets, which are left out",
                    w->report);
}

void sn_fbx_write_morphs(fbx_writer *w, const fbx_shape *shape, int64_t geometry) {
    const sn_mesh *mesh = shape->mesh;
    if (mesh->target_count == 0)
        return;
    warn_of_lost_offsets(w, shape);
    fbx_place *place = &w->places[shape->node];
    size_t room = (size_t)shape->vertex_count;
    offsets o = {SN_RAW(shape->pool, int32_t, room), SN_RAW(shape->pool, double, 3 * room),
                 SN_RAW(shape->pool, double, 3 * room), 0};
    if (shape->pool->failed || !(place->morph_ids = SN_NEW(w->pool, int64_t, mesh->target_count)))
        return;
    int64_t deformer = sn_fbx_open_object(w, FBX_DEFORMER, place->name, NULL, "BlendShape");
    sn_fbx_put(w->out, "Version", "I", 100);
    sn_fbx_close(w->out);
    sn_fbx_connect(w, deformer, geometry, NULL);
    json_t *taken = json_object();
    for (int t = 0; t < mesh->target_count; t++) {
        const char *name = sn_fbx_unique_name(w, taken, mesh->target_names ? mesh->target_names[t] : NULL, "Shape", t);
        gather_offsets(shape, t, &o);
        place->morph_ids[t] = write_channel(w, name, 100.0 * w->rest.morph_weights[shape->node][t], &o);
        sn_fbx_connect(w, place->morph_ids[t], deformer, NULL);
    }
    json_decref(taken);
}
