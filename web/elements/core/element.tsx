import { type FunctionComponent, render } from 'preact';
import { keepFocus } from './focus';
import { Frame } from './frame';
import { announceChange } from './reading';
import { sessionOf } from './session';
import type { Host } from './shop';

/** The build puts `styles/` here. An adopted sheet needs nothing of the page's Content-Security-Policy. */
declare const STYLES: string;

type Name = keyof Omit<Host, keyof HTMLElement>;

const COMMON: Name[] = ['baseUrl', 'token', 'tokenUrl', 'signInUrl', 'texts'];
const IN_JSON: Name[] = ['texts', 'address'];

const attributeOf = (name: string) => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

let sheet: CSSStyleSheet | undefined;

/** Makes a view into a custom element. The view gets the property `idName` as its `id`, and starts afresh with another. */
export function define(
  tag: string,
  View: FunctionComponent<{ id: string }>,
  idName?: Name,
  more: Name[] = [],
) {
  if (customElements.get(tag)) return;
  const names = COMMON.concat(idName ?? [], more);
  if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(STYLES);
  const adoptedStyleSheets = [sheet];

  class QiangElement extends HTMLElement {
    static observedAttributes = ['lang', ...names.map(attributeOf)];

    readonly #root = Object.assign(this.attachShadow({ mode: 'open' }), { adoptedStyleSheets });
    readonly #values: Partial<Record<Name, unknown>> = {};
    readonly #pageLanguage = new MutationObserver(() => this.#update());
    #isDue = false;

    // A property is never copied to its attribute, so a token does not show in the markup.
    static {
      for (const name of names) {
        Object.defineProperty(this.prototype, name, {
          get(this: QiangElement) {
            return this.#values[name];
          },
          set(this: QiangElement, value: unknown) {
            this.#set(name, value);
          },
        });
      }
    }

    constructor() {
      super();
      keepFocus(this.#root);
    }

    connectedCallback() {
      // A property that was set before the script came hides its accessor.
      for (const name of names.filter((each) => Object.hasOwn(this, each))) {
        this.#set(name, Reflect.get(this, name));
        Reflect.deleteProperty(this, name);
      }
      this.#pageLanguage.observe(document.documentElement, { attributeFilter: ['lang'] });
      this.#update();
    }

    disconnectedCallback() {
      this.#pageLanguage.disconnect();
      this.#update();
    }

    attributeChangedCallback(attribute: string, _before: string | null, value: string | null) {
      const name = names.find((each) => attributeOf(each) === attribute);
      if (name) this.#set(name, value);
      else this.#update();
    }

    refresh() {
      sessionOf(this as Host).forget();
      announceChange();
    }

    #set(name: Name, value: unknown) {
      const isJson = IN_JSON.includes(name) && typeof value === 'string';
      this.#values[name] = isJson ? JSON.parse(value || '{}') : (value ?? undefined);
      this.#update();
    }

    /** It draws once for all the changes of one turn, so an element that a framework moves keeps its state. */
    #update() {
      if (this.#isDue) return;
      this.#isDue = true;
      queueMicrotask(() => {
        this.#isDue = false;
        const id = idName ? (this.#values[idName] as string | undefined) : tag;
        const view = this.isConnected && id && (
          <Frame host={this}>
            <View key={id} id={id} />
          </Frame>
        );
        render(view || null, this.#root);
      });
    }
  }
  customElements.define(tag, QiangElement);
}
