/* VRM's expressions, from the names that morph targets have in VRoid, ARKit, the Oculus visemes, VRChat and MMD. */
#include <string.h>

#include "base/strings.h"
#include "pipeline/vrm/vrm.h"

enum { LONGEST_NAME = 96, MOST_CHOICES = 8 };

/* Names are in lower case, without separators. The first choice that a model has wins; "+" joins targets that work
 * together. */
static const struct {
    const char *name, *choices[MOST_CHOICES];
} PRESETS[] = {
    {"happy", {"happy", "fclalljoy", "joy", "smile", "mouthsmile", "mouthsmileleft+mouthsmileright", "笑い"}},
    {"angry", {"angry", "fclallangry", "anger", "browdownleft+browdownright", "怒り"}},
    {"sad", {"sad", "fclallsorrow", "sorrow", "mouthfrownleft+mouthfrownright", "困る"}},
    {"relaxed", {"relaxed", "fclallfun", "fun", "なごみ"}},
    {"surprised", {"surprised", "fclallsurprised", "surprise", "eyewideleft+eyewideright", "びっくり"}},
    {"neutral", {"neutral", "fclallneutral"}},
    {"aa", {"aa", "fclmtha", "visemeaa", "vaa", "a", "あ", "jawopen", "mouthopen"}},
    {"ih", {"ih", "fclmthi", "visemei+visemeih", "vih", "i", "い"}},
    {"ou", {"ou", "fclmthu", "visemeu+visemeou", "vou", "u", "う", "mouthpucker"}},
    {"ee", {"ee", "fclmthe", "visemee", "ve", "e", "え"}},
    {"oh", {"oh", "fclmtho", "visemeo+visemeoh", "voh", "o", "お", "mouthfunnel"}},
    {"blink",
     {"blink", "fcleyeclose", "eyesclosed", "まばたき", "eyeblinkleft+eyeblinkright", "blinkleft+blinkright",
      "blinkl+blinkr", "eyeblinkl+eyeblinkr"}},
    {"blinkLeft", {"blinkleft", "blinkl", "fcleyeclosel", "eyeblinkleft", "eyeblinkl", "ウィンク"}},
    {"blinkRight", {"blinkright", "blinkr", "fcleyecloser", "eyeblinkright", "eyeblinkr", "ウィンク右"}},
    {"lookUp", {"lookup", "eyelookupleft+eyelookupright"}},
    {"lookDown", {"lookdown", "eyelookdownleft+eyelookdownright"}},
    {"lookLeft", {"lookleft", "eyelookoutleft+eyelookinright"}},
    {"lookRight", {"lookright", "eyelookinleft+eyelookoutright"}}};

/* Maya and VRChat put a prefix and a dot before the name, and VRoid its mesh's name before "Fcl_". */
static void simplify(const char *name, char simple[LONGEST_NAME]) {
    const char *dot = strchr(name, '.');
    const char *vroid = strstr(name, "Fcl_");
    bool only_side = dot && strlen(dot) <= 2;
    name = vroid ? vroid : dot && !only_side ? dot + 1 : name;
    int length = 0;
    for (; *name && length < LONGEST_NAME - 1; name++)
        if (!strchr(" _-.", *name))
            simple[length++] = sn_lower(*name);
    simple[length] = 0;
}

static bool is_among(const char *name, const char *choice) {
    char simple[LONGEST_NAME];
    simplify(name, simple);
    for (size_t length; *choice; choice += length + (choice[length] == '+')) {
        length = strcspn(choice, "+");
        if (length == strlen(simple) && strncmp(choice, simple, length) == 0)
            return true;
    }
    return false;
}

static const char *target_name(const sinew_model *model, int node, int target) {
    char **names = model->meshes[model->nodes[node].mesh].target_names;
    return names && names[target] ? names[target] : "";
}

static bool is_preset(const char *name) {
    for (int p = 0; p < SN_COUNT(PRESETS); p++)
        if (strcmp(PRESETS[p].name, name) == 0)
            return true;
    return false;
}

/* Returns how many targets it bound, or -1 when out of memory. */
static int bind_choice(sinew_model *model, const bool *shown, const char *preset, const char *choice) {
    int count = 0;
    for (int node = 0; node < model->node_count; node++) {
        for (int target = 0; shown[node] && target < sn_node_target_count(model, node); target++) {
            if (!is_among(target_name(model, node, target), choice))
                continue;
            if (!sn_vrm_add_morph_bind(model, &(sn_vrm_morph_bind){preset, true, node, target}))
                return -1;
            count++;
        }
    }
    return count;
}

/* Face trackers drive custom expressions by name, so every named target is one too. */
bool sn_vrm_add_expressions(sinew_model *model, sn_pool *pool) {
    const bool *shown = sn_model_shown_nodes(model, pool);
    int bound = shown ? 0 : -1;
    for (int p = 0; bound >= 0 && p < SN_COUNT(PRESETS); p++) {
        bound = 0;
        for (int c = 0; bound == 0 && c < MOST_CHOICES && PRESETS[p].choices[c]; c++)
            bound = bind_choice(model, shown, PRESETS[p].name, PRESETS[p].choices[c]);
    }
    for (int node = 0; bound >= 0 && node < model->node_count; node++) {
        for (int target = 0; shown[node] && target < sn_node_target_count(model, node); target++) {
            const char *name = target_name(model, node, target);
            if (*name && !is_preset(name) &&
                !sn_vrm_add_morph_bind(model, &(sn_vrm_morph_bind){name, false, node, target}))
                return false;
        }
    }
    return bound >= 0;
}
