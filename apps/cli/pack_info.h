/* What `sinew info` says of a pack. */
#ifndef SINEW_CLI_PACK_INFO_H
#define SINEW_CLI_PACK_INFO_H

#include "cli.h"

/* False, with nothing said, where the file is no pack. */
bool cli_describe_pack(cli_context *cli, const char *path);

#endif
