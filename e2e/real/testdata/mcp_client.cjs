// Uses /mcp with the official TypeScript client, and prints what it saw as JSON.
const [generation, url, token] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  generation === "1"
    ? {
        ...require("@modelcontextprotocol/sdk/client/index.js"),
        ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
      }
    : require("@modelcontextprotocol/client");
const elicitation =
  generation === "1" ? require("@modelcontextprotocol/sdk/types.js").ElicitRequestSchema : "elicitation/create";

async function main() {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: "auto" } },
  );
  const questions = [];
  client.setRequestHandler(elicitation, ({ params }) => {
    questions.push(params.message);
    return params.message.includes("tea") ? { action: "accept", content: {} } : { action: "decline" };
  });
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { Authorization: `Bearer ${token}` } },
  });
  await client.connect(transport);
  const order = (item) => client.callTool({ name: "api__shop__createOrder", arguments: { body: { item } } });
  const seen = {
    revision: transport.protocolVersion,
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    read: await client.callTool({ name: "api__shop__listOrders" }),
    declined: await order("coffee"),
    approved: await order("tea"),
    asked: await client.callTool({ name: "ask", arguments: { message: "Order green tea" } }),
    questions,
  };
  await client.close();
  console.log(JSON.stringify(seen));
}

main();
