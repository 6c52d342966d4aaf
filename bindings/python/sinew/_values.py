"""The plain values that go in and out. None of them refers to a model."""

from dataclasses import dataclass

from ._arrays import Doubles, Flags, Floats, Indices


@dataclass(eq=False)
class Skeleton:
    """J joints, in which each parent comes before its children. Lists may be given in place of the arrays."""

    names: list[str]
    parents: Indices
    """(J,): the index of each joint's parent, or -1."""
    positions: Floats
    """(J, 3), in world space."""
    deforms: Flags | None = None
    """(J,): whether the joint may carry skin. None means all."""


@dataclass(eq=False)
class Pose:
    """Each joint's transform in its parent's space. With leading axes, it holds many poses."""

    translations: Floats
    """(..., J, 3)."""
    rotations: Floats
    """(..., J, 4): quaternions as x, y, z, w."""
    scales: Floats
    """(..., J, 3)."""
    morph_weights: Floats
    """(..., M): the weights of each mesh's morph targets, mesh after mesh."""


@dataclass(frozen=True, eq=False)
class Fit:
    """What `Model.rig` found. Its points and directions are in the input's coordinates."""

    template: str
    """The body plan, such as "humanoid"."""
    confidence: float
    """From 0 to 1: that of the least certain joint."""
    doubtful_joint: str | None
    """The joint whose hint would help most, or None where the fit is trusted."""
    up: Floats
    forward: Floats
    skeleton: Skeleton


@dataclass(frozen=True, eq=False)
class Reach:
    """What `Model.reach` found. The errors are the largest over the targets, in metres and radians."""

    pose: Pose
    reached: bool
    position_error: float
    orientation_error: float


@dataclass(frozen=True)
class Decomposition:
    """How near `Model.decompose` came. The errors are over all vertices and frames, in the model's units."""

    bones: int
    rms_error: float
    max_error: float
    reached: bool
    """False where an `error` was asked for and is not met."""


@dataclass(frozen=True)
class Format:
    """A file format, as `formats` lists it."""

    extension: str
    """Without its dot."""
    read: bool
    written: bool
    surfaces: bool
    """Whether its files may hold a surface to rig."""
    clips: bool
    one_clip: bool
    """Whether it is made for one clip."""


@dataclass(frozen=True, eq=False)
class Solution:
    """What `Robot.ik` found, for each target. One that is not reached has the nearest answer within the limits."""

    values: Doubles
    """(..., D), in the order of `Robot.joint_names`."""
    reached: Flags
    position_error: Doubles
    """In metres."""
    orientation_error: Doubles
    """In radians."""
