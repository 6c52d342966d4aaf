/* Looks at one shape through the network, from chosen directions. */
#ifndef SN_RIG_RECOGNISE_LOOKS_H
#define SN_RIG_RECOGNISE_LOOKS_H

#include "rig/recognise/recognise.h"

enum { SN_LOOKS_AT_ONCE = SN_FINAL_VIEWS };

/* A direction within 8 degrees of an axis lies along it. The network is trained for larger tilts than that. */
#define SN_SQUARE_COSINE 0.99f
static inline float nearest_axis_cosine(vec3 direction) { return v3_largest(v3_max(direction, v3_neg(direction))); }

typedef struct sn_look {
    /* What is asked: */
    affine frame;  /* Its columns are what is taken for left, up and forward, in the shape's space. */
    bool mirrored; /* The network is shown the mirror image. */
    int plan;      /* What the network is told, or -1. */
    /* What is seen: */
    vec3 places[SN_PATCHES]; /* In the shape's space. */
    sn_network_output output;
    sn_patches patches;
    sn_recogniser_scratch *scratch;
} sn_look;

typedef struct sn_looker {
    const sn_prior *prior;
    const sinew_job *job;
    const sn_recogniser *network;
    sn_survey survey;
    int looks_taken; /* Each look picks other patches. */
    sn_look looks[SN_LOOKS_AT_ONCE];
} sn_looker;

/* NULL when out of memory. */
sn_looker *sn_looker_make(const sn_shape *shape, const sn_prior *prior, const sinew_job *job, sn_pool *pool);
/* Takes the first `count` looks. */
void sn_looker_look(sn_looker *looker, int count);
/* A vector of the network's space, in the shape's. */
vec3 sn_look_vector(const sn_look *look, vec3 vector);

/* The frame whose +Y is `up`, and whose +Z is as near `forward` as can be. */
affine sn_upright_frame(vec3 up, vec3 forward);

/* Finds how the figure stands. Sets the frame, its chance and symmetry, and the kinds. */
void sn_find_orientation(sn_looker *looker, const sn_shape *shape, sn_plane plane, sn_recognition *recognition);

#endif
