"""Free ports that stay free while tests run in parallel."""

import random
import socket

# Below Linux's ephemeral range, so that no outgoing connection takes one in the meantime.
CANDIDATES = range(15000, 32000)

_claims = []


def free_port():
    """A loopback port that this process alone may use for the next hundred or so calls."""
    for port in random.SystemRandom().sample(CANDIDATES, 1000):
        claim = socket.socket(socket.AF_UNIX)
        try:
            # An abstract name is a lock between processes that needs no cleaning up.
            claim.bind(f"\0abload-test-port-{port}")
            with socket.socket() as listener:
                listener.bind(("127.0.0.1", port))
        except OSError:
            claim.close()
            continue
        _claims.append(claim)
        if len(_claims) > 128:
            _claims.pop(0).close()
        return port
    raise RuntimeError("no free port")
