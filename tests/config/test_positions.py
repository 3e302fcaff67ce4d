import pytest
import tomli
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pytest_ctxbudget.config.positions import Positions

KEYS = ["a", "b-c", "1", "true", '""', "''", '"a.b"', "'*'", r'"\u00e9\""', '"]"', "'#='", '"["']
SCALARS = [
    *("1_000", "+1.5e-3", "0x1F", "-inf", "true", "1979-05-27 07:32:00Z", '""', "''", '"\\\\"'),
    *('"a # ], }"', "'C:\\'", '"\\""', '"""\n[x]\ny = 1 \\\n"""', '""""a"""""', "'''\n''b'''''"),
    *('""""""', '"""\\""""', '"é\u2028😀"'),
]
DOTS = [".", " . "]
ENDS = ["\n", "\r\n", ' # "note [\n', "\n\n\t"]

PATHS = st.builds(
    str.join, st.sampled_from(DOTS), st.lists(st.sampled_from(KEYS), min_size=1, max_size=2)
)
PAIR = "{} = {}".format


def containers(values):
    arrays = st.builds(str.join, st.sampled_from([",", ", # ]\n"]), st.lists(values, max_size=3))
    tables = st.lists(st.builds(PAIR, PATHS, values), max_size=2).map(", ".join)
    return arrays.map("[{}]".format) | tables.map("{{{}}}".format)


VALUES = st.recursive(st.sampled_from(SCALARS), containers, max_leaves=4)
LINES = st.builds(PAIR, PATHS, VALUES) | PATHS.map("[ {} ]".format)
TEXTS = st.lists(st.builds("{}{}".format, LINES, st.sampled_from(ENDS)), max_size=5).map("".join)


def leaves(table, path=()):
    for key, value in table.items():
        if isinstance(value, dict):
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def check(text, values):
    positions = Positions(text)
    for path, value in leaves(values):
        line, start, end = positions.of(path)
        assert tomli.loads(f"k = {text[start:end]}")["k"] == value
        assert line == text.count("\n", 0, start) + 1


@settings(max_examples=200)
@given(TEXTS, st.booleans())
def test_each_position_holds_the_value_that_tomli_reads(text, unterminated):
    text = text.rstrip() if unterminated else text
    try:
        values = tomli.loads(text)
    except tomli.TOMLDecodeError:
        assume(False)
    check(text, values)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        (("roles", "a"), 2),
        (("roles", "a", "absent", "deeper"), 2),
        (("roles", "a", "full", "max_bytes"), 3),
        (("list", "key"), 5),
        (("absent",), 1),
    ],
)
def test_a_key_that_is_not_written_has_the_line_of_its_table(path, line):
    text = "# [roles.a]\n[roles.a]\nfull = {max_bytes = 1}\n[[list]]\nkey = 1\n"
    assert Positions(text).of(path).line == line
