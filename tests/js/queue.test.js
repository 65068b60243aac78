import assert from "node:assert/strict";
import { test } from "node:test";
import { Queue } from "../../frontend/static/js/checking/queue.js";
import { ApiError } from "../../frontend/static/js/lib/api.js";

const ids = (stretches) => stretches.map(({ id }) => id);
const answer = (label) => ({ labels: [label], marks: [{ label }], active_ms: 1000 });

/** A queue that holds stretches 1 to 3, from a server that offers `offered` and throws `failures` in turn. */
async function checking() {
  const server = { offered: [1, 2, 3], failures: [], stored: [], refusals: [] };
  const queue = new Queue(async (url, body) => {
    if (url === "next")
      return { stretches: server.offered.map((id) => ({ id, url: `check ${id}`, marks: [] })) };
    if (server.failures.length) throw server.failures.shift();
    server.stored.push([url, body.labels[0], body.version]);
    return { version: (body.version ?? 0) + 1 };
  }, "next");
  const sync = () => queue.sync((message) => server.refusals.push(message));
  await sync();
  return { queue, server, sync };
}

test("answering moves on at once, and the answers are sent later in order", async () => {
  const { queue, server, sync } = await checking();
  queue.answer(answer("walk"));
  queue.answer(answer("wait"));
  assert.deepEqual([ids(queue.ahead), server.stored], [[3], []]);
  server.offered = [2, 3, 4];
  await sync();
  assert.deepEqual(server.stored, [
    ["check 1", "walk", undefined],
    ["check 2", "wait", undefined],
  ]);
  assert.deepEqual(ids(queue.ahead), [3, 4]);
});

test("the stretch on screen stays, and those that were withdrawn behind it go", async () => {
  const { queue, server, sync } = await checking();
  server.offered = [3, 4];
  await sync();
  assert.deepEqual(ids(queue.ahead), [1, 3, 4]);
});

test("going back shows the earlier answer, and a new one names the version that it replaces", async () => {
  const { queue, server, sync } = await checking();
  queue.answer(answer("walk"));
  queue.back();
  assert.deepEqual(queue.ahead[0].marks, [{ label: "walk" }]);
  queue.answer(answer("wait"));
  await sync();
  assert.deepEqual(server.stored.at(-1), ["check 1", "wait", 1]);
});

test("stretches that one has gone back over stay, though the server no longer offers them", async () => {
  const { queue, server, sync } = await checking();
  for (const label of ["walk", "wait"]) queue.answer(answer(label));
  for (let presses = 0; presses < 3; presses++) queue.back();
  server.offered = [3];
  await sync();
  assert.deepEqual(ids(queue.ahead), [1, 2, 3]);
});

test("an answer outlasts a lost connection, a busy server and being signed out", async () => {
  const { queue, server, sync } = await checking();
  server.failures = [
    new TypeError("No connection"),
    ...[503, 429, 401].map((status) => new ApiError(status)),
  ];
  queue.answer(answer("walk"));
  for (const failure of [...server.failures]) await assert.rejects(sync, failure);
  await sync();
  assert.deepEqual([server.stored, server.refusals], [[["check 1", "walk", undefined]], []]);
});

test("a refused answer is reported, holds up no other, and its stretch can come again", async () => {
  const { queue, server, sync } = await checking();
  server.failures = [new ApiError(400, { detail: "Some of it is private now." })];
  for (const label of ["walk", "wait"]) queue.answer(answer(label));
  await sync();
  assert.deepEqual(server.refusals, ["Some of it is private now."]);
  assert.deepEqual(server.stored, [["check 2", "wait", undefined]]);
  assert.deepEqual(ids(queue.ahead), [3, 1]);
});
