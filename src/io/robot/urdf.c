/* The Unified Robot Description Format: links, joints and what is seen of them. Dynamics are not read. */
#include "io/robot/urdf.h"

static sinew_status refuse_xacro(const sn_urdf *r, const sn_xml *element) {
    return SN_FAIL(r->report, SINEW_ERROR_UNSUPPORTED,
                   "line %d: this is a xacro file; expand it first: xacro \"%s\" > robot.urdf (`pip install xacro` "
                   "gives that program where there is no ROS)",
                   element->line, sn_path_name(r->source->path));
}

static bool is_substitution(const char *text) { return text && (strstr(text, "${") || strstr(text, "$(")); }

static int look_up(const json_t *map, const char *name) {
    const json_t *found = name ? json_object_get(map, name) : NULL;
    return found ? (int)json_integer_value(found) : -1;
}

static sinew_status enter(const sn_urdf *r, json_t *map, const char *name, int index) {
    return json_object_set_new_nocheck(map, name, json_integer(index)) == 0 ? SINEW_OK : SN_NO_MEMORY(r->report);
}

/* Exporters in some locales write decimal commas. */
sinew_status sn_urdf_numbers(const sn_urdf *r, const sn_xml *element, const char *name, double *numbers, int count) {
    const char *text = sn_xml_attribute(element, name);
    sn_span rest = sn_span_of(text ? text : "");
    if (!sn_skip_spaces(&rest))
        return SINEW_OK;
    int found = 0;
    for (; found < count; found++) {
        sn_span word = sn_take_word(&rest);
        char point = memchr(word.at, ',', sn_span_size(word)) ? ',' : '.';
        if (sn_parse_double(word.at, word.end, point, &numbers[found]) != word.end)
            break;
    }
    if (found == count && !sn_skip_spaces(&rest))
        return SINEW_OK;
    if (is_substitution(text))
        return refuse_xacro(r, element);
    return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: <%s %s=\"%.60s\"> needs %d finite number%s", element->line,
                   element->text, name, text, count, count > 1 ? "s" : "");
}

static sinew_status read_origin(const sn_urdf *r, const sn_xml *owner, rigid *place) {
    const sn_xml *origin = sn_xml_child(owner, "origin");
    double xyz[3] = {0}, rpy[3] = {0};
    SN_TRY(sn_urdf_numbers(r, origin, "xyz", xyz, 3));
    SN_TRY(sn_urdf_numbers(r, origin, "rpy", rpy, 3));
    dquat q = dquat_mul(dquat_axis_angle(d3(0, 0, 1), rpy[2]),
                        dquat_mul(dquat_axis_angle(d3(0, 1, 0), rpy[1]), dquat_axis_angle(d3(1, 0, 0), rpy[0])));
    sinew_rigid read = rigid_store((rigid){d3_load(xyz), q});
    SN_TRY(sn_urdf_numbers(r, origin, "quat_xyzw", read.rotation, 4));
    *place = rigid_load(&read);
    if (origin && !rigid_is_valid(*place))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: the origin is too far, or a zero quaternion",
                       origin->line);
    place->q = dquat_unit(place->q);
    return SINEW_OK;
}

static sinew_status read_name(const sn_urdf *r, const sn_xml *element, const json_t *taken, const char **name) {
    *name = sn_xml_attribute(element, "name");
    if (!*name || !**name)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: a <%s> has no name", element->line, element->text);
    if (is_substitution(*name))
        return refuse_xacro(r, element);
    if (look_up(taken, *name) >= 0)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: a second <%s> is named \"%s\"", element->line,
                       element->text, *name);
    return SINEW_OK;
}

static sinew_status append_link(const sn_urdf *r, const sn_xml *element, const sinew_link *link) {
    if (r->robot->link_count >= SN_MOST_LINKS)
        return SN_FAIL(r->report, SINEW_ERROR_LIMIT, "line %d: over %d links", element->line, SN_MOST_LINKS);
    if (!link->name || !SN_RESERVE(r->source->scratch, r->robot->links, r->robot->link_count + 1))
        return SN_NO_MEMORY(r->report);
    r->robot->links[r->robot->link_count++] = *link;
    return SINEW_OK;
}

