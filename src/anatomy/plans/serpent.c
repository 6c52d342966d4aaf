/* Snakes, eels and worms. Hips is about a quarter of the way back from the head. It may rest curved or coiled. */
#include "anatomy/plans/chains.h"

static const sn_plan_chain chains[] = {
    {SN_SPINE_OF(4)}, {SN_NECK_OF(4)}, {SN_ONE_HEAD}, {SN_OPTIONAL_JAW}, {SN_TAIL_OF(24)},
};

const sn_body_plan sn_serpent_plan = {
    .kind = SINEW_TEMPLATE_SERPENT,
    .name = "serpent",
    .seen_as = SINEW_TEMPLATE_SERPENT,
    .moves_as = SINEW_TEMPLATE_SERPENT,
    .chains = chains,
    .chain_count = SN_COUNT(chains),
};
