import '../common/base.css';
import './styles/data.css';
import './styles/forms.css';
import './styles/frame.css';
import 'uplot/dist/uPlot.min.css';
import { render } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { useHash } from '../common/hooks';
import { t } from '../common/language';
import { OutageBanner } from '../common/outage';
import { useResource } from '../common/resource';
import { DialogHost } from './forms/action';
import { Heading } from './parts/layout';
import { Sidebar } from './parts/sidebar';
import { SignIn } from './parts/sign-in';
import { RecoveryNotice } from './recovery/recovery-notice';
import { firstSection, isOpen, type Section, SECTIONS } from './sections';
import { readOperator } from './session';

function Console() {
  const hash = useHash();
  // So that a page with no reads of its own notices an outage, a revoked token or new roles too.
  useResource(readOperator, 5_000);
  const [, name, id, query] = /^#\/(\w+)(?:\/([0-9a-z]+))?(?:\?(.*))?$/.exec(hash) ?? [];
  const section = SECTIONS.find((each) => each.name === name) ?? firstSection();
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${section.label} · Qiang`;
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [hash]);
  return (
    <div class="console">
      <Sidebar current={section} />
      <main key={hash} ref={main} tabIndex={-1}>
        <RecoveryNotice />
        {!isOpen(section) ? (
          <Closed section={section} />
        ) : id && section.Detail ? (
          <section.Detail id={id} />
        ) : (
          <section.Page search={Object.fromEntries(new URLSearchParams(query))} />
        )}
      </main>
    </div>
  );
}

function Closed({ section }: { section: Section }) {
  const first = firstSection();
  return (
    <Heading
      title={section.label}
      note={t('Your token may not open this page. Ask whoever gave it to you for another role.')}
    >
      <a href={`#/${first.name}`}>{first.label}</a>
    </Heading>
  );
}

function App() {
  const [session, setSession] = useState<'open' | 'revoked'>();
  return (
    <>
      <OutageBanner />
      {session === 'open' ? (
        <DialogHost>
          <Console />
        </DialogHost>
      ) : (
        <SignIn
          wasRevoked={session === 'revoked'}
          onSignedIn={() => setSession('open')}
          onRevoked={() => setSession('revoked')}
        />
      )}
    </>
  );
}

render(<App />, document.body);
