/* Skins the JACO arm as one surface, and measures how it holds together as each joint turns. Then the arm brings a
 * cup from a table to a seated figure's mouth.
 * After Salih Rashid Majeed and Klaus D. Kuhnert, "Automatic Skinning of the Simulated Manipulator Robot Arm",
 * IJCGA 6(1), 2016, doi:10.5121/ijcga.2016.6101.
 *
 *     example-jaco_study [ROBOT [FOLDER]]
 *
 * ROBOT is Kinova's j2n6s300 URDF file; without it, or with "-", an arm is generated from the JACO's DH table.
 * FOLDER gets the models and their pictures. docs/jaco.md has the method and the results. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "jaco_study/study.h"

extern char **environ;

/* Kinova's table in the modified convention, with 0 for a straight arm. Fixed rows put each joint at its motor. */
static const char DH_TABLE[] = "joint,type,a_prev_mm,alpha_prev_deg,d_mm,theta_deg,min_deg,max_deg,sign,speed (deg/s)\n"
                               "J1,continuous,0,0,156.75,0,,,-1,36\n"
                               "shoulder,fixed,0,90,0,90,,,1\n"
                               "J2,revolute,118.75,0,0,0,-133,133,1,36\n"
                               "J3,revolute,410,180,-9.8,270,-161,161,1,36\n"
                               "J4,continuous,0,90,-250.1,0,,,1,48\n"
                               "J5,continuous,0,60,-85.6,-180,,,1,48\n"
                               "J6,continuous,0,60,-42.8,90,,,1,48\n"
                               "hand,fixed,0,180,160,0,,,1\n";

typedef struct scores {
    double gap[JOINTS];   /* Metres: the most that an edge of the surface grows. */
    double strain, error; /* Sums over area: of the edges' change in length as a share, and of the way off in metres. */
    double area;
} scores;

sinew_report *report;

void check(sinew_status status) {
    if (status == SINEW_OK)
        return;
    fprintf(stderr, "%s\n", sinew_report_error(report));
    exit(1);
}

static sinew_model *load_arm(const char *path) {
    sinew_model *model;
    if (path) {
        check(sinew_model_load(path, NULL, &model, report));
        return model;
    }
    char folder[] = "/tmp/jaco-XXXXXX", table[64];
    need(mkdtemp(folder), "cannot make a folder in /tmp");
    snprintf(table, sizeof table, "%s/jaco.csv", folder);
    check(sinew_file_write(table, DH_TABLE, strlen(DH_TABLE), report));
    sinew_status status = sinew_model_load(table, NULL, &model, report);
    unlink(table);
    rmdir(folder);
    check(status);
    return model;
}

static void open_arm(arm *a, const char *path) {
    a->urdf = path && strcmp(path, "-") != 0 ? path : NULL;
    a->model = load_arm(a->urdf);
    check(sinew_model_to_mechanism(a->model, &a->mechanism, report));
    check(sinew_model_to_skeleton(a->model, &a->skeleton, report));
    check(sinew_pose_create(a->skeleton, &a->pose, report));
    need(sinew_mechanism_value_count(a->mechanism) <= MOST_VALUES, "the robot has too many joints to be a JACO");
    sinew_mechanism_read_pose(a->mechanism, a->pose, a->rest);
    int count = 0;
    sinew_link link = SINEW_LINK_INIT;
    for (int i = 0; sinew_mechanism_get_link(a->mechanism, i, &link); i++) {
        if (link.value_count == 1 && count < JOINTS)
            a->joints[count++] = link;
        if (strstr(link.name, "end_effector") || strcmp(link.name, "tip") == 0)
            a->tip = i;
    }
    need(count == JOINTS && a->tip > 0, "the robot needs six joints, and a link named tip or ...end_effector");
}

