const SALE_LENGTH_MS = 24 * 3_600_000;

/** What `qiang dev` prints once it serves: the addresses, and commands for any POSIX shell. */
export function welcome(url: string, adminToken: string, tokenOf: (userId: string) => string): string {
  const now = Date.now();
  const post = (caller: string, path: string) =>
    `curl -sS -w '\\n' -X POST ${url}/v1/${path} -H "Authorization: Bearer $${caller}"`;
  // The keys are new at each start, so pasting twice shows that a repeat takes effect once.
  const json = (key: string, body: object) =>
    `\\\n    -H 'Idempotency-Key: ${key}-${now}' -H 'Content-Type: application/json' \\\n    -d '${JSON.stringify(body)}'`;
  const keepId = `| node -p 'JSON.parse(fs.readFileSync(0)).id'`;
  const packet = { amount: 888, count: 5, greeting: 'Good luck' };
  const endsAt = new Date(now + SALE_LENGTH_MS);
  const sale = { sku: 'teapot', title: 'Teapot', price: 199, endsAt, releases: [{ quantity: 100 }] };

  return `
Qiang is running. Ctrl-C stops it, and the data is there next time.

  API          ${url}
  Console      ${url}/console/
  Demo         ${url}/demo/
  Reference    ${url}/docs
  Admin token  ${adminToken}

To try it, paste these into another terminal. First the tokens:

  ADMIN=${adminToken}
  ALICE=${tokenOf('alice')}
  BOB=${tokenOf('bob')}

Give Alice some money. She sends a red packet, and Bob claims a share:

  ${post('ADMIN', 'admin/wallets/alice/deposits')} ${json('deposit', { amount: 10_000 })}
  PACKET=$(${post('ALICE', 'packets')} ${json('packet', packet)} ${keepId})
  ${post('BOB', 'packets/$PACKET/claims')}

Put 100 teapots on sale, and Bob buys one:

  SALE=$(${post('ADMIN', 'admin/sales')} ${json('sale', sale)} ${keepId})
  ${post('BOB', 'sales/$SALE/purchases')}
`;
}
