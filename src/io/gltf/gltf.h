/* glTF 2.0, as the Khronos specification defines it: what reading and writing share. */
#ifndef SN_IO_GLTF_H
#define SN_IO_GLTF_H

#include "io/format.h"
#include "io/json.h"

enum { GLB_MAGIC = 0x46546c67, GLB_JSON = 0x4e4f534a, GLB_BINARY = 0x004e4942 };

enum {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE = 5121,
    GLTF_SHORT = 5122,
    GLTF_UNSIGNED_SHORT = 5123,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT = 5126
};

enum {
    GLTF_POINTS,
    GLTF_LINES,
    GLTF_LINE_LOOP,
    GLTF_LINE_STRIP,
    GLTF_TRIANGLES,
    GLTF_TRIANGLE_STRIP,
    GLTF_TRIANGLE_FAN
};

/* In bytes; 0 for what is no component type. */
int sn_gltf_component_size(int component);
/* The integer that a normalised component stores for 1. */
float sn_gltf_component_unit(int component);
/* Components an element, or 0; and the reverse, or NULL. */
int sn_gltf_type_width(const char *type);
const char *sn_gltf_type_name(int width);

/* By sinew_property and by sinew_interpolation. */
const char *sn_gltf_path_name(sinew_property property);
const char *sn_gltf_interpolation_name(sinew_interpolation interpolation);

/* Whether `key` and `value` are a material's reference to a texture. */
bool sn_gltf_is_texture_info(const char *key, const json_t *value);

/* Makes one vertex's weights as the specification wants them: none negative, no joint twice, joint 0 in unused slots,
 * and a sum of one, unless it is zero. True if that changed more than rounding explains. */
bool sn_gltf_tidy_weights(uint16_t *joints, float *weights, int slots);

#endif
