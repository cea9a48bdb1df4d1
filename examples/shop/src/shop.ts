// What any shop has already: pages, a sign-in and a warehouse.
import fastify from 'fastify';

const HEAD = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>The teapot shop</title>
<style>main { display: grid; gap: 24px; max-width: 460px; margin: auto; font-family: system-ui }</style>`;

const app = fastify();

export function servePage(path: string, content: () => Promise<string[]> | string[]): void {
  app.get(path, async (_request, reply) =>
    reply
      .type('text/html')
      .send(`${HEAD}<main><h1>The teapot shop</h1>${(await content()).join('\n')}</main>`),
  );
}

/** A route for signed-in users only. */
export function answerUser(path: string, answer: (userId: string) => object): void {
  app.get(path, (request, reply) => {
    const userId = /\bshopper=(\w+)/.exec(request.headers.cookie ?? '')?.[1];
    return userId ? reply.header('cache-control', 'no-store').send(answer(userId)) : reply.code(401).send();
  });
}

// This stands in for a real sign-in: anyone may be anyone.
servePage('/sign-in', () => [
  '<form action="/session"><label>Name <input name="name" required pattern="\\w+"></label> <button>Sign in</button></form>',
]);
app.get<{ Querystring: { name: string } }>('/session', ({ query }, reply) =>
  reply
    .header('set-cookie', `shopper=${encodeURIComponent(query.name)}; HttpOnly; SameSite=Lax`)
    .redirect('/'),
);

interface PaidOrder {
  id: string;
  sku: string;
  quantity: number;
  delivery: { address: object | null } | null;
}

/** By order, so that an order which is told twice ships once. */
const parcels = new Map<string, object>();

export function ship({ id, sku, quantity, delivery }: PaidOrder): void {
  parcels.set(id, { sku, quantity, address: delivery?.address ?? 'the counter' });
}

answerUser('/staff/parcels', (userId) => (userId === 'staff' ? [...parcels.values()] : []));

// It listens once main.ts has added its routes.
setImmediate(async () => {
  console.log(
    `The shop is at ${await app.listen({ host: '127.0.0.1', port: Number(process.env.PORT ?? 4000) })}`,
  );
});
