#include "io/far.h"

#include "model/frame.h"

/* Distances from the origin, over the size of the model. At the first, a float's step is 1/2000 of that size. The
 * second counts only from MAP_DISTANCE units on, where nothing but map coordinates lie, whose fine detail matters. */
static const float FAR_RATIO = 4096, MAP_RATIO = 16, MAP_DISTANCE = 1e5f;
/* Past this, the numbers are no survey's, and doubles would not hold their shape either. */
static const float ABSURD_DISTANCE = 1e12f;

static void widen(sn_box *box, vec3 point) {
    box->low = box->filled ? v3_min(box->low, point) : point;
    box->high = box->filled ? v3_max(box->high, point) : point;
    box->filled = true;
}

void sn_far_note(sinew_model *model, const vec3 *positions, int count) {
    for (int v = 0; v < count; v++)
        widen(&model->read_box, positions[v]);
}

vec3 sn_far_position(const sn_source *source, sn_span text, vec3 rounded) {
    if (!sn_far_is_shifted(source))
        return rounded;
    double exact[3] = {rounded.x, rounded.y, rounded.z};
    for (int axis = 0; axis < 3; axis++) {
        sn_span word = sn_take_word(&text);
        double value;
        if (sn_parse_double(word.at, word.end, '.', &value) != word.end &&
            sn_parse_double(word.at, word.end, ',', &value) != word.end)
            break;
        exact[axis] = value;
    }
    return sn_far_shift(source, d3_load(exact));
}

static float size_of(const sn_box *box) { return v3_largest(v3_sub(box->high, box->low)); }
static float distance_of(const sn_box *box) { return v3_largest(v3_max(box->high, v3_neg(box->low))); }

static bool is_far(const sn_box *box) {
    float size = size_of(box);
    float distance = distance_of(box);
    return box->filled &&
           (distance > MAP_DISTANCE ? distance > MAP_RATIO * size : size > 0 && distance > FAR_RATIO * size);
}

typedef struct scene_survey {
    sn_box world;     /* Round the meshes that no skin places. */
    bool moves_whole; /* Moving every mesh alike in its own space moves the scene in one piece, and to the origin. */
} scene_survey;

static bool is_same_linear_map(const affine *a, const affine *b) {
    for (int c = 0; c < 3; c++)
        if (v3_distance2(affine_column(a, c), affine_column(b, c)) != 0)
            return false;
    return true;
}

static bool survey_scene(const sinew_model *model, sn_pool *pool, scene_survey *survey) {
    sn_frame frame;
    sn_box *boxes = SN_NEW(pool, sn_box, model->mesh_count);
    if (!boxes || !sn_frame_make(model, pool, &frame))
        return false;
    *survey =
        (scene_survey){.moves_whole = model->skin_count == 0 && model->clip_count == 0 && !model->read_box_is_partial};
    for (int m = 0; m < model->mesh_count; m++) {
        survey->moves_whole &= model->meshes[m].target_count == 0;
        for (int p = 0; p < model->meshes[m].primitive_count; p++)
            for (int v = 0; v < model->meshes[m].primitives[p].vertex_count; v++)
                widen(&boxes[m], model->meshes[m].primitives[p].positions[v]);
    }
    const affine *first = NULL;
    float farthest_node = 0;
    for (int i = 0; i < model->node_count; i++) {
        const sn_node *node = &model->nodes[i];
        if (node->mesh < 0 || node->skin >= 0 || !boxes[node->mesh].filled)
            continue;
        const sn_box *box = &boxes[node->mesh];
        for (int corner = 0; corner < 8; corner++) {
            vec3 point = v3(corner & 1 ? box->high.x : box->low.x, corner & 2 ? box->high.y : box->low.y,
                            corner & 4 ? box->high.z : box->low.z);
            widen(&survey->world, affine_point(&frame.worlds[i], point));
        }
        first = first ? first : &frame.worlds[i];
        survey->moves_whole &= is_same_linear_map(first, &frame.worlds[i]);
        farthest_node = maxf(farthest_node, v3_length(affine_origin(&frame.worlds[i])));
    }
    survey->moves_whole &= farthest_node * FAR_RATIO <= distance_of(&survey->world);
    return true;
}

/* A round number near the middle of the range, or 0 where the range is near 0 itself. */
static double round_middle(float low, float high, float size) {
    double middle = ((double)low + high) / 2;
    double step = pow(10, floor(log10(fmax(size, 1))));
    return fabs(middle) <= MAP_RATIO * size ? 0 : round(middle / step) * step + 0.0;
}

sinew_status sn_far_check(const sn_source *source, const sinew_model *model, dvec3 *origin, sinew_report *report) {
    *origin = d3(0, 0, 0);
    scene_survey survey;
    if (!survey_scene(model, source->scratch, &survey))
        return SN_NO_MEMORY(report);
    const sn_box *own = &model->read_box;
    const sn_box *far = is_far(own) ? own : &survey.world;
    if (!is_far(far))
        return SINEW_OK;
    if (far == own && survey.moves_whole && !(source->flags & SN_READ_AS_PART) && distance_of(own) < ABSURD_DISTANCE)
        *origin =
            d3(round_middle(own->low.x, own->high.x, size_of(own)), round_middle(own->low.y, own->high.y, size_of(own)),
               round_middle(own->low.z, own->high.z, size_of(own)));
    char numbers[3][SN_NUMBER_BYTES];
    if (d3_dot(*origin, *origin) > 0) {
        sn_print_double(numbers[0], origin->x);
        sn_print_double(numbers[1], origin->y);
        sn_print_double(numbers[2], origin->z);
        sn_warn_repaired(
            report,
            "%s: it lies too far from the origin for floats to hold its shape, so it is moved there: (%s, %s, %s) "
            "is subtracted from the file's coordinates",
            source->path, numbers[0], numbers[1], numbers[2]);
    } else {
        sn_print_float(numbers[0], nextafterf(distance_of(far), INFINITY) - distance_of(far));
        sn_warn_doubtful(
            report,
            "%s: it lies so far from the origin that floats round its positions to steps of %s; move it to the "
            "origin before you export it",
            source->path, numbers[0]);
    }
    return SINEW_OK;
}
