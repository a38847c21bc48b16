// The form for a module's purpose and notes.

import { field, h, notify } from "./dom.js";
import { drafted, isEdited, savingForm, showTheirs } from "./forms.js";
import { call } from "./server.js";

/** @type {(module: ModuleLine) => Promise<HTMLElement>} */
export async function annotationForm(module) {
  const { path } = module;
  let stored = await call("annotation", { path });
  const shown = stored ?? module;
  const purpose = drafted(`purpose ${path}`, h("textarea", { rows: 2, defaultValue: shown.purpose ?? "" }));
  const placeholder = "What to know before changing it";
  const notes = drafted(`notes ${path}`, h("textarea", { rows: 3, defaultValue: shown.notes ?? "", placeholder }));

  // Only what was edited is sent. An inferred purpose that is sent back would count as written by hand.
  /** @type {(key: "value" | "defaultValue") => Fields} */
  const edited = (key) => ({
    purpose: isEdited(purpose) ? purpose[key] : undefined,
    notes: isEdited(notes) ? notes[key] : undefined,
  });
  const save = async () => {
    try {
      const saved = await call("annotate", { path, ...edited("value"), seen: edited("defaultValue") });
      purpose.value = purpose.defaultValue = saved.purpose ?? "";
      notes.value = notes.defaultValue = saved.notes ?? "";
      notify("Saved in `.context/map.json`.");
    } catch (error) {
      stored = await call("annotation", { path });
      showTheirs(purpose, stored?.purpose ?? purpose.defaultValue);
      showTheirs(notes, stored?.notes ?? notes.defaultValue);
      throw error;
    }
  };
  const hasDraft = isEdited(purpose) || isEdited(notes);
  const body = [field("Purpose", purpose), field("Notes", notes)];
  const reminder = hasDraft && h("span", "warm", "This text has not been saved.");
  return savingForm(body, [h("button", "primary", "Save"), reminder], async () => {
    await save();
    if (reminder) reminder.remove();
  });
}
