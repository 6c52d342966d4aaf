/* How a material lays its textures on, beyond what sinew_model_material tells. */
#ifndef SN_MODEL_MATERIAL_H
#define SN_MODEL_MATERIAL_H

#include "model/model.h"

typedef enum sn_texture_slot {
    SN_COLOR_TEXTURE,
    SN_NORMAL_TEXTURE,
    SN_EMISSIVE_TEXTURE,
    SN_TEXTURE_SLOTS
} sn_texture_slot;

/* As MTL, FBX and COLLADA give it: UVs run from the image's bottom left, and are scaled, then offset. */
typedef struct sn_texture_placement {
    float scale[2], offset[2];
    sinew_wrap wrap[2];
    int uv_set;
    float strength; /* Of a normal map. */
} sn_texture_placement;

static inline sn_texture_placement sn_plain_placement(void) {
    return (sn_texture_placement){.scale = {1, 1}, .strength = 1};
}

/* Phong's exponent, which MTL calls Ns and COLLADA shininess, runs from 0 for a rough surface to this for a mirror. */
#define SN_MOST_SHININESS 1000.0f

static inline float sn_roughness_of(float shininess) {
    return 1 - sqrtf(clampf(shininess, 0, SN_MOST_SHININESS) / SN_MOST_SHININESS);
}
static inline float sn_shininess_of(float roughness) { return SN_MOST_SHININESS * squaref(1 - roughness); }

/* sinew_model_add_material, with a placement for each slot. */
sinew_status sn_model_add_placed_material(sinew_model *model, const sinew_model_material *material,
                                          const sn_texture_placement placements[SN_TEXTURE_SLOTS],
                                          sinew_report *report);

#endif
