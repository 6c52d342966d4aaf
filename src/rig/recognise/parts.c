#include "rig/recognise/parts.h"

#include <string.h>

/* The blend reaches to this nearest sample, so it suits a model of any size. */
enum { BLENDED = 6 };
static const float LEAST_WEIGHT = 1e-3f; /* It keeps the total above zero where all are equally far. */

void sn_parts_at(const sn_part_sample samples[SN_PART_SAMPLES], vec3 point, float chances[SN_SURFACE_PARTS]) {
    float distances[BLENDED], total = 0;
    int nearest[BLENDED] = {0};
    for (int k = 0; k < BLENDED; k++)
        distances[k] = INFINITY;
    for (int s = 0; s < SN_PART_SAMPLES; s++) {
        float distance = v3_distance2(samples[s].place, point);
        for (int k = BLENDED - 1; k >= 0 && distance < distances[k]; k--) {
            if (k + 1 < BLENDED) {
                distances[k + 1] = distances[k];
                nearest[k + 1] = nearest[k];
            }
            distances[k] = distance;
            nearest[k] = s;
        }
    }
    memset(chances, 0, SN_SURFACE_PARTS * sizeof *chances);
    for (int k = 0; k < BLENDED; k++) {
        float weight = maxf(1 - distances[k] / distances[BLENDED - 1], LEAST_WEIGHT);
        for (int part = 0; part < SN_SURFACE_PARTS; part++)
            chances[part] += weight * samples[nearest[k]].chances[part];
        total += weight;
    }
    for (int part = 0; part < SN_SURFACE_PARTS; part++)
        chances[part] /= total;
}
