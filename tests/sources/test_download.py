"""Every connection here goes to a loopback server that the test itself started."""

import datetime
import gzip
import ssl
import time
import zlib
from hashlib import sha256
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ledger.sources import network
from ledger.sources.capture_bodies import capture_url
from ledger.sources.limits import CaptureLimits
from tests.support.sites import serving


@pytest.fixture
def site():
    with serving() as site:
        yield site


def fetch(url, **limits):
    return capture_url(url, CaptureLimits(allow_private=["127.0.0.1"], **limits))


def test_a_capture_records_where_the_page_came_from(site):
    final = site.page("/b", "<p>Hello</p>", "text/html; charset=utf-8")
    content, captured = fetch(site.page("/a", status=302, location="b"))
    assert (captured.url, captured.final_url, captured.status) == (site.url + "/a", final, 200)
    assert (captured.media_type, captured.sha256) == ("text/html", sha256(b"<p>Hello</p>").hexdigest())
    assert captured.complete and content.blocks[0].text == "Hello" and "lxml" in captured.extractor


def test_loopback_is_refused_unless_allowed(site):
    assert capture_url(site.page("/", "x")).captured.failure == "address_refused"
    assert site.requests == []


def test_a_redirect_is_held_to_the_address_rule(site):
    with serving("127.0.0.2") as other:
        captured = fetch(site.page("/", status=307, location=other.page("/", "x"))).captured
        assert (captured.failure, other.requests) == ("address_refused", [])


def test_a_name_is_looked_up_once_and_judged_by_its_address(site, monkeypatch):
    answers = [["127.0.0.1"], ["127.0.0.1"]]
    monkeypatch.setattr(network, "resolve", lambda host, port: answers.pop())
    site.page("/", "x")
    assert capture_url(f"http://site.test:{site.port}/").captured.failure == "address_refused"
    assert fetch(f"http://site.test:{site.port}/").captured.complete
    assert (answers, site.requests) == ([], ["/"])


def test_a_proxy_in_the_environment_is_not_used(site, monkeypatch):
    with serving() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", "")
        assert fetch(site.page("/", "x")).captured.complete and proxy.requests == []


def test_a_redirect_to_another_scheme_is_refused(site):
    Path("local.txt").write_text("private")
    captured = fetch(site.page("/", status=302, location=Path("local.txt").absolute().as_uri())).captured
    assert (captured.failure, captured.count) == ("bad_url", 0)


def test_redirects_are_limited(site):
    assert (
        fetch(site.page("/", status=302, location="/"), max_redirects=3).captured.failure
        == "too_many_redirects"
    )
    assert len(site.requests) == 4


def test_a_server_that_trickles_its_headers_runs_out_of_time(site):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX: ")
        while True:
            handler.wfile.write(b"x")
            time.sleep(0.02)

    assert fetch(site.route("/", trickle), timeout=0.3).captured.failure == "timeout"


def test_a_server_that_hangs_up_is_unreachable(site):
    assert fetch(site.route("/", lambda handler: None)).captured.failure == "unreachable"


@pytest.mark.parametrize(
    ("status", "failure"), [(404, "error_status"), (503, "error_status"), (401, "login_wall")]
)
def test_an_error_page_is_a_failure_and_not_content(site, status, failure):
    captured = fetch(site.page("/", "<p>Sorry</p>", status=status)).captured
    assert (captured.failure, captured.status, captured.count, captured.complete) == (
        failure,
        status,
        0,
        False,
    )


def test_a_login_wall_is_a_failure_but_an_article_with_a_login_box_is_not(site):
    form = "<form>Name <input type=PASSWORD></form>"
    site.page("/login", "<p>Welcome back</p>")
    assert fetch(site.page("/a", form)).captured.failure == "login_wall"
    assert fetch(site.page("/b", status=302, location="/login")).captured.failure == "login_wall"
    assert fetch(site.page("/c", "<p>Please sign in to continue</p>")).captured.failure == "login_wall"
    assert fetch(site.page("/d", form + "<p>A sentence of the article.</p>" * 60)).captured.complete


@pytest.mark.parametrize(
    ("coding", "data"),
    [
        ("gzip", gzip.compress(b"one ") + gzip.compress(b"two")),
        ("deflate", zlib.compress(b"one two")),
        ("deflate", zlib.compress(b"one two")[2:-4]),
    ],
    ids=["gzip members", "zlib", "bare deflate"],
)
def test_compressed_pages_are_read(site, coding, data):
    content, captured = fetch(site.page("/", data, "text/plain", content_encoding=coding))
    assert captured.complete and content.blocks[0].text == "one two"


def test_the_size_limit_counts_bytes_after_decompression(site):
    url = site.page("/", gzip.compress(b"word " * 1_000_000), "text/plain", content_encoding="gzip")
    captured = fetch(url, max_bytes=20_000).captured
    assert (captured.size, captured.losses, captured.complete) == (20_000, ("size_cap",), False)


def test_a_page_that_stops_early_is_incomplete(site):
    assert fetch(site.page("/a", "some text", content_length=99)).captured.losses == ("cut_short",)
    cut = gzip.compress(b"some text")[:-6]
    assert fetch(site.page("/b", cut, content_encoding="gzip")).captured.losses == ("cut_short",)


def test_what_has_no_text_is_a_failure(site):
    assert fetch(site.page("/a", b"\x89PNG", "image/png")).captured.failure == "unsupported_type"
    assert fetch(site.page("/b", "<script>draw()</script>")).captured.failure == "no_text"


def test_a_certificate_is_checked_against_the_name_asked_for(monkeypatch):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=site.test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    names = x509.SubjectAlternativeName([x509.DNSName("site.test")])
    pem = serialization.Encoding.PEM
    certificate = builder.add_extension(names, False).sign(key, hashes.SHA256()).public_bytes(pem)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    Path("site.pem").write_bytes(certificate + secret)
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    server.load_cert_chain("site.pem")
    client.load_verify_locations(cadata=certificate.decode())
    monkeypatch.setattr(network, "resolve", lambda host, port: ["127.0.0.1"])
    with serving(tls=server) as site:
        site.page("/", "x")
        assert "CERTIFICATE" in fetch(f"https://site.test:{site.port}/").captured.error
        monkeypatch.setattr(network, "_trust", lambda: client)
        assert fetch(f"https://site.test:{site.port}/").captured.complete
        assert fetch(f"https://other.test:{site.port}/").captured.failure == "unreachable"


def test_a_cookie_set_by_a_redirect_is_sent_back_within_that_fetch_alone(site):
    def gate(handler):
        sent.append(handler.headers["Cookie"])
        handler.send_response(200 if sent[-1] else 302)
        for name, value in {"Set-Cookie": "seen=1", "Location": "/", "Content-Length": "2"}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(b"in")

    sent, url = [], site.route("/", gate)
    assert fetch(url).captured.complete and fetch(url).captured.complete
    assert sent == [None, "seen=1", None, "seen=1"]


def test_a_redirect_to_an_address_with_a_password_is_refused(site):
    target = site.page("/b", "x").replace("//", "//me:secret@")
    captured = fetch(site.page("/a", status=302, location=target)).captured
    assert (captured.failure, site.requests) == ("bad_url", ["/a"]) and "secret" not in captured.final_url
