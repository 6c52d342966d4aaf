#include "io/gltf/gltf.h"

static const struct {
    const char *name;
    int width;
} types[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}};

int sn_gltf_component_size(int component) {
    switch (component) {
    case GLTF_BYTE:
    case GLTF_UNSIGNED_BYTE: return 1;
    case GLTF_SHORT:
    case GLTF_UNSIGNED_SHORT: return 2;
    case GLTF_UNSIGNED_INT:
    case GLTF_FLOAT: return 4;
    default: return 0;
    }
}

float sn_gltf_component_unit(int component) {
    switch (component) {
    case GLTF_BYTE: return 127;
    case GLTF_UNSIGNED_BYTE: return 255;
    case GLTF_SHORT: return 32767;
    case GLTF_UNSIGNED_SHORT: return 65535;
    default: return 1;
    }
}

int sn_gltf_type_width(const char *type) {
    for (int i = 0; type && i < SN_COUNT(types); i++)
        if (strcmp(type, types[i].name) == 0)
            return types[i].width;
    return 0;
}

const char *sn_gltf_type_name(int width) {
    for (int i = 0; i < SN_COUNT(types); i++)
        if (types[i].width == width)
            return types[i].name;
    return NULL;
}

const char *sn_gltf_path_name(sinew_property property) {
    static const char *const names[] = {"translation", "rotation", "scale", "weights"};
    return names[property];
}

const char *sn_gltf_interpolation_name(sinew_interpolation interpolation) {
    static const char *const names[] = {"LINEAR", "STEP", "CUBICSPLINE"};
    return names[interpolation];
}

bool sn_gltf_is_texture_info(const char *key, const json_t *value) {
    size_t length = strlen(key);
    return length >= 7 && strcmp(key + length - 7, "Texture") == 0 && json_object_get(value, "index");
}

bool sn_gltf_tidy_weights(uint16_t *joints, float *weights, int slots) {
    bool repaired = false;
    double sum = 0;
    for (int k = 0; k < slots; k++) {
        if (!(weights[k] > 0 && weights[k] < 1e30f)) {
            repaired |= !(fabsf(weights[k]) < 1e-4f);
            weights[k] = 0;
            joints[k] = 0;
            continue;
        }
        sum += weights[k];
        for (int earlier = 0; earlier < k; earlier++) {
            if (joints[earlier] == joints[k] && weights[earlier] > 0) {
                weights[earlier] += weights[k];
                weights[k] = 0;
                joints[k] = 0;
                repaired = true;
                break;
            }
        }
    }
    /* Weights that are right already keep their bits. */
    for (int k = 0; sum > 0 && fabs(sum - 1) > 1.2e-7 && k < slots; k++) {
        weights[k] = (float)(weights[k] / sum);
        joints[k] = weights[k] > 0 ? joints[k] : 0;
    }
    return repaired || (sum > 0 && fabs(sum - 1) > 0.01);
}
