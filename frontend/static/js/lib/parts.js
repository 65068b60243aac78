/** Components keep their markup in templates and name its parts with `data-part`. */

/**
 * @template {Element} [T=HTMLElement]
 * @param {ParentNode} root
 * @param {string} name
 * @param {new () => T} [type]
 * @returns {T}
 */
export function part(root, name, type) {
  const found = root.querySelector(`[data-part="${name}"]`);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`The page has no part "${name}".`);
  return /** @type {T} */ (found);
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
