import { START } from '../../src/gate/journal/journal';
import { ReadingPosition } from '../../src/gate/journal/reading-position';

function placeWith(...heldUpIds) {
  const heldUp = new Set(heldUpIds);
  const position = new ReadingPosition((subjectId) => heldUp.has(subjectId));
  /** Reads a page with a slice of each subject, and returns the subjects that can be settled. */
  const read = (lastId, subjectIds) => {
    const slices = subjectIds.map((subjectId) => ({
      kind: 'sale',
      subjectId,
      recordIds: [lastId],
      entries: [{ id: 'entry' }],
    }));
    const page = { lastId, slices, unreadableIds: [] };
    return position.read(page).map(({ subjectId }) => subjectId);
  };
  return { position, heldUp, read };
}

describe('ReadingPosition', () => {
  it('stays at the start while everything that it reads is settled', () => {
    const { position, read } = placeWith('elsewhere');
    expect(position.next()).toBe(START);

    expect(read('1-0', ['a', 'b'])).toEqual(['a', 'b']);

    expect(position.next()).toBe(START);
    expect(position.isWaiting).toBe(false);
  });

  it('reads on past a subject that is held up, and keeps its position over an empty page', () => {
    const { position, read } = placeWith('a');

    expect(read('1-0', ['a', 'b'])).toEqual(['b']);
    expect(position.next()).toBe('1-0');
    expect(read('2-0', ['b'])).toEqual(['b']);
    expect(read(undefined, [])).toEqual([]);

    expect(position.next()).toBe('2-0');
    expect(position.isWaiting).toBe(true);
  });

  it("does not let a freed subject's later entries overtake those that it passed over", () => {
    const { position, heldUp, read } = placeWith('a');
    read('1-0', ['a']);
    position.next();

    heldUp.delete('a');

    expect(read('2-0', ['a', 'b'])).toEqual(['b']);
    expect(position.next()).toBe(START);
    expect(position.isWaiting).toBe(false);
    expect(read('2-0', ['a'])).toEqual(['a']);
  });

  it('starts over when one of two is freed, and passes over the other again', () => {
    const { position, heldUp, read } = placeWith('a', 'b');
    read('1-0', ['a', 'b']);

    heldUp.delete('b');

    expect(position.next()).toBe(START);
    expect(read('1-0', ['a', 'b'])).toEqual(['b']);
    expect(position.next()).toBe('1-0');
  });

  it('passes over a subject that was held up while its slice was being settled', () => {
    const { position, heldUp, read } = placeWith();
    read('1-0', ['a']);

    heldUp.add('a');
    position.passOver('a');

    expect(position.next()).toBe('1-0');
    expect(position.isWaiting).toBe(true);
  });

  it('comes back for an entry that was set aside, but only once it has got past it', () => {
    const { position, read } = placeWith();
    const clock = jest.spyOn(performance, 'now').mockReturnValue(0);
    read('1-0', ['a']);
    position.setAside('1-0', 'entry');
    expect([position.next(), position.isWaiting]).toEqual(['1-0', true]);
    clock.mockReturnValue(1_000);
    expect(position.next()).toBe(START);
    read('1-0', ['a']);
    position.setAside('1-0', 'entry');
    clock.mockReturnValue(2_000);
    const whileAmongThem = position.next();
    read('2-0', ['a']);
    const oncePast = position.next();
    clock.mockRestore();

    expect([whileAmongThem, oncePast]).toEqual(['1-0', START]);
  });

  it('comes back only for the entries of a record that were set aside', () => {
    const { position } = placeWith();
    const entries = [{ id: 'settled' }, { id: 'aside' }, { id: 'new' }];
    const slice = { kind: 'packet', subjectId: 'a', recordIds: ['1-0', '1-0', '2-0'], entries };
    position.setAside('1-0', 'aside');

    expect(position.read({ lastId: '2-0', slices: [slice], unreadableIds: [] })).toEqual([
      { ...slice, recordIds: ['1-0', '2-0'], entries: entries.slice(1) },
    ]);
  });
});
