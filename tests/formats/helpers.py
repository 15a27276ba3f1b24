from openpyxl import Workbook

from duelist.evidence.tallies import split_share
from duelist.formats.logs import read_log


def records(log):
    """{(a, b): (a's wins, ties, b's wins)}, with a before b in the alphabet."""
    tallies, found = log.tallies, {}
    parts = (tallies.count * part for part in split_share(tallies.share))
    for first, second, *counts in zip(tallies.first, tallies.second, *parts, strict=True):
        pair = tallies.options[first], tallies.options[second]
        if pair[0] > pair[1]:
            pair, counts = pair[::-1], counts[::-1]
        found[pair] = tuple(
            round(sum(both), 9) for both in zip(found.get(pair, (0, 0, 0)), counts, strict=True)
        )
    return found


def tallied(source, **flags):
    return records(read_log(source, **flags)[None])


def workbook(path, rows, number_format="General"):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for row in book.active:
        for cell in row:
            cell.number_format = number_format
    book.save(path)
    return path


def _lines(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVED_OTHERWISE = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2),
    "no last line end": str.rstrip,
    "title rows": lambda text: "Results of the spring trial\n\n" + text,
    "a Markdown fence": lambda text: f"```csv\n{text}```\n",
    "a Markdown table": lambda text: _lines(lambda line: f"| {line.replace(',', ' | ')} |")(text).replace(
        "\n", "\n|---|:---:|\n", 1
    ),
    "blank rows": lambda text: text.replace("\n", "\n\n  \n,,\n"),
    "stray spaces": _lines(lambda line: " " + line.replace(",", " ,\u00a0 ") + " "),
    "all quoted": _lines(lambda line: '"' + line.replace(",", '","') + '"'),
    "spaces before quotes": _lines(lambda line: '"' + line.replace(",", '",  "') + '"'),
    "trailing commas": _lines(lambda line: line + ",,"),
    "an empty first column": _lines(lambda line: "," + line),
}
"""Ways to save a comma-separated table that change nothing in it."""
