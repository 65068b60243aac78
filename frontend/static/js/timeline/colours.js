/** Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness. */
export const COLOURS = {
  blue: "#0072b2",
  orange: "#e69f00",
  green: "#009e73",
  pink: "#cc79a7",
  sky: "#56b4e9",
  red: "#d55e00",
  yellow: "#f0e442",
};

const SERIES = [COLOURS.sky, COLOURS.orange, COLOURS.green, COLOURS.pink, COLOURS.yellow];

/** Colours for neighbouring things. Black text is readable on each. */
export const seriesColour = (/** @type {number} */ index) => SERIES[index % SERIES.length];

export const LIGHT = { paper: "#ffffff", lane: "#f1f3f7", grid: "#d5d9e2", muted: "#5d6678", ink: "#1f2530" };
export const DARK = { paper: "#13171f", lane: "#1e2430", grid: "#3a4356", muted: "#a4acba", ink: "#e6e9ef" };

/** @typedef {typeof LIGHT} Theme */
