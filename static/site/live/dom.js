// DOM query helpers, and delegated event listeners that survive htmx swaps.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];
export const on = (eventName, listener, options) => document.addEventListener(eventName, listener, options);

/** Call `listener` immediately and after each htmx swap. */
export function onPageUpdate(listener) {
  on("htmx:finally:swap", listener);
  listener();
}

/** On each click, call `listener(element, event)` with the target's closest match for `selector`, if any. */
export function onClick(selector, listener) {
  on("click", (event) => {
    const element = event.target.closest(selector);
    if (element) listener(element, event);
  });
}
