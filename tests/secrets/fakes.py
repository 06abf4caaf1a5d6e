"""Keys that are built at run time and belong to nobody."""

import hmac
import random
import string

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from mnemonic import Mnemonic

ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
HARD = 1 << 31
DEVELOPMENT_PHRASE = "test " * 11 + "junk"


def drawn(length, letters=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(seed).choices(letters, k=length))


def key(seed=0):
    return random.Random(seed).randbytes(32).hex()


def phrase(words=12, seed=0):
    return Mnemonic("english").to_mnemonic(random.Random(seed).randbytes(words * 4 // 3))


def development_key(index):
    """Derived as Anvil and Hardhat do, along m/44'/60'/0'/0/index."""
    node = hmac.digest(b"Bitcoin seed", Mnemonic.to_seed(DEVELOPMENT_PHRASE), "sha512")
    secret = int.from_bytes(node[:32])
    for step in (44 | HARD, 60 | HARD, HARD, 0, index):
        public = ec.derive_private_key(secret, ec.SECP256K1()).public_key()
        data = secret.to_bytes(33) if step & HARD else public.public_bytes(Encoding.X962, PublicFormat.CompressedPoint)
        node = hmac.digest(node[32:], data + step.to_bytes(4), "sha512")
        secret = (secret + int.from_bytes(node[:32])) % ORDER
    return f"{secret:064x}"


KEY = key()
GITHUB = "ghp_" + drawn(36)
AWS = "AKIA" + drawn(16, string.ascii_uppercase + "234567")
RPC = drawn(32)
