/* Looking at the scenes of FBX and COLLADA samples. */
#include "samples.h"

static const char *edited(const char *name, const char *script) {
    test_write_text("edit.sed", script);
    assert_int_equal(test_run("sed -f edit.sed '%s/%s' >%s", test_fixture("io"), name, name), 0);
    return test_scratch(name);
}

sinew_status sample_try_edited(const char *name, const char *script) { return sample_try(edited(name, script)); }

sinew_model *sample_load_edited(const char *name, const char *script) { return sample_load(edited(name, script)); }

static sn_pool *lasting_pool(void) {
    static sn_pool pool;
    if (!pool.allocator.allocate)
        pool = sn_pool_make(NULL);
    return &pool;
}

static sn_frame frame_at(const sinew_model *model, int clip, float time) {
    sn_frame frame;
    require(sn_frame_make(model, lasting_pool(), &frame));
    sn_frame_sample(model, clip, time, &frame);
    return frame;
}

sn_surface sample_posed(const sinew_model *model, float time) {
    sn_frame frame = frame_at(model, model->clip_count > 0 ? 0 : -1, time);
    sn_surface surface;
    assert_ok(sn_surface_gather(model, &frame, SN_SURFACE_SCENE, lasting_pool(), &surface, test_report()));
    return surface;
}

affine sample_world(const sinew_model *model, const char *node, int clip, float time) {
    require(sinew_model_find_node(model, node) >= 0 && clip < model->clip_count);
    return frame_at(model, clip, time).worlds[sinew_model_find_node(model, node)];
}

void sample_check_flag(const sinew_model *model) {
    assert_floats(sample_posed(model, 0).positions, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0);
    assert_floats(sample_posed(model, 1).positions, 0, 0, 0, 1, 0, 0, 1, 0.5f, 0.5f, 0, 0.5f, 0.5f);
    assert_near(sn_clip_duration(model->clips), 1, 1e-6);
    assert_floats(&model->nodes[sinew_model_find_node(model, "Pole")].local.scale, 1, 1, 1);
    sample_keep_for_validator(model);
}
