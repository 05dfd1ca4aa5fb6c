const byId = (id) => document.getElementById(id);

// Gives the reply, or throws an error whose message a person can act on.
async function ask(route, body, token) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token.replace(/[^!-~]/g, "?")}` };
  const reply = await fetch(route, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Check that samesense is still running, and try again.");
  });
  if (reply.ok) return reply;
  const { error } = await reply.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? `The server failed (${reply.status}).`), { status: reply.status });
}
