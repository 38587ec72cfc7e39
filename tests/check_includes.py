"""Checks that each folder includes only what its place in the architecture allows.

Usage: check_includes.py [ROOT]
"""

import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterator

# System headers that belong to some folders only. Any other is free for all.
GROUPS = {
    "llhttp": ["llhttp.h"],
    "nghttp2": ["nghttp2/*"],
    "libssl": ["openssl/ssl*.h", "openssl/tls1.h"],
    "libcrypto": ["openssl/*"],
    "libyaml": ["yaml.h"],
    "uriparser": ["uriparser/*"],
    "jansson": ["jansson.h"],
    "zlib": ["zlib.h"],
    "libuv": ["uv.h", "uv/*"],
    "sockets": ["sys/socket.h", "sys/un.h", "netdb.h", "netinet/*", "sys/epoll.h", "poll.h"],
    "clocks": ["sys/time.h", "sys/times.h", "sys/timerfd.h"],
}

# driver/ may use all three folders below it, and so their libraries.
DRIVER = ["protocols/*", "scenarios/*", "compare/result/*", *GROUPS]

# What each folder may include besides itself: groups, and patterns of the project's headers.
# The first folder that holds a file decides.
ALLOWED: dict[str, list[str]] = {
    "protocols/": ["llhttp", "nghttp2", "zlib", "libssl", "libcrypto"],
    "scenarios/base/": [],
    "scenarios/": ["libyaml", "uriparser", "jansson"],
    "compare/": ["scenarios/*", "jansson", "zlib", "libcrypto"],
    "driver/load/": DRIVER,
    "driver/server/": DRIVER,
    "driver/experiment/": [*DRIVER, "driver/load/*", "driver/server/*", "compare/judge/verdict.h",
                           "compare/judge/capacity/capacity.h"],
    "driver/cli/": [*DRIVER, "driver/*", "compare/*"],
    "driver/": DRIVER,
}

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')

# time.h is free for its calendar arithmetic, so its clocks and timers are found by their calls.
CLOCK_CALL = re.compile(
    r"(?<![\w.])(?<!->)(time|clock|clock_(?:gettime|getres|nanosleep|getcpuclockid)|timespec_get"
    r"|gettimeofday|nanosleep|timer_(?:create|settime|gettime))\(")


def folder_of(source: Path) -> str:
    return next(name for name in ALLOWED if source.as_posix().startswith(name))


def header_group(header: str) -> str | None:
    for group, patterns in GROUPS.items():
        if any(fnmatchcase(header, pattern) for pattern in patterns):
            return group
    return None


def include_fault(root: Path, source: Path, header: str) -> str | None:
    """Why `source`, which is relative to `root`, may not include `header`."""
    folder = folder_of(source)
    if ".." in Path(header).parts:
        return f"write {header} from the project's root"
    if (root / header).is_file():
        if any(fnmatchcase(header, pattern) for pattern in [folder + "*", *ALLOWED[folder]]):
            return None
        return f"{folder} may not include {header}"
    group = header_group(header)
    if group and group not in ALLOWED[folder]:
        return f"{folder} may not use {group} ({header})"
    return None


def tree_faults(root: Path) -> Iterator[str]:
    for path in sorted({path for folder in ALLOWED for path in (root / folder).rglob("*.[ch]")}):
        source = path.relative_to(root)
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            include = INCLUDE.match(line)
            if include and (fault := include_fault(root, source, include[1])):
                yield f"{source}:{number}: {fault}"
            call = CLOCK_CALL.search(line)
            if call and "clocks" not in ALLOWED[folder_of(source)]:
                yield f"{source}:{number}: {folder_of(source)} may not use clocks ({call[1]})"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    faults = list(tree_faults(root))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