static sinew_status find_link(const sn_urdf *r, const sn_xml *joint, const char *role, int *link) {
    const char *name = sn_xml_attribute(sn_xml_child(joint, role), "link");
    *link = look_up(r->links, name);
    if (*link >= 0)
        return SINEW_OK;
    if (is_substitution(name))
        return refuse_xacro(r, joint);
    return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: joint \"%s\": its %s link \"%s\" does not exist",
                   joint->line, sn_xml_attribute(joint, "name"), role, name ? name : "");
}

/* A planar joint becomes two slides across its axis, NAME_x and NAME_y, and then a turn about it. */
static sinew_status add_plane(const sn_urdf *r, const sn_xml *joint, sinew_link *link) {
    dquat plane = dquat_between(d3(0, 0, 1), d3_load(link->axis));
    for (int k = 0; k < 2; k++) {
        sinew_link slide = *link;
        slide.name = slide.joint_name = sn_format(r->source->scratch, "%s_%c", link->joint_name, "xy"[k]);
        slide.type = SINEW_JOINT_PRISMATIC;
        d3_store(slide.axis, dquat_rotate(plane, d3(k == 0, k == 1, 0)));
        SN_TRY(append_link(r, joint, &slide));
        link->parent = r->robot->link_count - 1;
        link->origin = (sinew_rigid)SINEW_RIGID_IDENTITY;
    }
    return SINEW_OK;
}

static sinew_status read_joint(const sn_urdf *r, const sn_xml *joint) {
    sinew_link link = SINEW_LINK_INIT;
    int child, type = 0;
    rigid origin;
    SN_TRY(read_name(r, joint, r->joints, &link.joint_name));
    SN_TRY(find_link(r, joint, "parent", &link.parent));
    SN_TRY(find_link(r, joint, "child", &child));
    link.name = r->robot->links[child].name;
    if (r->robot->links[child].parent >= 0)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT,
                       "line %d: link \"%s\" is the child of two joints, \"%s\" and \"%s\"", joint->line, link.name,
                       r->robot->links[child].joint_name, link.joint_name);
    const char *given = sn_xml_attribute(joint, "type") ? sn_xml_attribute(joint, "type") : "";
    bool planar = sn_same_word(given, "planar");
    const char *word = planar ? "continuous" : sn_same_word(given, "spherical") ? "ball" : given;
    while (sn_joint_type_name(type) && !sn_same_word(word, sn_joint_type_name(type)))
        type++;
    if (!sn_joint_type_name(type))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: joint \"%s\": its type \"%.60s\" is unknown",
                       joint->line, link.joint_name, given);
    link.type = (sinew_joint_type)type;
    SN_TRY(read_origin(r, joint, &origin));
    link.origin = rigid_store(origin);
    d3_store(link.axis, d3(1, 0, 0));
    if (joint_value_count(link.type) == 1)
        SN_TRY(sn_urdf_numbers(r, sn_xml_child(joint, "axis"), "xyz", link.axis, 3));
    if (!(d3_length(d3_load(link.axis)) > 0))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: joint \"%s\": its axis is zero", joint->line,
                       link.joint_name);
    SN_TRY(sn_urdf_limits(r, joint, &link));
    if (planar)
        SN_TRY(add_plane(r, joint, &link));
    r->robot->links[child] = link;
    return enter(r, r->joints, link.joint_name, child);
}

