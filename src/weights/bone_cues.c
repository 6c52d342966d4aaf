/* What the network is told of a bone, whatever the vertex: its proportions, its place in the tree, and its name. */
#include <string.h>

#include "anatomy/traits.h"
#include "anatomy/words.h"
#include "weights/cues.h"

/* What hangs from a bone. */
typedef struct family {
    int children, descendants, depth;
    float territory; /* Its own and its descendants'. */
} family;

static void describe_name(const char *name, float *cues) {
    sn_meaning meaning = sn_name_meaning(name);
    sn_word word = meaning.word;
    bool eye = sn_name_has_trait(name, SN_TRAIT_EYE);
    bool mouth = sn_name_has_trait(name, SN_TRAIT_JAW);
    const bool listed[] = {
        word == SN_WORD_ROOT,
        word == SN_WORD_PELVIS,
        word == SN_WORD_SPINE,
        word == SN_WORD_NECK,
        word == SN_WORD_HEAD,
        word == SN_WORD_TAIL,
        word == SN_WORD_CLAVICLE || word == SN_WORD_SHOULDER,
        word == SN_WORD_UPPER_ARM || word == SN_WORD_ARM,
        word == SN_WORD_FOREARM,
        word == SN_WORD_HAND,
        word == SN_WORD_THIGH || word == SN_WORD_HIP,
        word == SN_WORD_LEG,
        word == SN_WORD_SHIN,
        word == SN_WORD_FOOT,
        word == SN_WORD_TOE,
        word == SN_WORD_THUMB,
        word > SN_WORD_THUMB && word <= SN_WORD_FINGER,
        eye,
        mouth,
        sn_name_has_trait(name, SN_TRAIT_WING) || sn_name_has_trait(name, SN_TRAIT_FIN),
        word != SN_WORD_TAIL && sn_name_has_trait(name, SN_TRAIT_SWINGS),
        meaning.helper,
    };
    _Static_assert(SN_COUNT(listed) == SN_NAME_CUES, "the trainer knows which cues come from names");
    for (int i = 0; i < SN_NAME_CUES; i++)
        cues[i] = listed[i];
}

static void measure_bone(const sn_heat_survey *s, int j) {
    const sn_physique *p = s->physique;
    const sn_binding *b = p->binding;
    sn_bone_traits *own = &s->bones[j];
    own->length = v3_distance(b->bones[j].head, b->bones[j].tail);
    own->reach = own->length;
    own->axis = v3_unit(v3_sub(b->bones[j].tail, b->bones[j].head));
    own->girth = (p->stations[j][2].girth + p->stations[j][3].girth) / 2;
    own->parent = sn_bone_before(b, j);
    vec3 arriving = own->parent < 0 ? own->axis : s->bones[own->parent].axis;
    own->mitre = v3_unit_or(v3_madd(own->axis, arriving, 0.9f), own->axis);
    own->fold = v3_sub(own->axis, arriving);
    for (int part = 0; part < p->part_count; part++)
        own->territory += (float)p->part_areas[part] * binding_row(b, s->part_means, part)[j];
}

static void describe_bone(const sn_heat_survey *s, const family *families, int j) {
    const sn_binding *b = s->physique->binding;
    const sn_bone *bone = &b->bones[j];
    const sn_station *stations = s->physique->stations[j];
    sn_bone_traits *own = &s->bones[j];
    int parent = own->parent < 0 ? j : own->parent;
    const sn_bone_traits *above = &s->bones[parent];
    float housed = 0;
    float room = INFINITY;
    for (int i = 0; i < SN_STATIONS; i++)
        housed += stations[i].wraps[0] >= 0 ? 1.0f / SN_STATIONS : 0;
    for (int k = 0; k < b->bone_count; k++)
        if (k != j && b->bones[k].active)
            room = minf(room, v3_distance(bone->head, b->bones[k].head));
    const float listed[] = {
        families[j].children == 0,
        own->parent < 0,
        bone->leaf,
        bone->branches,
        bone->aimed,
        housed,
        own->parent < 0 ? 0 : minf(1, v3_distance(bone->head, b->bones[parent].tail) / (0.5f * above->girth)),
        v3_dot(own->axis, above->axis),
        v3_dot(own->axis, v3_unit(v3_sub(bone->head, s->centre))),
        cue_ratio(own->girth, above->girth),
        cue_ratio(own->girth, stations[0].girth),
        cue_ratio(own->girth, stations[SN_STATIONS - 1].girth),
        cue_ratio(own->length, 2 * own->girth) / 2,
        cue_ratio(own->reach, 4 * own->girth) / 2,
        cue_ratio(minf(room, 1), own->girth) / 2,
        cue_ratio(own->length, 0.07f) / 2,
        cue_ratio(own->girth, 0.04f) / 2,
        cue_ratio(own->reach, 0.15f) / 2,
        cue_ratio(v3_distance(bone->head, s->centre), 0.25f) / 2,
        cue_weight(own->territory / s->area),
        cue_weight(families[j].territory / s->area),
        cue_ratio(sqrtf(own->territory), sqrtf(2 * SN_PIF * own->girth * own->length)),
        logf(1 + (float)mini(families[j].children, 6)),
        logf((float)clampi(families[parent].children, 1, 6)),
        logf(1 + (float)mini(families[j].descendants, 60)) / 2,
        logf(1 + (float)mini(families[j].depth, 20)) / 2,
    };
    _Static_assert(SN_COUNT(listed) + SN_NAME_CUES == SN_BONE_CUES, "the network takes every cue");
    memcpy(own->cues, listed, sizeof listed);
    describe_name(b->model->nodes[bone->node].name, own->cues + SN_COUNT(listed));
}

bool sn_survey_bones(sn_heat_survey *s) {
    const sn_binding *b = s->physique->binding;
    family *families = SN_NEW(b->pool, family, b->bone_count);
    s->bones = SN_NEW(b->pool, sn_bone_traits, b->bone_count);
    if (!families || !s->bones)
        return false;
    for (int j = 0; j < b->bone_count; j++) {
        measure_bone(s, j);
        families[j].depth = s->bones[j].parent < 0 ? 0 : families[s->bones[j].parent].depth + 1;
        families[j].territory = s->bones[j].territory;
    }
    for (int j = b->bone_count - 1; j >= 0; j--) {
        int parent = s->bones[j].parent;
        if (parent < 0 || !b->bones[j].active)
            continue;
        float reach = s->bones[j].reach + v3_distance(b->bones[j].head, b->bones[parent].head);
        s->bones[parent].reach = maxf(s->bones[parent].reach, reach);
        families[parent].children++;
        families[parent].descendants += 1 + families[j].descendants;
        families[parent].territory += families[j].territory;
    }
    for (int j = 0; j < b->bone_count; j++)
        describe_bone(s, families, j);
    return true;
}

float *sn_survey_codes(const sn_heat_survey *s) {
    sn_binding *b = s->physique->binding;
    float *codes = SN_RAW(b->pool, float, (size_t)b->bone_count *SN_UNITS);
    for (int j = 0; codes && j < b->bone_count; j++) {
        int parent = s->bones[j].parent;
        sn_network_code(sn_trained_network(), s->bones[j].cues, parent < 0 ? NULL : s->bones[parent].cues,
                        codes + (size_t)j * SN_UNITS);
    }
    return codes;
}
