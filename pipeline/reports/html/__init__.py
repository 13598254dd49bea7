"""Reviews as HTML. The web page extends these templates; `render_html` writes them as one file."""

from .templating import load_templates, render_html, stylesheet

__all__ = ["load_templates", "render_html", "stylesheet"]
