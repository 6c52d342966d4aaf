#include "runtime/secondary/drive.h"

#include <string.h>

#define TELEPORT_SPEED 5.0f /* Sizes a second. A person who lands from a fall of 4 m loses as much. */
#define LONGEST_FRAME 0.25f /* Seconds. After a longer one, the simulation does not catch up. */

bool sn_drive_init(sn_drive *drive, int count, sn_pool *pool) {
    *drive = (sn_drive){.count = count};
    drive->before = SN_NEW(pool, vec3, count);
    drive->now = SN_NEW(pool, vec3, count);
    drive->speeds = SN_NEW(pool, vec3, count);
    drive->offsets = SN_NEW(pool, vec3, count);
    drive->rates = SN_NEW(pool, vec3, count);
    return !pool->failed;
}

vec3 *sn_drive_next(sn_drive *drive) {
    vec3 *spare = drive->before;
    drive->before = drive->now;
    return drive->now = spare;
}

static void come_to_rest(sn_drive *drive) {
    size_t bytes = (size_t)drive->count * sizeof(vec3);
    memset(drive->offsets, 0, bytes);
    memset(drive->rates, 0, bytes);
    memset(drive->speeds, 0, bytes);
}

sn_substeps sn_drive_stir(sn_drive *drive, float size, float seconds) {
    if (!drive->started) {
        come_to_rest(drive);
        drive->started = drive->unsure = true;
        return (sn_substeps){0, 0, true, true};
    }
    if (!(seconds > 1e-6f))
        return (sn_substeps){0, 0, false, true};

    float per_second = 1 / seconds, change = 0;
    for (int i = 0; i < drive->count; i++)
        change += v3_distance(v3_scale(v3_sub(drive->now[i], drive->before[i]), per_second), drive->speeds[i]);
    bool jumped = !(change <= TELEPORT_SPEED * size * (float)drive->count);
    for (int i = 0; i < drive->count; i++) {
        vec3 speed = v3_scale(v3_sub(drive->now[i], drive->before[i]), per_second);
        if (!jumped && !drive->unsure)
            drive->rates[i] = v3_sub(drive->rates[i], v3_sub(speed, drive->speeds[i]));
        drive->speeds[i] = speed;
    }
    drive->unsure = jumped;

    seconds = minf(seconds, LONGEST_FRAME);
    int count = maxi(1, (int)ceilf(seconds * SN_SUBSTEP_RATE - 0.05f));
    return (sn_substeps){count, seconds / (float)count, false, jumped};
}

void sn_drive_check(sn_drive *drive) {
    vec3 sum = v3(0, 0, 0);
    for (int i = 0; i < drive->count; i++)
        sum = v3_add(sum, v3_add(drive->offsets[i], drive->rates[i]));
    if (!v3_is_finite(sum)) {
        come_to_rest(drive);
        drive->started = false;
    }
}
