/** Real drafts in tabs of pretend browsers, on a network that the test works by hand. */

import { Draft } from "../../frontend/static/js/annotate/draft.js";
import { assertStorable, modelOf, SCHEME } from "./support.js";

/** The protocol of annotator/work/saving.py. */
export class Server {
  draft = { marks: [], open: {}, watched: [], active_ms: 0, writer: "", sequence: 0, includes: {} };
  submitted = false;

  answer(action, { base, ...sent }) {
    const { writer, sequence } = this.draft;
    assertStorable(sent, SCHEME);
    if (this.submitted) return { submitted: writer === sent.writer ? "here" : "elsewhere" };
    if (writer !== sent.writer && (writer !== base.writer || sequence !== base.sequence)) {
      return { newer: this.draft };
    }
    this.draft = sent;
    this.submitted = action === "submit";
    return this.submitted ? { submitted: "here" } : {};
  }
}

/** A browser is its localStorage. */
export const newBrowser = () =>
  Object.create({
    setItem(key, value) {
      this[key] = value;
    },
    removeItem(key) {
      delete this[key];
    },
  });

export class Tab {
  model = modelOf(SCHEME);
  #inFlight;

  constructor(server, browser) {
    Object.assign(this, { server, browser });
    this.focus();
    const effort = { progress: { watched: [], active_ms: 0 }, include() {} };
    this.draft = new Draft(
      { url: "/", key: "task", draft: structuredClone(server.draft) },
      this.model,
      effort,
    );
    this.draft.gather();
    this.model.addEventListener("change", ({ detail }) => this.focus().draft.record(detail));
  }

  focus() {
    Object.defineProperty(globalThis, "localStorage", { value: this.browser, configurable: true });
    return this;
  }

  /** Starts a request, which waits for `deliver`. As in the page, there is one at a time. */
  post(action = "save") {
    if (this.#inFlight) return this;
    const flight = (this.#inFlight = { action });
    globalThis.fetch = (_url, { body }) =>
      new Promise((resolve, reject) => Object.assign(flight, { body, resolve, reject }));
    flight.outcome = this.focus().draft.send(action);
    return this;
  }

  /** @param {"answered" | "offline" | "answer lost"} fate */
  async deliver(fate = "answered") {
    const { action, body, resolve, reject, outcome } = this.#inFlight ?? {};
    this.#inFlight = undefined;
    this.focus();
    const answer = body && fate !== "offline" && this.server.answer(action, JSON.parse(body));
    if (fate === "answered") resolve?.({ ok: true, text: async () => JSON.stringify(answer) });
    else reject?.(new Error(fate));
    return outcome?.catch((error) => {
      if (error.cause?.message !== fate) throw error;
    });
  }

  /** Sends until nothing new comes back. */
  async send(action = "save") {
    await this.deliver();
    for (;;) {
      const answer = await this.post(action).deliver();
      if (!answer.merged) return answer;
    }
  }
}
