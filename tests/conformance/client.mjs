// The TypeScript SDK's client does the main job: node client.mjs URL TOKEN NAME PR
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [url, token, name, pr] = process.argv.slice(2);
const client = new Client({ name: "conformance", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, async () => ({ action: "accept", content: { confirm: true } }));
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit });
await client.connect(transport);
const call = (tool, args, options) => client.callTool({ name: tool, arguments: args }, undefined, options);

assert.ok((await client.listTools()).tools.some((tool) => tool.name === "review_pr"));
assert.match((await call("get_diff", { pr })).content[0].text, /return total \/ count/);
assert.ok((await call("get_review", { review_id: "none" })).isError);

let updates = 0;
const { review_id, verdict } = (await call("review_pr", { pr }, { onprogress: () => updates++ })).structuredContent;
assert.equal(verdict, "REQUEST_CHANGES");
assert.ok(updates > 0);

const report = await client.readResource({ uri: `prgate://reviews/${review_id}/report` });
assert.match(report.contents[0].text, /app\.py:4/);
assert.ok((await client.getPrompt({ name: "review", arguments: { pr } })).messages[0].content.text.includes(pr));

const { decision } = (await call("record_decision", { review_id, decision: "request_changes" })).structuredContent;
assert.deepEqual([decision.decided_by, decision.via], [name, "elicitation"]);

await transport.terminateSession();
await client.close();
