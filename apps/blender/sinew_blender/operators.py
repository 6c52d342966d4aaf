"""Rig, Weights and Add Motion. Each changes the scene only after the library has succeeded."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from . import actions, armatures, meshes
from .library import TO_SINEW, sinew, transformed

Progress = Callable[[str, float], object]

PLANS = ("auto", *sinew.body_plans(), "chain", "shape")
MOTION_FILES = ";".join(f"*.{each.extension}" for each in sinew.formats() if each.read and each.clips)
AXES = {"X": (1, 0, 0), "-X": (-1, 0, 0), "Y": (0, 1, 0), "-Y": (0, -1, 0), "Z": (0, 0, 1), "-Z": (0, 0, -1)}
AXIS_ITEMS = [("AUTO", "Auto", "Find it from the shape"), *((axis, axis, "") for axis in AXES)]

# Blender takes an operator's properties from its annotations. Named here, they are valid for a type checker too.
TEMPLATE: Any = EnumProperty(name="Body Plan", items=[(plan.upper(), plan.title(), "") for plan in PLANS])
UP: Any = EnumProperty(name="Up", description="The world axis that the figure's top points along", items=AXIS_ITEMS)
FORWARD: Any = EnumProperty(name="Forward", description="The world axis that the figure faces", items=AXIS_ITEMS)
FINGERS: Any = BoolProperty(name="Fingers", description="Add bones for the fingers that a hand has", default=True)
REPLACE: Any = BoolProperty(name="Replace Rig", description="Also rig meshes that have an armature, in place of it",
                            options={"SKIP_SAVE"})
MAX_INFLUENCES: Any = IntProperty(name="Bones per Vertex", description="Many game engines read 4",
                                  default=4, min=1, max=8)
MOTION: Any = StringProperty(name="Clip", description="A built-in clip, such as walk", options={"SKIP_SAVE"})
FILEPATH: Any = StringProperty(name="File", description="A BVH, FBX or glTF file with clips", subtype="FILE_PATH",
                               options={"SKIP_SAVE"})
FILTER_GLOB: Any = StringProperty(default=MOTION_FILES, options={"HIDDEN"})
IN_PLACE: Any = BoolProperty(name="In Place", description="Take the travel and the turning out")
MIRROR: Any = BoolProperty(name="Mirror", description="Swap left and right")


def selected(context: Any, kind: str) -> list[Any]:
    return [found for found in context.selected_objects if found.type == kind]


def chosen_armature(context: Any) -> Any:
    """The active or selected armature, or else that of a selected mesh; or None."""
    candidates = [context.active_object] if context.active_object in selected(context, "ARMATURE") else []
    candidates += selected(context, "ARMATURE") + [armatures.armature_of(mesh) for mesh in selected(context, "MESH")]
    return next((found for found in candidates if found), None)


def _check_meshes(found: list[Any]) -> None:
    for mesh in found:
        if mesh.library or mesh.data.library or mesh.data.override_library:
            raise sinew.InputError(f"{mesh.name} is linked from another file. Make it local first")
        if mesh.data.users - mesh.data.use_fake_user > 1:
            raise sinew.InputError(f"{mesh.name} shares its mesh, and so its weights, with another object. Use "
                                   "Object > Relations > Make Single User > Object & Data first")
        if not mesh.data.polygons:
            raise sinew.InputError(f"{mesh.name} has no faces")


def _is_ready(operator: Any, has_objects: bool, needed: str, mode: str, modes: set[str]) -> bool:
    if not has_objects or mode not in modes:
        operator.poll_message_set("Switch to Object Mode" if has_objects else needed)
    return has_objects and mode in modes


class Reporting:
    """Shows the library's progress, warnings and errors in Blender's own way."""

    bl_options = {"REGISTER", "UNDO"}
    report: Callable[[set[str], str], None]

    def run(self, context: Any, progress: Progress) -> str:
        """Does the work, and says what it did."""
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        windows = context.window_manager
        windows.progress_begin(0, 1)
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", sinew.SinewWarning)
                self.report({"INFO"}, self.run(context, lambda stage, share: windows.progress_update(share)))
        except sinew.Error as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            windows.progress_end()
        # The status bar shows the last report, so doubt comes last.
        for warning in sorted(caught, key=lambda warning: warning.category is sinew.DoubtWarning):
            self.report({"WARNING"}, str(warning.message))
        return {"FINISHED"}


class SINEW_OT_rig(Reporting, bpy.types.Operator):
    """Give the selected meshes an armature and weights. A selected empty with a bone's name pins that bone"""

    bl_idname = "sinew.rig"
    bl_label = "Rig"

    template: TEMPLATE
    up: UP
    forward: FORWARD
    fingers: FINGERS
    max_influences: MAX_INFLUENCES
    replace: REPLACE

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _is_ready(cls, bool(selected(context, "MESH")), "Select the figure's meshes", context.mode, {"OBJECT"})

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any, progress: Progress) -> str:
        found = selected(context, "MESH")
        _check_meshes(found)
        for mesh in found:
            if armatures.armature_of(mesh) and not self.replace:
                raise sinew.InputError(f"{mesh.name} has an armature. Use Weights to keep it, or turn on Replace Rig")
        # An empty that holds other objects is a group, and no hint. Blender numbers a name that is taken: Head.001.
        hints = {re.sub(r"\.\d+$", "", empty.name): transformed(TO_SINEW, empty.matrix_world.translation)
                 for empty in selected(context, "EMPTY") if not empty.children and empty.empty_display_type != "IMAGE"}
        up, forward = (transformed(TO_SINEW, AXES[axis]) if axis in AXES else None for axis in (self.up, self.forward))
        surfaces = [meshes.read_surface(context, mesh) for mesh in found]
        model = meshes.to_model(surfaces)
        fit = model.rig(template=self.template, hints=hints, up=up, forward=forward, no_fingers=not self.fingers,
                        max_influences=self.max_influences, keep_placement=True, no_cut=True, progress=progress)

        armature = armatures.create(context, model, fit)
        bones = armatures.deforming_names(armature)
        for mesh in found:
            old = armatures.armature_of(mesh)
            for name in set(old.data.bones.keys()) & set(mesh.vertex_groups.keys()) if old else ():
                mesh.vertex_groups.remove(mesh.vertex_groups[name])
            if taken := sorted(set(mesh.vertex_groups.keys()) & set(bones)):
                warnings.warn(f"{mesh.name}: these vertex groups have the names of bones, and are replaced unless "
                              "they are locked: "
                              f"{', '.join(taken)}", sinew.SinewWarning)
        meshes.take_weights(surfaces, bones, model)
        context.view_layer.update()
        armatures.attach(found, armature)
        return f"Rigged with the {fit.template} template: {len(bones)} bones, at a confidence of {fit.confidence:.2f}"


