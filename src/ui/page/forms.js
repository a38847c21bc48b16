// Forms that lose no text: neither what was typed into them, nor what someone else saved meanwhile.

import { advice, button, fill, h, messageOf } from "./dom.js";

/**
 * Keeps a box's unsaved text for as long as the tab is open. Its `defaultValue` is the text that the edit began from.
 * @template {TextBox} Box
 * @param {string} key
 * @param {Box} box
 * @returns {Box}
 */
export function drafted(key, box) {
  const draft = JSON.parse(sessionStorage.getItem(key) ?? "null");
  if (draft) Object.assign(box, draft);
  box.dataset.draft = key;
  box.addEventListener("input", () => storeDraft(box));
  return box;
}

/** @type {(box: TextBox) => boolean} */
export const isEdited = (box) => box.value !== box.defaultValue;

/** @type {(box: TextBox) => void} */
function storeDraft(box) {
  const { value, defaultValue, dataset } = box;
  if (!dataset.draft) return;
  if (isEdited(box)) sessionStorage.setItem(dataset.draft, JSON.stringify({ defaultValue, value }));
  else sessionStorage.removeItem(dataset.draft);
}

/** @type {(form: Element) => void} */
export function dropDrafts(form) {
  for (const box of form.querySelectorAll("[data-draft]"))
    sessionStorage.removeItem(box.getAttribute("data-draft") ?? "");
  for (const note of form.querySelectorAll(".theirs")) note.remove();
}

/**
 * After a refused save, shows the text that is `stored` now below the user's own. Saving again then replaces it.
 * @type {(box: TextBox, stored: string) => void}
 */
export function showTheirs(box, stored) {
  if (stored === box.defaultValue) return;
  const own = isEdited(box) ? box.value : stored;
  Object.assign(box, { defaultValue: stored, value: own });
  storeDraft(box);
  const label = box.closest("label");
  if (label?.nextElementSibling?.matches(".theirs")) label.nextElementSibling.remove();
  if (own === stored) return;
  const note = "Someone else has saved this. Add what you want of it above, and save again.";
  label?.after(h("div", "theirs", h("div", "warm", note), h("blockquote", "", stored || "(nothing)")));
}

/**
 * Makes a form run `save` once at a time, and say below `buttons` why that failed.
 * @type {(body: Child, buttons: Child, save: () => Promise<unknown>) => HTMLFormElement}
 */
export function savingForm(body, buttons, save) {
  const trouble = h("p", { className: "warm", role: "alert" });
  const form = h("form", "", body, trouble, h("div", "bar", buttons));
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await save();
      dropDrafts(form);
      fill(trouble);
    } catch (error) {
      fill(trouble, "Not saved: ", advice(messageOf(error)));
    }
    form.ariaBusy = null;
  };
  return form;
}

/**
 * A form over the page, which stays open if saving fails. Only Cancel discards what was typed.
 * @type {(title: string, body: Child, verb: string, save: () => Promise<unknown>) => HTMLDialogElement}
 */
export function dialog(title, body, verb, save) {
  const cancel = button("Cancel", () => {
    dropDrafts(box);
    box.close();
  });
  const saveAndClose = () => save().then(() => box.close());
  const form = savingForm([h("h2", "", title), body], [h("button", "primary", verb), cancel], saveAndClose);
  /** @type {HTMLDialogElement} */
  const box = h("dialog", { ariaLabel: title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
  return box;
}
