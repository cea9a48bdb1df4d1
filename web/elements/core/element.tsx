import { type FunctionComponent, render } from 'preact';
import { tellDeveloper } from './developer';
import { keepFocus } from './focus';
import { Frame } from './frame';
import { watchUser } from './session';
import type { Host } from './shop';

/** The build puts `styles/` here. An adopted sheet needs nothing of the page's Content-Security-Policy. */
declare const STYLES: string;

type Name = keyof Omit<Host, keyof HTMLElement>;

const COMMON: Name[] = ['baseUrl', 'token', 'tokenUrl', 'signInUrl', 'texts'];
const IN_JSON: Name[] = ['texts', 'address'];
/** A page may set an element's id a moment after it has made the element. */
const ID_WAIT_MS = 2_000;

/** React writes `saleId` as the attribute `saleid` if it draws before the script has come. */
const attributesOf = (name: string) => [name.replace(/[A-Z]/g, '-$&').toLowerCase(), name.toLowerCase()];

const missId = (tag: string, idName: Name) =>
  tellDeveloper(`<${tag}> shows nothing until it has the attribute ${attributesOf(idName)[0]}.`);

function parse(name: Name, json: string): unknown {
  try {
    return JSON.parse(json || '{}');
  } catch {
    return tellDeveloper(`${name} must be JSON.`);
  }
}

/** What the elements of a page share. */
let shared: { sheet: CSSStyleSheet; refresh: () => void } | undefined;

function share() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  return { sheet, refresh: watchUser() };
}

/** Makes a view into a custom element. The view gets the property `idName` as its `id`, and starts afresh with another. */
export function define(
  tag: string,
  View: FunctionComponent<{ id: string }>,
  idName?: Name,
  more: Name[] = [],
) {
  if (customElements.get(tag)) return;
  const names = COMMON.concat(idName ?? [], more);
  const { sheet, refresh } = (shared ??= share());
  const adoptedStyleSheets = [sheet];

  class QiangElement extends HTMLElement {
    static observedAttributes = ['lang', ...names.flatMap(attributesOf)];

    readonly #root = Object.assign(this.attachShadow({ mode: 'open' }), { adoptedStyleSheets });
    readonly #values: Partial<Record<Name, unknown>> = {};
    readonly #pageLanguage = new MutationObserver(() => this.#update());
    #isDue = false;
    #wait?: ReturnType<typeof setTimeout>;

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
      const name = names.find((each) => attributesOf(each).includes(attribute));
      if (name) this.#set(name, value);
      else this.#update();
    }

    refresh() {
      refresh();
    }

    #set(name: Name, value: unknown) {
      const isJson = IN_JSON.includes(name) && typeof value === 'string';
      this.#values[name] = isJson ? parse(name, value) : (value ?? undefined);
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
        clearTimeout(this.#wait);
        if (idName && this.isConnected && !id) this.#wait = setTimeout(() => missId(tag, idName), ID_WAIT_MS);
      });
    }
  }
  customElements.define(tag, QiangElement);
}
