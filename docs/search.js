// The search reads a leading dash as "without", and knows our names by their package.
const field = document.querySelector(".md-search__input");
const { get, set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
Object.defineProperty(field, "value", {
  get: () => get.call(field).replace(/(^|\s)-+/g, "$1").replace(/\bkt\./g, "knightstour."),
  set,
});
