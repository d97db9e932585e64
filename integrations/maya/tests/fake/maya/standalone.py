from simulation.program import program as _program


def initialize(name):
    _program.start(batch=True)


def uninitialize():
    _program.send("kMayaExiting", None)
