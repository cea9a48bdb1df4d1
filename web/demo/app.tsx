import '/elements.js';
import { type HTMLAttributes, render } from 'preact';
import { api } from '../common/api';
import '../common/base.css';
import { LanguageSwitch, t } from '../common/language';
import { Unread } from '../common/notice';
import { OutageBanner } from '../common/outage';
import { announceChange, useResource } from '../common/resource';
import type { JsxElements } from '../elements/public';
import { Shelf } from './shelf';
import './style.css';

declare module 'preact' {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- That is where JSX looks.
  namespace JSX {
    // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- Only an interface can be merged.
    interface IntrinsicElements extends JsxElements<HTMLAttributes<HTMLElement>> {}
  }
}

const STORED = 'qiang.demoVisitor';

interface Visitor {
  userId: string;
  token: string;
}

let newcomer: Promise<Visitor> | undefined;

/** Each tab is a visitor of its own. Only a token that is refused starts afresh, and never an outage. */
async function arrive(): Promise<Visitor> {
  const stored = sessionStorage.getItem(STORED);
  if (stored) return JSON.parse(stored) as Visitor;
  newcomer ??= api.send<Visitor>('POST', '/demo/api/visitors').finally(() => (newcomer = undefined));
  const visitor = await newcomer;
  sessionStorage.setItem(STORED, JSON.stringify(visitor));
  return visitor;
}

addEventListener('qiang-token-expired', () => {
  sessionStorage.removeItem(STORED);
  announceChange();
});

function Demo() {
  const { data: visitor, problem } = useResource(arrive);
  return (
    <>
      <OutageBanner />
      <header>
        <img src="assets/logo.svg" alt="" />
        <div>
          <h1>{t('Qiang demo')}</h1>
          <span class="muted visitor">{visitor?.userId}</span>
        </div>
        <a href="/console/" target="_blank">
          {t('Watch it in the console')}
        </a>
        <LanguageSwitch />
      </header>
      <main>
        <Unread problem={problem} />
        {visitor && (
          <>
            <Shelf token={visitor.token} />
            <div class="mine">
              <qiang-wallet token={visitor.token} texts={{ wallet: t('Play money') }} />
              <qiang-orders token={visitor.token} />
            </div>
          </>
        )}
      </main>
    </>
  );
}

document.title = t('Qiang demo');
render(<Demo />, document.body);