static sinew_model *turned(arm *a, const sinew_model *model, int joint, double angle, sinew_deformer deformer) {
    double values[MOST_VALUES];
    memcpy(values, a->rest, sizeof values);
    values[a->joints[joint].first_value] += angle;
    sinew_mechanism_write_pose(a->mechanism, values, a->pose);
    sinew_snapshot_options options = SINEW_SNAPSHOT_OPTIONS_INIT;
    options.deformer = deformer;
    sinew_model *snapshot;
    check(sinew_model_snapshot(model, a->pose, &options, &snapshot, report));
    return snapshot;
}

static const float *corner(const sinew_model_primitive *p, int index) {
    size_t stride = p->positions.stride ? p->positions.stride : 3 * sizeof(float);
    return (const float *)((const char *)p->positions.data + p->indices[index] * stride);
}

static double distance(const float *a, const float *b) {
    double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return sqrt(x * x + y * y + z * z);
}

/* `real` is the machine in the same posture, whose links are rigid. */
static void compare(const sinew_model *skinned, const sinew_model *real, int joint, scores *s) {
    sinew_model_primitive got = SINEW_MODEL_PRIMITIVE_INIT, wanted = SINEW_MODEL_PRIMITIVE_INIT;
    for (int p = 0; sinew_model_get_primitive(skinned, 0, p, &got) && sinew_model_get_primitive(real, 0, p, &wanted);
         p++) {
        for (int t = 0; got.topology == SINEW_TRIANGLES && t < got.index_count; t += 3) {
            double sides[3], half = 0, change = 0, off = 0;
            for (int k = 0; k < 3; k++) {
                int from = t + k, to = t + (k + 1) % 3;
                sides[k] = distance(corner(&wanted, from), corner(&wanted, to));
                double growth = distance(corner(&got, from), corner(&got, to)) - sides[k];
                s->gap[joint] = growth > s->gap[joint] ? growth : s->gap[joint];
                half += sides[k] / 2;
                change += fabs(growth);
                off += distance(corner(&got, from), corner(&wanted, from)) / 3;
            }
            double area = sqrt(fmax(0, half * (half - sides[0]) * (half - sides[1]) * (half - sides[2])));
            s->strain += area > 0 ? area * change / (2 * half) : 0;
            s->error += area * off;
            s->area += area;
        }
    }
}

static void print_row(arm *a, const char *name, const sinew_model *model, sinew_deformer deformer, scores *s) {
    *s = (scores){.area = 0};
    for (int joint = 0; joint < JOINTS; joint++) {
        for (int degrees = -90; degrees <= 90; degrees += degrees == -30 ? 60 : 30) {
            sinew_model *skinned = turned(a, model, joint, degrees * DEGREE, deformer);
            sinew_model *real = turned(a, a->model, joint, degrees * DEGREE, SINEW_DEFORM_RIGID);
            compare(skinned, real, joint, s);
            sinew_model_destroy(skinned);
            sinew_model_destroy(real);
        }
    }
    printf("| %-13s | %-9s |", name, deformer == SINEW_DEFORM_LINEAR ? "linear" : "dual-quat");
    for (int joint = 0; joint < JOINTS; joint++)
        printf(" %5.1f |", 1000 * s->gap[joint]);
    printf(" %9.2f | %9.2f |\n", 100 * s->strain / s->area, 1000 * s->error / s->area);
}

void render(const arm *a, const sinew_model *model, const char *name, const char *picture, const char *const *flags) {
    char source[PATH_BYTES], target[PATH_BYTES];
    snprintf(source, sizeof source, "%s/%s.glb", a->folder, name);
    snprintf(target, sizeof target, "%s/%s-%s", a->folder, name, picture);
    if (model)
        check(sinew_model_save(model, source, NULL, report));
    const char *words[32] = {a->program, "render", source, "-o", target};
    for (int i = 0; flags[i]; i++)
        words[5 + i] = flags[i];
    pid_t child;
    int status;
    need(posix_spawnp(&child, a->program, NULL, NULL, (char *const *)words, environ) == 0 &&
             waitpid(child, &status, 0) == child && status == 0,
         "sinew render failed");
}

