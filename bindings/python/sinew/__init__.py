"""Rig, skin, animate and pose meshes, characters and robots.

    model = sinew.load("person.obj")
    model.rig()
    model.add_motion("walk")
    model.save("person.glb")
"""

from . import _ffi
from ._errors import DoubtWarning, Error, FileError, InputError, SinewWarning
from ._model import Model, generate, load
from ._robot import Robot
from ._tables import body_plans, formats
from ._values import Decomposition, Fit, Format, Pose, Reach, Skeleton, Solution

__all__ = [
    "Decomposition",
    "DoubtWarning",
    "Error",
    "FileError",
    "Fit",
    "Format",
    "InputError",
    "Model",
    "Pose",
    "Reach",
    "Robot",
    "SinewWarning",
    "Skeleton",
    "Solution",
    "body_plans",
    "formats",
    "generate",
    "load",
]
__version__ = _ffi.text(_ffi.invoke("version"))
