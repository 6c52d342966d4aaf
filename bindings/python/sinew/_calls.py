"""Turns a report into an exception and warnings, and lets a long call be watched and stopped."""

import ctypes
import inspect
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ._errors import DoubtWarning, Error, FileError, InputError, SinewWarning
from ._ffi import Handle, constants, ctype, invoke, struct, text

Progress = Callable[[str, float], object]

_EXCEPTIONS: dict[bytes, type[Exception]] = {b"file": FileError, b"memory": MemoryError, b"cancelled": Error}


def warn(message: str, category: type[Warning]) -> None:
    """Warns at the line of the user's own code."""
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, category, stacklevel=level)


def _run(name: str, arguments: tuple[Any, ...], made: Handle | None) -> None:
    report = Handle("report")
    report.value = invoke("report_create", None)
    if not report.value:
        raise MemoryError
    status = invoke(name, *arguments, report)
    if status and made is not None:
        made.value = None
    for index in range(invoke("report_warning_count", report)):
        doubtful = invoke("report_warning_kind", report, index) == constants("warning")["doubtful"]
        warn(text(invoke("report_warning", report, index)), DoubtWarning if doubtful else SinewWarning)
    if status:
        raise _EXCEPTIONS.get(invoke("status_name", status), InputError)(text(invoke("report_error", report)))


def call(name: str, /, *arguments: Any) -> None:
    """For a function whose last parameter is a report."""
    _run(name, arguments, None)


def create(kind: str, name: str, /, *arguments: Any) -> Handle:
    """The same, where the parameter before the report receives a new sinew_KIND."""
    made = Handle(kind)
    _run(name, (*arguments, ctypes.pointer(made)), made)
    return made


def choice(group: str, name: str, option: str, **aliases: str) -> int:
    """The constant that an option names. `aliases` gives a constant the name that the command line has for it."""
    known = {aliases.get(key.replace("-", "_"), key): value for key, value in constants(group).items()}
    return choice_among(known, name, option)


def choice_among(known: dict[str, int], name: str, option: str) -> int:
    if str(name).lower() not in known:
        raise InputError(f"{option} takes {', '.join(sorted(known, key=known.__getitem__))}, not {name!r}")
    return known[name.lower()]


@contextmanager
def job(progress: Progress | None, threads: int) -> Iterator[Handle]:
    """An exception cannot pass through C. One from `progress` or from Ctrl-C cancels the call, and is raised after."""
    raised: list[BaseException] = []
    on_main_thread = threading.current_thread() is threading.main_thread()
    on_interrupt = signal.getsignal(signal.SIGINT) if on_main_thread else None

    def guarded(function: Any, *arguments: object) -> None:
        try:
            function(*arguments)
        except BaseException as error:
            raised.append(error)

    def tell(user: int | None, stage: bytes, fraction: float) -> bool:
        if progress is not None and not raised:
            guarded(progress, text(stage), fraction)
        return not raised

    def interrupt(number: int, frame: FrameType | None) -> None:
        guarded(on_interrupt, number, frame)

    options = struct("job_options", thread_count=threads, progress=ctype("sinew_progress_fn")(tell))
    made = create("job", "job_create", options)
    try:
        if callable(on_interrupt):
            signal.signal(signal.SIGINT, interrupt)
        yield made
    except Error:
        if not raised:
            raise
    finally:
        if callable(on_interrupt):
            signal.signal(signal.SIGINT, on_interrupt)
    if raised:
        raise raised.pop(0)
