import { LIGHT } from "./colours.js";
import { FONT } from "./surface.js";

/**
 * The timeline's present view as an SVG document in light colours, drawn by the same rows.
 * @param {import("./timeline.js").Timeline} timeline
 */
export function timelineSvg(timeline) {
  const { width, height } = timeline;
  const svg = node("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  svg.setAttribute("font-family", FONT.family);
  svg.setAttribute("font-size", String(FONT.size));
  const surface = svgSurface(svg);
  surface.rect(0, 0, width, height, LIGHT.paper);
  timeline.paint(surface);
  return new XMLSerializer().serializeToString(svg);
}

/**
 * @param {string} name
 * @param {Record<string, string | number | number[]>} attributes
 */
function node(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) {
    const words = [value].flat().map((word) => (typeof word === "number" ? +word.toFixed(2) : word));
    element.setAttribute(key, words.join(" "));
  }
  return element;
}

/**
 * @param {Element} parent
 * @returns {import("./surface.js").Surface}
 */
function svgSurface(parent) {
  /** @type {typeof node} */
  const add = (name, attributes) => parent.appendChild(node(name, attributes));
  return {
    theme: LIGHT,
    within(x, y, width, height, paint) {
      const outer = parent;
      parent = add("svg", { x, y, width, height });
      paint();
      parent = outer;
    },
    rect: (x, y, width, height, fill, opacity = 1) => add("rect", { x, y, width, height, fill, opacity }),
    line: (points, stroke, width = 1) =>
      add("polyline", { points, stroke, fill: "none", "stroke-width": width }),
    polygon: (points, fill, opacity = 1) => add("polygon", { points, fill, opacity }),
    text(text, x, y, fill, align = "start") {
      const anchor = align === "center" ? "middle" : align;
      add("text", { x, y: y + FONT.size / 3, fill, "text-anchor": anchor }).textContent = text;
    },
    image(image, from, to) {
      // Embedded, since the picture's own URL expires.
      const canvas = Object.assign(document.createElement("canvas"), {
        width: from.width,
        height: from.height,
      });
      canvas.getContext("2d")?.drawImage(image, -from.x, -from.y);
      add("image", { ...to, href: canvas.toDataURL("image/jpeg"), preserveAspectRatio: "none" });
    },
  };
}
