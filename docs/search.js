// Lists the exact matches of a name, a command or an option above the theme's own results.
const MOST_EXACT = 4;
const site = new URL(".", document.currentScript.src);
const field = document.querySelector(".md-search__input");
const exact = Object.assign(document.createElement("ol"), { className: "md-search-result__list" });
document.querySelector(".md-search-result__meta").after(exact);

// The theme knows our names by their package. It reads a leading dash as "without", and the word
// "a" as any word that begins so.
const { get, set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
const typed = () => get.call(field).replace(/\bkt\./g, "knightstour.");
Object.defineProperty(field, "value", { get: () => typed().replace(/(^|\s)(-+|an? )/g, "$1"), set });

// The sections of the reference, whose anchors are knightstour.Tour.moves or knightstour-solve.
const sections = fetch(new URL("search/search_index.json", site))
  .then((response) => response.json())
  .then(({ docs }) => docs.filter(({ location }) => /^(api|commands)\/#knightstour/.test(location)));

const anchor = (section) => section.location.split("#")[1];
const parts = (name) => name.toLowerCase().split(/[-. ]/);

function withName(all, name) {
  const isWhole = (section) => anchor(section).toLowerCase().endsWith(name.replace(" ", "-"));
  const depth = (section) => parts(anchor(section)).length;
  return all
    .filter((section) => parts(anchor(section)).at(-1) === parts(name).at(-1))
    .filter((section) => isWhole(section) || /^\w+\.\w+$/.test(name)) // as in model.step
    .sort((a, b) => isWhole(b) - isWhole(a) || depth(a) - depth(b));
}

function withOption(all, option) {
  const row = new RegExp(`^ {2}(-\\S+, )?${option}[ ,].*(\\n {3}.*)*`, "m");
  return all
    .filter(({ location, text }) => location.startsWith("commands") && row.test(text))
    .map((section) => ({ ...section, text: `<p>${section.text.match(row)[0]}</p>` }));
}

// The theme's own markup, so that its keys work. Enter follows the highest score.
function item(section, rank) {
  const opening = section.text.match(/<p>.*?<\/p>/s)?.[0] ?? "";
  return `<li class="md-search-result__item">
    <a href="${new URL(section.location, site)}" class="md-search-result__link" tabindex="-1">
      <article class="md-search-result__article md-typeset" data-md-score="${1e12 - rank}">
        <h2>${anchor(section).replace("-", " ")}</h2>${opening}
      </article></a></li>`;
}

async function showExact() {
  const all = await sections;
  const query = typed().trim().toLowerCase().replace(/\(\)?$/, "");
  const found = /^--?[a-z-]+$/.test(query) ? withOption(all, query) : withName(all, query);
  exact.innerHTML = found.slice(0, MOST_EXACT).map(item).join("");
}

for (const event of ["input", "focus"]) field.addEventListener(event, showExact);
field.form.addEventListener("reset", () => exact.replaceChildren());
