"""The name and import path at which `actors.views.snapshot.Snapshot` was released."""

from dsh_queue.actors.views.snapshot import Snapshot

Picture = Snapshot
