"""Start prgate on stdio, review a change, read the trace and, if asked, record a decision."""

import os

from common import local_server, review_and_decide, review_arguments, run
from mcp import Client


async def main() -> None:
    # Without a key, `auto` would hand the thinking to this script, which has no model.
    engine = "anthropic" if os.environ.get("ANTHROPIC_API_KEY", "").strip() else "rules"
    options = review_arguments(__doc__, engine).parse_args()
    async with Client(local_server()) as client:
        await review_and_decide(client, options)


if __name__ == "__main__":
    run(main)
