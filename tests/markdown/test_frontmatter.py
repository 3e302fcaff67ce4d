import contextlib
import json
import random

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pytest_ctxbudget.markdown import frontmatter
from pytest_ctxbudget.markdown.frontmatter import _parsed_mapping
from pytest_ctxbudget.markdown.plain_yaml import plain_mapping
from pytest_ctxbudget.model.errors import UnreadableError


def read(source):
    return frontmatter.parse.__wrapped__(f"---\n{source}\n---\nBody.\n")


@pytest.fixture(params=["libyaml", "python"])
def _each_parser(request, monkeypatch):
    if request.param == "python":
        monkeypatch.delattr(yaml, "CBaseLoader", raising=False)


DESCRIPTIONS = {
    ">\n  One\n  two.\n": "One two.",
    "|-\n  One\n  ---\n  two.": "One\n---\ntwo.",
    ">2-\n  One\n   two.": "One\n two.",
    '"One\n  two --- three."': "One two --- three.",
    "'It''s'": "It's",
    "One\n  two. # a comment": "One two.",
    "yes": "yes",
    "1.10": "1.10",
    "2024-01-05": "2024-01-05",
    "[TODO: say what it does]": "[TODO: say what it does]",
    "{{ placeholder }}": "{{ placeholder }}",
    "\n  Use when: it breaks": "Use when: it breaks",
    "": "",
}
SLIPS = {
    "Use when: the build breaks": "Use when: the build breaks",
    "Use when: one\n  or two\n# a comment": "Use when: one or two",
    "`make` it": "`make` it",
    "**Bold** start": "**Bold** start",
    '"Quoted" start': '"Quoted" start',
    "[beta] A tool": "[beta] A tool",
    ">= 3 files: use it": ">= 3 files: use it",
    "A\n\ttab: here": "A tab: here",
    "An \x1b escape": "An \x1b escape",
    r'"Half \ud83d"': r'"Half \ud83d"',
}


@pytest.mark.usefixtures("_each_parser")
def test_a_description_is_its_parsed_value_whole():
    for typed, text in (DESCRIPTIONS | SLIPS).items():
        front = read(f"name: é先😀\ndescription: {typed}\nmodel: small")
        assert front.text("description") == text
        assert (front.text("name"), front.text("model")) == ("é先😀", "small")
        assert (front.lenient, front.broken) == (("description",) if typed in SLIPS else (), ())


@pytest.mark.usefixtures("_each_parser")
def test_an_emoji_escaped_as_json_is_one_character():
    assert read(f"description: {json.dumps('Go 😀')}").text("description") == "Go 😀"


def test_scalars_stay_as_typed():
    front = read("name: 2048\nphases: [05, 06]\nhex: 0x1F\non: ~\nflag: YES\nmap: {a: 1_0}")
    assert front.values == {
        "name": "2048",
        "phases": ["05", "06"],
        "hex": "0x1F",
        "on": "~",
        "flag": "YES",
        "map": {"a": "1_0"},
    }
    assert (front.flag("flag"), front.flag("name"), front.flag("absent")) == (True, False, False)
    assert (front.items("on"), front.text("phases")) == ([], "")


@pytest.mark.parametrize(
    "typed",
    [
        "**/*.ts, *😀.js",
        "[**/*.ts, '*😀.js']",
        "\n  - **/*.ts\n  - *😀.js",
        '\n- "**/*.ts"\n- *😀.js',
    ],
)
def test_bare_globs_are_read_as_a_list(typed):
    front = read(f"paths: {typed}")
    assert (front.items("paths"), front.lenient) == (["**/*.ts", "*😀.js"], ("paths",))


def test_a_slip_in_a_nested_value_hides_none_of_its_neighbours():
    front = read("metadata:\n  note: Use when: late\n  budget: 500\n  phases: [1, 2]")
    expected = {"note": "Use when: late", "budget": "500", "phases": ["1", "2"]}
    assert (front.values, front.lenient) == ({"metadata": expected}, ("metadata",))


@pytest.mark.parametrize(
    ("source", "broken"),
    [
        ('description: "Never closed', "description"),
        ("tools: [a, b", "tools"),
        ("description: |\n    a\n  b", "description"),
        ("Just a sentence", "its first line"),
    ],
)
def test_what_no_host_could_read_is_named(source, broken):
    front = read(f"{source}\nname: kept")
    assert (front.broken, front.text("name")) == ((broken,), "kept")


