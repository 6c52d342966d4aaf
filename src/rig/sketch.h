/* A skeleton being drawn into a body, in the body's frame. */
#ifndef SN_RIG_SKETCH_H
#define SN_RIG_SKETCH_H

#include "rig/armature.h"
#include "rig/creature.h"

typedef struct sn_sketch {
    const sinew_rig_options *options;
    sn_body *body;
    const sn_sphere_graph *graph;
    vec3 up, forward;
    sinew_armature *armature; /* Out of memory, its pool has failed, and drawing goes on harmlessly. */
    sn_pool *pool;
    float confidence; /* Given to the joints that are added next. */
    bool mirrors;     /* For those joints, a hint on the other side serves too. */
} sn_sketch;

/* Sets *position to the joint's hint, if it has one. */
bool sn_sketch_hint(const sn_sketch *sketch, const char *name, vec3 *position);
/* Adds a joint at its hint, or else at `position`, and returns it. A name that ends in "End" is a tip. The name is put
 * after "Left" or "Right" for a side of 0 (at +X) or 1 (at -X), and stands alone for SN_NO_SIDE. */
int sn_sketch_add(sn_sketch *sketch, int side, const char *name, int parent, vec3 position);
/* Adds "Root". It is moved down to the floor later. */
int sn_sketch_root(sn_sketch *sketch, vec3 above);

/* Adds `count` joints along a curve, named "stem1" and on, and then the tip "stemEnd". */
void sn_sketch_links(sn_sketch *sketch, int side, const char *stem, int parent, const sn_curve *curve, int count);

/* Draws each chain of the creature's plan. */
void sn_draw_creature(sn_sketch *sketch, const sn_found_creature *creature);
/* Adds a person's fingers, or else a tip, to each of the joints `hands`. */
void sn_draw_hands(sn_sketch *sketch, const sn_found_creature *creature, const int hands[2]);
/* Draws one chain from end to end. */
void sn_draw_chain(sn_sketch *sketch);
/* Draws a chain for each branch. */
void sn_draw_shape(sn_sketch *sketch);
/* Embeds the caller's own tree of joints, and sets the sketch's up and forward to match it. */
void sn_draw_custom(sn_sketch *sketch, const sinew_armature *custom);
/* Whether a branch is slender, where the corner of a box thickens at once. */
bool sn_branch_is_limb(const sn_body *body, const sn_branch *branch);
/* Whether the body is one long piece with nothing of note on its sides. */
bool sn_body_is_chain(const sn_body *body);

#endif