static void render_elbow(const arm *a, sinew_model *model, const char *name) {
    size_t count = (size_t)sinew_mechanism_value_count(a->mechanism);
    double values[2 * MOST_VALUES];
    memcpy(values, a->rest, count * sizeof(double));
    memcpy(values + count, a->rest, count * sizeof(double));
    values[count + a->joints[2].first_value] += 90 * DEGREE;
    check(sinew_model_add_trajectory(model, "J3", (const double[]){0, 1}, values, 2, report));
    const char *elbow = a->joints[2].name;
    render(a, model, name, "weights.png",
           (const char *[]){"--weights", elbow, "--size", "280x560", "--view", "50,10", NULL});
    for (int k = 0; k < 2; k++)
        render(a, NULL, name, k ? "j3-dual-quat.png" : "j3.png",
               (const char *[]){"--clip", "J3", "--time", "1", "--focus", elbow, "--size", "280", "--view", "75,20",
                                "--zoom", "1.5", "--deformer", k ? "dual-quat" : "linear", NULL});
}

/* The base carries its part like any link. A frame that the file gives no part, such as the tip, carries none. */
static sinew_model *skinned_by(const arm *a, sinew_bind_method method, bool literal) {
    const int frames[] = {a->tip, sinew_model_find_node(a->model, "world"), sinew_model_find_node(a->model, "root")};
    sinew_bind_options options = SINEW_BIND_OPTIONS_INIT;
    options.method = method;
    options.literal_band = literal;
    options.weight_controls = true;
    options.excluded_joints = frames;
    options.excluded_joint_count = frames[1] >= 0 && frames[2] >= 0 ? 3 : 1;
    sinew_model *model;
    check(sinew_model_clone(a->model, &model, report));
    check(sinew_bind(model, &options, report));
    return model;
}

static void study_skins(arm *a) {
    static const struct {
        const char *name;
        sinew_bind_method method;
        bool literal;
    } methods[] = {{"rigid", SINEW_BIND_RIGID, false},
                   {"band", SINEW_BIND_BAND, false},
                   {"band-literal", SINEW_BIND_BAND, true},
                   {"auto", SINEW_BIND_AUTO, false}};
    puts("| Weights       | Blending  | J1 mm | J2 mm | J3 mm | J4 mm | J5 mm | J6 mm | Strain, % | Error, mm |\n"
         "|---|---|---|---|---|---|---|---|---|---|");
    scores linear[4], dual;
    for (int i = 0; i < 4; i++) {
        sinew_model *model = skinned_by(a, methods[i].method, methods[i].literal);
        print_row(a, methods[i].name, model, SINEW_DEFORM_LINEAR, &linear[i]);
        print_row(a, methods[i].name, model, SINEW_DEFORM_DUAL_QUAT, &dual);
        if (a->folder)
            render_elbow(a, model, methods[i].name);
        sinew_model_destroy(model);
    }
    need(linear[1].gap[2] < linear[0].gap[2], "the band rule did not narrow the gap at J3");
}

int main(int count, char **arguments) {
    report = sinew_report_create(NULL);
    need(report && count <= 3, "usage: example-jaco_study [ROBOT [FOLDER]]");
    /* In a build folder, sinew is in ../bin from here. */
    char program[PATH_BYTES];
    const char *slash = strrchr(arguments[0], '/');
    snprintf(program, sizeof program, "%.*s../bin/sinew", slash ? (int)(slash + 1 - arguments[0]) : 0, arguments[0]);
    arm a = {.folder = count > 2 ? arguments[2] : NULL, .program = access(program, X_OK) == 0 ? program : "sinew"};
    if (a.folder)
        mkdir(a.folder, 0777);
    open_arm(&a, count > 1 ? arguments[1] : NULL);
    study_skins(&a);
    bring_cup(&a);
    sinew_pose_destroy(a.pose);
    sinew_skeleton_destroy(a.skeleton);
    sinew_mechanism_destroy(a.mechanism);
    sinew_model_destroy(a.model);
    sinew_report_destroy(report);
    return 0;
}
