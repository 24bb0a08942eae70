// Controls that each define one key of the address, change it, and show its value.

/**
 * @param {string} id a section's
 * @returns {Key} for a control that filters the section
 */
function filterOf(id) {
  return { reveal: () => goTo(byId(id)) };
}

/**
 * @param {string} name
 * @param {Key} key
 * @param {string} label
 */
function searchBox(name, key, label) {
  const input = el("input", { type: "search", name, placeholder: label, "aria-label": label, autocomplete: "off", spellcheck: "false" });
  address.define(name, key);
  address.watch([name], () => {
    // An assignment would move the caret.
    if (input.value !== address.get(name)) input.value = address.get(name);
  });
  input.addEventListener("input", () => address.change({ [name]: input.value }, { typed: name }));
  input.addEventListener("change", () => (address.typing = ""));
  return input;
}

/**
 * Returns a test of whether a lower-case text has every word that was typed.
 * @param {string} typed
 * @returns {(text: string) => boolean}
 */
function matcher(typed) {
  const words = typed.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}

/**
 * @param {string} name
 * @param {Key} key
 * @param {Part} label
 */
function checkbox(name, key, label) {
  const input = el("input", { type: "checkbox", name });
  address.define(name, { ...key, accepts: (value) => value === "yes" });
  address.watch([name], () => (input.checked = Boolean(address.get(name))));
  input.addEventListener("change", () => address.change({ [name]: input.checked ? "yes" : "" }));
  return el("label", "check", input, label);
}

/**
 * Makes a menu whose first choice leaves everything in.
 * @param {string} name
 * @param {Key} key
 * @param {string} everything
 * @param {string[]} choices
 * @param {(choice: string) => string} [label]
 */
function menu(name, key, everything, choices, label = String) {
  const select = el("select", { name, "aria-label": everything }, el("option", "", everything), choices.map((choice) => el("option", "", label(choice))));
  address.define(name, { ...key, accepts: (value) => choices.includes(value) });
  address.watch([name], () => {
    select.selectedIndex = choices.indexOf(address.get(name)) + 1;
    select.hidden = choices.length < 2 && !address.get(name);
  });
  select.addEventListener("change", () => address.change({ [name]: choices[select.selectedIndex - 1] ?? "" }));
  return select;
}

/** @param {string} name */
function pressedIn(name) {
  return address.get(name).split(",").filter(Boolean);
}

/**
 * Makes buttons of which any number can be pressed. A choice is also its button's class.
 * @param {string} name
 * @param {Key} key
 * @param {string[]} choices
 */
function chips(name, key, choices) {
  const buttons = choices.map((choice) => button(choice, () => {
    const pressed = pressedIn(name);
    address.change({ [name]: choices.filter((other) => pressed.includes(other) !== (other === choice)).join(",") });
  }, choice));
  address.define(name, { ...key, accepts: (value) => value.split(",").every((choice) => choices.includes(choice)) });
  address.watch([name], () => buttons.forEach((chip, i) => (chip.ariaPressed = String(pressedIn(name).includes(choices[i])))));
  return el("div", { class: "chips", role: "group", "aria-label": capitalized(name) }, buttons);
}
