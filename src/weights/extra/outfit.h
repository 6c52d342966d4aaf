/* The extra bones while they are being planned. Functions that return bool give false when out of memory. */
#ifndef SN_WEIGHTS_EXTRA_OUTFIT_H
#define SN_WEIGHTS_EXTRA_OUTFIT_H

#include "anatomy/naming.h"
#include "weights/regions.h"

enum { SN_MOST_CLAIMS = 4, SN_MOST_PANELS = 6 };

typedef struct sn_extra_bone {
    char name[SN_NAME_SIZE];
    int parent; /* Extra bones are numbered on from the binding's own. */
    vec3 head;
} sn_extra_bone;

/* What the extra bones take of a vertex. Its former weights share the rest. */
typedef struct sn_claims {
    int count, bones[SN_MOST_CLAIMS];
    float weights[SN_MOST_CLAIMS];
} sn_claims;

typedef struct sn_outfit {
    sn_binding *binding;
    const sn_relief *relief;
    vec3 up, forward, left;
    sn_extra_bone *bones;
    int bone_count;
    sn_claims *claims; /* A vertex of the proxy each. */
    int head;          /* A bone, or -1. */
    float *on_head;    /* A vertex each: its weight on the head and below. */
    vec3 skull;        /* The middle of the skin round the head's bone. */
    float skull_radius;
} sn_outfit;

/* One chain of a curtain. */
typedef struct sn_panel {
    const char *name;
    float azimuth;            /* Degrees from forward towards the left, rising from panel to panel. */
    int parent, lower_parent; /* The second, unless -1, carries what hangs below the curtain's `knee`. */
} sn_panel;

/* A surface that hangs round an upright axis. Levels are measured along `up`. */
typedef struct sn_curtain {
    const float *holds; /* A vertex each: how wholly it belongs, from 0 to 1. */
    vec3 axis;          /* A point on it. */
    float top, knee;
    float least_drop; /* A panel that hangs less far gets no chain. */
    sn_panel panels[SN_MOST_PANELS];
} sn_curtain;

/* The largest candidate on each side of the head, the left first. */
typedef struct sn_pair {
    int members[2]; /* -1 for none. */
    float areas[2];
    vec3 centres[2];
} sn_pair;

static inline vec3 outfit_point(const sn_outfit *outfit, int vertex) {
    return outfit->binding->proxy.mesh.positions[vertex];
}
static inline float outfit_level(const sn_outfit *outfit, int vertex) {
    return v3_dot(outfit_point(outfit, vertex), outfit->up);
}
static inline float outfit_area(const sn_outfit *outfit, int vertex) {
    return (float)outfit->relief->physique->laplacian.masses[vertex];
}

/* The first bone whose name has that meaning, on that side unless it is -1; or -1. */
int sn_outfit_find(const sn_outfit *outfit, sn_word word, int side);
/* Whether the skeleton has this bone already, as a template of the user's own may. `number` is as below. */
bool sn_outfit_has_bone(const sn_outfit *outfit, const char *name, int number);
/* Whether the part is thinner than that behind a vertex, or is an open sheet. */
bool sn_outfit_is_thin(const sn_outfit *outfit, int vertex, float thickness);
/* Returns the new bone, or -1 when out of memory. `number` follows the name, unless it is 0. */
int sn_outfit_add_bone(sn_outfit *outfit, const char *name, int number, int parent, vec3 head);
/* Shares `amount` of a vertex between the two bones of a chain that lie round `place`, which counts in bones. */
void sn_outfit_claim(sn_outfit *outfit, int vertex, int first_bone, int bone_count, float place, float amount);
bool sn_outfit_add_curtain(sn_outfit *outfit, const sn_curtain *curtain);

void sn_pair_offer(const sn_outfit *outfit, sn_pair *pair, int candidate, float area, vec3 centre);
/* `slack` is in the skull's radii. */
bool sn_pair_is_mirrored(const sn_outfit *outfit, const sn_pair *pair, float slack);

bool sn_outfit_add_eyes(sn_outfit *outfit);
bool sn_outfit_add_ears(sn_outfit *outfit);
bool sn_outfit_add_hanging(sn_outfit *outfit); /* Hair, capes and scarves. */
bool sn_outfit_add_skirt(sn_outfit *outfit);

#endif
