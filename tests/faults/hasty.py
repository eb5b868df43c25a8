"""A worker that stores its positions before its rows, to show that the check can fail."""

from tests.faults import rigged


def positions_first(self, batch, progress=None):
    rigged.store(self, self.prepare([], str), progress)
    return rigged.rigged_store(self, batch)


if __name__ == "__main__":
    rigged.run(positions_first)
