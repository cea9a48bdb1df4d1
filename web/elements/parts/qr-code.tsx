import { useMemo } from 'preact/hooks';
import { encode } from 'uqr';

/** Drawn as one path, since a picture in a `data:` address would need the page's policy to allow it. */
export function QrCode({ content, label }: { content: string; label: string }) {
  const { size, data } = useMemo(() => encode(content, { ecc: 'M', border: 4 }), [content]);
  const path = data
    .flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')))
    .join('');
  return (
    <svg class="qr" part="qr-code" viewBox={`0 0 ${size} ${size}`} role="img" aria-label={label}>
      <path d={path} />
    </svg>
  );
}
