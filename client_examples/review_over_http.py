"""Review a change on a running `prgate serve --http`. The token is in PRGATE_TOKEN; its name signs the decision."""

import os

import httpx2
from common import RefusedError, review_and_decide, review_arguments, run
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def refuse_wrong_token(response: httpx2.Response) -> None:
    if response.status_code == 401:
        raise RefusedError("The server refused the token: set PRGATE_TOKEN to one from its PRGATE_HTTP_TOKENS.")


async def main() -> None:
    parser = review_arguments(__doc__, engine="auto")
    parser.add_argument("--url", default="http://127.0.0.1:8000/mcp")
    options = parser.parse_args()
    token = os.environ.get("PRGATE_TOKEN", "").strip()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        async with (
            httpx2.AsyncClient(headers=headers, timeout=60, event_hooks={"response": [refuse_wrong_token]}) as http,
            Client(streamable_http_client(options.url, http_client=http)) as client,
        ):
            await review_and_decide(client, options)
    except* httpx2.TransportError:
        raise RefusedError("The server could not be reached: start `prgate serve --http`, and check --url.") from None


if __name__ == "__main__":
    run(main)
