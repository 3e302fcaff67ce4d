"""`ctxbudget init`."""

import itertools
import os
import shlex
from argparse import Namespace

from pytest_ctxbudget.model.words import amount, printable, some
from pytest_ctxbudget.render.layout import columns, paragraph
from pytest_ctxbudget.render.text import header
from pytest_ctxbudget.workflows.init import init


def run(arguments: Namespace) -> None:
    written, report, left_out = init(arguments.config, os.getcwd(), arguments.headroom)
    rows = []
    for kind, group in itertools.groupby(report.budgets, lambda budget: budget.kind):
        budgets = [budget for budget in group if budget.parts]
        finds = [x.roster.removeprefix("find ") for x in budgets if x.roster.startswith("find ")]
        where = (
            list(dict.fromkeys(finds)) if finds and kind != "groups" else [x.name for x in budgets]
        )
        rows.append([amount(len(budgets), kind), some(where, 2)])
    lines = ["Found:", *columns(rows, "<<", "  "), *header(report)]
    for reason in left_out:
        lines += paragraph(f"Left out until it is mended: {reason}")
    option = f" {shlex.quote(f'--ctxbudget-config={arguments.config}')}" if arguments.config else ""
    lines += [
        "",
        f"Wrote {' and '.join(written)}. Review and commit them. Next:",
        f"  pytest --ctxbudget{option}",
    ]
    print(*map(printable, lines), sep="\n")
