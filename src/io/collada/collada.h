/* COLLADA 1.4 and 1.5. */
#ifndef SN_IO_COLLADA_COLLADA_H
#define SN_IO_COLLADA_COLLADA_H

#include "io/format.h"

sn_read_fn sn_collada_read;

#endif
