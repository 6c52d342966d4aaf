#include "game.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_CASTS = 256, MOST_JOINTS = 1024, CROWD = 1000, ROUNDS = 15, TICKS = 600 };
enum { SWEEP_BYTES = 80 << 20, LINE_BYTES = 64 };

typedef struct cast {
    sinew_skeleton *skeleton;
    sinew_skin *skin;
    sinew_clip **clips;
    int clip_count, joint_count, hips;
    sinew_lod *lod; /* The roles' joints without the fingers. */
    sinew_pose *poses[2], *small_poses[2];
} cast;

static cast casts[MOST_CASTS];
static int cast_count;
static sinew_matrix matrices[MOST_JOINTS], palette[MOST_JOINTS];

static void must(bool done) {
    if (done)
        return;
    fputs("sinew-bench-models: out of memory, or too many models or joints\n", stderr);
    exit(1);
}

static double cpu_ns(void) { return 1e9 * (double)clock() / CLOCKS_PER_SEC; }

static bool is_finger(const char *role) {
    return strstr(role, "Proximal") || strstr(role, "Intermediate") || strstr(role, "Distal") || strstr(role, "Thumb");
}

void game_add(sinew_skeleton *skeleton, sinew_skin *skin, sinew_clip **clips, int clip_count,
              const sinew_roles *roles) {
    must(cast_count < MOST_CASTS && sinew_skeleton_joint_count(skeleton) <= MOST_JOINTS);
    cast *c = &casts[cast_count++];
    *c = (cast){.skeleton = skeleton,
                .skin = skin,
                .clips = clips,
                .clip_count = clip_count,
                .joint_count = sinew_skeleton_joint_count(skeleton),
                .hips = sinew_roles_joint(roles, "Hips")};
    sinew_mask *mask;
    must(sinew_mask_create(skeleton, c->hips < 0, &mask, NULL) == SINEW_OK);
    int count;
    const sinew_role *list = sinew_roles_list(roles, &count);
    for (int i = 0; i < count; i++)
        sinew_mask_set_joint(mask, list[i].joint, !is_finger(list[i].name));
    sinew_lod_desc desc = {sizeof desc, mask, clip_count, (const sinew_clip *const *)clips};
    must(sinew_lod_create(&desc, &c->lod, NULL) == SINEW_OK);
    sinew_mask_destroy(mask);
    for (int i = 0; i < 2; i++)
        must(sinew_pose_create(skeleton, &c->poses[i], NULL) == SINEW_OK &&
             sinew_pose_create(sinew_lod_skeleton(c->lod), &c->small_poses[i], NULL) == SINEW_OK);
}

/* Pushes everything out of the caches. */
static void sweep(void) {
    static volatile char bytes[SWEEP_BYTES];
    for (size_t i = 0; i < SWEEP_BYTES; i += LINE_BYTES)
        bytes[i]++;
}

static float time_in(const sinew_clip *clip, int round, int index) {
    /* Steps of the golden ratio, in 32 bits: fmod would take a tenth of the time that is measured. */
    uint32_t phase = (uint32_t)(round * 131 + index) * 2654435769u;
    return sinew_clip_duration(clip) * ((float)phase * 0x1p-32f);
}

/* Each of these does one round of work, and returns what its time is to be divided by. */
static double sample_each_once(int round) {
    double joints = 0;
    for (const cast *c = casts; c < casts + cast_count; c++)
        for (int i = 0; i < c->clip_count; i++, joints += c->joint_count)
            sinew_clip_sample(c->clips[i], time_in(c->clips[i], round, i), c->poses[0]);
    return joints;
}

