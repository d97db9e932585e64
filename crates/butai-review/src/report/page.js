"use strict";
const [search, noise, found] = ["search", "noise", "found"].map((id) => document.getElementById(id));
const words = (element) => (element ? element.textContent.toLowerCase() : "");

// A line is found by its own words, its object's and its file's.
function filter() {
  const wanted = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (text) => wanted.every((word) => text.includes(word));
  let total = 0;
  for (const file of document.querySelectorAll("details")) {
    const path = words(file.querySelector("h2"));
    const before = total;
    for (const group of file.querySelectorAll("section")) {
      const heading = `${path} ${words(group.querySelector("h3"))}`;
      const start = total;
      for (const line of group.querySelectorAll("li")) {
        line.hidden = !fits(`${heading} ${words(line)}`);
        if (!line.hidden && (noise.checked || !line.classList.contains("noise"))) total += 1;
      }
      group.hidden = total === start;
    }
    const remarks = [...file.querySelectorAll("p")].map(words);
    file.hidden = total === before && ![path, ...remarks].some(fits);
    if (wanted.length && !file.hidden) file.open = true;
  }
  found.textContent = wanted.length ? `${total} found` : "";
}

search.addEventListener("input", filter);
noise.addEventListener("change", filter);
