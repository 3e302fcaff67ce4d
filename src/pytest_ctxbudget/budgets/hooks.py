"""Hooks: what their output adds to the context."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pytest_ctxbudget.budgets.builder import Builder
from pytest_ctxbudget.budgets.programs import mention_to_run
from pytest_ctxbudget.hosts import HOSTS
from pytest_ctxbudget.hosts.in_use import hosts_in_use
from pytest_ctxbudget.hosts.names import inventory_of
from pytest_ctxbudget.hosts.steps.hooks import HookRules, contexts_in
from pytest_ctxbudget.hosts.steps.launch import CHECKOUT
from pytest_ctxbudget.inventory.plugins import Plugin
from pytest_ctxbudget.inventory.programs import NamedHook
from pytest_ctxbudget.model.budgets import Finding, Part
from pytest_ctxbudget.model.config import DEFAULT_TIMEOUT, Command
from pytest_ctxbudget.model.encoding import decode
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.model.loading import ALWAYS
from pytest_ctxbudget.trees.paths import folders_above
from pytest_ctxbudget.trees.tree import Tree

RULES = {host.name: host.hook_rules for host in HOSTS.values() if host.hook_rules}
_FORMS = tuple(dict.fromkeys(form for rules in RULES.values() for form in rules.forms))
_VARIABLES = frozenset(name for rules in RULES.values() for name in rules.variables)
_FOLDER_VARIABLES = tuple(
    dict.fromkeys(name for rules in RULES.values() for name in rules.folder_variables)
)
_ROOT_VARIABLE = re.compile(r"\$\{?\w+\}?/")


class HookToRun(NamedTuple):
    command: Command
    plugin: Plugin | None
    host: str | None = None
    """The host from whose settings it was read."""
    prompt_event: str = ""
    variables: tuple[tuple[str, str], ...] = ()


def hook_to_run(builder: Builder, host: str | None = None) -> HookToRun | None:
    """A table's own command, or else the one that settings give its name."""
    table = builder.definition
    if table.command:
        return HookToRun(table.command, _plugin_of(builder.tree, table.command))
    named = mention_to_run(builder, host)
    if not isinstance(named, NamedHook):
        return None
    plugins = inventory_of(builder.tree).plugins
    plugin = next((each for each in plugins if each.folder == named.source.folder), None)
    given = named.settings.get("env")
    variables = given.items() if isinstance(given, dict) else ()
    return HookToRun(
        Command(_arguments(named), table.timeout or DEFAULT_TIMEOUT),
        plugin,
        named.source.host,
        named.event if named.on_each_prompt else "",
        tuple((name, str(value)) for name, value in variables),
    )


def _arguments(hook: NamedHook) -> tuple[str, ...]:
    """A host gives a hook's line to a shell, unless its arguments are listed."""
    if hook.arguments:
        return (hook.line, *hook.arguments)
    line = hook.line.replace("${extensionPath}", hook.source.folder)
    line = line.replace("${workspacePath}", ".")
    if folder := hook.settings.get("cwd"):
        line = f"cd {shlex.quote(str(folder))} || exit; {line}"
    return ("bash", "-c", line)


def build_hook(builder: Builder) -> None:
    """Add the context that the hook prints, for whichever host it is meant."""
    hook = hook_to_run(builder)
    if hook is None:
        return
    plugin = hook.plugin
    editions = [each.host for each in plugin.editions if each.host in RULES] if plugin else []
    # A script may tell hosts apart by their plugin variables, so it gets those of one.
    plugin_variables = RULES[editions[0]].plugin_variables if editions else ()
    for_any_host = HookRules(_FORMS, _FOLDER_VARIABLES, plugin_variables)
    contexts = printed(builder, hook, RULES.get(hook.host or "", for_any_host))
    if not contexts:
        keys = ", ".join(_FORMS[1:])
        message = f"{builder.where} adds no context: it prints neither plain text nor {keys}."
        builder.nothing(message, builder.definition.line)
        return
    part = output_part(builder.entry.name, max(contexts.values(), key=len))
    # `listing` is what every turn pays for, so a plugin's group has it there.
    builder.add([part, part._replace(tier="listing")])
    in_use = [name for name in HOSTS if name in editions or name in hosts_in_use(builder.tree)]
    crossed = [found for host in in_use or HOSTS for found in over_cap(builder, host, part)]
    builder.report(*crossed[:1])


def printed(builder: Builder, hook: HookToRun, rules: HookRules) -> Mapping[str, str]:
    """The context in each form that a hook prints, when it is run by these rules."""
    from pytest_ctxbudget.system.hook_runs import HookRun, run_hook  # Slow to import.

    tree = builder.tree
    folders = dict.fromkeys(rules.folder_variables, ".")
    if hook.plugin:
        folders |= dict.fromkeys(rules.plugin_variables, hook.plugin.folder)
    run = HookRun(
        hook.command,
        tuple(folders.items()),
        rules.signs,
        _VARIABLES,
        hook.prompt_event,
        hook.variables,
    )
    result = tree.ask(
        run, builder.where, lambda folder: run_hook(run, folder, tree.shown(""), CHECKOUT)
    )
    try:
        output = decode(result.output)
    except UnreadableError as error:
        raise UnreadableError(
            f"The output of {builder.where} is not UTF-8 text of at most 8 MiB. Mend the hook."
        ) from error
    contexts = {**contexts_in(output, _FORMS), **contexts_in(output, rules.forms)}
    return {form: result.with_fixed_paths(text) for form, text in contexts.items()}


def output_part(name: str, text: str) -> Part:
    source = f"hook:{name}"
    return Part(
        source, "selected", "its output", text, source, "output", what="hook", trigger=ALWAYS
    )


def over_cap(builder: Builder, host: str, output: Part) -> Sequence[Finding]:
    """A warning, if the host would not send all of a hook's output."""
    cap = RULES[host].cap if host in RULES else None
    if cap is None:
        return []
    length = cap.length(output.text)
    builder.gauge(f"{host}'s cap on a hook", length, cap.size, cap.unit, output.path)
    if length <= cap.size:
        return []
    message = (
        f"{output.path} adds {length:,} {cap.unit}, over {host}'s cap of "
        f"{cap.size:,} for a hook. The model gets only {cap.kept:,} of them. Print less."
    )
    return [Finding("warn", message, rule="hook-cap")]


def _plugin_of(tree: Tree, command: Command) -> Plugin | None:
    """The nearest plugin above the command's script, or else the one that the project is."""
    words = [word for each in command.arguments for word in (each, *re.split("[\\s\"';]", each))]
    paths = (tree.join(".", _ROOT_VARIABLE.sub("", word)) for word in words if word)
    scripts = [path for path in paths if tree.locate(path).kind == "file"]
    above = [
        folder
        for script in scripts
        for folder in sorted(folders_above(script), key=len, reverse=True)
    ]
    plugins = {plugin.folder: plugin for plugin in reversed(inventory_of(tree).plugins)}
    return next((plugins[folder] for folder in (*above, ".") if folder in plugins), None)
