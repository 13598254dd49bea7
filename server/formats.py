"""A review in each of the formats that the doors offer."""

from ..pipeline.document import Review
from ..pipeline.reports.markdown import render_markdown
from ..pipeline.reports.sarif import render_sarif
from ..pipeline.service import Service
from ..tools.errors import BadInputError


async def render(service: Service, review: Review, format_name: str) -> str:
    match format_name:
        case "markdown":
            return render_markdown(review)
        case "json":
            return review.model_dump_json(indent=2) + "\n"
        case "sarif":
            return render_sarif(review)
        case _:
            raise BadInputError(f"There is no format {format_name[:40]!r}: use markdown, json, sarif or html.")
