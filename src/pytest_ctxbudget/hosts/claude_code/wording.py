"""The settings that change how Claude Code writes: its style, language and attribution."""

from pytest_ctxbudget.hosts.claude_code.settings import has_no_git_instructions
from pytest_ctxbudget.hosts.steps.launch import Launch, Prompt
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.parts.settings import Settings

_STYLE = Wrapping(140, 26)
_BUILT_IN_STYLES = {
    "default": None,
    "concise": Wrapping(1552, 321),
    "explanatory": Wrapping(1361, 208),
    "learning": Wrapping(5234, 999),
    "proactive": Wrapping(1518, 283),
}
_ALIKE = 0.8
_LANGUAGE = Wrapping(450, 92)
_GIT_INSTRUCTIONS = Wrapping(1982, 465)
"""These include the attribution."""
_ATTRIBUTION = Wrapping(583, 134)
"""The whole passage, which goes when neither commits nor pull requests have a text."""
_ATTRIBUTION_TEXTS = {"commit": Wrapping(55, 23), "pr": Wrapping(65, 18)}
"""The client's own texts, which those of the settings replace."""
_ATTRIBUTION_ITEMS = {"commit": Wrapping(88, 30), "pr": Wrapping(104, 25)}
"""Each of those with the line that introduces it."""


def add_wording(launch: Launch, settings: Settings) -> None:
    for chosen in settings.texts("outputStyle"):
        _add_style(launch, chosen)
    for language in settings.texts("language"):
        # The instruction to answer in a language names it three times.
        launch.send_frame("language", _LANGUAGE, text=f" {language}" * 3)
    if has_no_git_instructions(settings):
        launch.send_saving("git instructions", _GIT_INSTRUCTIONS)
    else:
        _add_attribution(launch, settings)


def _add_attribution(launch: Launch, settings: Settings) -> None:
    given = {key: settings.last("attribution", key) for key in _ATTRIBUTION_TEXTS}
    texts = {key: text for key, text in given.items() if isinstance(text, str)}
    all_empty = all(text == "" for text in given.values())
    if all_empty or (not texts and settings.is_off("includeCoAuthoredBy")):
        launch.send_saving("attribution", _ATTRIBUTION)
        return
    for key, text in texts.items():
        if text:
            launch.send_frame(f"attribution.{key}", text=text)
            launch.send_saving(f"attribution.{key}", _ATTRIBUTION_TEXTS[key])
        else:
            launch.send_saving(f"attribution.{key}", _ATTRIBUTION_ITEMS[key])


def _add_style(launch: Launch, chosen: str) -> None:
    styles: dict[str, Prompt] = {}
    for each in launch.prompts(launch.find(launch.chain[::-1], ".claude/output-styles/*.md")):
        styles.setdefault(each.front.text("name") or each.stem, each)
    if style := styles.get(chosen):
        text = f"{chosen}\n{style.body.strip()}\n{chosen}"
        launch.add_and_send(style.path, style.body, "instructions", "output style", text, _STYLE)
    elif chosen.lower() not in _BUILT_IN_STYLES:
        _report_unknown_style(launch, chosen, styles)
    elif size := _BUILT_IN_STYLES[chosen.lower()]:
        launch.send_frame("output style", size)


def _report_unknown_style(launch: Launch, chosen: str, styles: dict[str, Prompt]) -> None:
    """Only a near miss is a warning. Another name may be a plugin's style, or a personal one."""
    import difflib

    names = {name: name.title() for name in _BUILT_IN_STYLES}
    for name, style in styles.items():
        names |= {name.lower(): name, style.stem.lower(): name}
    near = difflib.get_close_matches(chosen.lower(), names, n=1, cutoff=_ALIKE)
    if near and ":" not in chosen:
        message = (
            f'outputStyle is "{chosen}", but no style has that name, so Claude Code loads none. '
            f'Did you mean "{names[near[0]]}"?'
        )
        launch.warn("ignored-settings", message)
    else:
        message = (
            f'outputStyle is "{chosen}", which is not in .claude/output-styles. It is not counted.'
        )
        launch.note("outside-repository", message)
