/* Insects, spiders and crabs. Hips is the thorax, which carries every leg, and the tail is the abdomen. */
#include "anatomy/plans/chains.h"

static const char *const thorax_names[] = {"Hips", "Chest"};

static const sn_plan_chain chains[] = {
    {.kind = SN_CHAIN_SPINE, .attachment = SN_ON_ROOT, SN_NAMED(thorax_names, 2, 2)},
    {SN_ONE_HEAD},
    {SN_OPTIONAL_JAW},
    {SN_TAIL_OF(12), .optional = true},
    {SN_LIMB_PAIR(SN_CHAIN_LEG, SN_ON_HIPS), SN_NUMBERED("Leg", 3, 3), .least_repeats = 3,
     .most_repeats = SN_MOST_REPEATS},
    {SN_TWO_WINGS, .optional = true},
};

const sn_body_plan sn_arthropod_plan = {
    .kind = SINEW_TEMPLATE_ARTHROPOD,
    .name = "arthropod",
    .seen_as = SINEW_TEMPLATE_ARTHROPOD,
    .moves_as = SINEW_TEMPLATE_ARTHROPOD,
    .chains = chains,
    .chain_count = SN_COUNT(chains),
};
