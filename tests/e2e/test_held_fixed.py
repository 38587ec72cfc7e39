"""Two runs are comparable only if every setting that shapes the load was the same."""

import pytest

from harness.program import INVALID

STAGE = {"duration": "10ms", "rate": 200}


@pytest.mark.parametrize("first, second", [
    ({"load": {"timeout": "9s"}}, {"load": {"timeout": "8s"}}),
    ({"load": {"rate": 100}}, {"load": {"rate": 100, "arrivals": "poisson"}}),
    ({"load": {"stages": [STAGE]}},
     {"load": {"stages": [{"duration": "10ms", "from": 0, "to": 400}]}}),
    ({"load": {"requests_per_connection": 5}}, {}),
    ({"tls": {"resume": True}}, {}),
    ({"tls": {"version": "1.2"}}, {}),
    ({"requests": [{"path": "/a", "weight": 2}, {"path": "/b"}]},
     {"requests": [{"path": "/a"}, {"path": "/b"}]}),
    ({"requests": [{"body": "one"}]}, {"requests": [{"body": "two"}]}),
    ({"requests": [{"expect": {"body": "one"}}]}, {"requests": [{"expect": {"body": "two"}}]}),
], ids=["timeout", "arrivals", "stages", "reuse", "resume", "version", "weight", "body", "expect"])
def test_a_setting_changes_the_fingerprint(abload, first, second):
    def fingerprint(keys):
        target = {"start": "exit 1", "url": "https://127.0.0.1:${PORT}/"}
        outcome = abload.run(abload.scenario(target=target, **keys), status=INVALID)
        return outcome.case["fingerprint"]

    assert fingerprint(first) == fingerprint(first) != fingerprint(second)
