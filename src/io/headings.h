/* What people and other programs write at the head of a table's column: units, and other spellings of a name. */
#ifndef SN_IO_HEADINGS_H
#define SN_IO_HEADINGS_H

#include <sinew/robot.h>

#include "io/text.h"

typedef struct sn_unit {
    sinew_quantity quantity; /* Of a speed or an acceleration: that of the distance. NONE for no unit. */
    double size;             /* In radians, metres and seconds. */
    int derivative;          /* By time: 1 for a speed, and 2 for an acceleration. */
} sn_unit;

static inline sn_unit sn_no_unit(void) { return (sn_unit){SINEW_QUANTITY_NONE, 1, 0}; }

enum { SN_MOST_SPELLING_BYTES = 128 };

/* Takes a unit such as "_deg", " (mm)" or " [rad/s]" off the end of a heading. False where there is none. */
bool sn_heading_take_unit(sn_span *heading, sn_unit *unit);
/* Fails where a heading on that line has a unit that does not measure `wanted`. */
sinew_status sn_heading_check_unit(sn_span heading, int line, sn_unit unit, sinew_quantity wanted,
                                   sinew_report *report);
/* The name that a heading may stand for: "x" for "pose.position.x", "elbow" for "elbow/position". False for none. */
bool sn_heading_usual_name(sn_span heading, char name[SN_MOST_SPELLING_BYTES]);
/* What a column of one of the usual names measures; SINEW_QUANTITY_NONE for any other name. */
sinew_quantity sn_heading_quantity(const char *name);

#endif
