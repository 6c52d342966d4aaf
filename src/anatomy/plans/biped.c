/* Two legs under a level spine that a tail balances, as a theropod's. */
#include "anatomy/plans/chains.h"

static const sn_plan_chain chains[] = {
    {SN_SPINE_OF(4)},
    {SN_NECK_OF(4)},
    {SN_ONE_HEAD},
    {SN_OPTIONAL_JAW},
    {SN_TAIL_OF(12), .optional = true},
    {SN_TWO_LEGS},
    {SN_TWO_ARMS, .optional = true},
};

const sn_body_plan sn_biped_plan = {
    .kind = SINEW_TEMPLATE_BIPED,
    .name = "biped",
    .seen_as = SINEW_TEMPLATE_BIPED,
    .moves_as = SINEW_TEMPLATE_BIPED,
    .chains = chains,
    .chain_count = SN_COUNT(chains),
};
