import { post } from '../shared/api.js';
import { count } from '../shared/format.js';
import { useTask } from '../shared/hooks.js';
import { html } from '../shared/html.js';
import { t } from '../shared/language.js';
import { Notice } from '../shared/notice.js';

/** `at` is `sales/<id>` or `packets/<id>`. */
export function CrowdButton({ at }) {
  const { run, busy, result, problem, reset } = useTask();
  const send = async () => {
    const crowd = await post(`/demo/api/${at}/crowd`);
    setTimeout(reset, crowd.seconds * 1_000);
    return crowd;
  };
  const label = result
    ? t('{users} users are rushing in…', { users: count(result.users) })
    : t('Send a crowd');
  const refusal =
    problem?.code === 'invalid_state' ? { message: t('The last crowd is still running.') } : problem;
  return html`
    <button disabled=${busy || Boolean(result)} onClick=${() => run(send)}>${label}</button>
    <${Notice} problem=${refusal} />
  `;
}
