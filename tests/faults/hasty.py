"""A worker that commits offsets as soon as it has fetched, to show that the check can fail."""

from tests.faults import rigged
from tickertone.worker.faust_app import ConsumerThread

fetch = ConsumerThread.fetch


async def fetch_and_commit(self):
    fetched = await fetch(self)
    await self.commit_place(fetched.place)
    return fetched


if __name__ == "__main__":
    ConsumerThread.fetch = fetch_and_commit
    rigged.run()
