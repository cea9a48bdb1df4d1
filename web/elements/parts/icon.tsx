const PATHS = {
  check: 'm5 12.5 4.5 4.5L19 7.5',
  clock: 'M12 7v5l3 2m6-2a9 9 0 1 1-18 0 9 9 0 0 1 18 0',
  ticket: 'M14 6v2m0 3v2m0 3v2M3 6h18v4a2 2 0 0 0 0 4v4H3v-4a2 2 0 0 0 0-4z',
  people: 'M3 19a6 6 0 0 1 12 0m2-5.5a6 6 0 0 1 4 5.5M12 8a3 3 0 1 1-6 0 3 3 0 0 1 6 0m3.5-3a3 3 0 0 1 0 6',
  bolt: 'M13 3 5 13.5h6L10.5 21 19 10h-6z',
  wallet: 'M17 8V5H5.5a1.5 1.5 0 0 0 0 3H20v11H6a2 2 0 0 1-2-2V6.5m12 7h.5',
  in: 'M17 7 7 17m0-8v8h8',
  out: 'M7 17 17 7m-8 0h8v8',
  bag: 'M9 10V7a3 3 0 0 1 6 0v3M6 8h12l1 12H5z',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
