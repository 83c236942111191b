"""`token make`, `token list` and `token revoke`."""

from typing import Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, ledger_path
from ledger.cli.output import print_json, print_json_list, print_table, say, warn
from ledger.http.tokens import Role, Tokens

app = typer.Typer(help="Make, list and revoke tokens for `serve`.")


@app.command()
def make(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The agent or the person that will hold it.")],
    role: Annotated[
        Role,
        typer.Option(help="A writer records, a reviewer decides, an auditor reads, and a custodian erases."),
    ],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a token and print it. Only its hash is kept, so it cannot be shown again."""
    token, secret = Tokens(ledger_path(ledger)).make(name, role)
    if as_json:
        print_json({"token": secret} | token.__json__())
    else:
        warn(f"Made token {token.id} for {token.name}, as {token.role}. It cannot be shown again.")
        say(secret)


@app.command("list")
def list_tokens(ledger: LedgerOption = None, as_json: JsonOption = False) -> None:
    """List the tokens, with those that were revoked."""
    tokens = Tokens(ledger_path(ledger)).all()
    if as_json:
        print_json_list(tokens)
    else:
        rows = ((t.id, t.name, t.role, _brief(t.made), _brief(t.revoked)) for t in tokens)
        print_table(("ID", "NAME", "ROLE", "MADE", "REVOKED"), rows)


@app.command()
def revoke(
    token: Annotated[str, typer.Argument(metavar="ID|NAME", help="One token, or all of a name.")],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Revoke a token. A running server refuses it from its next request."""
    revoked = Tokens(ledger_path(ledger)).revoke(token)
    if as_json:
        print_json_list(revoked)
    else:
        say("\n".join(f"Token {each.id} of {each.name} is revoked." for each in revoked))


def _brief(time: str | None) -> str:
    return f"{time[:19]}Z" if time else ""
