import { once } from 'node:events';
import { createServer } from 'node:http';
import { signToken } from '../../dist/src/access';

const PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3"><path fill="#dde6f0" d="M0 0h4v3H0z"/>
<circle cx="2" cy="1.6" r=".8" fill="#2f5d9b"/></svg>`;

/** A shop's site on an origin of its own. Its policy allows no inline script or style, no `data:` and no `innerHTML`. */
export class Host {
  files = new Map();
  tokensGiven = 0;

  async start(stage) {
    this.stage = stage;
    this.server = createServer((request, response) => this.answer(request, response));
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    this.files.set('/picture.svg', ['image/svg+xml', PICTURE]);
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }

  tokenOf(userId, options = {}) {
    return signToken({ jwtSecret: this.stage.settings.JWT_SECRET }, userId, options);
  }

  answer({ url, headers }, response) {
    if (url === '/token') {
      const userId = /user=([\w-]+)/.exec(headers.cookie ?? '')?.[1];
      if (!userId) return response.writeHead(302, { location: `${this.stage.url}/docs` }).end();
      this.tokensGiven++;
      return response.end(this.tokenOf(userId));
    }
    const [type, content] = this.files.get(url) ?? [];
    const policy = [
      "default-src 'none'",
      `script-src 'self' ${this.stage.url}`,
      `connect-src 'self' ${this.stage.url}`,
      "style-src 'self'",
      "img-src 'self'",
      "require-trusted-types-for 'script'",
    ];
    if (!type) return response.writeHead(204).end();
    response.writeHead(200, {
      'content-type': `${type}; charset=utf-8`,
      'content-security-policy': policy.join('; '),
    });
    response.end(content);
  }

  /** Opens a page with this content, at 320 px unless told otherwise. */
  async show(
    content,
    { userId, script = `${this.stage.url}/elements.js`, origin = this.url, prepare, ...options } = {},
  ) {
    const path = `/page-${this.files.size}`;
    const head = `<!doctype html><html lang="en"><title>Shop</title><meta name="viewport" content="width=device-width">
      <script type="module" src="${script}"></script>`;
    this.files.set(path, ['text/html', `${head}<main><h1>Shop</h1>${content}</main>`]);
    const page = await this.stage.newPage({ viewport: { width: 320, height: 568 }, ...options });
    if (userId) await this.signIn(page, userId);
    await prepare?.(page);
    await page.goto(origin + path);
    return page;
  }

  signIn(page, userId) {
    return page.context().addCookies([{ name: 'user', value: userId, url: this.url }]);
  }
}
