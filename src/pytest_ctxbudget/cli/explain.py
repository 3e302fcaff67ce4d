"""`ctxbudget explain`."""

import os
import sys
from argparse import Namespace

from pytest_ctxbudget.render.explanation import explanation_text
from pytest_ctxbudget.workflows.explain import explain


def run(arguments: Namespace) -> None:
    sys.stdout.write(explanation_text(explain(arguments.config, os.getcwd(), arguments.subject)))
