// The official MCP client, driven by lines of JSON: each is a tool's call, and gets its answer.
// The first line that it prints is the list of tools.
const { createRequire } = require("node:module");
const { createInterface } = require("node:readline");

const sdk = createRequire(`${process.env.TEST_MCP_CLIENT}/`);
const { Client } = sdk("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = sdk("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const client = new Client({ name: "story", version: "1" });
  const server = { command: "git", args: ["exec-lead", "mcp"], env: process.env };
  await client.connect(new StdioClientTransport(server));
  console.log(JSON.stringify(await client.listTools()));
  for await (const line of createInterface({ input: process.stdin })) {
    const answer = await client
      .callTool(JSON.parse(line), undefined, { timeout: 180_000 })
      .catch((error) => ({ refused: error.message }));
    console.log(JSON.stringify(answer));
  }
  await client.close();
}

main();
