import { t } from '../../common/language';
import { titleOf } from '../../common/names';

interface Props {
  kind: 'sale' | 'packet' | 'rain';
  id: string;
  title: string | null;
}

export function SubjectLink({ kind, id, title }: Props) {
  return <a href={`#/${kind}s/${id}`}>{title === null ? t('Red packet') : titleOf({ title })}</a>;
}
