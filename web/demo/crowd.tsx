import { useEffect } from 'preact/hooks';
import { api } from '../common/api';
import { count } from '../common/format';
import { useTask } from '../common/hooks';
import { t } from '../common/language';
import { Alert, Failure } from '../common/notice';
import { Button } from '../elements/parts/button';

/** `at` is `sales/<id>`, `promotions/<id>`, `rains/<id>` or `packets/<id>`. */
export function CrowdButton({ at }: { at: string }) {
  const { run, busy, result, problem, reset } = useTask<{ users: number; seconds: number }>();
  const send = () => run(() => api.send('POST', `/demo/api/${at}/crowd`));
  useEffect(() => {
    if (!result && !problem) return;
    const timer = setTimeout(reset, 1_000 * (result?.seconds ?? 3));
    return () => clearTimeout(timer);
  }, [result, problem]);
  return (
    <>
      <Button kind="link" onPress={!busy && !result && send}>
        {result ? t('{users} users are rushing in…', { users: count(result.users) }) : t('Send a crowd')}
      </Button>
      {problem?.code === 'invalid_state' ? (
        <Alert>{t('The last crowd is still running.')}</Alert>
      ) : (
        <Failure problem={problem} />
      )}
    </>
  );
}
