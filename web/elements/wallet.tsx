import { Cash } from './cash/cash';
import { useReading } from './core/reading';
import { useShop } from './core/shop';
import { Icon } from './parts/icon';
import { useList } from './parts/list';
import { Unread } from './parts/notice';
import { SignIn } from './parts/sign-in';

export function Wallet() {
  const { text, user } = useShop();
  return (
    <div class="card" part="card">
      <div class="balance" part="balance">
        <h2 part="title">
          <Icon name="wallet" />
          {text('wallet')}
        </h2>
        {user && <Balance />}
      </div>
      <div class="body" tabindex={-1}>
        {user && <Cash key={user.sub} />}
        {user ? <Statement /> : <SignIn />}
      </div>
    </div>
  );
}

function Balance() {
  const { asUser, money } = useShop();
  const { data: wallet } = useReading(() => asUser((client) => client.get('/v1/wallet')));
  return <strong>{wallet ? money(wallet.balance) : '…'}</strong>;
}

function Statement() {
  const { text, textOr, money, time } = useShop();
  const { items, problem, more } = useList((client, query) => client.get('/v1/wallet/entries', { query }));
  if (!items) return <Unread problem={problem} isSmall />;
  if (items.length === 0) return <p class="empty">{text('noEntries')}</p>;
  return (
    <>
      <ul class="rows" part="statement">
        {items.map(({ id, kind, amount, createdAt }) => (
          <li key={id} class={`row ${amount > 0 ? 'good' : ''}`} part="row">
            <span class="badge">
              <Icon name={amount > 0 ? 'in' : 'out'} />
            </span>
            <span>
              <b>{textOr(`entry_${kind}`, text('entry_other'))}</b> <small>{time(createdAt)}</small>
            </span>
            <b>{`${amount > 0 ? '+' : '−'}${money(Math.abs(amount))}`}</b>
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
