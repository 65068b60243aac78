import { refreshLiveParts } from "../lib/live.js";

const PERIOD_MS = 5000;

/** Annotators arrive and submit without warning, so pages that show their work keep looking. */
export function followPeople() {
  setInterval(() => document.hidden || refreshLiveParts().catch(() => {}), PERIOD_MS);
}
