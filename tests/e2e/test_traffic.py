"""Templates, data files and lists of URLs, held to the server's own log."""

import json
from urllib.parse import quote

from harness.transports import each_cleartext


def received(server, *fields):
    return sorted(tuple(entry[field] for field in fields) for entry in server.access_log())


@each_cleartext
def test_every_request_has_its_own_values(abload, nginx, transport, tmp_path):
    server = nginx(transport)
    names = ["Zoë", 'a "b" \\ c', "x/y?z&\r\n"]
    (tmp_path / "users.csv").write_text(
        'Users\r\n\r\nid;name\r\n0;Zoë\r\n1;"a ""b"" \\ c"\r\n2;"x/y?z&\r\n"\r\n', "utf-16")
    abload.run(*server.target("/upload?n=${seq}&u=${data:name}"), "-n", 120, "-c", 4, "-t", 2,
               "--data", "users.csv", "-H", "X-Test: ${data:id} $${seq}",
               "--body", '{"n": ${seq}, "u": "${data:name}"}')
    log = server.access_log()
    assert sorted(json.loads(entry["body"])["n"] for entry in log) == list(range(120))
    for entry in log:
        body = json.loads(entry["body"])
        row = body["n"] % 3
        assert body["u"] == names[row]
        assert entry["uri"] == f"/upload?n={body['n']}&u={quote(names[row], safe='')}"
        assert entry["x_test"] == f"{row} ${{seq}}"
        assert int(entry["content_length"]) == len(entry["body"].encode())


def test_a_seed_gives_the_same_requests_on_any_threads(abload, nginx):
    logs = []
    for seed, threads in ((1, 1), (1, 2), (2, 1)):
        server = nginx()
        abload.run(*server.target("/?n=${seq}&r=${random:1-999}&u=${uuid}"), "-n", 40, "-c", 2,
                   "-t", threads, "--seed", seed)
        logs.append(received(server, "uri"))
    assert logs[0] == logs[1]
    assert not set(logs[0]) & set(logs[2])


def test_arms_get_one_sequence_that_never_repeats(abload, nginx):
    servers = nginx(), nginx()
    abload.compare(*(server.url("/?n=${seq}&r=${random:1-999}") for server in servers), "-c", 2,
                   "-R", 200, "-n", 10, "--warmup", "20ms", "--rounds", 3, "--slice", "off",
                   status=None)
    logs = [{int(uri[4:].split("&")[0]): uri for (uri,) in received(server, "uri")}
            for server in servers]
    assert [len(log) for log in logs] == [len(server.access_log()) for server in servers]
    for first in (0, 4 * 10**10, 8 * 10**10):
        for seq in range(first, first + 10):
            assert logs[0][seq] == logs[1][seq]


def test_a_list_gives_the_target_and_the_paths(abload, nginx, tmp_path):
    server = nginx()
    (tmp_path / "urls.txt").write_text(f"# pages\n{server.url('/?a')}\n\n/?b c  # second\n")
    abload.run("--urls", "urls.txt", "-n", 6, "-c", 2)
    assert received(server, "uri") == 3 * [("/?a",)] + 3 * [("/?b%20c",)]


def test_whole_paths_from_a_file_with_no_header(abload, nginx, tmp_path):
    server = nginx()
    (tmp_path / "pages.csv").write_text("1,/?a=b/c&d=%2F\n2,/?e f\n")
    abload.run(server.url("/${raw:2}"), "-H", "X-Test: ${data:1}", "--data", "pages.csv", "-n", 4,
               "-c", 2)
    assert received(server, "x_test", "uri") == (2 * [("1", "/?a=b/c&d=%2F")] +
                                                 2 * [("2", "/?e%20f")])


def test_a_row_of_units_is_named_even_when_quiet(abload, nginx, tmp_path):
    (tmp_path / "items.csv").write_text("id,name,size,price,note\n,,,$,\n1,a,2,3,\n")
    outcome = abload.run(nginx().url("/?${data:id}"), "--data", "items.csv", "-n", 2, "-c", 1, "-q")
    assert 'items.csv: warning: column "id" is empty on line 2;' in outcome.stderr
