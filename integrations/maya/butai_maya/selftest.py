"""Tries the plug-in in a real Maya. It needs no engine, and touches no scene of yours:

mayapy MODULES/butai/scripts/butai_maya/selftest.py
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import traceback
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def main() -> int:
    # Maya's modules are not fit for use before this, so the package is imported only afterwards.
    from maya import standalone

    standalone.initialize(name="python")
    try:
        failures = _run()
    finally:
        standalone.uninitialize()
    return 1 if failures else 0


def _run() -> int:
    from maya import cmds

    from butai_maya import plugin
    from butai_maya.selftest_cases import CASES
    from butai_maya.selftest_engine import Recorder
    from butai_maya.selftest_trial import Trial

    folders = (_PACKAGE.parent / "plug-ins", _PACKAGE.parent.parent / "plug-ins")
    file = next((folder for folder in folders if folder.is_dir()), folders[1]) / "butai_live_link.py"
    print(f"Maya {cmds.about(version=True)}, Python {sys.version.split()[0]}")
    failures = 0
    for case in CASES:
        with Recorder() as engine, tempfile.TemporaryDirectory() as folder:
            try:
                cmds.file(newFile=True, force=True)
                cmds.currentUnit(linear="cm", angle="deg", time="film")
                cmds.undoInfo(state=True)
                cmds.loadPlugin(str(file), quiet=True)
                plugin.connect("127.0.0.1", engine.port)
                trial = Trial(engine.seen, Path(folder))
                trial.check()
                case(trial)
                trial.check_idle()
                print(f"ok      {case.__name__}")
            except Exception:
                failures += 1
                print(f"FAILED  {case.__name__}\n{traceback.format_exc()}")
            finally:
                cmds.unloadPlugin(file.stem, force=True)
    print(f"{len(CASES) - failures} of {len(CASES)} passed.")
    print("The viewport and the option box need a window, and were not tried.")
    return failures


if __name__ == "__main__":
    sys.path[0] = str(_PACKAGE.parent)
    # Keeps the user's preferences, start-up scripts and last engine out of it.
    os.environ["MAYA_APP_DIR"] = tempfile.mkdtemp()
    status = main()
    # Maya may still hold its log open.
    shutil.rmtree(os.environ["MAYA_APP_DIR"], ignore_errors=True)
    sys.exit(status)
