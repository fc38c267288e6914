// What the scripts of the browser tests may use.
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const texts = (selector) => all(selector).map((element) => element.textContent);
const withText = (selector, text) => all(selector).find((element) => element.textContent.includes(text));
const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
const enter = (id, value) => Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input"));

const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const rectOf = (element) => element.getBoundingClientRect();

function isInSight(element, around) {
  const [inner, outer] = [rectOf(element), rectOf(one(around))];
  return inner.height > 0 && inner.top >= outer.top && inner.bottom <= outer.bottom && inner.left < outer.right;
}

// The height of the graph's text on the screen, in pixels.
function textSize() {
  const text = one(".node text");
  return parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
}
