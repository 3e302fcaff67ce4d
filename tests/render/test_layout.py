from pytest_ctxbudget.render.layout import columns


def test_wide_letters_align_and_an_empty_column_takes_no_room():
    assert columns([["先", "", "1"], ["abc", "", "22"]], "<<>") == ["先    1", "abc  22"]


def test_a_long_name_stays_whole_and_within_the_margin():
    rows = [["1,000", "n" * size, "its own file"] for size in (5, 65)]
    lines = columns(rows, "><<", "  ")
    assert [line.split() for line in lines] == [
        ["1,000", "n" * 5, "its", "own", "file"],
        ["1,000", "n" * 65],
        ["its", "own", "file"],
    ]
    assert max(map(len, lines)) == 80