static sinew_status read_mimic(const sn_urdf *r, const sn_xml *joint) {
    const sn_xml *mimic = sn_xml_child(joint, "mimic");
    sinew_link *link = &r->robot->links[look_up(r->joints, sn_xml_attribute(joint, "name"))];
    if (!mimic || link->type == SINEW_JOINT_FIXED)
        return SINEW_OK;
    const char *master = sn_xml_attribute(mimic, "joint");
    link->mimic = look_up(r->joints, master);
    if (is_substitution(master))
        return refuse_xacro(r, mimic);
    if (link->mimic < 0) {
        sn_warn_repaired(r->report,
                         "%s: line %d: joint \"%s\" mimics \"%s\", which does not exist, so it moves by itself",
                         r->source->path, mimic->line, link->joint_name, master ? master : "");
        return SINEW_OK;
    }
    SN_TRY(sn_urdf_numbers(r, mimic, "multiplier", &link->multiplier, 1));
    SN_TRY(sn_urdf_numbers(r, mimic, "offset", &link->shift, 1));
    /* People switch a gripper off by fixing its master. */
    if (r->robot->links[link->mimic].type == SINEW_JOINT_FIXED) {
        link->type = link->type == SINEW_JOINT_CONTINUOUS ? SINEW_JOINT_REVOLUTE : link->type;
        link->lower[0] = link->upper[0] = link->shift;
        link->mimic = -1;
    }
    return SINEW_OK;
}

/* A material with a name and nothing else refers to one that was given before. As in ROS's urdfdom, one at the top
 * level counts for more than a visual's own of the same name. */
static sinew_status read_material(sn_urdf *r, const sn_xml *material, sn_visual *visual) {
    const sn_xml *color = sn_xml_child(material, "color");
    visual->material_name = sn_xml_attribute(material, "name");
    visual->texture = sn_xml_attribute(sn_xml_child(material, "texture"), "filename");
    visual->has_color = sn_xml_attribute(color, "rgba");
    SN_TRY(sn_urdf_numbers(r, color, "rgba", visual->color, 4));
    int known = look_up(r->materials, visual->material_name);
    if (known >= 0 && (known < r->shared_count || (!visual->has_color && !visual->texture))) {
        bool differs = false;
        for (int k = 0; visual->has_color && k < 4; k++)
            differs |= visual->color[k] != r->palette[known].color[k];
        if (differs || (visual->texture && !r->palette[known].texture))
            sn_warn_doubtful(r->report,
                             "%s: the material \"%s\" is defined twice; the definition at the top level is used",
                             r->source->path, visual->material_name);
        visual->has_color = r->palette[known].has_color;
        visual->texture = r->palette[known].texture;
        memcpy(visual->color, r->palette[known].color, sizeof visual->color);
    }
    if (known >= 0 || !visual->material_name || !(visual->has_color || visual->texture))
        return SINEW_OK;
    if (!SN_RESERVE(r->source->scratch, r->palette, r->palette_count + 1))
        return SN_NO_MEMORY(r->report);
    r->palette[r->palette_count] = *visual;
    return enter(r, r->materials, visual->material_name, r->palette_count++);
}

static const char *const SHAPE_TAGS[] = {[SN_SHAPE_MESH] = "mesh",
                                         [SN_SHAPE_BOX] = "box",
                                         [SN_SHAPE_CYLINDER] = "cylinder",
                                         [SN_SHAPE_SPHERE] = "sphere",
                                         [SN_SHAPE_CAPSULE] = "capsule"};

/* A size that is missing counts as 0, which would leave the shape clear of what it should touch. */
static sinew_status read_size(const sn_urdf *r, const sn_xml *shape, const char *name, double *numbers, int count) {
    const char *text = sn_xml_attribute(shape, name);
    if (r->shapes == SN_URDF_COLLISIONS && sn_span_size(sn_span_trim(sn_span_of(text ? text : ""))) == 0)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: a <%s> has no %s, so it cannot be checked", shape->line,
                       shape->text, name);
    return sn_urdf_numbers(r, shape, name, numbers, count);
}

