/* People, toys and robots: an upright spine, two legs and two arms. Fingers are roles (role.h), not chains. */
#include "anatomy/plans/chains.h"

static const sn_plan_chain chains[] = {
    {SN_SPINE_OF(4)},
    {SN_NECK_OF(1)},
    {SN_ONE_HEAD},
    {SN_OPTIONAL_JAW},
    {SN_TAIL_OF(12), .optional = true},
    {SN_TWO_LEGS},
    {SN_TWO_ARMS},
    {SN_TWO_WINGS, .optional = true},
};

const sn_body_plan sn_humanoid_plan = {
    .kind = SINEW_TEMPLATE_HUMANOID,
    .name = "humanoid",
    .seen_as = SINEW_TEMPLATE_HUMANOID,
    .moves_as = SINEW_TEMPLATE_HUMANOID,
    .chains = chains,
    .chain_count = SN_COUNT(chains),
};
