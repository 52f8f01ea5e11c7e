"""The PostgreSQL addresses that this user trusts with their password.

A study may come from anyone, so the list is kept outside it. An approval is of a whole address, since an
option can send the password elsewhere (hostaddr, service), fetch another (passfile) or bare it (sslmode).
"""

import hashlib
import os
from pathlib import Path

from sqlalchemy import URL

from anxdb.db.addresses import address_of
from anxdb.db.disk import make_folder, replacing
from anxdb.errors import AnxdbError, Command


def approve(url: URL) -> None:
    """Let this user's anxdb connect to the address from now on."""
    path = _approval(url)
    make_folder(path.parent)
    with replacing(path) as draft:
        draft.write_text(f"{address_of(url)}\n", encoding="utf-8")


def revoke(url: URL) -> None:
    """Undo `approve`."""
    _approval(url).unlink(missing_ok=True)


def require_approval(url: URL) -> None:
    """Refuse an address that this user has not approved."""
    if not _approval(url).is_file():
        raise AnxdbError(
            f"This study's record is at {address_of(url)}, which you have not approved, so nothing was "
            "sent there.",
            Command(
                "approve-server", "If you trust it with your password, approve it from the study's folder"
            ),
        )


def _approval(url: URL) -> Path:
    from platformdirs import user_config_path

    folder = os.environ.get("ANXDB_CONFIG_DIR") or user_config_path("anxdb", appauthor=False)
    return Path(folder) / "approved-servers" / hashlib.sha256(address_of(url).encode()).hexdigest()
