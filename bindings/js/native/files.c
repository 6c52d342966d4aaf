/* Making models, and writing them. The module has no disk: every file comes from the host, and goes to it. */
#include <string.h>

#include "call.h"

bool js_read_file(void *user, const char *path, const void **bytes, size_t *byte_count) {
    (void)user;
    *bytes = js_host_read_file(path, byte_count);
    return *bytes != NULL;
}

static bool write_file(void *user, const char *path, const void *bytes, size_t byte_count) {
    (void)user;
    js_host_output(path, bytes, byte_count);
    return true;
}

sinew_status js_formats(js_call *call) {
    call->result = json_array();
    const char *extension;
    int traits;
    for (int i = 0; (extension = sinew_format_extension(i, &traits)); i++)
        json_array_append_new(call->result,
                              json_pack("{ss sb sb sb sb sb}", "extension", extension, "read",
                                        traits & SINEW_FORMAT_READ, "written", traits & SINEW_FORMAT_WRITTEN,
                                        "surfaces", traits & SINEW_FORMAT_SURFACES, "clips",
                                        traits & SINEW_FORMAT_CLIPS, "oneClip", traits & SINEW_FORMAT_ONE_CLIP));
    return SINEW_OK;
}

sinew_status js_load(js_call *call) {
    sinew_load_options options = SINEW_LOAD_OPTIONS_INIT;
    options.read_file = js_read_file;
    const char *name = js_text(call, "name");
    JS_TRY(js_check_options(call));
    sinew_model *model;
    JS_TRY(sinew_model_load(name, &options, &model, call->report));
    js_return_model(call, model);
    return SINEW_OK;
}

sinew_status js_save(js_call *call) {
    sinew_save_options options = SINEW_SAVE_OPTIONS_INIT;
    options.write_file = write_file;
    int clip = js_clip(call, "clip", call->model);
    options.clip = clip < 0 ? 0 : clip;
    options.title = js_text(call, "title");
    options.author = js_text(call, "author");
    const char *name = js_text(call, "name");
    JS_TRY(js_check_options(call));
    return sinew_model_save(call->model, name, &options, call->report);
}

sinew_status js_generate(js_call *call) {
    static const char *const figures[] = {"human", "dog", "tube", "bird", "spider", "fish", "snake", NULL};
    sinew_figure_options options = SINEW_FIGURE_OPTIONS_INIT;
    options.figure = (sinew_figure)js_choice(call, "figure", figures, SINEW_FIGURE_HUMAN);
    options.detail = (float)js_number(call, "detail", options.detail);
    JS_TRY(js_check_options(call));
    sinew_model *model;
    JS_TRY(sinew_figure_create(&options, &model, call->report));
    js_return_model(call, model);
    return SINEW_OK;
}

sinew_status js_clone(js_call *call) {
    sinew_model *copy;
    JS_TRY(sinew_model_clone(call->model, &copy, call->report));
    js_return_model(call, copy);
    return SINEW_OK;
}

static sinew_status add_triangles(js_call *call, sinew_model *model) {
    size_t position_bytes = 0;
    size_t index_bytes = 0;
    sinew_model_primitive primitive = SINEW_MODEL_PRIMITIVE_INIT;
    primitive.positions.data = js_host_input("positions", &position_bytes);
    primitive.indices = js_host_input("indices", &index_bytes);
    if (position_bytes % sizeof(sinew_vec3) != 0)
        return js_refuse(call, "positions must have three numbers for each vertex");
    primitive.vertex_count = (int)(position_bytes / sizeof(sinew_vec3));
    primitive.index_count = (int)(index_bytes / sizeof(uint32_t));
    sinew_model_mesh mesh = SINEW_MODEL_MESH_INIT;
    sinew_model_node node = SINEW_MODEL_NODE_INIT;
    node.mesh = 0;
    JS_TRY(sinew_model_add_mesh(model, &mesh, call->report));
    JS_TRY(sinew_model_add_primitive(model, 0, &primitive, call->report));
    return sinew_model_add_node(model, &node, call->report);
}

sinew_status js_from_arrays(js_call *call) {
    sinew_model *model;
    JS_TRY(sinew_model_create(NULL, &model, call->report));
    sinew_status status = add_triangles(call, model);
    if (status == SINEW_OK)
        js_return_model(call, model);
    else
        sinew_model_destroy(model);
    return status;
}
