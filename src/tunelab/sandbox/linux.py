"""Have Linux confine this process: Landlock for files, seccomp for everything else."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import socket
import struct
import tempfile
import termios
from collections.abc import Iterable
from pathlib import Path

import pyseccomp as seccomp

from tunelab.limits import MB
from tunelab.sandbox import landlock

PR_SET_PDEATHSIG, PR_SET_SECCOMP = 1, 22
SECCOMP_MODE_FILTER, INSTRUCTION_BYTES = 2, 8
CLONE_THREAD = 0x10000
SOCKET_TYPE = 0xF

# Enough to compute, import, run an event loop and use the scratch folder. No call here opens a
# socket, starts a process, sends a signal, raises a limit or changes a file's mode, owner or time.
SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 fsync ftruncate
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd unlink unlinkat rename renameat brk mmap mremap munmap mprotect madvise futex
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall set_robust_list rseq
    clock_gettime clock_getres gettimeofday time times getrusage clock_nanosleep nanosleep
    poll ppoll select pselect6 sched_yield sched_getaffinity getrandom uname sysinfo
    getpid getppid gettid getuid geteuid getgid getegid exit exit_group
    mkdir mkdirat rmdir chdir setitimer getitimer alarm
    epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname recvfrom
"""
# Libraries such as scikit-learn read these to count the processors and find their own code.
MACHINE_FACTS = ["/proc/self/maps", "/proc/cpuinfo", "/sys/fs/cgroup", "/sys/devices/system/cpu"]


def _system_call_filter() -> bytes:
    """As the program that the kernel runs, since compiling it takes longer than most checks."""
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EACCES))
    for name in SYSTEM_CALLS.split():
        calls.add_rule(seccomp.ALLOW, name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate the file.
        for mask, value in (
            (os.O_TRUNC, 0),
            (os.O_ACCMODE, os.O_WRONLY),
            (os.O_ACCMODE, os.O_RDWR),
        ):
            calls.add_rule(seccomp.ALLOW, name, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, value))
    # Duplicate a descriptor, and get or set its flags.
    for command in (*range(5), fcntl.F_DUPFD_CLOEXEC):
        calls.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    calls.add_rule(
        seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD)
    )
    # An event loop wakes itself through a pair of sockets, which are joined only to each other.
    calls.add_rule(
        seccomp.ALLOW,
        "socketpair",
        seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX),
        seccomp.Arg(1, seccomp.MASKED_EQ, SOCKET_TYPE, socket.SOCK_STREAM),
    )
    calls.add_rule(seccomp.ALLOW, "sendto", seccomp.Arg(4, seccomp.EQ, 0))  # with no address
    calls.add_rule(seccomp.ALLOW, "ioctl", seccomp.Arg(1, seccomp.EQ, termios.FIONBIO))
    # clone3's flags cannot be inspected; on this error, libc falls back to clone.
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    with tempfile.TemporaryFile() as program:
        calls.export_bpf(program)
        program.seek(0)
        return program.read()


# Made once in the fork server, and inherited by each child.
FACTS = list(filter(os.path.exists, MACHINE_FACTS))
INSTRUCTIONS = _system_call_filter()
FILTER = ctypes.create_string_buffer(INSTRUCTIONS)


def limit_memory(extra_mb: int) -> None:
    pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + extra_mb * MB,) * 2)


def restrict(readable: Iterable[Path], scratch: str) -> None:
    landlock.LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    landlock.allow_only(
        dict.fromkeys(map(str, readable), landlock.READ_FILE | landlock.READ_DIR)
        | dict.fromkeys(["/dev/urandom", *FACTS], landlock.READ_FILE)
        | {os.devnull: landlock.READ_FILE | landlock.WRITE_FILE, scratch: landlock.USE_FOLDER}
    )
    program = struct.pack("HP", len(INSTRUCTIONS) // INSTRUCTION_BYTES, ctypes.addressof(FILTER))
    if landlock.LIBC.prctl(PR_SET_SECCOMP, ctypes.c_long(SECCOMP_MODE_FILTER), program):
        raise OSError(f"seccomp is missing or turned off: {os.strerror(ctypes.get_errno())}")
