// A box that scrolls sideways must show it, and be reachable by keyboard.
function markScrollers() {
  const boxes = `.math > mjx-container, .output, .highlight, pre,
    .pst-scrollable-table-container`;
  // Measure all before marking any, or each mark would lay the page out again.
  const measured = [...document.querySelectorAll(`article :is(${boxes})`)].map(
    (box) => [box, box.clientWidth && box.scrollWidth - box.clientWidth, box.scrollLeft],
  );
  for (const [box, hidden, left] of measured) {
    // A slanted letter overhangs its formula by a pixel or two.
    const scrolls = hidden > (box.matches("span > *") ? 3 : 0);
    if (scrolls) box.tabIndex = 0;
    box.classList.toggle("more-left", scrolls && left > 2);
    box.classList.toggle("more-right", scrolls && left < hidden - 2);
  }
}

// Printed columns must scroll to stay lined up, but printed sentences can wrap.
function wrapSentences() {
  for (const printed of document.querySelectorAll(".output.stream pre"))
    printed.classList.toggle("sentences", !/\S[ \u3000]{2}/.test(printed.textContent));
}

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const say = (english, japanese) =>
  document.documentElement.lang === "ja" ? japanese : english;

// A figure or a slider opens at full size, over the page, and can be saved from there.
function makeFiguresEnlarge() {
  const dialog = document.body.appendChild(make("dialog", { className: "enlarged" }));
  dialog.onclick = ({ target }) => target.closest("a, .ngd-slider") || dialog.close();
  dialog.onkeydown = (key) => key.stopPropagation(); // or Sphinx would take Escape
  const chapter = DOCUMENTATION_OPTIONS.pagename.split("/").pop();
  const figures = "article figure:not(.slider, .ngd-slider) img, article .ngd-slider";
  document.querySelectorAll(figures).forEach((figure, index) => {
    const name = say("Enlarge or save", "拡大・保存");
    const button = make("button", { className: "enlarge", title: name });
    if (figure.matches("img")) {
      figure.replaceWith(button);
      button.append(figure);
    } else figure.querySelector("input").before(button);

    button.onclick = () => {
      const copy = figure.cloneNode(true);
      const close = make("button", { textContent: "×", ariaLabel: say("Close", "閉じる") });
      const save = make("a", { textContent: say("Save as PNG", "PNG で保存") });
      // From disk, a browser opens an image that it is asked to download.
      Object.assign(save, { href: copy.src ?? "#", target: "_blank" });
      save.download = `${chapter}-${index + 1}.png`;
      if (!copy.src)
        save.onclick = async (click) => {
          click.preventDefault();
          make("a", { href: await snapshot(copy), download: save.download }).click();
        };
      copy.querySelectorAll("button, .still").forEach((part) => part.remove());
      dialog.replaceChildren(close, save, copy);
      dialog.showModal();
    };
  });
}

// A slider's present frame, with its key and its value, as the address of a PNG.
async function snapshot(slider) {
  const [width, scale] = [560, 4];
  const card = slider.querySelector(".live").cloneNode(true);
  card.querySelector("input").remove();
  card.style = `width: ${width}px; padding: 8px; box-sizing: border-box;
    font: 15px/1.5 sans-serif; color: #222; background: #fff`;
  const height = document.body.appendChild(card).offsetHeight;
  card.remove();
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <foreignObject width="100%" height="100%">${new XMLSerializer().serializeToString(card)}
    </foreignObject></svg>`;
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(drawing)}` });
  await image.decode();
  const canvas = make("canvas", { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

// Both editions have the same sections. A place is a section, and a share of its height.
const READING_LINE = 100; // pixels from the top of the window, just under the header

function sectionSpans() {
  const headings = [...document.querySelectorAll("article section > :is(h1, h2, h3, h4)")];
  const tops = headings.map((heading) => heading.getBoundingClientRect().top);
  tops.push(document.querySelector("article").getBoundingClientRect().bottom);
  return headings.map(({ parentNode: { id } }, k) => (
    { id, top: tops[k] - READING_LINE, height: tops[k + 1] - tops[k] }));
}

function takePlaceTo(twin) {
  const here = scrollY && sectionSpans().findLast(({ top }) => top <= 0);
  twin.search = here ? `at=${(-here.top / here.height).toFixed(3)}` : location.search;
  twin.hash = here ? here.id : "";
}

function returnToPlace() {
  const share = new URLSearchParams(location.search).get("at");
  const here = share && sectionSpans().find(({ id }) => `#${id}` === location.hash);
  if (!here) return;
  scrollBy({ top: here.top + share * here.height, behavior: "instant" });
  history.replaceState(null, "", location.pathname + location.hash);
}

// The theme leaves a phone's drawer open over the section that its link led to.
function closeDrawersAfterLinks() {
  for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]"))
    drawer.addEventListener("click", ({ target }) => target.closest("a") && drawer.close());
}

// Typesetting moves everything, and what a search found may be folded or far down.
function showWhatWasAskedFor() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const part = target?.closest("section:has(> :is(h1, h2, h3, h4)), dl.py");
  const marks = [...(part?.querySelectorAll(".highlighted") ?? [])];
  const word = marks.find((mark) => !mark.closest("pre, svg")) ?? marks[0];
  if (!word) return;
  word.closest(".toggle-hidden")?.querySelector(".admonition-title").click();
  word.closest("details")?.setAttribute("open", "");
  part.scrollIntoView({ behavior: "instant" });
  if (word.getBoundingClientRect().bottom > innerHeight)
    word.scrollIntoView({ behavior: "instant", block: "center" });
}

addEventListener("DOMContentLoaded", () => {
  makeFiguresEnlarge();
  wrapSentences();
  closeDrawersAfterLinks();
  const twin = document.querySelector("a.twin");
  twin?.addEventListener("click", () => takePlaceTo(twin));
  document.querySelector("a.btn-download-source-button")?.setAttribute("download", "");
});
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  markScrollers();
  returnToPlace();
  setTimeout(showWhatWasAskedFor, 20); // Sphinx marks the words after 10 ms
});
addEventListener("resize", markScrollers);
addEventListener("click", () => setTimeout(markScrollers), true);
addEventListener("toggle", markScrollers, true);
addEventListener("scroll", ({ target }) => target !== document && markScrollers(), true);
