import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useEvent } from '../../common/hooks';
import type { Action, Work } from '../core/action';
import { useShop } from '../core/shop';
import type { Texts } from '../texts/en';

const TAPPED = 'qiang:tapped';
/** Longer than the gap in a double tap. */
const REST_MS = 600;

/** Every button of the page then rests. */
export const noteTap = () => void dispatchEvent(new Event(TAPPED));

interface Props {
  kind?: 'primary' | 'secondary' | 'link' | 'coin';
  /** Without it the button is off. */
  onPress?: false | (() => void);
  isBusy?: boolean;
  isSubmit?: boolean;
  children: ComponentChildren;
}

/**
 * One tap has one effect. A tap can put another button under the finger, so a button rests when it appears, and after
 * a tap on any. One that is off can still be reached by keyboard, so a shopper can wait on it for the start.
 */
export function Button({ kind = 'primary', onPress, isBusy, isSubmit, children }: Props) {
  const [rest, setRest] = useState<object | undefined>({});
  useEvent(TAPPED, () => setRest({}));
  useEffect(() => {
    const timer = setTimeout(setRest, REST_MS, undefined);
    return () => clearTimeout(timer);
  }, [rest]);

  function press(event: MouseEvent) {
    event.preventDefault();
    // A key press has no `detail`, and cannot land on the wrong button.
    if (!onPress || isBusy || (rest && event.detail > 0)) return;
    noteTap();
    onPress();
  }
  return (
    <button
      type={isSubmit ? 'submit' : 'button'}
      class={`button ${kind} ${isBusy ? 'busy' : onPress ? '' : 'off'}`}
      part={`button ${kind}`}
      aria-disabled={!onPress || isBusy || !!rest}
      onClick={press}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
    >
      {children}
    </button>
  );
}

/** A button that runs `work` as `name`, and is off while anything else of its action runs. */
export function ActionButton({
  action,
  name,
  work,
  ...look
}: Omit<Props, 'onPress' | 'isBusy'> & { action: Action; name: string; work: Work | false }) {
  const onPress = work && !action.busy && (() => action.run(name, work));
  return <Button {...look} isBusy={action.busy === name} onPress={onPress} />;
}

/** For giving something up that cannot be had back. It asks first. */
export function GiveUp(props: {
  action: Action;
  work: Work;
  texts: [yes: keyof Texts, question: keyof Texts, no: keyof Texts];
}) {
  const { text, announce } = useShop();
  const { action, work, texts } = props;
  const [yes, question, no] = texts.map((name) => text(name)) as [string, string, string];
  const [isAsking, setAsking] = useState(false);
  const ask = () => {
    setAsking(true);
    announce(question);
  };
  return (
    <div class="give-up" tabindex={-1}>
      {isAsking ? (
        <div class="question">
          <p>{question}</p>
          <Button kind="secondary" onPress={!action.busy && (() => setAsking(false))}>
            {no}
          </Button>
          <ActionButton kind="secondary" action={action} name="give up" work={work}>
            {yes}
          </ActionButton>
        </div>
      ) : (
        <Button kind="link" onPress={!action.busy && ask}>
          {yes}
        </Button>
      )}
    </div>
  );
}
