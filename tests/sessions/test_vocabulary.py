"""`usage` counts for each request's model, and `suggest` for that of the settings."""

import json
import re

import pytest

from tests.sessions.planted import CANARY, PlantedHome
from tests.support import prompt

ABOUT = "Sums up the week's changes for the people who missed them. " * 7 + "Use it on Fridays."
EARLIER, CURRENT = "claude-sonnet-4-5", "claude-opus-5-6"


def sizes_of_the_idle_skill(project, recorded, chosen):
    home = PlantedHome(project)
    project.write({".claude/skills/idle/SKILL.md": prompt(ABOUT, name="idle")})
    project.write({".claude/settings.json": json.dumps({"model": chosen})}).commit()
    home.claude_sessions(10)
    planted = f"- idle: {CANARY}\\n- {CANARY}: of a description"
    for path in home.root.rglob("*.jsonl"):
        text = path.read_text().replace(planted, f"- idle: {ABOUT}")
        path.write_text(text.replace(EARLIER, recorded))
    [host] = json.loads(project.cli("usage", "--format", "json").stdout)["hosts"].values()
    [entry] = [each for each in host["entries"] if each["name"] == "idle"]
    saved = re.search(r"Saves: claude-code ~(\d+)", project.cli("suggest", "--usage").stdout)
    return entry["tokens"], int(saved[1])


@pytest.mark.parametrize("model", [EARLIER, CURRENT])
def test_for_one_model_both_give_one_figure(project, model):
    used, saved = sizes_of_the_idle_skill(project, recorded=model, chosen=model)
    assert used == saved
    assert ("vocabulary" in project.cli("usage").stdout) == (model == EARLIER)


def test_usage_says_why_its_figure_is_lower(project):
    used, saved = sizes_of_the_idle_skill(project, recorded=EARLIER, chosen=CURRENT)
    assert used < saved
    screen = " ".join(project.cli("usage").stdout.split())
    assert f"Requests to {EARLIER} are counted in the vocabulary before Claude 4.7" in screen
