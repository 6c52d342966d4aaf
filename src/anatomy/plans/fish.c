/* Fish, sharks and whales: a trunk with no neck, a long tail and fins. */
#include "anatomy/plans/chains.h"

static const sn_plan_chain chains[] = {
    {SN_SPINE_OF(3)},
    {SN_ONE_HEAD},
    {SN_OPTIONAL_JAW},
    {SN_TAIL_OF(12)},
    {SN_LIMB_PAIR(SN_CHAIN_FIN, SN_ON_SPINE_END), SN_NUMBERED("Fin", 1, 2), .optional = true},
    {.kind = SN_CHAIN_DORSAL_FIN,
     .attachment = SN_ON_HIPS,
     SN_NUMBERED("DorsalFin", 1, 1),
     .has_tip = true,
     .optional = true},
};

const sn_body_plan sn_fish_plan = {
    .kind = SINEW_TEMPLATE_FISH,
    .name = "fish",
    .seen_as = SINEW_TEMPLATE_FISH,
    .moves_as = SINEW_TEMPLATE_FISH,
    .chains = chains,
    .chain_count = SN_COUNT(chains),
};
