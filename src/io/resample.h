/* Other formats' curves are of Euler angles, about pivots, in layers; glTF's run straight. A channel gets a key
 * wherever one of its curves has one, and on as many of the frames between as it takes to follow them. */
#ifndef SN_IO_RESAMPLE_H
#define SN_IO_RESAMPLE_H

#include "io/allowance.h"
#include "io/spline.h"

/* The moments at which a channel needs keys. All are in seconds, as the file counts them. */
typedef struct sn_moments {
    sn_pool *pool;
    size_t *allowance;
    double start, stop;     /* Of the clip. Where the file gives none, the stop is not after the start. */
    double frames_a_second; /* 0 for no keys but the curves' own. */
    double *times;
    size_t count;
    double cost; /* Of evaluating the channel once, in bytes of the allowance. Each curve adds its own. */
} sn_moments;

/* Takes NULL for no curve. */
sinew_status sn_moments_add(sn_moments *moments, const sn_spline *curve, sinew_report *report);

typedef struct sn_resampler {
    sinew_model *model;
    sn_animation *clip;
    double origin; /* The file's time at which the clip starts. No moment comes before it. */
    void (*evaluate)(const void *context, double time, float *value);
    const void *context;
    sinew_report *report;
} sn_resampler;

/* Adds a channel that the clip does not yet have. It sorts the moments. */
sinew_status sn_resample(const sn_resampler *resampler, int node, sinew_property property, sn_moments *moments);

#endif
