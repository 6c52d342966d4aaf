/* What a VRM avatar holds besides its bones: its credits, expressions, gaze and spring bones. The model must be a
 * VRM 1.0 unless a function says otherwise. Each `bool` is false when out of memory. */
#ifndef SN_MODEL_VRM_AVATAR_H
#define SN_MODEL_VRM_AVATAR_H

#include "model/secondary.h"
#include "model/vrm.h"

/* A licence that grants nothing, an unknown author, and the copyright that the glTF names. Texts are UTF-8. */
bool sn_vrm_add_meta(sinew_model *model, const char *title);
/* For either version. A NULL text stays as it is. */
bool sn_vrm_set_credits(sinew_model *model, const char *title, const char *author);

/* A morph target that an expression sets to 1. */
typedef struct sn_vrm_morph_bind {
    const char *expression;
    bool is_preset; /* The specification names the expression. */
    int node, target;
} sn_vrm_morph_bind;

bool sn_vrm_add_morph_bind(sinew_model *model, const sn_vrm_morph_bind *bind);
bool sn_vrm_has_preset(const sinew_model *model, const char *expression);

/* How the eyes follow a gaze, alike in all four directions. */
typedef struct sn_vrm_look_at {
    bool by_bones;     /* Otherwise by the expressions that look aside. */
    vec3 offset;       /* The viewpoint, in the head's space. */
    float widest_gaze; /* Degrees. */
    float response;    /* To that gaze: degrees of the bones, or the weight of an expression. */
} sn_vrm_look_at;

bool sn_vrm_set_look_at(sinew_model *model, const sn_vrm_look_at *look_at);

/* The node that carries the viewpoint of a VRM 0.x; -1 for none, and for any other model. */
int sn_vrm_viewpoint(const sinew_model *model);
bool sn_vrm_set_viewpoint(sinew_model *model, int node);

/* In the terms of VRMC_springBone. */
typedef struct sn_vrm_spring_joint {
    int node;
    double hit_radius, stiffness, drag_force, gravity_power;
    bool rises; /* Its gravity points up. */
} sn_vrm_spring_joint;

typedef struct sn_vrm_spring_chain {
    const sn_vrm_spring_joint *joints; /* Each is the parent of the next. */
    int joint_count;
    int tail; /* The node that marks where the last bone ends. */
} sn_vrm_spring_chain;

/* Flags, in an array with an entry a node, the joints of the chains that Sinew did not write. */
void sn_vrm_flag_foreign_springs(const sinew_model *model, bool *flags);
/* Takes the place of the chains and colliders that Sinew wrote before. Every chain meets every collider. */
bool sn_vrm_set_springs(sinew_model *model, const sn_vrm_spring_chain *chains, int chain_count,
                        const sinew_collider *colliders, int collider_count);

#endif
