/* The state of a skinning decomposition, and the steps that improve it.
 * Le and Deng, "Smooth Skinning Decomposition with Rigid Bones", 2012.
 *
 * All of it lives in a space where the rest shape is centred and has a diagonal of one, and where each frame's overall
 * rigid motion is taken out. Lanes past the last frame hold zeros, which every step leaves as they are.
 * Functions that return bool give false when out of memory. */
#ifndef SN_FIT_FIT_H
#define SN_FIT_FIT_H

#include "fit/lanes.h"
#include "fit/solve.h"

typedef struct sn_examples {
    int vertex_count, frame_count, blocks;
    vec3 *rest;
    float *masses;    /* How many of the mesh's vertices each stands for. */
    lane_vec *shapes; /* [vertex][block] */
    double total_mass;
} sn_examples;

/* A part of the examples that stands for all of them. */
typedef struct sn_sample {
    sn_examples examples;
    int *frames;                            /* Which of the whole set's frames it has. */
    int *nearest_frames, *nearest_vertices; /* For each of the whole set's, the one here that stands for it. */
} sn_sample;

typedef struct sn_fit {
    const sn_examples *examples;
    const sinew_job *job;
    int bone_count, capacity, max_influences;
    int fixed_count;    /* The first bones are given: they never move, and are never removed. */
    lane_affine *bones; /* [bone][block]: from the rest shape to the frame. */
    sn_carriers *skin;
    float *errors; /* A vertex's squared error, summed over the frames, after the last weight step. */
    double error;  /* The mean squared error. */

    /* The share of the error that is taken from each bone alone, by its weight, instead of from their blend. At 1 the
     * bones are rigid clusters. A little keeps each bone a limb of its own, which leaves far fewer false minima. */
    float locality;
    sn_link *links;  /* A bone each, or NULL. */
    float link_mass; /* A pivot that comes apart costs as much as this many vertices that are off as far. */
    const sn_adjacency *neighbors; /* For smoothing, or NULL. */
    float smoothing;

    /* Scratch. */
    lane_affine *earlier_bones, *gradients;
    sn_carriers *earlier_skin;
    lanes *gaps;

    double (*moments)[10];
    lanes *work; /* `work_size` for each worker. */
    size_t work_size;
} sn_fit;

/* examples.c */
bool sn_examples_make(int vertex_count, int frame_count, sn_pool *pool, sn_examples *examples);
/* The same vertices in the frames that differ most, or the same frames of vertices that are spread evenly. */
bool sn_sample_make(const sn_examples *all, int most_vertices, int most_frames, sn_pool *pool, sn_sample *sample);

/* fit.c. A new fit has no bones. */
bool sn_fit_make(const sn_examples *examples, int capacity, int max_influences, const sinew_job *job, sn_pool *pool,
                 sn_fit *fit);
/* Bones and weights, between fits of the same examples. */
void sn_fit_copy(sn_fit *to, const sn_fit *from);
/* Alternates the two steps below, with momentum, and ends on the weights. Every `scan_period`-th step is a scan. */
void sn_fit_refine(sn_fit *fit, int iterations, int scan_period);
/* The job, where a pass over the examples is worth threads, and a grain that keeps `count` items on one otherwise. */
int sn_fit_grain(const sn_fit *fit, int count, int grain);

/* fit_weights.c. The best convex weights for the bones. Without `scan`, a vertex takes on no other bone. */
void sn_fit_weights(sn_fit *fit, bool scan);
/* A scan that also sums, for each bone, how much the squared error would grow without it. */
void sn_fit_bone_worth(sn_fit *fit, float *losses, double *worth);
/* Takes the flagged bones out of every vertex, and closes the gaps in the numbering. */
void sn_fit_remove_bones(sn_fit *fit, const bool *removed);

/* fit_bones.c. Better rigid transforms for the weights, by `sweeps` rounds over the bones. */
void sn_fit_bones(sn_fit *fit, int sweeps);
/* Carries the bones on by `momentum` times their last move. */
void sn_fit_extrapolate(sn_fit *fit, float momentum);

/* search.c. Adds bones until there are `bone_count`, or the fit is exact, and then tries `cycles` times to move some.
 */
sinew_status sn_fit_search(sn_fit *fit, int bone_count, int cycles, sn_pool *pool, sinew_report *report);

/* hierarchy.c. Joins the bones in a tree, and links those that turn about a common point. */
bool sn_fit_connect(sn_fit *fit, int *parents, sn_pool *pool);
/* Moves each link's pivot to where its two bones agree best. */
void sn_fit_move_pivots(sn_fit *fit);
/* Shifts the bones so that every link is closed exactly. */
void sn_fit_close_links(sn_fit *fit);

static inline lane_affine *fit_bone(const sn_fit *fit, int bone) {
    return fit->bones + (size_t)bone * (size_t)fit->examples->blocks;
}
static inline lane_vec *examples_shape(const sn_examples *examples, int vertex) {
    return examples->shapes + (size_t)vertex * (size_t)examples->blocks;
}
/* From where the skin puts a vertex to where it should be. */
static inline lane_vec fit_residual(const sn_fit *fit, const sn_carriers *skin, int vertex, int block) {
    vec3 p = fit->examples->rest[vertex];
    lane_vec residual = examples_shape(fit->examples, vertex)[block];
    for (int i = 0; i < skin->count; i++)
        residual = lv_madd(residual, la_point(fit_bone(fit, skin->bones[i]) + block, p), -skin->weights[i]);
    return residual;
}
/* The distinct products of two of (x, y, z, 1), row by row from the diagonal on. */
static inline void point_products(vec3 p, float products[10]) {
    products[0] = p.x * p.x;
    products[1] = p.x * p.y;
    products[2] = p.x * p.z;
    products[3] = p.x;
    products[4] = p.y * p.y;
    products[5] = p.y * p.z;
    products[6] = p.y;
    products[7] = p.z * p.z;
    products[8] = p.z;
    products[9] = 1;
}

#endif
