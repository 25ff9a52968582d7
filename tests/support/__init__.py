"""Real processes for tests to drive: DSH, the service and Chromium."""

from tests.support.chromium import launch_chromium
from tests.support.real_dsh import DshError, RealDsh
from tests.support.service import DSH_QUEUE, Service
from tests.support.waiting import eventually, eventually_async

__all__ = ["DSH_QUEUE", "DshError", "RealDsh", "Service", "eventually", "eventually_async", "launch_chromium"]
