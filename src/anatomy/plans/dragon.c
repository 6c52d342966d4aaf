/* Wings and a long tail, with two legs or four. */
#include "anatomy/plans/chains.h"

static const sn_plan_chain chains[] = {
    {SN_SPINE_OF(4)},
    {SN_NECK_OF(4)},
    {SN_ONE_HEAD},
    {SN_OPTIONAL_JAW},
    {SN_TAIL_OF(12), .optional = true},
    {SN_TWO_LEGS},
    {SN_TWO_FORELEGS, .optional = true},
    {SN_TWO_WINGS},
};

const sn_body_plan sn_dragon_plan = {
    .kind = SINEW_TEMPLATE_DRAGON,
    .name = "dragon",
    .seen_as = SINEW_TEMPLATE_DRAGON,
    .moves_as = SINEW_TEMPLATE_DRAGON,
    .chains = chains,
    .chain_count = SN_COUNT(chains),
};
