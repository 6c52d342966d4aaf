/* One number over time, as FBX and COLLADA key it. */
#ifndef SN_IO_SPLINE_H
#define SN_IO_SPLINE_H

typedef enum sn_segment { SN_SEGMENT_LINEAR, SN_SEGMENT_CUBIC, SN_SEGMENT_HOLD, SN_SEGMENT_HOLD_NEXT } sn_segment;

/* A key, and how the curve runs from it to the next. */
typedef struct sn_spline_key {
    double time; /* Seconds. */
    float value;
    sn_segment segment;
    float slopes[2];  /* A second, on leaving this key and on reaching the next. */
    float weights[2]; /* How far each slope's handle reaches, as a share of the segment. */
} sn_spline_key;

typedef struct sn_extrapolation {
    char type;    /* 'C' constant, 'R' repeat, 'A' repeat and accumulate, 'M' mirror, 'K' keep the slope. */
    double count; /* Of the repeats. */
} sn_extrapolation;

typedef struct sn_spline {
    sn_spline_key *keys;
    int key_count;
    int latest; /* The key that the last evaluation found. */
    sn_extrapolation before, after;
} sn_spline;

double sn_spline_at(sn_spline *curve, double time);

#endif