static double crowd_at(int round, bool reduced) {
    for (int i = 0; i < CROWD; i++) {
        const cast *c = &casts[i % cast_count];
        sinew_pose *const *poses = reduced ? c->small_poses : c->poses;
        for (int k = 0; k < 2; k++) {
            const sinew_clip *clip = c->clips[(i / cast_count + k) % c->clip_count];
            sinew_clip_sample(reduced ? sinew_lod_clip(c->lod, clip) : clip, time_in(clip, round, 2 * i + k), poses[k]);
        }
        sinew_pose_blend(poses[0], poses[0], poses[1], 0.4f, NULL);
        sinew_pose_to_matrices(poses[0], matrices);
        if (c->skin && !reduced)
            sinew_skin_palette(c->skin, matrices, palette);
    }
    return CROWD;
}

static double crowd(int round) { return crowd_at(round, false); }
static double reduced_crowd(int round) { return crowd_at(round, true); }

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_time(double (*work)(int round), bool cold) {
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        if (cold)
            sweep();
        else
            work(round);
        double start = cpu_ns(), units = work(round);
        times[round] = (cpu_ns() - start) / units;
    }
    qsort(times, ROUNDS, sizeof *times, by_value);
    return times[ROUNDS / 2];
}

/* Nanoseconds for a frame of one clip at 60 Hz. */
static double time_animator(const cast *c, const sinew_clip *clip, int root_joint) {
    sinew_animator *animator;
    must(sinew_animator_create(c->skeleton,
                               &(sinew_animator_options){sizeof(sinew_animator_options), 1, root_joint, true},
                               &animator, NULL) == SINEW_OK);
    sinew_play_options play = SINEW_PLAY_OPTIONS_INIT;
    play.clip = clip;
    sinew_animator_play(animator, 0, &play);
    double best = INFINITY;
    for (int round = 0; round < 4; round++) {
        double start = cpu_ns();
        for (int tick = 0; tick < TICKS; tick++) {
            sinew_animator_advance(animator, 1.0f / 60);
            if (root_joint >= 0)
                sinew_animator_root_motion(animator);
            sinew_animator_evaluate(animator, c->poses[0]);
        }
        best = fmin(best, (cpu_ns() - start) / TICKS);
    }
    sinew_animator_destroy(animator);
    return best;
}

static void time_root_motion(void) {
    double without = 0, with = 0, count = 0;
    for (const cast *c = casts; c < casts + cast_count; c++)
        for (int i = 0; c->hips >= 0 && i < c->clip_count; i++, count++) {
            without += time_animator(c, c->clips[i], -1);
            with += time_animator(c, c->clips[i], c->hips);
        }
    if (count > 0)
        printf("animator              %6.0f ns/frame\nwith root motion      %6.0f ns/frame, %.2f times\n",
               without / count, with / count, with / without);
}

void game_run(void) {
    if (cast_count == 0)
        return;
    double joints = 0, kept = 0;
    for (const cast *c = casts; c < casts + cast_count; c++) {
        joints += c->joint_count;
        kept += sinew_skeleton_joint_count(sinew_lod_skeleton(c->lod));
    }
    printf("each clip once, warm  %6.2f ns/joint\n", median_time(sample_each_once, false));
    printf("each clip once, cold  %6.2f ns/joint\n", median_time(sample_each_once, true));
    printf("crowd, warm           %6.0f ns/character of %.0f joints\n", median_time(crowd, false), joints / cast_count);
    printf("crowd, cold           %6.0f ns/character\n", median_time(crowd, true));
    printf("crowd, low detail     %6.0f ns/character of %.0f joints, with no palette\n",
           median_time(reduced_crowd, false), kept / cast_count);
    time_root_motion();
    for (cast *c = casts; c < casts + cast_count; c++) {
        for (int i = 0; i < 2; i++) {
            sinew_pose_destroy(c->poses[i]);
            sinew_pose_destroy(c->small_poses[i]);
        }
        sinew_lod_destroy(c->lod);
        for (int i = 0; i < c->clip_count; i++)
            sinew_clip_destroy(c->clips[i]);
        free(c->clips);
        sinew_skin_destroy(c->skin);
        sinew_skeleton_destroy(c->skeleton);
    }
}
