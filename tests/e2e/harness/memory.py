"""The peak memory of a run, for bounds that only growth without end would break."""

import re
import threading
import time
from contextlib import suppress
from pathlib import Path

from harness.program import result_load

MIB = 1024 * 1024


def peak_watch(process, peaks):
    """getrusage() would not do: a child's figure starts at that of the process that forked it."""
    folder = Path(f"/proc/{process.pid}")
    with suppress(OSError, TypeError):
        while True:
            peak = int(re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[1]) * 1024
            peaks.append(peak)
            time.sleep(0.01)


def run_within(abload, limit_mib, *arguments, **expectations):
    """As `abload.run`. A sanitizer's own memory would hide abload's, so it lifts the limit."""
    path = abload.folder / "result.json"
    process = abload.start("run", *arguments, "--json", path)
    peaks = []
    watcher = threading.Thread(target=peak_watch, args=(process, peaks))
    watcher.start()
    outcome = abload.finish(process, **expectations)
    watcher.join()
    outcome.result = result_load(path)
    peak_mib = max(peaks, default=0) / MIB
    print(f"peak memory: {peak_mib:.1f} MiB")
    if not re.search(rb"__[at]san_init", Path(abload.program).read_bytes()):
        assert peak_mib < limit_mib
    return outcome
