"""The subagent that the setting `agent` makes the main one, and the client's text that it ousts."""

from pytest_ctxbudget.hosts.claude_code.memory import AUTO_MEMORY_GUIDE, add_memory
from pytest_ctxbudget.hosts.claude_code.settings import has_no_auto_memory, has_no_git_instructions
from pytest_ctxbudget.hosts.steps.launch import Launch, Prompt
from pytest_ctxbudget.model.budgets import Wrapping
from pytest_ctxbudget.parts.settings import Settings

_PROMPT = Wrapping(4974, 1053)
"""The client's own, less the passages that a setting of their own can take out."""
_GIT_IN_THE_PROMPT = Wrapping(548, 114)


def add_main_agent(launch: Launch, settings: Settings, agent: Prompt) -> None:
    text = agent.body + agent.front.text("initialPrompt")
    launch.add_and_send(agent.path, text, "instructions", "main agent", text.strip())
    add_memory(launch, agent.front)
    if not agent.body.strip():
        return  # The client then keeps its own prompt.
    launch.send_saving("prompt", _PROMPT)
    if not has_no_auto_memory(settings):
        launch.send_saving("auto memory", AUTO_MEMORY_GUIDE)
    if not has_no_git_instructions(settings):
        launch.send_saving("git instructions of the prompt", _GIT_IN_THE_PROMPT)
