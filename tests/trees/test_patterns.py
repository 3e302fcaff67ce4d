import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcmatch import glob as reference

from pytest_ctxbudget.trees.patterns import captures, escape, excluded, matches, name_matches
from tests.trees.support import FLAGS, PATHS, PATTERNS


@settings(max_examples=300)
@given(PATTERNS, st.lists(PATHS, min_size=5, max_size=5))
def test_matching_agrees_with_wcmatch(pattern, paths):
    ours = [path for path in paths if matches(pattern, path)]
    assert ours == reference.globfilter(paths, pattern, flags=FLAGS)


@given(st.lists(st.sampled_from([*"*?[]!^-{}a\\\n/.", "{name}", "**"]), min_size=1).map("".join))
def test_escaped_text_matches_itself_and_no_more(text):
    assert captures(escape(text), text) == ()
    assert not matches(escape(text), text + "a")
    assert not matches(escape(text), "b" + text[1:])


@pytest.mark.parametrize(
    ("pattern", "path", "names"),
    [
        ("roles/{name}.md", "roles/team.lead.md", ("team.lead",)),
        ("plugins/{name}/agents/{name}.md", "plugins/web/agents/reviewer.md", ("web", "reviewer")),
        ("**/{name}/SKILL.md", "a/b/pdf/SKILL.md", ("pdf",)),
        ("{name}/**/{name}.md", "a/b/c/d.md", ("a", "d")),
        ("[0-9]-{name}.md", "1-a-b.md", ("a-b",)),
        ("{name}.md", "a\nb.md", ("a\nb",)),
        ("{name}.md", "a.md\n", None),
        ("{name}.md", "a/b.md", None),
        ("{name}.md", "A.MD", None),
        ("app/[slug]/*.md", "app/[slug]/a.md", ()),
        ("app/[[...all]]/*.md", "app/[[...all]]/a.md", ()),
        ("[z-a].md", "b.md", None),
        ("[a.md", "[a.md", ()),
    ],
)
def test_captures(pattern, path, names):
    assert captures(pattern, path) == names


def test_excluding_a_folder_excludes_what_is_in_it():
    paths = ["drafts/a/b.md", "drafts.md", "x/a.details.md", "x/drafts/c.md"]
    kept = [path for path in paths if not excluded(path, ["drafts", "**/*.details.md"])]
    assert kept == ["drafts.md", "x/drafts/c.md"]
    assert not excluded("a.md", None)


def test_a_star_crosses_slashes_in_a_budget_name():
    assert name_matches("*", "web/reviewer")
    assert name_matches("app/[slug]", "app/[slug]")
    assert not name_matches("Web/*", "web/reviewer")
