import { createContext } from 'preact';
import { Problem, type Schemas } from 'qiang/client';
import { api, setToken } from '../common/api';

/** The token is kept for this tab only, and goes when the tab closes. */
const STORED = 'qiang.adminToken';

/** Who is signed in. */
export const Operator = createContext<Schemas['OperatorView']>({ name: '', readOnly: true, roles: [] });

export const storedToken = () => sessionStorage.getItem(STORED);

/** `onRevoked` is called if the token is refused, now or later. */
export async function signIn(token: string, onRevoked: () => void): Promise<Schemas['OperatorView']> {
  // A header cannot carry other characters.
  if (/[^ -~]/.test(token)) throw new Problem({ code: 'unauthenticated', status: 401, title: '' });
  setToken(token, () => {
    sessionStorage.removeItem(STORED);
    onRevoked();
  });
  const operator = await api.get('/v1/admin/me');
  sessionStorage.setItem(STORED, token);
  return operator;
}

export function signOut(): void {
  sessionStorage.removeItem(STORED);
  void api.send('DELETE', '/console/pass').finally(() => location.reload());
}

export async function openQueues(): Promise<void> {
  await api.send('GET', '/v1/admin/queues/pass');
  location.assign('/console/queues/');
}
