"""Finding work by polling GitHub."""

from .routing import Routing
from .watcher import Outcome, Watcher, WatchPlan, watchable

__all__ = ["Outcome", "Routing", "WatchPlan", "Watcher", "watchable"]
