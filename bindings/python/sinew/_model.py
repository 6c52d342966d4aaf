"""The class Model, and the functions that make one."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _armature
from ._arrays import Floats, Indices, Path, indices, listed, load_options, numbers, places, read
from ._calls import Progress, call, choice, choice_among, create, job, warn
from ._errors import DoubtWarning, InputError
from ._ffi import Handle, constants, ctype, invoke, struct, text
from ._tables import methods, templates
from ._values import Decomposition, Fit, Pose, Reach, Skeleton
from ._view import View

_REACH_RESTARTS = 20  # As `sinew pose --target` makes for a character.
_MOST_BONES = 200  # As `sinew decompose --error` allows.


class Model:
    """Meshes, with their skeleton, weights, clips and materials.

    Units are glTF's: metres, radians and seconds, with +Y up and +Z forward. Every array that a model gives is a copy.
    A call that fails or is stopped leaves the model as it was. Threads may share a model, and take turns with it.

    The long calls take `threads` (0 means every core) and `progress`, which is called with a stage's name and the share
    of it that is done. To stop the call, raise an exception in `progress`, or press Ctrl-C.
    """

    _lock: threading.RLock
    _busy: bool
    _view: View

    def __new__(cls, *arguments: Any, **options: Any) -> "Model":
        model = super().__new__(cls)
        model._lock = threading.RLock()
        model._busy = False
        model._view = View(create("model", "model_create", None))
        return model

    def __init__(self, vertices: ArrayLike | None = None, faces: ArrayLike | None = None) -> None:
        """An empty model, or one with the mesh that `add_mesh` would add."""
        if vertices is not None and faces is not None:
            self.add_mesh(vertices, faces)
        elif vertices is not None or faces is not None:
            raise InputError("a mesh needs both vertices and faces")

    @staticmethod
    def _owning(handle: Handle) -> "Model":
        model = Model()
        model._view = View(handle)
        return model

    @contextmanager
    def _reading(self) -> Iterator[View]:
        with self._lock:
            if self._busy:
                raise RuntimeError("a model cannot be used from inside one of its own calls")
            try:
                self._busy = True
                yield self._view
            finally:
                self._busy = False

    @contextmanager
    def _changing(self) -> Iterator[tuple[View, Handle]]:
        """The model as it is, and a draft that takes its place if nothing is raised."""
        with self._reading() as view:
            draft = create("model", "model_clone", view.model)
            yield view, draft
            self._view = View(draft)

    def copy(self) -> "Model":
        """An independent copy."""
        with self._reading() as view:
            return Model._owning(create("model", "model_clone", view.model))

    def __copy__(self) -> "Model":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Model":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.to_bytes(),)

    def __repr__(self) -> str:
        with self._reading() as view:
            return f"<sinew.Model: {view.vertex_count} vertices, {len(view.joints)} joints, {len(view.clips)} clips>"

    def save(self, path: Path, *, clip: str | int | None = None) -> None:
        """Writes the format that the extension names. `clip` is for a format that holds one clip, such as BVH."""
        with self._reading() as view:
            options = struct("save_options", clip=None if clip is None else view.find_clip(clip))
            call("model_save", view.model, os.fsencode(path), options)

    def to_bytes(self, format: str = "glb", *, clip: str | int | None = None) -> bytes:
        """The file that `save` would write. An OBJ's materials and textures are not in it."""
        files: list[bytes] = []

        def keep(user: int | None, path: bytes, address: int, size: int) -> bool:
            files.append(read(address, np.uint8, size).tobytes())
            return True

        with self._reading() as view, job(None, 0):
            options = struct("save_options", clip=None if clip is None else view.find_clip(clip), format=format,
                             write_file=ctype("sinew_write_file_fn")(keep))
            call("model_save", view.model, f"model.{format}", options)
        return files[-1]

    def add_mesh(self, vertices: ArrayLike, faces: ArrayLike, *, name: str = "Mesh", normals: ArrayLike | None = None,
                 uvs: ArrayLike | None = None, colors: ArrayLike | None = None) -> None:
        """Adds (N, 3) vertices and (F, 3) triangles, which run counter-clockwise as seen from outside.

        `normals` is (N, 3), `uvs` is (N, 2) from the image's top left, and `colors` is (N, 4) linear RGBA from 0 to 1.
        """
        positions = numbers(vertices, "vertices", "N", 3)
        rows = len(positions)
        corners = indices(faces, "faces", range(rows), "F", 3)
        primitive = struct(
            "model_primitive", vertex_count=rows, positions=positions, index_count=corners.size, indices=corners,
            normals=None if normals is None else numbers(normals, "normals", rows, 3),
            uvs=None if uvs is None else [numbers(uvs, "uvs", rows, 2)],
            colors=None if colors is None else numbers(colors, "colors", rows, 4))
        with self._changing() as (_, draft):
            mesh = invoke("model_mesh_count", draft)
            call("model_add_mesh", draft, struct("model_mesh", name=name))
            call("model_add_primitive", draft, mesh, primitive)
            call("model_add_node", draft, struct("model_node", name=name, mesh=mesh))

    @property
    def vertices(self) -> Floats:
        """(N, 3): the vertices of all meshes that the scene shows, in world space, in the default pose."""
        with self._reading() as view:
            return view.deform(None)

    @property
    def faces(self) -> Indices:
        """(F, 3): the triangles, as indices into `vertices`."""
        with self._reading() as view:
            return view.faces()

    @property
    def parts(self) -> list[tuple[str, slice]]:
        """For each mesh, or each material of a mesh: its node's name, and its rows of `vertices` and `weights`."""
        with self._reading() as view:
            return [(text(view.nodes[part.node].name), rows) for part, rows in view.parts]

    @property
    def skeleton(self) -> Skeleton:
        """The J joints in the default pose. Weights and poses list the joints in this order."""
        with self._reading() as view:
            return view.skeleton()

    @property
    def weights(self) -> Floats:
        """(N, J): how much each joint carries each vertex. When it is assigned, each row is scaled to sum to one."""
        with self._reading() as view:
            return view.weights()

    @weights.setter
    def weights(self, weights: ArrayLike) -> None:
        with self._changing() as (view, draft):
            view.store_weights(weights, draft)

    @property
    def clips(self) -> list[str]:
        """The names of the clips."""
        with self._reading() as view:
            return [name for name, _ in view.clips]

    @property
    def builtin_clips(self) -> list[str]:
        """The names of the built-in clips that `add_motion` has for this body."""
        with self._reading() as view:
            roles = create("roles", "roles_from_model", view.model, None)
        return [text(name) for name in takewhile(bool, (invoke("roles_builtin_clip", roles, i, None) for i in count()))]

    def duration(self, clip: str | int = 0) -> float:
        """The length of a clip, in seconds."""
        with self._reading() as view:
            return view.clips[view.find_clip(clip)][1]

    def rig(self, *, template: "Path | Skeleton | Model" = "auto", hints: Mapping[str, ArrayLike] | None = None,
            up: ArrayLike | None = None, forward: ArrayLike | None = None, names: str = "godot",
            no_fingers: bool = False, twist_bones: bool = False, height: float | None = None,
            keep_placement: bool = False, replace: bool = False, rest_pose: str = "keep",
            rigid: str | Iterable[str] = (), pins: Mapping[str, str] | None = None, max_influences: int = 4,
            no_cut: bool = False, drop_base: bool = False, extra_bones: bool = False,
            progress: Progress | None = None, threads: int = 0) -> Fit:
        """Finds a skeleton and its weights. The options are those of `sinew rig`.

        `template` is a body plan such as "quadruped", or a skeleton of your own: a Skeleton, a rigged Model or a file.
        `hints` pins joints, as {"LeftHand": (x, y, z)}. `up` and `forward` are axes such as "-z", or directions.
        The result stands on the floor at the origin and faces +Z, unless `keep_placement` is set.
        `rigid` and `pins` are as for `skin`. Fused limbs are cut free, which adds vertices, unless `no_cut` is set.
        A doubtful fit is kept, and gives a DoubtWarning.
        """
        plan = custom = None
        if isinstance(template, str) and not set(template) & set("./\\"):
            plan = choice_among(templates(), template, "template")
        else:
            custom = _as_armature(template)
        chosen = {"no-cut": no_cut, "drop-base": drop_base, "extra-bones": extra_bones}
        finish = sum(constants("rig")[flag] for flag, wanted in chosen.items() if wanted)
        rigid = listed(rigid)
        pinned = [struct("bind_pin", selection=what, joint_name=joint) for what, joint in (pins or {}).items()]
        with self._changing() as (_, draft), job(progress, threads) as work:
            options = struct(
                "rig_options", kind=plan, custom=custom, hints=_armature.from_hints(hints) if hints else None,
                up=_armature.direction(up, "up"), forward=_armature.direction(forward, "forward"),
                names=choice("names", names, "names", default="godot"), no_fingers=no_fingers, twist_bones=twist_bones,
                height=height, keep_placement=keep_placement, replace=replace, rigid=rigid, rigid_count=len(rigid),
                rest_pose=choice("rest", rest_pose, "rest_pose"), finish=finish, job=work,
                bind=struct("bind_options", max_influences=max_influences, pins=pinned, pin_count=len(pinned)))
            fit = _armature.to_fit(create("armature", "rig", draft, options))
            if fit.doubtful_joint:
                warn(f"the fit is doubtful. If it is wrong, give a hint for {fit.doubtful_joint}, or say which way is "
                     "up and forward, or choose the body plan", DoubtWarning)
        return fit

    def set_skeleton(self, skeleton: "Path | Skeleton | Model") -> None:
        """Puts in a skeleton that lies where the meshes lie, in place of any other.

        Call `skin` or assign `weights` next. An empty model takes a skeleton too, and can then be given motion.
        """
        armature = _as_armature(skeleton)
        with self._changing() as (view, draft):
            if view.nodes:
                call("armature_attach", armature, draft, struct("rig_options", keep_placement=True, replace=True))
            else:
                _armature.add_nodes(_armature.to_fit(armature).skeleton, draft)

    def skin(self, *, method: str = "auto", max_influences: int = 4, rigid: str | Iterable[str] = (),
             pins: Mapping[str, str] | None = None, lock: str | Iterable[str] = (), exclude: str | Iterable[str] = (),
             progress: Progress | None = None, threads: int = 0) -> None:
        """Computes new weights for the model's skeleton. The options are those of `sinew skin`.

        `rigid` names materials, meshes or nodes whose pieces must not bend. `pins` gives such a thing to one joint, as
        {"Sword": "RightHand"}. The joints in `lock` keep their weights, and those in `exclude` get none.
        """
        with self._changing() as (view, draft), job(progress, threads) as work:
            pinned = [struct("bind_pin", selection=what) for what in listed(rigid)]
            for what, joint in (pins or {}).items():
                pinned.append(struct("bind_pin", selection=what, joint=view.find_node(joint)))
            locked = np.array([view.find_node(name) for name in listed(lock)], np.int32)
            excluded = np.array([view.find_node(name) for name in listed(exclude)], np.int32)
            call("bind", draft, struct(
                "bind_options", method=choice_among(methods(), method, "method"), max_influences=max_influences,
                job=work, pins=pinned, pin_count=len(pinned), locked_joints=locked, locked_joint_count=len(locked),
                excluded_joints=excluded, excluded_joint_count=len(excluded)))

    def conform(self, engine: str, *, height: float | None = None) -> None:
        """Gives a rigged humanoid the joint names, axes and rest pose that an engine expects, as `--for` does.

        The engine is "godot", "unity", "unreal", "mixamo" or "vrm". With "none", any model is only scaled to `height`.
        """
        options = struct("conform_options", engine=choice("for", engine, "engine"), height=height)
        with self._changing() as (_, draft):
            call("model_conform", draft, options)

    def add_motion(self, motion: "Path | Model", *, clip: str | int | None = None, name: str | None = None,
                   trim: tuple[float, float] | None = None, fps: float | None = None, loop: bool = False,
                   close_loop: bool = False, mirror: bool = False, in_place: bool = False, root_motion: bool = False,
                   speed: float = 1, straighten: bool = False, free_feet: bool = False, keep_start: bool = False,
                   map: Path | None = None, progress: Progress | None = None, threads: int = 0) -> list[str]:
        """Adds a built-in clip such as "walk", or the clips of a file or of another model. Returns the new names.

        "all" adds every built-in clip of this body.
        The options are those of `sinew retarget`. `clip` takes one of the source's clips, and `trim` is in seconds.
        """
        if in_place and root_motion:
            raise InputError("in_place and root_motion exclude each other")
        if isinstance(motion, Model):
            path, source = None, motion.copy()._view.model
        else:
            path = os.fsencode(motion if isinstance(motion, str) else os.path.abspath(motion))
            source = create("model", "motion_load", path, None)
        if clip is not None and not source:
            raise InputError(f"{motion} is one built-in clip, so there is no clip to choose")
        start, end = (None, None) if trim is None else trim
        travel = "removed" if in_place else "on-root" if root_motion else "on-hips"
        with self._changing() as (view, draft), job(progress, threads) as work:
            call("add_motion", draft, path, struct(
                "motion_options", source=source, clip=None if clip is None else View(source).find_clip(clip),
                name=name, start=start, end=end, fps=fps, loop=loop, close_loop=close_loop, mirror=mirror,
                speed=speed, straighten=straighten,
                root_motion=constants("travel")[travel], free_feet=free_feet, keep_start=keep_start, job=work,
                map=None if map is None else create("joint_map", "joint_map_load", os.fsencode(map), None)))
            return [added for added, _ in View(draft).clips[len(view.clips):]]

    def pose(self, clip: str | int | None = None, time: ArrayLike = 0.0) -> Pose:
        """The default pose, or a clip's pose at `time` seconds. An array of times gives a pose for each."""
        times = numbers(time, "time", "...")
        with self._reading() as view:
            index = -1 if clip is None else view.find_clip(clip)
            return view.gather(
                times.shape, lambda at: call("model_sample", view.model, index, float(times[at]), view.pose))

    def joint_matrices(self, pose: Pose | None = None) -> Floats:
        """(..., J, 4, 4): forward kinematics. Each matrix takes a column vector from its joint's space to the world."""
        with self._reading() as view:
            return view.joint_matrices(pose)

    def deform(self, pose: Pose, *, deformer: str = "linear") -> Floats:
        """(..., N, 3): the vertices in a pose. The deformer is "linear", "rigid", "dual-quat" or "centres"."""
        with self._reading() as view:
            return view.deform(pose, choice("deform", deformer, "deformer"))

    def reach(self, targets: Mapping[str, ArrayLike], pose: Pose | None = None, *, free_feet: bool = False,
              no_limits: bool = False) -> Reach:
        """Inverse kinematics for the whole body: changes one pose as little as it can to bring joints to targets.

        A target is a joint's name or role, with x, y, z or x, y, z, qx, qy, qz, qw in world space.
        """
        with self._reading() as view:
            goals = []
            for name, target in targets.items():
                place, turned = places(target, f"the target of {name!r}")
                goals.append(struct("ik_target", link=view.find_node(name), place=place,
                                    orientation_weight=float(turned)))
            shape, steps = view.scatter(pose)
            if shape:
                raise InputError(f"reach starts from one pose, not from {shape} of them")
            options = struct("poser_options", plant_feet=not free_feet, limits=not no_limits,
                             max_restarts=_REACH_RESTARTS)
            poser = create("poser", "poser_create", view.model, options)
            result = struct("ik_result")
            next(steps)
            found = view.gather((), lambda _: call("poser_solve", poser, goals, len(goals), view.pose, result))
            return Reach(found, result.reached, result.position_error, result.orientation_error)

    def add_clip(self, name: str, times: ArrayLike, poses: Pose) -> None:
        """Adds a clip with a key at each of T times, in seconds. `poses` has one leading axis of that length."""
        seconds = numbers(times, "times", "T")
        with self._changing() as (view, draft):
            shape, steps = view.scatter(poses)
            if shape != seconds.shape:
                raise InputError(f"{len(seconds)} times need as many poses, but the leading axes are {shape}")
            call("model_add_clip", draft, struct("model_clip", name=name))
            for index in steps:
                call("model_key_pose", draft, len(view.clips), float(seconds[index]), view.pose)

    def decompose(self, frames: ArrayLike, *, bones: int | None = None, error: float | None = None, fps: float = 30,
                  max_influences: int = 4, hierarchy: bool = False, smoothing: float = 0, effort: float = 1,
                  progress: Progress | None = None, threads: int = 0) -> Decomposition:
        """Finds bones, weights and a clip that play `frames`, which is (T, N, 3). They replace any rig and clips.

        The options are those of `sinew decompose`. Give the most `bones`, or an RMS `error` as a share of the diagonal
        of the model's box, or both.
        """
        if bones is None and error is None:
            raise InputError("give bones, error or both")
        with self._changing() as (view, draft), job(progress, threads) as work:
            shapes = create("shapes", "shapes_create", draft)
            for frame in numbers(frames, "frames", "T", view.vertex_count, 3):
                call("shapes_add", shapes, frame, len(frame))
            result = struct("fit_result")
            options = struct(
                "decompose_options", bone_count=_MOST_BONES if bones is None else bones, error=error, fps=fps,
                max_influences=max_influences, hierarchy=hierarchy, smoothing=smoothing, effort=effort, job=work)
            call("decompose", draft, shapes, options, result)
        return Decomposition(result.bone_count, result.rms_error, result.max_error, result.reached)


def _as_armature(skeleton: Path | Skeleton | Model) -> Handle:
    if isinstance(skeleton, Skeleton):
        return _armature.from_skeleton(skeleton)
    if isinstance(skeleton, Model):
        with skeleton._reading() as view:
            return create("armature", "armature_from_model", view.model)
    return create("armature", "armature_load", os.fsencode(skeleton), None)


def load(source: Path | bytes, name: str = "model.glb", *, allowed_paths: Path | Iterable[Path] = ()) -> Model:
    """Reads a model from a path, or from bytes whose format the extension of `name` tells.

    Textures and other files are read only from under the model's folder and from under `allowed_paths`. With bytes, no
    file is read.
    """
    options = load_options(allowed_paths)
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
        return Model._owning(create("model", "model_load_memory", data, len(data), name, options))
    return Model._owning(create("model", "model_load", os.fsencode(source), options))


def generate(figure: str, *, detail: float = 1, skeleton: bool = False) -> Model:
    """A figure of `sinew generate`, such as "human", "dog" or "tube"."""
    options = struct("figure_options", figure=choice("figure", figure, "figure"), detail=detail, skeleton=skeleton)
    return Model._owning(create("model", "figure_create", options))
