"""The C library through ctypes. Its functions, structs and constants are read from abi.txt, the list of all that Sinew
has released, so none is declared a second time here. Names are given without their prefix "sinew_"."""

import ctypes
import functools
import operator
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

NATIVE = Path(__file__).parent / "native"
try:
    _library = ctypes.CDLL(str(NATIVE / ("bin/sinew.dll" if sys.platform == "win32" else "lib/libsinew.so.0")))
except OSError as error:
    raise ImportError(f"Sinew's library is for 64-bit Linux and Windows, and does not load here: {error}") from error

_SCALARS: dict[str, Any] = {
    "void": None,
    "_Bool": ctypes.c_bool,
    "int": ctypes.c_int,
    "size_t": ctypes.c_size_t,
    "uint64_t": ctypes.c_uint64,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "const char *": ctypes.c_char_p,
}


def _read_abi() -> dict[str, dict[str, list[str]]]:
    """For each kind of line, such as "field", and each name: the rest of each such line."""
    lines: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for line in (Path(__file__).parent / "abi.txt").read_text(encoding="utf-8").splitlines():
        kind, _, rest = line.partition(" ")
        name, _, rest = rest.partition(" ")
        lines[kind].setdefault(name, []).append(rest)
    return lines


_abi = _read_abi()


def _signature(text: str) -> tuple[Any, list[Any]]:
    result, parameters = text.removesuffix(")").split("(")
    return ctype(result.strip()), [ctype(name) for name in parameters.split(", ") if name != "void"]


@functools.cache
def ctype(name: str) -> Any:
    """The ctypes type for a type as C spells it. Every pointer but a string is a c_void_p."""
    if name.startswith("struct "):
        return ctype(name.removeprefix("struct "))
    if name in _SCALARS:
        return _SCALARS[name]
    if name.endswith("]"):
        item, _, rest = name.partition("[")
        count, _, inner = rest.partition("]")
        return ctype(item + inner) * int(count)
    if "*" in name:
        return ctypes.c_void_p
    if name in _abi["field"]:
        lines = sorted((line.split() for line in _abi["field"][name]), key=lambda words: int(words[0]))
        fields = [(words[-1], ctype(" ".join(words[1:-1]))) for words in lines]
        return type(name, (ctypes.Structure,), {"_fields_": fields})
    meaning = _abi["type"][name][0]
    if meaning.startswith("enum "):
        return ctypes.c_int
    result, parameters = _signature(meaning)
    return ctypes.CFUNCTYPE(result, *parameters)


@functools.cache
def _function(name: str) -> Any:
    function = _library["sinew_" + name]
    function.restype, function.argtypes = _signature(_abi["function"]["sinew_" + name][0])
    return function


@functools.cache
def constants(group: str) -> dict[str, int]:
    """SINEW_NAMES_MIXAMO is constants("names")["mixamo"]."""
    prefix = f"SINEW_{group.upper()}_"
    return {
        name.removeprefix(prefix).lower().replace("_", "-"): int(values[0])
        for name, values in _abi["constant"].items()
        if name.startswith(prefix)
    }


class Handle(ctypes.c_void_p):
    """Owns one object of the library. Like any ctypes pointer, it can be neither copied nor pickled."""

    def __init__(self, kind: str) -> None:
        self._destroy = _function(kind + "_destroy")

    def __del__(self) -> None:
        self._destroy(self)
        self.value = None


def _address(value: Any, kept: list[Any]) -> Any:
    if isinstance(value, list):
        if not value:
            return None
        item_type: Any = type(value[0]) if isinstance(value[0], ctypes.Structure) else ctypes.c_char_p
        value = (item_type * len(value))(*(_convert(item, item_type, kept) for item in value))
    kept.append(value)
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return value.ctypes.data
    return ctypes.cast(ctypes.pointer(value) if isinstance(value, ctypes.Structure) else value, ctypes.c_void_p)


def _convert(value: Any, wanted: Any, kept: list[Any]) -> Any:
    """Refuses what ctypes would cut short, or take for an address. What the result points to is added to `kept`."""
    kept.append(value)
    if wanted is ctypes.c_void_p:
        return _address(value, kept)
    if wanted is ctypes.c_char_p:
        value = value.encode() if isinstance(value, str) else value
        if not isinstance(value, bytes | None):
            raise TypeError(f"a string is needed, not {type(value).__name__}")
        if value and b"\0" in value:
            raise ValueError("a name or a path may not hold a null character")
        kept.append(value)
    elif wanted in (ctypes.c_int, ctypes.c_size_t, ctypes.c_uint64):
        value = operator.index(value)
        if wanted(value).value != value:
            raise OverflowError(f"{value} is out of range")
    elif wanted in (ctype("sinew_array"), ctype("sinew_out_array")):
        return wanted(_address(value, kept), 0)
    elif issubclass(wanted, ctypes.Array):
        return wanted(*(_convert(item, wanted._type_, kept) for item in value))
    elif issubclass(wanted, ctypes.Structure) and isinstance(value, np.ndarray):
        assert value.nbytes == ctypes.sizeof(wanted)
        return wanted.from_buffer_copy(value)
    return value


def invoke(name: str, /, *arguments: Any) -> Any:
    """Calls a function, without the GIL. A pointer takes a handle, a struct, an array, or a list of structs or text."""
    function = _function(name)
    kept: list[Any] = []
    pairs = zip(arguments, function.argtypes, strict=True)
    return function(*(_convert(value, wanted, kept) for value, wanted in pairs))


def struct(name: str, /, **fields: Any) -> Any:
    """A struct with the library's defaults, and these fields over them. A field of None keeps its default."""
    made = ctype("sinew_" + name)()
    invoke("defaults", "sinew_" + name, made, ctypes.sizeof(made))
    made.kept = []
    types = dict(made._fields_)
    for field, value in fields.items():
        if value is not None:
            setattr(made, field, _convert(value, types[field], made.kept))
    return made


def text(value: bytes) -> str:
    return value.decode(errors="replace")
