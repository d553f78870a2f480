"""Python runs this at its start, and so each one that a team's code starts becomes part of the run."""

import os
import sys
from importlib import import_module, util
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

here = Path(__file__).parent
sys.path.remove(str(here))
spec: Any = PathFinder.find_spec("sitecustomize")
if spec:  # The installation's own, which this file hides.
    spec.loader.exec_module(util.module_from_spec(spec))
spec = util.spec_from_file_location("_grader_run", here.with_name("__init__.py"))
sys.modules[spec.name] = util.module_from_spec(spec)
import_module(f"{spec.name}.children").join_run(Path(os.environ["GRADER_ORDERS"]))