class SINEW_OT_weights(Reporting, bpy.types.Operator):
    """Compute the selected meshes' weights for their armature, or the selected one. Locked vertex groups are kept"""

    bl_idname = "sinew.weights"
    bl_label = "Weights"

    max_influences: MAX_INFLUENCES

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _is_ready(cls, bool(selected(context, "MESH") and chosen_armature(context)),
                         "Select the meshes and their armature", context.mode, {"OBJECT", "POSE", "PAINT_WEIGHT"})

    def run(self, context: Any, progress: Progress) -> str:
        found = selected(context, "MESH")
        _check_meshes(found)
        armature = chosen_armature(context)
        bones = armatures.deforming_names(armature)
        locked = [name for name in bones if any(meshes.is_locked(mesh, name) for mesh in found)]
        surfaces = [meshes.read_surface(context, mesh, with_weights=bool(locked)) for mesh in found]
        model = meshes.to_model(surfaces)
        model.set_skeleton(armatures.to_skeleton(armature))
        if locked:
            model.skin(method="rigid", exclude=locked)
            meshes.give_weights(surfaces, bones, model, locked)
        model.skin(max_influences=self.max_influences, lock=locked, progress=progress)

        meshes.take_weights(surfaces, bones, model)
        armatures.attach(found, armature)
        return f"Computed the weights for {len(bones)} bones"


class SINEW_OT_add_motion(Reporting, bpy.types.Operator):
    """Put a built-in clip, or the clips of a file, on the selected armature as actions"""

    bl_idname = "sinew.add_motion"
    bl_label = "Add Motion"

    motion: MOTION
    filepath: FILEPATH
    filter_glob: FILTER_GLOB
    in_place: IN_PLACE
    mirror: MIRROR

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _is_ready(cls, bool(chosen_armature(context)), "Select an armature", context.mode, {"OBJECT", "POSE"})

    def draw(self, context: Any) -> None:
        for name in ("motion", "in_place", "mirror") if self.motion else ("in_place", "mirror"):
            self.layout.prop(self, name)

    def invoke(self, context: Any, event: Any) -> set[str]:
        if self.motion or self.filepath:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any, progress: Progress) -> str:
        armature = chosen_armature(context)
        if armature.library:
            raise sinew.InputError(f"{armature.name} is linked from another file. Make a library override first")
        if not self.motion and not self.filepath:
            raise sinew.InputError("Choose a built-in clip or a file")
        # The meshes tell where the soles are, and how far the arms must stay from the body.
        surfaces = [meshes.read_surface(context, mesh, with_weights=True) for mesh in context.scene.objects
                    if mesh.type == "MESH" and mesh.data.polygons and armatures.armature_of(mesh) == armature]
        model = meshes.to_model(surfaces)
        model.set_skeleton(armatures.to_skeleton(armature))
        meshes.give_weights(surfaces, armatures.deforming_names(armature), model)
        clips = model.add_motion(self.motion or bpy.path.abspath(self.filepath), in_place=self.in_place,
                                 mirror=self.mirror, progress=progress)

        made = [actions.create(context.scene, armature, model, clip) for clip in clips]
        actions.play(armature, made[0])
        held = [bone.name for bone in armatures.skeleton_bones(armature) if armature.pose.bones[bone.name].constraints]
        if held:
            warnings.warn(f"Constraints may override the motion of {len(held)} bones, such as {held[0]}",
                          sinew.SinewWarning)
        return f"Added {', '.join(action.name for action in made)}"
