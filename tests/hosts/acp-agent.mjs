// A judge on the official ACP SDK, which checks each request against the protocol's schema.
// It wants a login, and asks to read and to edit before it answers with $REPLY.
import assert from "node:assert";
import process from "node:process";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const methods = acp.methods;
let hasLogin = false;

async function mayUse(client, sessionId, kind) {
  const options = ["allow_always", "allow_once", "reject_once"].map((id) => ({
    optionId: id,
    name: id,
    kind: id,
  }));
  const toolCall = { toolCallId: kind, title: kind, kind };
  const request = { sessionId, toolCall, options };
  const { outcome } = await client.request(methods.client.session.requestPermission, request);
  assert.equal(outcome.outcome, "selected");
  return outcome.optionId;
}

async function answer({ params: { sessionId, prompt }, client }) {
  assert.match(prompt[0].text, /You are the judge/);
  assert.equal(await mayUse(client, sessionId, "read"), "allow_once");
  assert.equal(await mayUse(client, sessionId, "edit"), "reject_once");
  for (const text of process.env.REPLY.match(/[^]{1,7}/g)) {
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
    await client.notify(methods.client.session.update, { sessionId, update });
  }
  return { stopReason: "end_turn" };
}

function openSession({ params }) {
  if (!hasLogin) throw acp.RequestError.authRequired();
  assert.ok(params.cwd.startsWith("/"));
  return { sessionId: "only" };
}

acp
  .agent({ name: "judge" })
  .onRequest(methods.agent.initialize, ({ params }) => {
    assert.equal(params.clientCapabilities.fs.writeTextFile, false);
    return { protocolVersion: acp.PROTOCOL_VERSION, authMethods: [{ id: "env", name: "A key" }] };
  })
  .onRequest(methods.agent.authenticate, ({ params }) => {
    hasLogin = params.methodId === "env";
    return {};
  })
  .onRequest(methods.agent.session.new, openSession)
  .onRequest(methods.agent.session.prompt, answer)
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
