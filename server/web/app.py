"""The page's routes."""

from collections.abc import Callable

from starlette.applications import Starlette

from ...pipeline.service import Service


def build_web_app(service: Service, identify: Callable[[str], str | None] | None) -> Starlette:
    return Starlette()
