"""PostgreSQL addresses mean what they mean to libpq, and none is contacted until the user approves it."""

import shutil
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

from anxdb import AnxdbError
from anxdb.db.addresses import address_of, split_password
from anxdb.study import Study

psycopg = pytest.importorskip("psycopg")


def point_at(study, address):
    replace(study.settings, database=address).write(study.root)


@pytest.fixture
def listener():
    """A server of the test's own, which never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture
def address(listener):
    return f"postgresql://lab@127.0.0.1:{listener.getsockname()[1]}/anxiety"


def assert_never_contacted(listener):
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_a_studys_server_is_not_contacted_until_it_is_approved(study, run, listener, address):
    point_at(study, address)
    refusal = run(study, "status", status=1).stderr
    assert address in refusal
    assert "anxdb approve-server" in refusal
    assert address in run(study, "approve-server", input="n\n", status=1).stdout
    run(study, "approve-server", "--yes")
    run(study, "approve-server", "--revoke")
    assert "not approved" in run(study, "status", status=1).stderr
    assert_never_contacted(listener)


def test_no_option_gets_round_an_approval(study, run, listener, address):
    point_at(study, address)
    run(study, "approve-server", "--yes")
    for option in ("host=localhost", "hostaddr=127.0.0.1", "service=other", "passfile=x", "sslmode=disable"):
        point_at(study, f"{address}?{option}")
        with pytest.raises(AnxdbError, match="not approved"):
            Study(study.root)
    assert_never_contacted(listener)


def test_an_approval_is_one_users_own(study, run, postgres_url, monkeypatch, tmp_path):
    run(study, "move-record", f"{postgres_url}?connect_timeout=5&application_name=a+b%20c")
    monkeypatch.setenv("ANXDB_CONFIG_DIR", str(tmp_path / "colleague"))
    assert "not approved" in run(study, "status", status=1).stderr
    run(study, "approve-server", input="y\n")
    with Study(study.root).read() as db:
        assert db.connection().exec_driver_sql("show application_name").scalar() == "a+b c"


@pytest.mark.parametrize(
    ("database", "message"),
    [
        ("sqlite:///../other/record.sqlite", "not a PostgreSQL address"),
        ("postgresql+pg8000://lab@localhost/a", "not a PostgreSQL address"),
        ("postgresql://lab:hunter2@localhost/a", "holds a password"),
        ("postgresql://lab:hunter2@localhost/a?ssl_mode=require", "option 'ssl_mode'.*nearest are sslmode"),
        ("postgresql://lab:hunter2%zz@localhost/a", "cannot be read"),
        ("postgresql://lab@localhost/a?sslpassword=hunter2", "a secret"),
        (5, "each in quotes"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(study, database, message):
    point_at(study, database)
    with pytest.raises(AnxdbError, match=rf"study\.toml.*{message}") as refusal:
        Study(study.root)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("option", ["sslmode=verify_full", "connect_timeout=soon"])
def test_a_mistyped_value_is_an_error_before_any_contact(study, run, listener, address, option):
    assert option.partition("=")[0] in run(study, "move-record", f"{address}?{option}", status=1).stderr
    assert Study(study.root).settings.database is None
    assert_never_contacted(listener)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_tls_is_checked_as_sslmode_says(study, run, listener, address, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("server", "other"):
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run(["openssl", *request.split(), *files], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    listener.settimeout(10)

    def hears_the_user():
        with listener.accept()[0] as plain, suppress(OSError):
            plain.recv(8)
            plain.sendall(b"S")
            with tls.wrap_socket(plain, server_side=True) as encrypted:
                return b"lab" in encrypted.recv(1000)
        return False

    for options, trusted in {
        "sslmode=require": True,
        f"sslmode=verify-full&sslrootcert={tmp_path}/server.pem": True,
        f"sslmode=verify-full&sslrootcert={tmp_path}/other.pem": False,
    }.items():
        with ThreadPoolExecutor(1) as server:
            heard = server.submit(hears_the_user)
            run(study, "move-record", f"{address}?{options}", status=1)
        assert heard.result() == trusted, options


@pytest.mark.parametrize(
    "typed",
    [
        "postgres://lab%40uni@one:5432,two:5433/a%20b?sslmode=verify-ca&sslrootcert=/my%20certs/a+b.pem",
        "postgresql://%2Fvar%2Frun%2Fpostgresql:5433/anxiety",
        "postgresql://lab@[::1]:5432/anxiety?options=-c%20search_path%3Dlab",
        "postgresql://lab@one/anxiety?host=two&port=soon",
        "postgresql://?service=lab",
    ],
)
def test_an_address_is_stored_as_libpq_read_it(typed):
    stored = address_of(split_password(typed, "It")[0])
    assert psycopg.conninfo.conninfo_to_dict(stored) == psycopg.conninfo.conninfo_to_dict(typed)
