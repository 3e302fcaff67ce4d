import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_ctxbudget.markdown.regions import BEGIN, END, canonical, fill, find
from pytest_ctxbudget.model.errors import UserError

TABLE = "\n| Role | Bytes |\n| --- | ---: |\n| `a\\|b` | 1,000 |\n\nCounted with `x`.\n"
CONFLICT = "<<<<<<< HEAD\n| a |\n||||||| base\n| b |\n=======\n| c |\n>>>>>>> main\n"

AROUND = [
    *("", "Prose  \n", "# Title\r\n", "- item\n\n", "a\rb\x0c\u2028\n", "| a | b |\n", CONFLICT),
    *(f"```\n{BEGIN}\n```\n", f"\n# H\n    {END}\n", f"Write `{BEGIN}`.\n", "<!-- note -->\n"),
]
BLOCKS = st.lists(st.sampled_from(AROUND), max_size=3).map("".join)
REGIONS = st.tuples(
    BLOCKS, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "old\n", CONFLICT])
)


def updated(text):
    regions = find(text, "a.md")
    return fill(text, regions, [TABLE] * len(regions))


@given(st.lists(REGIONS, min_size=1, max_size=3), BLOCKS, st.sampled_from(["", "no line end"]))
def test_an_update_is_idempotent_and_changes_nothing_outside_its_markers(regions, last, tail):
    def page(body):
        pieces = (f"{x}{BEGIN}{end}{body(old, end)}{END}{end}" for x, end, old in regions)
        return "".join(pieces) + last + tail

    expected = page(lambda old, end: f"{TABLE}\n".replace("\n", end))
    assert updated(page(lambda old, end: old)) == expected
    assert updated(expected) == expected


def test_markers_take_a_subject_and_any_spacing():
    text = f"<!--ctxbudget:begin roles-->\n{END} \n  <!--  ctxbudget:begin  order -->\na\n{END}"
    regions = [(x.subject, x.begin, x.end, x.body) for x in find(text, "a.md")]
    assert regions == [("roles", 0, 1, ""), ("order", 2, 4, "a")]


def test_a_region_in_a_list_item_keeps_its_indent():
    text = f"- a\n  - b\n    {BEGIN}\n    {END}\n"
    filled = fill(text, find(text, "a.md"), ["\n| a |\n"])
    assert filled == f"- a\n  - b\n    {BEGIN}\n\n    | a |\n\n    {END}\n"
    assert fill(filled, find(filled, "a.md"), [""]) == text


def test_what_a_formatter_changes_is_left_alone():
    padded = (
        "| Role     | Bytes |\n|:---------|------:|\n| `a\\|b`  | 1,000 |\n\n\nCounted\nwith `x`."
    )
    text = f"{BEGIN}\n{padded}\n{END}\n"
    assert updated(text) == text
    assert canonical(padded.replace("1,000", "1,001")) != canonical(TABLE)
    assert canonical("| a | - |") != canonical("| a | --- |")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("# Title\n", f"a.md has no ctxbudget markers.*\n  {BEGIN}\n  {END}"),
        (f"~~~\n{BEGIN}\n{END}\n~~~\n", "has no ctxbudget markers"),
        (f"a\n{BEGIN}\n", "line 2: this region has no end marker"),
        (f"{BEGIN}\n```\n{END}\n", "line 1: this region has no end marker"),
        (f"{BEGIN}\n{END}\n{END}\n", "line 3: this end marker has no begin marker"),
        (f"{BEGIN}\n{BEGIN}\n{END}\n", "line 1: this region does not end before line 2"),
        (f"<!-- ctxbudget:begin role -->\n{END}", "line 1: .* Did you mean roles"),
        (f"a\r{BEGIN}\r{END}\r", "line 1: a line here ends in CR alone"),
        (f"{BEGIN}{END}\n", "line 1: this marker does not stand alone"),
        (f"> {BEGIN}\n> {END}\n", "line 1: this marker does not stand alone"),
        (f"{BEGIN}\na {END}\nMy words.\n{BEGIN} b\n{END}\n", "line 2: this marker does not stand"),
        (f"{BEGIN}\n<<<<<<< a\n{END}\n=======\n{END}\n>>>>>>> b\n", "lines 2 to 6: .* on line 3"),
        (f"<<<<<<< a\n{BEGIN}\n{END}\n=======\n>>>>>>> b\n", "lines 1 to 5: a merge conflict"),
    ],
)
def test_markers_that_cannot_be_trusted_are_refused_with_their_line(text, problem):
    with pytest.raises(UserError, match=problem):
        find(text, "a.md")


def test_a_conflict_in_an_indented_region_is_overwritten():
    text = f"- a\n  - b\n    {BEGIN}\n{CONFLICT}\n    {END}\n"
    assert fill(text, find(text, "a.md"), ["x"]) == f"- a\n  - b\n    {BEGIN}\n    x\n    {END}\n"
