"""Who may use a route. It is settled from the headers alone, before any of the body is read."""

from base64 import b64decode
from dataclasses import dataclass, replace

from fastapi import Depends, Request

from ledger.http.problems import ErrorCode, Refusal
from ledger.http.service import Service
from ledger.http.tokens import Role, Token

DESK_HEADER = "claimledger-desk"


@dataclass(frozen=True)
class Access:
    # With none, no token is needed.
    roles: tuple[Role, ...]
    # The operator may open it to everyone.
    publishable: bool = False
    # It is a page. The token may come as the password of Basic authentication.
    browser: bool = False

    async def __call__(self, request: Request) -> None:
        # A browser sends Basic authentication of its own accord, even for another site's form. So for all but
        # a page it counts only with this header, which a browser lets no other site add.
        desk = (
            DESK_HEADER in request.headers
            and request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
        )
        access = replace(self, browser=True) if desk else self
        request.state.token = _admit(
            request.app.state.service, access, request.headers.get("authorization", "")
        )


# Each is a route's `dependencies`.
EVERYONE = [Depends(Access(()))]
ANY_TOKEN = [Depends(Access(tuple(Role)))]
# A custodian reads no run but through `gather`.
PARTICIPANTS = [Depends(Access((Role.WRITER, Role.REVIEWER, Role.AUDITOR)))]
WRITERS = [Depends(Access((Role.WRITER,)))]
REVIEWERS = [Depends(Access((Role.REVIEWER,)))]
WRITERS_AND_REVIEWERS = [Depends(Access((Role.WRITER, Role.REVIEWER)))]
READERS = [Depends(Access((Role.REVIEWER, Role.AUDITOR)))]
CUSTODIANS = [Depends(Access((Role.CUSTODIAN,)))]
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
            missing = (
                "This needs a reviewer's or an auditor's token. Give it as the password, with any user name."
            )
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
