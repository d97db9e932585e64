from simulation.program import Crash, program


class M3dView:
    @staticmethod
    def scheduleRefreshAllViews():
        if program.batch:
            raise Crash("there are no views in batch mode")
        program.refreshes += 1
