/** Components keep their markup in templates and name its parts with `data-part`. */

import { find } from "./dom.js";

/**
 * @template {Element} [T=HTMLElement]
 * @param {ParentNode} root
 * @param {string} name
 * @param {new () => T} [type]
 * @returns {T}
 */
export function part(root, name, type) {
  return find(`[data-part="${name}"]`, type, root);
}

/**
 * A copy of the element in a `<template>` part.
 * @param {ParentNode} root
 * @param {string} name
 */
export function stamp(root, name) {
  const { content } = part(root, name, HTMLTemplateElement);
  return /** @type {HTMLElement} */ (document.importNode(content, true).firstElementChild);
}
