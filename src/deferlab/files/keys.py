"""The forms in which users' names and labels are compared."""

import re
import unicodedata
from collections.abc import Callable, Collection
from typing import Any

from deferlab.files import numerals

Key = Callable[[Any], str]

DASHES = ("-", "\N{EN DASH}", "\N{EM DASH}", "\N{MINUS SIGN}")
# How text begins that a spreadsheet would run as a formula. A list puts an apostrophe
# before it, which is no part of the text.
LIKE_A_FORMULA = r"\s*(?:[=@]|[-+]\s*\S)"
WITH_APOSTROPHE = rf"^'+({LIKE_A_FORMULA})"


def folded(text: object) -> str:
    """Give text without its case, stray spaces or differences of Unicode form."""
    plain = " ".join(unicodedata.normalize("NFC", str(text)).casefold().split())
    if plain.startswith("'"):
        return re.sub(WITH_APOSTROPHE, r"\1", plain).strip()
    return plain


def label_key(label: Any) -> str:
    """Give a label as it is compared, so that `Yes` is `yes` and `1.0` is `1`."""
    text = folded(numerals.as_text(label))
    return "-" if text in DASHES else numerals.canonical(text)


def code_key(label: Any) -> str:
    """Give a code as it is compared, so that `1.10` is not `1.1`."""
    text = folded(numerals.as_text(label))
    if numerals.is_plain_number(text):
        return text.replace(",", ".").removesuffix(".0")
    return label_key(text)


def key_among(labels: Collection[Any]) -> Key:
    """Choose `label_key` for some IDs or codes, unless it would merge dotted ones."""
    keys = set(map(label_key, labels))
    is_dotted = any("." in key and numerals.is_plain_number(key) for key in keys)
    if is_dotted and len(set(map(code_key, labels))) > len(keys):
        return code_key
    return label_key
