/* The options that fit a skeleton, and the account of a fit, for `rig` and `skeleton`. */
#ifndef SINEW_CLI_RIGGING_H
#define SINEW_CLI_RIGGING_H

#include "cli.h"

/* clang-format off */
#define CLI_RIGGING_OPTIONS                                                                                            \
    {"template", "NAME", "A body plan (" CLI_PLANS "), chain, shape (no template), or a skeleton file or rigged "      \
     "model of your own. Default: whichever suits.", 0},                                                               \
    {"up", "AXIS", "Which way is up in the input: y, -z and so on, or X,Y,Z. Default: found.", 0},                     \
    {"forward", "AXIS", "Which way the input faces. Default: found.", 0},                                              \
    {"hint", "JOINT=X,Y,Z", "Pin a joint, in the input's coordinates, and fit the rest around it.", CLI_REPEATS},      \
    {"hints", "FILE", "The same from JSON: {\"LeftHand\": [x, y, z]}, or a skeleton file.", 0},                        \
    {"names", "godot|mixamo|unreal|vrm", "Whose joint names to use. Default godot.", 0},                               \
    {"no-fingers", NULL, "End the arms at the hands.", 0},                                                             \
    {"twist-bones", NULL, "Add a joint halfway along each bone of the arms and legs.", 0}
/* clang-format on */

/* The options that the command line asks for. Their armatures are the caller's, until cli_rigging_release. */
sinew_rig_options cli_rigging_options(cli_context *cli);
void cli_rigging_release(const sinew_rig_options *options);
/* Says what was fitted and fills the JSON result. Returns CLI_PARTLY for a doubtful fit, or CLI_DONE. */
int cli_rigging_tell(cli_context *cli, const sinew_armature *armature);

#endif
