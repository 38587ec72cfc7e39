"""Reads reports as a person would, so that tests of their content survive a change of layout."""

import base64
import html
import re
import zlib
from collections import Counter
from dataclasses import dataclass

# Each printed unit, as a unit of the result file and a factor.
UNITS = {
    "/s": ("1/s", 1), "k/s": ("1/s", 1e3), "M/s": ("1/s", 1e6),
    "ns": ("us", 1e-3), "us": ("us", 1), "ms": ("us", 1e3), "s": ("us", 1e6),
    "B": ("bytes", 1), "kB": ("bytes", 1e3), "MB": ("bytes", 1e6), "GB": ("bytes", 1e9),
    "%": ("fraction", 0.01), "pp": ("fraction", 0.01)}
FIGURE = re.compile(rf"(?<![\w.])([-+]?\d[\d,]*(?:\.(\d+))?) ?({'|'.join(UNITS)})(?![\w/])")


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    last_digit: float

    def shows(self, value, unit):
        return unit == self.unit and abs(value - self.value) <= 0.51 * self.last_digit


def figures(text):
    """Every number with a unit, in order."""
    found = []
    for number, decimals, printed in FIGURE.findall(text):
        unit, factor = UNITS[printed]
        found.append(Figure(float(number.replace(",", "")) * factor, unit,
                            factor / 10 ** len(decimals)))
    return found


def shows_in_order(found, wanted):
    """Whether the figures include each (value, unit) of `wanted`, in that order."""
    rest = iter(found)
    return all(any(figure.shows(*each) for figure in rest) for each in wanted)


def shows_after(text, label, wanted):
    """Whether `wanted` closely follows one of the places where the label stands."""
    return any(shows_in_order(figures(text[place.end():])[:len(wanted) + 1], wanted)
               for place in re.finditer(re.escape(label), text))


def one_line(text):
    return " ".join(text.split())


def visible_text(markup, kind):
    """The words of a text, Markdown or HTML report, on one line and without its drawings."""
    if kind == "markdown":
        markup = html.unescape(re.sub(r"\\(.)|\*\*|[`\u200b]", r"\1", markup))
    if kind == "html":
        markup = re.sub(r"<(style|svg)\b.*?</\1>", " ", markup, flags=re.S)
        markup = html.unescape(re.sub(r"<[^>]*>", " ", markup))
    return one_line(markup)


def histogram_decode(encoded):
    """HdrHistogram's compressed V2 encoding, as {a bucket's lowest value: count}."""
    payload = zlib.decompress(base64.b64decode(encoded)[8:])[40:]
    counts, index = Counter(), 0
    for word in re.findall(rb"[\x80-\xff]*[\x00-\x7f]", payload):
        zigzag = sum((byte & 127) << 7 * place for place, byte in enumerate(word))
        if zigzag % 2:  # a run of empty buckets
            index += (zigzag + 1) // 2
            continue
        shift = max(index // 1024 - 1, 0)
        counts[index - 1024 * shift << shift] += zigzag // 2
        index += 1
    return counts
