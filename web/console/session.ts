import { Problem, type Schemas } from 'qiang/client';
import { api, setToken } from '../common/api';

/** The token is kept for this tab only, and goes when the tab closes. */
const STORED = 'qiang.adminToken';

/** Who is signed in. */
export let operator: Schemas['OperatorView'] = { name: '', readOnly: true, roles: [] };

/** A restart of the server may have given the token other roles. */
export async function readOperator(): Promise<void> {
  operator = await api.get('/v1/admin/me');
}

export const storedToken = () => sessionStorage.getItem(STORED);

/** `onRevoked` is called if the token is refused, now or later. */
export async function signIn(token: string, onRevoked: () => void): Promise<void> {
  // A header cannot carry other characters.
  if (/[^ -~]/.test(token)) throw new Problem({ code: 'unauthenticated', status: 401, title: '' });
  setToken(token, () => {
    sessionStorage.removeItem(STORED);
    onRevoked();
  });
  await readOperator();
  sessionStorage.setItem(STORED, token);
}

export function signOut(): void {
  // The drafts of dialogs go with the token.
  sessionStorage.clear();
  void api.send('DELETE', '/console/pass').finally(() => location.reload());
}

export async function openQueues(): Promise<void> {
  await api.get('/v1/admin/queues/pass');
  location.assign('/console/queues/');
}
