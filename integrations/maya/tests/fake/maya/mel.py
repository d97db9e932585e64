import re as _re

from simulation.program import program as _program


def eval(script):
    """Knows only a global procedure that runs one line of Python."""
    name, python = _re.fullmatch(r'global proc (\w+)\(\) \{ python\("(.*)"\); \}', script).groups()
    _program.procedures[name] = lambda: exec(python, {})
