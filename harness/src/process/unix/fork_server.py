"""Forks one run of a script for each request. `fork_server.rs` describes the protocol.

Until the server is ready, its stdin and stdout are those of the first run. So the objects that Python made for them
suit every run, and only the descriptors under them are replaced.
"""

import sys

SCRIPT = sys.argv[1]
MODULES_AT_START = set(sys.modules)
# These take longer to import than a small run does, and have no state that runs would share. Python itself seeds
# `random` again after a fork.
PRELOADED = """argparse array bisect collections copy dataclasses decimal enum fractions functools heapq itertools json
    math operator pathlib queue random re statistics string typing"""
# This file and `exec` are on the stack below the script, and count towards the recursion limit.
EXTRA_DEPTH = 2
SOCKET = 2
# With `-c`, the path starts with the working folder, unless a flag forbids that and the script's folder too.
SEARCHES_FOLDER = sys.path[0] == ""
if SEARCHES_FOLDER:
    del sys.path[0]

import _socket
import _thread
import atexit
import gc
import os
import resource  # noqa: F401 (`os.wait4` would import it later, from the script's folder)


def preload(source: bytes) -> None:
    """Exits if the script would import a file of its own in place of a module that is now loaded."""
    words = source.translate(bytes.maketrans(b",.;", b"   ")).split()
    for name in PRELOADED.split():
        if name.encode() in words:
            __import__(name)
    if SEARCHES_FOLDER:
        sys.path.insert(0, os.path.dirname(os.path.realpath(SCRIPT)))
        loaded = set(sys.modules) - MODULES_AT_START
        if (loaded | {name + ".py" for name in loaded}) & set(os.listdir(sys.path[0])):
            sys.exit()


def replace_main_module() -> None:
    module = type(sys)("__main__")
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", SCRIPT)
    vars(module).update(__file__=SCRIPT, __loader__=loader, __cached__=None, __builtins__=__builtins__)
    if "__annotations__" in globals():
        module.__annotations__ = {}
    sys.modules["__main__"] = module


def send(*numbers: int) -> None:
    os.write(SOCKET, b"".join(number.to_bytes(8, "little") for number in numbers))


def serve() -> None:
    """Returns only in a child, which has the arguments and the streams of a run."""
    socket = _socket.socket(fileno=SOCKET)
    with open(os.devnull, "r+b") as null:
        os.write(SOCKET, b"ready")
        os.dup2(null.fileno(), 0)
        os.dup2(null.fileno(), 1)
    # The collector of a child then has only the script's objects to look at.
    if hasattr(gc, "freeze"):
        gc.freeze()
    while True:
        length, [(_, _, attached)], _, _ = socket.recvmsg(8, _socket.CMSG_SPACE(3 * 4))
        arguments = socket.recv(int.from_bytes(length, sys.byteorder), _socket.MSG_WAITALL)
        streams = memoryview(attached).cast("i")
        child = os.fork()
        if child == 0:
            break
        try:
            send(child)
            for stream in streams:
                os.close(stream)
            _, status, usage = os.wait4(child, 0)
        except BaseException:
            # The helper has died, and can no longer stop the run.
            os.kill(child, 9)
            raise
        send(status, int((usage.ru_utime + usage.ru_stime) * 1e6), usage.ru_maxrss)

    os.setpgid(0, 0)
    socket.detach()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.argv = [os.fsdecode(argument) for argument in arguments.split(b"\0")]


def pending_work() -> "list[object]":
    """This changes if a script leaves anything for the interpreter to do as it exits, apart from finalizers."""
    return [len(sys.modules), _thread._count(), atexit._ncallbacks(), sys.stdout, sys.stderr]


def exit_quickly_if_possible(status: object, work_at_start: "list[object]") -> None:
    """CPython takes longer to free its modules than to run a small script. PyPy does not free them."""
    if not hasattr(gc, "freeze") or not (isinstance(status, int) and 0 <= status < 256) or pending_work() != work_at_start:
        return
    # A file that was left open is written by its finalizer.
    if any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects()))):
        return
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError):
        return
    os._exit(status)


if sys.version_info < (3, 7):  # noqa: UP036
    sys.exit()
with open(SCRIPT, "rb") as file:
    source = file.read()
code = compile(source, SCRIPT, "exec", dont_inherit=True)
preload(source)
replace_main_module()
sys.setrecursionlimit(sys.getrecursionlimit() + EXTRA_DEPTH)
serve()
work_at_start = pending_work()
try:
    # A name for these globals would keep them alive at the exit, with any file that has not been flushed.
    exec(code, vars(sys.modules["__main__"]))  # noqa: S102
except SystemExit as request:
    exit_quickly_if_possible(0 if request.code is None else request.code, work_at_start)
    raise
except Exception as error:  # noqa: BLE001
    # The first entry of the traceback is in this file.
    error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
    sys.excepthook(type(error), error, error.__traceback__)
    sys.exit(1)
else:
    exit_quickly_if_possible(0, work_at_start)
finally:
    if hasattr(gc, "unfreeze"):
        gc.unfreeze()
