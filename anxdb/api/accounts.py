"""Managing the console's staff accounts."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from anxdb.api.queries import Queries

if TYPE_CHECKING:
    pass


class Accounts(Queries):
    """The methods of `Study` that manage the console's staff accounts."""

    def account_add(self, name: str, password: str) -> str:
        """Add an account with that `name` and `password`, and return its name as it is stored.

        Examples
        --------
        >>> study.account_add("ra1", "a long password")
        """
        from anxdb.admin.accounts import add_account

        with self.write() as db:
            return add_account(db, name, password).name

    def account_list(self) -> dict[str, datetime]:
        """Say when each account was made, by its name.

        Examples
        --------
        >>> study.account_list()
        """
        from anxdb.admin.accounts import list_accounts

        with self.read() as db:
            return list_accounts(db)

    def account_passwd(self, name: str, password: str) -> None:
        """Give the account of that `name` a new `password`, and sign it out everywhere.

        Examples
        --------
        >>> study.account_passwd("ra1", "another long password")
        """
        from anxdb.admin.accounts import find_account, set_password

        with self.write() as db:
            set_password(db, find_account(db, name), password)

    def account_remove(self, name: str) -> None:
        """Remove the account of that `name`, and sign it out. The name stays in the audit trail.

        Examples
        --------
        >>> study.account_remove("ra1")
        """
        from anxdb.admin.accounts import find_account

        with self.write() as db:
            db.delete(find_account(db, name))
