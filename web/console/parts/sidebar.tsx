import { useTask } from '../../common/hooks';
import { LanguageSwitch, t, word } from '../../common/language';
import { Failure } from '../../common/notice';
import { may } from '../rights';
import { isOpen, type Section, SECTIONS } from '../sections';
import { openQueues, operator, signOut } from '../session';

export function Sidebar({ current }: { current: Section }) {
  const { name, readOnly, roles } = operator;
  const limits = roles.filter((role) => role !== 'admin').map(word);
  if (readOnly) limits.push(t('read-only'));
  const queues = useTask();
  return (
    <aside>
      <div class="brand">
        <img src="assets/logo.svg" alt="" />
        Qiang 抢
      </div>
      <nav>
        {SECTIONS.filter(isOpen).map((section) => (
          <a href={`#/${section.name}`} aria-current={section === current && 'page'}>
            {section.label}
          </a>
        ))}
        {may('GET queues/pass') && (
          <button class="link" onClick={() => queues.run(openQueues)}>
            {t('Queues')} ↗
          </button>
        )}
        <Failure problem={queues.problem} />
      </nav>
      <footer>
        <strong>{[name, ...limits].join(' · ')}</strong>
        <div class="spread">
          <button class="link" onClick={signOut}>
            {t('Sign out')}
          </button>
          <LanguageSwitch />
        </div>
      </footer>
    </aside>
  );
}
