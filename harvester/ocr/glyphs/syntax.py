"""Splits a content stream into operators, and leaves operands as bytes until they are needed.

A general PDF lexer makes an object of every number, which alone takes longer than decoding a page.
"""

import re
from functools import lru_cache

from playa.parser import Lexer

# Groups repeat as `(?>(?:…)*)`, since `(?:…)*+` matches wrongly before Python 3.11.5.
_LITERAL = rb"\((?>(?:[^\\()]++|\\.|\((?>(?:[^\\()]++|\\.)*)\))*)\)"
_HEX = rb"<[0-9A-Fa-f\s]*+>"
_NAME = rb"/[^\s\x00/\[\]<>(){}%]*+"
_OPERAND = rb"[-+.0-9\s\x00\[\]]++|%s|%s|<<|>>|%s|true|false|null" % (_NAME, _HEX, _LITERAL)
_OPERANDS = rb"(?>(?:%s)*)" % _OPERAND
_OPERATOR = rb"""BI\s.*?(?:\sEI(?=\s)|\Z)|[A-Za-z][A-Za-z*]*+|['"]|%[^\r\n]*+|.*"""

instructions = re.compile(rb"(%s)(%s)" % (_OPERANDS, _OPERATOR), re.DOTALL).findall
"""Pairs of operands and operator. An inline image, a comment, and all that follows a fault of
syntax each come whole as one operator; the last pair has none."""

pieces = re.compile(rb"(%s|%s|(?=[-+.0-9]))\s*+([-+.0-9]*+)" % (_HEX, _LITERAL), re.DOTALL).findall
"""The strings that an operator shows, each with the adjustment after it. Either may be empty."""

_NAMES = re.compile(_NAME)


@lru_cache(maxsize=4096)
def names(operands: bytes) -> tuple[str, ...]:
    return tuple(next(Lexer(name))[1].name for name in _NAMES.findall(operands))


def string_bytes(token: bytes) -> bytes:
    if token.startswith(b"<"):
        digits = b"".join(token[1:-1].split())
        return bytes.fromhex((digits + b"0" * (len(digits) % 2)).decode())
    if b"\\" not in token:
        return token[1:-1]
    _, data = next(Lexer(token))
    assert isinstance(data, bytes)
    return data
