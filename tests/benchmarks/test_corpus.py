"""A benchmark means nothing if its repositories are not what its labels say."""

from benchmarks import corpus
from tests.support import Project


def repository(project, files, later=()):
    return Project(corpus.create_repository(project.root / "made", files, later), project.env)


def test_the_generated_corpus_passes_the_gate_with_every_tier(project, monkeypatch):
    monkeypatch.delenv("CTXBUDGET_CORPORA", raising=False)
    name, files = corpus.real_or_generated()
    assert (name, files) == ("generated", corpus.generate())
    assert 3e6 < sum(map(len, files.values())) < 5e6
    run = repository(project, files).report()
    assert list(run.statuses.values()) == ["passed"] * 383
    parts = [part for budget in run.report["budgets"] for part in budget["parts"]]
    assert {part["path"] for part in parts} == set(files)
    assert {part["tier"] for part in parts} == {"description", "listing", "selected", "full"}


def test_copies_share_no_text_and_keep_their_frontmatter(project):
    forms = ["Plain.", '"Quoted: twice."', "'Single.'", ">-\n  Folded."]
    files = {
        f"plugins/p/agents/a{number}.md": f"---\ndescription: {form}\n---\n".encode()
        for number, form in enumerate(forms)
    } | corpus.generate(skills=3, agents=0)
    copies = corpus.multiplied(files, 10)
    assert len(set(copies.values())) == 10 * len(files)
    run = repository(project, copies).report()
    assert [budget["findings"] for budget in run.report["budgets"]] == [[]] * 70
    for number in range(len(forms)):
        labels = (f"roles.{plugin}/a{number}" for plugin in ("p", "copy-1-p"))
        original, copy = (run.figure(label, tier="description") for label in labels)
        assert copy == original + len("Copy 1. ")


def test_each_commit_changes_something_and_the_checkout_is_clean(project):
    files = corpus.generate(skills=4, agents=4)
    made = repository(project, files, corpus.edits(files, 45))
    assert len(set(made.git("log", "--format=%T").split())) == 46
    changes = made.git("log", "--format=", "--name-status").splitlines()
    assert {line[0] for line in changes if line} == {"A", "M", "D"}
    corpus.add_ignored_files(made.root, 250)
    assert made.git("status", "--porcelain") == ""
    assert len(made.git("ls-files", "--others").splitlines()) == 250
