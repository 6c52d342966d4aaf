/* Birds. The wings may rest spread or folded, and a bird that is modelled in flight may have no legs. */
#include "anatomy/plans/chains.h"

static const sn_plan_chain chains[] = {
    {SN_SPINE_OF(4)},
    {SN_NECK_OF(4)},
    {SN_ONE_HEAD},
    {SN_OPTIONAL_JAW},
    {SN_TAIL_OF(12), .optional = true},
    {SN_TWO_LEGS, .optional = true},
    {SN_TWO_WINGS},
};

const sn_body_plan sn_bird_plan = {
    .kind = SINEW_TEMPLATE_BIRD,
    .name = "bird",
    .seen_as = SINEW_TEMPLATE_BIRD,
    .moves_as = SINEW_TEMPLATE_BIRD,
    .chains = chains,
    .chain_count = SN_COUNT(chains),
};
