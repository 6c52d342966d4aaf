/* Dividing the proxy's surface between some bones and the rest, along its creases. */
#ifndef SN_WEIGHTS_REGIONS_H
#define SN_WEIGHTS_REGIONS_H

#include "anatomy/words.h"
#include "weights/auto.h"

/* What is known of the flesh round a station of a bone, even where limbs are fused. */
typedef struct sn_flesh {
    float radius;
    /* For an arm: how far it is from the trunk or a leg, in their radii. Below 1 it is sunk in them. */
    float clearance;
} sn_flesh;

/* The surface's relief: its creases, and how far each vertex stands off the flesh round the bones. */
typedef struct sn_relief {
    sn_physique *physique;
    sn_flesh (*flesh)[SN_STATIONS]; /* A bone each. */
    sn_meaning *meanings;           /* A bone each: what its name says. */
    sn_adjacency graph;
    float *widths; /* An entry of the graph each: how long a border is that crosses the edge. */
    /* A vertex each. */
    float *creases; /* The sine of the steepest rise to a neighbour: 0 where flat or convex, 0.7 in a square corner. */
    int *owners;    /* The bone whose skin it is most like, */
    float *fits;    /* and how like: from 1 down to 0 on a prop or a cape. */
    float *heights; /* How far it stands off the nearest bone's flesh, in that flesh's radii. */
} sn_relief;

static inline bool sn_word_is_finger(sn_word word) { return word >= SN_WORD_THUMB && word <= SN_WORD_FINGER; }
static inline bool sn_word_is_hand(sn_word word) { return word == SN_WORD_HAND || sn_word_is_finger(word); }
static inline bool sn_word_is_upper_arm(sn_word word) { return word == SN_WORD_UPPER_ARM || word == SN_WORD_ARM; }

/* Sets the binding's `relief`, with its physique, unless it is set. The proxy must have triangles. */
sinew_status sn_binding_relief(sn_binding *binding);
/* Whether the spine goes on from the legs, as a person's does. An animal's upper limbs lie in its trunk by nature. */
bool sn_relief_is_upright(const sn_relief *relief);
/* Numbers the connected stretches of surface that stand well off all flesh, each by its first vertex. The other
 * vertices get -1. NULL when out of memory. */
int *sn_relief_outgrowths(const sn_relief *relief, sn_pool *pool);
/* How much a vertex is like the skin of a bone: at its radius, and facing away from it. From 0 to 1. */
float sn_skin_fit(const sn_relief *relief, int vertex, int bone);
/* The radius of the flesh round a bone, at the point of it that is nearest to `point`. */
float sn_radius_near(const sn_relief *relief, int bone, vec3 point);
/* Flags a bone and all below it, in an array with an entry a bone. */
void sn_flag_subtree(const sn_binding *binding, int top, bool *flags);
/* What a border pays to cross an edge of the graph, which starts at `vertex`: its length, or less in a crease. */
float sn_border_cost(const sn_relief *relief, int vertex, int entry);

#endif
