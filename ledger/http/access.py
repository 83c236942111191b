"""Who may use a route. It is settled from the headers alone, before any of the body is read."""

from base64 import b64decode
from dataclasses import dataclass

from fastapi import Depends, Request

from ledger.http.problems import ErrorCode, Refusal
from ledger.http.service import Service
from ledger.http.tokens import Role, Token


@dataclass(frozen=True)
class Access:
    # With none, no token is needed.
    roles: tuple[Role, ...]
    # The operator may open it to everyone.
    publishable: bool = False
    # The token may come as the password of Basic authentication. A browser sends that of its own accord, so
    # it is never taken for a write.
    browser: bool = False

    async def __call__(self, request: Request) -> None:
        request.state.token = _admit(
            request.app.state.service, self, request.headers.get("authorization", "")
        )


# Each is a route's `dependencies`.
EVERYONE = [Depends(Access(()))]
ANY_TOKEN = [Depends(Access(tuple(Role)))]
WRITERS = [Depends(Access((Role.WRITER,)))]
REVIEWERS = [Depends(Access((Role.REVIEWER,)))]
WRITERS_AND_REVIEWERS = [Depends(Access((Role.WRITER, Role.REVIEWER)))]
READERS = [Depends(Access((Role.REVIEWER, Role.AUDITOR)))]
BROWSERS = [Depends(Access((Role.REVIEWER, Role.AUDITOR), browser=True))]
MONITORS = [Depends(Access(tuple(Role), publishable=True))]


def _admit(service: Service, access: Access, authorization: str) -> Token | None:
    """The caller's token, or None where none is needed."""
    if not access.roles or (access.publishable and service.settings.public_tiles):
        return None
    secret = _secret(authorization, access.browser)
    token = service.tokens.holder(secret) if secret else None
    challenge = {"WWW-Authenticate": f'{"Basic" if access.browser else "Bearer"} realm="claimledger"'}
    if token is None:
        missing = 'This needs a token. Send "Authorization: Bearer TOKEN".'
        if access.browser:
            missing = "This needs an auditor's token. Give it as the password, with any user name."
        raise Refusal(
            ErrorCode.UNAUTHORIZED, "The token is unknown or revoked." if secret else missing, challenge
        )
    if token.role not in access.roles:
        needed = " or ".join(access.roles)
        raise Refusal(ErrorCode.FORBIDDEN, f"This needs the role {needed}, and the token has {token.role}.")
    return token


def _secret(authorization: str, browser: bool) -> str:
    scheme, _, credentials = authorization.strip().partition(" ")
    if scheme.lower() == "basic" and browser:
        try:
            return b64decode(credentials).decode().rpartition(":")[2].strip()
        except ValueError:
            return ""
    return credentials.strip() if scheme.lower() == "bearer" else ""
