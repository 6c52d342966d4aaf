/* Gradient band interpolation: Johansen, "Automated Semi-Procedural Animation for Character Locomotion", 2009. It needs
 * no triangulation, is continuous everywhere, and on a line is plain interpolation between neighbours. */
#include "runtime/blend_space.h"

#include "base/report.h"
#include "base/sized.h"
#include "runtime/clip.h"

static sinew_status fill(sinew_blend_space *space, const sinew_blend_space_desc *desc, sinew_report *report) {
    if (desc->clip_count < 1 || desc->clip_count > SINEW_BLEND_SPACE_MAX_CLIPS || !desc->clips)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "blend space: it must have 1 to %d clips",
                       SINEW_BLEND_SPACE_MAX_CLIPS);
    space->clip_count = desc->clip_count;
    for (int c = 0; c < desc->clip_count; c++) {
        space->clips[c] = desc->clips[c];
        space->x[c] = desc->x ? desc->x[c] : (float)c;
        space->y[c] = desc->y ? desc->y[c] : 0;
        if (!space->clips[c] || !skeletons_match(space->clips[c]->skeleton, space->clips[0]->skeleton))
            return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "blend space: clip %d is NULL, or of another skeleton", c);
        if (!isfinite(space->x[c]) || !isfinite(space->y[c]))
            return SN_FAIL(report, SINEW_ERROR_INPUT, "blend space: clip %d: its point is not finite", c);
        for (int other = 0; other < c; other++)
            if (space->x[other] == space->x[c] && space->y[other] == space->y[c])
                return SN_FAIL(report, SINEW_ERROR_INPUT, "blend space: clips %d and %d are at the same point", other,
                               c);
    }
    return SINEW_OK;
}

sinew_status sinew_blend_space_create(const sinew_blend_space_desc *given, sinew_blend_space **space,
                                      sinew_report *report) {
    if (!given || !space)
        return SN_FAIL(report, SINEW_ERROR_ARGUMENT, "sinew_blend_space_create: an argument is NULL");
    *space = NULL;
    sinew_blend_space_desc desc = SINEW_BLEND_SPACE_DESC_INIT;
    sized_copy(&desc, given);
    sinew_blend_space made = {0};
    SN_TRY(fill(&made, &desc, report));
    sn_pool pool = sn_pool_make(&made.clips[0]->pool.allocator);
    *space = SN_COPY(&pool, &made, 1);
    if (!*space)
        return SN_NO_MEMORY(report);
    (*space)->pool = pool;
    return SINEW_OK;
}

void sinew_blend_space_destroy(sinew_blend_space *space) {
    if (space)
        sn_pool_release(&space->pool);
}

void sinew_blend_space_factors(const sinew_blend_space *space, float x, float y, float *factors) {
    float sum = 0;
    for (int c = 0; c < space->clip_count; c++) {
        /* A clip fades linearly toward each of the others, and takes the least of those. */
        double least = 1;
        for (int other = 0; other < space->clip_count; other++) {
            if (other == c)
                continue;
            double dx = (double)space->x[other] - space->x[c], dy = (double)space->y[other] - space->y[c];
            double left =
                (((double)space->x[other] - x) * dx + ((double)space->y[other] - y) * dy) / (dx * dx + dy * dy);
            least = left < least ? left : least;
        }
        sum += factors[c] = least > 0 ? (float)least : 0;
    }
    /* The nearest clip has at least a half. */
    for (int c = 0; c < space->clip_count; c++)
        factors[c] /= sum;
}
