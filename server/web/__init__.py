"""The web page: reviews, their traces, and the forms with which a person decides."""

from .app import build_web_app

__all__ = ["build_web_app"]
