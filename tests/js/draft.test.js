import assert from "node:assert/strict";
import { test } from "node:test";
import { press } from "../../frontend/static/js/editor/coding.js";
import { answer, newId, paint, Refusal, replace } from "../../frontend/static/js/editor/marks.js";
import { isSameState } from "../../frontend/static/js/editor/steps.js";
import { chance, editAtRandom, SCHEME, sketch, sketched } from "./support.js";
import { newBrowser, Server, Tab } from "./tabs.js";

function mark({ model }, text, answers = {}) {
  for (const span of sketched(text)) {
    model.apply({ marks: paint(model.marks, { ...span, id: newId(), answers }, SCHEME) });
  }
}

function twoTabs() {
  const [server, browser] = [new Server(), newBrowser()];
  return [new Tab(server, browser), new Tab(server, browser), server, browser];
}

test("undo takes back one's own step, and not what came from another tab", async () => {
  const [a, b, server] = twoTabs();
  mark(a, "walk 1-2, walk 3-4, talk 1-4");
  await a.send();
  b.model.apply({ open: { wait: 9000 } });
  await b.send();
  b.model.undo();
  await b.send();
  assert.equal(sketch(server.draft), "talk 1-4, walk 1-2, walk 3-4");
  assert.deepEqual(server.draft.open, {});
  assert.equal(b.model.canUndo, false);
});

test("undo leaves a mark alone that has taken in another tab's", async () => {
  const [a, b] = twoTabs();
  mark(a, "talk 3-4");
  await a.send();
  mark(b, "talk 1-9");
  await b.send();
  assert.throws(() => b.model.undo(), /Another tab/);
  assert.equal(sketch(b.model), "talk 1-9");
});

test("a deletion that was undone offline does not cost another tab's answer", async () => {
  const server = new Server();
  const a = new Tab(server, newBrowser());
  mark(a, "talk 1-2", { note: "old" });
  await a.send();
  const b = new Tab(server, newBrowser());
  b.model.apply({ marks: answer(b.model.marks, b.model.marks[0], "note", "new") });
  await b.send();
  a.model.apply({ marks: [] });
  a.model.undo();
  await a.send();
  assert.deepEqual(server.draft.marks[0].answers, { note: "new" });
});

test("a start outlives a mark that another tab made in its lane", async () => {
  const [a, b] = twoTabs();
  b.model.apply({ open: { walk: 9000 } });
  for (const frame of sketched("wait 1, wait 2")) a.model.apply(press(a.model.state, "wait", frame, SCHEME));
  await b.send();
  assert.deepEqual([sketch(b.model), b.model.state.open], ["wait 1-2", { walk: 9000 }]);
});

test("a submission first shows what a closed tab never sent", async () => {
  const [a, b, server, browser] = twoTabs();
  mark(a, "walk 1-2");
  await a.post().deliver("offline");
  mark(b, "glance 5");
  assert.deepEqual(await b.post("submit").deliver(), { merged: "changes" });
  await b.send("submit");
  assert.equal(sketch(server.draft), "walk 1-2, glance 5");
  assert.deepEqual(Object.keys(browser), []);
});

test("two tabs' marks of different labels are never fused, and a group's never overlap", async () => {
  const [a, b, server] = twoTabs();
  mark(a, "walk 0-6, talk 0-6");
  await a.send();
  mark(b, "wait 4-8, talk 4-8");
  await b.send();
  assert.equal(sketch(server.draft), "talk 0-8, walk 0-4, wait 4-8");
});

test("a drag that is not sent yet takes one entry on the shelf", () => {
  const [{ model }, , , browser] = twoTabs();
  mark({ model }, "talk 1-2");
  for (const end_ms of [3000, 4000, 5000]) model.apply({ marks: [{ ...model.marks[0], end_ms }] }, "drag");
  assert.equal(JSON.parse(Object.values(browser)[0]).log.length, 2);
  assert.equal(sketch(new Tab(new Server(), browser).model), "talk 1-5");
});

/**
 * Runs `edit(tab)` among new tabs, closed tabs, reloads and a bad network, in two browsers. Then one of
 * them saves, and a tab that has long been open in the other submits.
 */
async function sitting(dice, edit) {
  const [server, home, work] = [new Server(), newBrowser(), newBrowser()];
  const submitter = new Tab(server, home);
  let others = [];
  for (let n = 0; n < 120; n++) {
    const tab = dice.pick([submitter, ...others]);
    const open = (browser) => others.length < 3 && others.push(new Tab(server, browser));
    const close = async () => {
      await tab.deliver(dice.pick(["offline", "answer lost"]));
      others = others.filter((each) => each !== tab);
    };
    await dice.pick([
      ...Array(6).fill(() => edit(tab)),
      () => tab.post(),
      () => tab.post().deliver(),
      () => tab.deliver(dice.pick(["answered", "offline", "answer lost"])),
      () => open(dice.pick([home, home, work])),
      dice.pick([close, () => close().then(() => open(tab.browser))]),
    ])();
  }
  await new Tab(server, work).send();
  await submitter.send("submit");
  assert.ok(isSameState(server.draft, submitter.model.state));
  return server.draft;
}

test("whatever happens to tabs and the network, the submission holds each mark as it was last left", async () => {
  for (let seed = 0; seed < 150; seed++) {
    const dice = chance(seed);
    /** The model: by its start, each mark's note, or undefined once it is deleted. No two notes are alike. */
    const expected = new Map();
    const histories = new Map();
    /** An undo brings an old note back, so the note no longer shows which other tabs are up to date. */
    const undoneIn = new Map();
    let count = 0;

    const submitted = await sitting(dice, (tab) => {
      const { model } = tab;
      if (!histories.has(tab)) histories.set(tab, []);
      const history = histories.get(tab);
      const noteAt = (ms) => model.marks.find(({ start_ms }) => start_ms === ms)?.answers.note;
      // Edits of a mark that is out of date in this tab have no one right result: the next test has those.
      const isCurrent = (ms) => noteAt(ms) === expected.get(ms) && (undoneIn.get(ms) ?? tab) === tab;
      const did = (ms, was) => history.push({ ms, was, now: expected.set(ms, noteAt(ms)).get(ms) });
      const [action, old] = [dice.pick(["add", "add", "write", "delete", "undo"]), dice.pick(model.marks)];
      const note = String(++count);

      if (action === "add") {
        mark(tab, `${dice.pick(["walk", "wait", "talk"])} ${count}-${count + 1}`, { note });
        did(1000 * count, undefined);
      } else if (action === "undo" && history.length && isCurrent(history.at(-1).ms)) {
        const { ms, was, now } = history.pop();
        if (expected.get(ms) !== now) return assert.throws(() => model.undo(), Refusal);
        model.undo();
        expected.set(ms, was);
        undoneIn.set(ms, tab);
      } else if (action !== "undo" && old && isCurrent(old.start_ms)) {
        const marks =
          action === "write" ? answer(model.marks, old, "note", note) : replace(model.marks, [old], []);
        model.apply({ marks });
        did(old.start_ms, old.answers.note);
      }
    });

    const notes = submitted.marks.map(({ start_ms, answers }) => [start_ms, answers.note]);
    assert.deepEqual(
      notes,
      [...expected].filter(([, note]) => note),
      `seed ${seed}`,
    );
  }
});

test("however tabs' edits collide, every save is one that the server accepts", async () => {
  let marks = 0;
  for (let seed = 0; seed < 100; seed++) {
    const dice = chance(seed);
    marks += (await sitting(dice, ({ model }) => editAtRandom(model, dice))).marks.length;
  }
  assert.ok(marks > 500);
});
