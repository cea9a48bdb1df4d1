/**
 * A step replaces the button that led to it, which would send a keyboard back to the top of the page. The focus then
 * goes to the nearest part around it that has `tabindex="-1"`.
 */
export function keepFocus(root: ShadowRoot): void {
  let path: EventTarget[] = [];
  const isGone = (node?: EventTarget) => node instanceof Node && !node.isConnected;

  root.addEventListener('focusin', (event) => (path = event.composedPath()));
  // Some browsers also say this of an element that they are removing.
  root.addEventListener('focusout', () => queueMicrotask(() => void (isGone(path[0]) || (path = []))));

  new MutationObserver(() => {
    if (!isGone(path[0])) return;
    const around = path.find(
      (node): node is HTMLElement =>
        node instanceof HTMLElement && node.matches('[tabindex="-1"]') && !isGone(node),
    );
    path = [];
    if (document.activeElement === document.body) around?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
