"""The body plans, binding methods and formats that the library has."""

import ctypes
import itertools

from ._ffi import constants, invoke, text
from ._values import Format


def _names(function: str, end: bytes | None) -> dict[str, int]:
    """Asks for the name of 0, 1, 2 and so on, until the answer is `end`."""
    names = itertools.takewhile(lambda name: name != end, (invoke(function, value) for value in itertools.count()))
    return {text(name): value for value, name in enumerate(names)}


def templates() -> dict[str, int]:
    return _names("template_name", b"unknown")


def methods() -> dict[str, int]:
    return _names("bind_method_name", None)


def body_plans() -> list[str]:
    """The names that `Model.rig` takes as a template, besides "auto", "chain" and "shape"."""
    plans = (invoke("body_plan", index) for index in itertools.count())
    end = constants("template")["auto"]
    return [text(invoke("template_name", plan)) for plan in itertools.takewhile(lambda plan: plan != end, plans)]


def formats() -> list[Format]:
    """The formats that `load` reads or `Model.save` writes."""
    found: list[Format] = []
    traits = ctypes.c_int()
    while extension := invoke("format_extension", len(found), ctypes.pointer(traits)):
        has = {name: bool(traits.value & flag) for name, flag in constants("format").items()}
        found.append(Format(text(extension), has["read"], has["written"], has["surfaces"], has["clips"],
                            has["one-clip"]))
    return found
