#include "anatomy/words.h"

#include <string.h>

#include "anatomy/role.h"

/* Words that qualify a body part. */
enum { UPPER = 64, LOWER, FORE, FRONT, HIND, LEFT, RIGHT, LEFT_LETTER, RIGHT_LETTER, HELPER, FILLER };
enum { LONGEST_TOKEN = 48 };

static const struct entry {
    int meaning;
    const char *words;
} dictionary[] = {
    {SN_WORD_ROOT, "root reference master trajectory"},
    {SN_WORD_PELVIS, "hips pelvis"},
    {SN_WORD_SPINE, "spine chest torso abdomen waist"},
    {SN_WORD_NECK, "neck"},
    {SN_WORD_HEAD, "head"},
    {SN_WORD_TAIL, "tail"},
    {SN_WORD_CLAVICLE, "clavicle collar collarbone scapula clav"},
    {SN_WORD_SHOULDER, "shoulder shldr"},
    {SN_WORD_UPPER_ARM, "humerus bicep"},
    {SN_WORD_ARM, "arm"},
    {SN_WORD_FOREARM, "elbow radius"},
    {SN_WORD_HAND, "hand wrist fist"},
    {SN_WORD_HIP, "hip"},
    {SN_WORD_THIGH, "thigh femur"},
    {SN_WORD_LEG, "leg"},
    {SN_WORD_SHIN, "shin calf knee tibia"},
    {SN_WORD_FOOT, "foot ankle"},
    {SN_WORD_TOE, "toes toe ball"},
    {SN_WORD_THUMB, "thumb"},
    {SN_WORD_INDEX, "index"},
    {SN_WORD_MIDDLE, "middle mid"},
    {SN_WORD_RING, "ring"},
    {SN_WORD_LITTLE, "little pinky pinkie"},
    {SN_WORD_FINGER, "fingers finger"},
    {SN_WORD_ORNAMENT, "hair ear eye jaw skirt cape coat sleeve wing breast bust armor armour pad weapon"},
    {UPPER, "upper up"},
    {LOWER, "lower low lo down"},
    {FORE, "fore"},
    {FRONT, "front"},
    {HIND, "hind rear back"},
    {LEFT, "left"},
    {RIGHT, "right"},
    {LEFT_LETTER, "l lf lt lft"},
    {RIGHT_LETTER, "r rt rgt"},
    {HELPER, "ik fk pole target ctrl control orient twist roll mch tweak end nub leaf tip slot socket helper dummy "
             "share tracker"},
    {FILLER, "base joint jnt bone bend def bip in"},
};

/* Splits lower-case letters into words of the dictionary. Returns their count, or 0 where they do not split. */
static int split(const char *text, int length, int *meanings) {
    int from[LONGEST_TOKEN + 1];
    int meaning[LONGEST_TOKEN + 1];
    int words[LONGEST_TOKEN + 1] = {0};
    for (int at = 0; at < length; at++) {
        for (int e = 0; (at == 0 || words[at] > 0) && e < SN_COUNT(dictionary); e++) {
            bool letter = dictionary[e].meaning == LEFT_LETTER || dictionary[e].meaning == RIGHT_LETTER;
            for (const char *word = dictionary[e].words; *word; word += *word == ' ') {
                int size = (int)strcspn(word, " ");
                int end = at + size;
                if (end <= length && *word == text[at] && memcmp(word, text + at, (size_t)size) == 0 &&
                    (!letter || at == 0 || end == length) && (words[end] == 0 || words[end] > words[at] + 1)) {
                    from[end] = at;
                    meaning[end] = dictionary[e].meaning;
                    words[end] = words[at] + 1;
                }
                word += size;
            }
        }
    }
    for (int at = length; words[at] > 0; at = from[at])
        meanings[words[at] - 1] = meaning[at];
    return words[length];
}

typedef struct reading {
    sn_meaning meaning;
    bool upper, lower, fore, spelled_side;
} reading;

static void read_word(reading *r, int word) {
    sn_meaning *m = &r->meaning;
    if (word == LEFT || word == RIGHT) {
        m->side = word == LEFT ? SN_LEFT : SN_RIGHT;
        r->spelled_side = true;
    } else if ((word == LEFT_LETTER || word == RIGHT_LETTER) && !r->spelled_side)
        m->side = word == LEFT_LETTER ? SN_LEFT : SN_RIGHT;
    r->upper |= word == UPPER;
    r->lower |= word == LOWER;
    r->fore |= word == FORE;
    m->front |= word == FRONT;
    m->hind |= word == HIND;
    m->helper |= word == HELPER;

    /* The last part named is the most exact, as in LeftHandThumb; but not in IndexFinger or Tail_Mid. */
    bool of_finger = m->word >= SN_WORD_THUMB && m->word <= SN_WORD_LITTLE;
    bool of_hand = m->word == SN_WORD_NONE || m->word == SN_WORD_HAND || m->word == SN_WORD_FINGER;
    if (word < UPPER && !(word == SN_WORD_FINGER && of_finger) && !(word == SN_WORD_MIDDLE && !of_hand))
        m->word = (sn_word)word;
}

static void read_token(reading *r, const char *token, int length) {
    /* A prefix may be joined on, as in "mixamorigleftarm". */
    int meanings[LONGEST_TOKEN];
    int count = split(token, length, meanings);
    for (int at = 1; count == 0 && at < length; at++)
        if (strncmp(token + at, "left", 4) == 0 || strncmp(token + at, "right", 5) == 0)
            count = split(token + at, length - at, meanings);
    for (int i = 0; i < count; i++)
        read_word(r, meanings[i]);
}

static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

sn_meaning sn_name_meaning(const char *name) {
    reading r = {{SN_WORD_NONE, -1, false, false, false}, false, false, false, false};
    for (const char *at = name; at && *at; at++)
        if ((*at == ':' || *at == '|') && (is_upper(at[1]) || is_lower(at[1])))
            name = at + 1;
    r.meaning.helper = name && name[0] == '_' && name[1] == '_';

    /* Tokens end at anything but a letter, and where the case rises: L|Hip|Joint. */
    char token[LONGEST_TOKEN + 1];
    int length = 0;
    for (const char *at = name; at; at = *at ? at + 1 : NULL) {
        bool letter = is_upper(*at) || is_lower(*at);
        if (length > 0 && (!letter || (is_upper(*at) && (is_lower(at[-1]) || is_lower(at[1]))))) {
            token[length] = '\0';
            read_token(&r, token, length);
            length = 0;
        }
        if (letter && length < LONGEST_TOKEN)
            token[length++] = (char)(*at | 0x20);
    }

    sn_meaning m = r.meaning;
    m.front |= r.fore && m.word == SN_WORD_LEG;
    if (m.word == SN_WORD_ARM)
        m.word = r.upper ? SN_WORD_UPPER_ARM : r.lower || r.fore ? SN_WORD_FOREARM : m.word;
    else if (m.word == SN_WORD_LEG)
        m.word = r.upper ? SN_WORD_THIGH : r.lower ? SN_WORD_SHIN : m.word;
    else if (m.word == SN_WORD_FOOT && r.fore)
        m.word = SN_WORD_TOE;
    else if (m.word == SN_WORD_HIP && m.side < 0)
        m.word = SN_WORD_PELVIS;
    return m;
}
