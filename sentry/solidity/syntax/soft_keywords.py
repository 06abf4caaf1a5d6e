"""Words that Solidity reserves in one position only, and the grammar almost everywhere."""

from sentry.solidity.syntax.tokens import Tokens, is_name


def with_plain_names(data: bytes) -> bytes:
    """For the grammar alone: where such a word is a name, another name of the same length stands in for it."""
    tokens = Tokens(data.decode("latin-1"))
    tokens.load(0, len(data))
    words, plain = [*tokens.words, "", ""], bytearray(data)
    for at, word in enumerate(words):
        if word in ("transient", "error") and not _is_keyword(word, words[at - 1], *words[at + 1 : at + 3]):
            plain[tokens.starts[at]] = ord("_")
    return bytes(plain)


def _is_keyword(word: str, before: str, after: str, then: str) -> bool:
    if word == "error":
        return is_name(after) and then == "("
    return is_name(after) and before not in ("", ";", "{", "}", "(", ",")
