"""The pytest plugin. pytest loads this module for every run, so it holds the options alone."""

import contextlib
import os
from argparse import Namespace

import pytest

_FLAGS = {
    "--ctxbudget": "check the budgets in ceilings.toml; with no paths, run nothing else",
    "--ctxbudget-update": "rewrite the generated tables and the record, and check the budgets",
    "--ctxbudget-changed": "skip what is the same in the base; needs --ctxbudget-base",
    "--ctxbudget-strict": "fail on warnings",
}
_VALUES = {
    "--ctxbudget-config": ("PATH", "use this file, not the nearest ceilings.toml (keep the =)"),
    "--ctxbudget-base": ("REF", "compare with REF: deltas, growth limits and raised ceilings"),
    "--ctxbudget-head": ("REF", "measure this commit, not the working tree"),
    "--ctxbudget-json": ("PATH", "also write the report as JSON"),
    "--ctxbudget-markdown": ("PATH", "also write the report as Markdown"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ctxbudget", "context budgets for agent roles, skills and instructions")
    for flag, text in _FLAGS.items():
        group.addoption(flag, action="store_true", default=None, help=text)
    for option, (metavar, text) in _VALUES.items():
        group.addoption(option, metavar=metavar, help=text)
    parser.addini("ctxbudget_config", "path of ceilings.toml, relative to this ini file")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> None:
    if _is_wanted(early_config.known_args_namespace, early_config):
        from pytest_ctxbudget.plugin.overhead import without_overhead

        with without_overhead(early_config):
            from pytest_ctxbudget.plugin.invocation import keep_conftests_out
        keep_conftests_out(early_config, parser, args)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "ctxbudget: a budget or a rule from ceilings.toml")
    if _is_wanted(config.option, config):
        from pytest_ctxbudget.plugin.overhead import without_overhead

        with without_overhead(config):
            from pytest_ctxbudget.trees.head_start import head_start

            if not hasattr(config, "workerinput"):
                until_the_end = contextlib.ExitStack()
                config.add_cleanup(until_the_end.close)
                until_the_end.enter_context(head_start(str(config.invocation_params.dir)))
            from pytest_ctxbudget.plugin.gate import Gate

            gate = Gate(config)
            gate.spare_the_collector()
        config.pluginmanager.register(gate, "ctxbudget-gate")


def _is_wanted(options: Namespace, config: pytest.Config) -> bool:
    """Any of our options turns the plugin on, and so does a pasted node id."""
    names = (option[2:].replace("-", "_") for option in (*_FLAGS, *_VALUES))
    if any(getattr(options, name, None) is not None for name in names):
        return True
    configs = ("ceilings.toml", os.path.basename(config.getini("ctxbudget_config")) or None)
    paths = getattr(options, "file_or_dir", None) or ()
    return any(os.path.basename(str(path).partition("::")[0]) in configs for path in paths)
