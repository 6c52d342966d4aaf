/* The sets of moves: which file holds each, and which of its moves loop. */
#include <assert.h>
#include <string.h>

#include "motion/builtin/move.h"

/* A row a file of moves/. */
#define EACH_SET(ROW)                                                                                               \
    ROW(HUMANOID, humanoid, LOOP(idle), LOOP(walk), LOOP(run), LOOP(wave), {"range-of-motion", true}, LOOP(sprint), \
        {"walk-back", true}, {"strafe-left", true}, {"strafe-right", true}, {"turn-left", false},                   \
        {"turn-right", false}, {"crouch-walk", true}, ONCE(jump), LOOP(fall), ONCE(land), ONCE(punch), ONCE(kick),  \
        ONCE(slash), ONCE(hit), ONCE(die), ONCE(sit), {"pick-up", false}, LOOP(cheer), LOOP(dance), LOOP(swim))     \
    ROW(QUADRUPED, quadruped, EVERY_BODY, LOOP(trot), ONCE(jump), ONCE(sit), LOOP(eat))                             \
    ROW(BIPED, biped, EVERY_BODY)                                                                                   \
    ROW(BIRD, bird, LOOP(idle), LOOP(walk), LOOP(run), ONCE(attack), ONCE(hit))                                     \
    ROW(ARTHROPOD, arthropod, EVERY_BODY)                                                                           \
    ROW(FISH, fish, EVERY_BODY, LOOP(swim))                                                                         \
    ROW(SERPENT, serpent, EVERY_BODY, LOOP(swim))                                                                   \
    ROW(WINGS, wings, LOOP(fly), LOOP(glide), ONCE(die))                                                            \
    ROW(INSECT_WINGS, insect_wings, LOOP(fly), LOOP(glide))                                                         \
    ROW(LEGLESS_BIRD, wings, EVERY_BODY, LOOP(fly), LOOP(glide))
#define LOOP(name) \
    { #name, true }
#define ONCE(name) \
    { #name, false }
#define EVERY_BODY LOOP(idle), LOOP(walk), LOOP(run), ONCE(attack), ONCE(hit), ONCE(die)

typedef struct listed_move {
    const char *name;
    bool loops;
} listed_move;

typedef struct move_set {
    const unsigned char *text;
    const size_t *size;
    const listed_move *moves; /* Ends with a NULL name. */
} move_set;

/* NOLINTBEGIN(readability-redundant-declaration): two sets share a file. */
#define DECLARE(set, file, ...)                   \
    extern const unsigned char sn_moves_##file[]; \
    extern const size_t sn_moves_##file##_size;
EACH_SET(DECLARE)
/* NOLINTEND(readability-redundant-declaration) */
#define DEFINE(set, file, ...) \
    [SN_MOVES_##set] = {sn_moves_##file, &sn_moves_##file##_size, (const listed_move[]){__VA_ARGS__, {NULL, false}}},
static const move_set sets[SN_MOVE_SETS] = {EACH_SET(DEFINE)};

const char *sn_move_name(sn_move_set set, int index, bool *loops) {
    const listed_move *move = sets[set].moves;
    for (; move->name && index != 0; index--)
        move++;
    if (loops)
        *loops = move->loops;
    return move->name;
}

bool sn_move_load(sn_move_set set, const char *name, sn_move *move) {
    const listed_move *listed = sets[set].moves;
    while (listed->name && strcmp(listed->name, name) != 0)
        listed++;
    assert(listed->name);
    return sn_move_parse((const char *)sets[set].text, *sets[set].size, name, listed->loops, move);
}
