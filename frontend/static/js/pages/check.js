// Plays the stretches that the model is least sure of, one after another.
import { Queue } from "../checking/queue.js";
import { Autosave } from "../editor/autosave.js";
import { end } from "../editor/coding.js";
import { Editor } from "../editor/editor.js";
import { annotatorApi, api } from "../lib/api.js";
import { element, pageData, part } from "../lib/dom.js";
import { connectDialogs } from "../lib/dialogs.js";
import { gaps } from "../lib/time.js";
import { eachBar } from "../timeline/rows.js";

/** @typedef {import("../checking/queue.js").Stretch} Stretch */

const RETRY_MS = 1000;
/** A longer pause between two key presses or clicks is a break, and not time spent. */
const BREAK_MS = 30_000;

/** @type {{next: string, by_link?: boolean}} */
const setup = pageData("setup");
/** @type {import("../checking/queue.js").Call} */
const call = setup.by_link ? annotatorApi : (url, body) => api(url, body ? "POST" : "GET", body);
const queue = new Queue(call, setup.next);
const root = part(document, "editor");
const heading = part(document, "heading");
const request = part(root, "request");
part(root, "scroll").before(request);
connectDialogs(() => editor?.player.pause());

/** @type {Editor | undefined} */
let editor;
/** @type {Stretch | undefined} */
let shown;
let [answered, activeMs, actedAt, sureItIsEmpty] = [0, 0, 0, false];

const autosave = new Autosave(part(root, "save-state"), async () => {
  await queue
    .sync((message) => alert(`An answer was not saved. ${message}`))
    .catch((error) => {
      if (!shown) part(document, "pause").textContent = error.message;
      throw error;
    });
  show();
});
ask();

function ask() {
  autosave.changed({ quietly: true });
  autosave.flush();
}

/** Puts the first stretch of the queue on screen, unless it is there already. */
function show() {
  const { batch, ahead } = queue;
  const [stretch] = ahead;
  if (!batch) return;
  part(document, "pause").hidden = Boolean(stretch);
  part(document, "workplace").hidden = !stretch;
  if (stretch !== shown) open((shown = stretch));
  preload(ahead.slice(1));
  if (stretch) return;
  const [waits, stopped] = [batch.running && batch.more_soon, !batch.running];
  part(document, "pause").textContent = stopped
    ? "Checking has been stopped. Your answers are saved."
    : waits || batch.stretches.length
      ? "Choosing what to show you…"
      : "There is nothing more for you to check at the moment. Your answers are saved.";
  if (waits) setTimeout(ask, RETRY_MS);
}

/** @param {Stretch | undefined} stretch */
function open(stretch) {
  if (!stretch || !queue.batch) return editor?.player.pause();
  const { start_ms, end_ms, role, marks } = stretch;
  // Within one film a seek will do.
  const clip = editor?.player.clip.film === stretch.clip.film ? editor?.player.clip : undefined;
  const task = { ...queue.batch, clip: clip ?? stretch.clip, marks, editable: { start_ms, end_ms } };
  if (editor) editor.load(task);
  else editor = mount(task);
  editor.model.choose(editor.model.marks[0]?.id ?? "");
  editor.timeline.show(around(stretch, 2));
  replay();

  [activeMs, actedAt, sureItIsEmpty] = [0, performance.now(), false];
  request.dataset.shown = role;
  for (const text of request.querySelectorAll("p")) text.hidden = text.dataset.role !== role;
  heading.textContent = role === "checked" ? "Check" : "Mark it"; // on a phone, the request is out of sight
  part(root, "verb").textContent = role === "checked" ? "Accept" : "Done";
  part(root, "back", HTMLButtonElement).disabled = !queue.behind.length;
  part(document, "tally").textContent = answered ? `${answered} done on this page` : "";
}

/** @param {import("../editor/editor.js").Task} task */
function mount(task) {
  const mounted = new Editor(root, task, {
    renew: async () => (shown ? (await call(shown.url)).clip : null),
    commands: {
      accept: { label: "Accept, and play the next stretch", keys: ["Enter", "Ctrl+Enter"], run: accept },
      back: { label: "Go back to the stretch before", keys: ["b"], run: back },
      rewind: { label: "Play the stretch again", keys: ["r"], run: replay },
      write: { label: "Type its answer; Enter to leave", keys: ["w"], run: () => mounted.form.focus() },
    },
  });
  mounted.timeline.overlays.push((surface, view, height) =>
    eachBar(gaps(shown ? [shown] : [], view.whole), view, (x, width) =>
      surface.rect(x, 0, width, height, surface.theme.muted, 0.6),
    ),
  );
  for (const name of ["keydown", "pointerdown"]) document.addEventListener(name, countTime, true);
  return mounted;
}

/** @type {(stretch: Stretch, contexts: number) => import("../lib/time.js").Span} */
function around({ start_ms, end_ms, clip }, contexts) {
  const marginMs = contexts * (queue.batch?.context_ms ?? 0);
  return { start_ms: Math.max(0, start_ms - marginMs), end_ms: Math.min(clip.end_ms, end_ms + marginMs) };
}

function replay() {
  editor?.loop(undefined);
  if (shown) editor?.player.setLoop(around(shown, 1));
}

function countTime() {
  activeMs += Math.min(performance.now() - actedAt, BREAK_MS);
  actedAt = performance.now();
}

/** A state that is still open runs to the end of the stretch. */
function accept() {
  if (!editor || !shown) return;
  const { model } = editor;
  const whole = shown;
  if (
    model.openLabels.some(({ key }) =>
      editor?.attempt(() => model.apply(end(model.state, key, whole, model.scheme))),
    )
  ) {
    return;
  }
  // People come to accept by habit, and an empty answer given that way would spoil the estimate.
  if (shown.role !== "checked" && !model.marks.length && !sureItIsEmpty) {
    sureItIsEmpty = true;
    return editor.say("Nothing is marked. If nothing happens in this stretch, press Done again.");
  }
  answered += queue.ahead[0].version ? 0 : 1;
  queue.answer({
    labels: model.scheme.labels.map(({ key }) => key),
    marks: model.marks.map(({ id, ...mark }) => mark),
    active_ms: Math.round(activeMs),
  });
  show();
  autosave.changed();
  autosave.flush();
}

function back() {
  if (editor?.model.canUndo && !confirm("Go back, and lose your changes to this stretch?")) return;
  queue.back();
  show();
}

/** @type {Map<number, HTMLVideoElement>} */
const preloading = new Map();

/**
 * Has the browser fetch the pictures of the next stretches, so that they start at once.
 * @param {Stretch[]} stretches
 */
function preload(stretches) {
  for (const [id, video] of preloading) {
    if ([shown, ...stretches].some((stretch) => stretch?.id === id)) continue;
    video.removeAttribute("src");
    video.load();
    preloading.delete(id);
  }
  for (const stretch of stretches.filter(({ id }) => !preloading.has(id))) {
    const currentTime = around(stretch, 1).start_ms / 1000;
    preloading.set(stretch.id, element("video", { preload: "auto", src: stretch.clip.url, currentTime }));
  }
}
