// Keeps a page up to date. Every page works without it.

import { restoreDrafts } from "./forms.js";

const SECONDS_BETWEEN_ASKS = 0.7;
const regions = (page) => page.querySelectorAll("[data-live]");
const served = new Map([...regions(document)].map((region) => [region.id, region.innerHTML]));

function isInUse(region) {
  const typedIn = (field) => field === document.activeElement || field.value !== field.defaultValue;
  const selection = getSelection();
  return (
    [...region.querySelectorAll("input:not([type=hidden]), textarea")].some(typedIn) ||
    (!selection.isCollapsed && region.contains(selection.anchorNode)) ||
    region.matches(":active")
  );
}

// What was open, scrolled or in focus stays so.
function replace(region, html) {
  const nameOf = (each) => [each.tagName, each.closest("[id]").id, each.href, each.value].join();
  const parts = () => [...region.querySelectorAll("details, .scroll, a, button, summary")];
  const stateOf = ({ open, scrollTop, scrollLeft }) => ({ open, scrollTop, scrollLeft });
  const before = Map.groupBy(parts(), nameOf);
  const states = new Map(parts().map((each) => [each, stateOf(each)]));
  const focused = document.activeElement;
  region.innerHTML = html;
  for (const part of parts()) {
    const old = before.get(nameOf(part))?.shift();
    if (old) Object.assign(part, states.get(old));
    if (old === focused) part.focus({ preventScroll: true });
  }
  restoreDrafts(region);
}

// The form that is being typed in, or pointed at, keeps its place on the screen.
function keepingStill(change) {
  const typing = document.activeElement.closest("input, textarea, select");
  const anchor = typing ?? document.querySelector("form:hover");
  const before = anchor?.getBoundingClientRect().top;
  const { style } = document.body;
  style.paddingTop = "";
  change();
  if (!anchor?.isConnected) return;
  const wanted = anchor.getBoundingClientRect().top - before + scrollY;
  // Scrolling cannot pass either end of the page, so the page is given the room.
  style.paddingTop = `${Math.max(-wanted, 0)}px`;
  style.minHeight = `${wanted + innerHeight}px`;
  if (Math.abs(wanted - scrollY) >= 1) scrollTo(scrollX, wanted);
}

// Returns false if a region had to wait.
function takeFrom(page) {
  let whole = true;
  for (const fresh of regions(page)) {
    const region = document.getElementById(fresh.id);
    if (!region || served.get(fresh.id) === fresh.innerHTML) continue;
    if (isInUse(region)) whole = false;
    else {
      keepingStill(() => replace(region, fresh.innerHTML));
      served.set(fresh.id, fresh.innerHTML);
    }
  }
  return whole;
}

async function read(address) {
  const response = await fetch(address, { headers: { "Armchair-Once": document.body.dataset.once } });
  if (response.status === 403) throw new Error("The server has a new token");
  if (response.status !== 200) return null;
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function follow({ pulse, version }) {
  const offline = document.getElementById("offline");
  let waiting = null;
  for (;;) {
    await new Promise((resume) => setTimeout(resume, SECONDS_BETWEEN_ASKS * 1000));
    if (document.hidden) continue;
    try {
      const news = await read(`${pulse}&version=${version}`);
      const page = news && news.body.dataset.version !== version && (await read(location.href));
      if (page) [waiting, version] = [page, page.body.dataset.version];
      if (waiting && takeFrom(waiting)) waiting = null;
      if (news && !page) takeFrom(news);
      offline.hidden = true;
    } catch {
      offline.hidden = false;
    }
  }
}

if (document.body.dataset.pulse) follow(document.body.dataset);
