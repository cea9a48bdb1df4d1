import { useState } from 'preact/hooks';
import { emit, useShop } from '../core/shop';
import { Button } from './button';
import { Notice, Unread } from './notice';

/** Asks the host to sign the user in. */
export function SignIn() {
  const { host, text, knowsUser } = useShop();
  const [isUnheard, setUnheard] = useState(false);
  function ask() {
    if (!emit(host, 'qiang-sign-in')) return;
    if (host.signInUrl) location.assign(host.signInUrl);
    else setUnheard(true);
  }
  if (!knowsUser) return <Unread isSmall />;
  return (
    <>
      <Button onPress={ask}>{text('signIn')}</Button>
      {isUnheard && <Notice>{text('signInElsewhere')}</Notice>}
    </>
  );
}
