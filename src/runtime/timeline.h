/* The times of a clip's frames. A jump is two frames at one time. */
#ifndef SN_RUNTIME_TIMELINE_H
#define SN_RUNTIME_TIMELINE_H

#include "base/vec.h"

typedef struct sn_timeline {
    int count;
    float *times;      /* NULL where the frames are evenly spaced. */
    float first, rate; /* The first time, and the mean frames a second. */
} sn_timeline;

/* A place between `frame` and the next. */
typedef struct sn_moment {
    int frame;
    float fraction;
} sn_moment;

/* Takes over `times`. */
static inline sn_timeline sn_timeline_make(float *times, int count) {
    float span = times[count - 1] - times[0];
    return (sn_timeline){count, times, times[0], span > 1e-20f ? (float)(count - 1) / span : 0};
}

static inline size_t sn_timeline_bytes(const sn_timeline *timeline) {
    return timeline->times ? timeline->count * sizeof(float) : 0;
}

static inline sn_moment sn_timeline_locate(const sn_timeline *timeline, float time) {
    int last = timeline->count - 1;
    const float *times = timeline->times;
    if (last < 1 || !(time >= timeline->first))
        return (sn_moment){0, 0};
    float place = minf((time - timeline->first) * timeline->rate, (float)last);
    int frame = mini((int)place, last - 1);
    if (!times)
        return (sn_moment){frame, place - (float)frame};
    if (time >= times[last])
        return (sn_moment){last - 1, 1};

    /* Evenly spaced keys need no search. */
    if (time < times[frame] || time >= times[frame + 1]) {
        frame = 0;
        for (int count = last; count > 1; count -= count / 2)
            frame += times[frame + count / 2] <= time ? count / 2 : 0;
    }
    return (sn_moment){frame, (time - times[frame]) / (times[frame + 1] - times[frame])};
}

#endif
