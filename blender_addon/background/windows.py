"""Has Windows end a child with this process, even in the middle of its work."""

import ctypes
import functools
import sys

assert sys.platform == "win32"

_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101

_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_void_p


def end_with_this_process(pid: int) -> None:
    """Where this is refused, the child still ends once it waits for a message."""
    process = ctypes.c_void_p(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
    _kernel.AssignProcessToJobObject(_job(), process)
    _kernel.CloseHandle(process)


@functools.cache
def _job() -> ctypes.c_void_p:
    """The system closes it when this process ends, however that happens."""
    job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION in 64 bits, whose fifth word is LimitFlags.
    limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, _KILL_ON_JOB_CLOSE)
    _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
    return job
