#include "model/subtree.h"

void sn_flag_descendants(const sinew_model *model, const sn_frame *frame, bool *flags) {
    for (int i = 0; i < model->node_count; i++) {
        int node = frame->order[i];
        int parent = model->nodes[node].parent;
        flags[node] |= parent >= 0 && flags[parent];
    }
}

void sn_surface_carried(const sinew_model *model, const sn_surface *surface, const bool *flags, float *shares) {
    for (const sn_part *part = surface->parts; part != SN_PAST(surface->parts, surface->part_count); part++) {
        const sn_primitive *primitive = sn_part_primitive(model, part);
        int index = model->nodes[part->node].skin;
        const sn_skin *skin = index < 0 ? NULL : &model->skins[index];
        for (size_t v = 0, slot = 0; v < (size_t)part->vertex_count; v++) {
            float sum = 0;
            for (int k = 0; skin && k < primitive->influence_count; k++, slot++)
                if (primitive->joints[slot] < skin->joint_count && flags[skin->joints[primitive->joints[slot]]])
                    sum += primitive->weights[slot];
            shares[(size_t)part->first_vertex + v] = sum;
        }
    }
}
