"""The encryption key: where it lives, and what is done with it."""

import hashlib
import hmac
import os
import secrets
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from platformdirs import user_config_path

from storage.errors import StorageError
from storage.settings import StorageSettings

_NONCE = 12


class Cipher:
    def __init__(self, key: str) -> None:
        # storage.key may be a typed phrase. The salt is fixed so that keyed ids outlive a database.
        material = hashlib.scrypt(key.strip().encode(), salt=b"myna", n=2**14, r=8, p=1, dklen=64)
        self._box, self._id_key = AESGCM(material[:32]), material[32:]
        self.check = self.keyed("key check")

    def seal(self, text: str) -> bytes:
        nonce = os.urandom(_NONCE)
        return nonce + self._box.encrypt(nonce, text.encode(errors="replace"), None)

    def unseal(self, sealed: bytes) -> str:
        return self._box.decrypt(sealed[:_NONCE], sealed[_NONCE:], None).decode()

    def secret(self, purpose: str) -> str:
        return hmac.digest(self._id_key, f"secret for {purpose}".encode(), "sha256")[:16].hex()

    def keyed(self, *parts: str) -> int:
        """A stable number for a person, chat or sentence that tells nothing without the key."""
        digest = hmac.digest(self._id_key, "\0".join(parts).encode(errors="replace"), "sha256")
        return int.from_bytes(digest[:8], signed=True)


def key_path(settings: StorageSettings) -> Path:
    # Not "myna": on macOS and Windows that is also the default home folder.
    default = user_config_path("myna-key", appauthor=False) / "key"
    return (settings.key_file or default).expanduser()


def key_location(settings: StorageSettings) -> str:
    return "the setting storage.key" if settings.key else f"the file {key_path(settings)}"


def load_cipher(settings: StorageSettings, home: Path, check: int | None) -> Cipher:
    """The cipher for a database whose key check is given, or for a new one if that is None."""
    cipher = Cipher(
        settings.key.get_secret_value() if settings.key else _read(settings, home, check)
    )
    if check is not None and cipher.check != check:
        raise StorageError(
            f"The key in {key_location(settings)} is not the one that this data was encrypted "
            "with. Put the original key there."
        )
    return cipher


def _read(settings: StorageSettings, home: Path, check: int | None) -> str:
    path = key_path(settings)
    if path.resolve().is_relative_to(home.resolve()):
        raise StorageError(
            f"The key file {path} is inside the home folder. Set storage.key_file to one outside."
        )
    if not path.exists():
        if check is not None:
            raise StorageError(
                f"This data is encrypted, and the key file {path} is missing. "
                "Put it back, or set storage.key to its content."
            )
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secrets.token_urlsafe(32) + "\n")
            file.flush()
            os.fsync(file.fileno())
    if not (key := path.read_text("utf-8-sig", "replace").strip()):
        raise StorageError(f"The key file {path} is empty. Put the key back in it.")
    return key
