import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

const withoutCode = (markdown) => markdown.replace(/^ *```[^]*?^ *```/gm, '');
const read = (page) => withoutCode(readFileSync(page, 'utf8'));

/** As GitHub names them. A heading that comes again gets a number. */
function anchorsOf(markdown) {
  const seen = {};
  return [...markdown.matchAll(/^#+ (.+)$/gm)].map(([, heading]) => {
    const text = heading.replace(/\]\([^)]*\)/g, '').toLowerCase();
    const anchor = text.replace(/[^\p{L}\p{N} _-]/gu, '').replaceAll(' ', '-');
    const earlier = (seen[anchor] = (seen[anchor] ?? -1) + 1);
    return earlier > 0 ? `${anchor}-${earlier}` : anchor;
  });
}

function leadsSomewhere(page, link) {
  const [path, anchor] = decodeURI(link).split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (!anchor || anchorsOf(read(target)).includes(anchor));
}

function brokenLinksOf(page, markdown = read(page)) {
  const links = [...markdown.matchAll(/\]\(([^)\s]+)\)|(?:src|href)="([^"]+)"/g)].map(([, a, b]) => a ?? b);
  return links.filter((link) => !/^\w+:/.test(link) && !leadsSomewhere(page, link));
}

const filesIn = (...roots) =>
  roots
    .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => join(root, name)))
    .filter((path) => !path.includes('node_modules') && statSync(path).isFile());

describe('the links in the docs', () => {
  it('lead to a file and to a heading of it', () => {
    const pages = [...readdirSync('.'), ...filesIn('docs', 'examples')].filter((path) =>
      path.endsWith('.md'),
    );
    expect(pages).toContain('docs/guides/chat.md');
    expect(pages.flatMap((page) => brokenLinksOf(page).map((link) => `${page}: ${link}`))).toEqual([]);
  });

  it('would be found broken', () => {
    const markdown =
      '[a](docs/architecture.md#locks) [b](docs/architecture.md#keys) [c](docs/none.md) [d](#none)';
    expect(brokenLinksOf('README.md', markdown)).toEqual([
      'docs/architecture.md#keys',
      'docs/none.md',
      '#none',
    ]);
  });
});

test('the docs that code and alerts name are there', () => {
  const broken = filesIn('src', 'web', 'docker', 'scripts', 'drill', 'bench').flatMap((path) =>
    [...readFileSync(path, 'utf8').matchAll(/\bdocs\/[\w/-]+\.md(?:#[\w-]+)?/g)]
      .filter(([link]) => !leadsSomewhere('README.md', link))
      .map(([link]) => `${path}: ${link}`),
  );
  expect(broken).toEqual([]);
});
