"""A plug-in's operations are declared for the whole process, so a test has to take them out again."""

import sys

from tools.core import operation
from tools.model.changes import CHANGES
from tools.rules.settings import STATE_RULES


def uninstall_example():
    for declared in (operation._declared, CHANGES, STATE_RULES):
        declared.pop("skip_delivery", None)
    for module in ("own_shop", "skip_delivery", "backend"):
        sys.modules.pop(module, None)
