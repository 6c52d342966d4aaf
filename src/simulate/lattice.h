#ifndef SN_SIMULATE_LATTICE_H
#define SN_SIMULATE_LATTICE_H

#include "runtime/secondary/tissue.h"
#include "simulate/setup.h"

/* Fills `tissue`, from its own pool. The body has a weighted triangle, and the options a stiffness for every node. */
sinew_status sn_lattice_build(const sn_skinned_body *body, const sinew_tissue_options *options, const sinew_job *job,
                              sn_pool *scratch, sinew_tissue *tissue, sinew_report *report);

#endif
