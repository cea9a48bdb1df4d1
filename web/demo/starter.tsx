import { useEffect, useRef } from 'preact/hooks';
import { newKey } from 'qiang/client';
import { api } from '../common/api';
import { useTask } from '../common/hooks';
import { Failure } from '../common/notice';
import { announceChange } from '../common/resource';
import { Button } from '../elements/parts/button';
import type { Thing } from './live';

/** A second tap of a double tap comes within this time. */
const BUSY_MS = 800;

interface Props {
  of: Thing['kind'] | 'lines';
  /** Its title or greeting, in the visitor's language. */
  text: string;
  /** Starts one unasked. */
  isDue?: boolean;
  children: string;
}

/** Puts something on. It keeps its key until it has an answer, so trying again after an outage makes no second one. */
export function Starter({ of, text, isDue, children }: Props) {
  const { run, busy, problem } = useTask();
  const key = useRef(newKey());
  const start = () =>
    run(async () => {
      await api.send('POST', `/demo/api/${of}`, { body: { text }, key: key.current });
      key.current = newKey();
      await new Promise((resolve) => setTimeout(resolve, BUSY_MS));
      announceChange();
    });
  useEffect(() => void (isDue && start()), [isDue]);
  return (
    <>
      <Button kind="secondary" isBusy={busy} onPress={start}>
        {children}
      </Button>
      <Failure problem={problem} />
    </>
  );
}
