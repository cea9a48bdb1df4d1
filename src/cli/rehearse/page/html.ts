type Part = Html | string | number | false | undefined | Part[];

/** Markup that is safe as it stands. */
export class Html {
  constructor(readonly text: string) {}
}

function render(part: Part): string {
  if (part instanceof Html) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  if (part === false || part === undefined) return '';
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes every value that is not itself markup. */
export const markup = (texts: TemplateStringsArray, ...parts: Part[]) =>
  new Html(texts.map((text, index) => text + render(parts[index])).join(''));

/** Text in which `backticks` mark code. */
export const prose = (text: string) =>
  text.split('`').map((piece, index) => (index % 2 === 1 ? markup`<code>${piece}</code>` : piece));
