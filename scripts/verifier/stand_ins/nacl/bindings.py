"""PyNaCl has no build for WebAssembly. This is its one function that an audit calls, over libsodium's."""

from libsodium import opens
from nacl.exceptions import CryptoError


def crypto_sign_open(signed: bytes, pk: bytes) -> bytes:
    if opens(signed, pk) is not True:
        raise CryptoError
    return signed[64:]