/* `element` is a <visual> or a <collision>, and `shape` is in its <geometry>, or NULL. */
static sinew_status read_visual(sn_urdf *r, const sn_xml *element, const sn_xml *shape, sn_visual_form form, int link) {
    sn_visual visual = {.link = link, .shape = form, .color = {1, 1, 1, 1}};
    visual.file = sn_xml_attribute(shape, "filename");
    if (!shape || (visual.shape == SN_SHAPE_MESH && !visual.file)) {
        if (r->shapes == SN_URDF_COLLISIONS)
            return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: a <%s> has no known shape, so it cannot be checked",
                           element->line, element->text);
        sn_warn_dropped(r->report, "%s: line %d: left out a <%s> with no known shape", r->source->path, element->line,
                        element->text);
        return SINEW_OK;
    }
    double size[3] = {0};
    if (visual.shape == SN_SHAPE_MESH) {
        bool even = sn_urdf_numbers(r, shape, "scale", size, 1) == SINEW_OK && size[0] != 0;
        d3_store(size, even ? d3(size[0], size[0], size[0]) : d3(1, 1, 1));
        if (!even)
            SN_TRY(sn_urdf_numbers(r, shape, "scale", size, 3));
    } else if (visual.shape == SN_SHAPE_BOX) {
        SN_TRY(read_size(r, shape, "size", size, 3));
    } else {
        SN_TRY(read_size(r, shape, "radius", &size[0], 1));
        if (form != SN_SHAPE_SPHERE)
            SN_TRY(read_size(r, shape, "length", &size[1], 1));
    }
    visual.size = d3_load(size);
    visual.line = shape->line;
    SN_TRY(read_origin(r, element, &visual.origin));
    SN_TRY(read_material(r, sn_xml_child(element, "material"), &visual));
    if (!SN_RESERVE(r->source->scratch, r->robot->visuals, r->robot->visual_count + 1))
        return SN_NO_MEMORY(r->report);
    r->robot->visuals[r->robot->visual_count++] = visual;
    return SINEW_OK;
}

/* The format allows one shape in a <visual> or a <collision>. Where there are more, one is shown, and all are checked.
 */
static sinew_status read_geometries(sn_urdf *r, const sn_xml *element, int link) {
    int count = 0;
    for (const sn_xml *geometry = sn_xml_child(element, "geometry"); geometry; geometry = sn_xml_next(geometry))
        for (int form = 0; form < SN_COUNT(SHAPE_TAGS); form++)
            for (const sn_xml *shape = sn_xml_child(geometry, SHAPE_TAGS[form]); shape; shape = sn_xml_next(shape))
                if (count++ == 0 || r->shapes == SN_URDF_COLLISIONS)
                    SN_TRY(read_visual(r, element, shape, (sn_visual_form)form, link));
    if (count > 1 && r->shapes != SN_URDF_COLLISIONS)
        sn_warn_dropped(r->report, "%s: line %d: a <%s> has %d shapes, and only one is shown", r->source->path,
                        element->line, element->text, count);
    return count > 0 ? SINEW_OK : read_visual(r, element, NULL, SN_SHAPE_MESH, link);
}

static sinew_status read_shapes(sn_urdf *r, const sn_xml *root, const char *tag) {
    int index = 0;
    for (const sn_xml *link = sn_xml_child(root, "link"); link; link = sn_xml_next(link), index++)
        for (const sn_xml *shape = sn_xml_child(link, tag); shape; shape = sn_xml_next(shape))
            SN_TRY(read_geometries(r, shape, index));
    return SINEW_OK;
}

/* A robot with nothing to be seen shows its collision shapes. */
static sinew_status read_visuals(sn_urdf *r, const sn_xml *root) {
    for (const sn_xml *material = sn_xml_child(root, "material"); material; material = sn_xml_next(material))
        SN_TRY(read_material(r, material, &(sn_visual){.color = {1, 1, 1, 1}}));
    r->shared_count = r->palette_count;
    SN_TRY(read_shapes(r, root, "visual"));
    return r->robot->visual_count > 0 ? SINEW_OK : read_shapes(r, root, "collision");
}

