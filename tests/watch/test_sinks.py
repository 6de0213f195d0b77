"""Delivery, to servers that the tests start on loopback."""

import email
import email.policy
import json
import shutil
import signal
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from differ.config.daemon import NotifySink
from differ.report.options import ReportOptions
from differ.store.outbox import QueuedReport
from differ.watch.sinks import AppriseSink
from tests.support.doxygen import build

DIRECT = {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            (web.refused if web.is_down else web.taken).append(body)
            self.send_response(503 if web.is_down else 200)
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as web:
        web.taken, web.refused, web.is_down = [], [], False
        threading.Thread(target=web.serve_forever, daemon=True).start()
        yield web
        web.shutdown()


def publish_two(watcher, builds, tmp_path):
    for number in (1, 2):
        shutil.copytree(builds(number), tmp_path / "docs", dirs_exist_ok=True)
        watcher.stored(number)


def command_sink(name, program, more=""):
    command = json.dumps([sys.executable, "-c", *program])
    return f'[[sink]]\nkind = "command"\nname = "{name}"\ncommand = {command}\n{more}\n'


APPEND = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read())"


def test_a_dead_sink_blocks_nothing_and_gets_its_report_after_a_restart(
    watch, builds, server, tmp_path
):
    server.is_down = True
    config = '[[sink]]\nkind = "notify"\nurl_env = "HOOK"\n'
    config += '[[sink]]\nkind = "files"\nformats = ["markdown", "json"]\n'
    config += command_sink(
        "hangs", ["import time; time.sleep(60)"], "timeout = 1.5"
    ) + command_sink("takes", [APPEND, "$x; y"])
    env = {"HOOK": f"json://user:s3cret@127.0.0.1:{server.server_port}/s3cret", **DIRECT}
    watcher = watch("docs", "--verbose", config=config, env=env)
    publish_two(watcher, builds, tmp_path)
    watcher.until(lambda: len(server.refused) >= 2 and "more than 1.5 seconds" in watcher.log)
    (report,) = watcher.reports
    assert json.loads((tmp_path / "$x; y").read_text()) == report
    assert json.loads(next((tmp_path / "reports").glob("*.json")).read_text()) == report
    status = watcher.status(code=1)
    assert status["deliveries_waiting"] == 2
    watcher.stop(signal.SIGKILL)
    server.is_down = False
    (tmp_path / "differ.toml").write_text(config.replace("time.sleep(60)", "pass"))
    watcher.start().until(lambda: server.taken)
    assert server.taken == server.refused[:1]
    assert report["id"] in server.taken[0]["message"] and "+ <v2>" in server.taken[0]["message"]
    stored = b"".join(file.read_bytes() for file in (tmp_path / "snapshots").glob("d*[be]"))
    assert "s3cret" not in watcher.log + json.dumps(status) and b"s3cret" not in stored


def test_a_sink_can_be_limited_to_changes_or_violations(differ, tmp_path):
    sinks = "".join(
        command_sink(on, [APPEND, on], f'on = "{on}"') for on in ("all", "changes", "violations")
    )
    (tmp_path / "differ.toml").write_text(f"[watch]\nsettle = 0\n{sinks}")
    for text, options in [
        ("a.h: <map>", {}),
        ("a.h: <set>", {}),
        ("a.h: <set> a.h", {}),
        ("a.h: <set> a.h", {"GENERATE_XML": "YES"}),
    ]:
        differ("watch", build(tmp_path, text, **options), "--once")
    assert [
        len((tmp_path / on).read_text().splitlines()) for on in ("all", "changes", "violations")
    ] == [3, 2, 1]


def test_mail(watch, builds, tmp_path):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):  # noqa: N802 - aiosmtpd's name
            self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    smtp = Controller(inbox := Inbox(), hostname="127.0.0.1", port=port)
    smtp.start()
    try:
        env = {"MAIL": f"mailto://127.0.0.1:{port}?from=differ@example.org&to=team@example.org"}
        watcher = watch("docs", config='[[sink]]\nkind = "notify"\nurl_env = "MAIL"', env=env)
        publish_two(watcher, builds, tmp_path)
        watcher.until(lambda: inbox)
    finally:
        smtp.stop()
    assert "MAY BREAK" in inbox[0]["Subject"]
    body = inbox[0].get_body()
    assert ("&lt;v2&gt;" if body.get_content_subtype() == "html" else "<v2>") in body.get_content()


def test_an_external_arrives_in_slack_as_text(server, monkeypatch):
    from apprise.plugins.slack import NotifySlack

    monkeypatch.setattr(NotifySlack, "webhook_url", f"http://127.0.0.1:{server.server_port}")
    for name, value in (
        DIRECT | {"SLACK": "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"}
    ).items():
        monkeypatch.setenv(name, value)
    sink = AppriseSink(NotifySink(url_env="SLACK"), ReportOptions())
    sink.deliver(
        QueuedReport("id", "1.0 -> 1.1", "1.1", 1, {"text": "+ <vector>\n" + "more\n" * 2000})
    )
    sent = json.dumps(server.taken)
    assert "&lt;vector&gt;" in sent and "<vector>" not in sent and "more lines" in sent


@pytest.mark.parametrize(
    ("value", "cause"), [("", "is not set"), ("s3cret://x", "does not hold a URL")]
)
def test_a_missing_or_bad_secret_is_refused_at_the_start(differ, tmp_path, value, cause):
    (tmp_path / "differ.toml").write_text('[[sink]]\nkind = "notify"\nurl_env = "HOOK"')
    error = differ("watch", ".", env={"HOOK": value}, code=2).stderr
    assert cause in error and "s3cret" not in error
