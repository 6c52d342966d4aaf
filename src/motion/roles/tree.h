/* A tree of joints as the search for roles sees it, and the steps of that search. */
#ifndef SN_MOTION_ROLES_TREE_H
#define SN_MOTION_ROLES_TREE_H

#include "anatomy/words.h"
#include "motion/roles/roles.h"

enum { SN_LONGEST_PATH = 24 }; /* Joints of one limb or one spine that are looked at. */

typedef struct sn_role_bone {
    int parent, first_child, next_sibling, depth; /* Among usable bones; -1 for none. */
    const char *text;                             /* Its name, or NULL. */
    sn_meaning name;
    bool usable;          /* Not a prop or a mesh. */
    bool deforms;         /* Moves some skin. Without a skin: is not named as a helper. */
    bool live;            /* It deforms, or something under it does. */
    float mass;           /* The sum of its weights. */
    float reach;          /* The longest live path from it to a tip. */
    vec3 tip;             /* Where its flesh ends; without a skin, the joint itself. */
    vec3 flesh;           /* From the joint to the middle of the skin that it moves. */
    float depth_of_flesh; /* The root mean square of that skin's height over the joint. */
    quat rotation;
} sn_role_bone;

typedef struct sn_role_tree {
    int count;
    sn_role_bone *bones;
    vec3 *places; /* In world space. */
    int *order;   /* Parents first. */
    bool skinned;
} sn_role_tree;

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is declared. */
#define SN_EACH_CHILD(child, tree, bone) \
    for (int child = (tree)->bones[bone].first_child; (child) >= 0; (child) = (tree)->bones[child].next_sibling)

/* NOLINTEND(bugprone-macro-parentheses) */

/* Fills the children, depth, order, life and reach from the parents and places. */
void sn_role_tree_link(sn_role_tree *tree);
/* True for the bone itself too. */
bool sn_bone_is_under(const sn_role_tree *tree, int bone, int ancestor);
/* -1 where there is none. */
int sn_common_ancestor(const sn_role_tree *tree, int first, int second);
int sn_live_children(const sn_role_tree *tree, int bone);
/* From `bone` down its longest live branch, and then to an end marker if there is one. Returns the count. */
int sn_main_path(const sn_role_tree *tree, int bone, int path[SN_LONGEST_PATH]);
/* Halfway between the same joint of a pair of limbs. */
vec3 sn_pair_centre(const sn_role_tree *tree, const int *roles, int pair, int joint);

/* Hangs each foot that is parented to the root under the leg that points at it. */
void sn_reattach_feet(sn_role_tree *tree);
/* Each fills the upper, lower and end joints of the limbs that it finds. The second finds all four or none. */
void sn_limbs_by_name(const sn_role_tree *tree, int *roles);
sinew_body sn_limbs_by_shape(const sn_role_tree *tree, int *roles);
/* Fills what there is of the limbs that have only one or two bones. */
void sn_stubs_by_name(const sn_role_tree *tree, int *roles);
/* Halfway between the feet; or, for a leg without one, where its flesh ends. */
vec3 sn_feet_centre(const sn_role_tree *tree, const int *roles);
/* How surely the legs' roles are on their true sides, by where the toes and knees point: -1 to 1. */
float sn_sides_evidence(const sn_role_tree *tree, const int *roles, vec3 up);
/* With the limbs known, these fill the rest. */
void sn_find_trunk(const sn_role_tree *tree, sinew_body body, int *roles);
void sn_find_digits(const sn_role_tree *tree, sinew_body body, int *roles);

/* What the search for a body plan starts from. */
typedef struct sn_layout_clues {
    const sn_role_tree *tree;
    const int *roles;
    sinew_body body; /* That those roles make; a humanoid for a simple figure too. */
    const sinew_role *given;
    int given_count;
} sn_layout_clues;

/* Each is false when out of memory. By the plans' own names, by the roles, or else by the skeleton's structure; */
bool sn_find_layout(const sn_layout_clues *clues, sn_pool *pool, sn_layout *layout);
/* and the last of those alone, which fills the chains and `forward`, and no plan. */
bool sn_layout_by_structure(const sn_role_tree *tree, sn_pool *pool, sn_layout *layout);

#endif
