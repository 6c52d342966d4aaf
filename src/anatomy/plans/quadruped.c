/* Animals on four legs. LowerLeg is the stifle and Foot the hock; the forelegs take the arms' names. */
#include "anatomy/plans/chains.h"

static const sn_plan_chain chains[] = {
    {SN_SPINE_OF(4)}, {SN_NECK_OF(4)},   {SN_ONE_HEAD}, {SN_OPTIONAL_JAW}, {SN_TAIL_OF(12), .optional = true},
    {SN_TWO_LEGS},    {SN_TWO_FORELEGS},
};

const sn_body_plan sn_quadruped_plan = {
    .kind = SINEW_TEMPLATE_QUADRUPED,
    .name = "quadruped",
    .seen_as = SINEW_TEMPLATE_QUADRUPED,
    .moves_as = SINEW_TEMPLATE_QUADRUPED,
    .chains = chains,
    .chain_count = SN_COUNT(chains),
};
