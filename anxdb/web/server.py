"""Serving the console: on this computer alone, or further afield over TLS."""

import ipaddress
import ssl
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from cheroot.ssl.builtin import BuiltinSSLAdapter
from cheroot.wsgi import Server

from anxdb.errors import AnxdbError, Option
from anxdb.paths import PathLike
from anxdb.study import Study
from anxdb.web.analysis import warm_up
from anxdb.web.app import create_app

MAX_HEADER_BYTES = 64_000
THREADS = 16


@dataclass(frozen=True)
class Address:
    """Where to listen, and the names by which other devices may ask for the console."""

    host: str = "127.0.0.1"
    port: int = 0
    names: tuple[str, ...] = ()
    certificate: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        if self.key and not self.certificate:
            raise AnxdbError("A private key needs its certificate.", Option("cert", verb="add"))
        if not self.certificate and (self.names or not _is_loopback(self.host)):
            raise AnxdbError(
                "Beyond this computer the console is served only over TLS.",
                Option("cert", verb="add", also=("key",)),
                Option("host", verb="or leave out", also=("name",)),
            )
        if self.host in ("", "0.0.0.0", "::") and not self.names:
            raise AnxdbError(
                "Tablets need a name or address by which to reach this computer.",
                Option("name", verb="give it with"),
            )

    @property
    def public_names(self) -> tuple[str, ...]:
        """The names that another device can use, of which there are none on loopback."""
        return self.names or (() if _is_loopback(self.host) else (self.host,))

    def url(self, port: int) -> str:
        name = next(iter(self.names), self.host)
        return f"{'https' if self.certificate else 'http'}://{f'[{name}]' if ':' in name else name}:{port}"


@dataclass(frozen=True)
class Console:
    """A console that is listening, and answers once `server.serve()` is called."""

    server: Server
    url: str
    setup_url: str | None


@contextmanager
def listening(study: Study, address: Address) -> Iterator[Console]:
    """Take the port, and give it back afterwards."""
    app = create_app(study, names=(address.host, *address.names), tls=address.certificate is not None)
    server = Server((address.host, address.port), app, THREADS, "anxdb", request_queue_size=64)
    server.max_request_header_size = MAX_HEADER_BYTES
    if address.certificate:
        server.ssl_adapter = _tls(address.certificate, address.key)
    try:
        server.prepare()
    except OSError as error:
        raise AnxdbError(
            f"Cannot listen on {address.host}, port {address.port}: {error}.",
            Option("port", verb="choose another"),
            Option("host", verb="or change"),
        ) from None
    try:
        url, token = address.url(int(server.bind_addr[1])), app.config["SETUP_TOKEN"]
        app.config["PUBLIC_URL"] = url if address.public_names else None
        Thread(target=warm_up, daemon=True).start()
        yield Console(server, url, token and f"{url}/setup/{token}")
    finally:
        server.stop()


def _tls(certificate: Path, key: Path | None) -> BuiltinSSLAdapter:
    try:
        return BuiltinSSLAdapter(str(certificate), str(key or certificate))
    except ssl.SSLError:
        raise AnxdbError(
            f"{certificate} and {key or 'the key in it'} are not a certificate and its private key.",
            Option("cert", verb="give both in PEM format, with", also=("key",)),
        ) from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def serve(
    study: Study,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    name: Sequence[str] = (),
    cert: PathLike | None = None,
    key: PathLike | None = None,
    announce: Callable[[str], object] = print,
) -> None:
    """Run the lab console until it is interrupted.

    Parameters
    ----------
    study : the study to serve.
    port, host : where to listen. Port 0 is any free one.
    name : the names or addresses by which tablets reach this computer.
    cert, key : a TLS certificate, needed for any host beyond this computer, and its key if that is apart.
    announce : is told the console's address and, while there is no account, the link that makes the first.

    Examples
    --------
    >>> anxdb.serve(study, port=8080)
    """
    address = Address(host, port, tuple(name), Path(cert) if cert else None, Path(key) if key else None)
    with listening(study, address) as console:
        announce(f"The console is at {console.url}")
        if console.setup_url:
            announce(f"Make the first account with this link, which works once: {console.setup_url}")
        console.server.serve()
