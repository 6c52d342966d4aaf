/* A model's scene as one mesh in world space, in its default pose, for the formats that hold no more. */
#ifndef SN_IO_MESH_FLAT_H
#define SN_IO_MESH_FLAT_H

#include "io/format.h"
#include "model/frame.h"
#include "model/json.h"

/* What a format holds besides positions and triangles. */
enum {
    SN_HOLDS_NORMALS = 1,
    SN_HOLDS_UVS = 2,
    SN_HOLDS_COLORS = 4,
    SN_HOLDS_MATERIALS = 8,
    SN_HOLDS_LINES = 16,
    SN_HOLDS_ALPHA = 32
};

/* An array is NULL where no part has it or the format cannot hold it. Otherwise it has an entry for every vertex. */
typedef struct sn_flat {
    sn_surface surface;
    vec3 *normals;      /* Zero in a part without normals. */
    float (*uvs)[2];    /* From the bottom left, as the material's colour texture sees them. */
    float (*colors)[4]; /* sRGB. */
} sn_flat;

/* Warns of what is left out. */
sinew_status sn_flatten(const sinew_model *model, const sn_destination *to, int holds, sn_flat *flat,
                        sinew_report *report);

/* One primitive's share of those two arrays. Without UVs, `uvs` stays as it is; without colours, they are white. */
void sn_place_uvs(const sinew_model *model, const sn_primitive *p, float (*uvs)[2]);
void sn_place_colors(const sn_primitive *p, float (*colors)[4]);

static inline uint8_t sn_color_byte(float value) { return (uint8_t)(value * 255 + 0.5f); }

/* Each number follows a space. */
void sn_put_floats(sn_output *out, const float *values, int count);
/* sn_place_uvs bakes the colour texture's transform and set of UVs. Whether those suit the normal and the emission
 * texture of a glTF material too. */
bool sn_textures_share_uvs(const json_t *material);

#endif
