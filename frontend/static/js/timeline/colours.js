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

/**
 * Black or white, whichever has the higher contrast on a colour, by WCAG's luminance.
 * @param {string} colour as #rrggbb
 */
export function inkOn(colour) {
  const linear = (/** @type {number} */ at) => (parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2;
  return 0.2126 * linear(1) + 0.7152 * linear(3) + 0.0722 * linear(5) > 0.179 ? "#000" : "#fff";
}

export const LIGHT = { paper: "#ffffff", lane: "#f1f3f7", grid: "#d5d9e2", muted: "#5d6678", ink: "#1f2530" };
export const DARK = { paper: "#13171f", lane: "#1e2430", grid: "#3a4356", muted: "#a4acba", ink: "#e6e9ef" };

/** @typedef {typeof LIGHT} Theme */