@pytest.mark.parametrize(
    ("text", "body"),
    [
        ("---\n---\nBody", "Body"),
        ("--- \nname: a\n---\t\nBody\n---\n", "Body\n---\n"),
        ("---\nname: a\n---", ""),
        ("---\nname: never closed\n", None),
        ("\n---\nname: a\n---\n", None),
        ("----\nname: a\n---\n", None),
    ],
)
def test_where_the_body_starts(text, body):
    assert text[frontmatter.parse(text).end :] == (text if body is None else body)


def test_aliases_and_merges_are_followed():
    front = read("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: {<<: *b}")
    assert front.values["c"] == {"x": "3", "y": "1", "z": "2"}
    assert front.values["d"] == front.values["b"]


def test_the_bounds_are_exact():
    assert read("a: " + "é" * 32_766).text("a")
    assert read("a: " + "[" * 31 + "]" * 31).values
    with pytest.raises(UnreadableError, match="over 64 KiB"):
        read("a: " + "é" * 32_766 + "x")
    for depth in (32, 3000):
        with pytest.raises(UnreadableError, match="past 32 levels"):
            read("a: " + "[" * depth + "]" * depth)


@pytest.mark.parametrize(
    "source",
    [
        f"a: &a {'x' * 30_000}\nb: [{'*a,' * 10_000}]",
        f"a: &a {{{','.join(map(str, range(5000)))}}}\nb: [{'{<<: *a},' * 4000}]",
    ],
    ids=["list", "merges"],
)
def test_aliases_cannot_copy_past_the_bound(source):
    with pytest.raises(UnreadableError, match="over 64 KiB"):
        read(source)


WORDS = st.text("ab é:#-'\"[]{}*&!|>%@`,\\\n\t😀", max_size=12)
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=6
)


@given(st.dictionaries(st.sampled_from("abc"), VALUES), st.sampled_from([None, '"', "'", "|", ">"]))
def test_what_yaml_writes_is_read_back(values, style):
    source = yaml.safe_dump(values, default_style=style, allow_unicode=True)
    assert frontmatter.load_yaml(source) == values


@given(st.lists(st.tuples(st.sampled_from(["a: ", "description: ", "  b: ", "- ", ""]), WORDS)))
def test_any_frontmatter_is_read_or_refused(lines):
    with contextlib.suppress(UnreadableError):
        front = read("\n".join(map("".join, lines)))
        assert front.end > 0
        assert isinstance(front.values.get("description", ""), str)


def test_plain_lines_are_read_as_the_parser_reads_them():
    dice = random.Random(0)
    pieces = [*"ab1 :#'\"\\-[]{},<.&*!|>%@`\t\x85\u2028\ufeffé", ": ", " #", "...", "a b", "a b"]
    plain = 0
    for _ in range(3000):
        values = ("".join(dice.choices(pieces, k=dice.randint(0, 4))) for _ in range(2))
        quote = dice.choice(["", "", '"', "'"])
        source = f"a: {quote}x{next(values)}{quote}\n{dice.choice('ab')}: {next(values)}\n"
        if mapping := plain_mapping(source):
            plain += 1
            assert mapping == _parsed_mapping(source), source
    assert plain > 100


@pytest.mark.parametrize("header", ["", " >", " >-", " >+", " |", " x", " []"])
@pytest.mark.parametrize("opening", ["", "- ", "k: "])
def test_indented_lines_are_read_as_the_parser_reads_them(header, opening):
    dice = random.Random(0)
    pieces = [*"ab :#'\"-[]>\t\n", ": ", " #", "a", "a b", "a b", "---"]
    plain = 0
    for _ in range(1000):
        words = ("".join(dice.choices(pieces, k=dice.randint(0, 2))) for _ in range(2))
        lines = "".join(f"{' ' * dice.choice([2, 2, 2, 3])}{opening}{each}\n" for each in words)
        source = f"a:{header}\n{lines}{dice.choice(['', 'b: c'])}\n".replace("\n\n", "\n", 1)
        if mapping := plain_mapping(source):
            plain += 1
            assert mapping == _parsed_mapping(source), source
    assert (plain > 10) == (header in (" >", " >-") or bool(opening and not header))


def test_a_description_that_is_a_list_to_yaml_is_text():
    assert read("description:\n  - Tea\n  - Cake").text("description") == "- Tea\n  - Cake"