static sinew_status read_collisions(sn_urdf *r, const sn_xml *root) {
    SN_TRY(read_shapes(r, root, "collision"));
    if (r->robot->visual_count == 0) {
        SN_TRY(read_shapes(r, root, "visual"));
        if (r->robot->visual_count > 0)
            sn_warn_doubtful(r->report, "%s: no link has a <collision>, so the <visual> shapes are checked",
                             r->source->path);
        return SINEW_OK;
    }
    int count = 0;
    const char *first = NULL;
    for (const sn_xml *link = sn_xml_child(root, "link"); link; link = sn_xml_next(link))
        if (sn_xml_child(link, "visual") && !sn_xml_child(link, "collision") && count++ == 0)
            first = sn_xml_attribute(link, "name");
    if (count > 0)
        sn_warn_doubtful(r->report, "%s: links with a <visual> but no <collision> are not checked: %d, such as \"%s\"",
                         r->source->path, count, first);
    return SINEW_OK;
}

static const sn_xml *find_macro(const sn_xml *element) {
    if (strncmp(element->text, "xacro:", 6) == 0)
        return element;
    for (const sn_xml *child = element->first; child; child = child->next) {
        const sn_xml *macro = find_macro(child);
        if (macro)
            return macro;
    }
    return NULL;
}

static sinew_status read_robot(sn_urdf *r, const sn_xml *root) {
    if (!sn_same_word(root->text, "robot"))
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: a URDF file has <robot> at its top, not <%.60s>",
                       root->line, root->text);
    if (find_macro(root))
        return refuse_xacro(r, find_macro(root));
    r->robot->name = sn_xml_attribute(root, "name");
    for (const sn_xml *element = sn_xml_child(root, "link"); element; element = sn_xml_next(element)) {
        sinew_link link = SINEW_LINK_INIT;
        SN_TRY(read_name(r, element, r->links, &link.name));
        SN_TRY(enter(r, r->links, link.name, r->robot->link_count));
        SN_TRY(append_link(r, element, &link));
    }
    if (r->robot->link_count == 0)
        return SN_FAIL(r->report, SINEW_ERROR_INPUT, "line %d: the robot has no <link>", root->line);
    for (const sn_xml *joint = sn_xml_child(root, "joint"); joint; joint = sn_xml_next(joint))
        SN_TRY(read_joint(r, joint));
    for (const sn_xml *joint = sn_xml_child(root, "joint"); joint; joint = sn_xml_next(joint))
        SN_TRY(read_mimic(r, joint));
    sn_urdf_limit_masters(r);
    int roots = 0;
    for (int i = 0; i < r->robot->link_count; i++)
        roots += r->robot->links[i].parent < 0;
    if (roots > 1)
        sn_warn_doubtful(r->report, "%s: %d links have no parent; each stands at the origin", r->source->path, roots);
    if (r->shapes == SN_URDF_NO_SHAPES)
        return SINEW_OK;
    return r->shapes == SN_URDF_VISUALS ? read_visuals(r, root) : read_collisions(r, root);
}

sinew_status sn_urdf_parse(const sn_source *source, sn_urdf_shapes shapes, sn_robot *robot, sinew_report *report) {
    static const sn_xml_options options = {
        .kept_depth = 5, .most_depth = 256, .most_elements = SN_MOST_ELEMENTS, .most_bytes = 128 << 20};
    sn_xml *root;
    *robot = (sn_robot){0};
    SN_TRY(sn_xml_parse(source->bytes, source->size, &options, source->scratch, &root, report));
    sn_urdf r = {source, robot, report, json_object(), json_object(), json_object(), NULL, 0, 0, shapes};
    sinew_status status = r.links && r.joints && r.materials ? read_robot(&r, root) : SN_NO_MEMORY(report);
    json_decref(r.links);
    json_decref(r.joints);
    json_decref(r.materials);
    return status;
}
