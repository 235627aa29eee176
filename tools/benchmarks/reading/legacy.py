"""Reference text for pages set in the 8-bit font DVBW-TT Yogesh, decoded from its character codes.

The table covers the codes of Rajya Sabha debates. A half letter followed by a stem is a full one.
"""

import re

STEM, SIGN_I, REPH = "Ö", "×", "Ô"
HALF_LETTERS = {
    "Œ": "क", "Ü": "ख", "Ý": "ग", "‘": "घ", "“": "च", "•": "ज", "—": "झ", "Þ": "ण", "Ÿ": "त",
    "£": "थ", "¬": "ध", "®": "न", "¯": "प", "°": "फ", "²": "ब", "³": "भ", "´": "म", "μ": "य",
    "»": "ल", "¾": "व", "¿": "श", "Â": "ष", "Ã": "स", "õ": "क्ष", "¡": "त्र", "–": "ज्ञ",
    "Á": "श्र", "¢": "त्त", "Ä": "स्र",
}  # fmt: skip
OTHERS = {
    "Û": "क", "”": "छ", "™": "ट", "š": "ठ", "›": "ड", "œ": "ढ", "¤": "द", "±": "फ", "¸": "र",
    "Æ": "ह", "¥": "दृ", "¨": "द्ध", "ª": "द्य", "¹": "रु", "º": "रू", "†": "अ", "‡": "इ",
    "ˆ": "उ", "‰": "ऊ", "Š": "ऋ", "‹": "ए", "ß": "ी", "à": "ीं", "ã": "ु", "æ": "ू", "é": "ृ",
    "ê": "े", "ë": "ें", "ì": f"े{REPH}", "î": "ै", "ï": "ैं", "ò": "ॅ", "Ó": "ं", "Ñ": "ँ",
    "Ë": "्", "Ì": "़", "Í": "़", "Î": "्र", "Ï": "्र", "Ò": "्र", "…": "।",
    "ú": "", "û": "", "ü": "", "þ": "",
}  # fmt: skip
CODES = str.maketrans({code: f"{text}्" for code, text in HALF_LETTERS.items()} | OTHERS)
CLUSTER = "(?:[क-ह]़?्)*[क-ह]़?"
REWRITES = [
    ("\u094d\u093c", "\u093c\u094d"),
    (f"्{STEM}", ""),
    (STEM, "ा"),
    (f"इ{REPH}", "ई"),
    ("ाे", "ो"),
    ("ाै", "ौ"),
    ("ाॅ", "ॉ"),
    ("अा", "आ"),
    ("अो", "ओ"),
    ("अौ", "औ"),
    ("अॉ", "ऑ"),
    ("एे", "ऐ"),
    (f"{SIGN_I}({CLUSTER})", r"\1ि"),
    (f"({CLUSTER}[ा-ौ]?ं?){REPH}", r"र्\1"),
]


def decode(text: str) -> str:
    text = text.translate(CODES)
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text)
    return text
