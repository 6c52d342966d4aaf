/* FBX 6 and 7, binary and text. */
#ifndef SN_IO_FBX_FBX_H
#define SN_IO_FBX_FBX_H

#include "io/format.h"

sn_read_fn sn_fbx_read;

#endif
