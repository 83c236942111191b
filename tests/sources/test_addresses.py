"""The address rule, as a pure function. Nothing here opens a socket."""

from ipaddress import ip_network

import pytest

from ledger import InputError
from ledger.sources.addresses import may_connect, url_problem, without_credentials
from ledger.sources.limits import CaptureLimits

NOT_PUBLIC = """127.0.0.1 127.255.0.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.7.7
    100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::9
    fec0::1 ff02::1
    ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 localhost"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused(address):
    assert not may_connect(address)


@pytest.mark.parametrize(
    "address", ["11.0.0.1", "172.32.0.1", "2600::1", "::ffff:11.0.0.1", "64:ff9b::b00:1"]
)
def test_a_public_address_is_allowed(address):
    assert may_connect(address)


def test_allowing_one_network_allows_no_other():
    allowed = [ip_network("10.2.0.0/16")]
    assert may_connect("10.2.3.4", allowed) and may_connect("::ffff:10.2.3.4", allowed)
    assert not may_connect("10.3.0.1", allowed) and not may_connect("::1", allowed)


@pytest.mark.parametrize(
    "url",
    [
        "file:///a",
        "ftp://a.test/",
        "a.test",
        "http://",
        "http://a.test:x/",
        "http://u:p@a.test/",
        "http://a\n",
    ],
)
def test_only_plain_http_and_https_urls_are_fetched(url):
    assert url_problem(url)
    assert url_problem("https://a.test/x@y?z=1") is None


def test_a_password_in_a_url_is_never_repeated():
    assert without_credentials("http://ann:se@cret@a.test/x@y") == "http://***@a.test/x@y"
    assert without_credentials("http://a.test/go//x@y") == "http://a.test/go//x@y"


def test_the_environment_allows_networks_unless_the_caller_decides(monkeypatch):
    assert CaptureLimits().allowed_networks() == ()
    monkeypatch.setenv("CLAIMLEDGER_ALLOW_PRIVATE", "10.2.0.0/16, ::1")
    assert CaptureLimits().allowed_networks() == (ip_network("10.2.0.0/16"), ip_network("::1"))
    assert CaptureLimits(allow_private=False).allowed_networks() == ()
    monkeypatch.setenv("CLAIMLEDGER_ALLOW_PRIVATE", "please")
    with pytest.raises(InputError, match="CLAIMLEDGER_ALLOW_PRIVATE"):
        CaptureLimits()
