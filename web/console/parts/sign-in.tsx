import { useRef } from 'preact/hooks';
import { useTask } from '../../common/hooks';
import { LanguageSwitch, t } from '../../common/language';
import { Alert, Failure, Unread } from '../../common/notice';
import { useResource } from '../../common/resource';
import { signIn, storedToken } from '../session';

interface Props {
  wasRevoked: boolean;
  onSignedIn: () => void;
  onRevoked: () => void;
}

export function SignIn({ wasRevoked, onSignedIn, onRevoked }: Props) {
  const enter = (token: string) => signIn(token, onRevoked).then(onSignedIn);
  const stored = storedToken();
  return (
    <main>
      {stored ? (
        <Resuming enter={() => enter(stored)} />
      ) : (
        <TokenForm enter={enter} wasRevoked={wasRevoked} />
      )}
    </main>
  );
}

/** After a reload. An outage does not sign the operator out. */
function Resuming({ enter }: { enter: () => Promise<void> }) {
  return <Unread problem={useResource(enter).problem} />;
}

function TokenForm({ enter, wasRevoked }: { enter: (token: string) => Promise<void>; wasRevoked: boolean }) {
  const input = useRef<HTMLInputElement>(null);
  const { run, busy, problem } = useTask();
  const submit = (event: Event) => {
    event.preventDefault();
    run(() => enter(input.current?.value.trim() ?? ''));
  };
  return (
    <form class="sign-in card" method="post" noValidate onSubmit={submit}>
      <h1 class="brand">
        <img src="assets/logo.svg" alt="" />
        {t('Qiang console')}
      </h1>
      <label class="field">
        {t('Admin token')}
        <input ref={input} name="token" type="password" autocomplete="current-password" required autofocus />
      </label>
      {problem?.status === 401 ? (
        <Alert>{t('That is not an admin token.')}</Alert>
      ) : (
        <Failure problem={problem} />
      )}
      {wasRevoked && !busy && !problem && <Alert>{t('Your token is no longer valid. Sign in again.')}</Alert>}
      <button class="primary" aria-disabled={busy}>
        {t('Sign in')}
      </button>
      <p class="muted spread">
        {t('The token stays in this tab.')}
        <LanguageSwitch />
      </p>
    </form>
  );
}
